import { expect, test } from "vitest";
import { printType } from "../../server/src/dialect/type-names";
import type { SchemaObject, Table } from "../../server/src/schema/objects";
import { workspaceOf } from "../lint/fixtures";
import { withEngine } from "../support/engine";

const START = [
  "CREATE DATABASE shop",
  "USE shop",
  "CREATE TABLE a (id UInt32, name String, tags Array(String)) ENGINE = MergeTree ORDER BY id",
  "CREATE TABLE b (id UInt64, total Int64) ENGINE = SummingMergeTree ORDER BY id",
];
const INNER_VIEW = "CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT id, length(name) AS size FROM a";

const HISTORIES: Readonly<Record<string, readonly string[]>> = {
  "columns added in place": [
    "ALTER TABLE a ADD COLUMN x UInt8 FIRST, ADD COLUMN y Nullable(Date) AFTER id, ADD COLUMN z String",
    "ALTER TABLE a ADD COLUMN IF NOT EXISTS name UInt8",
  ],
  "columns renamed, retyped, moved and dropped": [
    "ALTER TABLE a RENAME COLUMN name TO title",
    "ALTER TABLE a MODIFY COLUMN title LowCardinality(String) FIRST",
    "ALTER TABLE a DROP COLUMN tags, DROP COLUMN IF EXISTS absent",
    "ALTER TABLE b MODIFY COLUMN total DEFAULT 1",
    "ALTER TABLE b MODIFY COLUMN IF EXISTS absent UInt8",
  ],
  "Nested columns": [
    "ALTER TABLE a ADD COLUMN n Nested(k String, v UInt8) AFTER id",
    "ALTER TABLE a ADD COLUMN x UInt8 AFTER n",
    "ALTER TABLE a ADD COLUMN IF NOT EXISTS n Nested(k String, v UInt8)",
    "ALTER TABLE b ADD COLUMN m Nested(k String, v UInt8)",
    "ALTER TABLE b DROP COLUMN m",
  ],
  "Nested columns that are kept whole": [
    "ALTER TABLE a ADD COLUMN n Nested(k String, v UInt8) SETTINGS flatten_nested = 0",
    "ALTER TABLE a MODIFY COLUMN n Nested(k String, v UInt16)",
    "CREATE TABLE c (n Nested(k String)) ENGINE = Memory SETTINGS flatten_nested = 0",
    "CREATE TABLE d AS c",
    "CREATE MATERIALIZED VIEW v (n Nested(k String)) ENGINE = Memory AS SELECT n FROM c SETTINGS flatten_nested = 0",
    "SET flatten_nested = 0",
    "CREATE TABLE e (n Nested(k String)) ENGINE = Memory",
    "ALTER TABLE e ADD COLUMN m Nested(k String) SETTINGS flatten_nested = 1",
  ],
  "members added to Enums": [
    "ALTER TABLE a ADD COLUMN e Enum('x', 'y'), ADD COLUMN f Nullable(Enum16('x' = 7))",
    "ALTER TABLE a MODIFY COLUMN e ADD ENUM VALUES ('z', 'w')",
    "ALTER TABLE a MODIFY COLUMN f ADD ENUM VALUES ('y' = -1, 'z' = 300)",
  ],
  "types that are Nullable by default": [
    "CREATE TABLE c (x UInt8, y UInt8 NOT NULL) ENGINE = Memory SETTINGS data_type_default_nullable = 1",
    "SET data_type_default_nullable = 1",
    "CREATE TABLE d (x UInt8 DEFAULT 1, y Nullable(UInt8), z UInt8 ALIAS 1) ENGINE = Memory",
    "ALTER TABLE a ADD COLUMN x UInt8, MODIFY COLUMN name LowCardinality(String)",
    "CREATE TABLE e AS b",
    "CREATE MATERIALIZED VIEW v (id UInt32) ENGINE = Memory AS SELECT id FROM a",
    "CREATE MATERIALIZED VIEW w ENGINE = Memory AS SELECT id FROM a",
  ],
  "a swap by RENAME": ["RENAME TABLE a TO tmp, b TO a, tmp TO b", "ALTER TABLE a ADD COLUMN x UInt8"],
  "a swap by EXCHANGE": ["EXCHANGE TABLES a AND b", "ALTER TABLE b DROP COLUMN tags", "DROP TABLE a"],
  "RENAME IF EXISTS of a table that is gone": ["DROP TABLE a", "RENAME TABLE IF EXISTS a TO c"],
  "copies of a structure": [
    "CREATE TABLE c AS a",
    "CREATE TABLE d AS b ENGINE = Memory",
    "CREATE TABLE e ENGINE = Log AS SELECT id, upper(name) AS loud FROM a",
    "ALTER TABLE a ADD COLUMN x UInt8",
  ],
  "a second CREATE": [
    "CREATE TABLE IF NOT EXISTS a (other UInt8) ENGINE = Memory",
    "CREATE OR REPLACE TABLE b (other UInt8) ENGINE = Memory",
    "REPLACE TABLE b (third Date) ENGINE = Log",
  ],
  "DETACH and ATTACH": ["DETACH TABLE a", "DETACH TABLE b", "ATTACH TABLE a"],
  "IF NOT EXISTS over a detached table": [
    "DETACH TABLE a",
    "CREATE TABLE IF NOT EXISTS a (other UInt8) ENGINE = Memory",
    "ATTACH TABLE a",
  ],
  "several tables in one DROP": ["CREATE TABLE c AS a", "DROP TABLE IF EXISTS a, b, absent"],
  "one name in two databases": [
    "CREATE DATABASE spare",
    "CREATE TABLE spare.a (other UInt8) ENGINE = Memory",
    "ALTER TABLE a ADD COLUMN x UInt8",
    "RENAME TABLE b TO spare.b",
    "DROP TABLE spare.a",
    "DROP TABLE IF EXISTS spare.a",
  ],
  "a database renamed": ["RENAME DATABASE shop TO store", "ALTER TABLE store.a DROP COLUMN name"],
  "a database dropped": ["CREATE DATABASE spare", "CREATE TABLE spare.c AS a", "DROP DATABASE shop"],
  "a view with an inner table": [INNER_VIEW, "RENAME TABLE v TO w", "ALTER TABLE a ADD COLUMN x UInt8"],
  "a view dropped and made again": [INNER_VIEW, "DROP VIEW v", "CREATE VIEW v AS SELECT * FROM b"],
};

