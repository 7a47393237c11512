import { describe, expect, test } from "vitest";
import { tokenize } from "../../server/src/syntax/lexer";
import { afterEdit, afterMigration, DAILY_QUERY, FIRST, NOTHING, QUERIES, review, SECOND, SHOP, WITH_TAX } from "./rig";

const modify = (query: string): string => `ALTER TABLE daily_mv MODIFY QUERY ${query};`;

describe("what is no change", () => {
  test("layout, comments, letter case, quotes and synonyms", () => {
    const reformatted = SHOP.replace(
      /\b(SELECT|FROM|GROUP BY|CREATE|AS)\b/g,
      (word) => `\n  /* x */ ${word.toLowerCase()}`,
    )
      .replaceAll("cents", "`cents`")
      .replaceAll("count()", "COUNT(*)")
      .replaceAll("ENGINE =", "ENGINE")
      .replace("sum(total)", "(sum((total)))");
    expect(review({ [FIRST]: SHOP, ...QUERIES }, { [FIRST]: reformatted, ...QUERIES })).toEqual(NOTHING);
  });

  test("statements that move to another file take their findings along", () => {
    const faulty = SHOP.replace(" AS visits", "");
    const [head, tail] = faulty.split(/(?=CREATE TABLE aside)/) as [string, string];
    expect(review({}, { "db/a.sql": faulty }).findings).toContain("missing-alias");
    expect(review({ "db/a.sql": faulty }, { "db/a.sql": head, "db/b.sql": tail })).toEqual(NOTHING);
  });

  test("a folder of migrations that moves; but one under a new number runs again", () => {
    const wipe = "TRUNCATE TABLE daily;";
    const before = { [FIRST]: SHOP, [SECOND]: wipe };
    const moved = Object.fromEntries(Object.entries(before).map(([name, text]) => [name.replace("db/", "ch/"), text]));
    expect(review(before, moved)).toEqual(NOTHING);
    expect(review(before, { [FIRST]: SHOP, [SECOND.replace("002", "003")]: wipe }).steps).toEqual([
      "destroys: Deletes all rows of `daily`.",
    ]);
  });

  test("a drop and the same CREATE are steps, and change no object or column", () => {
    const [, table, view] = SHOP.split("\n");
    expect(afterMigration(`DROP VIEW daily_mv;\nDROP TABLE daily;\n${table}\n${view}`)).toMatchObject({
      objects: [],
      columns: [],
      readers: [],
      steps: [
        "interrupts: Drops `daily_mv`, and line 4 creates it again. It misses what is inserted into `sales` in between.",
        "destroys: Drops `daily` with all its rows, and line 3 creates it again.",
      ],
    });
  });

  test("a query that is written otherwise changes no column", () => {
    const query =
      "WITH toDate(s.at) AS d SELECT sum(s.cents) AS total, count() AS orders, d AS day FROM sales AS s GROUP BY 3";
    expect(afterMigration(modify(query))).toMatchObject({
      objects: ["changed daily_mv: its query is written otherwise, and computes the same"],
      columns: [],
      readers: [],
    });
  });

  test("a view that follows a renamed column changes no column", () => {
    const sql = `ALTER TABLE daily RENAME COLUMN total TO amount;
${modify(DAILY_QUERY.replace("AS total", "AS amount"))}
ALTER TABLE monthly_mv MODIFY QUERY SELECT toStartOfMonth(day) AS month, sum(orders) AS sold, sum(amount) AS revenue FROM daily GROUP BY month;`;
    const { objects, columns, steps } = afterMigration(sql);
    expect([objects[0], columns, steps]).toEqual(["changed daily: renames `total` to `amount`", [], []]);
  });
});

