import { subcolumnType } from "../dialect/subcolumns";
import { UNKNOWN } from "../dialect/types";
import type { Expr } from "../syntax/query-tree";
import type { Relation, Value } from "./model";
import type { Scope } from "./scope";
import { columnValue, derived, leaf } from "./values";

/** Finds `a`, `t.a`, `db.t.a`, `nested.a` or `a.subcolumn` among the columns that a SELECT is known to have. */
export function findColumn(scope: Scope, node: Expr, parts: readonly string[]): Value | undefined {
  if (scope.arrayJoined.size > 0) {
    const joined = findWithSubcolumns(node, parts, (name) => scope.arrayJoined.get(name));
    if (joined) return joined;
  }
  for (const relation of scope.relations) {
    const whole = parts.length === 1 && relation.columns.get(parts[0]!);
    if (whole) return columnValue(node, relation, whole);
  }
  if (parts.length === 1 && !parts[0]!.includes(".")) {
    const isNested = scope.relations.some((relation) => nestedParts(relation, parts[0]!).length > 0);
    return isNested ? leaf("unknown", node) : undefined;
  }
  for (const relation of scope.relations) {
    const rest = withoutQualifier(relation, parts);
    const found = rest && findInRelation(scope, relation, node, rest);
    if (found) return found;
  }
  for (const relation of scope.relations) {
    const found = findInRelation(scope, relation, node, parts);
    if (found) return found;
  }
  return undefined;
}

/** The value of a name that only a table with unknown columns can have. */
export function guessColumn(scope: Scope, node: Expr, parts: readonly string[]): Value | undefined {
  const named = scope.relations.filter((relation) => withoutQualifier(relation, parts));
  const last = parts.at(-1)!;
  // Engines bring virtual columns of their own: `_part`, `_topic`, `_headers.name`.
  const isVirtual = last.startsWith("_") || parts[0]!.startsWith("_");
  const candidates = (named.length > 0 ? named : scope.relations).filter((relation) => relation.open || isVirtual);
  const [relation] = candidates;
  if (!relation) return scope.isOpen || isVirtual ? leaf("unknown", node) : undefined;
  if (candidates.length > 1) return leaf("unknown", node);
  const name = (withoutQualifier(relation, parts) ?? parts).join(".");
  return columnValue(node, relation, { name, type: UNKNOWN });
}

/** The rest of a name after the relation's alias, name, or database and name. */
export function withoutQualifier(relation: Relation, parts: readonly string[]): readonly string[] | undefined {
  if (parts.length < 2) return undefined;
  const { source } = relation.item;
  const name = source.kind === "table" ? source.name.name.text : undefined;
  if (parts[0] === relation.label || parts[0] === name) return parts.slice(1);
  return parts.length > 2 && parts[1] === name ? parts.slice(2) : undefined;
}

function findInRelation(scope: Scope, relation: Relation, node: Expr, parts: readonly string[]): Value | undefined {
  const found = findWithSubcolumns(node, parts, (name) => {
    const column = relation.columns.get(name);
    return column && (scope.arrayJoined.get(name) ?? columnValue(node, relation, column));
  });
  return found ?? (nestedParts(relation, parts.join(".")).length > 0 ? leaf("unknown", node) : undefined);
}

export function nestedParts(relation: Relation, prefix: string): string[] {
  const parts: string[] = [];
  for (const name of relation.columns.keys()) {
    if (name.length > prefix.length && name[prefix.length] === "." && name.startsWith(prefix)) parts.push(name);
  }
  return parts;
}

function findWithSubcolumns(
  node: Expr,
  parts: readonly string[],
  find: (name: string) => Value | undefined,
): Value | undefined {
  // A quoted `a.b` may be a subcolumn too.
  const steps = parts.length === 1 && !parts[0]!.includes(".") ? parts : parts.join(".").split(".");
  for (let count = steps.length; count > 0; count--) {
    const base = find(steps.slice(0, count).join("."));
    if (base) return subcolumnOf(node, base, steps.slice(count));
  }
  return undefined;
}

export function subcolumnOf(node: Expr, base: Value, path: readonly string[]): Value {
  if (path.length === 0) return base;
  const name = path.join(".");
  let type = subcolumnType(base.type, name);
  if (!type) {
    type = base.type;
    for (const step of path) type = subcolumnType(type, step) ?? UNKNOWN;
  }
  const selector: Value = { kind: "literal", node, type: { kind: "string" }, isConstant: true, value: name };
  return derived(node, "getSubcolumn", [base, selector], type);
}
