import { expect, test } from "vitest";
import { REFUSAL_RULES } from "../../server/src/rules/refusals";
import { refusalOf, withEngine } from "../support/engine";
import { diagnosticsOf } from "../support/workspace";

const COLUMNS = `id UInt32, n UInt64, i Int8, flag Bool, f Float64, s String, at DateTime, day Date, maybe Nullable(DateTime),
  e Enum8('a'), tags Array(Nullable(String)), m Map(String, UInt8), pair Tuple(x UInt8), doc JSON, v Variant(UInt8, String),
  st AggregateFunction(sum, UInt8), top SimpleAggregateFunction(max, UInt8), twin UInt32 ALIAS id, hits Nested(k UInt8)`;
const SOURCE = `CREATE TABLE src (${COLUMNS}) ENGINE = MergeTree ORDER BY id`;
const table = (storage: string): string => `CREATE TABLE t (${COLUMNS}) ENGINE = ${storage}`;
const keyed = (clauses: string): string => table(`MergeTree ${clauses}`);
const engine = (name: string): string => table(`${name} ORDER BY id`);
const ttl = (rules: string): string => keyed(`ORDER BY id TTL ${rules}`);
const column = (type: string): string => `CREATE TABLE t (id UInt8, a ${type}) ENGINE = MergeTree ORDER BY id`;
const select = (items: string, rest = ""): string => `SELECT ${items} FROM src ${rest}`;

/** By the rule that must report them. */
const REFUSED: Readonly<Record<string, readonly string[]>> = {
  "nullable-key": [
    ...[
      "ORDER BY tags",
      "PRIMARY KEY maybe",
      "PARTITION BY toYYYYMM(maybe) ORDER BY id",
      "ORDER BY maybe SETTINGS allow_nullable_key = 0",
    ].map(keyed),
    "ALTER TABLE src ADD COLUMN b Nullable(UInt8), MODIFY ORDER BY (id, b)",
    "CREATE TABLE t ENGINE = MergeTree ORDER BY maybe AS SELECT maybe FROM src",
    "CREATE TABLE t AS src ENGINE = MergeTree ORDER BY maybe",
  ],
  "dynamic-key": [
    ...["ORDER BY doc", "ORDER BY doc.a", "PARTITION BY v ORDER BY id"].map(keyed),
    select("v, count()", "GROUP BY ALL"),
    select("id", "ORDER BY doc.a"),
    select("1", "AS l JOIN src AS r ON l.doc.a = r.doc.a"),
  ],
  "invalid-key": [
    ...["st", "top", "twin", "(id, id)", "(id, 'n')", "(id, now())", "sum(n)"].map((key) => keyed(`ORDER BY ${key}`)),
    ...[
      "PARTITION BY f",
      "PRIMARY KEY n",
      "PRIMARY KEY (id, n, s)",
      "SAMPLE BY intHash32(id)",
      "PRIMARY KEY id SAMPLE BY n",
    ].map((clause) => keyed(`ORDER BY (id, n) ${clause}`)),
    keyed("ORDER BY s SAMPLE BY s"),
  ],
  "invalid-engine": [
    ...["s", "maybe", "e", "twin", "nope", "(n, at)", "n, i", "n, n", "n, flag, i"].map((args) =>
      engine(`ReplacingMergeTree(${args})`),
    ),
    ...["id", "nope", "n, f", "(n, n)", "[n]", "'n'", "(n, 1)"].map((args) => engine(`SummingMergeTree(${args})`)),
    ...[
      "MergeTree(n)",
      "CollapsingMergeTree",
      "CollapsingMergeTree(flag)",
      "VersionedCollapsingMergeTree(i)",
      "CoalescingMergeTree(id)",
      "Memory",
      "Null",
    ].map(engine),
  ],
  "invalid-ttl": [
    ...["id + 1", "maybe + INTERVAL 1 DAY", "nope + 1", "toDateTime(twin)", "now() + 1", "at + 1, at + 2"].map(ttl),
    column("UInt8 TTL id"),
    "CREATE TABLE t (id UInt8 TTL at + 1, at DateTime) ENGINE = MergeTree ORDER BY id",
  ],
  "invalid-type": [
    "Nullable(Array(UInt8))",
    "Array(UInt8) NULL",
    "Nullable(Tuple(UInt8))",
    "Array(LowCardinality(Enum8('a')))",
    "Map(Nullable(String), UInt8)",
    "AggregateFunction(argMax, UInt8)",
    "AggregateFunction(sum, String)",
    "AggregateFunction(quantiles, UInt8)",
    "SimpleAggregateFunction(groupArrayArray, String)",
    "SimpleAggregateFunction(sumMap, Map(String, UInt8))",
    "SimpleAggregateFunction(sumMap, Map(LowCardinality(String), UInt64))",
  ].map(column),
  "invalid-argument": [
    ...[
      "s > 0",
      "n != ''",
      "countIf(n)",
      "sum(0.5)(n)",
      "quantiles(n)",
      "lower(s, s)",
      "m[at]",
      "pair.y",
      "pair.2",
      "n::Array(UInt8)",
      "CAST(n, 'JSON')",
      "if(n > 0, abs(s), 1)",
    ].map((item) => select(item)),
    select("1", "WHERE s"),
    select("1", "WHERE (id > 1 AND n > 1) OR s > 0"),
    keyed("PARTITION BY toYYYYMM(n) ORDER BY id"),
    keyed("ORDER BY lower(st)"),
    column("String DEFAULT lower(id)"),
  ],
  "non-constant-argument": [
    "toStartOfDay(at, s)",
    "toDate(at, lower(s))",
    "dateTrunc(s, at)",
    "splitByChar(s, s)",
    "toDecimal64(f, id)",
  ].map((item) => select(item)),
  "misplaced-aggregate": [
    select("max(count())"),
    select("count() AS c, max(c)"),
    select("1", "WHERE sum(n) > 0"),
    select("id, count()", "GROUP BY 1, 2"),
  ],
};

