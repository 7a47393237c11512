import { version } from "../../../package.json";
import { HostError, reasonOf } from "../host/failures";
import { Arguments, suggestion } from "./arguments";
import { type Command, ExitStatus, UsageError } from "./command";
import { check } from "./commands/check";
import { diff } from "./commands/diff";
import { explain } from "./commands/explain";
import { generate } from "./commands/generate";
import { graph } from "./commands/graph";
import { live } from "./commands/live";
import { lsp } from "./commands/lsp";
import { mcp } from "./commands/mcp";
import { rehearse } from "./commands/rehearse";
import { schemas } from "./commands/schemas";
import { tables } from "./commands/tables";
import { test } from "./commands/test";
import { commandHelp, overallHelp } from "./help";
import type { Terminal } from "./terminal";

export const COMMANDS: readonly Command[] = [
  check,
  diff,
  rehearse,
  test,
  live,
  graph,
  schemas,
  tables,
  explain,
  generate,
  lsp,
  mcp,
];

/** Never throws: whatever goes wrong is one line on standard error. */
export async function run(argv: readonly string[], terminal: Terminal): Promise<ExitStatus> {
  try {
    return await dispatch(argv, terminal);
  } catch (error) {
    const isExpected = error instanceof UsageError || error instanceof HostError;
    terminal.tell(isExpected ? error.message : `Stopped by an unexpected error: ${reasonOf(error)}`);
    if (!isExpected && process.env.CHMV_DEBUG) console.error(error);
    return ExitStatus.failed;
  }
}

function dispatch([verb, ...rest]: readonly string[], terminal: Terminal): ExitStatus | Promise<ExitStatus> {
  const answer = (text: string): ExitStatus => {
    terminal.print(text);
    return ExitStatus.clean;
  };
  if (verb === undefined) {
    terminal.print(overallHelp(COMMANDS));
    return ExitStatus.failed;
  }
  if (verb === "--version" || verb === "-V" || verb === "-v") return answer(`chmv ${version}\n`);
  if (verb === "help" || isHelp(verb))
    return answer(rest[0] ? commandHelp(descend(find(rest[0]), rest.slice(1))[0]) : overallHelp(COMMANDS));
  const [command, args] = descend(find(verb), rest);
  const beforeOperands = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (beforeOperands.some(isHelp)) return answer(commandHelp(command));
  return command.run(new Arguments(command, args), terminal);
}

function descend(command: Command, args: readonly string[]): [Command, readonly string[]] {
  const inner = command.subcommands?.find(({ name }) => name === `${command.name} ${args[0]}`);
  if (inner) return [inner, args.slice(1)];
  // The flags after a misspelt action are that action's.
  const isMisspelt = command.subcommands && args[0] && !args[0].startsWith("-") && !args.some(isHelp);
  return [command, isMisspelt ? args.slice(0, 1) : args];
}

function isHelp(argument: string): boolean {
  return argument === "--help" || argument === "-h";
}

function find(verb: string): Command {
  const command = COMMANDS.find(({ name }) => name === verb);
  if (command) return command;
  const names = [...COMMANDS.map(({ name }) => name), "--help", "--version"];
  const fallback = /[./\\]/.test(verb) ? `To check it, run "chmv check ${verb}".` : 'See "chmv --help".';
  throw new UsageError(`"${verb}" is not a command. ${suggestion(verb, names, fallback)}`);
}
