import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { TABLES } from "../lsp/fixtures";
import { expand } from "../snippets/expand";
import { Editor } from "./rig/editor";
import type { Workbench } from "./rig/workbench";

const PATIENT = { timeout: 60_000 };
/** In a narrower window VS Code hides the pages of a walkthrough. */
const WIDE = { viewport: { width: 1600, height: 900 } };

const POSTGRESQL = `CREATE TABLE settings (id bigserial PRIMARY KEY, engine text, body jsonb);
CREATE MATERIALIZED VIEW engines AS SELECT engine, count(*) FROM settings GROUP BY engine WITH NO DATA;
`;

function colourOf({ page }: Workbench, word: string): Promise<string> {
  const token = page.locator(".editor-instance .view-line span span", { hasText: word }).first();
  return token.evaluate((element) => getComputedStyle(element).color);
}

describe("in VS Code", { timeout: 240_000 }, () => {
  let editor: Editor;

  const settings = { "chmv.rehearsal.engine": resolve("node_modules/chdb") };
  beforeAll(async () => void (editor = await Editor.launch({ settings })), 600_000);
  afterEach(() => editor.closeWindows());
  afterAll(() => editor?.close());

  // First, so that no server of an earlier window is still on its way out.
  test("without SQL no server runs and no status shows, until SQL is opened", async () => {
    const workbench = await editor.open({ "notes.txt": "No SQL here.\n" });
    await workbench.openFile("notes.txt");
    // A command activates the extension, so what follows does not hold merely because it has yet to start.
    await workbench.runCommand("chmv: Explain a Rule");
    await workbench.pick("syntax-error");
    await workbench.webview().locator("h1").waitFor();
    await workbench.openFile("notes.txt");
    expect(editor.processes("dist/server.js")).toEqual([]);
    expect(await workbench.page.locator('[id="status.languageStatus"]').count()).toBe(0);

    await workbench.runCommand("chmv: Open an Example");
    await expect.poll(() => editor.processes("dist/server.js"), PATIENT).toHaveLength(1);
    await workbench.page.locator('[id="status.languageStatus"]').waitFor();
  });

  test("PostgreSQL files get no finding and no message, and stay SQL until the user says otherwise", async () => {
    const workbench = await editor.open({ "schema.sql": POSTGRESQL });
    await workbench.openFile("schema.sql");
    const status = await workbench.languageStatus();
    await expect.poll(() => status.innerText(), PATIENT).toContain("chmv: not checked");
    expect(await workbench.page.locator('[id="status.problems"] a').getAttribute("aria-label")).toBe("No Problems");
    expect(await workbench.page.locator('[id="status.editor.mode"]').innerText()).toMatch(/^(?:MS )?SQL$/);
    expect(await workbench.notifications().count()).toBe(0);

    await status.getByText("Check as ClickHouse").click();
    await workbench.squiggles("error").first().waitFor({ state: "attached" });
  });

  test("a SQL file is highlighted as ClickHouse, and a snippet's names follow their tab stops", async () => {
    const workbench = await editor.open({ "tables.sql": TABLES, "rollup.sql": "" });
    const { keyboard } = workbench.page;
    await workbench.openFile("tables.sql");
    const colours = (): Promise<string[]> =>
      Promise.all(["UInt64", "SummingMergeTree", "attempts"].map((word) => colourOf(workbench, word)));
    await expect.poll(async () => new Set(await colours()).size, PATIENT).toBe(3);

    await workbench.openFile("rollup.sql");
    await workbench.placeCursor({ line: 1, column: 1 });
    await keyboard.type("ch-sum");
    await expect.poll(() => workbench.suggestions(), PATIENT).toContain("ch-sum");
    await keyboard.press("Enter");
    for (const typed of ["logins", "", "", "realm", "", "size", "", ""]) {
      await keyboard.type(typed);
      await keyboard.press("Tab");
    }
    await keyboard.press("Delete");
    const whole = expand("ch-sum", { events: "logins", page: "realm", bytes: "size" }).replaceAll("\t", "    ");
    expect(await workbench.save("rollup.sql")).toBe(whole.slice(whole.indexOf("CREATE TABLE logins_hourly")));
    // The source in tables.sql has no `size`. The syntax error of the typed prefix must give way to that.
    await workbench.runCommand("Problems: Focus on Problems View");
    const problems = (): Promise<string> => workbench.page.locator(".markers-panel").innerText();
    await expect.poll(problems, PATIENT).toContain("unknown-column");
    expect(await problems()).not.toContain("syntax-error");
  });

  test("the walkthrough leads to a finding and its fix, to a rollup and to its rehearsal", async () => {
    const workbench = await editor.open({ "notes.txt": "" }, "project", WIDE);
    const { page } = workbench;
    await workbench.runCommand("Open Walkthrough");
    // By keyboard, since a tooltip covers the row.
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "Get Started with chmv" }).waitFor();
    await page.keyboard.type("chmv");
    await page.keyboard.press("Enter");
    await workbench.webview().getByText("A view fills its target by name").waitFor();
    await page.locator(".getting-started-step").getByText("Open an Example").click();
    await workbench.squiggles("error").waitFor({ state: "attached" });
    await workbench.applyCodeAction("count", "visits");
    await workbench.squiggles("error").waitFor({ state: "detached" });

    await page.locator(".getting-started-step").getByText("Coming from PostgreSQL?").click();
    await page.locator(".getting-started-step").getByText("Open Such a View").click();
    await workbench.squiggles("warning").waitFor({ state: "attached" });
    await workbench.applyCodeAction("avg", "as a rollup, while");
    await workbench.squiggles("warning").waitFor({ state: "detached" });

    await page.locator(".getting-started-step").getByText("Write a rollup from a snippet").click();
    await page.locator(".getting-started-step").getByText("New Rollup").click();
    await page.locator(".view-line", { hasText: "events_hourly_mv" }).waitFor();
    expect(await page.locator('[id="status.editor.mode"]').innerText()).toBe("ClickHouse SQL");

    await page.locator(".getting-started-step", { hasText: "Write a rollup" }).locator(".complete").waitFor();
    await workbench.lens("Triggers 1 view").waitFor();
    // The click leaves no text editor active.
    await page.locator(".getting-started-step").getByText("Rehearse it").click();
    await page.locator(".getting-started-step.expanded").getByText("Rehearse the Open File").click();
    await page.locator(".tab", { hasText: "Rehearsal: events_hourly_mv" }).waitFor();
  });

  test("the VSIX holds every file that the manifest names, and the third-party notices", () => {
    // The command line is only in the npm package.
    const manifest = JSON.stringify({ ...JSON.parse(readFileSync("package.json", "utf8")), bin: undefined });
    const named = manifest.match(/(?:media|syntaxes|dist|schemas)\/[\w./-]+/g)!;
    const bytes = readFileSync(editor.vsix);
    expect([...named, "dist/THIRD-PARTY-NOTICES.txt"].filter((path) => !bytes.includes(`extension/${path}`))).toEqual(
      [],
    );
  });
});
