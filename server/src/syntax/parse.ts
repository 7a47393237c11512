import { Expansion } from "../text/expansion";
import { kept, NONE } from "../text/lists";
import type { Span } from "../text/span";
import { LINE_STARTERS } from "./keywords";
import { Lexer } from "./lexer";
import { parseFullExpression } from "./operators";
import { ParseFailure, Parser, type Grammar } from "./parser";
import { withHabitNamed } from "./postgres-habits";
import { parseFullQuery } from "./queries";
import type { Expr, TypeNode } from "./query-tree";
import { MAX_STATEMENT_TOKENS, readStatementTokens, type StatementTokens } from "./splitter";
import type { Script, Statement, StatementBody, SyntaxProblem } from "./statement-tree";
import { parseOutputClauses, parseStatementBody } from "./statements";
import { keywords, type Token } from "./token";
import { parseType } from "./types";

const GRAMMAR: Grammar = { expression: parseFullExpression, query: parseFullQuery };
export const MAX_FILE_STATEMENTS = 200_000;
export const MAX_FILE_TOKENS = 4_000_000;
/** A dump of a schema is worth its memory. One of rows or of queries is read only this far. */
export const MAX_OTHER_STATEMENTS = 50_000;
export const MAX_OTHER_TOKENS = 1_000_000;
const DEFINING = keywords("CREATE ATTACH DROP");
const MAX_DROPPED_PLACEHOLDERS = 200;

/** Always gives a tree. A fault costs the statement that it stands in, and no other. */
export function parseScript(expansion: Expansion): Script {
  const lexer = new Lexer(expansion);
  const statements: Statement[] = [];
  const all = { statements: 0, tokens: 0 };
  const others = { statements: 0, tokens: 0 };
  for (let read = readStatementTokens(lexer); read; read = readStatementTokens(lexer)) {
    const excess =
      all.statements >= MAX_FILE_STATEMENTS || all.tokens > MAX_FILE_TOKENS
        ? `${MAX_FILE_STATEMENTS} statements or ${MAX_FILE_TOKENS} tokens`
        : (others.statements >= MAX_OTHER_STATEMENTS || others.tokens > MAX_OTHER_TOKENS) &&
          `${MAX_OTHER_STATEMENTS} statements or ${MAX_OTHER_TOKENS} tokens besides its CREATE and DROP statements`;
    if (excess) {
      statements.push(unreadRest(read.tokens[0]!, excess));
      break;
    }
    for (const count of DEFINING.has(read.tokens[0]!.key) ? [all] : [all, others]) {
      count.statements++;
      count.tokens += read.tokens.length;
    }
    let reading = readAroundPlaceholders(read, lexer.text);
    const runaway = reading.failure && findRunawayQuote(reading, lexer);
    if (runaway) {
      lexer.unclosedAt = runaway.offset;
      lexer.seek(read.tokens[0]!.offset, true);
      read = readStatementTokens(lexer)!;
      reading = readAroundPlaceholders(read, lexer.text);
    }
    const { parser } = reading;
    const stopsEarly = !reading.failure && !parser.atEnd;
    if (stopsEarly) lexer.seek(parser.token.offset, true);
    statements.push(toStatement(reading, read, stopsEarly));
  }
  return { statements, comments: lexer.comments };
}

export function parseText(text: string): Script {
  return parseScript(new Expansion(text));
}

export function parseTypeText(text: string): TypeNode | undefined {
  return parseFragment(text, parseType);
}

export function parseExpressionText(text: string): Expr | undefined {
  return parseFragment(text, (parser) => parser.parseExpression());
}

function parseFragment<T>(text: string, parse: (parser: Parser) => T): T | undefined {
  const read = readStatementTokens(new Lexer(new Expansion(text)));
  if (!read) return undefined;
  const parser = new Parser(read.tokens, text, GRAMMAR);
  try {
    const result = parse(parser);
    return parser.atEnd && !parser.failure ? result : undefined;
  } catch (error) {
    if (error instanceof ParseFailure) return undefined;
    throw error;
  }
}

function unreadRest({ start, end }: Span, excess: string): Statement {
  const message = `This file has more than ${excess}, which is past chmv's limit, so it is not checked from here on.`;
  const problems = [{ start, end, message, cause: "limit" } as const];
  return {
    kind: "unparsed",
    subjects: [],
    start,
    end,
    terminatorEnd: undefined,
    broken: true,
    problems,
    holes: [],
    castTypes: [],
    allSettings: NONE,
  };
}

