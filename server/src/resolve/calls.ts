import { printAggregateName } from "../dialect/aggregate-names";
import { parseAggregateName, type AggregateName } from "../dialect/aggregates";
import { lookupFunction, MEMBERSHIP, NAMES_AN_OBJECT, typeNamedByGetter } from "../dialect/functions";
import { inferCall } from "../dialect/infer";
import { higherOrderSignature } from "../dialect/signatures/higher-order";
import { always, ordinary } from "../dialect/signatures/signature";
import { makeNullable } from "../dialect/supertype";
import { memoize } from "../text/memoize";
import { isNullable, UNKNOWN, type DataType, type LambdaOperand, type Operand } from "../dialect/types";
import { storageOf } from "../schema/lookup";
import { referenceInString, type Reference } from "../schema/names";
import { nameOrString, withoutAlias } from "../syntax/nodes";
import type { Call, CallModifiers, Expr, Lambda } from "../syntax/query-tree";
import { kept, NONE } from "../text/lists";
import { findColumn } from "./columns";
import type { CallValue, Read, Value } from "./model";
import { resolveCte } from "./relations";
import type { Scope } from "./scope";
import { leaf } from "./values";

type Resolve = (scope: Scope, expr: Expr) => Value;

const MAX_INLINED_DEPTH = 16;
const NO_MODIFIERS: CallModifiers = { distinct: undefined, filter: undefined, nulls: undefined, window: undefined };

export function resolveCall(scope: Scope, node: Call, resolve: Resolve): Value {
  const builtIn = lookupFunction(node.name);
  const definition = builtIn ? undefined : findDefinition(scope, node.name);
  const parameters = node.parameters?.map((parameter) => resolve(scope, parameter));
  const { args, operands, read } = resolveArguments(scope, node, resolve);
  const { filter, window, nulls } = node.modifiers ?? NO_MODIFIERS;
  const isStarCount = args.length === 1 && node.args[0]!.kind === "star" && /^count(State)?$/.test(builtIn?.name ?? "");
  if (isStarCount) args.length = operands.length = 0;
  if (filter) operands.push(args[args.push(resolve(scope, filter)) - 1]!);

  const name = builtIn?.kind === "aggregate" ? effectiveName(node) : node.name;
  let role: CallValue["role"] = window
    ? "window"
    : (builtIn?.kind ?? (node.form === "operator" ? "scalar" : "unknown"));
  let result: Operand;
  if (definition?.parameters.length === args.length && scope.context.muted < MAX_INLINED_DEPTH) {
    const callCount = scope.calls.length;
    scope.context.muted++;
    result = applyLambda(scope, definition, args, resolve);
    scope.context.muted--;
    if (scope.calls.splice(callCount).every((call) => call.role === "scalar")) role = "scalar";
  } else {
    const hasStar = !isStarCount && node.args.some((arg) => arg.kind === "star");
    const isKnown = builtIn !== undefined && !hasStar && nulls !== "respect";
    result = isKnown ? inferCall({ name, parameters, args: operands }) : leaf("unknown", node);
  }
  // A function that ignored its lambda leaves the body unresolved.
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
    if (operand !== args[index] && "apply" in operand && args[index]!.node.kind === "lambda") operand.apply([]);
  }
  if (window) for (const key of [...window.partitionBy, ...window.orderBy]) args.push(resolve(scope, key));
  if (role === "unknown") scope.hasUnknowns = true;

  const aggregate: AggregateName | undefined = builtIn?.kind === "aggregate" ? parseAggregateName(name) : undefined;
  const value: CallValue = {
    kind: "call",
    node,
    type: (read && attributeType(node, read, args)) ?? result.type,
    isConstant: result.isConstant,
    value: result.value,
    name: aggregate ? canonicalAggregateName(name) : (builtIn?.name ?? node.name),
    role,
    aggregate,
    parameters: parameters ?? NONE,
    args: kept(args),
  };
  scope.calls.push(value);
  return value;
}

const canonicalAggregateName = memoize((name) => printAggregateName(parseAggregateName(name)!));
const namesAnObject = memoize((name) => NAMES_AN_OBJECT.test(name));

/** ClickHouse spells DISTINCT and FILTER as combinators, and counts distinct values with uniqExact. */
function effectiveName({ name, modifiers }: Call): string {
  if (!modifiers) return name;
  const distinct = !modifiers.distinct ? name : name.toLowerCase() === "count" ? "uniqExact" : `${name}Distinct`;
  return modifiers.filter ? `${distinct}If` : distinct;
}

/** A lambda that WITH names, or a SQL function. */
function findDefinition(scope: Scope, name: string): Lambda | undefined {
  for (let current: Scope | undefined = scope; current; current = current.parent) {
    const aliased = current.aliases.get(name)?.expr;
    if (aliased?.kind === "lambda") return aliased;
  }
  return scope.context.lookup.function(name)?.body;
}

