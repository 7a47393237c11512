// A migration leaves the values that are stored, or it is refused.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { chmv } from "../cli/chmv";
import { IN_ATOMIC_DATABASE, statementsOf, withEngine } from "../support/engine";
import { Folder } from "../support/folder";

const [FIRST, SECOND] = ["migrations/1_a.up.sql", "migrations/2_b.up.sql"];
const SCHEMA = `CREATE TABLE calls (at DateTime, status UInt16, line UInt8) ENGINE = MergeTree ORDER BY at;
CREATE TABLE kept (at DateTime, line UInt8, note String DEFAULT '') ENGINE = MergeTree ORDER BY (at);
CREATE MATERIALIZED VIEW mv TO kept AS SELECT at, line FROM calls;\n`;
const ROW = "INSERT INTO calls (at, status, line) VALUES (now(), 200, 1);\n";
const NOTED = "ALTER TABLE kept UPDATE note = 'seen' WHERE line = 1 SETTINGS mutations_sync = 2;\n";
const NEW_KEY = ["BY (at)", "BY (line, at)"];

const onCalls = (...actions: string[]) => actions.map((action) => `ALTER TABLE calls ${action};\n`).join("");
const reading = (line: string) => `ALTER TABLE mv MODIFY QUERY SELECT at, ${line} AS line FROM calls;\n`;
const readded = (column: string) =>
  reading("toUInt8(0)") + onCalls("DROP COLUMN line", `ADD COLUMN ${column}`) + reading("line");
const project = (later: string, schema = SCHEMA) => new Folder({ [FIRST]: schema, [SECOND]: later }).commit();
const refilter = (folder: Folder, line = "line") =>
  chmv(folder, ["generate", "change", "mv", "--query", `SELECT at, ${line} AS line FROM calls WHERE status > 0`]);

/** Each pair is a text of an applied file, and what takes its place. */
function edit(folder: Folder, pairs: string[][], ...flags: string[]) {
  for (const path of [FIRST, SECOND])
    folder.write({ [path]: pairs.reduce((text, [old, fresh]) => text.replace(old, fresh), folder.read(path)) });
  return chmv(folder, ["generate", "edit", "--write", ...flags]);
}

/** What `probe` gives once the edit's migration has run. */
function afterEdit(schema: string, later: string, pairs: string[][], probe: string): string {
  const folder = project(later, schema);
  const { status, stderr } = edit(folder, pairs);
  expect(status, stderr).toBe(0);
  const up = folder.read(`migrations/${readdirSync(folder.at("migrations")).find((name) => /^3_.*up/.test(name))}`);
  return withEngine((run) => {
    for (const statement of statementsOf(IN_ATOMIC_DATABASE + schema + later + up)) run(statement);
    return run(probe).trim();
  });
}

test.each([
  ["CLEAR COLUMN", onCalls("CLEAR COLUMN line"), "no count in it shows which days"],
  ["a TTL", onCalls("MODIFY COLUMN line UInt8 TTL at + 1", "MODIFY COLUMN line REMOVE TTL"), "lacks values"],
  ["DROP and ADD", readded("line UInt8 DEFAULT 1"), "`line` in `calls` lacks values"],
  ["RENAME and ADD", onCalls("RENAME COLUMN line TO old", "ADD COLUMN line UInt8"), "`line` in `calls` lacks values"],
  ["an UPDATE of the target", NOTED, "gave `note` values that no view computes"],
  ["an UPDATE and a RENAME", `${NOTED}ALTER TABLE kept RENAME COLUMN note TO remark;\n`, "gave `remark` values"],
])("a rebuild is refused after %s", (_, later, refusal) => {
  expect(refilter(project(later))).toMatchObject({ status: 2, stderr: expect.stringContaining(refusal) });
});

test.each([
  ["another column was cleared", onCalls("CLEAR COLUMN status")],
  ["the new column is computed", readded("line UInt8 DEFAULT status")],
  ["an UPDATE has filled it again", onCalls("CLEAR COLUMN line", "UPDATE line = status WHERE 1")],
  ["the updated column is gone", `${NOTED}ALTER TABLE kept DROP COLUMN note;\n`],
  ["ADD COLUMN found it there", onCalls("ADD COLUMN IF NOT EXISTS line UInt8")],
])("a rebuild goes ahead where %s", (_, later) => {
  expect(refilter(project(later))).toMatchObject({ status: 0 });
});

