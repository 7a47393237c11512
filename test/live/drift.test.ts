import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Cluster, ServerFacts } from "../../server/src/live/cluster";
import { ServerSchema } from "../../server/src/live/server-schema";
import { alter, type TableChange } from "../../server/src/sql/changes";
import { printChanges } from "../../server/src/sql/print";
import { subjectOf } from "../../server/src/sql/subjects";
import { describeFinding, workspaceOf } from "../support/workspace";
import { checkLive, PIPELINE, SOURCE, TARGET, VIEW } from "./rig/live";
import { ClickHouse } from "./rig/server";

let server: ClickHouse;
let count = 0;
beforeAll(async () => void (server = await ClickHouse.start()));
afterAll(() => server.stop());

async function driftBetween(files: string | Record<string, string>, deployed: string): Promise<string[]> {
  const database = `d${++count}`;
  await server.database(database, deployed);
  const texts = typeof files === "string" ? { "schema.clickhouse.sql": files } : files;
  const { diagnostics } = await checkLive(server.url, texts, { database });
  await server.run(`DROP DATABASE ${database}`);
  const drifts = diagnostics.filter(({ rule }) => rule === "schema-drift");
  return drifts.map(({ message }) => message.replaceAll(`${database}.`, ""));
}

const TABLES = `CREATE TABLE s (ts DateTime, k String, v Int32, a Array(Int8), m Map(String, String), t Tuple(x Int8))
ENGINE = MergeTree ORDER BY k;
CREATE TABLE o (k String, c UInt64) ENGINE = Join(ANY, LEFT, k);
CREATE TABLE r (k String, c UInt64) ENGINE = MergeTree ORDER BY k;
CREATE DICTIONARY d (k String, c UInt64) PRIMARY KEY k SOURCE(NULL()) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0);
CREATE OR REPLACE FUNCTION next_of AS x -> x + 1;\n`;
const viewOf = (select: string): string => `${TABLES}CREATE MATERIALIZED VIEW mv ENGINE = Memory AS ${select};`;

