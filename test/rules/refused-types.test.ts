import { expect, test } from "vitest";
import { FAMILIES } from "../../server/src/dialect/type-names";
import { refusalOf, withEngine } from "../support/engine";
import { describeFinding, diagnosticsOf, withAllFixes } from "../support/workspace";

const FILE = "a.clickhouse.sql";
const table = (type: string): string => `CREATE TABLE t (a ${type}) ENGINE = Memory;\n`;
const findings = (sql: string) => diagnosticsOf({ [FILE]: sql });

test.for([
  ["BIGSERIAL", "Int64", "foreign-dialect"],
  ["serial", "Int32", "foreign-dialect"],
  ["int4", "Int32", "foreign-dialect"],
  ["TIMESTAMPTZ", "DateTime64(6)", "foreign-dialect"],
  ["timestamptz(3)", "DateTime64(3)", "foreign-dialect"],
  ["Array(jsonb)", "Array(String)", "foreign-dialect"],
  ["Tuple(uuid uuid)", "Tuple(uuid UUID)", "foreign-dialect"],
  ["AggregateFunction(uniq, uuid)", "AggregateFunction(uniq, UUID)", "foreign-dialect"],
  ["String DEFAULT 1::int4", "String DEFAULT 1::Int32", "foreign-dialect"],
  ["string", "String", "syntax-error"],
  ["`string`", "String", "syntax-error"],
  ["nullable(uint64)", "Nullable(UInt64)", "syntax-error"],
] as const)("%s becomes %s", ([wrong, right, rule]) => {
  expect(refusalOf(table(wrong))).toContain("UNKNOWN_TYPE");
  expect(new Set(findings(table(wrong)).map((finding) => finding.rule))).toEqual(new Set([rule]));
  expect(withAllFixes({ [FILE]: table(wrong) })[FILE]).toBe(table(right));
  expect(refusalOf(table(right))).toBeUndefined();
});

test.for([
  "ALTER TABLE t ADD COLUMN b jsonb",
  "ALTER TABLE t MODIFY COLUMN a int2",
  "CREATE DICTIONARY d (k UInt64, b string) PRIMARY KEY k SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0)",
  "CREATE VIEW v (a int4) AS SELECT a FROM t",
  "CREATE VIEW v AS SELECT a FROM t WHERE a::int4 BETWEEN 1 AND 2",
  "SELECT (SELECT CAST(max(a) AS float8) FROM t)",
])("%s is refused", (statement) => {
  const sql = `${table("Int8")}${statement};`;
  expect(refusalOf(sql)).toContain("UNKNOWN_TYPE");
  expect(findings(sql).map(describeFinding)).toEqual([expect.stringContaining("ClickHouse refuses")]);
});

test("int8 may be either database's, so no fix is applied in bulk", () => {
  expect(findings(table("int8"))[0]?.message).toContain("Write `Int64`, or `Int8` if one byte is meant");
  expect(withAllFixes({ [FILE]: table("int8") })[FILE]).toBe(table("int8"));
});

test.for(["Float128", "Vector(string)", "${TYPE}", "bigint", "datetime64(3)", "Tuple(serial String)", "Enum('uuid')"])(
  "%s is not reported",
  (type) => expect(findings(table(type))).toEqual([]),
);

test("no spelling of a type is reported that ClickHouse knows", () => {
  const reported = [...FAMILIES]
    .flatMap((name) => [name, name.toLowerCase(), name.toUpperCase()])
    .filter((name) => findings(table(name)).length > 0);
  expect(reported.length).toBeGreaterThan(90);
  withEngine((query) => {
    for (const name of reported) expect(() => query(table(name)), name).toThrow("UNKNOWN_TYPE");
  });
});
