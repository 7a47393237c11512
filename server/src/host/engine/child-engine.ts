import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { type Engine, type EngineRun, errorNameOf } from "../../rehearse/engine";
import { abilitiesOf, type Abilities } from "../../rehearse/session";
import { codeOf, HostError, reasonOf } from "../failures";
import { chdbRunner } from "./chdb";
import { clickHouseRunner } from "./clickhouse";
import type { EngineLocation } from "./find";
import type { Limits, Runner } from "./runner";

const LIMITS: Limits = { seconds: 30, megabytes: 2048 };
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const SIGNAL_MILLISECONDS = 500;

/** An engine in a child process and a folder of its own, both of which `stop` removes, as does Ctrl+C. */
export class ChildEngine implements Engine {
  private readonly folder: string;
  private readonly runner: Runner;
  private child: ChildProcess | undefined;
  private isStopped = false;
  /** With no listener left, the signal then ends the process as it would have. */
  private readonly onSignal = (signal: NodeJS.Signals): void =>
    void this.stop().finally(() => process.kill(process.pid, signal));

  constructor(
    readonly location: EngineLocation,
    private readonly limits = LIMITS,
  ) {
    for (const signal of ENDING_SIGNALS) process.on(signal, this.onSignal);
    try {
      this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "chmv-rehearsal-"));
    } catch (error) {
      this.stopListening();
      throw noFolder(reasonOf(error));
    }
    // It gets none of the user's variables, and so no credentials, and finds no configuration in its home.
    const { PATH, LD_LIBRARY_PATH } = process.env;
    const env = { PATH, LD_LIBRARY_PATH, HOME: this.folder, TMPDIR: this.folder, TZ: "UTC", ELECTRON_RUN_AS_NODE: "1" };
    this.runner = (location.kind === "chdb" ? chdbRunner : clickHouseRunner)(location.path, {
      folder: this.folder,
      limits,
      env,
    });
  }

  /** Also shows that the engine works at all. */
  async abilities(): Promise<Abilities> {
    const answer = await abilitiesOf(this);
    if ("error" in answer)
      throw new HostError(`The engine ${this.location.path} does not run: ${answer.error.split("\n")[0]}`);
    return answer;
  }

  async run(statements: readonly string[]): Promise<EngineRun> {
    this.refuseIfStopped();
    const { child, done } = this.start(statements);
    this.child = child;
    let isLate = false;
    const timer = setTimeout(() => (isLate = child.kill("SIGKILL")), this.limits.seconds * 1000);
    const run = await done.finally(() => clearTimeout(timer));
    // Ctrl+C reaches the whole group, and the child's end may be told before this process's own signal.
    if (ENDING_SIGNALS.some((signal) => signal === child.signalCode)) await pause(SIGNAL_MILLISECONDS);
    this.refuseIfStopped();
    // No later view would fare better, and a run that rehearsed none must not pass for a clean one.
    if (run.error && isOutOfSpace(run.error)) throw noFolder("the disk is full");
    return isLate ? { outputs: run.outputs, error: `It ran past the limit of ${this.limits.seconds} s.` } : run;
  }

  /** Ends a run at once. */
  async stop(): Promise<void> {
    this.isStopped = true;
    const { child } = this;
    if (child?.pid && child.exitCode === null && child.signalCode === null) {
      const gone = new Promise((resolve) => child.once("exit", resolve));
      child.kill("SIGKILL");
      await gone;
    }
    try {
      fs.rmSync(this.folder, { recursive: true, force: true });
    } finally {
      this.stopListening();
    }
  }

  private stopListening(): void {
    for (const signal of ENDING_SIGNALS) process.off(signal, this.onSignal);
  }

  private start(statements: readonly string[]): ReturnType<Runner> {
    try {
      return this.runner(statements);
    } catch (error) {
      throw codeOf(error) ? noFolder(reasonOf(error)) : error;
    }
  }

  private refuseIfStopped(): void {
    if (this.isStopped) throw new HostError("The rehearsal was cancelled.");
  }
}

function isOutOfSpace(error: string): boolean {
  return errorNameOf(error) === "NOT_ENOUGH_SPACE" || /errno: 28\b/.test(error);
}

function noFolder(reason: string): HostError {
  return new HostError(`The engine needs a folder in ${os.tmpdir()}, but ${reason}.`);
}