describe("stored columns and readers", () => {
  test("an expression reaches the columns and the files that use it, and no other", () => {
    expect(afterMigration(WITH_TAX)).toMatchObject({
      objects: ["changed daily_mv: `total` is `sum(cents + tax)`, was `sum(cents)`"],
      columns: ["daily: total", "monthly: revenue"],
      readers: [
        "monthly_mv reads `total` of `daily`, whose meaning changes",
        "revenue.clickhouse.sql reads `revenue` of `monthly`, whose meaning changes",
      ],
      steps: [],
      unchecked: [],
    });
  });

  test.each([
    [
      "a filter",
      modify(DAILY_QUERY.replace("GROUP", "WHERE cents > 0 GROUP")),
      "in `daily_mv`, WHERE gains `cents > 0`",
    ],
    ["a view that goes", "DROP VIEW daily_mv;", "`daily_mv` no longer writes into it"],
    [
      "a second view",
      `CREATE MATERIALIZED VIEW again_mv TO daily AS ${DAILY_QUERY};`,
      "`again_mv` now writes rows from `sales` into it",
    ],
  ])("%s changes the rows below", (_, sql, reason) => {
    const { columns, reasons, readers } = afterMigration(sql);
    expect([columns, reasons[0], readers.length]).toEqual([["daily: rows", "monthly: rows"], reason, 3]);
  });

  test("a view that takes another's place is compared with it", () => {
    const query = DAILY_QUERY.replace("count()", "countIf(cents > 0)");
    const { columns } = afterMigration(`DROP VIEW daily_mv; CREATE MATERIALIZED VIEW daily_v2 TO daily AS ${query};`);
    expect(columns).toEqual(["daily: orders", "monthly: sold"]);
  });

  test("one more key leaves alone what sums the rows again, and not what counts them", () => {
    const sql = `ALTER TABLE daily ADD COLUMN shop String, MODIFY ORDER BY (day, shop);
${modify(DAILY_QUERY.replace("AS day,", "AS day, shop,") + ", shop")}`;
    const { columns, readers } = afterMigration(sql, SHOP, {
      ...QUERIES,
      "db/queries/best.clickhouse.sql": "SELECT max(total) FROM daily FINAL;",
      "db/queries/all.clickhouse.sql": "SELECT day, sum(total) FROM daily GROUP BY day;",
    });
    expect([[...new Set(columns)], readers]).toEqual([
      ["daily: rows"],
      ["best.clickhouse.sql reads `daily`, whose rows change"],
    ]);
  });

  test("it goes through a MATERIALIZED column, a Distributed table, a dictionary and a plain view", () => {
    const schema = `CREATE TABLE fees (id UInt64, net UInt32, gross UInt32 MATERIALIZED net * 2, note String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE fees_all AS fees ENGINE = Distributed(main, default, fees);
CREATE VIEW fee_list AS SELECT id, gross AS fee, note FROM fees_all;
CREATE DICTIONARY fee_of (id UInt64, fee UInt32, note String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'fee_list')) LAYOUT(FLAT()) LIFETIME(60);
CREATE TABLE calls (id UInt64) ENGINE = Null;
CREATE TABLE billed (id UInt64, fee UInt32, note String) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW billed_mv TO billed AS SELECT id, dictGet('fee_of', 'fee', id) AS fee, dictGet('fee_of', 'note', id) AS note FROM calls;`;
    const { columns, readers } = afterMigration(
      "ALTER TABLE fees MODIFY COLUMN gross MATERIALIZED net * 3;",
      schema,
      {},
    );
    expect(columns).toEqual(["fees: gross", "billed: fee"]);
    expect(readers.map((each) => each.split(" ")[0])).toEqual(["fee_list", "fee_of", "billed_mv"]);
  });

  test("a change inside an alias or a function is found and shown", () => {
    const schema = `CREATE FUNCTION net AS (x) -> x - 1;\n${SHOP.replace("SELECT toDate", "WITH 2 AS rate SELECT toDate").replace("sum(cents)", "sum(cents * rate)").replace("sum(orders)", "sum(net(orders))")}`;
    expect(afterEdit(schema, schema.replace("2 AS rate", "3 AS rate")).reasons[0]).toBe(
      "`daily_mv` writes `sum(cents * rate)`, which now has `3`, was `2`",
    );
    const { objects, columns } = afterEdit(schema, schema.replace("x - 1", "x - 2"));
    expect([objects[0], columns]).toEqual(["changed net: is `(x) -> x - 2`, was `(x) -> x - 1`", ["monthly: sold"]]);
  });

  test("a wider number keeps its meaning, and another time zone does not", () => {
    expect(afterMigration("ALTER TABLE sales MODIFY COLUMN cents UInt64;")).toMatchObject({
      columns: [],
      readers: ["daily_mv reads `cents` of `sales`, whose type changes"],
      steps: ["rebuilds: Rewrites `cents` in `sales` from `UInt32` as `UInt64`."],
    });
    const { columns } = afterEdit(SHOP, SHOP.replace("at DateTime", "at DateTime('Asia/Tokyo')"));
    expect(columns).toEqual(expect.arrayContaining(["sales: at", "daily: day", "monthly: month"]));
    expect(columns.join()).not.toContain("aside");
  });

  test("readers of what is dropped or renamed are named", () => {
    expect(afterMigration("ALTER TABLE monthly DROP COLUMN sold;").readers).toEqual([
      "sold.clickhouse.sql reads `sold` of `monthly`, which is gone",
    ]);
    expect(afterMigration("DROP VIEW monthly_mv; DROP TABLE monthly;").readers).toEqual([
      "revenue.clickhouse.sql reads `monthly`, which is removed",
      "sold.clickhouse.sql reads `monthly`, which is removed",
    ]);
    expect(afterMigration("RENAME TABLE monthly TO by_month;")).toMatchObject({
      objects: ["changed by_month: is renamed from `monthly`"],
      readers: expect.arrayContaining(["sold.clickhouse.sql reads `monthly`, which is renamed to `by_month`"]),
    });
  });

  test("so is a plain view from an earlier migration, also of a table that is swapped in", () => {
    const first = `${SHOP}CREATE VIEW top AS SELECT max(sold) AS most FROM monthly;`;
    const readersAfter = (sql: string): string[] =>
      afterMigration(sql, first, {}).readers.filter((each) => each.startsWith("top"));
    expect(readersAfter("ALTER TABLE monthly DROP COLUMN sold;")).toEqual([
      "top reads `sold` of `monthly`, which is gone",
    ]);
    expect(readersAfter("DROP TABLE monthly;")).toEqual(["top reads `monthly`, which is removed"]);
    const swap = `CREATE TABLE spare (month Date) ENGINE = SummingMergeTree ORDER BY month;
RENAME TABLE monthly TO former, spare TO monthly;`;
    expect(readersAfter(swap)).toEqual([
      "top reads `sold` of `monthly`, which is gone; reads `monthly`, which is left empty",
    ]);
  });

  test("a view with * that is created again gains the columns added since", () => {
    const view = "CREATE VIEW everything AS SELECT * FROM sales;";
    const first = `${SHOP}${view}\nALTER TABLE sales ADD COLUMN note String;`;
    expect(afterMigration(`DROP VIEW everything; ${view}`, first).objects).toEqual([
      "changed everything: gives `note` too",
    ]);
  });
});

