import { describe, expect, test } from "vitest";
import { chmv } from "../cli/chmv";
import { withEngine } from "../support/engine";
import { Folder } from "../support/folder";
import { afterMigration, FIRST, NOTHING, QUERIES, review, SHOP } from "./rig";

const TABLE = `CREATE TABLE t (at DateTime, k UInt32, n Nullable(UInt32), s String, m UInt32 MATERIALIZED k)
ENGINE = MergeTree PARTITION BY k ORDER BY at TTL at + INTERVAL 30 DAY;\n`;
const query = (sql: string) => ({ "db/queries/q.clickhouse.sql": sql });
const effectsOf = (sql: string) => afterMigration(sql, TABLE, {}).steps.map((step) => step.split(":")[0]);

describe("a step destroys exactly where ClickHouse loses a value", () => {
  const MOVED = "CREATE TABLE u AS t; ALTER TABLE t MOVE PARTITION 1 TO TABLE u;";

  test.each([
    [`${MOVED} TRUNCATE TABLE u`, true],
    [`${MOVED} ALTER TABLE u DROP PARTITION 1`, true],
    [`${MOVED} ALTER TABLE u DELETE WHERE 1`, true],
    ["CREATE TABLE u AS t; ALTER TABLE u ATTACH PARTITION 1 FROM t; TRUNCATE TABLE u", false],
    ["ALTER TABLE t MODIFY COLUMN s String MATERIALIZED 'x'; ALTER TABLE t MATERIALIZE COLUMN s", true],
    ["ALTER TABLE t MODIFY COLUMN s String DEFAULT 'x'; ALTER TABLE t MATERIALIZE COLUMN s", false],
    ["ALTER TABLE t MODIFY COLUMN m MATERIALIZED k + 1; ALTER TABLE t MATERIALIZE COLUMN m", true],
    ["ALTER TABLE t MATERIALIZE COLUMN m", false],
    ["ALTER TABLE t MODIFY COLUMN n UInt32 DEFAULT 0", true],
    ["ALTER TABLE t MODIFY COLUMN n Nullable(UInt64)", false],
    ["TRUNCATE ALL TABLES FROM shop", true],
    ["TRUNCATE TABLES FROM shop LIKE 't%'", true],
  ])("%s", (sql, loses) => {
    const isLost = withEngine((run) => {
      run("CREATE DATABASE shop; USE shop; SET mutations_sync = 2");
      run(`${TABLE} INSERT INTO t VALUES (now(), 1, NULL, 'kept')`);
      for (const statement of sql.split(";")) run(statement);
      return run("SELECT n, s, m FROM merge('^[tu]$')") !== "\\N\tkept\t1\n";
    });
    expect(isLost).toBe(loses);
    expect(effectsOf(sql).includes("destroys")).toBe(loses);
  });
});

test("a month may be shorter than 30 days", () => {
  const ttl = (length: string) => effectsOf(`ALTER TABLE t MODIFY TTL at + INTERVAL ${length}`);
  expect(["1 MONTH", "2 MONTH", "31 DAY"].map(ttl)).toEqual([["destroys"], ["rebuilds"], ["rebuilds"]]);
});

test("what no file creates may be there all the same", () => {
  const create = "CREATE TABLE IF NOT EXISTS u (k UInt32) ENGINE = MergeTree ORDER BY k;";
  expect(effectsOf(`${create} TRUNCATE TABLE u`)).toEqual(["destroys"]);
  expect(effectsOf(`${create.replace("IF NOT EXISTS", "")} TRUNCATE TABLE u`)).toEqual([]);
  const view = "CREATE MATERIALIZED VIEW v TO u AS SELECT k FROM t";
  for (const word of ["VIEW", "TABLE"])
    expect(effectsOf(`${create} DROP ${word} IF EXISTS v; ${view}`)).toEqual(["interrupts"]);
  expect(effectsOf("DROP VIEW IF EXISTS v")).toEqual(["interrupts"]);
});