interface Reading {
  readonly parser: Parser;
  readonly body: StatementBody | undefined;
  readonly failure: ParseFailure | undefined;
  readonly holes: readonly Span[];
}

function readOnce(tokens: readonly Token[], read: StatementTokens, source: string, holes: readonly Span[]): Reading {
  const parser = new Parser(tokens, source, GRAMMAR);
  let body: StatementBody | undefined;
  try {
    if (read.truncated) parser.refuse(`has more than ${MAX_STATEMENT_TOKENS} tokens`);
    body = parseStatementBody(parser, read.rowCount);
    parseOutputClauses(parser);
    const { token } = parser;
    const isParted = parser.accept("PARALLEL", "WITH") || (token.startsLine && LINE_STARTERS.has(token.key));
    if (!parser.atEnd && !isParted) parser.expected("the end of the statement");
    return { parser, body, failure: parser.failure, holes };
  } catch (error) {
    if (!(error instanceof ParseFailure)) throw error;
    return { parser, body, failure: parser.failure ?? error, holes };
  }
}

/** A placeholder may stand for a whole clause. Where one stops the parser, the statement is read again without it. */
function readAroundPlaceholders(read: StatementTokens, source: string): Reading {
  let reading = readOnce(read.tokens, read, source, NONE);
  while (reading.failure && reading.holes.length < MAX_DROPPED_PLACEHOLDERS) {
    const { tokens } = reading.parser;
    const failedAt = reading.failure.tokenIndex;
    let best: Reading | undefined;
    for (const index of [failedAt, failedAt - 1, failedAt - 2]) {
      const token = tokens[index];
      if (!token || !mayBeClause(tokens, index) || tokens.length === 1) continue;
      const holes = [...reading.holes, { start: token.start, end: token.end }];
      const retry = readOnce(tokens.toSpliced(index, 1), read, source, holes);
      if (progressOf(retry) >= progressOf(reading) && (!best || progressOf(retry) > progressOf(best))) best = retry;
    }
    if (!best) break;
    reading = best;
  }
  return reading;
}

function progressOf({ parser, failure }: Reading): number {
  return failure ? (parser.tokens[failure.tokenIndex]?.offset ?? Number.MAX_SAFE_INTEGER) : Infinity;
}

/** A placeholder in `${DB}.events` or after ON CLUSTER can only be a name. */
function mayBeClause(tokens: readonly Token[], index: number): boolean {
  const { kind, templated } = tokens[index]!;
  const before = tokens[index - 1]?.key;
  return kind === "word" && templated && before !== "." && before !== "CLUSTER" && tokens[index + 1]?.key !== ".";
}

/** A quote that is still being typed pairs with the next one in the file, and turns the text between inside out. */
function findRunawayQuote({ parser, failure }: Reading, lexer: Lexer): Token | undefined {
  return parser.tokens.find((token, index) => {
    if ((token.kind !== "string" && token.kind !== "quoted") || index > failure!.tokenIndex) return false;
    const written = lexer.text.slice(token.offset, token.offset + token.length);
    return /;[ \t]*[\r\n]/.test(written) || (index >= failure!.tokenIndex - 2 && /[\r\n]/.test(written));
  });
}

function toStatement(reading: Reading, read: StatementTokens, stopsEarly: boolean): Statement {
  const { parser, failure, holes } = reading;
  const { start } = read.tokens[0]!;
  const last = stopsEarly ? parser.previous : read.tokens.at(-1)!;
  const body = reading.body ?? { kind: "unparsed", subjects: parser.subjects };
  return {
    start,
    end: Math.max(start, last.end),
    terminatorEnd: stopsEarly ? undefined : read.terminator?.end,
    broken: failure !== undefined,
    problems: problemsOf(reading),
    holes,
    castTypes: parser.castTypes,
    allSettings: kept(parser.allSettings),
    ...body,
  };
}

function problemsOf({ parser, failure, holes }: Reading): readonly SyntaxProblem[] {
  if (!failure || parser.problems.length > 0) return parser.problems;
  const { tokens } = parser;
  const mayBePlaceholder =
    holes.length > 0 || tokens.some((_, index) => index <= failure.tokenIndex && mayBeClause(tokens, index));
  return mayBePlaceholder && failure.problem.cause !== "limit" ? [] : [withHabitNamed(failure, tokens)];
}
