import { expect, test, vi } from "vitest";
import type { CodeLens, DocumentSymbol, InlayHint, Location, SymbolInformation } from "vscode-languageserver/node";
import { Author } from "./author";
import { PIPELINE } from "./pipeline";

const MORE = `CREATE TABLE spread AS daily ENGINE = Distributed(main, default, 'daily');
CREATE DICTIONARY names (site String, owner String) PRIMARY KEY site SOURCE(CLICKHOUSE(TABLE 'owners')) LAYOUT(HASHED()) LIFETIME(0);
CREATE FUNCTION twice AS (n) -> n * 2;
WITH slowest AS (SELECT ms, ms + 1 AS next FROM visits) SELECT twice(s.ms), next, dictGet('names', 'owner', 1) FROM slowest s;
INSERT INTO monthly (people, month) SELECT uniqState(person), today() FROM visits;
ALTER TABLE visits ADD COLUMN bytes UInt64 AFTER ms;
SELECT bytes FROM visits JOIN outside USING (bytes);`;

test("a name leads to its definition, and a view's alias to the column that it fills", async () => {
  const author = await Author.start({ ...PIPELINE, "z.sql": MORE });
  const expected: [string, string, string | null][] = [
    ["views.sql", "FROM vis¦its", "tables.sql:1 visits"],
    ["views.sql", "TO daily¦", "tables.sql:12 daily"],
    ["views.sql", "(per¦son)", "tables.sql:5 person"],
    ["views.sql", "AS hi¦ts", "tables.sql:16 hits"],
    ["views.sql", "BY d¦ay", "views.sql:3 day"],
    ["views.sql", "ON ¦o.site", "views.sql:10 o"],
    ["views.sql", "ON o.si¦te", "tables.sql:10 site"],
    ["tables.sql", "toYYYYMM(d¦ay)", "tables.sql:14 day"],
    ["z.sql", "'da¦ily'", "tables.sql:12 daily"],
    ["z.sql", "'own¦ers'", "tables.sql:10 owners"],
    ["z.sql", "'own¦er', 1", "z.sql:2 owner"],
    ["z.sql", "SELECT tw¦ice", "z.sql:3 twice"],
    ["z.sql", "s.m¦s", "tables.sql:6 ms"],
    ["z.sql", ", ne¦xt, ", "z.sql:4 next"],
    ["z.sql", "FROM slow¦est", "z.sql:4 slowest"],
    ["z.sql", "(people, mo¦nth)", "tables.sql:24 month"],
    ["z.sql", "USING (by¦tes)", "z.sql:6 bytes"],
    ["z.sql", "out¦side", null],
  ];
  for (const [name, place, definition] of expected) {
    const found = await author.ask<Location | null>("definition", author.at(name, place));
    expect.soft([place, found && author.show(found)]).toEqual([place, definition]);
  }
});

test("references to a column are its own uses and the outputs that fill it, not its namesakes", async () => {
  const author = await Author.start(PIPELINE);
  const references = async (name: string, place: string, includeDeclaration: boolean): Promise<string[]> => {
    const found = await author.ask<Location[]>("references", {
      ...author.at(name, place),
      context: { includeDeclaration },
    });
    return found.map((location) => author.show(location)).sort();
  };
  expect(await references("tables.sql", "hi¦ts", true)).toEqual([
    "tables.sql:16 hits",
    "views.sql:16 hits",
    "views.sql:5 hits",
  ]);
  expect(await references("tables.sql", "hi¦ts", false)).toEqual(["views.sql:16 hits", "views.sql:5 hits"]);
  expect(await references("views.sql", "o.si¦te", false)).toEqual(["tables.sql:10 site", "views.sql:10 site"]);
  expect(await references("tables.sql", "TABLE vis¦its", false)).toEqual(["views.sql:10 visits", "views.sql:9 visits"]);
});

test("the outline and the workspace's symbols hold tables, views and columns", async () => {
  const author = await Author.start(PIPELINE);
  const outline = await author.ask<DocumentSymbol[]>("documentSymbol", author.whole("views.sql"));
  expect(outline.map(({ name, detail }) => [name, detail])).toEqual([
    ["daily_mv", "TO daily"],
    ["monthly_mv", "TO monthly"],
    ["totals", undefined],
  ]);
  expect(outline[2]!.children!.map(({ name, detail }) => `${name} ${detail}`)).toEqual(["site String", "total UInt64"]);
  const found: SymbolInformation[] = await author.session.connection.sendRequest("workspace/symbol", {
    query: "MONTH",
  });
  expect(found.map(({ location }) => author.show(location))).toEqual([
    "tables.sql:24 monthly",
    "views.sql:13 monthly_mv",
    "tables.sql:24 month",
  ]);
});

