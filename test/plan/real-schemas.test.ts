import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { alter } from "../../server/src/sql/changes";
import { printChanges } from "../../server/src/sql/print";
import { chmv, type Run } from "../cli/chmv";
import { type Engine, onEngine } from "../generate/rig";
import { Folder } from "../support/folder";
import { withoutWaits } from "./pipeline-rig";

const FIRST = "migrations/1_a.up.sql";
const COLUMNS = "at DateTime, city String, fare Decimal(10, 2), kind Enum8('cab' = 1, 'bus' = 2)";
const TRIPS = `CREATE TABLE trips (${COLUMNS}) ENGINE = MergeTree ORDER BY at;\n`;
const query = (tail = "") => `SELECT toDate(at) AS day, sum(fare) AS paid FROM trips${tail} GROUP BY day`;
const DAILY = `${TRIPS}CREATE TABLE daily (day Date, paid Decimal(38, 2)) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW mv TO daily AS ${query()};\n`;
const COPY = `${TRIPS}CREATE TABLE long (${COLUMNS}) ENGINE = MergeTree ORDER BY at;
CREATE MATERIALIZED VIEW long_mv TO long AS SELECT * FROM trips WHERE fare > 2;\n`;
const FILTER = ["change", "mv", "--query", query(" WHERE fare > 1")];
const BY_HOUR = [
  "change",
  "mv",
  "--query",
  query().replace("toDate(at) AS day", "toStartOfHour(at) AS hour").replace(/day$/, "hour"),
];
const READER = "CREATE VIEW report AS SELECT day, sum(paid) AS total FROM daily GROUP BY day;\n";

const trips = (fare = "number % 5 + 1") =>
  `INSERT INTO trips (at, city, fare, kind) SELECT toDateTime('2025-03-01') + number * 3600, ['oslo', 'lima'][number % 2 + 1], ${fare}, 1 FROM numbers(48)`;

/** With `edited`, the applied file has that text in place of the committed one. */
function generate(schema: string, args: readonly string[], edited = schema): Run & { sql: string } {
  const folder = new Folder({ [FIRST]: schema, "migrations/2_b.up.sql": "SELECT 1;" }).commit();
  folder.write({ [FIRST]: edited });
  const run = chmv(folder, ["generate", ...args, "--write"]);
  const name = readdirSync(folder.at("migrations")).find((each) => /^3_.*up\.sql$/.test(each));
  return { ...run, sql: name ? folder.read(`migrations/${name}`) : "" };
}

function apply(engine: Engine, { sql, stderr, status }: ReturnType<typeof generate>, insert = trips()): void {
  expect(status, stderr).toBe(0);
  engine.migrate(withoutWaits(sql).join(";\n"), (index) => (index % 4 === 0 ? insert : ""));
}

test.each([
  [
    "a Merge table over the target",
    `${DAILY}CREATE TABLE every AS daily ENGINE = Merge(currentDatabase(), '^dai');`,
    FILTER,
    "`every` reads tables by a pattern",
  ],
  [
    "merge() over the target",
    `${DAILY}CREATE VIEW every AS SELECT * FROM merge('daily');`,
    FILTER,
    "`every` reads tables by a pattern",
  ],
  [
    "a Merge table over a new target",
    `${TRIPS}CREATE TABLE every AS trips ENGINE = Merge(currentDatabase(), '^trips');`,
    ["materialize", "--query", query()],
    "another name",
  ],
  [
    "a view that looks rows up in its target",
    DAILY,
    ["change", "mv", "--query", query(" WHERE day NOT IN (SELECT day FROM daily)")],
    "looks up rows in `daily`",
  ],
  ["a column that a plain view reads", DAILY + READER, BY_HOUR, "`day`, which `report` reads"],
  [
    "a column that a dictionary loads",
    `${DAILY}CREATE DICTIONARY fares (day Date, paid Float64) PRIMARY KEY day SOURCE(CLICKHOUSE(TABLE 'daily')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0);`,
    BY_HOUR,
    "`day`, which `fares` reads",
  ],
  [
    "a rollup of an inner table",
    `${TRIPS}CREATE MATERIALIZED VIEW mv ENGINE = SummingMergeTree ORDER BY day AS ${query()};`,
    ["rollup", "mv"],
    "inner table",
  ],
])("%s is refused with the cause", (_, schema, args, cause) => {
  expect(generate(schema, args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause), sql: "" });
});

