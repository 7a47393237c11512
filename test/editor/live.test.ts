import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PIPELINE, TARGET } from "../live/rig/live";
import { ClickHouse, PASSWORD } from "../live/rig/server";
import { Editor } from "./rig/editor";
import { GraphPanel } from "./rig/graph-panel";
import type { Workbench } from "./rig/workbench";

const PATIENT = { timeout: 60_000 };
const STRAY =
  "CREATE MATERIALIZED VIEW stray_mv ENGINE = SummingMergeTree ORDER BY url AS SELECT url, avg(n) AS mean FROM events GROUP BY url;";

let server: ClickHouse;
let run: (sql: string) => Promise<string>;

beforeAll(async () => {
  server = await ClickHouse.start();
  const insert = "INSERT INTO events VALUES (now(), '/missed', 1);\n";
  const retyped = PIPELINE.replace(TARGET, TARGET.replace("hits UInt64", "hits Int64"));
  run = await server.database("shop", `${retyped}${STRAY}\n${insert}SELECT url, count() FROM events GROUP BY url`);
  // A definition's time is in whole seconds, and an insert just after it may have come before.
  await run(`SELECT sleep(2.1);\nDETACH TABLE daily_mv;\n${insert}ATTACH TABLE daily_mv;\nSYSTEM FLUSH LOGS`);
});
afterAll(() => server.stop());

async function untilServed(workbench: Workbench): Promise<void> {
  await workbench.openFile("schema.sql");
  await (await workbench.languageStatus()).getByText("chmv: schema").waitFor();
  await workbench.page.keyboard.press("Escape");
  // Under the pointer, the hover would open again and cover the notifications.
  await workbench.page.mouse.click(700, 400);
  await workbench.page.locator(".hover-language-status").first().waitFor({ state: "hidden" });
}

async function answer({ page }: Workbench, prompt: string, text?: string): Promise<void> {
  await page.locator(".quick-input-message", { hasText: prompt }).waitFor();
  const input = page.locator(".quick-input-box input");
  if (text !== undefined) await input.fill(text);
  await input.press("Enter");
}