test("history is not computed from a column that old rows lack", () => {
  const folder = project(onCalls("ADD COLUMN wire UInt8"));
  expect(refilter(folder, "wire").stderr).toContain("`wire` in `calls` lacks values from before `2_b.up.sql`");
  expect(refilter(folder, "toUInt8(line + wire)").status).toBe(0);
});

test("a column that was carried and then renamed replaces no other", () => {
  const folder = project("SELECT 1;");
  for (const command of ["column calls zone --type UInt8", "rename-column calls zone area --inserts by-position"])
    expect(chmv(folder, ["generate", ...command.split(" "), "--write"]).status).toBe(0);
  expect(refilter(folder, "area AS zone, line")).toMatchObject({ status: 0 });
});

test("a copy of the table or of the column does not end those refusals", () => {
  const updated = project(NOTED);
  expect(edit(updated, [NEW_KEY]).status).toBe(0);
  expect(refilter(updated).stderr).toContain("gave `note` values");

  const cleared = project(onCalls("CLEAR COLUMN line"));
  expect(edit(cleared, [NEW_KEY]).status).toBe(0);
  const rename = ["generate", "rename-column", "calls", "line", "wire", "--inserts", "by-position", "--write"];
  expect(chmv(cleared, rename).status).toBe(0);
  expect(refilter(cleared, "wire").stderr).toContain("no count in it shows which days");
});

test(
  "another key for a plain table keeps its values, also where their expression changes",
  { timeout: 120_000 },
  () => {
    const schema = SCHEMA.replace("DEFAULT ''", "DEFAULT '', next UInt8 MATERIALIZED line + 1");
    const probe = "SELECT note, next, (SELECT sorting_key FROM system.tables WHERE name = 'kept') FROM kept";
    expect(afterEdit(schema, ROW + NOTED, [NEW_KEY, ["+ 1", "+ 9"]], probe)).toBe("seen\t2\tline, at");
  },
);

test("--from-now refuses a default that old rows would read, until they store theirs", () => {
  const added = "ALTER TABLE kept ADD COLUMN x UInt8 DEFAULT 5;\n";
  const run = (later: string) => edit(project(later), [["DEFAULT 5", "DEFAULT 6"]], "--from-now");
  expect(run(added).stderr).toContain("first run MATERIALIZE COLUMN x");
  expect(run(`${added}ALTER TABLE kept MATERIALIZE COLUMN x;\n`).status).toBe(0);
});

test("a source's stored column does not become an ALIAS", () => {
  const folder = project("SELECT 1;", SCHEMA.replace("status UInt16", "status UInt16 DEFAULT line"));
  expect(edit(folder, [["DEFAULT line", "ALIAS line"]]).stderr).toContain("removes values");
});

const CLAUSES = [
  " COMMENT 'a'",
  " CODEC(ZSTD(1))",
  " STATISTICS(uniq)",
  " TTL at + toIntervalYear(9)",
  " SETTINGS (min_compress_block_size = 8)",
];

test.each([
  ...CLAUSES.map((clause) => [CLAUSES.join(""), CLAUSES.join("").replace(clause, "")]),
  ["", CLAUSES.join("")],
  [" STATISTICS(uniq)", " STATISTICS(tdigest)"],
])("a source's column with%s gets%s", (old, fresh) => {
  const [schema, added] = [SCHEMA.replace("status UInt16", `status UInt16${old}`), CLAUSES.join("")];
  const pair = [`status UInt16${old}`, `status UInt16${fresh}, more UInt8${added}`];
  const stored = afterEdit(schema, ROW, [pair], "SHOW CREATE calls FORMAT TSVRaw");
  expect(stored).toContain(`\`status\` UInt16${fresh},`);
  expect(stored).toContain(`\`more\` UInt8${added}\n`);
});
