import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import type { Change } from "../../replay/steps";
import { named } from "../../schema/names";
import type { Origin, SchemaObject } from "../../schema/objects";
import { clusterClauseOf } from "../../sql/subjects";
import type { OnCluster } from "../../syntax/statement-tree";
import { locate, type Span } from "../../text/span";
import { code } from "../../text/wording";
import { insert, replace, textAt } from "../../sql/edits";
import { defineRule, type Finding, type Fix } from "../rule";
import { spreadsByItself } from "../../graph/databases";

export const onClusterMismatch = defineRule({
  name: "on-cluster-mismatch",
  severity: "warning",
  docs: {
    summary: "A view and its tables do not exist on the same nodes.",
    why: `A view runs on the node that takes the insert. Replication copies parts and runs no views. So a view created
without \`ON CLUSTER\` misses every insert that lands on another node, and a view that is on every node needs its source
and its target there too.

Later changes must reach every node as well: \`MODIFY QUERY\` or \`DROP VIEW\` without \`ON CLUSTER\` leaves the old view
running on the others.

The rule is silent for a Replicated database, and when \`chmv.json\` says \`"cloud": true\`.`,
    example: {
      setup: `CREATE TABLE pings ON CLUSTER main (day Date) ENGINE = ReplicatedMergeTree ORDER BY day;
CREATE TABLE pings_daily ON CLUSTER main (day Date, total UInt64) ENGINE = ReplicatedSummingMergeTree ORDER BY day;`,
      wrong: `CREATE MATERIALIZED VIEW pings_daily_mv TO pings_daily AS
SELECT day, count() AS total FROM pings GROUP BY day;`,
      right: `CREATE MATERIALIZED VIEW pings_daily_mv ON CLUSTER main TO pings_daily AS
SELECT day, count() AS total FROM pings GROUP BY day;`,
    },
    ignoreWhen:
      "Your migration tool runs the file on every node, all inserts go to one node, or the two clusters have the same nodes.",
  },
  *view(model, schema) {
    const { view, source, step } = model;
    if (view.cluster === "unknown" || spreadsByItself(view, schema)) return;
    if (view.cluster === "none") return yield* viewOnOneNode(model);
    const { statement } = step;
    if (statement.kind === "alter" && !statement.cluster && statement.holes.length === 0) {
      yield {
        at: statement.name,
        message: `${named(view)} is on every node, but this changes its query on one, so the others go on writing the old result. Add ${code(clauseOf(view))}.`,
        fixes: () => [addClause(step, statement.name, view)],
      };
    }
    for (const table of [source?.object, view.to && model.target]) {
      if (table?.kind !== "table" || spreadsByItself(table, schema)) continue;
      if (table.cluster === "none") {
        const harm = table === model.target ? "has nowhere to write on the others" : "has no source on the others";
        yield {
          at: table.definition,
          message: `${named(table)} is created on one node, but ${named(view)} is on every node and ${harm}. Add ${code(clauseOf(view))}.`,
          related: [{ location: view.definition, message: `${named(view)} is defined here.` }],
          fixes: () => [addClause(table.origin, table.definition, view)],
        };
      } else if (table === source?.object && namesDiffer(view, table) && table.engine.family !== "stream") {
        const at = locate(view.origin.file.path, clusterOf(view)!);
        yield {
          at,
          message: `${named(view)} is created ${code(clauseOf(view))} and its source ${named(table)} ${code(clauseOf(table))}, so inserts on a node outside the view's cluster skip it. Use one cluster for both.`,
          related: [{ location: table.definition, message: `${named(table)} is defined here.` }],
          fixes: () => [
            { title: `Use ${clauseOf(table)}`, safety: "unsafe", edits: [replace(at, at, clauseOf(table))] },
          ],
        };
      }
    }
  },
  *operation(step, schema) {
    const { statement } = step;
    if (statement.kind !== "drop" && statement.kind !== "alter" && statement.kind !== "rename") return;
    if (statement.cluster || statement.holes.length > 0 || statement.broken) return;
    for (const change of step.changes) {
      const { before } = change;
      const harm =
        before && typeof before.cluster === "object" && !spreadsByItself(before, schema) && harmOfLocal(change, schema);
      if (!harm) continue;
      const last =
        statement.kind === "alter"
          ? statement.name
          : statement.kind === "drop"
            ? statement.names.at(-1)!
            : statement.pairs.at(-1)!.to;
      return yield {
        at: statement.kind === "alter" ? statement.name : change.span,
        message: `${named(before)} is on every node, but this statement runs on one, so ${harm}. Add ${code(clauseOf(before))}.`,
        fixes: () => [addClause(step, last, before)],
      };
    }
  },
});

function* viewOnOneNode({ view, source }: ViewModel): Iterable<Finding> {
  const table = source?.object;
  // Any one consumer of a stream gets all of its messages.
  if (table?.kind !== "table" || typeof table.cluster !== "object" || table.engine.family === "stream") return;
  yield {
    at: view.definition,
    message: `${named(table)} is on every node, but ${named(view)} is created on one, so inserts that land on the others skip it. Add ${code(clauseOf(table))}.`,
    related: [{ location: table.definition, message: `${named(table)} is defined here.` }],
    fixes: () => [addClause(view.origin, view.definition, table)],
  };
}

function harmOfLocal({ before, cause, action, step }: Change, { flow }: Schema): string | undefined {
  if (before?.kind === "materialized-view")
    return cause === "drop" || cause === "detach" ? "the view goes on running on the others" : undefined;
  if (before?.kind !== "table") return undefined;
  const [view] = [
    ...flow.triggeredBy(before, step.index),
    ...flow.writersOf(before, step.index),
    ...flow.triggeredBy(before),
    ...flow.writersOf(before),
  ];
  const changesColumns = action !== undefined && /^(add|drop|rename|modify)-column$/.test(action.kind);
  // An ALTER of a replicated table reaches the other replicas of its shard.
  const isShared = changesColumns && before.engine.replicated !== false && flow.frontsOf(before).length === 0;
  if (!view || isShared || (cause === "alter" && !changesColumns)) return undefined;
  return `${named(view.view)} still meets the old table on ${changesColumns && before.engine.replicated ? "other shards" : "the others"}`;
}

function clusterOf({ origin: { statement } }: SchemaObject): OnCluster | undefined {
  return "cluster" in statement ? statement.cluster : undefined;
}

function clauseOf(object: SchemaObject): string {
  const clause = clusterOf(object);
  return clause ? textAt(object.origin.file, clause) : "ON CLUSTER";
}

/** A macro or a placeholder may stand for any name. */
function namesDiffer(a: SchemaObject, b: SchemaObject): boolean {
  const [first, second] = [clusterOf(a), clusterOf(b)];
  return (
    first !== undefined &&
    second !== undefined &&
    first.name !== second.name &&
    !/[{$?%<]/.test(clauseOf(a) + clauseOf(b))
  );
}

function addClause(origin: Origin, name: Span, like: SchemaObject): Fix | undefined {
  const { file, statement } = origin;
  // Its own placeholder is empty here, and elsewhere would make a second clause.
  if (clusterClauseOf(origin)) return undefined;
  const uuid = "uuid" in statement ? statement.uuid : undefined;
  return {
    title: `Add ${clauseOf(like)}`,
    safety: "unsafe",
    edits: [insert(file, (uuid ?? name).end, ` ${clusterClauseOf(like.origin)!.sql}`)],
  };
}