describe("steps", () => {
  test.each([
    [
      "ALTER TABLE daily DELETE WHERE day < '2020-01-01'",
      "destroys: Deletes the rows of `daily` where `day < '2020-01-01'`.",
    ],
    ["DELETE FROM elsewhere WHERE id = 1", "destroys: Deletes the rows of `elsewhere` where `id = 1`."],
    ["ALTER TABLE daily UPDATE total = 0 WHERE 1", "destroys: Overwrites `total` in `daily` where `1`."],
    ["ALTER TABLE daily DROP PARTITION 202001", "destroys: Deletes rows of `daily`: `DROP PARTITION 202001`."],
    ["ALTER TABLE daily CLEAR COLUMN total", "destroys: Clears `total` in `daily`."],
    ["ALTER TABLE sales DROP COLUMN tax", "destroys: Drops `tax` from `sales`, with all values."],
    [
      "ALTER TABLE sales MODIFY TTL at + INTERVAL 1 DAY",
      "destroys: Lets the rows of `sales` expire at `at + INTERVAL 1 DAY`, those that are stored too.",
    ],
    ["OPTIMIZE TABLE sales FINAL DEDUPLICATE", "destroys: Deletes the duplicate rows of `sales`."],
    ["DROP DATABASE shop", "destroys: Drops the database `shop`, with all its rows."],
    [
      "DROP TABLE IF EXISTS elsewhere",
      "destroys: Drops `elsewhere`, which no earlier statement creates, with any rows that it has.",
    ],
    ["CREATE OR REPLACE TABLE aside (shop String) ENGINE = Log", "destroys: Replaces `aside` with all its rows."],
    [
      `CREATE MATERIALIZED VIEW r REFRESH EVERY 1 DAY TO daily AS ${DAILY_QUERY}`,
      "destroys: Each refresh of `r` replaces all rows of `daily`.",
    ],
    [
      `INSERT INTO daily ${DAILY_QUERY}`,
      "rebuilds: Copies rows from `sales` into `daily`, and so through views into `monthly`.",
    ],
    [
      "ALTER TABLE sales MATERIALIZE COLUMN tax",
      "rebuilds: Rewrites the stored parts of `sales`: `MATERIALIZE COLUMN tax`.",
    ],
    ["DETACH TABLE daily_mv", "interrupts: Detaches `daily_mv`."],
  ])("%s", (sql, step) => expect(afterMigration(`${sql};`).steps).toEqual([step]));

  test("what holds no rows is not destroyed", () => {
    const first = `${SHOP}CREATE TABLE inlet (x UInt8) ENGINE = Null;
CREATE TABLE brief (at DateTime, twice UInt8 ALIAS 2) ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 1 DAY;`;
    const sql = `DROP TABLE inlet; CREATE TABLE scratch AS sales; TRUNCATE TABLE scratch; DROP TABLE scratch;
ALTER TABLE brief DROP COLUMN twice, DROP COLUMN IF EXISTS never; ALTER TABLE brief MODIFY TTL at + INTERVAL 2 DAY;`;
    expect(afterMigration(sql, first).steps).toEqual([
      "rebuilds: Works out anew when the rows of `brief` expire, which is no sooner than before.",
    ]);
  });

  test("a swap follows the table, and not its name", () => {
    const sql = `CREATE TABLE spare AS sales;\nINSERT INTO spare SELECT * FROM sales;\nEXCHANGE TABLES sales AND spare;\nDROP TABLE spare;`;
    expect(afterMigration(sql)).toMatchObject({
      objects: [],
      steps: [
        "rebuilds: Copies rows from `sales` into `spare`.",
        "rebuilds: Puts the table that was created as `spare` in the place of `sales`.",
        "destroys: Drops `spare`, the former `sales`, with all its rows. Before that, line 2 copies its rows.",
      ],
    });
  });
});