test("a Merge table whose pattern ends with the name sees no copy", () => {
  const schema = `${DAILY}CREATE TABLE every AS daily ENGINE = Merge(currentDatabase(), '^daily$');`;
  onEngine((engine) => {
    engine.run(schema, trips());
    apply(engine, generate(schema, FILTER));
    expect(engine.result("SELECT day, sum(paid) AS paid FROM every GROUP BY day")).toEqual(
      engine.result(query(" WHERE fare > 1")),
    );
  });
});

test("a column may go if the same edit takes it out of the plain view", () => {
  const edited = (DAILY + READER)
    .replace(/\bday\b/g, "hour")
    .replace("toDate(at)", "toStartOfHour(at)")
    .replace("hour Date", "hour DateTime");
  expect(generate(DAILY + READER, ["edit"], edited).sql).toContain("CREATE OR REPLACE VIEW report");
});

test.each([
  ["column", ["column", "trips", "label", "--type", "String", "--default", "upper(city)"], COPY],
  ["edit", ["edit"], COPY.replace("= 2))", "= 2), label String DEFAULT upper(city))")],
])("%s computes the history of a new column that only * selects", (_, args, edited) => {
  onEngine((engine) => {
    engine.run(COPY, trips());
    apply(engine, generate(COPY, args, edited));
    expect(engine.result("SELECT at, label FROM long")).toEqual(
      engine.result("SELECT at, upper(city) AS label FROM trips WHERE fare > 2"),
    );
  });
});

test.each([
  ["ALTER TABLE trips DROP PART 'all_2_2_0'", "1", /Exception: daily holds history/],
  [
    "ALTER TABLE trips DELETE WHERE fare < 0 SETTINGS mutations_sync = 2",
    "-1",
    /Exception: Rows of trips were deleted/,
  ],
  ["DELETE FROM trips WHERE fare < 0", "-1", /Exception: Rows of trips were deleted/],
])("a rebuild stops if the source has lost part of a Decimal sum to %s", (removal, fare, error) => {
  const migration = generate(DAILY, FILTER);
  onEngine((engine) => {
    engine.run(DAILY, trips(), trips(fare), removal);
    expect(() => apply(engine, migration, "")).toThrow(error);
  });
});

test("negative numbers that arrive meanwhile, or that the target lacks, do not stop a rebuild", () => {
  const migration = generate(DAILY, FILTER);
  onEngine((engine) => {
    engine.run(TRIPS, trips("-9"), DAILY.replace(TRIPS, ""), trips());
    apply(engine, migration, trips("-1"));
    expect(engine.result("SELECT day, sum(paid) AS paid FROM daily GROUP BY day")).toEqual(
      engine.result(query(" WHERE fare > 1")),
    );
  });
});

test("a rollup may be asked of the view that writes the table", () => {
  onEngine((engine) => {
    engine.run(DAILY, trips());
    apply(engine, generate(DAILY, ["rollup", "mv", "--by", "month", "--name", "monthly"]));
    expect(engine.query("SELECT sum(paid) FROM monthly")).toBe(engine.query("SELECT sum(fare) FROM trips"));
  });
});

