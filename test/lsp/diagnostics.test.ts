import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { BROKEN, BROKEN_VIEW, SOUND, SOUND_VIEW, TABLES } from "./fixtures";
import { Session } from "./session";

const AT_COUNT = { start: { line: 1, character: 14 }, end: { line: 1, character: 21 } };

test("a closed file gets its finding, with related places and a link that works offline", async () => {
  const session = await Session.start(BROKEN);
  const [diagnostic, ...others] = await session.diagnostics("view.sql");
  expect(others).toEqual([]);
  expect(diagnostic).toMatchObject({ code: "missing-alias", source: "chmv", severity: 1, range: AT_COUNT });
  expect(diagnostic!.relatedInformation!.map(({ location }) => location.uri)).toContain(session.uri("tables.sql"));
  const page = fileURLToPath(diagnostic!.codeDescription!.href);
  expect(page).toMatch(/missing-alias\.md$/);
  expect(existsSync(page)).toBe(true);
});

test("typing brings a finding unasked, with the buffer's version, and typing clears it", async () => {
  const session = await Session.start(SOUND);
  await session.open("view.sql");
  await session.settle();
  expect(session.published.splice(0)).toMatchObject([{ version: 1, diagnostics: [] }]);
  await session.type("view.sql", " AS attempts", "");
  await vi.waitUntil(() => session.published.length > 0, { timeout: 30_000 });
  expect(session.published).toMatchObject([{ version: 2, diagnostics: [{ code: "missing-alias" }] }]);
  await session.type("view.sql", "count()", "count() AS attempts");
  expect(await session.rules("view.sql")).toEqual([]);
});

test("an unsaved edit to a table reaches a view in another file, until the buffer is dropped", async () => {
  const session = await Session.start(SOUND);
  await session.open("tables.sql");
  await session.type("tables.sql", "attempts", "tries");
  expect(await session.rules("view.sql")).toContain("column-not-in-target");
  await session.close("tables.sql");
  expect(await session.rules("view.sql")).toEqual([]);
});

test("only files whose findings changed are published", async () => {
  const session = await Session.start({ ...BROKEN, "query.sql": "SELECT realm FROM logins;\n" });
  await session.open("query.sql");
  await session.settle();
  session.published.length = 0;
  await session.type("query.sql", "realm FROM", "realm, ( FROM");
  await session.settle();
  expect(session.published.map(({ uri }) => uri)).toEqual([session.uri("query.sql")]);
});

test("a finding follows the place that it relates to in another file", async () => {
  const session = await Session.start(BROKEN);
  const relatedLine = async (): Promise<number> => {
    const related = (await session.diagnostics("view.sql"))[0]!.relatedInformation!;
    return related.find(({ location }) => location.uri === session.uri("tables.sql"))!.location.range.start.line;
  };
  const before = await relatedLine();
  await session.open("tables.sql", `\n\n${TABLES}`);
  expect(await relatedLine()).toBe(before + 2);
});

test.each([
  ["an emoji before it", BROKEN_VIEW.replace("SELECT", "/* 🎉 */ SELECT"), 9],
  ["CRLF line ends", BROKEN_VIEW.replaceAll("\n", "\r\n"), 0],
  ["a byte order mark", `\uFEFF${BROKEN_VIEW}`, 0],
])("a finding is in place with %s", async (_, text, shift) => {
  const session = await Session.start({ ...BROKEN, "view.sql": text });
  expect((await session.diagnostics("view.sql"))[0]!.range).toEqual({
    start: { line: 1, character: 14 + shift },
    end: { line: 1, character: 21 + shift },
  });
});

test("an untitled buffer is checked against the schema, and adds nothing to it", async () => {
  const session = await Session.start({ "tables.sql": TABLES, "view.sql": SOUND_VIEW });
  await session.open("untitled:Untitled-1", BROKEN_VIEW.replace("totals_mv", "scratch_mv"));
  expect(await session.rules("untitled:Untitled-1")).toContain("missing-alias");
  await session.open("untitled:Untitled-2", "ALTER TABLE totals DROP COLUMN attempts;");
  expect(await session.rules("view.sql")).toEqual([]);
  await session.close("untitled:Untitled-1");
  expect(await session.rules("untitled:Untitled-1")).toEqual([]);
});

test("git's copy of a file is ignored", async () => {
  const session = await Session.start(SOUND);
  await session.open(`${session.uri("view.sql").replace("file:", "git:")}?HEAD`, BROKEN_VIEW);
  await session.settle();
  expect(session.published).toEqual([]);
});

test("answers use the client's spelling of a URI", async () => {
  const session = await Session.start({ "a+b/tables.sql": TABLES, "a+b/view.sql": BROKEN_VIEW });
  const ours = session.published[0]!.uri;
  const theirs = session.uri("a+b/view.sql").replace("a+b", "%61%2Bb");
  await session.open(theirs, BROKEN_VIEW);
  expect(await session.rules(theirs)).toEqual(["missing-alias"]);
  expect(await session.rules(ours)).toEqual([]);
});

test("a workspace of another dialect gets nothing, and a file says why", async () => {
  const session = await Session.start({
    "a.sql": "CREATE TABLE t (id SERIAL PRIMARY KEY, body JSONB);\nDO $$ BEGIN END $$;",
  });
  await session.open("a.sql");
  expect(await session.status("a.sql")).toEqual({
    kind: "unchecked",
    reason: expect.stringMatching(/\w/),
    isOtherDialect: true,
  });
  expect(session.published).toEqual([]);
});

test("the language id `clickhouse` makes a file ClickHouse, whatever its name and text", async () => {
  const session = await Session.start({ "a.chsql": "SELECT (1 FROM t;" });
  await session.open("a.chsql", undefined, "clickhouse");
  expect(await session.rules("a.chsql")).toEqual(["syntax-error"]);
  expect(await session.status("a.chsql")).toMatchObject({ kind: "checked" });
  await session.close("a.chsql");
  expect(await session.rules("a.chsql")).toEqual([]);
});

test("`chmv lsp` serves a client that declares no capabilities, and exits cleanly", async () => {
  const session = await Session.start(BROKEN, { capabilities: {} }, ["dist/cli.js", "lsp"]);
  expect(await session.rules("view.sql")).toEqual(["missing-alias"]);
  expect(session.requests).toEqual([]);
  expect(await session.shutDown()).toBe(0);
});
