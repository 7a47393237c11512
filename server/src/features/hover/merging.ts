import { identifier } from "../../dialect/identifiers";
import { readerOf } from "../../generate/reader";
import { attempt, Refusal } from "../../sql/refusal";
import type { Schema } from "../../graph/analyze";
import { foldsNoRows, mergeEffectOf } from "../../semantics/merging";
import { sqlName } from "../../schema/names";
import { type Column, holdsNoValues, type SchemaObject, type Table } from "../../schema/objects";
import { columnReadingOf, declaredReadingOf, mergesRows, needsReader } from "../../semantics/reading";
import { code, paragraphs, sqlBlock } from "../markdown";

/** What a merge does to a column, in a few words. Empty where it does nothing, or where that is not known. */
export function mergeEffectText(table: Table, column: Column): string {
  if (holdsNoValues(column)) return "";
  if (foldsNoRows(table)) return "";
  switch (mergeEffectOf(table, column)) {
    case "key":
      return "key";
    case "inside-key":
      return "inside the key; one value is kept";
    case "summed":
      return "summed";
    case "combined":
      return "function" in column.type ? `combined by ${code(column.type.function)}` : "summed by key";
    case "arbitrary":
      return "one value is kept";
    case "replaced":
      return table.engine.family === "replacing" ? "taken from the surviving row" : "cancelled with its row";
    default:
      return "";
  }
}

/** The aggregate that gives a column's value over rows that are not merged yet. */
export function readingCallOf(
  table: Table | undefined,
  column: Column,
  schema: Schema | undefined,
): string | undefined {
  const reading = table && schema && needsReader(table) && columnReadingOf(table, column, schema);
  const declared = column.type.kind === "state" ? declaredReadingOf(column.type) : undefined;
  const call = (reading && reading.kind === "combined" ? reading : declared)?.call;
  return call && `${call}(${identifier(column.name)})`;
}

/** The query that `chmv generate reader` writes for `object`, whose rows `table` holds. */
export function readingAdvice(object: SchemaObject, table: Table, schema: Schema): string | undefined {
  if (!needsReader(table)) return undefined;
  const reader = attempt(() => readerOf(object, { schema, database: schema.plan.defaultDatabase }));
  if (mergesRows(table))
    return paragraphs(
      "**Rows of one key may not be merged yet,** so read it like this:",
      sqlBlock(reader instanceof Refusal ? `SELECT * FROM ${sqlName(object.name)} FINAL` : reader),
    );
  const why = foldsNoRows(table) ? "Each insert's rows stay apart" : "Its states are never merged";
  return reader instanceof Refusal ? undefined : paragraphs(`**${why},** so read it like this:`, sqlBlock(reader));
}