describe("what the server rewrites is no drift", () => {
  const EXPRESSIONS = `
cast(v as int); v::text; '1'::Int8; 1::Int8; -1::Int8; 1.50::Decimal(9,2); [1,2]::Array(Int8);
(1,'a')::Tuple(Int8,String); case when v=1 then 1 end; case v when 1 then 2 else 3 end; case v when 1 then 2 end;
ts + interval 1 day; ts + interval '2 hour'; ts - interval '3' minute; ts + interval '1 day 2 hours';
extract(year from ts); extract(epoch from ts); trim(both 'x' from k); trim(k); ltrim(k); rtrim(k);
trim(leading 'x' from k); v>1?1:2; k||'a'||'b'; concat(k,'a')||'b'; m['a']; t.1; t.x; -(1); - v; - -1; +1; 0x10;
0b11; 1_000; 1.0; .5; 1e3; 1e-7; -0; -0.0; inf; nan; -inf; 18446744073709551616; date '2020-01-01';
timestamp '2020-01-01 00:00:00'; v is null; v is not null; v is distinct from 1; v <=> 1; (v > 1) is true;
substring(k from 1 for 2); SUBSTR(k, 1); position('a' in k); date_diff(day, ts, ts); DATEDIFF('day', ts, ts);
dateAdd(day,1,ts); date_sub(ts, interval 1 day); date_trunc('day', ts); v div 2; v mod 2; v % 2; not v=1; v == 1;
v <> 1; (1,2); tuple(1); [1]; array(1, 2); []; True; ifNull(NULL, 1); LOWER(k); ifnull(k,''); k regexp 'a';
k not ilike 'a%'; v between 1 and 2 and v not between 3 and 4; v in (1); v in (1, 2); v not in [1];
(v, k) in ((1, 'a')); v in (select c from r); k global in (select k from r); arrayMap(x -> x + 1, a);
arrayMap((x, y) -> x + y, a, a); 'it''s\\n\\x41'; $$raw$$; x'41'; currentDatabase(); dictGet('d', 'c', k);
dictGet(d, 'c', k); joinGet('o', 'c', k); joinGet(o, 'c', k); next_of(v); (select max(c) from r);
exists(select 1); s.v; "v"; DATE(ts); row_number() over (partition by k order by ts desc rows 1 preceding)`;

  test("expressions", async () => {
    const parts = EXPRESSIONS.split(";").map((part) => part.trim());
    const views = parts.map(
      (part, index) => `CREATE MATERIALIZED VIEW v${index} ENGINE = Memory AS select toString(${part}) x from s;`,
    );
    const script = TABLES + views.join("\n");
    const drifted = (await driftBetween(script, script)).map((message) => parts[Number(/v(\d+)/.exec(message)![1])]);
    expect(drifted).toEqual([]);
  });

  test.for([
    "select COUNT(*) n, count(distinct v) u, sum(v) filter (where v > 1) f, SUM(DISTINCT v) g, quantile(0.50)(v) q, any(v) respect nulls z from s",
    "with 1 as one, c as (select * from s) select x.k k from c x join r using k left outer join r y on y.k = x.k",
    "select v from s, r where v = c order by v desc nulls last, c limit 1 offset 2 settings max_threads = 1",
    "select v from s any left join o using (k) where (k, 1) in r",
    "select distinct on (k) k, e from s left array join a as e",
    "from s select * except (a, m) replace (v + 1 as v)",
    "select top 3 k, count() n from s group by all",
    "select k, count() n from s group by rollup(k) having n > 1",
    "with 2 as two select v + two as w from s union all (select v + two from s union all select 3 from s)",
    "with c as (select v from s) select v from c union all select v from c",
  ])("%s", async (select) => {
    expect(await driftBetween(viewOf(select), viewOf(select))).toEqual([]);
  });

  test("tables, with type aliases, defaults and changes", async () => {
    const script = `CREATE TABLE a (i INT, b BIGINT UNSIGNED, s VARCHAR(20) NULL, d DECIMAL(5), f DOUBLE PRECISION, e Enum('b' = 2, 'a' = 1),
  n Nested(x Int8, y TEXT), t DateTime64, j JSON(a.b UInt8), q AggregateFunction(quantiles(0.50, 0.9), Float), z Decimal64(2),
  w SimpleAggregateFunction(SUM, BIGINT), c DEFAULT i + 1, m String MATERIALIZED 'x', p String EPHEMERAL, o BOOLEAN CODEC(ZSTD))
ENGINE = ReplacingMergeTree(b) PARTITION BY DATE(t) PRIMARY KEY (i);
ALTER TABLE a ADD COLUMN k Int8 FIRST, MODIFY ORDER BY (i, k);
ALTER TABLE a RENAME COLUMN f TO g, MODIFY COLUMN z Decimal(20, 2);
CREATE TABLE b (i Int8 PRIMARY KEY, x UInt8) ENGINE = SummingMergeTree((x));
CREATE TABLE c AS b;
CREATE TABLE d ORDER BY tuple() AS SELECT 1 AS one;
CREATE TABLE e AS b ENGINE = Buffer(currentDatabase(), b, 1, 1, 1, 1, 1, 1, 1);
CREATE TABLE f (i Int8) ENGINE = Null();
CREATE MATERIALIZED VIEW g REFRESH EVERY 60 MINUTE ENGINE = Memory EMPTY AS SELECT i FROM b;
CREATE VIEW h AS SELECT * FROM b;
RENAME TABLE c TO \`c-2\`;`;
    expect(await driftBetween(script, script)).toEqual([]);
  });

  test("defaults and TTLs, through copies and renames", async () => {
    const script = `${TABLES}CREATE TABLE a (d DateTime, k String, i Int8 DEFAULT -1, z Nullable(Int8) DEFAULT null, e String EPHEMERAL,
  u UInt64 DEFAULT i::UInt64 TTL d + interval 1 day, t DEFAULT NOW(), b Bool DEFAULT TRUE, l String ALIAS LOWER(k) || 'x',
  c UInt64 MATERIALIZED dictGet('d', 'c', k), n Int16 DEFAULT next_of(i), old Date DEFAULT DATE(d), w Date DEFAULT old + 1)
ENGINE = MergeTree ORDER BY d
TTL old + INTERVAL '1 month' DELETE WHERE i <> 0, d + interval 2 day RECOMPRESS CODEC(ZSTD), d + INTERVAL 1 WEEK GROUP BY d SET i = MAX(i),
  d + INTERVAL 3 DAY TO VOLUME 'default';
ALTER TABLE a RENAME COLUMN old TO day;
ALTER TABLE a MODIFY COLUMN u UInt32, MODIFY COLUMN b REMOVE DEFAULT, ADD COLUMN x Int8 DEFAULT '1' TTL d + INTERVAL 2 DAY;
CREATE TABLE b AS a;
CREATE TABLE c AS a ENGINE = MergeTree ORDER BY d;
CREATE TABLE e AS a ENGINE = Memory;
CREATE TABLE f AS a TTL d + INTERVAL 9 DAY;
CREATE TABLE g AS a;
ALTER TABLE g REMOVE TTL;
CREATE TABLE h AS a ORDER BY (d, k);
CREATE TABLE i AS a PARTITION BY k;`;
    expect(await driftBetween(script, script)).toEqual([]);
  });

  test("what a migration of chmv's left behind, and was dropped by hand or never listed", async () => {
    const old = TARGET.replace("daily", "daily_chmv_old");
    expect(await driftBetween(PIPELINE + old, PIPELINE)).toEqual([]);
    expect(await driftBetween(PIPELINE, PIPELINE + old + VIEW.replaceAll(/daily(_mv)?/g, "$&_chmv_old"))).toEqual([]);
  });

  test.for(["${TTL}", "TTL ${RULES}", "TTL at + INTERVAL ${DAYS} DAY"])("a TTL written as %s", async (ttl) => {
    const withTtl = (clause: string): string => SOURCE.replace(";", ` ${clause};`);
    expect(await driftBetween(withTtl(ttl), withTtl("TTL at + INTERVAL 3 DAY"))).toEqual([]);
  });

  test("placeholders", async () => {
    const files = `CREATE TABLE \${DB}.events \${ON_CLUSTER} (at DateTime, url String, n \${SMALL}) ENGINE = \${REPLICATED}MergeTree ORDER BY at;
CREATE TABLE \${DB}.daily (day Date, url String, hits UInt64) ENGINE = {{ .Engine }} ORDER BY (day, url);
CREATE MATERIALIZED VIEW \${DB}.daily_mv TO \${DB}.daily AS
SELECT toDate(at, '\${ZONE}') AS day, url, count() AS hits FROM \${DB}.events WHERE n > \${FLOOR} GROUP BY day, url;`;
    const deployed = PIPELINE.replace("(at)", "(at, 'UTC')").replace("GROUP BY", "WHERE n > 3 GROUP BY");
    expect(await driftBetween(files, deployed)).toEqual([]);
    expect(await driftBetween(files, deployed.replace("count()", "sum(n)"))).toHaveLength(1);
  });

  // The test server cannot run these engines, so their stored forms are given here.
  test.for([
    [
      "ReplacingMergeTree(v) ORDER BY k",
      "SharedReplacingMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}', v) ORDER BY k",
      0,
    ],
    [
      "ReplicatedMergeTree ORDER BY k",
      "SharedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}') ORDER BY k",
      0,
    ],
    [
      "ReplicatedMergeTree('/t/{database}', '{replica}') ORDER BY k",
      "ReplicatedMergeTree('/t/default', '{replica}') ORDER BY k",
      0,
    ],
    ["MySQL('db:3306', 'a', 'b', 'u', 'secret')", "MySQL('db:3306', 'a', 'b', 'u', '[HIDDEN]')", 0],
    ["Distributed('{cluster}', currentDatabase(), t_local)", "Distributed('{cluster}', 'default', 't_local')", 0],
    ["Distributed(c, default, t_local)", "Distributed('c', 'default', 't_old')", 1],
    ["MergeTree ORDER BY k", "SharedReplacingMergeTree('/t', '{replica}') ORDER BY k", 1],
    ["ReplicatedMergeTree ORDER BY k", "MergeTree ORDER BY k", 1],
  ] as const)("%s against %s gives %i", ([inFiles, onServer, expected]) => {
    const create = (engine: string): string => `CREATE TABLE default.t (k String, v UInt8) ENGINE = ${engine}`;
    const facts = { fullVersion: "25.4.1", node: "n", user: "u", currentDatabase: "default" } as ServerFacts;
    const stored = { database: "default", object: "t", ddl: create(onServer), modifiedAt: 0, dependents: [] };
    const schema = new ServerSchema([stored], facts);
    const workspace = workspaceOf({ "t.sql": create(inFiles) });
    workspace.setCluster({
      server: facts,
      scope: {},
      schema,
      lenders: [],
      gaps: [],
      unlogged: [],
    } as unknown as Cluster);
    expect(
      workspace
        .snapshot()
        .diagnostics.filter(({ isLive }) => isLive)
        .map(describeFinding),
    ).toHaveLength(expected);
  });
});

