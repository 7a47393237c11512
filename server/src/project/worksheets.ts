import { NOT_AN_ALIAS } from "../syntax/keywords";
import type { Statement } from "../syntax/statement-tree";
import { COMMON_VERBS } from "../syntax/statements";
import { nearMisses } from "../text/spelling";
import { headerOf } from "./model-headers";
import { baseNameOf } from "./paths";
import type { SourceFile } from "./plan";

/** What a statement is there for. */
type Purpose = "inspects" | "reads" | "writes" | "prose" | "other";

const INSPECTS = /^(?:SHOW|DESC|DESCRIBE|EXPLAIN|EXISTS)\b/i;
/** A script may print its progress, wait, or stop itself. */
const READS_ROWS = /^(?![^]*\b(?:throwIf|sleep)\()[^]*\bFROM\b/i;
const ELLIPSIS = /^(?:\.\.|\u2026)/;
/** How many turns between reading and writing, and other signs, show a person at work. */
const ENOUGH_SIGNS = 3;

const reasons = new WeakMap<SourceFile, string | undefined>();

/** Why a file looks as if nothing ever runs it from top to bottom, if it does. */
export function whyWorksheet(file: SourceFile): string | undefined {
  if (!reasons.has(file)) reasons.set(file, judge(file));
  return reasons.get(file);
}

/** `lab_2.1.sql` or `exercise3.sql`, but not `lab_results.sql`. */
export function isNamedAsLesson(path: string): boolean {
  return /^(?:lab|lesson|exercise|homework|tutorial)[-_ ]?\d/i.test(baseNameOf(path));
}

function judge(file: SourceFile): string | undefined {
  if (headerOf(file.text)) return "it begins with another tool's settings";
  const { statements } = file.script;
  const gaps = statements.flatMap(({ problems }) => problems.filter(({ start }) => isEllipsis(file, start)));
  if (gaps.length > 0) return "it leaves parts out with an ellipsis";
  const purposes = statements.map((statement) => purposeOf(statement, file)).filter((each) => each !== "other");
  const count = (purpose: Purpose): number => purposes.filter((each) => each === purpose).length;
  const [inspections, prose, writes] = [count("inspects"), count("prose"), count("writes")];
  const isMostlyLooks = writes * 2 <= purposes.length && purposes.length > 2;
  const defines = statements.some((statement) => "head" in statement);
  if (
    prose > (defines ? 2 - Number(isMostlyLooks) : 0) &&
    (defines || writes + prose < purposes.length || writes === 0)
  )
    return "it has prose or pasted output between its statements";
  const hasSamples = statements.some((statement) => statement.kind === "insert" && statement.rowCount !== undefined);
  if (!defines && hasSamples && count("reads") > 1) return "it inserts sample rows and looks at the result";
  if (inspections > 0 && isMostlyLooks) return "most of it looks at tables, as SHOW and DESCRIBE do";
  const turns = purposes.filter((each, index) => each === "writes" && index > 0 && purposes[index - 1] !== "writes");
  const signs = turns.length + Math.min(inspections, 1) + Math.min(prose, 1);
  return signs >= ENOUGH_SIGNS ? "it goes back and forth between writing and looking at the result" : undefined;
}

function isEllipsis({ text }: SourceFile, offset: number): boolean {
  return ELLIPSIS.test(text.slice(offset, offset + 2));
}

function purposeOf(statement: Statement, file: SourceFile): Purpose {
  const text = (): string => file.text.slice(statement.start, statement.end);
  switch (statement.kind) {
    case "query":
      return READS_ROWS.test(text()) ? "reads" : "other";
    case "skipped":
      return isInspection(statement, file) ? "inspects" : "other";
    case "set":
    case "use":
      return "other";
    default:
      return isProse(statement, file) ? "prose" : "writes";
  }
}

export function isInspection({ kind, start }: Statement, { text }: SourceFile): boolean {
  return kind === "skipped" && INSPECTS.test(text.slice(start, start + 10));
}

/** Text that is no attempt at SQL. A misspelt keyword is one, and so is the rest of a statement after a stray semicolon. */
function isProse({ kind, problems, start }: Statement, { text }: SourceFile): boolean {
  if (kind !== "unparsed" || problems[0]?.cause !== "syntax" || problems[0].start !== start) return false;
  const word = /^[a-z]*/i.exec(text.slice(start, start + 20))![0].toUpperCase();
  if (word === "") return !/^[,)]/.test(text.charAt(start));
  const isKeyword = NOT_AN_ALIAS.has(word) || /^(AS|ENGINE|PARTITION|PRIMARY|TTL|TO|VALUES|POPULATE)$/.test(word);
  return !isKeyword && !COMMON_VERBS.some((verb) => verb.startsWith(word)) && !nearMisses(word, COMMON_VERBS)[0];
}
