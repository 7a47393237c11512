import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { renameColumn, type Renaming } from "../../server/src/plan/rename-column";
import { END } from "../../server/src/replay/timeline";
import { writeRenaming } from "../../server/src/service/writing/rename-and-retire";
import { printChanges } from "../../server/src/sql/print";
import { expectClean, onEngine, taking } from "../generate/rig";
import { ClickHouse, freePorts } from "../live/rig/server";
import { diagnosticsOf, migrationOf, withAllFixes } from "../support/workspace";
import { expectNoNewFindings, find, projectOf, underWriters, withoutWaits } from "./pipeline-rig";

/** `spec` is the table, the old name and the new one. */
function write(sql: string, spec: string, inserts?: Renaming["inserts"]) {
  const [table, from, to] = spec.split(" ") as [string, string, string];
  const { object, schema, placement } = find(sql, table);
  return writeRenaming(object, schema, placement, { from, to, inserts });
}

function source(engine = "MergeTree ORDER BY id", amount = "UInt32"): string {
  return `CREATE TABLE src (id UInt32, amount ${amount}, kind UInt8) ENGINE = ${engine};\n`;
}

const CASCADE = `CREATE TABLE mid (kind UInt8, total UInt64, ids AggregateFunction(uniqExact, UInt32)) ENGINE = SummingMergeTree ORDER BY kind;
CREATE MATERIALIZED VIEW mid_mv TO mid AS SELECT kind, sum(amount) AS total, uniqExactState(id) AS ids FROM src WHERE amount > 0 GROUP BY kind HAVING total > 0;
CREATE TABLE last (odd UInt8, total UInt64) ENGINE = SummingMergeTree ORDER BY odd;
CREATE MATERIALIZED VIEW last_mv TO last AS SELECT kind % 2 AS odd, sum(total) AS total FROM mid GROUP BY odd;
`;
const COPY = "CREATE TABLE copy (id UInt32, amount UInt32, kind UInt8) ENGINE = MergeTree ORDER BY id;\n";
const copyOf = (query: string): string => `${COPY}CREATE MATERIALIZED VIEW copy_mv TO copy AS ${query};\n`;
const RATES = `CREATE TABLE rates (code UInt8, kind UInt8, rate UInt32) ENGINE = MergeTree ORDER BY code;
INSERT INTO rates SELECT number, number, 10 + number FROM numbers(3);
`;
const TOTALS = "SELECT odd, sum(total) FROM last GROUP BY odd";

const byPosition = (id: number) => `INSERT INTO src VALUES (${id}, ${id * 7}, ${id % 3})`;
const bySelect = (id: number) => `INSERT INTO src SELECT ${id}, ${id * 7}, ${id % 3}`;
const json = (id: number) => `FORMAT JSONEachRow {"id": ${id}, "amount": ${id * 7}, "kind": ${id % 3}}`;
const byList = (id: number) => `INSERT INTO src (kind, amount, id) VALUES (${id % 3}, ${id * 7}, ${id})`;
const byListedFields = (id: number) => `INSERT INTO src (id, amount, kind) ${json(id)}`;
const byFields = (id: number) => `INSERT INTO src ${json(id)}`;
const withoutIt = (id: number) => `INSERT INTO src (id, kind) VALUES (${id}, ${id % 3})`;

interface Case {
  readonly sql: string;
  readonly rename: string;
  /** `$` stands for the column's name. Each gives the same rows as it does where nothing is renamed. */
  readonly reads: readonly string[];
  readonly inserts?: Renaming["inserts"];
  readonly styles?: readonly ((id: number) => string)[];
}

