import { classifyEngine } from "../../dialect/engines";
import { lookupFunction } from "../../dialect/functions";
import { identifier } from "../../dialect/identifiers";
import { typeFamilyOf } from "../../dialect/type-names";
import { code as inlineCode } from "../../features/markdown";
import { MAY_HOLD_SECRET } from "../../live/table-copy";
import type { SourceFile } from "../../project/plan";
import { tokenize } from "../../syntax/lexer";
import { keywords, type Token } from "../../syntax/token";
import { groupBy } from "../../text/collections";
import { printable } from "../../text/printable";
import type { Span } from "../../text/span";
import { listOf, splitAtCode } from "../../text/wording";

const LONGEST_CODE = 140;
/** What is kept on each side of a difference within long SQL. */
const CONTEXT = 30;
const MOST_NAMES = 12;
const BEFORE_PARENTHESES = keywords(
  "AND OR NOT IN ON USING WHERE BY CASE WHEN THEN ELSE BETWEEN OVER FILTER PARTITION",
);

const HAS_LOGIN = /:\/\/[^/\s]*@/;

const templatedTokens = new WeakMap<SourceFile, readonly Token[]>();

/** The tokens of a span, with its placeholders filled in as far as they are known. */
export function tokensIn(file: SourceFile, { start, end }: Span): readonly Token[] {
  if (end <= start) return [];
  if (file.expansion.isIdentity) {
    return Array.from(tokenize(file.text.slice(start, end)), (token) => ({
      ...token,
      start: start + token.start,
      end: start + token.end,
    }));
  }
  let tokens = templatedTokens.get(file);
  if (!tokens) templatedTokens.set(file, (tokens = [...tokenize(file.expansion)].sort((a, b) => a.start - b.start)));
  return tokens.slice(countBefore(tokens, start), countBefore(tokens, end));
}

function countBefore(tokens: readonly Token[], offset: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tokens[middle]!.start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** On one line, without comments. A review is posted where more people read it, so likely secrets are hidden. */
export function sqlIn(file: SourceFile, span: Span, isSecret = false): string {
  const tokens = tokensIn(file, span);
  const isHidden = isSecret || mayHoldSecret(file, span);
  let sql = "";
  let previous: Token | undefined;
  for (const token of tokens) {
    const { kind, start, end, offset, length } = token;
    const written = file.expansion.isIdentity
      ? file.text.slice(start, end)
      : file.expansion.text.slice(offset, offset + length);
    const isApart = previous && previous.offset + previous.length !== offset;
    if (isApart && !/^[([]$/.test(previous!.key) && !/^[)\],]$/.test(token.key)) sql += " ";
    const isPlainName = kind === "quoted" && identifier(token.text) === token.text;
    sql +=
      kind === "string" && (isHidden || HAS_LOGIN.test(token.text)) ? "'[HIDDEN]'" : isPlainName ? token.text : written;
    previous = token;
  }
  return sql;
}

/** It encrypts, has a subquery, or calls what is no function of values, as `s3(…)` and `remote(…)` are not. */
export function mayHoldSecret(file: SourceFile, span: Span): boolean {
  return tokensIn(file, span).some(({ kind, text, key }, index, tokens) => {
    if (kind !== "word") return false;
    const isCall = tokens[index + 1]?.key === "(" && !BEFORE_PARENTHESES.has(key);
    return (
      MAY_HOLD_SECRET.test(text) ||
      (isCall && !lookupFunction(text) && !typeFamilyOf(text) && !classifyEngine(text, false).isMergeTree)
    );
  });
}

/** A finding's message, without the strings of the SQL that it quotes where those may be secrets. */
export function hidingSecrets(message: string): string {
  return message.replace(/`` .+? ``|`[^`]+`/g, (sql) =>
    MAY_HOLD_SECRET.test(sql) || HAS_LOGIN.test(sql) ? sql.replace(/'(?:[^'\\`]|\\.)*'?/g, "'[HIDDEN]'") : sql,
  );
}

/** A name or SQL in a sentence. */
export function code(text: string): string {
  const line = printable(text);
  return inlineCode(line.length > LONGEST_CODE ? `${line.slice(0, LONGEST_CODE - 1)}…` : line);
}

export function codes(texts: readonly string[]): string {
  return listOf(texts.map(code), MOST_NAMES);
}

/** "`new`, was `old`". Of long SQL it keeps the part that differs. */
export function nowAndThen(now: string, then: string): string {
  if (now === then) return `${code(now)}, with a change that does not show here`;
  if (Math.max(now.length, then.length) > LONGEST_CODE) {
    [now, then] = [aroundDifference(now, then), aroundDifference(then, now)];
  }
  return `${now ? code(now) : "none"}, was ${then ? code(then) : "none"}`;
}

/** Brackets are passed over, as one operand more in a long chain adds one at its very start. */
function aroundDifference(text: string, other: string): string {
  const placesIn = (sql: string): number[] => Array.from(sql.matchAll(/[^()]/g), ({ index }) => index);
  const isOfBrackets = text.replace(/[()]/g, "") === other.replace(/[()]/g, "");
  const [a, b] = [text, other].map((sql) =>
    isOfBrackets ? sql.split("").map((_, index) => index) : placesIn(sql),
  ) as [number[], number[]];
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && text[a[head]!] === other[b[head]!]) head++;
  while (tail < most - head && text[a.at(-1 - tail)!] === other[b.at(-1 - tail)!]) tail++;
  const from = Math.max(0, (a[head] ?? text.length) - CONTEXT);
  const to = Math.min(text.length, (tail > 0 ? a.at(-tail)! : text.length) + CONTEXT);
  return `${from > 0 ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
}

/** One of chmv's messages as such a sentence. Only what stands between backquotes is code, and no name can end that. */
export function fenced(message: string): string {
  return splitAtCode(printable(message.replace(/\s+/g, " ")))
    .map((text, index) => (index % 2 === 1 ? inlineCode(text) : text.replaceAll("`", "'")))
    .join("");
}

/** For a list that may be cut: sentences that begin alike, up to their first name, take turns with the others. */
export function mostVariedFirst<T>(items: readonly T[], sentenceOf: (item: T) => string): T[] {
  const alike = groupBy(items, (item) => splitAtCode(sentenceOf(item)).slice(0, 2).join());
  return [...alike.values()]
    .flatMap((group) => group.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}
