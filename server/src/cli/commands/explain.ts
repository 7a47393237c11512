import { DESCRIBED_GROUPS } from "../../lint/notices";
import { renderRulePage } from "../../rules/page";
import { type Command, ExitStatus, UsageError } from "../command";
import { paragraphs, table } from "../help";
import { ruleNamed } from "../rule-names";
import type { Colors } from "../terminal";

export const explain: Command = {
  name: "explain",
  operands: "[RULE]",
  summary: "Say what a rule finds and why it matters, or list the rules",
  flags: [],
  run({ operands }, terminal) {
    if (operands.length > 1) throw new UsageError('"chmv explain" takes one rule.');
    const { colors } = terminal;
    terminal.print(operands[0] === undefined ? listRules(colors) : pageOf(operands[0], colors));
    return ExitStatus.clean;
  },
};

function pageOf(name: string, colors: Colors): string {
  return paragraphs(renderRulePage(ruleNamed(name)).trim()).replace(/^#+ .*/gm, (heading) => colors.bold(heading));
}

function listRules(colors: Colors): string {
  return paragraphs(
    ...DESCRIBED_GROUPS.map(({ title, rules }) => {
      const rows = rules.map(({ name, severity, docs }) => [name, `${severity.padEnd(7)}  ${docs.summary}`] as const);
      return `${colors.bold(title)}\n${table(rows)}`;
    }),
  );
}
