import { expect, test } from "vitest";
import { withEngine } from "../support/engine";
import { diagnosticsOf } from "../support/workspace";

const SCHEMA = `CREATE TABLE t (k UInt8, body String EPHEMERAL, size UInt64 DEFAULT length(body)) ENGINE = MergeTree ORDER BY k;
CREATE TABLE pipe (k UInt8, body String EPHEMERAL) ENGINE = Null;\n`;

test.each([
  "SELECT body FROM t",
  "SELECT k FROM t WHERE body != ''",
  "SELECT max(length(body)) FROM t",
  "SELECT * FROM t",
  "SELECT size AS body FROM t WHERE body > 0",
  "SELECT k FROM (SELECT k, body FROM t)",
  "SELECT toTypeName(body) FROM t",
  "SELECT body FROM pipe",
])("a read of an EPHEMERAL column is reported exactly where ClickHouse fails: %s", (query) => {
  const fails = withEngine((run) => {
    run(`${SCHEMA}INSERT INTO t (k, body) VALUES (1, 'abc')`);
    try {
      run(query);
      return false;
    } catch {
      return true;
    }
  });
  const found = diagnosticsOf({ "schema.clickhouse.sql": SCHEMA, "query.clickhouse.sql": query });
  expect(found.some(({ rule }) => rule === "unknown-column")).toBe(fails);
});
