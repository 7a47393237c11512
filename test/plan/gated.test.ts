import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { settingsForType } from "../../server/src/dialect/gated";
import { typeFromText } from "../../server/src/dialect/type-names";
import { chmv } from "../cli/chmv";
import { IN_ATOMIC_DATABASE, refusalOf, statementsOf } from "../support/engine";
import { Folder } from "../support/folder";
import { generated } from "./rig/scenario";

const WRAPPED =
  "UInt8 Int256 Float64 Date DateTime IPv6 Bool Nullable(UInt8) UUID String Nullable(String) FixedString(4) FixedString(257)";

test.each([
  ...WRAPPED.split(" ").map((type) => `LowCardinality(${type})`),
  "FixedString(256)",
  "Array(FixedString(257))",
  "Map(LowCardinality(UInt8), String)",
  "SimpleAggregateFunction(any, LowCardinality(Date))",
  "AggregateFunction(uniq, FixedString(300))",
  "Nullable(Tuple(a UInt8))",
  "Variant(String, UInt8)",
  "Variant(UInt8, UInt16)",
  "Variant(Bool, UInt16)",
  "Variant(LowCardinality(UInt8), String)",
  "JSON(a LowCardinality(UInt8))",
])("ClickHouse creates a column of %s with the settings that chmv names, and needs each", (type) => {
  const settings = settingsForType(typeFromText(type));
  const under = (names: string[]) =>
    refusalOf(`${names.map((name) => `SET ${name} = 1;\n`).join("")}CREATE TABLE t (c ${type}) ENGINE = Memory;`);
  expect(under(settings)).toBeUndefined();
  for (const left of settings) expect(under(settings.filter((name) => name !== left))).toMatch(/allow_|enable_/);
});

const SETTING = "allow_suspicious_low_cardinality_types";
const query = (where = "") => `SELECT toDate(at) AS day, status, count() AS n FROM calls${where} GROUP BY day, status`;
const SCHEMA = `CREATE TABLE calls (at DateTime, status LowCardinality(UInt16), line LowCardinality(UInt8)) ENGINE = MergeTree ORDER BY at;
CREATE TABLE daily (day Date, status LowCardinality(UInt16), n UInt64) ENGINE = SummingMergeTree ORDER BY (day, status);
CREATE MATERIALIZED VIEW daily_mv TO daily AS ${query()};
CREATE MATERIALIZED VIEW own ENGINE = SummingMergeTree ORDER BY (day, status) AS ${query(" WHERE line = 1")};
`;
const DEPLOYED = `${IN_ATOMIC_DATABASE}SET ${SETTING} = 1;\n${SCHEMA}SET ${SETTING} = 0;
INSERT INTO calls VALUES (now(), 200, 1);\n`;

test.each([
  ["change", "daily_mv", "--query", query(" WHERE line > 0")],
  ["change", "own", "--query", query(" WHERE line > 0")],
  ["retire", "own"],
  ["reader", "daily"],
])(
  "%s %s sets what its types need, and with no session stops before any change",
  { timeout: 120_000 },
  (...command) => {
    const [up] = generated({ schema: SCHEMA, commands: [command], equal: [] }).ups;
    expectToSet(SETTING, DEPLOYED, up);
  },
);

function expectToSet(setting: string, deployed: string, up: string) {
  expect(refusalOf(deployed + up)).toBeUndefined();
  const statements = statementsOf(up).filter((statement) => !/^SET /m.test(statement));
  const firstChange = statements.findIndex((statement) => !/^(?:--.*\n)*SELECT/.test(statement));
  const checks = statements.slice(0, firstChange).map((statement) => `${statement};\n`);
  expect(refusalOf(deployed + checks.join(""))).toContain(`Set ${setting} in the profile`);
}

const PARTS = {
  allow_suspicious_codecs: { codec: " CODEC(Delta)" },
  allow_experimental_codecs: { codec: " CODEC(ALP)" },
  allow_suspicious_ttl_expressions: { storage: " TTL now() + INTERVAL 9 YEAR" },
  allow_suspicious_indices: { key: ", status", storage: " SETTINGS allow_suspicious_indices = 1" },
  allow_suspicious_primary_key: { status: "SimpleAggregateFunction(max, UInt16)" },
};
const COMMANDS = {
  "change a view": ["change", "daily_mv", "--query", query(" WHERE line > 0")],
  "change an inner table": ["change", "own", "--query", query(" WHERE line > 0")],
  "retire a view": ["retire", "own"],
  "rename a column": ["rename-column", "calls", "cost", "price", "--inserts", "by-position"],
  "carry a column": ["column", "calls", "line", "--into", "daily"],
};

function schemaWith({ codec = "", key = "", storage = "", status = "UInt16" }) {
  const columns = `(day Date, status ${status}, n UInt64, cost Float64${codec})`;
  const engine = `ENGINE = SummingMergeTree ORDER BY (day, status${key})${storage}`;
  return `CREATE TABLE calls (at DateTime, status UInt16, line UInt8, cost Float64${codec}) ENGINE = MergeTree ORDER BY (at, status${key})${storage};
CREATE TABLE daily ${columns} ${engine};
CREATE MATERIALIZED VIEW daily_mv TO daily AS ${query()};
CREATE MATERIALIZED VIEW own ${columns} ${engine} AS ${query(" WHERE line = 1")};
`;
}

