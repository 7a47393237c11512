import { describe, expect, test } from "vitest";
import { withEngine } from "../support/engine";
import { afterMigration, DAILY_QUERY, SHOP } from "./rig";

const SCHEMA = `CREATE TABLE t (k UInt32, cents UInt32, note String, twice UInt64 MATERIALIZED cents * 2, thrice UInt64 ALIAS cents * 3)
ENGINE = MergeTree PARTITION BY k ORDER BY k;
CREATE VIEW v AS SELECT k, cents AS amount FROM t;\n`;
const ROWS = "INSERT INTO t VALUES (1, 10, 'one'), (2, 20, 'two')";
const READERS = {
  cents: "SELECT cents FROM t ORDER BY 1",
  note: "SELECT note FROM t ORDER BY 1",
  twice: "SELECT twice FROM t ORDER BY 1",
  thrice: "SELECT thrice FROM t ORDER BY 1",
  view: "SELECT amount FROM v ORDER BY 1",
};
const FILES = Object.fromEntries(Object.entries(READERS).map(([name, sql]) => [`db/${name}.clickhouse.sql`, sql]));
const SWAP = "EXCHANGE TABLES t AND u; DROP TABLE u";
const copy = (fill: string) => `CREATE TABLE u AS t; ${fill}; ${SWAP}`;

describe("a reader is named exactly where ClickHouse gives it another answer", () => {
  test.each([
    copy("INSERT INTO u SELECT * FROM t"),
    copy("INSERT INTO u (k, cents) SELECT k, cents FROM t"),
    copy("INSERT INTO u SELECT k, cents * 100, note FROM t"),
    copy("INSERT INTO u SELECT * FROM t WHERE k != 1"),
    copy("INSERT INTO u SELECT * FROM t LIMIT 1"),
    copy("INSERT INTO u SELECT * FROM t; ALTER TABLE u DELETE WHERE k = 1"),
    copy("ALTER TABLE u ATTACH PARTITION ALL FROM t"),
    copy("ALTER TABLE u ATTACH PARTITION 1 FROM t"),
    `CREATE TABLE u CLONE AS t; ${SWAP}`,
    "CREATE TABLE u AS t; INSERT INTO u SELECT k, cents, upper(note) FROM t; ALTER TABLE t REPLACE PARTITION 1 FROM u",
    "CREATE TABLE u AS t; INSERT INTO u SELECT k, cents, upper(note) FROM t; TRUNCATE TABLE t; INSERT INTO t SELECT * FROM u",
    "CREATE TABLE u AS t; ALTER TABLE t MOVE PARTITION 1 TO TABLE u; ALTER TABLE u MOVE PARTITION 1 TO TABLE t",
    "ALTER TABLE t UPDATE cents = 0 WHERE 1",
    "ALTER TABLE t CLEAR COLUMN note IN PARTITION 1",
    "ALTER TABLE t DROP PARTITION ALL",
    "TRUNCATE ALL TABLES FROM shop",
    "ALTER TABLE t ADD COLUMN loud String; ALTER TABLE t UPDATE loud = upper(note) WHERE 1",
  ])("%s", (sql) => {
    const changed = withEngine((run) => {
      run("CREATE DATABASE shop; USE shop; SET mutations_sync = 2");
      run(SCHEMA + ROWS);
      const before = Object.values(READERS).map((query) => run(query));
      for (const statement of sql.split(";")) run(statement);
      return Object.entries(READERS).flatMap(([name, query], at) => (run(query) === before[at] ? [] : name));
    });
    const { readers } = afterMigration(sql.replace("FROM shop", "FROM default"), SCHEMA, FILES);
    const named = readers.flatMap((line) => /^(\w+)\.clickhouse\.sql/.exec(line)?.[1] ?? []);
    expect(named.toSorted()).toEqual(changed.toSorted());
  });
});

test("the drop of a table says how much of it has been copied", () => {
  const said = (fill: string) => afterMigration(copy(fill), SCHEMA, {}).steps.at(-1)!.split("Before that, ")[1];
  expect(said("INSERT INTO u SELECT * FROM t")).toBe("line 1 copies its rows.");
  expect(said("INSERT INTO u SELECT * FROM t WHERE k > 1")).toBe("line 1 copies some of its rows.");
  expect(said("INSERT INTO u (k, cents) SELECT k, cents FROM t")).toBe(
    "line 1 copies its rows, without the values of `note`.",
  );
});

