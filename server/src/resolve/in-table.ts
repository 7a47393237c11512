// Expressions that a table's own definition holds: keys, TTLs, defaults and constraints.

import type { Table } from "../schema/objects";
import type { Expr, Select, TableItem } from "../syntax/query-tree";
import { NONE } from "../text/lists";
import type { Relation, Resolution, Value } from "./model";
import { mayBeList } from "./outputs";
import { relationOfTable } from "./relations";
import { resolveOver } from "./resolve";
import type { Environment } from "./scope";
import { columnValue, leaf } from "./values";

export interface TableExpression extends Pick<Resolution, "selects" | "unknownColumns"> {
  /** Undefined for a placeholder by itself, which may be a list. */
  readonly value: Value | undefined;
}

const NO_SPAN = { start: 0, end: 0 };

/** The one table of these queries has no name, so nothing else that they name is taken for it. */
// prettier-ignore
const FROM: TableItem = {
  kind: "table-item", start: 0, end: 0,
  source: {
    kind: "table",
    name: { start: 0, end: 0, database: undefined, name: { start: 0, end: 0, text: "", quote: "", templated: false } },
  },
  alias: undefined, columnNames: undefined, final: undefined, sample: undefined, join: undefined,
};

// prettier-ignore
const SELECT: Select = {
  kind: "select", start: 0, end: 0, keyword: NO_SPAN, recursive: false, ctes: NONE, withItems: NONE, distinct: undefined,
  items: NONE, from: [FROM], prewhere: undefined, where: undefined, groupBy: undefined, having: undefined,
  windows: NONE, qualify: undefined, orderBy: undefined, limitBy: undefined, limit: undefined, settings: NONE,
};

const ALONE: Environment = {
  lookup: { object: () => undefined, function: () => undefined },
  database: "",
  holes: NONE,
  prefersColumnsToAliases: true,
  hasOldNames: undefined,
};

interface Known {
  readonly relation: Relation;
  readonly expressions: Map<Expr, TableExpression>;
}

const byTable = new WeakMap<Table, Known>();

function knownOf(table: Table): Known {
  let known = byTable.get(table);
  if (!known) byTable.set(table, (known = { relation: relationOfTable(table, FROM), expressions: new Map() }));
  return known;
}

/** `SELECT expr FROM table`. Each is resolved once for a version of its table, and a bare column needs no query. */
export function expressionIn(table: Table, expr: Expr): TableExpression {
  const { relation, expressions } = knownOf(table);
  const part = expr.kind === "name" && expr.parts.length === 1 ? expr.parts[0]! : undefined;
  const column = part && !part.templated && relation.columns.get(part.text);
  if (column) return { value: columnValue(expr, relation, column), selects: NONE, unknownColumns: NONE };
  let known = expressions.get(expr);
  if (!known) expressions.set(expr, (known = resolveAnew(relation, expr)));
  return known;
}

export function resolveIn(table: Table, items: readonly Expr[]): Value[] {
  return items.map((item) => expressionIn(table, item).value ?? leaf("unknown", item));
}

/** A column, as a query of its table would read it. */
export function valueOfColumn(table: Table, { name }: { readonly name: string }): Value {
  const { relation } = knownOf(table);
  const parts = [{ start: 0, end: 0, text: name, quote: "", templated: false } as const];
  const node: Expr = { kind: "name", start: 0, end: 0, parts };
  const column = relation.columns.get(name);
  return column ? columnValue(node, relation, column) : resolveAnew(relation, node).value!;
}

function resolveAnew(relation: Relation, expr: Expr): TableExpression {
  const resolved = resolveOver(relation, expr, SELECT, ALONE);
  return expr.kind === "star" || mayBeList(expr) ? { ...resolved, value: undefined } : resolved;
}
