import { expect, onTestFinished, test } from "vitest";
import { ChildEngine } from "../../server/src/host/engine/child-engine";
import type { Limits } from "../../server/src/host/engine/runner";
import { CHDB } from "./rig";

const ENDLESS = "SELECT count() FROM system.numbers WHERE number < 0 OR sleepEachRow(0.01) SETTINGS max_block_size = 1";

function engineWith(limits: Limits): ChildEngine {
  const engine = new ChildEngine(CHDB, limits);
  onTestFinished(() => engine.stop());
  return engine;
}

test("a script that never ends is stopped", async () => {
  expect((await engineWith({ seconds: 1, megabytes: 2048 }).run([ENDLESS])).error).toBe(
    "It ran past the limit of 1 s.",
  );
});

test("a script that needs too much memory is stopped, and the next gets a new engine", async () => {
  const engine = engineWith({ seconds: 50, megabytes: 700 });
  const greedy = "SELECT length(groupArray(repeat('x', 1000 + number % 2))) FROM numbers(3000000)";
  expect(await engine.run(["SELECT 1", greedy])).toMatchObject({
    outputs: ["[1]\n"],
    error: "It needed more than 700 MB of memory.",
  });
  expect(await engine.run(["SELECT 2"])).toEqual({ outputs: ["[2]\n"] });
});

test("stopping the engine ends a run", async () => {
  const engine = engineWith({ seconds: 600, megabytes: 2048 });
  const run = expect(engine.run([ENDLESS])).rejects.toThrow("cancelled");
  await engine.stop();
  await run;
});

test("a run whose child Ctrl+C reaches first is cancelled, and has not failed", async () => {
  const engine = engineWith({ seconds: 600, megabytes: 2048 });
  const run = expect(engine.run([ENDLESS])).rejects.toThrow("cancelled");
  engine["child"]!.once("exit", () => setImmediate(() => void engine.stop())).kill("SIGINT");
  await run;
});
