import { expect, test } from "vitest";
import { chmv } from "../cli/chmv";
import { IN_ATOMIC_DATABASE, statementsOf, withEngine } from "../support/engine";
import { Folder } from "../support/folder";
import { daysAgo } from "./rig/changes";
import { generated } from "./rig/scenario";

const query = (where = "", key = "") =>
  `SELECT toDate(at) AS day, status${key}, count() AS n FROM calls${where} GROUP BY day, status${key}`;
const schemaWith = (extra = "") =>
  `CREATE TABLE calls (at DateTime, status UInt16, line UInt8, cost Float64${extra}) ENGINE = MergeTree ORDER BY at;
CREATE TABLE daily (day Date, status UInt16, n UInt64${extra}) ENGINE = SummingMergeTree ORDER BY (day, status);
CREATE MATERIALIZED VIEW daily_mv TO daily AS ${query()};
`;
const COPY = ["change", "daily_mv", "--query", query(" WHERE line > 0")];
const REDEFINE = ["change", "daily_mv", "--query", query("", ", line")];
const RENAME = ["rename-column", "calls", "cost", "price", "--inserts", "by-position"];
const DEFAULTS = "SET allow_suspicious_indices = 0, allow_minmax_index_for_json = 0, flatten_nested = 1;\n";
const ROW = "INSERT INTO calls (at, status, line) VALUES (now(), 200, 1);\n";

/** What `probe` gives before and after the migration, which runs in a session of its own. */
function around(schema: string, later: string | undefined, command: string[], probe: string, row = ROW): string[] {
  const [up] = generated({ schema, later, commands: [command], equal: [] }).ups;
  return withEngine((run) =>
    [IN_ATOMIC_DATABASE + schema + (later ?? "") + DEFAULTS + row, up].map((sql) => {
      for (const statement of statementsOf(sql)) run(statement);
      return run(probe).trim();
    }),
  );
}

const INDEXES = `SELECT table, name, replaceRegexpAll(expr, '[()]', ''), type_full, granularity
FROM system.data_skipping_indices WHERE database = 'test' AND table IN ('calls', 'daily') ORDER BY ALL`;
const onBoth = (statement: string) => ["calls", "daily"].map((table) => `${statement.replace("$", table)};\n`).join("");

test.each([
  [
    "CREATE INDEX",
    "",
    onBoth("CREATE INDEX i /* ON */ ON $ ((status + 1) DESC NULLS LAST, status) TYPE set(9) GRANULARITY 2"),
  ],
  ["DROP INDEX", ", INDEX i status TYPE minmax, INDEX j status TYPE set(2)", onBoth("DROP INDEX i ON $")],
  [
    "an index that repeats an expression, under a SET",
    "",
    `SET allow_suspicious_indices = 1;\n${onBoth("CREATE INDEX i ON $ (status, status) TYPE minmax")}`,
  ],
  [
    "an index on JSON, by the ALTER's SETTINGS",
    ", j JSON",
    onBoth("ALTER TABLE $ ADD INDEX i j TYPE minmax SETTINGS allow_minmax_index_for_json = 1"),
  ],
])("a rebuilt table has the indexes that it had after %s", { timeout: 120_000 }, (_, extra, later) => {
  for (const command of [COPY, REDEFINE]) {
    const [before, after] = around(schemaWith(extra), later, command, INDEXES);
    expect(before).toContain("daily");
    expect(after).toBe(before);
  }
});

test("an index from CREATE INDEX follows its renamed column", { timeout: 120_000 }, () => {
  const [, after] = around(schemaWith(), "CREATE INDEX i ON calls (cost DESC) TYPE minmax;\n", RENAME, INDEXES);
  expect(after).toBe("calls\ti\tprice\tminmax\t1");
});

test("a rebuilt table's definitions use the present names of renamed columns", { timeout: 120_000 }, () => {
  const extra = `, seen Date DEFAULT today(), next Date DEFAULT seen + 1, note String TTL seen + INTERVAL 9 YEAR,
INDEX i seen TYPE minmax, CONSTRAINT c CHECK seen > '2000-01-01'`;
  const later =
    "ALTER TABLE daily MODIFY TTL seen + INTERVAL 9 YEAR;\nALTER TABLE daily RENAME COLUMN seen TO since;\n";
  const probe = "SELECT countMatches(create_table_query, 'since') FROM system.tables WHERE name = 'daily'";
  expect(around(schemaWith(extra), later, REDEFINE, probe)).toEqual(["6", "6"]);
});

