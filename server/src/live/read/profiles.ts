import { groupBy } from "../../text/collections";
import { code } from "../../text/wording";
import type { ServerFacts, ViewLog } from "../cluster";
import { ErrorCode, ReadError } from "../reader";
import type { SystemTables } from "./system-tables";

/** Who inserts with views' errors both ignored and unlogged. */
export async function readUnloggedIgnorers(
  tables: SystemTables,
  server: ServerFacts,
  log: ViewLog | ReadError,
): Promise<string[]> {
  const hasNoLog = log instanceof ReadError && log.code === ErrorCode.unknownTable;
  const table = "settings_profile_elements";
  const rows = await tables.read<"owner" | "kind" | "setting" | "value">(
    table,
    (from) => `SELECT coalesce(profile_name, user_name, role_name) AS owner,
  multiIf(profile_name IS NOT NULL, 'profile', user_name IS NOT NULL, 'user', 'role') AS kind, setting_name AS setting, value
FROM ${from} WHERE setting_name IN ('materialized_views_ignore_errors', 'log_query_views')`,
  );
  if (rows instanceof ReadError) {
    if (hasNoLog) tables.noteUnread("Profiles that ignore views' errors could not be checked", table, rows, false);
    return server.ignoresViewErrors && (hasNoLog || !server.logsViews) ? [`the user ${code(server.user)}`] : [];
  }
  return [...groupBy(rows, ({ kind, owner }) => `the ${kind} ${code(owner)}`)].flatMap(([owner, settings]) => {
    const has = (name: string, values: RegExp): boolean =>
      settings.some(({ setting, value }) => setting === name && values.test(value));
    const isUnlogged = hasNoLog || has("log_query_views", /^(0|false)$/i);
    return isUnlogged && has("materialized_views_ignore_errors", /^(1|true)$/i) ? owner : [];
  });
}
