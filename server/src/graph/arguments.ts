import { type CallRefusal, callRefusal } from "../dialect/arguments";
import { constantnessOf } from "../dialect/constants";
import { lookupFunction } from "../dialect/functions";
import type { CallValue, Resolution, ResolvedSelect, Value } from "../resolve/model";
import { mayBeList } from "../resolve/outputs";
import { withoutAlias } from "../syntax/nodes";
import type { Expr } from "../syntax/query-tree";
import { NONE } from "../text/lists";
import { rememberLast } from "../text/memoize";
import { contains } from "../text/span";

export interface RefusedCall {
  readonly select: ResolvedSelect;
  readonly call: CallValue;
  readonly refusal: CallRefusal;
}

/** A constant argument may keep ClickHouse from looking at the others. */
const BRANCHING = /^(if|multiIf|and|or)$/;
/** One argument may decide these, which then fold to a constant. */
const MAY_FOLD = /^(if|multiIf|and|or|coalesce|ifNull|nullIf|caseWithExpression)$/;
const LOGIC = /^(and|or)$/;
const MAX_DEPTH = 8;

/** The calls that ClickHouse certainly refuses for their arguments. */
export function refusedCalls({ selects }: Pick<Resolution, "selects">): readonly RefusedCall[] {
  return selects.length === 1 ? refusedIn(selects[0]!) : selects.flatMap(refusedIn);
}

/** Whether a value is certainly no constant. `isConstant` is false also where chmv cannot tell. */
export function varies(value: Value, depth = 0): boolean {
  if (value.isConstant || depth > MAX_DEPTH) return false;
  if (value.kind === "column") {
    const { stored, outputs } = value.column;
    if (outputs) return outputs.length === 1 && varies(outputs[0]!.value, depth + 1);
    return stored !== undefined && stored.default?.kind !== "alias" && value.relation.read?.object?.kind === "table";
  }
  if (value.kind !== "call" || value.role === "unknown") return false;
  if (value.role !== "scalar") return true;
  if (MAY_FOLD.test(value.name))
    return (LOGIC.test(value.name) ? value.args : value.args.slice(0, 1)).every((arg) => varies(arg, depth + 1));
  const isBuiltIn = value.node.kind !== "call" || lookupFunction(value.name) !== undefined;
  return isBuiltIn && !constantnessOf(value.name)(value.args) && value.args.some((arg) => varies(arg, depth + 1));
}

const refusedIn = rememberLast((select: ResolvedSelect): readonly RefusedCall[] => {
  let found: RefusedCall[] | undefined;
  for (const call of select.calls) {
    if (!isPlainCall(call)) continue;
    const args = call.args.map((arg) => ({ type: arg.type, value: arg.value, varies: varies(arg) }));
    const refusal = callRefusal(call.name, args, call.parameters.length > 0);
    if (refusal && !mayBeSkipped(call, select)) (found ??= []).push({ select, call, refusal });
  }
  return found ?? NONE;
});

/** A star or a placeholder may stand for any number of arguments. */
function isPlainCall({ node, role, name }: CallValue): boolean {
  if (node.kind !== "call" || (role !== "scalar" && role !== "aggregate") || !lookupFunction(name)) return false;
  return !node.args.some(isNoValue);
}

function isNoValue(arg: Expr): boolean {
  const inner = withoutAlias(arg);
  return inner.kind === "star" || inner.kind === "lambda" || mayBeList(inner);
}

/** Whether ClickHouse may never look at a value, as it stands in a branch that a constant rules out. */
export function mayBeSkipped({ node }: Pick<Value, "node">, { calls }: ResolvedSelect): boolean {
  return calls.some(({ name, args, node: around }) => {
    if (!BRANCHING.test(name) || around === node || !contains(around, node)) return false;
    const conditions = LOGIC.test(name) ? args : args.filter((_, index) => index % 2 === 0 && index < args.length - 1);
    return conditions.some((condition) => !contains(condition.node, node) && !varies(condition));
  });
}
