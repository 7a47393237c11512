import type { ViewModel } from "../../graph/model";
import { tinyInserts, viewFailing, viewNotRunning } from "../../lint/live-notices";
import { named } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import { code, listOf } from "../../text/wording";
import type { Cluster, Failures, Runs } from "../cluster";
import type { LiveFinding, ViewFault } from "../finding";
import { gistOf } from "../reader";
import { quantity, timeText, windowText } from "../wording";
import { faultOfWiring } from "./wiring";

const TINY = { leastRuns: 100, mostRows: 10 };
/** A definition's time is its file's, in whole seconds, and a file system's clock can trail that of the logs. */
const CLOCK_SLACK = 1;

export function faultOfView(model: ViewModel, cluster: Cluster): ViewFault | undefined {
  const failures = cluster.log?.failures.get(model.view.name.key);
  const logged = failures && failing(model, failures, cluster);
  // A fault that lasts comes before one that is over.
  if (logged?.severity === "error") return logged;
  return faultOfWiring(model, cluster) ?? logged ?? notRunning(model, cluster);
}

/** One finding a table, however many views it has. A table that views write to only passes the blocks on. */
export function tinyInsertsInto(table: SchemaObject, { schema, log, scope }: Cluster): LiveFinding | undefined {
  const { flow } = schema.model;
  if (flow.writersOf(table).length > 0) return undefined;
  const runs = flow.triggeredBy(table).flatMap(({ view }) => log?.runs.get(view.name.key) ?? []);
  const tiny = runs.find(isStreamOfTinyBlocks);
  if (!tiny) return undefined;
  return {
    kind: tinyInserts,
    object: table,
    message: `${named(table)} got ${quantity(tiny.successes, "insert")} of typically ${quantity(Math.round(tiny.medianRowsRead), "row")} in ${windowText(scope.hours)}. Each runs its views and writes a part in each of their targets.`,
    help: "Batch the rows in the client, or set `async_insert = 1`.",
  };
}

function isStreamOfTinyBlocks({ successes, firstSuccess, lastSuccess, medianRowsRead }: Runs): boolean {
  return successes >= TINY.leastRuns && medianRowsRead <= TINY.mostRows && successes >= lastSuccess - firstSuccess;
}

function failing({ view, target }: ViewModel, failures: Failures, cluster: Cluster): ViewFault {
  const { count, last, exception, nodes } = failures;
  const isChanged = [view, target].some((object) => modifiedAt(object, cluster) > last);
  const hasRecovered = (cluster.log!.runs.get(view.name.key)?.lastSuccess ?? 0) > last;
  const where = cluster.replicas ? ` on ${listOf(nodes)}` : "";
  const since = isChanged ? " It or its target was changed since." : hasRecovered ? " It has run well since." : "";
  const destination = view.to ? code(view.to.key) : "its table";
  return {
    kind: viewFailing,
    severity: isChanged ? "info" : hasRecovered ? "warning" : "error",
    object: view,
    brief: `${quantity(count, "failed run")}, last at ${timeText(last)}`,
    message: `${named(view)} failed ${quantity(count, "time")}${where} in ${windowText(cluster.scope.hours)}, last at ${timeText(last)}. ${outcomeOf(failures, destination)}${since} The exception: ${gistOf(exception)}`,
    help: "Cure the cause, then reconcile the view to see which rows to backfill.",
  };
}

function outcomeOf({ count, reported }: Failures, destination: string): string {
  const inserts = count === 1 ? "The insert" : reported.size > 1 ? "Some of the inserts" : "The inserts";
  if (reported.has("success")) return `${inserts} reported success, so rows are silently missing from ${destination}.`;
  if (reported.has("error")) return `${inserts} reported the error, and ${destination} did not get the rows.`;
  return `${destination[0]!.toUpperCase()}${destination.slice(1)} did not get the rows, and the query log does not show whether clients were told.`;
}

function notRunning({ view, source }: ViewModel, cluster: Cluster): ViewFault | undefined {
  const { log, inserts, schema, server, scope } = cluster;
  const table = source?.object;
  if (!log || !cluster.isComplete || !server.logsViews || !table || log.runs.has(view.name.key)) return undefined;
  const direct = inserts.filter((each) => each.table === table.name.key);
  // The two logs are flushed apart, and a run that a neighbour spoiled is no success.
  if (inserts.some(({ views }) => views.includes(view.name.key))) return undefined;
  const cascaded = schema.model.flow
    .writersOf(table)
    .map((writer) => log.runs.get(writer.view.name.key)?.lastWrite ?? 0);
  const isSpoiled = log.failures.size > 0 && direct.length === 0;
  const last = Math.max(0, ...direct.map((each) => each.last), ...cascaded);
  // A database that keeps its definitions in memory gives them no time, so the view may be younger than any insert.
  const created = modifiedAt(view, cluster);
  if (isSpoiled || created === 0 || last <= Math.max(created, modifiedAt(table, cluster)) + CLOCK_SLACK)
    return undefined;
  return {
    kind: viewNotRunning,
    object: view,
    brief: "it does not run, though its source gets rows",
    message: `${named(view)} has not run in ${windowText(scope.hours)}, though ${named(table)} got rows, last at ${timeText(last)}. Its target lacks them.`,
    help: "It may have been detached meanwhile. Reconcile it to see which rows to backfill.",
  };
}

function modifiedAt(object: SchemaObject | undefined, { schema }: Cluster): number {
  return (object && schema.storedAs(object)?.modifiedAt) ?? 0;
}
