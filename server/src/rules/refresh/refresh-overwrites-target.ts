import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import type { Step } from "../../replay/steps";
import { leftmostRead } from "../../resolve/walk";
import { named } from "../../schema/names";
import { isSameObject, type Table } from "../../schema/objects";
import { bucketOf } from "../../semantics/buckets";
import { retentionOf } from "../../semantics/retention";
import { whyNoRefresh } from "../../sql/requirements";
import { locate } from "../../text/span";
import { databaseEngineOf } from "../../graph/databases";
import { insert, keywords } from "../../sql/edits";
import { defineRule, type Finding, type Fix } from "../rule";
import { drivingSelects, readsOwnTarget, targetName } from "../triggers/block";
import { appendChanges } from "./append-changes";
import { clockFilters, windowSeconds } from "./windows";

export const refreshOverwritesTarget = defineRule({
  name: "refresh-overwrites-target",
  severity: "warning",
  docs: {
    summary: "A refresh without APPEND erases rows that its query does not bring back.",
    why: `Without \`APPEND\`, each refresh builds a new table from the query's result and swaps it in. Everything else in the
target is gone: history that was inserted by hand, rows from other views, and the view's own earlier results. The first
refresh starts at \`CREATE\`. So the target never reaches further back than its source's TTL, whatever its own TTL says.

Add \`APPEND\` to keep them, or give the view a table of its own. \`MODIFY REFRESH\` cannot add \`APPEND\`; create the view
again. ClickHouse refuses a second replacing view on one target, and one that replaces a Replicated table outside a
Replicated database.`,
    example: {
      setup: `CREATE DATABASE IF NOT EXISTS app;
CREATE TABLE app.signups (day Date) ENGINE = MergeTree ORDER BY day;
CREATE TABLE app.daily (day Date, total UInt64) ENGINE = ReplacingMergeTree ORDER BY day;
INSERT INTO app.daily VALUES ('2019-05-01', 12);`,
      wrong: `CREATE MATERIALIZED VIEW app.daily_mv REFRESH EVERY 1 HOUR TO app.daily AS
SELECT day, count() AS total FROM app.signups WHERE day >= yesterday() GROUP BY day;`,
      right: `CREATE MATERIALIZED VIEW app.daily_mv REFRESH EVERY 1 HOUR APPEND TO app.daily AS
SELECT day, count() AS total FROM app.signups WHERE day >= yesterday() GROUP BY day;`,
    },
    ignoreWhen:
      "The other rows are only a stand-in until the first refresh, or the target is meant to hold a moving window.",
  },
  *view(model, schema) {
    const { view, target } = model;
    if (!view.refresh || view.refresh.append || view.create.refresh?.append || target?.kind !== "table") return;
    const finding =
      refusal(model, target, schema) ?? (model.lifetime === "current" ? loss(model, target, schema) : undefined);
    if (finding) yield { at: locate(view.refreshOrigin.file.path, view.refresh), ...finding };
  },
  *operation(step) {
    for (const { append } of appendChanges(step)) {
      if (append)
        yield {
          at: append,
          severity: "error",
          refused: "always",
          message:
            "ClickHouse refuses to add APPEND with MODIFY REFRESH, so the view goes on replacing its target. Drop the view and create it with APPEND.",
        };
    }
  },
});

type Fault = Omit<Finding, "at">;

function refusal(model: ViewModel, target: Table, schema: Schema): Fault | undefined {
  const { view, step } = model;
  const rival = schema.flow
    .writersOf(target, step.index)
    .find(
      (other) =>
        other.view.refresh &&
        !other.view.refresh.append &&
        other.view.name.key !== view.name.key &&
        schema.owns(other.view),
    );
  if (rival) {
    return {
      severity: "error",
      refused: "recently",
      message: `${named(rival.view)} already replaces ${targetName(model)} at each refresh, and ClickHouse refuses a second such view. Older servers let each erase the rows of the other. Join both queries with UNION ALL in one view, or use two tables.`,
      related: [{ location: rival.view.definition, message: `${named(rival.view)} is defined here.` }],
    };
  }
  if (
    schema.server.cloud ||
    !target.engine.name.startsWith("Replicated") ||
    databaseEngineOf(view, schema) !== "Atomic"
  )
    return undefined;
  return {
    message: `A refresh would replace ${targetName(model)} on one replica only, so ClickHouse refuses a Replicated target outside a Replicated database. Use a Replicated database, an unreplicated target, or APPEND.`,
  };
}

