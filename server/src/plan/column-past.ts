// What earlier statements did to the values of a table's columns, under the names that those have now.
import type { Schema } from "../graph/analyze";
import { isAlwaysTrue, isLoaded, mayHoldRows } from "../graph/row-events";
import type { Step } from "../replay/steps";
import { isSameObject, type Table } from "../schema/objects";
import { childrenOf } from "../syntax/nodes";
import type { Expr } from "../syntax/query-tree";
import type { AlterAction } from "../syntax/statement-tree";

interface Past {
  /** The last step before which values went while their rows stayed: by CLEAR COLUMN, a TTL, or DROP and ADD. */
  readonly emptied: ReadonlyMap<string, Step>;
  /** The last UPDATE of each column. */
  readonly updated: ReadonlyMap<string, Step>;
}

export function pastOfColumns(table: Table, schema: Schema): Past {
  const [emptied, updated, dropped] = [new Map<string, Step>(), new Map<string, Step>(), new Map<string, Step>()];
  for (const step of schema.steps) {
    if (step.statement.kind !== "alter") continue;
    const own = [...step.changes.map(({ before }) => before), ...step.touches.map(({ object }) => object)];
    const before = own.find((object) => isSameObject(object, table));
    if (!before) continue;
    const note = (map: Map<string, Step>, name: string): void => {
      if (mayHoldRows(table, step, schema) || isLoaded(table, step, schema)) map.set(name, step);
    };
    const follow = (action: AlterAction): void => {
      switch (action.kind) {
        case "clear-column":
          return note(emptied, action.column.text);
        case "modify-column": {
          const { text } = action.column.name;
          return action.removes === "ttl" ? note(emptied, text) : undefined;
        }
        case "drop-column":
          for (const map of [emptied, updated]) map.delete(action.column.text);
          return note(dropped, action.column.text);
        case "add-column": {
          const { name, default: value } = action.column;
          // One that is computed from other columns gets its values back from them.
          const isBlank = !before.columns.byName.has(name.text) || dropped.get(name.text) === step;
          if (isBlank && dropped.has(name.text) && !readsColumn(value?.expr))
            emptied.set(name.text, dropped.get(name.text)!);
          return;
        }
        case "rename-column":
          for (const map of [emptied, updated]) {
            const last = map.get(action.column.text);
            if (last && map.delete(action.column.text)) map.set(action.to.text, last);
          }
          return;
        case "update":
          for (const { column } of action.assignments) {
            note(updated, column.text);
            if (isAlwaysTrue(action.where)) emptied.delete(column.text);
          }
          return;
        default:
      }
    };
    step.statement.actions.forEach(follow);
  }
  return { emptied, updated };
}

function readsColumn(expr: Expr | undefined): boolean {
  return expr !== undefined && (expr.kind === "name" || childrenOf(expr).some(readsColumn));
}
