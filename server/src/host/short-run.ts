import fs from "node:fs";
import os from "node:os";
import { setFlagsFromString } from "node:v8";

const HELPERS_NICENESS = 10;

/** A check ends within seconds and keeps nearly all that it builds, which V8's defaults for a server do not suit. */
export function tuneForShortRun(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  setFlagsFromString("--semi-space-growth-factor=16");
  setFlagsFromString("--heap-growing-percent=1500");
  // Later versions of V8 have other flags for this, and print an error for one that they do not know.
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString("--interrupt-budget=25000");
  if (os.availableParallelism() <= 2) putMainThreadFirst();
}

/** Node has four helper threads however few cores there are, and the optimiser keeps them busy. */
function putMainThreadFirst(): void {
  try {
    const priority = Math.min(os.getPriority() + HELPERS_NICENESS, os.constants.priority.PRIORITY_LOW);
    for (const thread of fs.readdirSync("/proc/self/task").map(Number)) {
      if (thread !== process.pid) os.setPriority(thread, priority);
    }
  } catch {
    // Only Linux lists a process's threads and gives each a priority. Elsewhere they stay as they are.
  }
}
