import type { Step } from "../replay/steps";
import { expressionIn, type TableExpression } from "../resolve/in-table";
import type { Value } from "../resolve/model";
import type { Table } from "../schema/objects";
import { columnDefinitionsOf, tupleItems } from "../syntax/nodes";
import type { Clause, Expr } from "../syntax/query-tree";
import type { AlterAction, Storage, TtlClause } from "../syntax/statement-tree";
import { NONE } from "../text/lists";

/** What one CREATE or ALTER says of a table's keys, TTLs and defaults. */
export interface Declaration {
  readonly step: Step;
  /** As the statement leaves it. */
  readonly table: Table;
  /** Only a CREATE has it. */
  readonly storage: Storage | undefined;
  readonly keys: readonly DeclaredKey[];
  readonly ttl: TtlClause | undefined;
  /** When rows or values expire. */
  readonly expiries: readonly Value[];
  /** All of these and the columns' defaults. */
  readonly expressions: readonly TableExpression[];
}

export interface DeclaredKey {
  readonly name: "ORDER BY" | "PRIMARY KEY" | "PARTITION BY" | "SAMPLE BY";
  readonly clause: Clause;
  readonly items: readonly Value[];
}

/** Undefined where a placeholder may hold a clause or a setting, and for tables that a server has accepted or dbt writes. */
export function declarationOf(step: Step): Declaration | undefined {
  const { statement, group, changes } = step;
  const after = changes.at(-1)?.after;
  const table = after?.kind === "materialized-view" ? after.inner : after;
  if (table?.kind !== "table" || statement.broken || statement.holes.length > 0) return undefined;
  if (group.role === "model" || group.isDeployed || group.isExternal) return undefined;
  if (statement.kind === "alter") return table.origin.statement.holes.length > 0 ? undefined : declare(step, table);
  return statement === table.origin.statement && changes[0]!.cause === "create" ? declare(step, table) : undefined;
}

function declare(step: Step, table: Table): Declaration | undefined {
  const { statement } = step;
  const storage = "storage" in statement ? statement.storage : undefined;
  const actions: readonly AlterAction[] = statement.kind === "alter" ? statement.actions : NONE;
  const expressions: TableExpression[] = [];
  const valueOf = (expr: Expr): Value => {
    const expression = expressionIn(table, expr);
    expressions.push(expression);
    return expression.value!;
  };
  const keys: DeclaredKey[] = [];
  const add = (name: DeclaredKey["name"], clause: Clause | undefined): unknown =>
    clause && keys.push({ name, clause, items: tupleItems(clause.expr).map(valueOf) });
  add("ORDER BY", storage?.orderBy ?? actions.find((action) => action.kind === "modify-order-by")?.orderBy);
  add("PRIMARY KEY", storage?.primaryKey ?? ("columnList" in statement ? statement.columnList?.primaryKey : undefined));
  add("PARTITION BY", storage?.partitionBy);
  add("SAMPLE BY", storage?.sampleBy);
  const ttl = storage?.ttl ?? actions.find((action) => action.kind === "modify-ttl")?.ttl;
  const expiries = ttl?.rules.map(({ expr }) => valueOf(expr)) ?? [];
  for (const column of columnDefinitionsOf(statement)) {
    if (column.ttl) expiries.push(valueOf(column.ttl));
    if (column.default?.expr) valueOf(column.default.expr);
  }
  if ((expressions.length === 0 && !storage) || expressions.some(({ value }) => !value)) return undefined;
  return { step, table, storage, keys, ttl, expiries, expressions };
}
