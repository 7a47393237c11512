import { FLOAT64, STRING } from "../../dialect/type-builders";
import { defaultsOf, isAtLeast, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import type { Feed } from "../../graph/model";
import type { Output } from "../../resolve/model";
import { foldsNoRows, mergeEffectOf, type MergeEffect } from "../../semantics/merging";
import type { Column, Table } from "../../schema/objects";
import { switchOf } from "../../schema/settings";
import { type Cause, type Survival, survivalOf } from "../../semantics/survival";
import { isSurelyFinished, isSurelyNumber } from "../../semantics/untyped";
import type { Severity } from "../../text/findings";
import { foldOf, foldWithin, isOfBlock, writesRepeatedly, type Fold } from "../../semantics/folds";
import { rememberLast } from "../../text/memoize";

/** An output, the column that stores it, and what a merge does there. */
export interface StoredOutput {
  readonly output: Output;
  readonly table: Table;
  readonly column: Column;
  readonly effect: MergeEffect;
  readonly fold: Fold;
  readonly survival: Survival;
}

/** The outputs whose rows will meet other rows of their key. A backfill's are left out where its view does the same. */
export function storedOutputs(feed: Feed, { flow }: Schema): StoredOutput[] {
  const own = storedBy(feed);
  if (writesRepeatedly(feed) || own.length === 0) return own;
  const views = feed.writer === "insert" ? flow.feedersOf(feed.storage!).filter((view) => view.isIncremental) : [];
  const theirs = views.flatMap((view) => (view.feed ? storedBy(view.feed) : []));
  return own.filter(({ column, fold }) => {
    const rivals = theirs.filter((other) => other.column === column);
    return fold.kind !== "row" && rivals.length > 0 && rivals.every((other) => !foldsAlike(other.fold, fold));
  });
}

function foldsAlike(a: Fold, b: Fold): boolean {
  return a.kind === "simple" && b.kind === "simple" ? a.by === b.by : a.kind === b.kind;
}

/** A finding's severity for a value that does not survive for one of these causes. */
export function severityFor(survival: Survival, ...causes: readonly Cause[]): Severity | undefined {
  if (!("cause" in survival) || !causes.includes(survival.cause)) return undefined;
  return survival.outcome === "lost" ? "warning" : "info";
}

export function remedyFor(fold: Fold, withFunction: (by: string) => string, withState: string): string {
  if (fold.kind === "simple")
    return fold.isRounded ? "Store the exact sum, and round it as you read." : withFunction(fold.by);
  return "call" in fold && fold.call.aggregate ? withState : "Store its parts, and compute it as you read.";
}

const storedBy = rememberLast((feed: Feed): StoredOutput[] => {
  const { storage: table, links } = feed;
  if (!table || feed.lifetime === "past") return [];
  // A key that names no column is wrong itself, and says nothing of how rows merge.
  for (const name of table.sortingKey?.columns ?? [])
    if (!name.includes(".") && !table.columns.byName.has(name) && !table.columns.open) return [];
  const keepsAll = foldsNoRows(table);
  const stored: StoredOutput[] = [];
  for (const { output, column: written } of links) {
    const column = written && table.columns.byName.get(written.name);
    // A state that meets a plain column, or the reverse, has a finding of its own.
    if (
      !column ||
      column.default?.kind === "ephemeral" ||
      (output.type.kind === "state" && column.type.kind !== "state")
    )
      continue;
    const own = foldOf(output.value);
    const fold: Fold = "call" in own && !isOfBlock(feed, own) ? { kind: "unknown" } : foldWithin(own, feed);
    const effect = keepsAll ? "kept" : mergeEffectOf(table, withStandInType(column, output, feed));
    stored.push({ output, table, column, effect, fold, survival: survivalOf(fold, column.type, effect) });
  }
  return stored;
});

/** A table that is made from the view's SELECT has its types. Where one is unknown, any that merges alike will do. */
function withStandInType(column: Column, { value }: Output, { step, storage }: Feed): Column {
  const { type, origin } = column;
  if (type.kind !== "unknown") return column;
  const isMadeByView =
    origin.statement === step.statement || (step.group.role === "model" && origin.file === step.file);
  if (!isMadeByView) return column;
  if (isSurelyNumber(value)) return { ...column, type: FLOAT64 };
  return storage?.engine.family === "aggregating" && isSurelyFinished(value) ? { ...column, type: STRING } : column;
}

/** The setting with which newer servers take an AggregatingMergeTree that has plain columns outside its key. */
export const ALLOWS_DIMENSIONS = "allow_dimensions_outside_sorting_key";

/** The columns for which newer servers refuse an AggregatingMergeTree. None if chmv.json names an older server. */
export function refusedColumns(table: Table, { server, plan }: Schema): Column[] {
  if (plan.groups[0]?.isDeployed) return [];
  const { engine, sortingKey, partitionKey, settings, origin } = table;
  if (engine.family !== "aggregating" || !sortingKey || origin.statement.holes.length > 0) return [];
  const allowance = settings.get(ALLOWS_DIMENSIONS);
  const isOlder = !server.pins && !isAtLeast(defaultsOf(server), SINCE.strictAggregatingColumns);
  if (allowance ? switchOf(allowance) !== false : isOlder) return [];
  const created: Column[] = [];
  for (const column of table.columns.byName.values())
    if (column.origin.statement === origin.statement) created.push(column);
  const combines = ({ type }: Column): boolean => type.kind === "state" || type.kind === "simple-aggregate";
  if (!created.some(combines)) return [];
  return created.filter(
    (column) =>
      !combines(column) &&
      column.type.kind !== "unknown" &&
      (column.default?.kind ?? "default") === "default" &&
      !sortingKey.mentioned.has(column.name) &&
      !partitionKey.mentioned.has(column.name),
  );
}
