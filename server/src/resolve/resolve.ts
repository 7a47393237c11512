import { commonSupertype } from "../dialect/supertype";
import { sameType } from "../dialect/type-names";
import { UNKNOWN } from "../dialect/types";
import { isSwitchedOn } from "../schema/settings";
import { childrenOf, nameOrString, withoutAlias } from "../syntax/nodes";
import type { Call, Expr, Query, Select, TableItem } from "../syntax/query-tree";
import { kept, NONE } from "../text/lists";
import { applyArrayJoin } from "./array-join";
import { resolveExpr } from "./expressions";
import type { Output, Relation, Resolution, ResolvedQuery, ResolvedSelect, Value } from "./model";
import { mayBeList, resolveItem } from "./outputs";
import { resolveRelation, withNullableColumns } from "./relations";
import { Scope, type Context, type Environment } from "./scope";
import { leaf } from "./values";
import { findValue } from "./walk";

const EXPRESSION_BUDGET = 1_000_000;
/** A chain of CTEs nests as deeply as it is long. */
const QUERY_DEPTH = 4;
const MAX_DEPTH = 1200;

export function resolve(node: Query, environment: Environment): Resolution {
  const context = contextOf(environment);
  const query = resolveQuery(node, undefined, context);
  const { selects, reads, uses, unknownColumns } = context;
  return { query, selects: kept(selects), reads: kept(reads), uses: kept(uses), unknownColumns: kept(unknownColumns) };
}

/** One expression over one relation, as an item of `select`, whose clauses are not read. */
export function resolveOver(
  relation: Relation,
  expr: Expr,
  select: Select,
  environment: Environment,
): Pick<Resolution, "selects" | "unknownColumns"> & { readonly value: Value } {
  const context = contextOf(environment);
  const scope = new Scope(select, undefined, context);
  scope.prefersColumns = environment.prefersColumnsToAliases;
  scope.relations = [relation];
  scope.isOpen = isUnknown(expr);
  collectAliases(scope, expr);
  const value = resolveExpr(scope, expr);
  const { relations, calls, hasCasts, hasUnknowns } = scope;
  // prettier-ignore
  const own: ResolvedSelect = {
    node: select, relations, outputs: NONE, complete: true, filters: NONE, groupKeys: NONE, having: undefined, orderBy: NONE,
    calls: kept(calls), hasCasts, aggregates: false, hasUnknowns,
  };
  return { value, selects: context.selects.concat(own), unknownColumns: kept(context.unknownColumns) };
}

function contextOf({ lookup, database, holes, prefersColumnsToAliases, hasOldNames }: Environment): Context {
  // prettier-ignore
  return {
    lookup, database, holes, prefersColumnsToAliases, hasOldNames, resolveQuery,
    selects: [], reads: [], uses: [], unknownColumns: [], muted: 0, depth: 0, budget: EXPRESSION_BUDGET,
  };
}

function resolveQuery(node: Query, parent: Scope | undefined, context: Context): ResolvedQuery {
  const leaves = context.depth < MAX_DEPTH ? leavesOf(node) : [];
  const branches: ResolvedSelect[] = [];
  context.depth += QUERY_DEPTH;
  for (const leaf of leaves) {
    if (leaf.kind !== "select") continue;
    // The WITH of a UNION's first SELECT serves the others too.
    const outer = branches.length === 0 ? parent : withScope(branches[0]!.node, parent, context);
    branches.push(resolveSelect(leaf, outer, context));
  }
  context.depth -= QUERY_DEPTH;
  const [first] = branches;
  if (!first || first.node !== leaves[0]) return { node, branches, outputs: [], complete: false };
  if (leaves.length === 1) return { node, branches: [first], outputs: first.outputs, complete: first.complete };
  const isAligned = branches.length === leaves.length && branches.every((branch) => branch.complete);
  const outputs = first.outputs.map((output, index) => {
    const types = branches.map((branch) => branch.outputs[index]?.type ?? UNKNOWN);
    const isShared = types.every((type) => sameType(type, output.type));
    return { ...output, type: !isAligned ? UNKNOWN : isShared ? output.type : commonSupertype(types) };
  });
  return { node, branches, outputs, complete: first.complete };
}

function leavesOf(query: Query): readonly Query[] {
  return query.kind === "set-operation" ? query.branches.flatMap(leavesOf) : [query];
}

function withScope(select: Select, parent: Scope | undefined, context: Context): Scope {
  const scope = new Scope(select, parent, context);
  if (select.ctes.length > 0)
    scope.ctes = new Map(select.ctes.map((node) => [node.name.text, { node, scope, state: undefined }]));
  for (const item of select.withItems) collectAliases(scope, item);
  return scope;
}

