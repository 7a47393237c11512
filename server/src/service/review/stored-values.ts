import { isHelper } from "../../plan/names";
import { END } from "../../replay/timeline";
import type { Comparison } from "./comparison";
import { tableOf } from "./definitions";
import type { Pair } from "./pairs";

/** What the steps do to the values that a table has stored, which no comparison of definitions shows. */
export interface StoredChange {
  readonly columns: readonly string[];
  /** `some` is for a table that a copy of only some of its rows replaces. */
  readonly rowsLeft: "all" | "some" | "none";
}

export function storedChangeOf({ before, after }: Pair, comparison: Comparison): StoredChange | undefined {
  const [old, table] = [tableOf(before?.object), tableOf(after?.object)];
  if (!old || !table?.engine.isMergeTree || isHelper(table) || !comparison.covers(after!.schema)) return undefined;
  const { schema, object } = after!;
  const { added, editedMigrations } = comparison.steps;
  const birth = schema.stepOf(table.origin.statement);
  const isReplaced = birth !== undefined && added.has(birth);
  // A schema file or an edited migration says what a table should be, and not what becomes of its rows.
  if (isReplaced && (birth.group.role !== "migration" || editedMigrations.has(birth.file.path))) return undefined;
  const holdings = comparison.holdingsIn(schema);
  const isRefreshed = schema.flow.writersOf(object, END).some(({ isIncremental }) => !isIncremental);
  if (isRefreshed || !(isReplaced || holdings.isTouched(table))) return undefined;
  const first = schema.timeline.changesOf(old.name.key).find(({ step, before: it }) => it && added.has(step))?.before;
  const held = holdings.of(table);
  const own = held.filter(({ of }) => of === (first ?? table).origin.statement);
  const isThroughout = (name: string): boolean => old.columns.byName.has(name) && table.columns.byName.has(name);
  const isCutDown = held.length === 1 && own[0]?.by !== undefined && !own[0].isWhole;
  return {
    columns: [...new Set(own.flatMap(({ replaced }) => [...replaced]))].filter(isThroughout),
    rowsLeft: held.length === 0 ? "none" : isCutDown ? "some" : "all",
  };
}