describe("what is left unchecked", () => {
  test("an edit of an applied migration, a schema file, and statements that are not followed", () => {
    const edited = SHOP.replace("tax UInt32", "tax UInt64");
    expect(review({ [FIRST]: SHOP }, { [FIRST]: edited }).unchecked).toEqual([
      expect.stringContaining("existed before, and is edited"),
    ]);
    expect(afterEdit(SHOP, edited).unchecked).toEqual([
      expect.stringContaining("No migration brings about the change of `sales`"),
    ]);
    expect(
      afterMigration(
        "ALTER TABLE elsewhere ADD COLUMN x UInt8; ALTER TABLE sales FROB; CREATE USER u IDENTIFIED BY 'hunter2';",
      ).unchecked,
    ).toEqual([
      "This alters `elsewhere`, whose definition is not known.",
      "This statement is not understood, so what it does is not known.",
      "chmv does not follow 1 statement in this file: `CREATE USER`.",
    ]);
  });

  test("what may read a changed table without a lineage", () => {
    const first = `${SHOP}CREATE TABLE both AS daily ENGINE = Merge(default, '^daily$');
CREATE DICTIONARY d (day Date, total UInt64) PRIMARY KEY day SOURCE(CLICKHOUSE(QUERY 'SELECT day, total FROM daily')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(1);`;
    const others = {
      "db/queries/half.clickhouse.sql": "SELECT revenue FROM monthly WHERE (;\nSELECT shop FROM aside WHERE (;",
    };
    expect(afterMigration(WITH_TAX, first, others).unchecked).toEqual([
      "`both` may read `daily` by a pattern, which is not followed.",
      "This dictionary's query may read `daily`.",
      "This statement is not understood, and may read `monthly`.",
    ]);
  });

  test("a view that is checked in part is named only if the change reaches it", () => {
    const first = `${SHOP.replace("sum(total)", "frob(total)")}CREATE MATERIALIZED VIEW far_mv TO far AS SELECT x FROM away;`;
    expect(afterMigration(WITH_TAX, first).unchecked).toEqual([
      expect.stringMatching(/^`monthly_mv` is checked in part/),
    ]);
  });
});

