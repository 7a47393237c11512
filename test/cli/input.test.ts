import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/folder";
import { BAD_VIEW, CLI, GOOD_VIEW, TABLES } from "./chmv";

const OLD_FAULT = "CREATE TABLE other (n UInt8) ENGINE = Memory;\nCREATE VIEW wrong AS SELECT missing FROM other;\n";
const MIGRATIONS = { "migrations/001_tables.sql": TABLES + OLD_FAULT, "migrations/002_view.sql": GOOD_VIEW };
const BAD_CHANGE = "ALTER TABLE daily_mv MODIFY QUERY SELECT day, count() FROM events GROUP BY day;\n";

function pipe(where: Folder | string, input: string | Buffer, ...args: string[]) {
  const cwd = typeof where === "string" ? where : where.root;
  const env = { ...process.env, FORCE_COLOR: undefined };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, "check", "-", ...args], { cwd, input, env });
  return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
}

function judge(where: Folder | string, input: string | Buffer, ...args: string[]) {
  const { status, stdout } = pipe(where, input, "--format", "json", "--min-severity", "warning", ...args);
  const { diagnostics, notes, coverage } = JSON.parse(stdout);
  const found = diagnostics.map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  return { status, found, notes: notes.join("\n"), coverage };
}

test("the input is the next change, and the project's own faults are left out", () => {
  const folder = new Folder(MIGRATIONS);
  expect(judge(folder, BAD_CHANGE)).toMatchObject({ status: 1, found: ["<stdin>:1 missing-alias"] });
  expect(judge(folder, BAD_CHANGE.replace("()", "() AS hits"))).toMatchObject({
    status: 0,
    found: [],
    coverage: { full: 1 },
  });
  expect(judge(folder, GOOD_VIEW).found).toEqual(["<stdin>:1 already-exists"]);
  expect(judge(folder, "\nALTER TABLE daily RENAME COLUMN hits TO views;").found).toEqual(["<stdin>:2 breaks-view"]);
});

test("a query elsewhere that the input breaks is reported", () => {
  const folder = new Folder({ ...MIGRATIONS, "reports/urls.sql": "SELECT url FROM events;\n" });
  expect(judge(folder, "ALTER TABLE events DROP COLUMN url").found).toEqual(["reports/urls.sql:1 unknown-column"]);
});

test("a script's view is replaced by the input's, with a word on it", () => {
  const { found, notes } = judge(new Folder({ "schema.sql": TABLES + GOOD_VIEW }), BAD_VIEW);
  expect(found).toEqual(["<stdin>:2 missing-alias"]);
  expect(notes).toContain("`daily_mv` is taken to replace its definition in schema.sql");
});

test("the schema is found by its tables, then by their columns, or by a path", () => {
  const table = (name: string, column: string) =>
    `CREATE TABLE ${name} (${column} UInt8) ENGINE = MergeTree ORDER BY ${column};\n`;
  const folder = new Folder({
    "chmv.json": "{}",
    "shop/schema.sql": table("events", "price") + table("carts", "n") + table("stock", "n"),
    "game/schema.sql": table("events", "score") + table("players", "n"),
    "src/notes.txt": "",
  });
  expect(judge(folder, "SELECT price FROM events, players").found).toEqual(["<stdin>:1 unknown-column"]);
  const { found, notes } = judge(folder.at("src"), "SELECT score FROM events");
  expect([found, notes]).toEqual([[], expect.stringMatching(/schema `game`\.\nIt also fits `shop`/)]);
  expect(judge(folder, "SELECT score FROM events", "shop").found).toEqual(["<stdin>:1 unknown-column"]);
  expect(judge(folder, "SELECT players.nope FROM carts, stock, players").found).toEqual(["<stdin>:1 unknown-column"]);
  expect(judge(folder, "CREATE VIEW stock AS SELECT n FROM players").notes).toContain("schema `game`");
  expect(judge(folder, "SELECT n FROM playres").notes).toContain("schema `game`");
});

test("a stale dump does not stand in for the migrations", () => {
  const drop = { "migrations/003_drop.sql": "ALTER TABLE events DROP COLUMN url;" };
  const folder = new Folder({ ...MIGRATIONS, ...drop, "dump/schema.sql": TABLES + GOOD_VIEW });
  expect(judge(folder, "SELECT url FROM events").found).toEqual(["<stdin>:1 unknown-column"]);
});

test("the schema's configuration holds for the input", () => {
  const config = { placeholders: { SOURCE: "events" }, rules: { "missing-alias": "off" } };
  const folder = new Folder({ "db/chmv.json": JSON.stringify(config), "db/schema.sql": TABLES + GOOD_VIEW });
  expect(judge(folder, `${BAD_CHANGE}SELECT nope FROM \${SOURCE}`).found).toEqual(["<stdin>:2 unknown-column"]);
});

test("what is not checked is said", () => {
  const folder = new Folder(MIGRATIONS);
  expect(judge(folder, "SELECT a FROM elsewhere").notes).toContain("Nothing is checked against `elsewhere`");
  expect(judge(folder, "-- nothing").notes).toContain("no statement");
  const { stdout, stderr } = pipe(folder, BAD_CHANGE.replace("count()", "own(url) AS hits"));
  expect(stdout).toContain("0 views checked in full, 1 in part, 0 not at all.\n");
  expect(stderr).toMatch(/`daily_mv` is checked in part: .*`own`/);
});