test.each([
  ["change an inner table", "allow_suspicious_codecs"],
  ["rename a column", "allow_suspicious_codecs"],
  ["rename a column", "allow_experimental_codecs"],
  ...Object.keys(COMMANDS).map((command) => [command, "allow_suspicious_ttl_expressions"]),
  ["carry a column", "allow_suspicious_indices"],
  ["change a view", "allow_suspicious_primary_key"],
  ["retire a view", "allow_suspicious_primary_key"],
])("to %s that was defined with %s, a migration sets it again", { timeout: 120_000 }, (command, setting) => {
  const schema = `SET ${setting} = 1;\n${schemaWith(PARTS[setting])}`;
  const deployed = `${IN_ATOMIC_DATABASE}${schema}SET ${setting} = 0;\nINSERT INTO calls VALUES (now(), 200, 1, 2);\n`;
  const [up] = generated({ schema, commands: [COMMANDS[command]], equal: [] }).ups;
  expect(refusalOf(deployed + up)).toBeUndefined();
  const unset = statementsOf(up).filter((statement) => !statement.includes(setting));
  expect(refusalOf(`${deployed}${unset.join(";\n")};`)).toBeDefined();
});

const TTL = "allow_suspicious_ttl_expressions";
const ODD_TTL = " TTL now() + INTERVAL 9 YEAR";
const addTtl = (table: string) => `ALTER TABLE ${table} MODIFY${ODD_TTL} SETTINGS ${TTL} = 1;\n`;
const PLAIN = schemaWith({});
const changed = (schema: string, later?: string) =>
  generated({ schema, later, commands: [COMMANDS["change a view"]], equal: [] }).ups[0];

test.each([
  ["in an ALTER's own SETTINGS", addTtl("daily")],
  ["under another name", `RENAME TABLE daily TO d;\n${addTtl("d")}RENAME TABLE d TO daily;\n`],
  [
    "to the table that it was created as",
    `CREATE TABLE a AS daily;\n${addTtl("a")}SET ${TTL} = 1;\nCREATE TABLE b AS a;\nSET ${TTL} = 0;\nEXCHANGE TABLES b AND daily;\n`,
  ],
])("a setting that a table was given %s is set, and checked first", { timeout: 120_000 }, (_, later) => {
  expectToSet(TTL, IN_ATOMIC_DATABASE + PLAIN + later, changed(PLAIN, later));
});

test.each([
  [
    "a column",
    "allow_nonconst_timezone_arguments",
    "cost Float64)",
    "cost Float64, tz String DEFAULT 'UTC', local DateTime MATERIALIZED toTimeZone(at, tz))",
  ],
  [
    "an engine",
    "allow_deprecated_syntax_for_merge_tree",
    "SummingMergeTree ORDER BY (day, status);",
    "SummingMergeTree(day, (day, status), 8192);",
  ],
])("the SET that %s was written under is repeated", { timeout: 120_000 }, (_, setting, plain, gated) => {
  const schema = `SET ${setting} = 1;\n${PLAIN.replace(plain, gated)}`;
  const deployed = `${IN_ATOMIC_DATABASE}${schema}SET ${setting} = 0;\n`;
  const up = changed(schema);
  expect(refusalOf(deployed + up)).toBeUndefined();
  expect(refusalOf(deployed + up.replace(`SET ${setting} = 1;`, ""))).toBeDefined();
});

test.each([
  ["another table has the setting", PLAIN, `CREATE TABLE other AS daily;\n${addTtl("other")}`],
  ["a value is 0", PLAIN, `ALTER TABLE daily MODIFY TTL day + INTERVAL 9 YEAR SETTINGS ${TTL} = 0;\n`],
  ["a comment names it", PLAIN, `ALTER TABLE daily /* not ${TTL} = 1 */ MODIFY TTL day + INTERVAL 9 YEAR;\n`],
  ["the TTL is gone", PLAIN, `${addTtl("daily")}ALTER TABLE daily REMOVE TTL SETTINGS ${TTL} = 1;\n`],
  ["a SET heads a file that does not need it", `SET ${TTL} = 1;\nSET allow_suspicious_primary_key = 1;\n${PLAIN}`, ""],
  [
    "it writes no codec",
    PLAIN,
    "ALTER TABLE daily MODIFY COLUMN cost CODEC(Delta) SETTINGS allow_suspicious_codecs = 1;\n",
  ],
])("a migration needs no session where %s", { timeout: 120_000 }, (_, schema, later) => {
  const withoutSets = (sql: string) => sql.replace(/^SET .*/gm, "");
  expect(refusalOf(IN_ATOMIC_DATABASE + withoutSets(schema + later + changed(schema, later)))).toBeUndefined();
});

test.each([
  [TTL, "(day, status);", `(day, status)${ODD_TTL} SETTINGS ${TTL} = 1;`],
  [
    "allow_suspicious_codecs",
    "Float64) ENGINE = SummingMergeTree ORDER BY (day, status);",
    "Float64 CODEC(Delta)) ENGINE = SummingMergeTree ORDER BY (day, status) SETTINGS allow_suspicious_codecs = 1;",
  ],
])("%s among an edited CREATE's SETTINGS is no setting of the table", { timeout: 120_000 }, (setting, old, edited) => {
  const first = "migrations/001_start.up.sql";
  const folder = new Folder({ [first]: PLAIN }).commit();
  folder.write({ [first]: PLAIN.replace(old, edited) });
  const { status, stderr } = chmv(folder, ["generate", "edit", "--write"]);
  expect(status, stderr).toBe(0);
  const name = readdirSync(folder.at("migrations")).find((each) => /^002.*up\.sql$/.test(each));
  expectToSet(setting, IN_ATOMIC_DATABASE + PLAIN, folder.read(`migrations/${name}`));
});