describe("a difference in meaning is drift", () => {
  test("also in a TTL on a renamed column", async () => {
    const files = `CREATE TABLE t (k Int8, a Date, b Date) ENGINE = MergeTree ORDER BY k TTL a;
ALTER TABLE t RENAME COLUMN a TO c;`;
    expect(await driftBetween(files, files.replace("TTL a", "TTL b"))).toEqual([
      expect.stringContaining("its TTL is `b`, not `c`"),
    ]);
  });

  test.for([
    ["hits UInt64", "hits UInt32", "`hits` is `UInt32`, not `UInt64`"],
    ["n UInt8", "m UInt8", "it has no column `n`; it has an extra column `m`"],
    ["n UInt8", "n UInt8 MATERIALIZED 1", "`n` is MATERIALIZED, not an ordinary column"],
    ["SummingMergeTree", "ReplacingMergeTree", "its engine is `ReplacingMergeTree`, not `SummingMergeTree`"],
    ["SummingMergeTree", "SummingMergeTree(hits)", "its engine is `SummingMergeTree(hits)`, not `SummingMergeTree`"],
    ["(day, url)", "day", "its sorting key is `day`, not `(day, url)`"],
    ["ORDER BY at", "PARTITION BY toYYYYMM(at) ORDER BY at", "its partition key is `toYYYYMM(at)`, not none"],
    ["n UInt8", "n UInt8 DEFAULT 1", "the default of `n` is `1`, not none"],
    ["n UInt8", "n UInt8 TTL at + INTERVAL 1 DAY", "the TTL of `n` is `at + toIntervalDay(1)`, not none"],
    ["ORDER BY at", "ORDER BY at TTL at + INTERVAL 1 DAY", "its TTL is `at + toIntervalDay(1)`, not none"],
    ["count()", "uniq(n)", "its query differs"],
    ["GROUP BY", "WHERE n > 0 GROUP BY", "its query differs"],
    ["TO daily", "ENGINE = Memory", "its target is none, not `daily`"],
    ["TO daily", "REFRESH EVERY 1 DAY APPEND TO daily", "its schedule is `REFRESH EVERY 1 DAY APPEND`, not none"],
    ["MATERIALIZED VIEW daily_mv TO daily", "VIEW daily_mv", "it is a view, not a materialized view"],
    [VIEW, "", "The server has no materialized view `daily_mv`"],
    [VIEW, `${VIEW}${VIEW.replace("daily_mv", "old_mv")}`, "the view `old_mv` runs on every insert into `events`"],
  ])("%s as %s", async ([written, deployed, message]) => {
    expect(await driftBetween(PIPELINE, PIPELINE.replace(written!, deployed!))).toEqual([
      expect.stringContaining(message!),
    ]);
  });

  test.for([
    ["select v from s where v > 1", "1", "2"],
    ["select v from s where k = 'a'", "'a'", "'A'"],
    ["select v from s where v > 1 and k = ''", "and", "or"],
    ["select v from s left join r using k", "left", "inner"],
    ["select e from s array join a as e", "array", "left array"],
    ["select v from s order by v limit 1", "limit", "desc limit"],
    ["select v::Int8 w from s", "Int8", "Int16"],
    ["select quantile(0.5)(v) q from s", "0.5", "0.9"],
    ["select count(v) n from s", "(v)", "(distinct v)"],
    ["select dictGet('d', 'c', k) c from s", "k)", "'x')"],
    ["select v from s settings join_use_nulls = 1", "= 1", "= 0"],
    ["select v from s where v in (select c from r)", "c from", "c + 1 from"],
  ])("%s, with %s as %s", async ([select, written, deployed]) => {
    expect(await driftBetween(viewOf(select!), viewOf(select!.replace(written!, deployed!)))).toEqual([
      expect.stringContaining("its query differs"),
    ]);
  });

  test.for([
    ["3 DAY", "30 DAY", "its TTL is `at + toIntervalDay(30) WHERE n = 0`, not `at + INTERVAL 3 DAY WHERE n = 0`"],
    [" WHERE n = 0", "", "its TTL is `at + toIntervalDay(3)`, not"],
    [" TTL at + INTERVAL 3 DAY WHERE n = 0", "", "its TTL is none, not"],
    ["DEFAULT 1", "DEFAULT 2", "the default of `n` is `2`, not `1`"],
    ["n + 1", "n + 2", "the MATERIALIZED expression of `m` is `n + 2`, not `n + 1`"],
  ])("a table with %s as %s", async ([written, deployed, message]) => {
    const table = `CREATE TABLE t (at DateTime, n UInt8 DEFAULT 1, m UInt16 MATERIALIZED n + 1)
ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 3 DAY WHERE n = 0;`;
    expect(await driftBetween(table, table.replace(written!, deployed!))).toEqual([expect.stringContaining(message!)]);
  });

  test("a view that reads a table of the same name in another database", async () => {
    await server.database("staging", SOURCE);
    const drifts = await driftBetween(PIPELINE, PIPELINE.replace("FROM events", "FROM staging.events"));
    await server.run("DROP DATABASE staging");
    expect(drifts).toEqual([expect.stringContaining("its source is `staging.events`, not `events`")]);
  });
});

