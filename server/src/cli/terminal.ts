import fs from "node:fs";
import { createColors } from "picocolors";
import { reasonOf } from "../host/failures";
import { canonicalPath } from "../host/paths";
import { ExitStatus } from "./command";
import { printable } from "./printable";

export type Colors = ReturnType<typeof createColors>;

/** All that a command knows of its process. */
export interface Terminal {
  readonly workingFolder: string;
  readonly colors: Colors;
  /** Whether a person, and not a program, reads standard output. */
  readonly isInteractive: boolean;
  /** Writes the command's result to standard output. */
  print(output: string | Uint8Array): void;
  /** Writes one line about the run to standard error. */
  tell(message: string): void;
  /** Rewrites one line of a terminal's standard error, and does nothing elsewhere. An empty text clears it. */
  showProgress(text: string): void;
}

export function processTerminal(): Terminal {
  const tell = (message: string): void => void process.stderr.write(`chmv: ${printable(message)}\n`);
  let hasFailed = false;
  // With standard error closed too, the exit status is all that is left to speak with.
  process.stderr.on("error", () => {});
  const fail = (error: unknown): void => {
    if (!hasFailed) tell(`The output is cut short: ${reasonOf(error)}.`);
    hasFailed = true;
    process.exitCode = ExitStatus.failed;
  };
  process.stdout.on("error", fail);
  const print = (output: string | Uint8Array): void => {
    if (hasFailed) return;
    try {
      // Node's stream takes a short write to a file for a whole one, and so misses a disk that fills meanwhile.
      if (fs.fstatSync(process.stdout.fd).isFile()) fs.writeFileSync(process.stdout.fd, output);
      else process.stdout.write(output);
    } catch (error) {
      fail(error);
    }
  };
  const isInteractive = process.stdout.isTTY === true;
  return {
    get workingFolder() {
      return canonicalPath(process.cwd());
    },
    colors: createColors(wantsColor(process.env, isInteractive)),
    isInteractive,
    print,
    tell,
    showProgress: (text) => {
      const { isTTY, columns } = process.stderr;
      if (isTTY) process.stderr.write(`\r\x1b[K${printable(text).slice(0, (columns || 80) - 1)}`);
    },
  };
}

export function wantsColor({ FORCE_COLOR, NO_COLOR, TERM }: NodeJS.ProcessEnv, isInteractive: boolean): boolean {
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return isInteractive && !NO_COLOR && TERM !== "dumb";
}
