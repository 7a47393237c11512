import { childrenOf } from "../../syntax/nodes";
import type { Expr, Identifier, Query } from "../../syntax/query-tree";
import type {
  AlterAction,
  Assignment,
  ColumnDefinition,
  EngineClause,
  Statement,
  Storage,
  TtlClause,
} from "../../syntax/statement-tree";

type Part = Expr | Identifier | undefined;
/** `a`, or `a.b`, which is a Nested column's array or a part of `a`. */
type DottedName = readonly Identifier[];

/** The names that may be columns of the table that a statement defines or acts on. Those in its query are left out. */
export function ownColumnNamesIn(statement: Statement): DottedName[] {
  const table = statement.kind === "alter" ? statement.name.name.text : undefined;
  const names: DottedName[] = [];
  // The parser shares an operand between the two halves of BETWEEN.
  const seen = new Set<Part>();
  const add = (part: Part, parameters: readonly string[]): void => {
    if (!part || seen.has(part)) return;
    seen.add(part);
    if (!("kind" in part)) names.push([part]);
    else if (part.kind === "name") {
      if (!parameters.includes(part.parts[0]!.text)) names.push(part.parts);
    } else {
      const inner = part.kind === "lambda" ? [...parameters, ...part.parameters.map(({ text }) => text)] : parameters;
      for (const child of partsOfExpr(part, table)) add(child, inner);
    }
  };
  for (const part of partsOf(statement)) add(part, []);
  return names;
}

function partsOf(statement: Statement): readonly Part[] {
  switch (statement.kind) {
    case "create-table":
    case "create-view": {
      const { columns = [], elements = [], primaryKey } = statement.columnList ?? {};
      const inList = [...columns.flatMap(partsOfColumn), ...elements.flatMap(({ exprs }) => exprs), primaryKey?.expr];
      return [...inList, ...(statement.storage ? partsOfStorage(statement.storage) : [])];
    }
    case "create-dictionary":
      return [...statement.columns.flatMap(partsOfColumn), ...statement.primaryKey, ...statement.range];
    case "alter":
      return statement.actions.flatMap(partsOfAction);
    case "insert":
      return statement.columns ?? [];
    case "optimize":
      return statement.deduplicateBy;
    default:
      return [];
  }
}

function partsOfColumn(column: ColumnDefinition): Part[] {
  return [column.name, column.default?.expr, column.ttl, column.expression];
}

function partsOfStorage({ engine, orderBy, primaryKey, partitionBy, sampleBy, uniqueKey, ttl }: Storage): Part[] {
  const keys = [orderBy, primaryKey, partitionBy, sampleBy, uniqueKey].map((clause) => clause?.expr);
  return [...(engine ? columnArgumentsOf(engine) : []), ...keys, ...(ttl ? partsOfTtl(ttl) : [])];
}

/** Other arguments name a cluster, a database or something outside. */
function columnArgumentsOf({ name, args }: EngineClause): readonly Expr[] {
  return /MergeTree$|^Join$/.test(name.text) ? args : name.text === "Distributed" ? args.slice(3) : [];
}

function partsOfTtl({ rules }: TtlClause): Part[] {
  return rules.flatMap((rule) => [rule.expr, rule.where, ...rule.groupBy, ...rule.assignments.flatMap(sidesOf)]);
}

function sidesOf({ column, value }: Assignment): Part[] {
  return [column, value];
}

function partsOfAction(action: AlterAction): readonly Part[] {
  switch (action.kind) {
    case "add-column":
    case "modify-column":
      return [...partsOfColumn(action.column), action.position === "first" ? undefined : action.position];
    case "rename-column":
      return [action.column, action.to];
    case "modify-order-by":
      return [action.orderBy.expr];
    case "modify-ttl":
      return partsOfTtl(action.ttl);
    case "add-element":
    case "modify-element":
      return action.element.exprs;
    case "delete":
      return [action.where];
    case "update":
      return [...action.assignments.flatMap(sidesOf), action.where];
    case "modify-sample-by":
      return [action.key];
    case "statistics":
      return action.columns;
    case "other":
      return action.exprs;
    default:
      return "column" in action ? [action.column] : [];
  }
}

function partsOfExpr(expr: Expr, table: string | undefined): readonly Part[] {
  if (expr.kind === "subquery") return partsOfQuery(expr.query, table);
  if (expr.kind !== "star") return childrenOf(expr);
  return [...(expr.listed ?? []), ...expr.transformers.flatMap((each) => (each.kind === "except" ? each.names : []))];
}

/** A projection has no FROM, and a mutation's subquery may read the same table. Any other has columns of its own. */
function partsOfQuery(query: Query, table: string | undefined): Part[] {
  if (query.kind === "set-operation") return query.branches.flatMap((branch) => partsOfQuery(branch, table));
  if (query.kind !== "select") return [];
  const sources = query.from.flatMap((item) => (item.kind === "table-item" ? item.source : []));
  const subqueries = sources.filter((source) => source.kind === "subquery");
  if (sources.some((source) => source.kind !== "table" || source.name.name.text !== table)) return subqueries;
  const { withItems, items, prewhere, where, having, groupBy, orderBy, limitBy } = query;
  const lists = [groupBy, orderBy, limitBy].flatMap((list) => list?.items ?? []);
  return [...withItems, ...items, prewhere?.expr, where?.expr, having?.expr, ...lists];
}