test("a column's TTL that an edit takes away goes, though its codec stays", () => {
  const withColumn = (clauses: string) => COPY.replace(/(?<=long \(.*)city String/, `city String ${clauses}`);
  const schema = withColumn("CODEC(ZSTD) TTL at + INTERVAL 90 YEAR");
  onEngine((engine) => {
    engine.run(schema, trips());
    apply(engine, generate(schema, ["edit"], withColumn("CODEC(ZSTD)")));
    expect(engine.query("SHOW CREATE long")).toContain("`city` String CODEC(ZSTD(1)),");
  });
});

test("an Enum's new member and a table's comment are ALTERs", () => {
  const edited = COPY.replaceAll("'bus' = 2", "'bus' = 2, 'tram' = 3").replace(
    "ORDER BY at;",
    "ORDER BY at COMMENT 'One a ride';",
  );
  const migration = generate(COPY, ["edit"], edited);
  expect(migration.sql).not.toContain("EXCHANGE");
  onEngine((engine) => {
    engine.run(COPY, trips());
    apply(engine, migration);
    engine.run("INSERT INTO trips VALUES (0, 'riga', 9, 'tram')");
    expect(engine.result("SELECT * FROM long")).toEqual(engine.result("SELECT * FROM trips WHERE fare > 2"));
    expect(engine.query("SHOW CREATE trips")).toContain("One a ride");
  });
});

test("a table that is created again keeps its columns' STATISTICS and SETTINGS", () => {
  const schema = DAILY.replace(
    "paid Decimal(38, 2)",
    "paid Decimal(38, 2) STATISTICS(uniq) SETTINGS (min_compress_block_size = 8192)",
  );
  const byCity = query().replace(" FROM", ", city FROM").replace(/day$/, "day, city");
  onEngine((engine) => {
    engine.run(schema, trips());
    apply(engine, generate(schema, ["change", "mv", "--query", byCity]));
    expect(engine.query("SHOW CREATE daily")).toMatch(
      /STATISTICS\(uniq\) SETTINGS \(min_compress_block_size = 8192\).*city/s,
    );
  });
});

test("a finding that an edit only rewords does not stop it", () => {
  const schema = `${TRIPS}CREATE TABLE seen (city Enum8('oslo' = 1, 'lima' = 2)) ENGINE = MergeTree ORDER BY tuple();
CREATE MATERIALIZED VIEW mv TO seen AS SELECT city FROM trips;`;
  expect(generate(schema, ["edit"], schema.replace("'lima' = 2", "'lima' = 2, 'riga' = 3")).sql).toContain(
    "MODIFY COLUMN city",
  );
});

test("a new sum leaves another view's sum in the engine's list", () => {
  const schema = `${TRIPS}CREATE TABLE daily (day Date, paid Decimal(38, 2), n UInt64) ENGINE = SummingMergeTree((paid, n)) ORDER BY day;
CREATE MATERIALIZED VIEW mv TO daily AS ${query()};
CREATE MATERIALIZED VIEW counts TO daily AS SELECT toDate(at) AS day, count() AS n FROM trips GROUP BY day;`;
  const { sql, stderr } = generate(schema, [
    "change",
    "mv",
    "--query",
    query().replace(" FROM", ", countIf(fare > 3) AS dear FROM"),
  ]);
  expect(sql, stderr).toContain("SummingMergeTree((paid, dear, n))");
});

test("a retry across a rebuild counts twice, as the migration says, and a repair mends it", () => {
  const schema = DAILY.replace(/ORDER BY (at|day);/g, "ORDER BY $1 SETTINGS non_replicated_deduplication_window = 9;");
  const rebuild = generate(schema, ["backfill", "mv", "--running"]);
  expect(rebuild.sql.replaceAll("\n-- ", " ")).toContain("may count it twice");
  expect(generate(DAILY, ["backfill", "mv", "--running"]).sql).not.toContain("count it");
  const insert = "INSERT INTO trips SETTINGS async_insert = 0 VALUES ('2025-03-01 10:00:00', 'oslo', 5, 1)";
  onEngine((engine) => {
    const paid = () => engine.result("SELECT sum(paid) FROM daily").at(-1);
    engine.run(`${schema}${insert};\n${insert}`);
    expect(paid()).toBe("5");
    apply(engine, rebuild, "");
    engine.run(insert);
    expect(paid()).toBe("10");
    apply(engine, generate(schema, ["repair", "mv", "--from", "2025-03-01", "--to", "2025-03-01"]), "");
    expect(paid()).toBe("5");
  });
});

const STAMPED = `${TRIPS}CREATE MATERIALIZED VIEW mv (at DateTime, fare Decimal(10, 2), seen UInt32 MATERIALIZED rand(), hint UInt8 EPHEMERAL)
ENGINE = MergeTree PARTITION BY toStartOfHour(at) ORDER BY at AS (SELECT at, fare FROM trips) COMMENT 'Each fare';\n`;

test.each([[["retire", "mv"]], [["repair", "mv", "--from", "2025-05-01", "--to", "2025-05-01"]]])(
  "%j copies many partitions with their MATERIALIZED values, and keeps the comment",
  (args) =>
    onEngine((engine) => {
      engine.run(STAMPED, ...["03-01", "03-04", "03-07"].map((day) => trips().replace("03-01", day)));
      const queries = ["SELECT at, seen FROM mv", "SELECT comment FROM system.tables WHERE name = 'mv'"];
      const before = queries.map(engine.result);
      expect(before[0]!.length).toBeGreaterThan(144);
      apply(engine, generate(STAMPED, args), "");
      expect(queries.map(engine.result)).toEqual(before);
    }),
);

test.each([
  ["ENGINE = MergeTree ORDER BY at DEFINER = admin SQL SECURITY DEFINER", ["backfill", "mv", "--running"], "DEFINER"],
  ["ENGINE = Set", ["retire", "mv"], "cannot be read"],
])("a view with %s is refused what would lose that", (clauses, args, cause) => {
  const { status, stderr } = generate(`${TRIPS}CREATE MATERIALIZED VIEW mv ${clauses} AS SELECT at FROM trips;`, args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

const ELSEWHERE = `${TRIPS}CREATE DATABASE other;
CREATE TABLE other.trips (${COLUMNS}) ENGINE = MergeTree ORDER BY at;
CREATE TABLE other.long (${COLUMNS}) ENGINE = MergeTree ORDER BY at;
CREATE MATERIALIZED VIEW other.mv TO other.long AS SELECT * FROM trips;\n`;

test("MODIFY QUERY reads a bare name in the view's database, so a migration stops first, and the graph follows it", () => {
  const restated = "ALTER TABLE other.mv MODIFY QUERY SELECT * FROM trips;";
  const { sql } = generate(ELSEWHERE, ["change", "mv", "--from-now", "--query", "SELECT * FROM trips WHERE fare > 2"]);
  onEngine((engine) => {
    const count = () => engine.result("SELECT count() FROM other.long").at(-1);
    engine.run("DROP DATABASE IF EXISTS other", ELSEWHERE);
    expect(() => engine.run(sql)).toThrow("in another database than this session");
    engine.run(trips());
    expect(count()).toBe("48");
    engine.run(restated, trips());
    expect(count()).toBe("48");
    engine.run("DROP DATABASE other");
  });
  const { stdout } = chmv(new Folder({ "schema.sql": ELSEWHERE + restated }), ["graph", "--format", "json"]);
  expect(JSON.parse(stdout).schemas[0].edges).toContainEqual({ from: "other.trips", to: "other.mv", kind: "triggers" });
});

test.each([
  ["shop.mv", "trips", "currentDatabase() != 'shop'"],
  ["`${DB}`.mv", "trips", "'${DB}.' NOT IN ('', concat(currentDatabase(), '.'))"],
  [
    "{% if db %}{{ db }}.{% endif %}mv",
    "trips",
    "'{% if db %}{{ db }}.{% endif %}' NOT IN ('', concat(currentDatabase(), '.'))",
  ],
  ["{db:Identifier}.mv", "trips", "currentDatabase() != {db:String}"],
  ["shop.mv", "shop.trips", undefined],
  ["shop.mv", "(WITH own AS (SELECT * FROM shop.trips) SELECT * FROM own)", undefined],
  ["mv", "trips", undefined],
])("MODIFY QUERY of %s over %s is stopped where %s", (view, source, condition) => {
  const change = alter({ name: { sql: view } }, { kind: "modify-query", query: `SELECT at FROM ${source}` });
  expect(/throwIf\((.*),\n/.exec(printChanges([change], { version: undefined }))?.[1]).toBe(condition);
});