const CASES: Record<string, Case> = {
  "a source's, with a DEFAULT, a codec and columns that use it": {
    sql: `${source(undefined, "UInt32 DEFAULT id + 1 COMMENT 'it''s' CODEC(ZSTD(2))")}${CASCADE}
ALTER TABLE src ADD COLUMN twice UInt64 MATERIALIZED amount * 2, ADD COLUMN more UInt64 ALIAS amount + 1;\n`,
    rename: "src amount price",
    reads: ["SELECT id, $, twice, more FROM src", TOTALS],
  },
  "a Null table's, under `*`": {
    sql: source("Null") + copyOf("SELECT * FROM src"),
    rename: "src amount price",
    reads: ["SELECT * FROM copy"],
  },
  "a source's, for programs that insert by field name": {
    sql: source() + copyOf("SELECT * FROM src"),
    rename: "src amount price",
    inserts: "by-name",
    styles: [byList, byFields, withoutIt],
    reads: ["SELECT id, $ FROM src", "SELECT * FROM copy"],
  },
  "one in the middle of a cascade": {
    sql: source() + CASCADE,
    rename: "mid total amount",
    reads: ["SELECT kind, sum($) FROM mid GROUP BY kind", TOTALS],
  },
  "a state": { sql: source() + CASCADE, rename: "mid ids users", reads: ["SELECT uniqExactMerge($) FROM mid"] },
  "a target's that `*` fills": {
    sql: source() + copyOf("SELECT * FROM src"),
    rename: "copy amount price",
    reads: ["SELECT id, $ FROM copy"],
  },
  "a joined table's": {
    sql:
      source() +
      RATES +
      copyOf("SELECT id, rate * s.amount AS amount, s.kind AS kind FROM src AS s JOIN rates ON s.kind = code"),
    rename: "rates rate amount",
    reads: ["SELECT * FROM copy", "SELECT code, $ FROM rates"],
  },
  "one in USING": {
    sql: source() + RATES + copyOf("SELECT id, rate AS amount, kind FROM src JOIN rates USING (kind)"),
    rename: "src kind sort",
    reads: ["SELECT * FROM copy"],
  },
  "one whose new name is an alias already": {
    sql:
      source() +
      copyOf("WITH amount + 1 AS price SELECT id, price + amount AS amount, kind FROM (SELECT * FROM src)") +
      "CREATE VIEW dear AS SELECT id, amount * 2 AS price FROM src WHERE amount > 14;\n",
    rename: "src amount price",
    reads: ["SELECT * FROM copy", "SELECT * FROM dear"],
  },
  "one that plain views read": {
    sql: `${source("ReplacingMergeTree ORDER BY id")}CREATE VIEW everything AS SELECT * FROM src FINAL;
CREATE VIEW sums AS SELECT kind, sum(amount) FROM src GROUP BY kind;
CREATE VIEW above AS SELECT id, amount FROM everything;\n`,
    rename: "src amount price",
    reads: ["SELECT * FROM everything", "SELECT `sum(amount)` FROM sums", "SELECT * FROM above"],
  },
  "one that was renamed before": {
    sql: `${source(undefined, "UInt32 EPHEMERAL, cost UInt32 DEFAULT amount")}${copyOf("SELECT id, cost AS amount, kind FROM src")}`,
    rename: "src cost price",
    reads: ["SELECT id, $ FROM src", "SELECT * FROM copy"],
  },
  "an array in ARRAY JOIN, and under its subcolumn": {
    sql: `${source(undefined, "UInt32, parts Array(UInt32) DEFAULT [amount, 1]")}${copyOf("SELECT id, parts AS amount, kind FROM src ARRAY JOIN parts")}
CREATE VIEW sizes AS SELECT id, parts.size0 AS size FROM src UNION ALL SELECT id, length(src.parts) FROM src;\n`,
    rename: "src parts pieces",
    styles: [byList],
    reads: ["SELECT * FROM sizes", "SELECT * FROM copy"],
  },
  "an ALIAS": {
    sql: `${source(undefined, "UInt32, twice UInt32 ALIAS amount * 2")}CREATE VIEW v AS SELECT id, twice FROM src COMMENT 'kept';\n`,
    rename: "src twice doubled",
    styles: [byPosition],
    reads: [
      "SELECT id, $ FROM src",
      "SELECT * FROM v",
      "SELECT comment FROM system.tables WHERE database = currentDatabase() AND name = 'v'",
    ],
  },
  "a MATERIALIZED one": {
    sql: `${source()}ALTER TABLE src ADD COLUMN twice UInt32 MATERIALIZED amount * 2;\n${copyOf("SELECT id, twice AS amount, kind FROM src")}`,
    rename: "src twice doubled",
    reads: ["SELECT id, $ FROM src", "SELECT * FROM copy"],
  },
};

