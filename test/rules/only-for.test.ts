import { expect, test } from "vitest";
import { runRules } from "../../server/src/lint/run-rules";
import { RULES } from "../../server/src/rules/registry";
import type { Rule } from "../../server/src/rules/rule";
import { finish } from "../../server/src/text/work";
import { filesOf, readCases } from "../support/cases";
import { describeFinding, workspaceOf } from "../support/workspace";

const EXAMPLES = RULES.flatMap(({ docs: { example } }) =>
  example ? [workspaceOf({ "example.clickhouse.sql": `${example.setup}\n${example.wrong}` }, example.version)] : [],
);
const CASES = readCases().flatMap((each) => each.twins.map((twin) => workspaceOf(filesOf(each, twin), each.version)));

function findingsOf(rules: readonly Rule[]): string[] {
  return [...EXAMPLES, ...CASES].flatMap((workspace) => {
    const snapshot = workspace.snapshot();
    const options = { rules, changedPaths: new Set<string>(), fileAt: (path: string) => snapshot.fileAt(path) };
    return snapshot.schemas.flatMap((schema) => finish(runRules(schema, options)).diagnostics.map(describeFinding));
  });
}

test.for(RULES.filter(({ onlyFor }) => onlyFor))("the quick tests of $name hide none of its findings", (rule) => {
  const unfiltered = findingsOf([{ ...rule, onlyFor: undefined }]);
  expect(unfiltered).not.toEqual([]);
  expect(findingsOf([rule])).toEqual(unfiltered);
});
