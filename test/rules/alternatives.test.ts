import { expect, test } from "vitest";
import { describeFinding, diagnosticsOf } from "../support/workspace";

const view = (name: string, schedule: string): string =>
  `CREATE MATERIALIZED VIEW ${name} ${schedule} TO totals AS
SELECT day, sum(cents) AS cents FROM sales WHERE day >= today() - 7 GROUP BY day;`;

function erasures(incremental: string): string[] {
  return diagnosticsOf({
    "schema.sql": `CREATE TABLE sales (day Date, cents UInt64) ENGINE = MergeTree ORDER BY day;
CREATE TABLE totals (day Date, cents UInt64) ENGINE = SummingMergeTree ORDER BY day;
${view(incremental, "")}`,
    "refreshed.sql": view("daily_sales", "REFRESH EVERY 1 HOUR"),
  })
    .filter(({ rule }) => rule === "refresh-overwrites-target")
    .map(describeFinding);
}

test("a refresh erases the rows of another view, but not of another file's version of itself", () => {
  expect(erasures("live_sales")).toEqual([expect.stringContaining("the rows that `live_sales` writes there")]);
  expect(erasures("daily_sales")).toEqual([]);
});