test("the notes keep one TRUNCATE among many dropped partitions, and name what a file no longer defines", () => {
  const folder = new Folder(MIGRATIONS);
  const drops = Array.from({ length: 30 }, (_, day) => `ALTER TABLE events DROP PARTITION ${day};\n`).join("");
  expect(String(pipe(folder, `${drops}TRUNCATE daily;`).stderr)).toContain("Line 31 destroys data. Deletes all rows");
  const emptied = pipe(folder, "", "--stdin-filename", "migrations/002_view.sql");
  expect(String(emptied.stderr)).toContain("It no longer defines `daily_mv`.");
});

test("it is ClickHouse whatever it looks like, also with no project", () => {
  const foreign = "CREATE TABLE t (id SERIAL PRIMARY KEY, doc JSONB);";
  for (const files of [MIGRATIONS, {}]) expect(judge(new Folder(files), foreign).status).toBe(1);
  expect(judge(new Folder(), TABLES + BAD_VIEW).found).toEqual(["<stdin>:4 missing-alias"]);
});

test("--stdin-filename replaces or adds a file, and saves nothing", () => {
  const folder = new Folder(MIGRATIONS).commit();
  const as = (file: string, text: string) => judge(folder, text, "--stdin-filename", file);
  expect(as("migrations/002_view.sql", BAD_VIEW).found).toContain("migrations/002_view.sql:2 missing-alias");
  expect(as("migrations/003_new.sql", BAD_CHANGE).found).toEqual(["migrations/003_new.sql:1 missing-alias"]);
  expect(as("migrations/001_tables.sql", TABLES.replace("hits", "hats")).found.join()).toContain("002_view.sql:2");
  expect(as("migrations/003_new.down.sql", BAD_CHANGE).notes).toContain("is not checked, because");
  expect(folder.git("status", "--porcelain")).toBe("");
});

test("every format names the input", () => {
  const folder = new Folder(MIGRATIONS);
  expect(pipe(folder, BAD_CHANGE).stdout).toMatch(/--> <stdin>:1:47\n[^]*Checked standard input: 1 error/);
  expect(pipe(folder, BAD_CHANGE, "--format", "github").stdout).toMatch(/^::error file=<stdin>,line=1,/);
  const [result] = JSON.parse(pipe(folder, BAD_CHANGE, "--format", "sarif").stdout).runs[0].results;
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe("%3Cstdin%3E");
});

test.each(["utf8", "utf16le"] as const)("--fix prints the text in %s, with its mark and its line ends", (encoding) => {
  const folder = new Folder(MIGRATIONS).commit();
  const bytesOf = (sql: string) => Buffer.from(`\ufeff-- é\n${sql}`.replaceAll("\n", "\r\n"), encoding);
  const fixed = pipe(folder, bytesOf(BAD_CHANGE), "--fix", "--unsafe-fixes");
  expect([fixed.status, fixed.bytes]).toEqual([0, bytesOf(BAD_CHANGE.replace("()", "() AS hits"))]);
  const kept = pipe(folder, bytesOf(BAD_CHANGE), "--fix");
  expect([kept.status, kept.bytes]).toEqual([1, bytesOf(BAD_CHANGE)]);
  expect(kept.stderr).toContain("<stdin>:2:47: error[missing-alias]");
  expect(folder.git("status", "--porcelain")).toBe("");
});

test("--diff shows the fix", () => {
  const { status, stdout } = pipe(new Folder(MIGRATIONS), BAD_CHANGE, "--diff", "--unsafe-fixes");
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^--- a\/<stdin>[^]*^\+.*count\(\) AS hits/m)]);
});

test.each([
  [" \n", [], "The input is empty"],
  ["\x01".repeat(4), [], "it is not text"],
  ["SELECT 1", ["--since", "HEAD"], "--since cannot be used with standard input"],
  ["SELECT 1", ["--write-baseline"], "--write-baseline cannot be used with standard input"],
  ["SELECT 1", ["--fix", "--format", "json"], "prints the fixed text"],
  ["SELECT 1", ["--stdin-filename", "chmv.json"], "not the name of a SQL file"],
  ["SELECT 1", ["nowhere"], "it does not exist"],
])("%j with %j is refused", (input, args, reason) => {
  expect(pipe(new Folder(), input, ...args)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});

test("too much input is refused before it ends", async () => {
  const child = spawn(process.execPath, [CLI, "check", "-"], { cwd: new Folder().root });
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  child.stdin.on("error", () => {}).write(Buffer.alloc(17 * 2 ** 20, " "));
  expect((await once(child, "close"))[0]).toBe(2);
  expect(stderr).toContain("larger than 16 MB");
});

test.runIf(process.platform === "linux")("a terminal is not waited for", () => {
  const terminal = fs.openSync("/dev/ptmx", "r+");
  const { status, stderr } = spawnSync(process.execPath, [CLI, "check", "-"], { stdio: [terminal], encoding: "utf8" });
  fs.closeSync(terminal);
  expect([status, stderr]).toEqual([2, expect.stringContaining("Standard input is a terminal")]);
});

test("what the input destroys, and what is not followed, is said", () => {
  const { notes } = judge(new Folder(MIGRATIONS), "TRUNCATE TABLE daily;\nSYSTEM STOP MERGES;");
  expect(notes).toContain("Line 1 destroys data. Deletes all rows of `daily`.");
  expect(notes).toContain("Line 2 is not checked in full.");
});

test("the input is refused for a table of another schema too", () => {
  const table = (name: string) => `CREATE TABLE ${name} (n UInt32) ENGINE = MergeTree ORDER BY n;`;
  const folder = new Folder({ ...MIGRATIONS, "more/migrations/001_start.sql": table("one") + table("two") });
  const { found } = judge(folder, "INSERT INTO one SELECT n FROM two;\nINSERT INTO one SELECT absent FROM events;");
  expect(found).toContain("<stdin>:2 unknown-column");
});