describe("with inserts of every style after each statement", () => {
  test.each(Object.entries(CASES))("renames %s", (_, { sql, rename, reads, inserts, styles }) => {
    const [table, from, to] = rename.split(" ") as [string, string, string];
    const writing = write(sql, rename, inserts);
    onEngine((engine) => {
      let id = 0;
      const inBoth = (script: string) => engine.run("USE same", script, "USE test", script);
      const insert = () =>
        inBoth(
          (styles ?? [byPosition, byList, byListedFields, withoutIt]).map((style) => `${style(++id)};\n`).join(""),
        );
      engine.run("CREATE DATABASE same");
      inBoth(sql);
      insert();
      for (const statement of withoutWaits(writing.sql)) {
        engine.run(statement);
        insert();
      }
      engine.run(`DETACH TABLE ${table}`, `ATTACH TABLE ${table}`);
      if (engine.query(`SHOW CREATE ${table}`).includes("MergeTree"))
        engine.run(`ALTER TABLE ${table} REWRITE PARTS SETTINGS mutations_sync = 2`);
      const rows = (database: string, name: string) => {
        engine.run(`USE ${database}`);
        return reads.map((read) => engine.query(read.replace("$", name)).split("\n").sort());
      };
      expect(rows("test", to), writing.sql).toEqual(rows("same", from));
    });
    expectNoNewFindings(sql, writing);
  });

  test("refuses a name that a lambda's parameter would hide", () => {
    const sql = source(undefined, "UInt32, more Array(UInt64) DEFAULT arrayMap(x -> x + amount, [1])");
    expect(() => write(sql, "src amount x")).toThrow("has a parameter `x` that would hide the new name");
    expect(write(sql, "src amount y").sql).toContain("x -> x + y");
  });

  test("takes the new name, keeps the column's place and codec, and lets the old name go as its comment says", () => {
    const sql = source(undefined, "UInt32 DEFAULT id + 1 CODEC(ZSTD(2))") + CASCADE;
    const written = write(sql, "src amount price").sql;
    const [, ...later] = /can run (MODIFY.*), then (MODIFY.*) so that its files go too, then (DROP COLUMN \w+)/.exec(
      written.replaceAll("\n-- ", " "),
    )!;
    onEngine((engine) => {
      engine.run(sql, ...withoutWaits(written), `INSERT INTO src FORMAT JSONEachRow {"id": 1, "price": 5}`);
      engine.run(...later.map((action) => `ALTER TABLE src ${action}`), withoutIt(2));
      expect(engine.result("SELECT * FROM src")).toEqual([
        "id UInt32",
        "price UInt32",
        "kind UInt8",
        "",
        "1\t5\t0",
        "2\t3\t2",
      ]);
      expect(engine.query("SHOW CREATE src")).toContain("`price` UInt32 DEFAULT id + 1 CODEC(ZSTD(2))");
    });
  });

  test("moves indexes, constraints and the TTL to the new name, and leaves no file of the old one", () => {
    const sql = `${source()}CREATE TABLE copy
(id UInt32, first UInt32, INDEX near (first, id) TYPE minmax GRANULARITY 2, CONSTRAINT small CHECK first < 9000)
ENGINE = MergeTree ORDER BY id TTL toDate('2100-01-01') + first DELETE WHERE first > 1 SETTINGS min_bytes_for_wide_part = 0;
ALTER TABLE copy RENAME COLUMN first TO amount;
CREATE MATERIALIZED VIEW copy_mv TO copy AS SELECT id, amount FROM src;\n`;
    onEngine((engine) => {
      let id = 0;
      engine.run(sql);
      const before = engine.query("SHOW CREATE copy");
      for (const statement of withoutWaits(write(sql, "copy amount price").sql))
        engine.run(byPosition(++id), statement);
      expect(engine.query("SHOW CREATE copy")).toBe(before.replaceAll("amount", "price"));
      expect(engine.query("SELECT count() FROM copy WHERE price = id * 7")).toBe(`${id}\n`);
      const files = "SELECT count() FROM system.parts_columns WHERE active AND table = 'copy' AND column = 'amount'";
      expect(engine.query(files)).toBe("0\n");
    });
  });

  test("is undone where only views write the column", () => {
    const sql = source() + CASCADE;
    const { object, schema } = find(sql, "mid");
    const { up, down } = renameColumn(
      object,
      { from: "total", to: "sum" },
      { schema, moment: END, database: "default" },
    );
    onEngine((engine) => {
      let id = 0;
      engine.run(sql);
      const before = engine.query("DESCRIBE mid");
      for (const statement of withoutWaits(printChanges([...up, ...down!], schema.server)))
        engine.run(statement, byPosition(++id));
      expect(engine.query("DESCRIBE mid")).toBe(before);
      for (const table of ["mid", "last"])
        expect(engine.query(`SELECT sum(total) FROM ${table}`)).toBe(engine.query("SELECT sum(amount) FROM src"));
    });
  });
});

