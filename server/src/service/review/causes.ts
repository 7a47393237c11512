import type { ViewModel } from "../../graph/model";
import { isHelper } from "../../plan/names";
import { isWritable } from "../../schema/objects";
import { aggregateFactsOf } from "../../semantics/aggregates";
import { append, groupBy } from "../../text/collections";
import { type Comparison, isUnderstood } from "./comparison";
import { tableOf } from "./definitions";
import type { Pair } from "./pairs";
import { type Owned, queryOf } from "./side";
import { storedChangeOf } from "./stored-values";
import { code, codes } from "./words";

/** Something that a table, a view or a dictionary now gives otherwise. */
export interface Impact {
  readonly node: Pair;
  /** With none, it is the rows that differ. */
  readonly columns: readonly string[] | undefined;
  /** `merges` leaves alone what is inserted, and so what the table's views see. */
  readonly arises: "inserts" | "merges";
  /** The rows are only grouped by more keys, so their totals stay. */
  readonly isFiner?: boolean;
  /** Only a TTL or the stored values differ. That is said of the table and its readers, and gives a new meaning only to what is below. */
  readonly keepsMeaning?: boolean;
  readonly reason: string;
  /** The view that brings it about. */
  readonly by?: Pair;
}

/** A materialized view that writes. */
interface Writer extends Owned {
  readonly pair: Pair;
  readonly model: ViewModel;
  readonly source: Pair | undefined;
}

/** What the change does by itself, before any cascade. */
export function causesOf(comparison: Comparison): Impact[] {
  const [old, fresh] = [writersOf("before", comparison), writersOf("after", comparison)];
  const impacts: Impact[] = [];
  for (const node of new Set([...fresh.keys(), ...old.keys()])) {
    const isAddedOrRemoved = (node.before === undefined) !== (node.after === undefined);
    if (!isAddedOrRemoved) impacts.push(...ofWriters(node, old.get(node) ?? [], fresh.get(node) ?? [], comparison));
  }
  for (const node of comparison.pairs.all) {
    const { before, after } = node;
    // The tables that chmv keeps as backups have no readers to mislead.
    if (before && after && comparison.covers(after.schema) && !isHelper(after.object))
      impacts.push(...ofDefinition(node, fresh.get(node) ?? [], comparison));
  }
  return impacts;
}

/** The table that holds what a view writes. */
export function destinationOf(side: "before" | "after", owned: Owned, { pairs }: Comparison): Pair {
  const { object, schema } = owned;
  if (object.kind !== "materialized-view" || !object.to) return pairs.of(side, schema, object)!;
  const model = schema.flow.versionOf(object)?.current;
  return pairs.of(side, schema, model?.storage) ?? pairs.named(side, schema, object.to, model?.target);
}

function writersOf(side: "before" | "after", comparison: Comparison): Map<Pair, Writer[]> {
  const writers = new Map<Pair, Writer[]>();
  for (const pair of comparison.pairs.all) {
    const owned = pair[side];
    const model = owned?.schema.flow.versionOf(owned.object)?.current;
    if (!owned || !model || model.breakages.some(({ kind }) => kind === "severed")) continue;
    const { source, breakages } = model;
    if (breakages.some((fault) => fault.kind === "read-missing" && fault.read.reference.key === source?.reference.key))
      continue;
    const from = source && comparison.pairs.named(side, owned.schema, source.reference, source.object);
    append(writers, destinationOf(side, owned, comparison), { ...owned, pair, model, source: from });
  }
  return writers;
}

function ofWriters(node: Pair, old: readonly Writer[], fresh: readonly Writer[], comparison: Comparison): Impact[] {
  const impacts: Impact[] = [];
  const left = new Set(old);
  const byPair = new Map(old.map((writer) => [writer.pair, writer]));
  for (const { pair } of fresh) left.delete(byPair.get(pair)!);
  const add = (by: Writer, columns: readonly string[] | undefined, reason: string, isFiner?: boolean): void => {
    if (comparison.covers(by.schema) && columns?.length !== 0)
      impacts.push({ node, columns, arises: "inserts", reason, by: by.pair, isFiner });
  };
  for (const writer of fresh) {
    // A view may give way to one of another name on the same source.
    const previous = byPair.get(writer.pair) ?? [...left].find(({ source }) => source === writer.source);
    const view = code(writer.pair.name.display);
    if (!previous) {
      const isKnownBefore = !writer.pair.before || isUnderstood(writer.pair.before);
      const source = writer.source ? ` from ${code(writer.source.name.display)}` : "";
      if (isKnownBefore) add(writer, undefined, `${view} now writes rows${source} into it`);
      continue;
    }
    left.delete(previous);
    const isSameTiming =
      previous.model.isIncremental === writer.model.isIncremental &&
      !previous.model.view.refresh?.append === !writer.model.view.refresh?.append;
    if (!isSameTiming) add(writer, undefined, `${view} now ${timingOf(writer.model)}`);
    const difference = comparison.queryDifferenceOf(previous, writer, node);
    if (!difference) continue;
    const { rows, isFiner, added, removed, changed } = difference;
    if (rows.length > 0) add(writer, undefined, `in ${view}, ${rows.join("; ")}`, isFiner && keepsTotals(writer.model));
    for (const [name, text] of changed) add(writer, lastingColumns(node, [name]), `${view} writes ${text}`);
    for (const [name, sql] of previous.model.resolution.query.complete ? added : [])
      add(writer, lastingColumns(node, [name]), `${view} now fills it, with ${code(sql)}`);
    if (writer.model.resolution.query.complete)
      add(writer, lastingColumns(node, removed), `${view} no longer fills it`);
  }
  for (const writer of left) {
    const isKnownNow = !writer.pair.after || isUnderstood(writer.pair.after);
    if (isKnownNow)
      add(
        writer,
        undefined,
        writer.pair === node
          ? "its query no longer runs"
          : `${code(writer.object.name.display)} no longer writes into it`,
      );
  }
  return impacts;
}

