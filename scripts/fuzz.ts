// `npm run fuzz -- [SEED] [ROUNDS]`: mutates the cases, and prints each text on which chmv fails, or says that
// ClickHouse refuses what it accepts. Texts that would reach another server are not run.
import { faultsOf, mutated, pickFrom, seeded } from "../test/robustness/mutations";
import { filesOf, readCases, scriptOf, type SqlFiles } from "../test/support/cases";
import { needsOtherServers, statementsOf, withEngine } from "../test/support/engine";
import { suitsEngine } from "../test/support/run-case";
import { workspaceOf } from "../test/support/workspace";

/** Starting the engine costs far more than an analysis, so only some refusals are put to it. */
const ROUNDS_AN_ENGINE_RUN = 40;
/** The embedded engine leaks threads at each start, and aborts the process after about 2,500. */
const MOST_ENGINE_RUNS = 1500;

const [seed = 1, rounds = 100_000] = process.argv.slice(2).map(Number);
const roundsAnEngineRun = Math.max(ROUNDS_AN_ENGINE_RUN, rounds / MOST_ENGINE_RUNS);
const random = seeded(seed);
const cases = readCases("test/cases/");
const seen = new Set<string>();
let engineRuns = 0;

function report(fault: string, files: SqlFiles): void {
  const kind = fault.replace(/`[^`]*`/g, "");
  if (seen.has(kind)) return;
  seen.add(kind);
  process.exitCode = 1;
  console.log(`-- ${fault}\n${scriptOf(files)}`);
}

function isAccepted(script: string): boolean {
  engineRuns++;
  return withEngine((query) => {
    try {
      for (const sql of statementsOf(script)) query(sql);
      return true;
    } catch {
      return false;
    }
  });
}

for (let round = 0; round < rounds; round++) {
  const testCase = pickFrom(cases, random);
  let files = filesOf(testCase, pickFrom(testCase.twins, random));
  for (let slips = 1 + random(3); slips > 0; slips--)
    files = mutated(files, scriptOf(filesOf(pickFrom(cases, random), "good")), random);
  try {
    const snapshot = workspaceOf(files, testCase.version).snapshot();
    for (const fault of faultsOf(snapshot)) report(fault, files);
    const { diagnostics } = snapshot;
    const refusal = diagnostics.find(
      ({ severity, message }) => severity === "error" && message.includes("ClickHouse refuses"),
    );
    const script = (testCase.sections.settings ?? "") + scriptOf(files);
    const canRun =
      suitsEngine(testCase) &&
      !testCase.version &&
      !needsOtherServers(script) &&
      engineRuns * roundsAnEngineRun <= round;
    const isParsed = diagnostics.every(({ rule }) => rule !== "syntax-error");
    if (refusal && isParsed && canRun && isAccepted(script)) report(`Accepted, despite: ${refusal.message}`, files);
  } catch (error) {
    report(
      String((error as Error).stack)
        .split("\n", 3)
        .join(" "),
      files,
    );
  }
}
console.log(`${rounds} texts, ${engineRuns} refusals put to ClickHouse, ${seen.size} kinds of fault.`);
