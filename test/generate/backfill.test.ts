import { expect, test } from "vitest";
import { writeBackfillOfRunningView } from "../../server/src/service/writing/objects";
import { statementsOf } from "../support/engine";
import { diagnosticsOf } from "../support/workspace";
import {
  applied,
  CUTOFF,
  NOW,
  placementOf,
  CUSTOMERS,
  expectClean,
  MIDDLE_BLOCKS,
  NEW_BLOCKS,
  offers,
  OLD_BLOCKS,
  onEngine,
  SHOP,
  taking,
} from "./rig";

const TARGET = "CREATE TABLE totals (items UInt64, country String) ENGINE = SummingMergeTree ORDER BY country;\n";
const QUERY = "SELECT country, sum(quantity) AS items FROM orders GROUP BY country";
const READER = "SELECT country, sum(items) AS items FROM totals GROUP BY country";
const viewOf = (query: string, clauses = "TO totals") =>
  `CREATE MATERIALIZED VIEW totals_mv ${clauses} AS\n${query};\n`;
const VIEW_FILE = "migrations/002_view.sql";
const projectOf = (text: string) => ({ "migrations/001_shop.sql": SHOP, [VIEW_FILE]: text });
const withLater = (text: string) => ({
  ...projectOf(text),
  "migrations/003_other.sql": "CREATE TABLE other (n UInt8) ENGINE = Memory;",
});

test.each([
  ["no filter", QUERY, "TO totals", "no-backfill"],
  ["a filter with OR", QUERY.replace("GROUP", "WHERE delta = 1 OR coupon IS NULL GROUP"), "TO totals", "no-backfill"],
  [
    "a join",
    "SELECT tier AS country, sum(quantity) AS items FROM orders JOIN customers ON (customers.id = customer) GROUP BY tier",
    "TO totals",
    "no-backfill",
  ],
  [
    "a CTE whose alias hides the time",
    "WITH o AS (SELECT toStartOfYear(at) AS at, country, quantity FROM orders) SELECT country, sum(quantity) AS items FROM o GROUP BY country",
    "TO totals",
    "no-backfill",
  ],
  ["POPULATE beside TO", QUERY, "TO totals POPULATE", "populate-with-to"],
  ["POPULATE and an inner table", QUERY, "ENGINE = SummingMergeTree ORDER BY country POPULATE", "populate-loses-rows"],
])("a new view with %s gets each row once", async (_, query, clauses, rule) => {
  const before = projectOf(TARGET + viewOf(query, clauses));
  expect(diagnosticsOf(before).map((finding) => finding.rule)).toContain(rule);
  expect(offers(before, VIEW_FILE, "totals_mv")[0]!.cures).toContain(rule);
  const files = await taking("shared cutoff", before, VIEW_FILE, "totals_mv");
  expectClean(files, ["join-not-trigger", "inner-table"]);
  const [table, view, insert] = statementsOf(files[VIEW_FILE]);
  onEngine((engine) => {
    engine.run(SHOP, CUSTOMERS, ...OLD_BLOCKS, table!, view!, ...MIDDLE_BLOCKS, insert!, ...NEW_BLOCKS);
    expect(engine.result(clauses.startsWith("TO") ? READER : READER.replace("totals", "totals_mv"))).toEqual(
      engine.result(query),
    );
  });
});

test.each(["at >= '2025-03-10 00:00:00'", "'2025-03-09' < toDate(at)"])(
  "the view's own cutoff, %s, is used",
  async (bound) => {
    const view = viewOf(QUERY.replace("GROUP", `WHERE ${bound} GROUP`));
    const files = await taking("running view", withLater(TARGET + view), VIEW_FILE, "totals_mv");
    const statements = statementsOf(files["migrations/004_backfill_totals_mv.sql"]);
    expect(statements).toHaveLength(1);
    expectClean(files);
    onEngine((engine) => {
      engine.run(SHOP, ...OLD_BLOCKS, TARGET, view, ...MIDDLE_BLOCKS, ...statements, ...NEW_BLOCKS);
      expect(engine.result(READER)).toEqual(engine.result(QUERY));
    });
  },
);