const ACCEPTED = [
  ...[
    "ifNull(maybe, at)",
    "maybe SETTINGS allow_nullable_key = 1",
    "toString(doc.a)",
    "m",
    "top + 1",
    "(id, id) SETTINGS allow_suspicious_indices = 1",
    "flag SAMPLE BY flag",
    "s SAMPLE BY s SETTINGS check_sample_column_is_correct = 0",
    "(id, toDate(at), n) PRIMARY KEY (id, toDate(`at`))",
    "id PARTITION BY top",
    "id PARTITION BY f SETTINGS allow_floating_point_partition_key = 1",
  ].map((key) => keyed(`ORDER BY ${key}`)),
  ...[
    "ReplacingMergeTree(top, flag)",
    "ReplacingMergeTree(f)",
    "ReplacingMergeTree((day))",
    "SummingMergeTree((n, s, hits))",
    "SummingMergeTree(tuple())",
    "VersionedCollapsingMergeTree(i, at) PRIMARY KEY (id, at)",
  ].map(engine),
  ...["day + 1", "ifNull(maybe, at)", "at + 1 WHERE n = 0, at + 2", "dateAdd(day, 1, at)"].map(ttl),
  ...[
    "Nullable(JSON)",
    "LowCardinality(Nullable(String))",
    "AggregateFunction(sumMap, Array(UInt8), Array(UInt8))",
    "AggregateFunction(count)",
    "SimpleAggregateFunction(sumMap, Map(String, UInt64))",
  ].map(column),
  ...[
    "if(0, abs(s), 1)",
    "multiIf(1 = 0, abs(s), 1)",
    "at > '2026-01-01'",
    "flag = 'yes'",
    "sum(sum(n)) OVER ()",
    "toString(at, s)",
    "toDate(at, timezoneOf(at))",
    "dateDiff(day, at, at)",
    "abs(NULL)",
    "count(DISTINCT n) FILTER (WHERE flag)",
    "pair.x",
    "s::Array(UInt8)",
  ].map((item) => select(item)),
  select("1", "WHERE 0 AND s > 0"),
  select("doc", "GROUP BY doc"),
  "CREATE TABLE t (id UInt8, version LowCardinality(DateTime)) ENGINE = ReplacingMergeTree(version) ORDER BY id",
  "SELECT finalizeAggregation(c) FROM (SELECT CAST(countState(*), 'AggregateFunction(count)') AS c FROM src)",
  select("count()", "GROUP BY 1 SETTINGS enable_positional_arguments = 0"),
  select("toIPv4(toIPv6('::ffff:192.0.2.1'))"),
  select("doc.a", "GROUP BY 1 SETTINGS allow_suspicious_types_in_group_by = 1"),
  select("toTimezone(at, s)", "SETTINGS allow_nonconst_timezone_arguments = 1"),
  "SELECT toDate(at, zone) FROM (SELECT at, 'UTC' AS zone FROM src)",
];

