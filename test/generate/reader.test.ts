import { expect, test } from "vitest";
import { readerOf } from "../../server/src/generate/reader";
import { workspaceOf } from "../support/workspace";
import { onEngine } from "./rig";

const script = (columns: string, query: string): string =>
  `CREATE TABLE readings (at DateTime, probe UInt8, level UInt32) ENGINE = MergeTree ORDER BY at;
CREATE TABLE totals (${columns}) ENGINE = SummingMergeTree ORDER BY tuple();
CREATE MATERIALIZED VIEW totals_mv TO totals AS ${query};\n`;

function readerIn(sql: string): string {
  const schema = workspaceOf({ "a.sql": sql }).snapshot().schemas[0]!;
  return readerOf(
    schema.objects.find(({ name }) => name.object === "totals")!,
    { schema, database: "default" },
  );
}

test("with an empty key, each column is read as its view computed it", () => {
  const query = "SELECT probe, count() AS n, max(level) AS highest, min(at) AS since FROM readings GROUP BY probe";
  const sql = script("probe UInt8, n UInt64, highest UInt32, since DateTime", query);
  onEngine((engine) => {
    engine.run(sql, "INSERT INTO readings VALUES (10, 1, 5), (20, 2, 7)", "INSERT INTO readings VALUES (30, 1, 9)");
    engine.run("OPTIMIZE TABLE totals FINAL");
    expect(engine.query(`${readerIn(sql)} ORDER BY probe`)).toBe(engine.query(`${query} ORDER BY probe`));
  });
});

test("with an empty key, averages have no reader", () => {
  expect(() => readerIn(script("mean Float64", "SELECT avg(level) AS mean FROM readings"))).toThrow(
    "no function that combines what is written to `mean`",
  );
});
