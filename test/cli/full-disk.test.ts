import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { Folder } from "../support/folder";
import { BAD_VIEW, CLI, GOOD_VIEW, TABLES } from "./chmv";

/** A limit of one block, 512 or 1,024 bytes, cuts a write short as a full disk does, and needs no privilege. */
function withLittleRoom(folder: Folder, command: string) {
  const args = ["-c", `ulimit -f 1; exec "$0" "$1" ${command}`, process.execPath, CLI];
  return spawnSync("sh", args, { cwd: folder.root, encoding: "utf8" });
}

test("a fix that does not fit leaves its file whole, and others are fixed", () => {
  const long = `${TABLES}${BAD_VIEW}-- ${"x".repeat(2000)}\n`;
  const folder = new Folder({ "a/schema.sql": long, "b/schema.sql": TABLES + BAD_VIEW });
  const { status, stderr } = withLittleRoom(folder, "check --fix --unsafe-fixes");
  expect(stderr).toContain("Cannot fix a/schema.sql: it would pass the limit on file size. It is left as it was.\n");
  expect(status).toBe(2);
  expect([folder.read("a/schema.sql"), folder.read("b/schema.sql")]).toEqual([long, TABLES + GOOD_VIEW]);
  expect(fs.readdirSync(folder.at("a"))).toEqual(["schema.sql"]);
});

test("output that fits only in part gets one line", () => {
  const folder = new Folder({ "schema.sql": TABLES + GOOD_VIEW });
  expect(withLittleRoom(folder, "graph --format svg > graph.svg")).toMatchObject({
    status: 2,
    stderr: "chmv: The output is cut short: it would pass the limit on file size.\n",
  });
});