function resolveArguments(
  scope: Scope,
  node: Call,
  resolve: Resolve,
): { args: Value[]; operands: (Operand | LambdaOperand)[]; read: Read | undefined } {
  const args: Value[] = [];
  const operands: (Operand | LambdaOperand)[] = [];
  let read: Read | undefined;
  for (let index = 0; index < node.args.length; index++) {
    const arg = node.args[index]!;
    const lambda = withoutAlias(arg);
    if (lambda.kind === "lambda") {
      args.push(leaf("local", lambda));
      operands.push(lambdaOperand(scope, lambda, args, resolve));
      continue;
    }
    let value: Value | undefined;
    if (index === 0 && namesAnObject(node.name)) {
      const reference = arg.kind === "literal" ? objectReference(scope, arg) : unboundName(scope, arg);
      read = reference && recordRead(scope, reference, "function");
      if (reference && arg.kind === "name") value = { ...leaf("local", arg, { kind: "string" }), isConstant: true };
    } else if (index === 1 && arg.kind === "name" && MEMBERSHIP.test(node.name)) value = resolveSetName(scope, arg);
    else if (index === 0 && arg.kind === "name" && node.args.length > 1) value = functionArgument(scope, arg, node);
    // ClickHouse does not look into the branch that a constant condition rules out.
    const isDead = node.name === "if" && index > 0 && args[0]!.isConstant;
    const reported = scope.context.unknownColumns.length;
    value ??= resolve(scope, arg);
    if (isDead) scope.context.unknownColumns.length = reported;
    args.push(value);
    operands.push(value);
  }
  return { args, operands, read };
}

/** Once it is applied, its body takes the place of the last of `args`. */
function lambdaOperand(scope: Scope, lambda: Lambda, args: Value[], resolve: Resolve): LambdaOperand {
  const index = args.length - 1;
  const apply = (types: readonly DataType[]): Operand => {
    const locals = lambda.parameters.map((_, position) => leaf("local", lambda, types[position]));
    return (args[index] = applyLambda(scope, lambda, locals, resolve));
  };
  return { arity: lambda.parameters.length, apply };
}

function applyLambda(scope: Scope, lambda: Lambda, values: readonly Value[], resolve: Resolve): Value {
  scope.locals.push(new Map(lambda.parameters.map(({ text }, index) => [text, values[index]!])));
  const body = resolve(scope, lambda.body);
  scope.locals.pop();
  return body;
}

/** `arrayMap(lower, names)` passes a function by its name. */
function functionArgument(scope: Scope, arg: Expr, call: Call): Value | undefined {
  const name = nameOrString(arg)!;
  if (scope.relations.some((relation) => relation.columns.has(name))) return undefined;
  const isBuiltIn = higherOrderSignature(call.name) !== undefined && lookupFunction(name)?.kind === "scalar";
  const isFunction = isBuiltIn || scope.context.lookup.function(name) !== undefined;
  return isFunction && unboundName(scope, arg) ? leaf("unknown", arg) : undefined;
}

/** The name after IN, where it is a CTE or a table and no column. */
function resolveSetName(scope: Scope, arg: Expr): Value | undefined {
  const reference = unboundName(scope, arg);
  if (!reference) return undefined;
  const cte = reference.hasDatabase ? undefined : scope.findCte(reference.object);
  const query = cte && resolveCte(cte);
  if (query) return { kind: "subquery", node: arg, type: UNKNOWN, isConstant: true, query };
  const mayBeColumn = scope.relations.some((relation) => relation.open) && !scope.context.lookup.object(reference);
  if (!cte && !mayBeColumn) recordRead(scope, reference, "in");
  return leaf("unknown", arg);
}

function unboundName(scope: Scope, arg: Expr): Reference | undefined {
  if (arg.kind !== "name" || arg.parts.length > 2) return undefined;
  const parts = arg.parts.map((part) => part.text);
  for (let current: Scope | undefined = scope; current; current = current.parent) {
    const isLocal = current.locals.some((names) => names.has(parts[0]!));
    if (isLocal || current.aliases.has(parts[0]!) || findColumn(current, arg, parts)) return undefined;
  }
  return objectReference(scope, arg);
}

function objectReference(scope: Scope, arg: Expr): Reference | undefined {
  const text = nameOrString(arg);
  const templated =
    arg.kind === "name" ? arg.parts.some((part) => part.templated) : arg.kind === "literal" && arg.templated;
  const span = { start: arg.start, end: arg.end };
  return text ? referenceInString(text, scope.context.database, span, templated === true) : undefined;
}

function recordRead({ context }: Scope, reference: Reference, via: Read["via"]): Read {
  const object = context.lookup.object(reference);
  const read = { reference, via, object, storage: storageOf(object, context.lookup) };
  // A SQL function's body is in another file, so its spans mean nothing here.
  if (context.muted === 0) context.reads.push(read);
  return read;
}

/** The type of `dictGet('d', 'attribute', key)` and its like. A Nullable key gives NULL, and so does a miss under -OrNull. */
function attributeType({ name }: Call, { object }: Read, args: readonly Value[]): DataType | undefined {
  const attribute = args[1]?.value;
  const type = typeof attribute === "string" ? object?.columns.byName.get(attribute)?.type : undefined;
  const keys = args.slice(2);
  if (!type || type.kind === "low-cardinality" || keys.some((key) => isWrappedTuple(key.type))) return undefined;
  const result = name.endsWith("OrNull") ? makeNullable(type) : type;
  if (name.startsWith("joinGet"))
    return keys.every((key) => key.type.kind !== "unknown" && !("inner" in key.type)) ? result : undefined;
  // A getter that names a type has its own signature, which leaves wrapped keys open.
  const isTyped = !/^dictGet(OrDefault|OrNull)?$/.test(name);
  if (isTyped && !(typeNamedByGetter(name) && keys.some((key) => "inner" in key.type))) return undefined;
  const [key, ...rest] = keys;
  if (!key || keys.some((each) => each.type.kind === "unknown") || rest.some((each) => "inner" in each.type))
    return undefined;
  return ordinary(always(result))([key, ...rest]);
}

function isWrappedTuple(type: DataType): boolean {
  return (
    type.kind === "tuple" &&
    type.elements.some((element) => element.type.kind === "unknown" || isNullable(element.type))
  );
}
