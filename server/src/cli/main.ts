import { run } from "./run";
import { processTerminal } from "./terminal";

void run(process.argv.slice(2), processTerminal()).then((status) => {
  // Unless the output has failed meanwhile, and set its own.
  process.exitCode ??= status;
});

// All is written by now, and Node would go on to take the heap apart, which for a large schema is slow.
process.on("beforeExit", () => process.exit());