test("of two copies of a schema only the one that fits is compared, and one for another server is not", async () => {
  const files = {
    "clustered/001_init.sql": PIPELINE.replaceAll(/(\w*MergeTree)/g, "Replicated$1"),
    "single/001_init.sql": PIPELINE,
    "billing/001_init.sql": "CREATE TABLE invoices (id UInt64) ENGINE = MergeTree ORDER BY id;",
  };
  expect(await driftBetween(files, PIPELINE)).toEqual([]);
  expect(await driftBetween(files, SOURCE + TARGET)).toEqual([expect.stringContaining("no materialized view")]);
});

test.for([
  ["OFFSET 2 HOUR", "OFFSET 3 HOUR", 1],
  ["", "OFFSET 3 HOUR", 1],
  ["OFFSET 2 HOUR", "", 1],
  ["OFFSET 90 MINUTE", "OFFSET 1 HOUR 30 MINUTE", 0],
  ["", "OFFSET 0 MINUTE", 0],
  ["OFFSET ${HOURS} HOUR", "OFFSET 3 HOUR", 0],
  ["${OFFSET}", "OFFSET 3 HOUR", 0],
] as const)(
  "a refresh with `%s` in the files and `%s` on the server has %i drifts",
  async ([own, deployed, drifts]) => {
    const script = (offset: string): string =>
      `${SOURCE}CREATE MATERIALIZED VIEW v REFRESH EVERY 1 DAY ${offset} ENGINE = Memory EMPTY AS SELECT n FROM events;`;
    expect(await driftBetween(script(own), script(deployed))).toEqual(
      Array(drifts).fill(expect.stringContaining("its schedule is")),
    );
  },
);

test("the differences that are changes, applied, end the drift", async () => {
  const table = (columns: string) => `CREATE TABLE t (k String, ${columns}) ENGINE = MergeTree ORDER BY k;\n`;
  const view = (query: string) => `CREATE MATERIALIZED VIEW v TO t AS ${query};`;
  const files = {
    "schema.clickhouse.sql":
      SOURCE + table("a UInt64, `index` UInt8 MATERIALIZED a + 1") + view("SELECT url AS k, n AS a FROM events"),
  };
  const run = await server.database(
    "mended",
    SOURCE + table("a UInt8, old Date") + view("SELECT url AS k FROM events"),
  );
  const drifts = async () => (await checkLive(server.url, files, { database: "mended" })).live!.drifts;
  const changes = (await drifts()).map((drift) =>
    alter(
      subjectOf(drift.object, "default"),
      ...(drift.kind === "changed" ? (drift.differences as TableChange[]) : []),
    ),
  );
  expect(changes).toHaveLength(2);
  await run(printChanges(changes, { version: undefined }));
  expect(await drifts()).toEqual([]);
});