test("inlay hints give each known type, and the column's where it differs", async () => {
  const author = await Author.start({
    ...PIPELINE,
    "z.sql":
      "INSERT INTO owners SELECT site, mystery(ms) FROM visits; INSERT INTO monthly (month) SELECT day FROM daily",
  });
  const hints = async (name: string): Promise<string[]> =>
    (await author.ask<InlayHint[]>("inlayHint", author.whole(name))).map(
      ({ position, label }) => `${position.line + 1}:${position.character}${label}`,
    );
  expect((await hints("views.sql")).slice(0, 3)).toEqual(["3:21: Date", "4:8: String", "5:19: UInt64 → UInt32"]);
  expect(await hints("z.sql")).toEqual(["1:30: String", "1:95: Date → month"]);
});

test("a hint is short enough to show its arrow, and a run of ALTERs gets its lenses once", async () => {
  const author = await Author.start({
    "a.sql": `CREATE TABLE src (n UInt8) ENGINE = Null;
CREATE TABLE dst (kind Enum8('a)' = 1, 'b' = 2), top SimpleAggregateFunction(max, UInt8), low SimpleAggregateFunction(min, UInt16))
ENGINE = AggregatingMergeTree ORDER BY kind;
CREATE MATERIALIZED VIEW mv TO dst AS SELECT 'b' AS kind, maxSimpleState(n) AS top, minSimpleState(n) AS low FROM src;`,
    "b.sql":
      "ALTER TABLE src ADD COLUMN a UInt8;\nALTER TABLE src ADD COLUMN b UInt8;\nALTER TABLE dst ADD COLUMN c UInt8;",
  });
  const hints = await author.ask<InlayHint[]>("inlayHint", author.whole("a.sql"));
  expect(hints.map(({ label }) => label)).toEqual([": String → Enum8(…)", ": UInt8", ": UInt8 → UInt16"]);
  expect(hints[1]!.tooltip).toMatchObject({ value: expect.stringMatching(/^`SimpleAggregateFunction\(max, UInt8\)`/) });
  const lenses = await author.ask<CodeLens[]>("codeLens", author.whole("b.sql"));
  expect(lenses.map(({ range }) => range.start.line + 1)).toEqual([1, 3]);
});

test("lenses name a table's dependents and a view's ends, and lead there", async () => {
  const author = await Author.start({ ...PIPELINE, "z.sql": MORE });
  const lenses = (name: string): Promise<CodeLens[]> => author.ask("codeLens", author.whole(name));
  const titles = async (name: string): Promise<string[]> =>
    (await lenses(name)).map(({ range, command }) => `${range.start.line + 1} ${command!.title}`);
  expect(await titles("tables.sql")).toEqual([
    "1 Triggers 1 view: daily_mv",
    "10 Read by daily_mv and names",
    "12 Triggers 1 view: monthly_mv",
    "12 Fed by 1 view: daily_mv",
    "12 Read by totals",
    "12 Behind spread",
    "24 Fed by 1 view: monthly_mv",
  ]);
  expect((await titles("views.sql")).slice(0, 3)).toEqual([
    "1 Triggered by visits",
    "1 Only reads owners",
    "1 Writes to daily",
  ]);
  expect(await titles("z.sql")).toEqual(["6 Triggers 1 view: daily_mv"]);

  const { connection } = author.session;
  const shown: string[] = [];
  connection.onRequest("window/showMessageRequest", ({ actions }) => actions[1]);
  connection.onRequest("window/showDocument", ({ uri, selection }) => ({
    success: shown.push(author.show({ uri, range: selection })) > 0,
  }));
  for (const { command } of (await lenses("tables.sql")).slice(0, 2))
    await connection.sendRequest("workspace/executeCommand", command);
  expect(shown).toEqual(["views.sql:1 daily_mv", "z.sql:2 names"]);
});

test("an edit to one file has the editor ask again for the hints and lenses of all", async () => {
  const author = await Author.start(PIPELINE, {
    workspace: { codeLens: { refreshSupport: true }, inlayHint: { refreshSupport: true } },
  });
  const asked = new Set<string>();
  for (const what of ["codeLens", "inlayHint"])
    author.session.connection.onRequest(`workspace/${what}/refresh`, () => void asked.add(what));
  author.write("views.sql", "");
  await vi.waitFor(() => expect(asked.size).toBe(2), 30_000);
  expect(await author.ask("codeLens", author.whole("tables.sql"))).toEqual([]);
});
