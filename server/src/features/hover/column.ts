import type { Schema } from "../../graph/analyze";
import { END } from "../../replay/timeline";
import { textAt } from "../../rules/edits";
import { storageOf } from "../../schema/lookup";
import type { Column, SchemaObject, Table } from "../../schema/objects";
import { withoutAlias } from "../../syntax/nodes";
import { dependentsOf, finalFormOf, ownerOf } from "../dependents";
import { bullets, code, excerpt, paragraphs, plain, sqlBlock } from "../markdown";
import { mergeEffectText, readingCallOf } from "./merging";
import { declaration } from "./value";

/** A stored column: its type and comment, what a merge does to it, and what fills it. */
export function describeColumn(
  owner: SchemaObject,
  column: Column,
  schemas: readonly Schema[],
  filling: string | undefined,
): string {
  const storage = storageIn(owner, schemas);
  const stored = storage?.columns.byName.get(column.name);
  const effect = storage && stored && mergeEffectText(storage, stored);
  const call = readingCallOf(stored && storage, stored ?? column, ownerOf(owner, schemas));
  return paragraphs(
    sqlBlock(declaration(column.name, column.type) + defaultOf(column)),
    `A column of ${code(owner.name.display)}.`,
    column.comment && plain(column.comment),
    filling,
    bullets(
      effect && `**On a merge:** ${effect}`,
      call && `**Read it with** ${code(call)}`,
      ...fillersOf(owner, column, schemas),
    ),
  );
}

export function storageIn(object: SchemaObject, schemas: readonly Schema[]): Table | undefined {
  const schema = ownerOf(object, schemas);
  return schema && storageOf(object, schema.timeline.lookupAt(END));
}

function defaultOf({ default: given }: Column): string {
  if (!given) return "";
  return ` ${given.kind.toUpperCase()}${given.expr ? ` ${excerpt(textAt(given.file, given.expr))}` : ""}`;
}

function fillersOf(owner: SchemaObject, column: Column, schemas: readonly Schema[]): string[] {
  const table = finalFormOf(owner, schemas);
  if (!table?.columns.byName.has(column.name)) return [];
  return dependentsOf(table, schemas).feeders.flatMap(({ view, feed }) => {
    const link = feed?.links.find((each) => each.column?.name === column.name);
    const by = code(view.name.display);
    if (link)
      return `**Filled by** ${by} with ${code(excerpt(textAt(view.queryOrigin.file, withoutAlias(link.output.item))))}`;
    return feed?.unfilled.some(({ name }) => name === column.name) ? `**Left to its default by** ${by}` : [];
  });
}