function loss(model: ViewModel, target: Table, schema: Schema): Fault | undefined {
  const { view } = model;
  const replaces = `Without APPEND, each refresh replaces everything in ${targetName(model)}`;
  const isWindowed = clockFilters(model).length > 0;
  const isCarriedOver = drivingSelects(model)
    .concat(model.resolution.query.branches)
    .some(({ relations }) => relations.some(({ read }) => isSameObject(read?.storage, target)));
  if (isCarriedOver) return undefined;
  const fixes = (): (Fix | undefined)[] => [
    addAppend(model, schema, isWindowed || readsOwnTarget(model) || target.engine.family === "replacing"),
  ];
  // Another file's view of the same name is an alternative: a server holds only one of them.
  const writer = schema.flow
    .feedersOf(target)
    .find((other) => other.view.name.key !== view.name.key && (other.isIncremental || other.view.refresh?.append));
  if (writer) {
    // A view over the same table only fills the time between refreshes.
    if (!isWindowed && writer.isIncremental && readsNoOtherTable(writer.step, model, schema)) return undefined;
    const related = [{ location: writer.view.definition, message: `${named(writer.view)} is defined here.` }];
    return {
      message: `${replaces}, so the rows that ${named(writer.view)} writes there are erased. Add APPEND, or give this view a table of its own.`,
      related,
      fixes,
    };
  }
  const activities = schema.flow.activitiesOf(target);
  const emptied = activities.findLastIndex(({ touch }) => touch.kind === "truncate");
  const inserted = activities
    .slice(emptied + 1)
    .find(
      ({ step, touch }) =>
        touch.kind === "insert" &&
        (isWindowed || !readsNoOtherTable(step, model, schema)) &&
        !isFirstFill(step, schema),
    );
  if (inserted) {
    const related = [
      { location: locate(inserted.step.file.path, inserted.touch.reference.span), message: "These rows are erased." },
    ];
    return {
      message: `${replaces}, so the rows that an INSERT puts there are erased. Add APPEND, or give this view a table of its own.`,
      related,
      fixes,
    };
  }
  if (
    readsOwnTarget(model) &&
    !model.resolution.selects.some(({ relations }) =>
      relations.some(({ read, item }) => item.join && isSameObject(read?.storage, target)),
    )
  )
    return {
      message: `${replaces}, but the query selects by what that table already holds, so only the newest batch survives. Add APPEND.`,
      fixes,
    };
  const expiry = shortLivedSource(model, target);
  // APPEND alone is no cure: it would write the oldest period again from what is left of its rows.
  if (expiry) return { ...expiry, message: `${replaces}, ${expiry.message}` };
  const isHistory =
    target.engine.family === "replacing" &&
    [...(target.sortingKey?.columns ?? [])].some((name) =>
      target.columns.byName.get(name)?.type.kind.startsWith("date"),
    );
  if (!isWindowed || !isHistory) return undefined;
  return {
    severity: "info",
    message: `${replaces}, so it holds only the recent rows that the filter selects. To keep older ones, add APPEND.`,
    fixes,
  };
}

/** The source's TTL removes rows that the target is meant to keep. */
function shortLivedSource(model: ViewModel, target: Table): Fault | undefined {
  const source = leftmostRead(model.resolution.query)?.storage;
  const rule = source?.ttl.find(({ action }) => action === "delete");
  const kept = source && rule && retentionOf({ ...source, ttl: source.ttl.filter(({ where }) => !where) })?.seconds;
  const wanted = target.hasTtl ? retentionOf(target)?.seconds : Infinity;
  if (!kept || !wanted) return undefined;
  const filters = clockFilters(model);
  const window = filters.length > 0 ? windowSeconds(filters) : Infinity;
  // Twelve months and 365 days are one length.
  if (!window || Math.min(wanted, window) <= 1.1 * kept) return undefined;
  const isStated = Math.min(wanted, window) < Infinity;
  const hasPeriods = model.resolution.selects.some(({ groupKeys }) => groupKeys.some((key) => bucketOf(key)));
  if (!isStated && !hasPeriods) return undefined;
  return {
    severity: isStated ? "warning" : "info",
    message: `so it loses each period as soon as the TTL of ${named(source)} removes its rows${isStated ? `, though ${wanted <= window ? "its own TTL" : "the filter"} reaches further back` : ""}. To keep the history, refresh only recent periods with APPEND, or use an incremental view.`,
    related: [{ location: locate(rule.file.path, rule), message: "The source's rows expire here." }],
  };
}

/** Whether a statement computes its rows from tables that the refresh reads too. */
function readsNoOtherTable(step: Step, { resolution }: ViewModel, { flow }: Schema): boolean {
  const reads = (flow.queryOf(step) ?? flow.versionBegunBy(step)?.atBirth)?.resolution.reads ?? [];
  return (
    reads.length > 0 &&
    reads.every(({ reference }) => resolution.reads.some((own) => own.reference.object === reference.object))
  );
}

/** An INSERT of a moving window brings no history. */
function isFirstFill(step: Step, { flow }: Schema): boolean {
  const query = flow.queryOf(step);
  return (
    query !== undefined && clockFilters(query).some((test) => test.kind === "call" && test.name.startsWith("greater"))
  );
}

/** APPEND is the cure only where the query or the target keeps refreshes from piling up. */
function addAppend({ view }: ViewModel, { server }: Schema, isCure: boolean): Fix | undefined {
  const { file, statement } = view.origin;
  if (!view.create.refresh || view.refresh !== view.create.refresh) return undefined;
  if (whyNoRefresh(server.version, { appends: true })) return undefined;
  return {
    title: "Add APPEND",
    safety: isCure ? "unsafe" : "choice",
    edits: [insert(file, view.create.refresh.end, ` ${keywords(file, statement, "APPEND")}`)],
  };
}
