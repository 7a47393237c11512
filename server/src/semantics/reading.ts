import { collapsesRows, combinesValues } from "../dialect/engines";
import { printFunction } from "../dialect/type-printer";
import { bareType, type DataType, type StateType } from "../dialect/types";
import type { Schema } from "../graph/analyze";
import type { Feed } from "../graph/model";
import type { Value } from "../resolve/model";
import { type Column, holdsNoValues, type Table } from "../schema/objects";
import { nameOrString, visit } from "../syntax/nodes";
import type { Expr } from "../syntax/query-tree";
import { code } from "../text/wording";
import { isKeptApart } from "./dimensions";
import { foldOf, groupingSelectOf, writesRepeatedly } from "./folds";
import { foldsNoRows, mergeEffectOf } from "./merging";
import { feedsInto } from "./stored-values";

/** How to read a table so that the answer is the same before and after merges. */
export type Reading =
  /** Its rows are whole as they stand. */
  | { readonly kind: "rows" }
  | { readonly kind: "final"; readonly columns: readonly Column[] }
  | GroupedReading
  | UnknownReading;

export interface GroupedReading {
  readonly kind: "grouped";
  readonly keys: readonly Column[];
  /** The parts of the table's keys that `keys` do not determine. Their spans are in the table's CREATE. */
  readonly keyExpressions: readonly Expr[];
  readonly measures: readonly { readonly column: Column; readonly call: string }[];
  /** Totals that may cancel out. A merge deletes the row once they are all zero, so a reader leaves it out too. */
  readonly cancelling: readonly Column[];
}

export type ColumnReading =
  /** Group by it. */
  | { readonly kind: "key" }
  /** Only the key's expression over it outlasts a merge. */
  | { readonly kind: "inside-key" }
  /** A merge keeps any one row's value. */
  | { readonly kind: "any" }
  /** It comes with the row that FINAL picks. */
  | { readonly kind: "final" }
  | CombinedReading
  | UnknownReading;

export interface CombinedReading {
  readonly kind: "combined";
  /** The aggregate whose results or states the column holds: `sum`, `quantile`. */
  readonly by: string;
  /** What reads it, without the argument: `sum`, `quantileMerge(0.9)`. Undefined where a parameter is not known. */
  readonly call: string | undefined;
}

interface UnknownReading {
  readonly kind: "unknown";
  /** A clause. */
  readonly reason: string;
}

export function readingOf(table: Table, schema: Schema): Reading {
  if (table.columns.open) return unknown("not all its columns are known");
  if (!needsReader(table)) return { kind: "rows" };
  const columns = [...table.columns.byName.values()].filter((column) => !holdsNoValues(column));
  if (!combinesColumns(table)) return { kind: "final", columns };
  const keys: Column[] = [];
  const blurred = new Set<string | undefined>();
  const measures: GroupedReading["measures"][number][] = [];
  for (const column of columns) {
    const reading = columnReadingOf(table, column, schema);
    if (reading.kind === "unknown") return reading;
    if (reading.kind === "key") keys.push(column);
    else if (reading.kind === "inside-key") blurred.add(column.name);
    else if (reading.kind !== "combined") measures.push({ column, call: "any" });
    else if (reading.call) measures.push({ column, call: reading.call });
    else return unknown(`the parameters of the function in ${code(column.name)} are not known`);
  }
  const keyExpressions: Expr[] = [];
  for (const key of [table.sortingKey, table.partitionKey]) {
    const needed = key?.exprs.filter((expr) => mentionsAny(expr, blurred)) ?? [];
    if (needed.length > 0 && key!.location?.path !== table.origin.file.path)
      return unknown("its key is written in another file");
    keyExpressions.push(...needed);
  }
  return { kind: "grouped", keys, keyExpressions, measures, cancelling: cancellingTotals(table, columns, schema) };
}

