// A pass covers what it seems to and names the rest, and a finding is never the rehearsal's own doing.
import { describe, expect, test } from "vitest";
import { said, useRig } from "./rig";

const rig = useRig();

const SOURCE = `CREATE TABLE src (at DateTime, ms Int64, k String, tz String, v UInt32, until Date) ENGINE = MergeTree ORDER BY at;
CREATE TABLE users (k String, zone String, joined DateTime) ENGINE = MergeTree ORDER BY k;
`;
const DAILY = "SELECT k, toDate(at) AS day, sum(v) AS x FROM src GROUP BY k, day";
const DAYS = "(k String, day Date, x UInt64) ENGINE = SummingMergeTree ORDER BY (k, day)";

function pipeline(target: string, query: string): string {
  return `${SOURCE}CREATE TABLE dst ${target};\nCREATE MATERIALIZED VIEW mv TO dst AS ${query};\n`;
}

/** The verdict, with all that a pass names as left out. */
async function verdictOn(files: string, version?: string): Promise<string> {
  const [outcome] = await rig.rehearse(files, { version });
  return outcome?.kind === "passed" ? ["passed", ...outcome.allowances].join(" ") : said(outcome);
}

test("a pass names the output that a later ALTER left with no column", async () => {
  const files = `${pipeline("(k String, v UInt32) ENGINE = MergeTree ORDER BY k", "SELECT k, v FROM src")}ALTER TABLE dst DROP COLUMN v;`;
  expect(await verdictOn(files)).toContain("`dst` has no column for `v`, which is thrown away.");
});