test.each([
  [source(), "src id key", /sorting key.*key ALIAS id/],
  [source("ReplacingMergeTree(amount) ORDER BY id"), "src amount price", /in the engine/],
  [source(), "src amont price", /Did you mean `amount`/],
  [source(), "src amount kind", /has a column `kind` already/],
  [source(), "src amount a;b", /semicolon/],
  [source("Kafka"), "src amount price", /Kafka table/],
  [
    source("MergeTree ORDER BY id TTL toDate(id) GROUP BY id SET amount = sum(amount)"),
    "src amount price",
    /TTL with GROUP BY/,
  ],
  [
    `${source()}ALTER TABLE src ADD PROJECTION p (SELECT kind, sum(amount) GROUP BY kind);`,
    "src amount price",
    /projection `p`/,
  ],
  [source() + CASCADE, "mid_mv total sum", /Name its target, `mid`/],
  [
    `${source()}CREATE TABLE front AS src ENGINE = Buffer(default, src, 1, 1, 1, 1, 1, 1, 1);`,
    "src amount price",
    /Buffer table/,
  ],
  [
    `${source()}CREATE TABLE front AS src ENGINE = Distributed(pair, default, src, amount);`,
    "src amount price",
    /sharding key/,
  ],
  [
    `${source()}CREATE DICTIONARY d (id UInt32, amount UInt32) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'src')) LAYOUT(HASHED()) LIFETIME(1);`,
    "src amount price",
    /dictionary `d`/,
  ],
  [`${source() + CASCADE}CREATE VIEW v AS SELECT total FROM mid_mv;`, "mid total sum", /under the name of a view/],
])("refuses, and says why: %#", (sql, spec, reason) => {
  expect(() => write(sql, spec)).toThrow(reason);
});

test("names the cluster in each statement, and waits for each replica", () => {
  const sql = (source("ReplicatedMergeTree ORDER BY id") + copyOf("SELECT id, amount FROM src")).replace(
    /^(CREATE \D*? (?:src|copy|copy_mv)) /gm,
    "$1 ON CLUSTER pair ",
  );
  const alters = withoutWaits(write(sql, "src amount price").sql).filter((each) => each.includes("ALTER TABLE"));
  expect(alters).toHaveLength(4);
  for (const each of alters) expect(each).toMatch(/ON CLUSTER pair (MODIFY QUERY|.*_sync = 2$)/);
});

describe("a RENAME COLUMN in a migration", () => {
  const FILE = "migrations/002_later.up.sql";
  const sql = source() + copyOf("SELECT id, amount, kind FROM src");
  const project = (renames: string) => ({ ...projectOf(sql), [FILE]: renames });

  test.each([
    "ALTER TABLE src RENAME COLUMN amount TO price;\nALTER TABLE copy RENAME COLUMN amount TO price;\n",
    "ALTER TABLE copy RENAME COLUMN amount TO price, COMMENT COLUMN id 'x';\nALTER TABLE src RENAME COLUMN amount TO price;\n",
  ])("is replaced by the fix with steps between which inserts work: %#", (renames) => {
    const fixed = withAllFixes(project(renames));
    expect(fixed[FILE]).not.toMatch(/^ALTER.*RENAME COLUMN/m);
    onEngine((engine) => {
      let id = 0;
      engine.run(sql);
      for (const statement of withoutWaits(fixed[FILE]!)) engine.run(statement, byList(++id));
      expect(engine.query("SELECT count() FROM copy WHERE price = id * 7")).toBe(`${id}\n`);
    });
  });

  test("that has been applied is cured by MODIFY QUERY, with a word on the missed rows", () => {
    const files = {
      ...project("ALTER TABLE src RENAME COLUMN amount TO price;\n"),
      "migrations/003_x.up.sql": "SELECT 1;",
    };
    const finding = diagnosticsOf(files).find(({ rule }) => rule === "breaks-view")!;
    expect(migrationOf(finding.fixes()[0]!, finding, files)).toMatch(
      /^-- [^]*repair[^]*\nALTER TABLE copy_mv MODIFY QUERY\nSELECT id, price AS amount/,
    );
  });

  test("gets the steps as an offer, though no view reads the column", async () => {
    const files = { ...projectOf(source()), [FILE]: "ALTER TABLE src RENAME COLUMN amount TO price;\n" };
    const after = await taking("Rename `amount` in steps", files, FILE, "RENAME");
    expect(after[FILE]).toContain("MODIFY COLUMN amount UInt32 EPHEMERAL, MODIFY COLUMN price DEFAULT amount");
    expectClean(after);
  });
});