const LISTING = `
SELECT database || '.' || table, any(engine), arrayStringConcat(arrayMap(c -> c.2, arraySort(groupArray((position, c.name || ' ' || type)))), ', ')
FROM system.columns AS c JOIN system.tables AS t ON c.database = t.database AND c.table = t.name
WHERE c.database IN ('shop', 'store', 'spare') AND NOT startsWith(table, '.')
GROUP BY 1 ORDER BY 1 FORMAT TSVRaw`;

function describeObject(object: SchemaObject): string {
  const engine = object.kind === "table" ? object.engine.name : object.kind === "view" ? "View" : "MaterializedView";
  const columns = [...object.columns.byName.values()].map(({ name, type }) => `${name} ${printType(type)}`);
  return [object.name.key, engine, columns.join(", ")].join("\t");
}

test.each(Object.entries(HISTORIES))("the replay ends with ClickHouse's tables after %s", (_, history) => {
  const statements = [...START, ...history];
  const real = withEngine((query) => {
    for (const statement of statements) query(statement);
    return query(LISTING).trim().split("\n");
  });
  const [schema] = workspaceOf({ "all.clickhouse.sql": statements.join(";\n") }).snapshot().schemas;
  expect(schema!.objects.map(describeObject).sort()).toEqual(real);
});

const RICH = `CREATE TABLE r (id UInt32, at DateTime CODEC(Delta, ZSTD), n UInt64 TTL at + INTERVAL 1 DAY,
  INDEX by_n n TYPE minmax, PROJECTION by_at (SELECT id ORDER BY at), CONSTRAINT small CHECK id < 9)
ENGINE = MergeTree ORDER BY id TTL at + INTERVAL 2 DAY WHERE id = 1, at + INTERVAL 3 DAY GROUP BY id SET n = max(n)`;

test.each([
  "SELECT 1",
  "ALTER TABLE r ADD INDEX by_id id TYPE set(2), ADD CONSTRAINT big CHECK id > 0, ADD PROJECTION by_n (SELECT id ORDER BY n)",
  "ALTER TABLE r ADD INDEX IF NOT EXISTS by_n id TYPE set(2), DROP INDEX IF EXISTS by_at",
  "ALTER TABLE r DROP INDEX by_n, DROP PROJECTION by_at, DROP CONSTRAINT small",
  "ALTER TABLE r CLEAR INDEX by_n, MATERIALIZE PROJECTION by_at",
  "CREATE INDEX by_id ON r (id DESC, n) TYPE set(2) GRANULARITY 3; CREATE INDEX type ON default.r id + 1 TYPE minmax",
  "CREATE INDEX IF NOT EXISTS by_n ON r (id) TYPE set(2); DROP INDEX IF EXISTS by_at ON r",
  "DROP INDEX by_n ON r",
  "SET allow_create_index_without_type = 1; CREATE INDEX type ON r (id)",
  "ALTER TABLE r REMOVE TTL",
  "ALTER TABLE r MODIFY TTL at + INTERVAL 1 DAY RECOMPRESS CODEC(LZ4HC), at + INTERVAL 2 DAY TO DISK 'default'",
  "ALTER TABLE r MODIFY COLUMN at REMOVE CODEC, MODIFY COLUMN n REMOVE TTL",
  "ALTER TABLE r MODIFY COLUMN n UInt32 CODEC(T64), MODIFY COLUMN at COMMENT 'x'",
  "RENAME TABLE r TO old; CREATE TABLE r AS old",
  "RENAME TABLE r TO old; CREATE TABLE r AS old ENGINE = MergeTree ORDER BY id",
  "RENAME TABLE r TO old; CREATE TABLE r AS old ENGINE = Memory",
])("a table has ClickHouse's TTLs, codecs, indexes, projections and constraints after %s", (history) => {
  const statements = [RICH, ...history.split("; ")];
  const stored = withEngine((query) => {
    for (const statement of statements) query(statement);
    return query("SELECT create_table_query FROM system.tables WHERE name = 'r' FORMAT RawBLOB");
  });
  const stateAfter = (sql: string) => {
    const [schema] = workspaceOf({ "all.clickhouse.sql": sql }).snapshot().schemas;
    const { ttl, elements, columns } = schema!.objects.find(({ name }) => name.object === "r") as Table;
    return {
      ttl: ttl.map(({ action, where, groupBy, assignments }) => [action, !where, groupBy.length, assignments.length]),
      elements: elements.map(({ kind, name, type }) => `${kind} ${name.text} ${type?.kind}`).sort(),
      columns: Array.from(columns.byName.values(), (column) => [column.name, column.codecs?.length, !column.ttl]),
    };
  };
  const state = stateAfter(statements.join(";\n"));
  expect(state).toEqual(stateAfter(stored));
  expect(state.elements).toHaveLength(stored.match(/\b(INDEX|PROJECTION|CONSTRAINT) /g)?.length ?? 0);
  expect(state.ttl.length > 0).toBe(/ENGINE.* TTL /.test(stored));
});
