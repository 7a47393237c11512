import { bareType, UNKNOWN, type DataType } from "../dialect/types";
import { withoutAlias } from "../syntax/nodes";
import type { ArrayJoin, Expr } from "../syntax/query-tree";
import { nestedParts, withoutQualifier } from "./columns";
import { resolveExpr } from "./expressions";
import type { Value } from "./model";
import type { Scope } from "./scope";
import { columnValue, derived } from "./values";

/** Adds the names that ARRAY JOIN brings. Its items see the columns as they were before it. */
export function applyArrayJoin(scope: Scope, { items }: ArrayJoin): void {
  const joined = items.flatMap((item) => joinedNames(scope, item));
  scope.arrayJoined = new Map([...scope.arrayJoined, ...joined]);
  for (const [name] of joined) scope.aliases.delete(name);
}

function joinedNames(scope: Scope, item: Expr): [string, Value][] {
  const expr = withoutAlias(item);
  if (expr.kind === "star" || expr.kind === "unknown") scope.isOpen = true;
  const written = expr.kind === "name" ? expr.parts.map((part) => part.text) : [];
  const parts = scope.relations.map((relation) => withoutQualifier(relation, written)).find(Boolean) ?? written;
  const column = parts.join(".");
  const name = item.kind === "aliased" ? item.alias.text : column;
  for (const relation of scope.relations) {
    const nested = column && !relation.columns.has(column) ? nestedParts(relation, column) : [];
    if (nested.length === 0) continue;
    const whole: [string, Value] = [name, derived(expr, "arrayJoin", [], UNKNOWN)];
    const members = nested.map((part): [string, Value] => [
      name + part.slice(column.length),
      elementOf(expr, columnValue(expr, relation, relation.columns.get(part)!)),
    ]);
    return [whole, ...members];
  }
  const element = elementOf(expr, resolveExpr(scope, expr));
  return name ? [[name, element]] : [];
}

function elementOf(node: Expr, array: Value): Value {
  return derived(node, "arrayJoin", [array], elementType(bareType(array.type)));
}

function elementType(type: DataType): DataType {
  if (type.kind === "array") return type.element;
  if (type.kind === "nested") return { kind: "tuple", elements: type.elements };
  if (type.kind !== "map") return UNKNOWN;
  const elements = [
    { name: "keys", type: type.key },
    { name: "values", type: type.value },
  ];
  return { kind: "tuple", elements };
}
