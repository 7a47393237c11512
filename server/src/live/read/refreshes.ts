import type { RefreshState } from "../cluster";
import { keyOfId } from "../names";
import { ReadError } from "../reader";
import { NODE } from "./server";
import type { SystemTables } from "./system-tables";

export async function readRefreshes(tables: SystemTables): Promise<RefreshState[]> {
  const rows = await tables.read<"database" | "object" | "node" | "status" | "error" | "success" | "next" | "written">(
    "view_refreshes",
    (from) => `SELECT database, view AS object, ${NODE} AS node, status, exception AS error,
  toUnixTimestamp(last_success_time) AS success, toUnixTimestamp(next_refresh_time) AS next, written_rows AS written
FROM ${from}`,
  );
  if (rows instanceof ReadError) {
    tables.noteUnread("Refreshes could not be checked", "view_refreshes", rows, true);
    return [];
  }
  return rows.map((row) => ({
    view: keyOfId(row),
    node: row.node,
    status: row.status,
    exception: row.error,
    lastSuccess: Number(row.success),
    next: Number(row.next),
    rowsWritten: Number(row.written),
  }));
}
