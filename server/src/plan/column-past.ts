// What earlier statements did to the values of columns. It follows them through renames and copies.
import type { Schema } from "../graph/analyze";
import { eventsOf, isAlwaysTrue, isLoaded, mayHoldRows } from "../graph/row-events";
import type { Step } from "../replay/steps";
import { underlying } from "../resolve/walk";
import type { Table } from "../schema/objects";
import { visit } from "../syntax/nodes";
import type { AlterAction, ColumnDefinition, Statement } from "../syntax/statement-tree";

export interface ColumnPast {
  /** Rows from before this step have lost their values: by CLEAR COLUMN, by a TTL, or to a new column of that name. */
  readonly emptied?: Step;
  /** Rows from before this step never had a value. */
  readonly added?: Step;
  readonly updated?: Step;
}

class TablePast {
  readonly columns = new Map<string, ColumnPast>();
  private readonly formerNames = new Set<string>();

  /** `step` is undefined where the table had no rows. */
  follow(action: AlterAction, step: Step | undefined): void {
    switch (action.kind) {
      case "clear-column":
        return this.note(action.column.text, { emptied: step });
      case "modify-column":
        return action.removes === "ttl" ? this.note(action.column.name.text, { emptied: step }) : undefined;
      case "add-column":
        return this.add(action.column, step);
      case "rename-column":
        this.columns.set(action.to.text, this.columns.get(action.column.text) ?? {});
        return this.remove(action.column.text);
      case "drop-column":
        return this.remove(action.column.text);
      case "update":
        for (const { column } of action.assignments)
          this.note(column.text, {
            updated: step,
            added: undefined,
            ...(isAlwaysTrue(action.where) && { emptied: undefined }),
          });
        return;
      default:
    }
  }

  note(name: string, past: ColumnPast | undefined): void {
    this.columns.set(name, { ...this.columns.get(name), ...past });
  }

  /** One that is computed from other columns has what those have. */
  private add({ name, default: value }: ColumnDefinition, step: Step | undefined): void {
    const inputs: string[] = [];
    if (value?.expr) visit(value.expr, (node) => node.kind === "name" && inputs.push(node.parts[0]!.text));
    for (const input of inputs) this.note(name.text, this.columns.get(input));
    if (inputs.length === 0)
      this.note(name.text, this.formerNames.has(name.text) ? { emptied: step } : { added: step });
  }

  private remove(name: string): void {
    this.columns.delete(name);
    this.formerNames.add(name);
  }
}

/** By the table's CREATE. */
const pastsBySchema = new WeakMap<Schema, ReadonlyMap<Statement, TablePast>>();

export function pastOfColumns(table: Table, schema: Schema): ReadonlyMap<string, ColumnPast> {
  let pasts = pastsBySchema.get(schema);
  if (!pasts) pastsBySchema.set(schema, (pasts = collectPasts(schema)));
  return pasts.get(table.origin.statement)?.columns ?? new Map();
}

/** The index of the step since which a table has gathered its rows, counting those of the tables that it has replaced. */
export function filledSince(table: Table, schema: Schema): number {
  const own = schema.stepOf(table.origin.statement)?.index ?? 0;
  const replaced = eventsOf(table, schema)
    .flatMap(({ from }) => from)
    .filter(({ name, origin }) => name.key === table.name.key && (schema.stepOf(origin.statement)?.index ?? 0) < own);
  return Math.min(own, ...replaced.map((each) => filledSince(each, schema)));
}

function collectPasts(schema: Schema): Map<Statement, TablePast> {
  const pasts = new Map<Statement, TablePast>();
  const pastOf = ({ origin: { statement } }: Table): TablePast => {
    if (!pasts.has(statement)) pasts.set(statement, new TablePast());
    return pasts.get(statement)!;
  };
  for (const step of schema.steps) {
    const { statement, changes, touches } = step;
    const table = changes[0]?.before ?? touches[0]?.object;
    if (statement.kind === "alter" && table?.kind === "table") {
      const hasRows = mayHoldRows(table, step, schema) || isLoaded(table, step, schema);
      for (const action of statement.actions) {
        const isIgnored = touches.some((touch) => touch.kind === "kept" && touch.action === action);
        if (!isIgnored) pastOf(table).follow(action, hasRows ? step : undefined);
      }
    }
    const feed = statement.kind === "insert" ? schema.flow.queryOf(step)?.feed : undefined;
    for (const { output, column } of feed?.storage ? feed.links : []) {
      const value = underlying(output.value);
      const from = value.kind === "column" && value.relation.read?.storage;
      if (from && column) pastOf(feed!.storage!).note(column.name, pastOf(from).columns.get(value.column.name));
    }
  }
  return pasts;
}
