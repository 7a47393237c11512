import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { eventsOf, formerSources, isLoaded, loadsHistory, tablesReadBy, targetAt } from "../../graph/row-events";
import type { Change, Step, Touch } from "../../replay/steps";
import { named } from "../../schema/names";
import { isSameObject, type SchemaObject, type Table } from "../../schema/objects";
import type { Span } from "../../text/span";
import { listOf } from "../../text/wording";
import { defineRule, type Finding } from "../rule";
import { relatedView } from "../statements";
import { isCounted } from "./arrival-count";
import { viewsRunBy } from "./succession";

export const insertBypassesView = defineRule({
  name: "insert-bypasses-view",
  severity: "warning",
  docs: {
    summary: "Rows enter a view's source by a way that runs no view.",
    why: `Only an INSERT into the very table that a view names runs it. ATTACH, REPLACE and MOVE PARTITION,
CREATE OR REPLACE TABLE … AS SELECT, and an EXCHANGE with a table that was loaded beforehand all put rows into the source
that the target never gets. So does an INSERT into the table behind a Buffer that the view reads. The rule is silent when
the rows came from the source itself, or the target is loaded as well.`,
    example: {
      setup: `CREATE TABLE trips (day Date, km UInt32) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY day;
CREATE TABLE trips_import AS trips;
CREATE TABLE trips_daily (day Date, total UInt64) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW trips_daily_mv TO trips_daily AS SELECT day, sum(km) AS total FROM trips GROUP BY day;
INSERT INTO trips_import VALUES ('2025-01-05', 12), ('2025-01-06', 30);`,
      wrong: "ALTER TABLE trips ATTACH PARTITION 202501 FROM trips_import;",
      right: "INSERT INTO trips SELECT * FROM trips_import WHERE toYYYYMM(day) = 202501;",
    },
    ignoreWhen: "The target already accounts for these rows.",
  },
  *operation(step, schema) {
    if (step.group.role === "model") return;
    const arrivals = [
      ...step.touches.flatMap((touch) =>
        touch.kind === "insert" ? behindBuffer(touch, schema) : partitionArrival(touch, step, schema),
      ),
      ...step.changes.flatMap((change) => tableArrival(change, schema)),
    ];
    for (const arrival of arrivals) yield* report(arrival, step, schema);
  },
});

/** Rows that get into a table with no INSERT into it. */
interface Arrival {
  readonly at: Span;
  readonly table: SchemaObject;
  /** Where they come from, if that is known. */
  readonly from: readonly SchemaObject[];
  readonly how: string;
}

function partitionArrival({ action, object, other }: Touch, step: Step, schema: Schema): Arrival[] {
  if (action?.kind !== "partition" || !object) return [];
  const how = `${action.operation.toUpperCase()} PARTITION`;
  if (action.operation === "move") return other ? [{ at: action, table: other, from: [object], how }] : [];
  if (action.operation !== "attach" && action.operation !== "replace") return [];
  const wasDetached = schema.flow
    .activitiesOf(object)
    .some(
      ({ step: earlier, touch }) =>
        earlier.index <= step.index && touch.action?.kind === "partition" && touch.action.operation === "detach",
    );
  return !action.other && wasDetached ? [] : [{ at: action, table: object, from: other ? [other] : [], how }];
}

function tableArrival({ step, cause, before, after, span }: Change, schema: Schema): Arrival[] {
  const { statement } = step;
  if (after?.kind !== "table") return [];
  if (statement.kind === "create-table" && statement.query && !statement.empty)
    return [{ at: span, table: after, from: tablesReadBy(step, schema), how: "CREATE TABLE … AS SELECT" }];

  const isSwap = cause === "exchange" || (cause === "rename" && !before);
  return isSwap && isLoaded(after, step, schema)
    ? [{ at: span, table: after, from: [after], how: cause.toUpperCase() }]
    : [];
}

function behindBuffer({ object, reference }: Touch, schema: Schema): Arrival[] {
  const fronts = object ? schema.flow.frontsOf(object).filter(({ engine }) => engine.family === "buffer") : [];
  return fronts.map((table) => ({
    at: reference.span,
    table,
    from: [],
    how: `An INSERT into ${named(object!)}, behind the Buffer,`,
  }));
}

function* report({ at, table, from, how }: Arrival, step: Step, schema: Schema): Iterable<Finding> {
  const after = { ...step, index: step.index + 1 };
  const skipped = viewsRunBy(table, after, schema).filter((model) => {
    const target = targetAt(model, after, schema);
    const isBackfilled = eventsOf(target, schema).some(
      (event) =>
        loadsHistory(event) &&
        (event.step.index > step.index || (event.step.file === step.file && event.kind === "attach")),
    );
    if (isCounted(table, step, schema) && isCounted(target, step, schema) && from.includes(table)) return false;
    return target && !isBackfilled && !from.some((origin) => isAccountedFor(origin, model, target, step, schema));
  });
  if (skipped.length === 0) return;
  const targets = listOf([...new Set(skipped.map((model) => named(targetAt(model, after, schema)!)))]);
  yield {
    at,
    message: `${how} does not run ${listOf(skipped.map(({ view }) => named(view)))}, so these rows never reach ${targets}. Insert them into ${named(table)} with INSERT, or backfill ${targets} for them.`,
    related: skipped.map(({ view }) => relatedView(view)),
  };
}

/** The rows have been through the view's source before, or another view has carried them into the same target. */
function isAccountedFor(origin: SchemaObject, model: ViewModel, target: Table, step: Step, schema: Schema): boolean {
  const sources = [
    schema.flow.find(model.source!.reference, step.index),
    ...formerSources(model, step, schema).map(({ table }) => table),
  ];
  const lineage = new Set([origin]);
  for (const table of lineage) {
    if (sources.some((source) => isSameObject(source, table))) return true;
    for (const event of eventsOf(table, schema))
      if (event.step.index < step.index) event.from.forEach((from) => lineage.add(from));
  }
  return schema.flow
    .cascadeOf(origin, step.index)
    .some((other) => other.step !== model.step && isSameObject(targetAt(other, step, schema), target));
}
