import { quote } from "../../dialect/literals";
import { groupBy } from "../../text/collections";
import type { Failures, Inserts, Runs, ViewLog } from "../cluster";
import { keyInLog } from "../names";
import { ReadError, type Row } from "../reader";
import { NODE } from "./server";
import type { SystemTables } from "./system-tables";

export const VIEWS_LOG = "query_views_log";
const QUERY_LOG = "query_log";
const MOST_SAMPLED_INSERTS = 2000;

/** A name as ClickHouse prints it, or as a client may write it. */
const NAME = '(?:`(?:[^`\\\\]|\\\\.)+`|"[^"]+"|\\w+)';

/**
 * When a view throws, its neighbours and the views downstream are logged with the same exception. The first view that
 * the exception names is the one that threw.
 */
const IS_TO_BLAME = `extract(exception, ${quote(`while pushing to view (${NAME}\\.${NAME})`)}) = view_name`;

type FailureRow = Row<"name" | "node" | "count" | "last" | "error" | "inserts">;

export async function readViewLog(tables: SystemTables): Promise<ViewLog | ReadError> {
  const runs = await readRuns(tables);
  if (runs instanceof ReadError) return runs;
  const rows = await tables.read<keyof FailureRow>(
    VIEWS_LOG,
    (from) => `SELECT view_name AS name, ${NODE} AS node, count() AS count,
  toUnixTimestamp(max(event_time)) AS last, argMax(exception, event_time_microseconds) AS error,
  toJSONString(arrayPushFront(groupArraySample(20)(initial_query_id), argMax(initial_query_id, event_time_microseconds))) AS inserts
FROM ${from} WHERE ${tables.isRecent} AND exception_code != 0 AND ${IS_TO_BLAME}
GROUP BY name, node ORDER BY last DESC`,
  );
  if (rows instanceof ReadError) return rows;
  const outcomes = await readOutcomes(tables, rows.flatMap(insertsOf));
  const failures = new Map<string, Failures>();
  for (const [key, own] of groupBy(rows, ({ name }) => keyInLog(name))) {
    failures.set(key, {
      count: own.reduce((sum, { count }) => sum + Number(count), 0),
      last: Number(own[0]!.last),
      exception: own[0]!.error,
      nodes: [...new Set(own.map(({ node }) => node))],
      reported: new Set(own.flatMap(insertsOf).flatMap((id) => outcomes.get(id) ?? [])),
    });
  }
  return { runs, failures };
}

/** The log does not say which of a query's tables it inserts into, so the name is taken from its text. */
export async function readInserts(tables: SystemTables): Promise<Inserts[]> {
  const target = quote(`(?is)^\\s*INSERT\\s+INTO\\s+(?:TABLE\\s+)?(${NAME}(?:\\.${NAME})?)`);
  const rows = await tables.read<"db" | "target" | "last" | "ran">(
    QUERY_LOG,
    (from) => `SELECT current_database AS db, extract(query, ${target}) AS target,
  toUnixTimestamp(max(query_start_time)) AS last, toJSONString(groupUniqArrayArray(views)) AS ran
FROM ${from}
WHERE ${tables.isRecent} AND type = 'QueryFinish' AND query_kind IN ('Insert', 'AsyncInsertFlush') AND written_rows > 0
  AND Settings['log_query_views'] != '0' AND target != ''
GROUP BY db, target`,
  );
  if (rows instanceof ReadError) {
    const what = "Views that never run, and what failed inserts told their clients, could not be checked";
    tables.noteUnread(what, QUERY_LOG, rows, false);
    return [];
  }
  return rows.map(({ db, target: name, last, ran }) => ({
    table: keyInLog(name, db),
    last: Number(last),
    views: (JSON.parse(ran) as string[]).map((view) => keyInLog(view)),
  }));
}

async function readRuns(tables: SystemTables): Promise<Map<string, Runs> | ReadError> {
  const rows = await tables.read<"name" | "count" | "first" | "last" | "wrote" | "written" | "median" | "duration">(
    VIEWS_LOG,
    (from) => `SELECT view_name AS name, count() AS count, toUnixTimestamp(min(event_time)) AS first,
  toUnixTimestamp(max(event_time)) AS last, toUnixTimestamp(maxIf(event_time, written_rows > 0)) AS wrote,
  sum(written_rows) AS written, median(read_rows) AS median, avg(view_duration_ms) AS duration
FROM ${from} WHERE ${tables.isRecent} AND status = 'QueryFinish' GROUP BY name`,
  );
  if (rows instanceof ReadError) return rows;
  return new Map(
    rows.map((row) => [
      keyInLog(row.name),
      {
        successes: Number(row.count),
        firstSuccess: Number(row.first),
        lastSuccess: Number(row.last),
        lastWrite: Number(row.wrote),
        rowsWritten: Number(row.written),
        medianRowsRead: Number(row.median),
        averageMilliseconds: Number(row.duration),
      },
    ]),
  );
}

function insertsOf({ inserts }: FailureRow): string[] {
  return JSON.parse(inserts) as string[];
}

/** A failed flush of asynchronous inserts is left out: whether its clients waited for it is not logged with it. */
async function readOutcomes(tables: SystemTables, ids: readonly string[]): Promise<Map<string, "success" | "error">> {
  if (ids.length === 0) return new Map();
  const sample = [...new Set(ids)].filter((id) => id.length < 100).slice(0, MOST_SAMPLED_INSERTS);
  const rows = await tables.read<"id" | "failed">(
    QUERY_LOG,
    (from) => `SELECT query_id AS id, max(exception_code != 0) AS failed FROM ${from}
WHERE ${tables.isRecent} AND type != 'QueryStart' AND (query_kind = 'Insert' OR exception_code = 0)
  AND query_id IN (${["", ...sample].map((id) => quote(id)).join(", ")})
GROUP BY id`,
  );
  // `readInserts` tells of a query log that cannot be read.
  return new Map(rows instanceof ReadError ? [] : rows.map(({ id, failed }) => [id, +failed ? "error" : "success"]));
}
