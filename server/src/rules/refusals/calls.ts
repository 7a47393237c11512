import type { Schema } from "../../graph/analyze";
import { type RefusedCall, refusedCalls } from "../../graph/arguments";
import type { QueryModel } from "../../graph/model";
import type { Step } from "../../replay/steps";
import type { CallValue, Value } from "../../resolve/model";
import { textAt } from "../../sql/edits";
import type { Span } from "../../text/span";
import { code } from "../../text/wording";
import type { Findings, Rule } from "../rule";

/** The checks of a rule about calls, in queries and in tables' keys, TTLs and defaults. */
export function checksOfCalls(
  check: (refused: RefusedCall, step: Step, schema: Schema) => Findings,
): Pick<Rule, "query" | "declaration" | "standsAlone"> {
  return {
    standsAlone: true,
    *query(query, schema) {
      for (const refused of refusedCalls(query.resolution))
        // The rules about states word a misread one better.
        if (!refused.call.args.some(({ type }) => type.kind === "state") && !isBreakage(refused.call, query, schema))
          yield* check(refused, query.step, schema);
    },
    *declaration({ step, expressions }, schema) {
      for (const expression of expressions)
        if (expression.selects.length > 0)
          for (const refused of refusedCalls(expression)) yield* check(refused, step, schema);
    },
  };
}

/** A later change of a column is to blame, and has its own finding. */
function isBreakage(call: CallValue, { step }: QueryModel, { flow }: Schema): boolean {
  return flow.versionBegunBy(step)?.current?.breakages.some((each) => "call" in each && each.call === call) === true;
}

export function functionLabel({ file }: Step, { node, name }: CallValue): string {
  if (node.kind !== "call") return code(name);
  return code(node.form === "operator" ? textAt(file, node.nameSpan) || name : node.name);
}

/** The argument as it is written in the call, which for an alias is not where its value is. */
export function argumentSpan({ node, args }: CallValue, place: number): Span {
  return (node.kind === "call" ? node.args[place] : undefined) ?? (args[place] as Value).node;
}
