import type { Schema } from "../../graph/analyze";
import { END } from "../../replay/timeline";
import { presentText, textAt } from "../../sql/edits";
import { storageOf } from "../../schema/lookup";
import type { Column, SchemaObject, Table } from "../../schema/objects";
import { withoutAlias } from "../../syntax/nodes";
import { append } from "../../text/collections";
import { dependentsOf, finalFormOf, ownerOf } from "../dependents";
import { bullets, code, excerpt, oneLine, paragraphs, plain, sqlBlock } from "../markdown";
import type { Links } from "./links";
import { mergeEffectText, readingCallOf } from "./merging";
import { declaration } from "./value";

const MOST_EXPRESSIONS = 5;
const MOST_FILLERS = 4;

/** A stored column: its type and comment, what a merge does to it, and what fills it. */
export function describeColumn(
  owner: SchemaObject,
  column: Column,
  schemas: readonly Schema[],
  links: Links,
  filling: string | undefined,
): string {
  const storage = storageIn(owner, schemas);
  const stored = storage?.columns.byName.get(column.name);
  const effect = storage && stored && mergeEffectText(storage, stored);
  const call = readingCallOf(stored && storage, stored ?? column, ownerOf(owner, schemas));
  return paragraphs(
    sqlBlock(declaration(column.name, column.type) + defaultOf(column)),
    `A column of ${links.name(owner)}.`,
    column.comment && plain(column.comment),
    filling,
    bullets(
      effect && `**On a merge:** ${effect}`,
      call && `**Read it with** ${code(call)}`,
      ...fillersOf(owner, column, schemas, links),
    ),
  );
}

export function storageIn(object: SchemaObject, schemas: readonly Schema[]): Table | undefined {
  const schema = ownerOf(object, schemas);
  return schema && storageOf(object, schema.timeline.lookupAt(END));
}

function defaultOf({ default: given }: Column): string {
  if (!given) return "";
  return ` ${given.kind.toUpperCase()}${given.expr ? ` ${excerpt(presentText(given, given.expr))}` : ""}`;
}

/** One line for all the views that write the same expression. */
function fillersOf(owner: SchemaObject, column: Column, schemas: readonly Schema[], links: Links): string[] {
  const table = finalFormOf(owner, schemas);
  if (!table?.columns.byName.has(column.name)) return [];
  const byExpression = new Map<string, SchemaObject[]>();
  const leaving: SchemaObject[] = [];
  for (const { view, feed } of dependentsOf(table, schemas).feeders) {
    const link = feed?.links.find((each) => each.column?.name === column.name);
    if (link) append(byExpression, oneLine(textAt(view.queryOrigin.file, withoutAlias(link.output.item))), view);
    else if (feed?.unfilled.some(({ name }) => name === column.name)) leaving.push(view);
  }
  const groups = [...byExpression];
  const others = groups.slice(MOST_EXPRESSIONS).flatMap(([, views]) => views);
  const line = (label: string, views: readonly SchemaObject[], end = ""): string[] =>
    views.length > 0 ? [`**${label}** ${links.names(views, MOST_FILLERS)}${end}`] : [];
  return [
    ...groups
      .slice(0, MOST_EXPRESSIONS)
      .flatMap(([text, views]) => line("Filled by", views, ` with ${code(excerpt(text))}`)),
    ...line("Filled otherwise by", others),
    ...line("Left to its default by", leaving),
  ];
}
