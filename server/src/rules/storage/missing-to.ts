import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { named, sqlName } from "../../schema/names";
import { isOrdinary, isSameObject, type Table } from "../../schema/objects";
import { namesViewOf, pipelineWordsOf } from "../../semantics/name-guesses";
import { insert, keywords } from "../../sql/edits";
import { groupBy } from "../../text/collections";
import { rememberLast } from "../../text/memoize";
import { defineRule, type Fix } from "../rule";
import { relatedStep } from "../statements";

export const missingTo = defineRule({
  name: "missing-to",
  severity: "warning",
  docs: {
    summary: "A view has no TO, so it fills a table of its own and not the one that waits for its rows.",
    why: `A view without TO keeps its rows in a hidden table. If it has no ENGINE either, ClickHouse gives it a MergeTree with no key, and
does not complain.

The rule reports such a view where nothing reads it by name, and a table has just its columns: one that the view is named after,
that other views write, or that the same file creates and nothing fills. A view with an ENGINE is reported only if it is named
after such a table, and nothing fills that table.`,
    example: {
      setup: `CREATE TABLE orders (day Date, cents UInt32) ENGINE = MergeTree ORDER BY day;
CREATE TABLE revenue (day Date, total UInt64) ENGINE = SummingMergeTree ORDER BY day;`,
      wrong: "CREATE MATERIALIZED VIEW revenue_mv AS SELECT day, sum(cents) AS total FROM orders GROUP BY day;",
      right:
        "CREATE MATERIALIZED VIEW revenue_mv TO revenue AS SELECT day, sum(cents) AS total FROM orders GROUP BY day;",
    },
    ignoreWhen: "Programs read the view by its name. An ENGINE and an ORDER BY say so.",
  },
  *view(model, schema) {
    const { view, step, resolution } = model;
    if (view.to || model.lifetime !== "current" || step.group.role === "model") return;
    if (view.origin.statement.holes.length > 0 || !resolution.query.complete) return;
    const tables = candidatesFor(model, schema).filter((table) => waitsFor(model, table, schema));
    const table = tables.find((each) => namesViewOf(view.name.object, each.name.object)) ?? tables[0];
    if (!table || schema.queries.some((query) => query.resolution.reads.some((it) => isSameObject(it.object, view))))
      return;
    yield {
      at: view.definition,
      message: `${named(view)} has no TO, so it keeps its rows in a hidden table of its own, and ${named(table)} never gets them.`,
      help: `Create it with \`TO ${sqlName(table.name)}\`.`,
      related: [relatedStep(table.origin, `${named(table)} has the view's columns.`)],
      fixes: () => [addTo(model, table, tables.length > 1)],
    };
  },
});

/** A view that names its engine was meant to have an inner table, unless a table is named after it. */
function candidatesFor({ view }: ViewModel, schema: Schema): readonly Table[] {
  const { all, byWords } = tablesOf(schema);
  return view.create.storage ? (byWords.get(pipelineWordsOf(view.name.object)) ?? []) : all;
}

const tablesOf = rememberLast(({ objects }: Schema) => {
  const all = objects.filter((object) => object.kind === "table");
  return { all, byWords: groupBy(all, ({ name }) => pipelineWordsOf(name.object)) };
});

function waitsFor({ view, resolution }: ViewModel, table: Table, { flow }: Schema): boolean {
  const isNamesake = (): boolean =>
    table.name.database === view.name.database && namesViewOf(view.name.object, table.name.object);
  const { outputs } = resolution.query;
  const { byName } = table.columns;
  if (!table.engine.isMergeTree || !outputs.every(({ name }) => name !== undefined && byName.has(name))) return false;
  if (resolution.reads.some(({ storage }) => isSameObject(storage, table))) return false;
  const needed = [...byName.values()].filter((column) => isOrdinary(column) && !column.default);
  if (!needed.every((column) => outputs.some(({ name }) => name === column.name))) return false;
  const writers = flow.feedersOf(table);
  const isUnfilled = writers.length === 0 && flow.activitiesOf(table).length === 0;
  if (view.create.storage) return isUnfilled && isNamesake();
  // A table that already gets this source's rows waits for no more of them.
  const source = resolution.reads[0]?.reference.key;
  if (writers.length > 0) return writers.every((writer) => writer.resolution.reads[0]?.reference.key !== source);
  return isNamesake() || (isUnfilled && table.origin.file === view.origin.file && flow.readersOf(table).length === 0);
}

function addTo({ view }: ViewModel, table: Table, isGuess: boolean): Fix | undefined {
  const { storage, populate, refresh, cluster, uuid, name } = view.create;
  const { file, statement } = view.origin;
  if (storage || populate || table.name.templated) return undefined;
  const clause = `${keywords(file, statement, "TO")} ${sqlName(table.name)}`;
  const end = Math.max(...[name, uuid, cluster, refresh, refresh?.append].map((span) => span?.end ?? 0));
  return {
    title: `Write to ${named(table)}`,
    safety: isGuess ? "choice" : "unsafe",
    edits: [insert(file, end, ` ${clause}`)],
  };
}
