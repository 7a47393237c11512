import { expect, test } from "vitest";
import { settingsForType } from "../../server/src/dialect/gated-types";
import { typeFromText } from "../../server/src/dialect/type-names";
import { IN_ATOMIC_DATABASE, refusalOf, statementsOf } from "../support/engine";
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
    expect(refusalOf(DEPLOYED + up)).toBeUndefined();
    const statements = statementsOf(up).filter((statement) => !/^SET /m.test(statement));
    const firstChange = statements.findIndex((statement) => !/^(?:--.*\n)*SELECT/.test(statement));
    const checks = statements.slice(0, firstChange).map((statement) => `${statement};\n`);
    expect(refusalOf(DEPLOYED + checks.join(""))).toContain(`Set ${SETTING} in the profile`);
  },
);
