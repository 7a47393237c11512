import fc from "fast-check";
import { expect, test } from "vitest";
import { createTable, definitionOf } from "../../server/src/plan/definition";
import type { Table } from "../../server/src/schema/objects";
import { printChanges } from "../../server/src/sql/print";
import { workspaceOf } from "../lint/fixtures";
import { withEngine } from "../support/engine";

const START = `CREATE TABLE t (id UInt32, k UInt32, a Date, b Date DEFAULT a + 1, c Date CODEC(ZSTD(2)) TTL a + INTERVAL 1 DAY,
INDEX i b TYPE minmax) ENGINE = MergeTree PARTITION BY id % 2 PRIMARY KEY id ORDER BY (id, k) TTL a + INTERVAL 9 YEAR`;

/** `$1` and `$2` are columns. Few names, so that one is often taken again. */
const NAMES = ["a", "b", "c", "`d e`"];
const ACTIONS = `RENAME COLUMN $1 TO $2
RENAME COLUMN $1 TO spare; ALTER TABLE t RENAME COLUMN $2 TO $1; ALTER TABLE t RENAME COLUMN spare TO $2
RENAME COLUMN $1 TO $2; ALTER TABLE t ADD COLUMN $1 Date
ADD COLUMN $1 Date MATERIALIZED $2 FIRST
ADD COLUMN $1 Date ALIAS arrayMap($1 -> $2 + $1, [1])[1]
ADD COLUMN $1 Date EPHEMERAL today()
ADD COLUMN $1 Date COMMENT 'it''s $2' TTL $2 + 2
ADD COLUMN n Nested(x Date, y UInt8)
ADD COLUMN w Nested(x Date) SETTINGS flatten_nested = 0
ADD COLUMN z UInt8, MODIFY ORDER BY (id, k, z)
ADD COLUMN f Date DEFAULT n.x[1]
RENAME COLUMN n.x TO n.v
DROP COLUMN $1
DROP COLUMN n
MODIFY COLUMN $1 DEFAULT CAST($2 AS Date)
MODIFY COLUMN $1 MATERIALIZED greatest($2, $2 + 1)
MODIFY COLUMN $1 DateTime
MODIFY COLUMN $1 Date AFTER $2
MODIFY COLUMN $1 CODEC(DoubleDelta, LZ4)
MODIFY COLUMN $1 Date TTL $2 + INTERVAL 2 DAY
MODIFY COLUMN $1 Date SETTINGS (min_compress_block_size = 8)
MODIFY COLUMN $1 MODIFY SETTING max_compress_block_size = 64
MODIFY COLUMN $1 RESET SETTING min_compress_block_size
MODIFY COLUMN $1 REMOVE SETTINGS
MODIFY COLUMN $1 REMOVE DEFAULT
MODIFY COLUMN $1 REMOVE MATERIALIZED
MODIFY COLUMN $1 REMOVE TTL
MODIFY COLUMN $1 REMOVE CODEC
MODIFY COLUMN $1 REMOVE COMMENT
COMMENT COLUMN $1 'of $2'
ADD STATISTICS $1 TYPE minmax
MODIFY STATISTICS $1 TYPE uniq
DROP STATISTICS $1
MODIFY TTL $1 + INTERVAL 1 YEAR WHERE $2 > '2000-01-01'
MODIFY TTL $1 + INTERVAL 1 YEAR GROUP BY id SET $2 = max($2)
REMOVE TTL
ADD INDEX j ($1, $2) TYPE set(3) GRANULARITY 2
DROP INDEX i
ADD CONSTRAINT g CHECK $1 >= $2
DROP CONSTRAINT g
ADD PROJECTION p (SELECT $1 ORDER BY $2)
DROP PROJECTION p
MODIFY SAMPLE BY id
REMOVE SAMPLE BY
MODIFY COMMENT 'about $1'
MODIFY SETTING ttl_only_drop_parts = 1
RESET SETTING ttl_only_drop_parts`;
const STEPS = [
  ...ACTIONS.split("\n").map((action) => `ALTER TABLE t ${action}`),
  "CREATE INDEX i ON t ($1 DESC, $2) TYPE minmax",
  "DROP INDEX j ON t",
  "CREATE TABLE u AS t; DROP TABLE t; RENAME TABLE u TO t",
  "CREATE TABLE u AS t ENGINE = ReplacingMergeTree ORDER BY id; EXCHANGE TABLES t AND u; DROP TABLE u",
];

const name = fc.constantFrom(...NAMES);
const step = fc
  .tuple(fc.constantFrom(...STEPS), name, name)
  .map(([sql, first, second]) => sql.replaceAll("$1", first).replaceAll("$2", second).split("; "));

test("a table that is written out again is the one that ClickHouse has after any history", () => {
  withEngine((query) => {
    const isAccepted = (sql: string) => {
      try {
        return query(sql) === "";
      } catch {
        return false;
      }
    };
    const stored = (table: string) =>
      query(`SHOW CREATE ${table} FORMAT RawBLOB`).replace(
        /^.*\n|index_granularity = 8192, |, index_granularity = 8192/g,
        "",
      );
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 12, size: "max" }), (steps) => {
      for (const sql of ["DROP DATABASE IF EXISTS test", "CREATE DATABASE test", "USE test"]) query(sql);
      const history = [START, ...steps.flat()].filter(isAccepted);
      const [schema] = workspaceOf({ "all.clickhouse.sql": history.join(";\n") }).snapshot().schemas;
      const table = schema!.objects.find(({ name }) => name.object === "t") as Table;
      const copy = createTable({ name: { object: "copy" } }, definitionOf(table, schema!), schema!);
      const before = stored("t");
      query(printChanges([copy], { version: undefined }));
      query("USE default");
      expect(stored("test.copy"), history.join(";\n")).toBe(before);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
