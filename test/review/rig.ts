import { keepUntouchedFiles, reviewOf } from "../../server/src/service/review/review";
import type { SqlFiles } from "../support/cases";
import { ROOT, workspaceOf } from "../support/workspace";

export const FIRST = "db/migrations/001_start.up.sql";
export const SECOND = "db/migrations/002_change.up.sql";

export const DAILY_QUERY = "SELECT toDate(at) AS day, count() AS orders, sum(cents) AS total FROM sales GROUP BY day";

/** A cascade of two rollups, and a pipeline beside it that no test touches. */
export const SHOP = `CREATE TABLE sales (at DateTime, shop String, cents UInt32, tax UInt32) ENGINE = MergeTree ORDER BY at;
CREATE TABLE daily (day Date, orders UInt64, total UInt64) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW daily_mv TO daily AS ${DAILY_QUERY};
CREATE TABLE monthly (month Date, sold UInt64, revenue UInt64) ENGINE = SummingMergeTree ORDER BY month;
CREATE MATERIALIZED VIEW monthly_mv TO monthly AS
SELECT toStartOfMonth(day) AS month, sum(orders) AS sold, sum(total) AS revenue FROM daily GROUP BY month;
CREATE TABLE aside (shop String, visits UInt64) ENGINE = SummingMergeTree ORDER BY shop;
CREATE MATERIALIZED VIEW aside_mv TO aside AS SELECT shop, count() AS visits FROM sales GROUP BY shop;
`;

export const QUERIES = {
  "db/queries/revenue.clickhouse.sql": "SELECT month, sum(revenue) FROM monthly GROUP BY month;\n",
  "db/queries/sold.clickhouse.sql": "SELECT month, sum(sold) FROM monthly GROUP BY month;\n",
};

export const WITH_TAX = `ALTER TABLE daily_mv MODIFY QUERY ${DAILY_QUERY.replace("sum(cents)", "sum(cents + tax)")};\n`;

const EVERYTHING = { touches: () => true, includes: () => true, concerns: () => true };

/** Each part of the review as lines. */
export function review(before: SqlFiles, after: SqlFiles) {
  const workspace = workspaceOf(before);
  const snapshot = workspace.snapshot();
  for (const name of Object.keys(before)) if (!(name in after)) workspace.removeFile(`${ROOT}/${name}`);
  for (const [name, text] of Object.entries(after)) workspace.setFile(`${ROOT}/${name}`, text);
  keepUntouchedFiles(workspace, snapshot);
  const found = reviewOf(
    { snapshot, moved: new Map(), changed: new Set(), nested: [] },
    workspace.snapshot(),
    EVERYTHING,
  );
  return {
    objects: found.objects.map(({ change, label, details }) => `${change} ${label}: ${details.join("; ")}`),
    columns: found.columns.map(({ label, columns, isOfRows }) => `${label}: ${isOfRows ? "rows" : columns.join()}`),
    reasons: found.columns.map(({ reason }) => reason),
    readers: found.readers.map(
      ({ label, place, reasons }) => `${label ?? place.path.split("/").at(-1)} ${reasons.join("; ")}`,
    ),
    steps: found.steps.map(({ effect, message }) => `${effect}: ${message}`),
    findings: found.diagnostics.map(({ rule }) => rule),
    unchecked: found.unchecked.map(({ message }) => message),
  };
}

export function afterMigration(sql: string, first = SHOP, others: SqlFiles = QUERIES) {
  const before = { [FIRST]: first, ...others };
  return review(before, { ...before, [SECOND]: sql });
}

export function afterEdit(before: string, after: string) {
  return review({ "schema.clickhouse.sql": before }, { "schema.clickhouse.sql": after });
}

export const NOTHING = { objects: [], columns: [], reasons: [], readers: [], steps: [], findings: [], unchecked: [] };
