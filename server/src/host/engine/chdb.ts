import { type ChildProcess, fork } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { EngineRun } from "../../rehearse/engine";
import { reasonOf } from "../failures";
import type { Runner, Workplace } from "./runner";

/** Tests run this file from the sources, and the rest from dist/. */
const CHILD = [path.join(__dirname, "engine.js"), path.join(__dirname, "../../../../dist/engine.js")];

/** One child serves every script, since starting ClickHouse costs more than most of them. */
export function chdbRunner(chdb: string, { folder, limits, env }: Workplace): Runner {
  let current: ChildProcess | undefined;
  const start = (): ChildProcess => {
    // A child that was killed may have left its data half written.
    const data = fs.mkdtempSync(path.join(folder, "data-"));
    const args = [chdb, data, String(limits.megabytes)];
    return fork(CHILD.find(fs.existsSync) ?? CHILD[0]!, args, {
      cwd: data,
      env,
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
  };
  return (statements) => {
    const child = (current ??= start());
    const done = new Promise<EngineRun>((resolve) => {
      const settle = (run: EngineRun, isOver: boolean): void => {
        child.off("message", onMessage).off("exit", onExit).off("error", onError);
        if (isOver) current = undefined;
        resolve(run);
      };
      const onMessage = (run: EngineRun & { isOver?: boolean }): void => settle(run, run.isOver === true);
      const onExit = (status: number | null, signal: string | null): void =>
        settle({ outputs: [], error: `Its process ended with ${signal ?? `status ${status}`}.` }, true);
      // Where a child has started and takes no message, its end tells why.
      const onError = (error: Error): void => {
        if (!child.pid || !child.kill("SIGKILL")) settle({ outputs: [], error: reasonOf(error) }, true);
      };
      child.on("message", onMessage).on("exit", onExit).on("error", onError).send(statements);
    });
    return { child, done };
  };
}