describe("a TTL", () => {
  // prettier-ignore
  test.for<[string, string, string, RegExp]>([
    ["of days on a day", `${DAYS} TTL day + INTERVAL 1 DAY`, DAILY, /^passed$/],
    ["on the time of the insert", "(k String, seen DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY k TTL seen + INTERVAL 1 HOUR",
      "SELECT k FROM src WHERE at >= '2031-01-01'", /^passed$/],
    ["behind a filter on the clock", `${DAYS} TTL day + INTERVAL 2 DAY`, DAILY.replace("GROUP", "WHERE at > now() - 60 GROUP"), /^passed Made-up times on both sides/],
    ["behind a filter on old times", `${DAYS} TTL day + INTERVAL 2 DAY`, DAILY.replace("GROUP", "WHERE at < '2015-01-01' GROUP"), /^passed Made-up times on both sides/],
    ["on a month's number", "(m UInt32, x UInt64) ENGINE = SummingMergeTree ORDER BY m TTL toDate(m) + INTERVAL 3 YEAR",
      "SELECT toYYYYMM(at) AS m, sum(v) AS x FROM src GROUP BY m", /^differs: The TTL of `dst` gives 1973-01-03 .* deletes rows at once\.$/],
    ["on a column that nothing fills", "(k String, day Date) ENGINE = MergeTree ORDER BY k TTL day + INTERVAL 1 YEAR", "SELECT k FROM src", /^differs: .* gives 1971-01-01/],
    ["that is shorter than its period", `${DAYS} TTL day + INTERVAL 14 DAY`, DAILY.replace("toDate", "toStartOfMonth"), /^differs: .* gives 2023-12-15/],
    ["that overflows", "(at DateTime) ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 100 YEAR", "SELECT at FROM src", /^differs: .* gives 19\d\d/],
    ["of a column", "(k String, day Date, v UInt32 TTL day + INTERVAL 1 DAY) ENGINE = MergeTree ORDER BY k", "SELECT k, v FROM src", /^differs: The TTL of `dst.v`/],
    ["that ClickHouse refuses", `${DAYS} TTL day + INTERVAL 1 DAY GROUP BY day SET x = sum(x)`, DAILY, /^fails: ClickHouse refuses the TTL of `dst`: .*BAD_TTL_EXPRESSION/],
    ["that rolls up", `${DAYS} TTL day + INTERVAL 1 DAY GROUP BY k SET x = sum(x)`, DAILY, /^passed$/],
    ["that rolls a total away", `${DAYS} TTL day + INTERVAL 1 DAY GROUP BY k SET day = min(day)`, DAILY, /^differs: When the TTL of `dst` rolls old rows up, `sum\(x\)` goes/],
    ["that rolls up raw rows", "(k String, at DateTime, v UInt32) ENGINE = MergeTree ORDER BY k TTL at + INTERVAL 1 DAY GROUP BY k", "SELECT k, at, v FROM src", /^passed What the TTL's GROUP BY/],
    ["on text of its own format", "(at DateTime) ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 1 DAY",
      "SELECT parseDateTimeOrZero(k, '%d/%m/%Y') AS at FROM src", /^passed When the TTL .* is not tested/],
    ["on milliseconds in text", "(at DateTime) ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 1 DAY",
      "SELECT toDateTime(toUInt64(k) / 1000) AS at FROM src", /^passed When the TTL .* is not tested/],
    ["that moves rows", `${DAYS} TTL day + INTERVAL 1 DAY TO VOLUME 'cold', day + INTERVAL 1 YEAR`, DAILY, /^passed$/],
    ["on a number that may be a time", "(v UInt32) ENGINE = MergeTree ORDER BY v TTL toDateTime(v) + INTERVAL 1 DAY", "SELECT v FROM src", /^passed When the TTL .* is not tested/],
    ["that each row brings", "(until Date) ENGINE = MergeTree ORDER BY until TTL until", "SELECT until FROM src", /^passed When the TTL .* is not tested/],
    ["with a placeholder", `${DAYS} TTL day + INTERVAL \${DAYS} DAY`, DAILY, /^passed .*TTL.* is not tested/],
  ])("%s", async ([, target, query, verdict]) => {
    expect(await verdictOn(pipeline(target, query))).toMatch(verdict);
  });

  test("and a default follow a renamed column", async () => {
    const target = `(old Date, y UInt16 DEFAULT toYear(old), k String) ENGINE = MergeTree ORDER BY k TTL old + INTERVAL 1 DAY;
ALTER TABLE dst RENAME COLUMN old TO day`;
    expect(await verdictOn(pipeline(target, "SELECT k, toDate(at) AS day FROM src"))).toBe("passed");
  });

  test("that needs a setting is taken where the files give it", async () => {
    const target = `${DAYS};\nALTER TABLE dst MODIFY TTL now() + INTERVAL 1 DAY`;
    expect(await verdictOn(pipeline(target, DAILY))).toMatch(/^fails: ClickHouse refuses the TTL/);
    expect(await verdictOn(pipeline(`${target} SETTINGS allow_suspicious_ttl_expressions = 1`, DAILY))).toBe("passed");
  });

  test("that could reach out is not sent", async () => {
    const verdict = await verdictOn(pipeline(`${DAYS} TTL day + length(file('rows.csv'))`, DAILY));
    expect(verdict).toContain("The TTL of `dst` is not tested: it uses `file()`");
    expect(rig.sent.join()).not.toContain("rows.csv");
  });
});

describe("partitions", () => {
  const partitioned = (key: string): string =>
    pipeline(`(at DateTime, k String) ENGINE = MergeTree PARTITION BY ${key} ORDER BY at`, "SELECT at, k FROM src");

  test("by the second fail an insert, unless the files lift the limit", async () => {
    expect(await verdictOn(partitioned("at"))).toMatch(
      /^fails: An insert into `src` .*Too many partitions.*\(TOO_MANY_PARTS\)\.$/,
    );
    expect(await verdictOn(`SET max_partitions_per_insert_block = 0;\n${partitioned("at")}`)).toBe("passed");
  });

  test("are limited for the user's rows, but not for made-up ones that lie days apart", async () => {
    const files = `SET max_partitions_per_insert_block = 2;\n${pipeline(DAYS.replace("ORDER", "PARTITION BY day ORDER"), DAILY)}`;
    expect(await verdictOn(files)).toBe("passed");
    const text = `at,k,v\n${Array.from({ length: 9 }, (_, day) => `2024-03-1${day} 10:00:00,a,1\n`).join("")}`;
    const [outcome] = await rig.rehearse(files, { rows: [{ name: "rows.csv", format: "CSVWithNames", text }] });
    expect(said(outcome)).toMatch(/^fails: .*Too many partitions/);
  });

  test("by a value of unknown spread are named", async () => {
    expect(await verdictOn(partitioned("k"))).toMatch(
      /^passed An insert may write 100 partitions. Whether your values of `k`/,
    );
  });
});

test("a SimpleAggregateFunction in the key is refused, unless the files or the version allow it", async () => {
  const files = pipeline(
    "(k String, x SimpleAggregateFunction(max, UInt32)) ENGINE = MergeTree ORDER BY (k, x)",
    "SELECT k, v AS x FROM src",
  );
  expect(await verdictOn(files)).toMatch(
    /^fails: ClickHouse refuses to create `dst`: .*DATA_TYPE_CANNOT_BE_USED_IN_KEY/,
  );
  expect(await verdictOn(`SET allow_suspicious_primary_key = 1;\n${files}`)).toBe("passed");
  expect(await verdictOn(files, "24.2")).toBe("passed");
  expect(await verdictOn(files, "24.3")).toMatch(/^fails/);
});

test.for([
  ["a week", "toDayOfWeek(at)", "toDate(at)", ""],
  ["a month", "toDayOfMonth(at)", "toDate(at)", ""],
  ["a year", "formatDateTime(at, '%m-%d')", "toDate(at)", ""],
  ["New Year inside a week", "toMonday(at)", "toYear(at)", ""],
  ["a month's end after a cutoff", "toMonday(at)", "toStartOfMonth(at)", "WHERE at >= '2026-02-03'"],
])("made-up rows cross %s", async ([, key, other, filter]) => {
  const query = `SELECT toString(${key}) AS a, toString(${other}) AS b, sum(v) AS x FROM src ${filter} GROUP BY a, b`;
  const target = "(a String, b String, x UInt64) ENGINE = SummingMergeTree ORDER BY a";
  expect(await verdictOn(pipeline(target, query))).toMatch(/^differs/);
});

describe("a time zone", () => {
  const TEXTS = "(t String) ENGINE = MergeTree ORDER BY t";

  test.for([
    "SELECT toString(at, tz) AS t FROM src",
    "SELECT formatDateTime(at, '%F', if(tz = '', 'UTC', tz)) AS t FROM src",
    "SELECT toString(at, JSONExtractString(k, 'zone')) AS t FROM src",
    "SELECT toString(at, zone) AS t FROM src LEFT JOIN users USING k",
  ])("is made up for %s", async (query) => {
    expect(await verdictOn(pipeline(TEXTS, query))).toMatch(/^passed/);
  });

  test.for([
    "SELECT toString(at, extract(k, 'zone=(.*)')) AS t FROM src",
    "SELECT toString(toDate(at, '${ZONE}')) AS t FROM src",
    "SELECT toString(toDate(at, '{{ env_var(\"ZONE\") }}')) AS t FROM src",
  ])("that chmv could not make up is not the user's fault in %s", async (query) => {
    expect(await verdictOn(pipeline(TEXTS, query))).toMatch(/^not-rehearsed/);
  });

  test("is made up for a dictionary", async () => {
    const zones =
      "CREATE DICTIONARY zones (k String, zone String) PRIMARY KEY k SOURCE(NULL()) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0);";
    const files = zones + pipeline(TEXTS, "SELECT toString(at, dictGet(zones, 'zone', k)) AS t FROM src");
    expect(await verdictOn(files)).toMatch(/^passed/);
  });

  test("that a made-up table lacks for the user's keys is not their fault, though their own values are", async () => {
    const rows = [{ name: "src.csv", format: "CSVWithNames" as const, text: "at,k\n2024-03-04 10:00:00,ann\n" }];
    const run = async (item: string) =>
      said((await rig.rehearse(pipeline(TEXTS, `SELECT ${item} AS t FROM src LEFT JOIN users USING k`), { rows }))[0]);
    expect(await run("toString(at, zone)")).toMatch(/^not-rehearsed: .* made up for what the view looks up/);
    expect(await run("toString(toUInt8(k))")).toMatch(/^fails/);
  });

  test("that does not exist is", async () => {
    expect(await verdictOn(pipeline(TEXTS, "SELECT toString(at, 'Europe/Atlantis') AS t FROM src"))).toMatch(/^fails/);
  });
});

test.for(["sumState(v)", "sumState(untuple((v, )))"])(
  "a target made EMPTY AS SELECT %s is built with its later changes",
  async (state) => {
    const target = `ENGINE = AggregatingMergeTree ORDER BY k EMPTY AS SELECT k, ${state} AS x, 1 AS gone FROM src GROUP BY k;
ALTER TABLE dst ADD COLUMN tz String, MODIFY ORDER BY (k, tz);
ALTER TABLE dst DROP COLUMN gone, ADD COLUMN size UInt64 ALIAS length(tz)`;
    expect(await verdictOn(pipeline(target, `SELECT k, tz, ${state} AS x FROM src GROUP BY k, tz`))).toBe("passed");
  },
);

test.for(["sum(v) AS x, ", ""])("a missing alias shows the lost column, after `%s`", async (other) => {
  const target = `(k String, ${other && "x UInt64, "}hits UInt64) ENGINE = SummingMergeTree ORDER BY k`;
  const [outcome] = await rig.rehearse(pipeline(target, `SELECT k, ${other}count() FROM src GROUP BY k`), {
    version: "24.8",
  });
  if (outcome?.kind !== "differs") throw new Error(said(outcome));
  const { expected, actual } = outcome.evidence;
  const last = other ? 2 : 1;
  expect([expected!.columns[last], actual!.columns[last]]).toEqual(["count()", "hits"]);
  expect(expected!.rows[0]).toMatchObject({ differing: [last] });
  expect(Number(expected!.rows[0]!.cells[last])).toBeGreaterThan(0);
  // A summing table deletes a row whose totals are all 0.
  expect(actual!.rows[0]?.cells[last]).toBe(other ? "0" : undefined);
});

test("a PRIMARY KEY that is no prefix of the sorting key is refused", async () => {
  expect(await verdictOn(pipeline(`${DAYS} PRIMARY KEY day`, DAILY))).toMatch(/^fails: .*must be a prefix/);
  expect(await verdictOn(pipeline(`${DAYS} PRIMARY KEY k`, DAILY))).toBe("passed");
});

test("a pass names what was left out", async () => {
  const target = `(k String, n LowCardinality(UInt8), INDEX i k TYPE minmax, CONSTRAINT c CHECK k != 'a')
ENGINE = ReplicatedMergeTree ORDER BY k`;
  const query = "SELECT k FROM src WHERE k IN (SELECT k FROM users) SETTINGS max_rows_to_read = 1";
  const [outcome] = await rig.rehearse(
    `${pipeline(target, query)}CREATE MATERIALIZED VIEW other TO dst AS SELECT k FROM users;`,
  );
  expect(outcome).toMatchObject({
    allowances: [
      "The view does not fill `n`.",
      "It ran alone, though `dst` is also written by `other`.",
      "The rows of `users` were there first, and did not change.",
      "Left out of `dst`: the index `i` and the constraint `c`.",
      "Left out of the query's settings: `max_rows_to_read`.",
      "The type of `n` may need an `allow_suspicious_…` setting, which was switched on.",
      "`dst` ran as one plain table, with no replicas, shards or buffers.",
    ],
  });
});