test("a table that is created from a query is compared column by column", () => {
  const create =
    "CREATE TABLE u ENGINE = MergeTree ORDER BY k AS SELECT k, toUInt32(cents * 100) AS cents, note FROM t";
  const { readers } = afterMigration(`${create}; ${SWAP}`, SCHEMA, FILES);
  expect(readers).toContain("cents.clickhouse.sql reads `cents` of `t`, whose stored values are replaced");
  expect(readers.join()).not.toContain("note.clickhouse.sql");
});

test("a column that is copied in one partition is destroyed by its drop", () => {
  const rename = (where: string) => `ALTER TABLE t ADD COLUMN remark String DEFAULT note;
ALTER TABLE t MATERIALIZE COLUMN remark ${where} SETTINGS mutations_sync = 2;
ALTER TABLE t MODIFY COLUMN remark REMOVE DEFAULT; ALTER TABLE t DROP COLUMN note`;
  const destroys = (where: string) => afterMigration(rename(where), SCHEMA, {}).steps.join().includes("destroys");
  expect(["", "IN PARTITION 1"].map(destroys)).toEqual([false, true]);
});

test("of several TTL rules, only one that deletes sooner destroys", () => {
  const first = `${SHOP}ALTER TABLE sales MODIFY TTL at + INTERVAL 30 DAY;`;
  const { steps } = afterMigration(
    "ALTER TABLE sales MODIFY TTL at + INTERVAL 60 DAY, at + INTERVAL 1 DAY DELETE WHERE shop = 'x'",
    first,
  );
  expect(steps).toEqual([expect.stringMatching(/^destroys: .* at `at \+ INTERVAL 1 DAY DELETE WHERE shop = 'x'`/)]);
});

test("a dictionary hands on replaced values, and a table function is left unchecked", () => {
  const first = `${SHOP}CREATE DICTIONARY d (day Date, total UInt64) PRIMARY KEY day
SOURCE(CLICKHOUSE(TABLE 'daily')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(60);`;
  const { readers, unchecked } = afterMigration("ALTER TABLE daily UPDATE total = 0 WHERE 1", first, {
    "db/get.clickhouse.sql": "SELECT dictGet('d', 'total', today())",
    "db/call.clickhouse.sql": "SELECT total FROM dictionary('d')",
  });
  expect(readers.join()).toContain("get.clickhouse.sql reads `total` of `d`");
  expect(unchecked.join()).toContain("may read `d` through `dictionary(…)`");
});

test("a view that follows its renamed target under a new name leaves a gap", () => {
  const { steps, findings } = afterMigration(
    `DROP VIEW aside_mv; RENAME TABLE aside TO shops;
CREATE MATERIALIZED VIEW shops_mv TO shops AS SELECT shop, count() AS visits FROM sales GROUP BY shop`,
  );
  expect(steps).toEqual([expect.stringMatching(/^interrupts: Drops `aside_mv`, and line 2 creates `shops_mv`/)]);
  expect(findings).toEqual(["view-gap"]);
});

test("the excerpts of a long expression hold what differs", () => {
  const term = (key: string) => `toUInt64OrZero(JSONExtractString(shop, 'the_${key}_rather_long_key_name'))`;
  const modify = (...keys: string[]) =>
    `ALTER TABLE daily_mv MODIFY QUERY ${DAILY_QUERY.replace("cents", keys.map(term).join(" + "))};`;
  const { reasons } = afterMigration(
    modify("first", "second", "last"),
    SHOP + modify("first", "second", "gone", "last"),
  );
  expect(reasons[0]!.split(", was ").map((excerpt) => excerpt.includes("the_gone"))).toEqual([false, true]);
});

test.each([
  ["", "CREATE MATERIALIZED VIEW x TO aside AS SELECT shop, decrypt('aes-256-ecb', shop, 'hush') FROM sales"],
  [
    "CREATE VIEW x AS SELECT shop FROM sales;",
    "CREATE OR REPLACE VIEW x AS SELECT shop FROM sales SETTINGS format_avro_schema_registry_url = 'https://u:hush@h'",
  ],
  [
    "CREATE FUNCTION k AS () -> 'hush1'; CREATE VIEW x AS SELECT decrypt('aes-256-ecb', shop, k()) AS y FROM sales;",
    "CREATE OR REPLACE FUNCTION k AS () -> 'hush2'",
  ],
])("a key or a login is not repeated: %s %s", (first, sql) => {
  const review = afterMigration(sql, SHOP + first);
  expect(review.objects).not.toEqual([]);
  expect(JSON.stringify(review)).not.toContain("hush");
});