export function columnReadingOf(table: Table, column: Column, schema: Schema): ColumnReading {
  const effect = mergeEffectOf(table, column);
  const declared = declaredReadingOf(column.type);
  if (effect === "key") return { kind: "key" };
  if (table.engine.family === "plain" || foldsNoRows(table)) {
    // No merge says what a plain column holds, so the views that fill it do.
    const written = declared ?? writtenReadingOf(column, repeatingFeedsInto(table, schema));
    if (written || effect === "kept") return written ?? { kind: "key" };
  }
  if (effect === "inside-key")
    return { kind: isKeptApart(table, column, feedsInto(table, schema)) ? "key" : "inside-key" };
  if (effect === "summed") return combinedBy(bareType(column.type).kind === "bool" ? "max" : "sum");
  if (effect === "combined" && declared) return declared;
  if (effect === "arbitrary" && (!declared || declared.by.startsWith("any"))) return declared ?? { kind: "any" };
  if (effect === "replaced") return { kind: "final" };
  return unknown(`chmv cannot write what a merge does to ${code(column.name)}`);
}

/** What a column's type says of how to read it. */
export function declaredReadingOf(type: DataType): CombinedReading | undefined {
  if (type.kind !== "state" && type.kind !== "simple-aggregate") return undefined;
  return { kind: "combined", by: type.function, call: type.kind === "state" ? mergeCallOf(type) : printFunction(type) };
}

/** The call that reads a state, without its argument: `quantileMerge(0.9)`. */
export function mergeCallOf({ function: name, parameters }: StateType, suffix = ""): string | undefined {
  if (parameters.includes(undefined)) return undefined;
  return `${name}Merge${suffix}${parameters.length > 0 ? `(${parameters.join(", ")})` : ""}`;
}

/** How the views that fill a column have computed it. Undefined where they write rows as they come. */
export function writtenReadingOf(column: Column, feeds: readonly Feed[]): ColumnReading | undefined {
  const ways = new Set<string>();
  for (const feed of feeds) {
    const value = valueWritten(feed, column);
    if (!value || value.isConstant) continue;
    const fold = foldOf(value);
    if (fold.kind === "simple") ways.add(fold.by);
    else if (fold.kind !== "row") ways.add("none");
    else if (groupingSelectOf(feed)) ways.add("key");
  }
  const [way] = ways;
  if (ways.size > 1 || way === "none")
    return unknown(`chmv knows no function that combines what is written to ${code(column.name)}`);
  return way === undefined ? undefined : way === "key" ? { kind: way } : combinedBy(way);
}

function repeatingFeedsInto(table: Table, schema: Schema): Feed[] {
  return feedsInto(table, schema).filter(writesRepeatedly);
}

/** Whether a plain SELECT would not do. */
export function needsReader(table: Table): boolean {
  return !table.columns.open && (mergesRows(table) || combinesColumns(table));
}

/** Whether a merge, and so FINAL, brings the rows of one key together. */
export function mergesRows(table: Table): boolean {
  return collapsesRows(table.engine.family) && !foldsNoRows(table);
}

/** Whether it holds totals or states, which a reader combines with GROUP BY. */
export function combinesColumns({ engine: { family }, columns }: Table): boolean {
  return (
    combinesValues(family) ||
    (family === "plain" && [...columns.byName.values()].some(({ type }) => type.kind === "state"))
  );
}

function cancellingTotals(table: Table, columns: readonly Column[], schema: Schema): Column[] {
  if (table.engine.family !== "summing" || foldsNoRows(table)) return [];
  if (columns.some((column) => mergeEffectOf(table, column) === "combined")) return [];
  const totals = columns.filter((column) => mergeEffectOf(table, column) === "summed");
  const countsRows = (feed: Feed): boolean =>
    totals.some((column) => {
      const value = valueWritten(feed, column);
      return value?.kind === "call" ? value.name === "count" && value.args.length === 0 : Number(value?.value) > 0;
    });
  const feeds = repeatingFeedsInto(table, schema);
  if (feeds.length > 0 && feeds.every(countsRows)) return [];
  const isSigned = ({ type }: Column): boolean => {
    const bare = bareType(type);
    return bare.kind === "integer" ? bare.signed : bare.kind !== "bool";
  };
  return totals.some(isSigned) ? totals : [];
}

function valueWritten({ links }: Feed, { name }: Column): Value | undefined {
  return links.find(({ column }) => column?.name === name)?.output.value;
}

function mentionsAny(expr: Expr, names: ReadonlySet<string | undefined>): boolean {
  let isFound = false;
  visit(expr, (node) => {
    isFound ||= node.kind === "name" && names.has(nameOrString(node));
  });
  return isFound;
}

function combinedBy(by: string): CombinedReading {
  return { kind: "combined", by, call: by };
}

function unknown(reason: string): UnknownReading {
  return { kind: "unknown", reason };
}