/** Whether its aggregates can be put together again from smaller groups, as an average or a distinct count cannot. */
function keepsTotals({ resolution }: ViewModel): boolean {
  return resolution.selects.every(({ calls }) =>
    calls.every(
      ({ aggregate, role }) =>
        !aggregate ||
        role !== "aggregate" ||
        aggregate.combinators.some((each) => each.endsWith("State")) ||
        aggregateFactsOf(aggregate)?.combinedBy !== undefined,
    ),
  );
}

function timingOf({ isIncremental, view }: ViewModel): string {
  return isIncremental
    ? "runs on each insert"
    : view.refresh?.append
      ? "appends on a schedule"
      : "replaces all rows on a schedule";
}

/** The columns that these outputs fill, of those that the table had before and still has. */
export function lastingColumns(node: Pair, outputs: readonly string[]): string[] {
  const [before, after] = [node.before?.object.columns, node.after?.object.columns];
  const earlierNames = new Set(node.renamedColumns.values());
  const wasThere = (name: string): boolean =>
    !before || before.open || before.byName.has(name) || earlierNames.has(name);
  return outputs
    .flatMap((output) => {
      const column = after?.byName.get(output);
      if (column) return isWritable(column) ? output : [];
      const nested = [...(after?.byName.keys() ?? [])].filter((name) => name.startsWith(`${output}.`));
      return nested.length > 0 || after?.open === false ? nested : output;
    })
    .filter(wasThere);
}

function ofDefinition(node: Pair, writers: readonly Writer[], comparison: Comparison): Impact[] {
  const [before, after] = [node.before!, node.after!];
  const impacts: Impact[] = [];
  const add = (columns: readonly string[] | undefined, reason: string, arises: Impact["arises"] = "inserts"): void =>
    void impacts.push({ node, columns, reason, arises });
  if (after.object.kind === "view" && queryOf(after)) {
    const { rows = [], changed = new Map<string, string>() } = comparison.queryDifferenceOf(before, after) ?? {};
    if (rows.length > 0) add(undefined, rows.join("; "));
    for (const [name, text] of changed) add([name], text);
  }
  if (node.swappedWith !== undefined)
    add(undefined, `it is now the table that was ${code(node.swappedWith)}`, "merges");
  for (const [name, old] of node.swappedColumns ?? [])
    add([name], `it is now the column that was ${code(old)}`, "merges");
  const { columns: replaced = [], rowsLeft = "all" } = storedChangeOf(node, comparison) ?? {};
  for (const columns of [...(replaced.length > 0 ? [replaced] : []), ...(rowsLeft === "all" ? [] : [undefined])])
    impacts.push({ node, columns, reason: "its stored values change", arises: "merges", keepsMeaning: true });
  const difference = comparison.definitionDifferenceOf(node);
  if (!difference) return impacts;
  const { rows, isFiner } = difference;
  const arises = tableOf(after.object)?.engine.family === "stream" ? "inserts" : "merges";
  if (rows.length > 0) impacts.push({ node, columns: undefined, reason: rows.join("; "), arises, isFiner });
  for (const name of difference.expiring) {
    const columns = name === undefined ? undefined : [name];
    impacts.push({ node, columns, reason: "its TTL changes", arises: "merges", keepsMeaning: true });
  }
  if (!tableOf(before.object) !== !tableOf(after.object) && writers.length === 0)
    add(undefined, "it is another kind of object");
  const converted = [...difference.retyped].filter(([, { keepsValues }]) => !keepsValues);
  for (const [text, group] of groupBy(converted, ([, each]) => each.text))
    add(
      group.map(([name]) => name),
      `the type is ${text}`,
    );
  for (const [name, text] of difference.recomputed) {
    const isSupplied =
      writers.length > 0 && writers.every(({ model }) => model.feed?.links.some(({ column }) => column?.name === name));
    if (!isSupplied) add([name], `the default is ${text}`);
  }
  return impacts;
}

export function describeColumns(table: Pair, columns: readonly string[] | undefined): string {
  return columns ? `${codes(columns)} of ${code(table.name.display)}` : `the rows of ${code(table.name.display)}`;
}