function resolveSelect(node: Select, parent: Scope | undefined, context: Context): ResolvedSelect {
  const scope = withScope(node, parent, context);
  scope.prefersColumns =
    (parent?.prefersColumns ?? context.prefersColumnsToAliases) ||
    isSwitchedOn(node.settings, "prefer_column_name_to_alias");
  for (const expr of expressionsOf(node)) collectAliases(scope, expr);
  resolveFrom(scope);
  const hasHole = context.holes.some((hole) => hole.start >= node.start);
  const hasUnknownItem = node.items.some(isUnknown) || node.withItems.some(isUnknown);
  scope.isOpen ||= hasHole || hasUnknownItem || (scope.relations.length === 0 && node.from.length > 0);
  for (const item of node.from) if (item.kind === "array-join") applyArrayJoin(scope, item);

  const outputs: Output[] = [];
  const listEnd = node.from[0]?.start ?? Infinity;
  let complete = !context.holes.some((hole) => hole.start >= node.keyword.start && hole.start < listEnd);
  for (const item of node.items) {
    const resolved = resolveItem(scope, item);
    if (resolved) for (const output of resolved) outputs.push(output);
    else complete = false;
  }
  const value = (expr: Expr): Value => resolveExpr(scope, expr);
  const keyOrPosition = (expr: Expr): Value => positionOf(expr, outputs, complete) ?? value(expr);
  for (const item of node.from) if (item.kind === "table-item" && item.join?.on) value(item.join.on);
  const { prewhere, where, groupBy } = node;
  const early = prewhere ? [value(prewhere.expr)] : NONE;
  const filters = where ? [...early, value(where.expr)] : early;
  const groupKeys = !groupBy
    ? NONE
    : groupBy.all
      ? keysOfGroupByAll(outputs)
      : groupingItems(groupBy.items).map(keyOrPosition);
  const having = node.having && value(node.having.expr);
  const orderBy = node.orderBy?.items.map(keyOrPosition) ?? NONE;
  if (node.qualify) value(node.qualify.expr);
  node.limitBy?.items.forEach(value);

  const { relations, calls, hasCasts } = scope;
  const aggregates = node.groupBy !== undefined || calls.some((call) => call.role === "aggregate");
  const hasUnknowns = scope.hasUnknowns || hasHole;
  // This setting makes the keys Nullable after grouping, which is not modelled.
  const nullsKeys = node.groupBy?.modifier && isSwitchedOn(node.settings, "group_by_use_nulls");
  const typed = nullsKeys ? outputs.map((output) => ({ ...output, type: UNKNOWN })) : outputs;
  // prettier-ignore
  const select = { node, relations, outputs: typed, complete, filters, groupKeys, having, orderBy, calls: kept(calls), hasCasts, aggregates, hasUnknowns };
  context.selects.push(select);
  return select;
}

function isUnknown(expr: Expr): boolean {
  return mayBeList(expr) || (expr.kind === "aliased" && expr.alias.templated);
}

function resolveFrom(scope: Scope): void {
  const { from, settings } = scope.select;
  const tables = from.filter((item): item is TableItem => item.kind === "table-item");
  const relations = tables.map((item) => resolveRelation(scope, item));
  scope.relations = isSwitchedOn(settings, "join_use_nulls") ? withNullableSides(relations) : relations;
  for (const { join } of tables) {
    const keys = join?.using?.map((key) => (key.kind === "aliased" ? key.alias.text : (nameOrString(key) ?? "")));
    if (keys) scope.shared = new Set([...scope.shared, ...keys]);
    scope.isOpen ||= join?.natural === true;
  }
  // With no FROM, a query reads the one-row table `system.one`.
  if (from.length === 0) scope.arrayJoined = new Map([["dummy", leaf("local", scope.select.items[0]!)]]);
}

function withNullableSides(relations: readonly Relation[]): Relation[] {
  const lastRightJoin = relations.findLastIndex(
    ({ item: { join } }) => join?.side === "right" || join?.side === "full",
  );
  return relations.map((relation, index) => {
    const side = relation.item.join?.side;
    return index < lastRightJoin || side === "left" || side === "full" ? withNullableColumns(relation) : relation;
  });
}

export function expressionsOf(node: Select): Expr[] {
  const exprs = node.items.slice();
  for (const item of node.from) {
    if (item.kind === "array-join") exprs.push(...item.items.map(withoutAlias));
    else if (item.join?.on) exprs.push(item.join.on);
    if (item.kind === "table-item" && item.source.kind === "call") exprs.push(item.source);
  }
  for (const clause of [node.prewhere, node.where, node.having, node.qualify]) if (clause) exprs.push(clause.expr);
  for (const list of [node.groupBy, node.orderBy, node.limitBy, node.limit])
    for (const item of list?.items ?? NONE) exprs.push(item);
  return exprs;
}

/** An alias is visible in the whole SELECT, wherever it is written. */
function collectAliases(scope: Scope, expr: Expr): void {
  if (expr.kind === "aliased" && !scope.aliases.has(expr.alias.text)) scope.aliases.set(expr.alias.text, expr);
  if (expr.kind === "aliased") collectAliases(scope, expr.expr);
  else if (expr.kind !== "name") for (const child of childrenOf(expr)) collectAliases(scope, child);
}

/** `GROUP BY (a, b)` groups by both. */
function groupingItems(items: readonly Expr[]): readonly Expr[] {
  return items.some(isTuple) ? items.flatMap((expr) => (isTuple(expr) ? [...expr.args, expr] : expr)) : items;
}

function isTuple(expr: Expr): expr is Call {
  return expr.kind === "call" && expr.name === "tuple";
}

function positionOf(expr: Expr, outputs: readonly Output[], complete: boolean): Value | undefined {
  if (expr.kind !== "literal" || expr.type !== "number" || !/^-?[1-9]\d*$/.test(expr.text)) return undefined;
  const position = Number(expr.text);
  if (!complete) return { kind: "unknown", node: expr, type: UNKNOWN, isConstant: false };
  return outputs.at(position > 0 ? position - 1 : position)?.value;
}

/** The largest parts of the outputs that hold no aggregate. */
function keysOfGroupByAll(outputs: readonly Output[]): Value[] {
  const keys = new Set<Value>();
  const seen = new Set<Value>();
  const isFolding = (value: Value): boolean =>
    value.kind === "call" && (value.role === "aggregate" || value.role === "window");
  const collect = (value: Value): void => {
    if (seen.has(value) || value.isConstant || isFolding(value)) return;
    seen.add(value);
    if (value.kind === "call" && findValue(value, isFolding)) value.args.forEach(collect);
    else keys.add(value);
  };
  for (const output of outputs) collect(output.value);
  return [...keys];
}
