import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { bridge } from "./bridge";
import { codeServerCommand, findBrowser, packageExtension, privateNetwork } from "./tools";
import { Workbench } from "./workbench";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  // With motion, a walkthrough's step takes the focus 250 ms after its click, from whatever has opened by then.
  "workbench.welcomePage.preferReducedMotion": true,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
};

const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
];

export interface EditorOptions {
  /** User settings. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** With `false`, folders open in Restricted Mode. */
  readonly isTrusted?: boolean;
}

/** Real VS Code with the packaged extension installed. The working directory must be the repository's root. */
export class Editor {
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "chmv-editor-")));
  readonly vsix = join(this.scratch, "chmv.vsix");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private url = "";
  private readonly bridges: (() => void)[] = [];

  static async launch(options: EditorOptions = {}): Promise<Editor> {
    const editor = new Editor();
    try {
      await editor.start(options);
      return editor;
    } catch (error) {
      await editor.close();
      throw error;
    }
  }

  /** The ids of this editor's own processes whose command line holds `text`. */
  processes(text: string): number[] {
    const rows = execFileSync("ps", ["-Aww", "-o", "pid=,pgid=,args="], { encoding: "utf8" }).split("\n");
    return rows.flatMap((row) => {
      const [pid, group] = row.trim().split(/\s+/, 2).map(Number);
      return group === this.server!.pid && row.includes(text) ? [pid!] : [];
    });
  }

  /** Lets the editor reach one port of the tests' own loopback, until it closes. */
  async admit(port: number): Promise<void> {
    const node = privateNetwork(this.scratch).join(this.server!.pid!, process.execPath);
    if (node !== process.execPath) this.bridges.push(await bridge(port, node, join(this.scratch, `${port}.sock`)));
  }

  /** The text of each file that the editor keeps for its user: settings, state and logs. */
  storedTexts(): string[] {
    return readdirSync(join(this.scratch, "data"), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.path, entry.name), "utf8"));
  }

  /** Opens a window on a new folder that holds `files`. */
  async open(
    files: Readonly<Record<string, string>>,
    name = "project",
    view?: BrowserContextOptions,
  ): Promise<Workbench> {
    const folder = join(mkdtempSync(join(this.scratch, "folder-")), name);
    mkdirSync(folder);
    for (const [path, text] of Object.entries(files)) write(join(folder, path), text);
    const page = await this.browser!.newPage({ viewport: { width: 1280, height: 800 }, ...view });
    page.setDefaultTimeout(60_000);
    await page.goto(`${this.url}/?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-folders-view").waitFor();
    return new Workbench(page, folder);
  }

  /** Leaving the page first lets VS Code end the window's extension host, which it would keep for a reconnection. */
  async closeWindows(): Promise<void> {
    for (const context of this.browser!.contexts()) {
      for (const page of context.pages()) await page.on("dialog", (dialog) => dialog.accept()).goto("about:blank");
      await context.close();
    }
  }

  async close(): Promise<void> {
    for (const undo of this.bridges) undo();
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null && this.server.signalCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  private async start({ settings, isTrusted = true }: EditorOptions): Promise<void> {
    const browser = findBrowser();
    const network = privateNetwork(this.scratch);
    const inScratch = (path: string): string => join(this.scratch, path);
    write(inScratch("config.yaml"), "bind-addr: 127.0.0.1:0\nauth: none\ncert: false\n");
    write(inScratch("data/User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
    packageExtension(this.vsix);

    const env = {
      ...process.env,
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: this.scratch,
      XDG_CONFIG_HOME: this.scratch,
    };
    const [program, ...args] = network.isolate([
      ...codeServerCommand(),
      `--config=${inScratch("config.yaml")}`,
      `--user-data-dir=${inScratch("data")}`,
      `--extensions-dir=${inScratch("extensions")}`,
      "--disable-telemetry",
      "--disable-update-check",
    ]);
    execFileSync(program!, [...args, "--install-extension", this.vsix], { env });
    args.push("--disable-getting-started-override", "--disable-proxy");
    if (isTrusted) args.push("--disable-workspace-trust");
    // In a process group of its own, so that one signal also ends its extension hosts and their servers.
    this.server = spawn(program!, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.url = await addressOf(this.server);
    this.browser = await chromium.launch({
      executablePath: network.join(this.server.pid!, browser),
      args: BROWSER_FLAGS,
    });
  }
}

function addressOf(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer): void => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec((output += chunk))?.[1];
      if (address) resolve(address);
    };
    server.stdout!.on("data", read);
    server.stderr!.on("data", read);
    server.on("error", reject);
    server.on("exit", () => reject(new Error(`code-server ended before it listened:\n${output}`)));
  });
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