test("a TTL stays with its renamed column when another takes the old name", { timeout: 120_000 }, () => {
  const later = `ALTER TABLE daily MODIFY TTL seen + INTERVAL 9 YEAR;
ALTER TABLE daily RENAME COLUMN seen TO since;
ALTER TABLE daily ADD COLUMN seen Date DEFAULT 0;\n`;
  const probe =
    "SELECT sum(n), (SELECT extract(engine_full, 'TTL (\\\\w+)') FROM system.tables WHERE name = 'daily') FROM daily";
  const schema = schemaWith(", seen Date DEFAULT today()");
  expect(around(schema, later, REDEFINE, probe)).toEqual(["1\tsince", "1\tsince"]);
});

test("a retired view's rows keep their index and their projection", { timeout: 120_000 }, () => {
  const own = `CREATE MATERIALIZED VIEW own (line UInt8, INDEX i line TYPE minmax, PROJECTION p (SELECT count()))
ENGINE = MergeTree ORDER BY line AS SELECT line FROM calls;\n`;
  const probe =
    "SELECT count() FROM system.tables WHERE match(create_table_query, 'INDEX i.*PROJECTION p') AND name = 'own'";
  expect(around(schemaWith() + own, undefined, ["retire", "own"], probe)).toEqual(["1", "1"]);
});

test("a view that is created again keeps its comment", { timeout: 120_000 }, () => {
  const retype = [
    "change",
    "daily_mv",
    "--query",
    query().replace("toDate(at) AS day", "toStartOfHour(at) AS hour").replace("BY day", "BY hour"),
  ];
  const probe = "SELECT comment FROM system.tables WHERE name = 'daily_mv'";
  expect(around(schemaWith(), "ALTER TABLE daily_mv MODIFY COMMENT 'a';\n", retype, probe)).toEqual(["a", "a"]);
});

test("a renamed column keeps its statistics and its settings", { timeout: 120_000 }, () => {
  const clauses = "Float64 STATISTICS(uniq) SETTINGS (min_compress_block_size = 8)";
  const schema = schemaWith().replace("Float64", clauses);
  const [, after] = around(schema, undefined, RENAME, "SHOW CREATE calls FORMAT TSVRaw");
  expect(after).toContain(`\`price\` ${clauses.replace(" ", " DEFAULT cost ")}`);
});

test("a total that rename-column has renamed can be repaired", { timeout: 120_000 }, () => {
  const rename = ["rename-column", "daily", "n", "total", "--inserts", "by-position"];
  const repair = ["repair", "daily_mv", "--from", daysAgo(1), "--to", daysAgo(-1)];
  const { ups } = generated({ schema: schemaWith(), commands: [rename, repair], equal: [] });
  withEngine((run) => {
    for (const statement of statementsOf(IN_ATOMIC_DATABASE + schemaWith() + ROW + ups.join("\n"))) run(statement);
    expect(run("SELECT sum(total) FROM daily")).toBe("1\n");
  });
});

const NESTED = "(at DateTime, line UInt8, t Nested(a UInt8, b String)) ENGINE = MergeTree ORDER BY at";
const WHOLE = `SET flatten_nested = 0;\nCREATE TABLE calls ${NESTED};\n`;
const TO_TABLE = `${WHOLE}CREATE TABLE kept ${NESTED};\nCREATE MATERIALIZED VIEW mv TO kept AS SELECT at, line, t FROM calls;\n`;
const INNER = `${WHOLE}CREATE MATERIALIZED VIEW kept ${NESTED} AS SELECT at, line, t FROM calls;\n`;
const FILTERED = "SELECT at, line, t FROM calls WHERE line > 0";

test.each([
  ["another filter", TO_TABLE, ["change", "mv", "--query", FILTERED]],
  ["another column", TO_TABLE, ["change", "mv", "--query", "SELECT at, line, t, length(t) AS size FROM calls"]],
  ["the retirement of its view", INNER, ["retire", "kept"]],
])("a Nested column that is not flattened stays whole through %s", { timeout: 120_000 }, (_, schema, command) => {
  const row = "INSERT INTO calls VALUES (now(), 1, [(7, 'x')]);\n";
  const stored = "[(7,'x')]\tNested(a UInt8, b String)\t1";
  const probe =
    "SELECT t, toTypeName(t), (SELECT count() FROM system.columns WHERE table = 'kept' AND name = 't') FROM kept";
  expect(around(schema, undefined, command, probe, row)).toEqual([stored, stored]);
});

test("an inner table with such a column is not made again", () => {
  const folder = new Folder({ "migrations/1_a.up.sql": INNER, "migrations/2_b.up.sql": "SELECT 1;" });
  const { status, stderr } = chmv(folder, ["generate", "change", "kept", "--query", FILTERED]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("Give the view a TO table first.")]);
});