test("a running view with no cutoff starts afresh in a new migration, and so does the level after it", async () => {
  const cascade = `${TARGET}${viewOf(QUERY)}CREATE TABLE overall (items UInt64) ENGINE = SummingMergeTree ORDER BY tuple();
CREATE MATERIALIZED VIEW overall_mv TO overall AS SELECT sum(items) AS items FROM totals;`;
  const before = withLater(cascade);
  const files = await taking("Backfill", before, VIEW_FILE, "totals_mv");
  expect(files[VIEW_FILE]).toBe(cascade);
  expectClean(files, ["no-backfill"]);
  const [modify, first, second, insert] = statementsOf(files["migrations/004_backfill_totals_mv.sql"]);
  onEngine((engine) => {
    engine.run(SHOP, OLD_BLOCKS[0]!, cascade, OLD_BLOCKS[1]!, modify!, OLD_BLOCKS[2]!, first!, second!);
    engine.run(...MIDDLE_BLOCKS, insert!, ...NEW_BLOCKS);
    expect(engine.result(READER)).toEqual(engine.result(QUERY));
    expect(engine.query("SELECT sum(items) FROM overall")).toBe(engine.query("SELECT sum(quantity) FROM orders"));
  });
});

test.each([
  [
    "another view writes it",
    "CREATE MATERIALIZED VIEW more_mv TO totals AS SELECT country, count() AS items FROM customers GROUP BY country;",
    "`more_mv` writes `totals` too",
  ],
  ["an INSERT writes it", "INSERT INTO totals VALUES (5, 'NO');", "an INSERT writes `totals` too"],
  ["the source expires", "ALTER TABLE orders MODIFY TTL at + INTERVAL 1 YEAR;", "expired in `orders` would be lost"],
])("a target is not emptied when %s", async (_, more, cause) => {
  await expect(taking("Backfill", withLater(TARGET + viewOf(QUERY) + more), VIEW_FILE, "totals_mv")).rejects.toThrow(
    cause,
  );
});

test("given the time since which a view has run, only the rows before it are loaded", () => {
  const before = withLater(TARGET + viewOf(QUERY));
  const placement = placementOf(before);
  const [schema] = placement.snapshot.schemas;
  const options = { now: NOW, cutoff: CUTOFF, isLiveSinceCutoff: true };
  const writing = writeBackfillOfRunningView(schema!.views[0]!, schema!, placement, options);
  expectClean(applied(before, writing));
  expect(statementsOf(writing.sql)).toHaveLength(1);
  onEngine((engine) => {
    engine.run(SHOP, ...OLD_BLOCKS, TARGET, viewOf(QUERY), ...NEW_BLOCKS, writing.sql);
    expect(engine.result(READER)).toEqual(engine.result(QUERY));
  });
});

test("a partition at a time gives the same rows", async () => {
  const files = await taking("a partition at a time", { "a.sql": SHOP + TARGET + viewOf(QUERY) }, "a.sql", "totals_mv");
  expectClean(files);
  const [view, insert] = statementsOf(files["a.sql"]).slice(-2);
  const listing = /SELECT DISTINCT.*/.exec(insert!.replaceAll("\n-- ", " "))![0];
  onEngine((engine) => {
    engine.run(SHOP, ...OLD_BLOCKS, TARGET, view!, ...MIDDLE_BLOCKS);
    const partitions = engine.query(listing).trim().split("\n");
    expect(partitions).toHaveLength(4);
    for (const id of partitions) engine.run(insert!.replace("{partition:String}", `'${id}'`));
    expect(engine.result(READER)).toEqual(engine.result(QUERY));
  });
});

test("it is not offered twice, nor where there is no history", async () => {
  const titles = (files: Record<string, string>) => offers(files, VIEW_FILE, "totals_mv").map(({ title }) => title);
  const loaded = await taking("shared cutoff", projectOf(TARGET + viewOf(QUERY)), VIEW_FILE, "totals_mv");
  const fromNull = `CREATE TABLE feed AS orders ENGINE = Null;\n${TARGET}${viewOf(QUERY.replace("orders", "feed"))}`;
  for (const files of [loaded, projectOf(fromNull), projectOf(TARGET + viewOf(QUERY, "REFRESH EVERY 1 DAY TO totals"))])
    expect(titles(files)).toEqual(["Write the reader of `totals` as a view, in a new migration"]);
});
