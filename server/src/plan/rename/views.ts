import { identifier } from "../../dialect/identifiers";
import type { Schema } from "../../graph/analyze";
import { isBareName, named } from "../../schema/names";
import type { SchemaObject, Table } from "../../schema/objects";
import { alter, type SchemaChange } from "../../sql/changes";
import { textAt } from "../../sql/edits";
import { wholeName, writtenQuery } from "../../sql/placeholders";
import { Refusal } from "../../sql/refusal";
import { clusterClauseOf, subjectOf } from "../../sql/subjects";
import type { TextEdit } from "../../text/edits";
import { contains } from "../../text/span";
import { code } from "../../text/wording";
import { type ViewQuery, viewQueryOf, viewsReading } from "../readers";
import { type Names, readingEdits, withOutputRenamed, writingEdits } from "./view-edits";

/** A schema just before one of its steps, or after the last. */
export interface Stage {
  readonly schema: Schema;
  readonly moment: number;
  /** What a bare name means in the statements that are written. */
  readonly database: string;
}

export interface ViewChanges {
  /** After these, no view reads the old name. */
  readonly readers: readonly SchemaChange[];
  /** After these, none writes it. */
  readonly writers: readonly SchemaChange[];
}

/** The views' new queries, and their present ones if those would do for the way back. */
export function changesOfViews(
  tables: readonly Table[],
  names: Names,
  stage: Stage,
): { up: ViewChanges; down: ViewChanges | undefined } {
  const reading = new Map<SchemaObject, { query: ViewQuery; edits: TextEdit[] }>();
  for (const query of viewsReading(tables, stage.schema, stage.moment)) {
    requireKnown(query);
    const edits = readingEdits(query, tables, names);
    if (edits.length > 0) reading.set(query.view, { query, edits });
  }
  const writing = viewsWriting(tables, stage).filter((query) => writes(query, names));
  const readers = [...reading.values()];
  const up = {
    readers: readers.map(({ query, edits }) => restate(query, edits, stage)),
    writers: writing.map((query) => {
      const earlier = reading.get(query.view)?.edits;
      const edits = earlier ? undefined : writingEdits(query, names);
      return restate(query, edits ?? earlier ?? [], stage, (sql) => (edits ? sql : withOutputRenamed(sql, names)));
    }),
  };
  // Such a query is right only while the old name is the one that `*` gives.
  const isBound = ({ query, edits }: (typeof readers)[number]): boolean =>
    writing.some(({ view }) => view === query.view) || edits.some(({ start, end }) => start === end);
  const down = {
    readers: readers.map(({ query }) => restate(query, [], stage)),
    writers: writing.map((query) => restate(query, [], stage)),
  };
  return { up, down: readers.some(isBound) ? undefined : down };
}

export function viewsWriting(tables: readonly Table[], { schema, moment }: Stage): ViewQuery[] {
  const views = tables.flatMap((table) => schema.flow.writersOf(table, moment)).map(({ view }) => view);
  const live = schema.timeline.objectsAt(moment);
  return views.map((view) => {
    const now = live.find(({ origin }) => origin.statement === view.origin.statement);
    const query = now && viewQueryOf(now, schema, moment);
    if (query) return query;
    throw new Refusal(`${named(view)} writes the table, and other files define it, which one migration cannot change.`);
  });
}

function writes(query: ViewQuery, { from, to }: Names): boolean {
  requireKnown(query);
  const { outputs, complete } = query.resolution.query;
  if (!complete) throw new Refusal(`chmv cannot see all that ${named(query.view)} selects. Name its outputs first.`);
  if (outputs.some(({ name }) => name === to))
    throw new Refusal(
      `${named(query.view)} selects ${code(to)} already, which would overwrite the renamed column. Take that out first.`,
    );
  return outputs.some(({ name }) => name === from);
}

function requireKnown({ view, step: { statement, group } }: ViewQuery): void {
  if (group.role === "model") throw new Refusal(`${named(view)} is a dbt model, whose statements dbt writes.`);
  if (statement.broken || statement.holes.some((hole) => contains(view.query, hole)))
    throw new Refusal(`chmv cannot read all of ${named(view)}, so it cannot tell what that does with the column.`);
}

/** Gives a view its own query again, after `edits`. */
export function restate(
  query: ViewQuery,
  edits: readonly TextEdit[],
  { database }: Pick<Stage, "database">,
  wrap = (sql: string): string => sql,
): SchemaChange {
  const { view, step } = query;
  const { file, statement } = step;
  const [missing] = query.resolution.unknownColumns;
  if (missing) throw new Refusal(`${named(view)} reads ${code(missing.name)}, which is not there. Mend that first.`);
  const sql = wrap(writtenQuery(step, view.query, [...edits, ...qualifyingEdits(query, database)]));
  if (view.kind !== "view" || statement.kind !== "create-view")
    return alter(subjectOf(view, database), { kind: "modify-query", query: sql });
  const header = textAt(file, { start: wholeName(step, statement.name).end, end: view.query.start });
  const definition = header.replace(clusterClauseOf(step)?.sql ?? "", "").trimStart() + sql;
  const remark = statement.comment === undefined ? "" : textAt(file, { start: view.query.end, end: statement.end });
  return {
    kind: "replace-view",
    view: subjectOf(view, database),
    definition: definition + remark,
    unlisted: query.resolution.query.outputs,
  };
}

/** For a query that was written under another USE. */
function qualifyingEdits({ resolution, step }: ViewQuery, database: string): TextEdit[] {
  if (step.database === database) return [];
  const bare = resolution.reads.filter(({ reference }) => isBareName(reference));
  const starts = bare.map(({ reference: { span } }) => span.start + (step.file.text[span.start] === "'" ? 1 : 0));
  return [...new Set(starts)].map((start) => ({ start, end: start, text: `${identifier(step.database)}.` }));
}
