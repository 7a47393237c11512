import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

/** A check ends within seconds, so V8 does better to optimise early and with little inlining than as it would for a server. */
export function tuneForShortRun(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  setFlagsFromString("--semi-space-growth-factor=16");
  // On few cores, helper threads only wait behind the optimiser's.
  if (availableParallelism() <= 2) setFlagsFromString("--no-parallel-scavenge");
  // Nearly all that survives a scavenge lives to the end, so a full collection would free little.
  setFlagsFromString("--heap-growing-percent=1500");
  // Later versions of V8 have other flags for this, and print an error for one that they do not know.
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString("--interrupt-budget=50000");
}
