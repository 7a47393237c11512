import { expect, test } from "vitest";
import { parseText } from "../../server/src/syntax/parse";
import { refusalOf, withEngine } from "../support/engine";

const problemsOf = (sql: string): [string, string][] =>
  parseText(sql).statements.flatMap(({ problems }) =>
    problems.map(({ start, end, message }): [string, string] => [sql.slice(start, end), message]),
  );

test.for([
  ["CREATE TABLE t (at timestamp with time zone)", "with time zone", "DateTime64(6)"],
  ["ALTER TABLE t ADD COLUMN at TIMESTAMP(3) WITHOUT TIME ZONE", "WITHOUT TIME ZONE", "DateTime64(6)"],
  ["SELECT at::timestamp with time zone FROM t", "with time zone", "DateTime64(6)"],
  ["SELECT CAST(at AS timestamp without time zone) FROM t", "without time zone", "DateTime64(6)"],
  ["CREATE TABLE t (tags text[], n Int8)", "[]", "Array(String)"],
  ["CREATE TABLE t (tags varchar(20)[])", "[]", "Array(String)"],
  ["SELECT tags::text[] FROM t", "[]", "Array(String)"],
  ["CREATE TABLE t (shop Int8 NOT NULL REFERENCES shops (id))", "REFERENCES", "no foreign key"],
  ["SELECT doc->>'a' FROM t", "->>", "JSONExtractString"],
  ["SELECT 1 FROM t WHERE lower(t.doc ->> 'a') = ''", "->>", "JSONExtractString"],
  ["SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY n) FROM t", "WITHIN GROUP", "quantileExactInclusive"],
  ["SELECT round(percentile_cont(0.5) within group (order by n)) FROM t", "within group", "quantileExactInclusive"],
] as const)("%s names the habit", ([sql, marked, remedy]) => {
  expect(refusalOf(sql)).toContain("SYNTAX_ERROR");
  expect(problemsOf(sql)).toEqual([[marked, expect.stringContaining(remedy)]]);
});

test("an index that is still being typed is no array type", () => {
  expect(problemsOf("SELECT tags[] FROM t")).toEqual([["]", expect.stringMatching(/^Expected/)]]);
});

test("the advised quantile interpolates as percentile_cont does", () => {
  expect(withEngine((query) => query("SELECT quantileExactInclusive(0.25)(number) FROM numbers(4)"))).toBe("0.75\n");
});