test(
  "in VS Code: connect, see drift and its diff, open a server's view, reconcile, and check on save",
  { timeout: 600_000 },
  async () => {
    const editor = await Editor.launch({ settings: { "chmv.trace.server": "verbose", "chmv.live.checkOnSave": true } });
    onTestFinished(() => editor.close());
    await editor.admit(server.ports.http);
    const workbench = await editor.open({ "schema.sql": PIPELINE });
    const { page } = workbench;
    await untilServed(workbench);
    await workbench.runCommand("Developer: Set Log Level...");
    await page.locator(".quick-input-box input[placeholder='Set Log Level']").waitFor();
    await workbench.pick("Trace");

    await workbench.runCommand("chmv: Connect to a ClickHouse Server");
    await answer(workbench, "URL", server.url);
    await answer(workbench, "User", "reader");
    await answer(workbench, "Password", "mistyped");
    await answer(workbench, "Database");
    await answer(workbench, "Cluster");
    await answer(workbench, "Name of this", "production");
    await workbench.notifications().filter({ hasText: "refuses the user" }).waitFor();
    await page.getByRole("button", { name: "Enter Password" }).click();
    // VS Code shows no fourth notification within 800 ms, and each check makes two.
    await page.waitForTimeout(1000);
    await answer(workbench, "Password", PASSWORD);
    await page.getByRole("button", { name: "Show Problems" }).waitFor();
    await page.getByRole("button", { name: "Show Problems" }).click();
    const status = page.locator(".statusbar-item", { hasText: "production" });
    await expect.poll(() => status.innerText(), PATIENT).toContain("4 problems");

    await workbench.placeCursor("daily");
    await page
      .locator(".codicon-gutter-lightbulb-auto-fix, .monaco-editor .codicon-lightbulb-autofix")
      .first()
      .waitFor();
    const fixes = await workbench.quickFixes("daily");
    expect((await fixes.allInnerTexts()).slice(0, 2)).toEqual([
      expect.stringContaining("Compare shop.daily with the server"),
      expect.stringContaining("Ignore"),
    ]);
    await page.keyboard.press("Enter");
    await page
      .locator(".monaco-diff-editor .view-line", { hasText: /hits\sInt64/ })
      .first()
      .waitFor();

    await workbench.problems().filter({ hasText: "non-additive-sum" }).click();
    await page.locator('.monaco-editor[data-uri^="chmv-live:"] .view-line', { hasText: "stray_mv" }).waitFor();

    await workbench.runCommand("chmv: Reconcile a View with Its Target");
    await workbench.pick("shop.daily_mv");
    await answer(workbench, "The window");
    const dialog = page.locator(".monaco-dialog-box");
    expect(await dialog.innerText()).toMatch(/where day is from \d{4}-.* up to .*at most 100,000,000 rows/s);
    await dialog.getByRole("button", { name: "Reconcile" }).click();
    await page.locator(".view-line", { hasText: /\/missed\s+hits\s+2\s+1/ }).waitFor();

    await workbench.runCommand("chmv: Reconcile All Pipelines");
    await answer(workbench, "The window");
    expect(await dialog.innerText()).toContain("Comparing 2 targets");
    await dialog.getByRole("button", { name: "Reconcile" }).click();
    const verdicts = page.locator('.monaco-editor[data-uri*="pipelines"] .view-line');
    await verdicts.filter({ hasText: /daily_mv`\slost\s1\srow/ }).waitFor();
    await verdicts.filter({ hasText: /chmv\sgenerate\srepair\sdaily_mv\s--from/ }).waitFor();
    await verdicts.filter({ hasText: /✗\s`shop.stray_mv`/ }).waitFor();
    await verdicts.filter({ hasText: /^2\stargets\sdiffer/ }).waitFor();
    if (process.env.CHMV_SCREENSHOT) await page.screenshot({ path: `${process.env.CHMV_SCREENSHOT}-reconcile.png` });
    await page.getByRole("button", { name: "Copy the Repair Commands" }).waitFor();

    await run("DROP VIEW stray_mv");
    await workbench.openFile("schema.sql");
    await workbench.placeCursor({ line: 5, column: 1 });
    await page.keyboard.type("-- ");
    await workbench.save("schema.sql");
    await expect.poll(() => status.innerText(), PATIENT).toMatch(/2 problems/);

    const graph = await GraphPanel.openInTab(workbench);
    const labelOf = (name: string) => () => graph.node(name).getAttribute("aria-label");
    await expect.poll(labelOf("daily_mv"), PATIENT).toMatch(/it missed inserts.*% of its time/);
    await expect.poll(labelOf("daily"), PATIENT).toContain("No query read it since the log began");
    await graph.node("events").click();
    await expect.poll(() => graph.details(), PATIENT).toContain("SELECT url, count() FROM events GROUP BY url");
    if (process.env.CHMV_SCREENSHOT) await page.screenshot({ path: `${process.env.CHMV_SCREENSHOT}-health.png` });

    const stored = editor.storedTexts();
    expect(stored.some((text) => text.includes('"password": "[HIDDEN]"'))).toBe(true);
    expect(stored.filter((text) => text.includes(PASSWORD) || text.includes("mistyped"))).toEqual([]);
  },
);

test("an edit keeps the password, unless it is removed or the login changes", { timeout: 600_000 }, async () => {
  const editor = await Editor.launch();
  onTestFinished(() => editor.close());
  await editor.admit(server.ports.http);
  const workbench = await editor.open({ "schema.sql": PIPELINE });
  const { page } = workbench;
  const finish = async (outcome: string): Promise<void> => {
    for (const prompt of ["Database", "Cluster", "Name of this"]) await answer(workbench, prompt);
    await workbench.notifications().filter({ hasText: outcome }).waitFor();
    await workbench.runCommand("Notifications: Clear All Notifications");
    await workbench.notifications().first().waitFor({ state: "detached" });
  };
  const edit = async (url?: string): Promise<void> => {
    await workbench.runCommand("chmv: Edit a Connection");
    await page.locator(".quick-input-box input[placeholder='Connection to edit']").waitFor();
    await workbench.pick("reader at", "");
    await answer(workbench, "URL", url);
    await answer(workbench, "User");
  };
  await untilServed(workbench);
  await workbench.runCommand("chmv: Connect to a ClickHouse Server");
  await answer(workbench, "URL", server.url);
  await answer(workbench, "User", "reader");
  await answer(workbench, "Password", PASSWORD);
  await finish("Checked");

  await edit();
  await answer(workbench, "keep the saved one");
  await finish("Checked");

  await edit();
  await page.locator(".quick-input-message", { hasText: "keep the saved one" }).waitFor();
  if (process.env.CHMV_SCREENSHOT) await page.screenshot({ path: `${process.env.CHMV_SCREENSHOT}-password.png` });
  await page.getByRole("button", { name: "Remove the Saved Password" }).click();
  await finish("refuses the user");

  await edit();
  await answer(workbench, "Leave it empty for none", PASSWORD);
  await finish("Checked");

  // The same server under another name would take the password, had it been sent.
  await edit(server.url.replace("127.0.0.1", "localhost"));
  await answer(workbench, "is not carried over");
  await finish("refuses the user");
});