describe("readers", () => {
  const REPLACED = ["revenue.clickhouse.sql reads `revenue` of `monthly`, whose stored values are replaced"];
  const EMPTIED = ["revenue", "sold"].map((name) => `${name}.clickhouse.sql reads \`monthly\`, which is left empty`);
  const swap = (list: string) =>
    `CREATE TABLE next AS monthly; ${list && `INSERT INTO next SELECT ${list} FROM monthly;`} EXCHANGE TABLES next AND monthly`;

  test.each([
    ["ALTER TABLE monthly UPDATE revenue = revenue * 100 WHERE 1", REPLACED],
    ["ALTER TABLE monthly DROP COLUMN revenue; ALTER TABLE monthly ADD COLUMN revenue UInt64", REPLACED],
    [swap("month, sold, revenue * 100"), REPLACED],
    [swap("*"), []],
    [swap(""), EMPTIED],
    ["TRUNCATE TABLE monthly", EMPTIED],
    ["ALTER TABLE daily UPDATE total = 0 WHERE 1", []],
    ["ALTER TABLE monthly MODIFY TTL month + INTERVAL 1 YEAR TO VOLUME 'cold'", []],
    [
      "ALTER TABLE monthly MODIFY COLUMN sold UInt64 TTL month + INTERVAL 1 DAY",
      ["sold.clickhouse.sql reads `monthly`, whose TTL changes"],
    ],
  ])("of stored values, after %s", (sql, readers) => expect(afterMigration(sql).readers).toEqual(readers));

  const RETYPE = "ALTER TABLE monthly MODIFY COLUMN revenue Float64";

  test.each(["merge('default', '^month')", "cluster('c', default.monthly)", "remote('host', default, monthly)"])(
    "through %s are left unchecked, by name",
    (source) => {
      const unchecked = (from: string) => afterMigration(RETYPE, SHOP, query(`SELECT revenue FROM ${from}`)).unchecked;
      expect(unchecked(source).join()).toContain("This query may read `monthly` through");
      expect(unchecked(source.replace("month", "week"))).toEqual([]);
    },
  );

  test("through COLUMNS in a call", () => {
    const readers = (call: string) => afterMigration(RETYPE, SHOP, query(`SELECT ${call} FROM monthly`)).readers.length;
    expect(["sum(COLUMNS('^rev'))", "cityHash64(*)", "sum(COLUMNS('^sold'))", "count(*)"].map(readers)).toEqual([
      1, 1, 0, 0,
    ]);
  });

  test("of a removed table, in a file that nothing else shows to be ClickHouse", () => {
    const reader = { "db/queries/revenue.sql": QUERIES["db/queries/revenue.clickhouse.sql"] };
    const without = SHOP.replace(/CREATE TABLE monthly[^]*?BY month;\n(?=CREATE TABLE)/, "");
    const { readers } = review({ "db/schema.sql": SHOP, ...reader }, { "db/schema.sql": without, ...reader });
    expect(readers).toEqual(["revenue.sql reads `monthly`, which is removed"]);
  });
});

describe("chmv's own migrations", () => {
  const INNER =
    "CREATE MATERIALIZED VIEW own ENGINE = SummingMergeTree ORDER BY shop AS SELECT shop, sum(tax) AS taxes FROM sales GROUP BY shop;";
  function written(...command: string[]): string {
    const { status, stdout, stderr } = chmv(new Folder({ [FIRST]: SHOP + INNER }), ["generate", ...command]);
    expect(status, stderr).toBe(0);
    return stdout;
  }

  test("a rename by a copy loses nothing, and gives nothing below it a new meaning", () => {
    const rename = written("rename-column", "sales", "cents", "amount");
    const { steps, columns, readers, unchecked } = afterMigration(rename);
    expect(steps).toEqual([expect.stringMatching(/^rebuilds: Rewrites/), "rebuilds: Merges the parts of `sales`."]);
    expect({ columns, readers, unchecked }).toEqual({ columns: ["sales: cents"], readers: [], unchecked: [] });
    for (const spoilt of [
      rename.replace("MATERIALIZED cents", "MATERIALIZED cents * 2"),
      rename.replace("DEFAULT cents", "DEFAULT cents * 2"),
      rename.replace(/ALTER TABLE sales MATERIALIZE.*/, ""),
    ]) {
      expect(afterMigration(spoilt).steps.join()).toContain("destroys");
      expect(afterMigration(spoilt).columns).toContain("monthly: revenue");
    }
  });

  test("a rename in a table that a view writes is a rename, and the old name's readers are named", () => {
    const rename = written("rename-column", "daily", "total", "amount");
    const { objects, columns, readers } = afterMigration(rename, SHOP, query("SELECT total FROM daily"));
    expect(objects).toContain("changed daily: renames `total` to `amount`");
    expect({ columns, readers }).toEqual({
      columns: [],
      readers: ["q.clickhouse.sql reads `total` of `daily`, which is gone"],
    });
  });

  test("a second repair swaps its tables in, and destroys only what the first has kept", () => {
    const repair = (month: string) =>
      `generate repair daily_mv --from 2026-${month}-05 --to 2026-${month}-07`.split(" ");
    const first = SHOP + chmv(new Folder({ [FIRST]: SHOP }), repair("01")).stdout;
    const { steps } = afterMigration(chmv(new Folder({ [FIRST]: first }), repair("02")).stdout, first);
    expect(steps).toContain("rebuilds: Puts the table that was created as `daily_chmv_next` in the place of `daily`.");
    expect(steps.filter((step) => step.startsWith("destroys"))).toEqual(
      ["daily", "monthly"].map((name) => `destroys: Drops \`${name}_chmv_old\` with all its rows.`),
    );
  });

  test("totals that are counted for a check are no copy of a table", () => {
    const change = written("change", "own", "--query", "SELECT shop, sum(tax * 2) AS taxes FROM sales GROUP BY shop");
    expect(afterMigration(change, SHOP + INNER).steps.filter((step) => step.startsWith("destroys"))).toEqual([
      "destroys: Drops `own_chmv_next`, the former `own`, with all its rows.",
    ]);
  });
});

test("another password loads the same rows, and another replica may not", () => {
  const dictionary = (options: string) =>
    `CREATE OR REPLACE DICTIONARY d (k UInt64, s String) PRIMARY KEY k SOURCE(MYSQL(${options})) LAYOUT(HASHED()) LIFETIME(300);`;
  const OLD = "PASSWORD 'one' REPLICA(HOST 'a') TABLE 'names'";
  const after = (options: string) =>
    afterMigration(dictionary(options), dictionary(OLD), query("SELECT dictGet('d', 's', 1)"));
  expect(after(OLD.replace("one", "two"))).toEqual({ ...NOTHING, objects: ["changed d: the password changes"] });
  expect(after(OLD.replace("'a'", "'b'")).readers).toHaveLength(1);
});