describe("on a server", () => {
  let server: ClickHouse;
  beforeAll(async () => {
    const ports = await freePorts();
    server = await ClickHouse.start({ ports, cluster: [ports] });
  });
  afterAll(() => server.stop());

  /** It has read the table's columns long before it writes. */
  const slowly = (id: number) => `${bySelect(id)} + sleep(0.15)`;
  const expected = (sent: number) => `${(7 * sent * (sent + 1)) / 2}`;

  test("RENAME COLUMN loses the value of an insert that is running", async () => {
    const run = await server.database("plain", source());
    const insert = fetch(`${server.url}/?database=plain`, { method: "POST", body: `${bySelect(1)} + sleep(1.5)` });
    await expect
      .poll(() => run("SELECT count() FROM system.processes WHERE query_kind = 'Insert' AND elapsed > 0.3"))
      .toBe("1");
    await run("ALTER TABLE src RENAME COLUMN amount TO price");
    expect((await insert).ok).toBe(true);
    expect(await run("SELECT id, price FROM src")).toBe("1\t0");
  });

  test.each([
    ["src amount price", ["sum(price) FROM src", "sum(total) FROM mid"]],
    ["mid total price", ["sum(amount) FROM src", "sum(price) FROM mid"]],
  ])("%s, under three writers", async (spec, sums) => {
    const database = spec.split(" ")[0]!;
    const sql = source() + CASCADE + copyOf("SELECT * FROM src");
    const run = await server.database(database, sql);
    const sent = await underWriters(server, database, [byPosition, byListedFields, slowly], write(sql, spec).sql);
    for (const sum of [...sums, "sum(total) FROM last", "sum(amount) FROM copy"])
      expect(await run(`SELECT ${sum}`), sum).toBe(expected(sent));
  });

  test("behind a Distributed table, with a refreshable view that reads it and one whose target is renamed", async () => {
    const sql = `${source() + CASCADE}CREATE TABLE front AS src ENGINE = Distributed(pair, currentDatabase(), src, id);
CREATE TABLE snapshot (n UInt8, total UInt64) ENGINE = MergeTree ORDER BY n;
CREATE MATERIALIZED VIEW snapshot_mv REFRESH EVERY 1 SECOND TO snapshot AS SELECT 1 AS n, sum(amount) AS total FROM front;\n`;
    const run = await server.database("sharded", sql);
    const first = write(sql, "front amount price").sql;
    const second = write(`${sql}${first}\n`, "snapshot total price").sql;
    const writers = [byPosition, byList, slowly].map(
      (style) => (id: number) =>
        `${style(id).replace("src", "front")}`.replace(/ (VALUES|SELECT)/, " SETTINGS prefer_localhost_replica = 0 $1"),
    );
    const sent = await underWriters(server, "sharded", writers, `${first}\n${second}`);
    await run("SYSTEM FLUSH DISTRIBUTED front");
    for (const sum of ["sum(price) FROM front", "sum(total) FROM last", "price FROM snapshot"])
      await expect.poll(() => run(`SELECT ${sum}`)).toBe(expected(sent));
  });

  test("stops before any change if the log shows an insert whose value would be skipped", async () => {
    const sql = (source() + copyOf("SELECT * FROM src")).replaceAll("src", "hits").replaceAll("copy", "kept");
    const run = await server.database("logged", sql);
    await run(`${byFields(1).replace("src", "logged.`hits`")};\n${byList(2).replace("src", "kept")}`);
    for (const table of ["hits", "kept"]) {
      await expect(run(write(sql, `${table} amount price`).sql)).rejects.toThrow(/DB::Exception: Programs may need/);
      expect(await run(`DESCRIBE ${table}`)).not.toContain("price");
    }
  });
});
