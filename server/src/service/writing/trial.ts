import { analyzeSchemas, type Schema } from "../../graph/analyze";
import { type Diagnostic, isAtLeastAsSevere } from "../../lint/diagnostic";
import { runRules } from "../../lint/run-rules";
import { withConfiguredSeverity } from "../../lint/severities";
import { parseLooseFile } from "../../project/project";
import { RULES } from "../../rules/registry";
import { checksSteps } from "../../rules/rule";
import type { SchemaChange } from "../../sql/changes";
import type { Scene } from "../../sql/draft";
import { printChanges } from "../../sql/print";
import { Refusal } from "../../sql/refusal";
import { finish } from "../../text/work";
import type { Snapshot } from "../snapshot";

const PATH = "/migration.sql";
/** The planner answers for the steps. These judge the schema that they leave. */
const STATE_RULES = RULES.filter((rule) => !checksSteps(rule) || rule.name === "breaks-view");

/** The schema after some more statements. Nothing where a placeholder keeps them from being replayed. */
export function schemaAfter(changes: readonly SchemaChange[], { schema, database }: Scene): Schema | undefined {
  const use: SchemaChange[] = database === schema.plan.defaultDatabase ? [] : [{ kind: "use", database }];
  const file = parseLooseFile(PATH, printChanges([...use, ...changes], schema.server));
  const plan = { ...schema.plan, groups: [...schema.plan.groups, { role: "migration" as const, files: [file] }] };
  const [after] = analyzeSchemas([plan, ...schema.lenders.map((lender) => lender.plan)]);
  const misses = after!.steps.some(
    (step) =>
      step.file === file && step.statement.kind === "alter" && step.touches.some(({ kind }) => kind === "missing"),
  );
  return misses && !file.expansion.isIdentity ? undefined : after;
}

/** Refuses a change after which `chmv check` would find a new error or warning. */
export function requireNoNewFault(present: Schema, after: Schema, snapshot: Snapshot): void {
  const config = snapshot.layout.configFor(present.steps[0]?.file.path ?? PATH);
  const faultsOf = (schema: Schema): Diagnostic[] => {
    const options = { rules: STATE_RULES, changedPaths: new Set<string>(), now: new Date(), fileAt: () => undefined };
    return finish(runRules(schema, options))
      .diagnostics.flatMap((diagnostic) => withConfiguredSeverity(diagnostic, config) ?? [])
      .filter(({ severity }) => isAtLeastAsSevere(severity, "warning"));
  };
  // A view that is restated moves its findings, and a table that is altered may reword them.
  const keysOf = ({ rule, location, message }: Diagnostic): string[] => [
    message.replace(/_chmv_[a-z]+\b/g, ""),
    JSON.stringify([rule, location.path, location.start, location.end]),
  ];
  const known = new Set(faultsOf(present).flatMap(keysOf));
  const fault = faultsOf(after).find((diagnostic) => !keysOf(diagnostic).some((key) => known.has(key)));
  if (fault) throw new Refusal(`After this change, ${fault.rule} would be reported: ${fault.message}`);
}