test("a changed secret is told, and not shown", () => {
  const schema = (secret: string): string => `${SHOP}
CREATE TABLE queue (x String) ENGINE = Kafka('${secret}', 't', 'g', 'CSV') SETTINGS kafka_sasl_password = '${secret}';
CREATE DICTIONARY d (id UInt64, x String) PRIMARY KEY id SOURCE(MYSQL(USER 'u' PASSWORD '${secret}')) LAYOUT(FLAT()) LIFETIME(1);
CREATE VIEW far AS WITH rows AS (SELECT a FROM s3('https://example.invalid/x', 'id', '${secret}')) SELECT a FROM rows;
CREATE VIEW near AS SELECT a FROM remote('h', db.t, 'u', '${secret}');
CREATE VIEW sealed AS WITH '${secret}' AS k SELECT encrypt('aes-128-ecb', shop, k) AS e FROM sales;`;
  const found = afterEdit(schema("hunter2"), schema("swordfish"));
  expect(found.objects.map((each) => each.split(":")[0])).toEqual(
    ["queue", "d", "far", "near", "sealed"].map((name) => `changed ${name}`),
  );
  expect(JSON.stringify(found)).not.toMatch(/hunter2|swordfish/);
});

test("no edit of one word of a query passes for no change, or for the same result", () => {
  const query = `WITH recent AS (SELECT shop, cents, at FROM sales WHERE tax > 1 ORDER BY at DESC NULLS FIRST LIMIT 5 OFFSET 2)
SELECT DISTINCT r.shop AS a, extract(EPOCH FROM r.at) AS b, sum(r.cents) OVER w AS c, arrayMap((x, y) -> x - y, [3], [4]) AS d,
  r.at + INTERVAL 6 DAY AS e, r.cents::Int8 AS f, quantile(0.5)(r.cents) OVER (ORDER BY r.cents) AS g, {{ factor }} AS h, trim(LEADING 'x' FROM r.shop) AS i
FROM recent AS r LEFT JOIN aside ON aside.shop = r.shop AND visits IN (SELECT max(orders) FROM daily FINAL)
WHERE r.cents BETWEEN 7 AND 8 WINDOW w AS (PARTITION BY r.shop ORDER BY r.at ROWS BETWEEN 9 PRECEDING AND CURRENT ROW)
UNION ALL SELECT 'p', 10, 11, [12], now(), 13, 14, 15, 'q' FROM numbers(16) GROUP BY number WITH ROLLUP HAVING number != 17 SETTINGS join_use_nulls = 1`;
  // prettier-ignore
  const others: Record<string, string> = { DESC: "ASC", FIRST: "LAST", EPOCH: "DOW", DAY: "HOUR", Int8: "Int16", LEFT: "RIGHT", FINAL: "", DISTINCT: "", ROWS: "RANGE",
    ROLLUP: "CUBE", ALL: "DISTINCT", LEADING: "TRAILING", sum: "max", max: "min", factor: "Factor", tax: "cents", orders: "total", ">": "<", "-": "+", "!=": "=", IN: "NOT IN" };
  const schemaWith = (text: string): string => `${SHOP}CREATE VIEW wide AS ${text};`;
  const edits = [...tokenize(query)].flatMap(({ kind, text, start, end }) => {
    const other = kind === "number" ? "0" : kind === "string" ? "'z'" : others[text];
    return other === undefined ? [] : query.slice(0, start) + other + query.slice(end);
  });
  edits.push(query.replace("(x, y) ->", "(y, x) ->"));
  expect(edits.length).toBeGreaterThan(40);
  const missed = edits.filter((edit) => {
    const [object] = afterEdit(schemaWith(query), schemaWith(edit)).objects;
    return !object || /computes the same|cannot read/.test(object);
  });
  expect(missed).toEqual([]);
});
