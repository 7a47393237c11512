import { counterpartOf } from "../../dialect/postgres-types";
import { FAMILIES, typeFamilyOf } from "../../dialect/type-names";
import type { Step } from "../../replay/steps";
import { columnDefinitionsOf } from "../../syntax/nodes";
import type { TypeNode } from "../../syntax/query-tree";
import { NONE } from "../../text/lists";
import { rememberLast } from "../../text/memoize";
import type { Span } from "../../text/span";
import { code } from "../../text/wording";
import { replace, textAt } from "../../sql/edits";
import type { Finding, Fix } from "../rule";

interface RefusedType {
  /** PostgreSQL has it. Otherwise it is ClickHouse's own, in another letter case. */
  readonly isForeign: boolean;
  readonly finding: Finding;
}

/** The types in a statement's columns and casts that are known to be refused. Any other name may be a newer server's. */
export const refusedTypesIn = rememberLast((step: Step): readonly RefusedType[] => {
  const { statement } = step;
  if (statement.broken || statement.kind === "create-function") return NONE;
  const found: RefusedType[] = [];
  for (const { type } of columnDefinitionsOf(statement)) if (type) checkType(type, step, found);
  for (const type of statement.castTypes) checkType(type, step, found);
  return found;
});

function checkType(node: TypeNode, step: Step, found: RefusedType[]): void {
  let family = typeFamilyOf(node.name);
  if (!family && !node.templated) {
    const lower = node.name.toLowerCase();
    family = [...FAMILIES].find((each) => each.toLowerCase() === lower);
    const refused = refusalOf(node, family, step);
    if (refused) found.push(refused);
  }
  if (!family || !node.args) return;
  // The first name in an AggregateFunction is a function's.
  let isFunction = family.endsWith("AggregateFunction");
  for (const argument of node.args) {
    if (argument.kind === "field") checkType(argument.type, step, found);
    else if (argument.kind !== "type") continue;
    else if (isFunction) isFunction = false;
    else checkType(argument, step, found);
  }
}

function refusalOf(node: TypeNode, namesake: string | undefined, { file }: Step): RefusedType | undefined {
  const [first] = node.args ?? NONE;
  const counterpart = counterpartOf(node.name, first?.kind === "literal" ? first.text : undefined);
  const write = (span: Span, type: string, safety: Fix["safety"]): Fix => ({
    title: `Write ${code(type)}`,
    safety,
    edits: [replace(file, span, type)],
  });
  if (!counterpart) {
    if (!namesake) return undefined;
    const quotes = /^["`]/.test(textAt(file, node)) ? 2 : 0;
    const at = { start: node.start, end: node.start + node.name.length + quotes };
    const message = `ClickHouse refuses ${code(node.name)}, as letter case counts in this type's name. Write ${code(namesake)}.`;
    return {
      isForeign: false,
      finding: { at, message, refused: "always", cause: node.name, fixes: () => [write(at, namesake, "unsafe")] },
    };
  }
  const { type, loss } = counterpart;
  // `int8` has eight bytes in PostgreSQL, and `Int8` has eight bits.
  const rival = namesake === type ? undefined : namesake;
  const message = `ClickHouse refuses PostgreSQL's type ${code(node.name)}. Write ${code(type)}${rival ? `, or ${code(rival)} if one byte is meant` : ""}.`;
  const fixes = (): Fix[] =>
    rival ? [write(node, type, "choice"), write(node, rival, "choice")] : [write(node, type, "unsafe")];
  return { isForeign: true, finding: { at: node, message, help: loss, refused: "always", fixes } };
}
