import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Folder } from "../support/folder";
import { BAD_VIEW, chmv, CLI, TABLES } from "./chmv";

/** A copy of the built CLI beside a schema with a mistake. */
function installation() {
  const folder = new Folder({ "db/schema.sql": TABLES + BAD_VIEW });
  fs.cpSync(path.dirname(CLI), folder.at("chmv"), { recursive: true });
  const name = fs.readdirSync(folder.at("chmv")).find((each) => each.endsWith(".bytecode"));
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [folder.at("chmv/cli.js"), ...args], { cwd: folder.root, encoding: "utf8" });
  return { folder, bytecode: folder.at(`chmv/${name}`), run };
}

test("the CLI starts from the bytecode that the build saved", () => {
  const { folder, bytecode, run } = installation();
  // V8 does not notice a change that keeps the source's length, which shows what it runs.
  folder.write({
    "chmv/commands.js": folder.read("chmv/commands.js").replaceAll('"missing-alias"', '"missing-label"'),
  });
  expect(run("check", "db").stdout).toContain("missing-alias");
  fs.rmSync(bytecode);
  expect(run("check", "db").stdout).toContain("missing-label");
});

test.for([
  ["missing", (file: string) => fs.rmSync(file)],
  ["cut short", (file: string) => fs.truncateSync(file, 100_000)],
  ["no bytecode at all", (file: string) => fs.writeFileSync(file, "text")],
] as const)("with bytecode that is %s, a check gives the same report", ([, spoil]) => {
  const { folder, bytecode, run } = installation();
  spoil(bytecode);
  const { stdout } = chmv(folder, ["check", "db", "--format", "json"]);
  expect(stdout).toContain("missing-alias");
  expect(run("check", "db", "--format", "json")).toMatchObject({ status: 1, stdout, stderr: "" });
});