const NAMES = new Set(REFUSAL_RULES.map(({ name }) => name));

function findingsOn(sql: string, version?: string) {
  return diagnosticsOf({ "a.clickhouse.sql": `${SOURCE};\n${sql};` }, version).filter(({ rule }) => NAMES.has(rule));
}

test("chmv reports what the engine refuses, and nothing that it accepts", () => {
  const expected = [
    ...Object.entries(REFUSED).flatMap(([rule, all]) => all.map((sql) => ({ sql, rules: [rule], isRefused: true }))),
    ...ACCEPTED.map((sql) => ({ sql, rules: [], isRefused: false })),
  ];
  withEngine((query) => {
    query("SET allow_suspicious_low_cardinality_types = 1");
    query(SOURCE);
    for (const { sql, rules, isRefused } of expected) {
      let error: unknown;
      try {
        query(sql);
      } catch (thrown) {
        error = thrown;
      }
      query("DROP TABLE IF EXISTS t SYNC");
      const label = sql.replace(COLUMNS, "…");
      expect.soft(error !== undefined, `${label}: ${error}`).toBe(isRefused);
      expect
        .soft(
          findingsOn(sql).map(({ rule }) => rule),
          label,
        )
        .toEqual(rules);
    }
  });
});

test("a refusal that began in some version follows the server's", () => {
  const sql = select("v", "GROUP BY v");
  expect(findingsOn(sql, "24.8")).toEqual([]);
  expect(findingsOn(sql, "24.11")[0]!.message).toMatch(/refuses the statement\.$/);
  expect(findingsOn(sql)[0]!.message).toContain("Servers before 24.11 accept it.");
  expect(findingsOn(`SET allow_suspicious_types_in_group_by = 1;\n${sql}`)).toEqual([]);
});

test.each([
  ["SETTINGS allow_suspicious_ttl_expressions = 1", []],
  ["SETTINGS allow_suspicious_ttl_expressions = 0", ["invalid-ttl"]],
  ["/* allow_suspicious_ttl_expressions = 1 */ SETTINGS mutations_sync = 0", ["invalid-ttl"]],
])("an ALTER's own settings count by their values: %s", (tail, rules) => {
  const statements = [keyed("ORDER BY id"), `ALTER TABLE t MODIFY TTL now() + 1 ${tail}`];
  expect(findingsOn(statements.join(";\n")).map(({ rule }) => rule)).toEqual(rules);
  expect(refusalOf(statements.join(";\n")) !== undefined).toBe(rules.length > 0);
});

test("a placeholder may hold the setting or the arguments", () => {
  expect(findingsOn(keyed("ORDER BY maybe ${SETTINGS}"))).toEqual([]);
  expect(findingsOn(engine("CollapsingMergeTree(${ARGUMENTS})"))).toEqual([]);
  expect(findingsOn(select("argMax(${ARGUMENTS})"))).toEqual([]);
});

test("a TTL that shifts text is a warning, as ClickHouse accepts it and fails on bad text", () => {
  const sql = ttl("s + INTERVAL 1 DAY");
  expect(findingsOn(sql).map(({ rule, severity }) => [rule, severity])).toEqual([["invalid-ttl", "warning"]]);
  withEngine((query) => {
    query(sql);
    expect(() => query("INSERT INTO t (s) VALUES ('soon')")).toThrow("CANNOT_PARSE_DATETIME");
  });
});

test("a wrong comparison of a Nullable operand is said to fail on a value", () => {
  const sql = select("maybe != ''");
  expect(findingsOn(sql)[0]!.message).toContain("the first row with no NULL");
  withEngine((query) => {
    query(SOURCE);
    query("INSERT INTO src (maybe) VALUES (now())");
    expect(() => query(sql)).toThrow("CANNOT_PARSE_DATETIME");
  });
});
