import { kept, NONE } from "../text/lists";
import type { Span } from "../text/span";
import type { Expr, Identifier, ObjectName, Query, Setting, TypeNode } from "./query-tree";
import type { SyntaxProblem } from "./statement-tree";
import { isName, type Token } from "./token";

export const MAX_NESTING = 200;
/** ClickHouse's own `max_ast_depth`. Chains such as `a + b + c` count here, though they need no brackets. */
export const MAX_TREE_HEIGHT = 1000;

/** Unwinds to the nearest recovery point. It is no Error, as a stack trace would cost more than the parse. */
export class ParseFailure {
  constructor(
    readonly problem: SyntaxProblem,
    readonly tokenIndex: number,
  ) {}
}

/** The two recursive entries of the grammar. Passing them in keeps the imports between its files one way. */
export interface Grammar {
  expression(parser: Parser, stopsAtIn: boolean): Expr;
  query(parser: Parser): Query;
}

/** A cursor over one statement's tokens. The grammar is in the functions that take it. */
export class Parser {
  token: Token;
  index = 0;
  /** The first failure; later ones are usually its echoes. */
  failure: ParseFailure | undefined;
  /** Faults that leave the tree whole. */
  readonly problems: SyntaxProblem[] = [];
  /** What the statement creates or changes, kept for when it fails. */
  readonly subjects: ObjectName[] = [];
  readonly castTypes: TypeNode[] = [];
  readonly allSettings: Setting[] = [];
  depth = 0;
  /** The height of the tree under construction, measured from the statement. */
  height = 0;
  private readonly end: Token;
  private speculating = 0;
  private closers: readonly number[] | undefined;

  constructor(
    readonly tokens: readonly Token[],
    readonly source: string,
    private readonly grammar: Grammar,
  ) {
    const { end, offset, length } = tokens[tokens.length - 1]!;
    this.end = { kind: "end", start: end, end, text: "", key: "", templated: false, startsLine: false, offset, length };
    this.token = tokens[0]!;
  }

  get atEnd(): boolean {
    return this.token === this.end;
  }

  get previous(): Token {
    return this.index > 0 ? this.tokens[this.index - 1]! : this.token;
  }

  parseExpression(stopsAtIn = false): Expr {
    return this.grammar.expression(this, stopsAtIn);
  }

  parseQuery(): Query {
    return this.grammar.query(this);
  }

  peek(distance = 1): Token {
    const index = this.index + distance;
    return index >= 0 && index < this.tokens.length ? this.tokens[index]! : this.end;
  }

  advance(): Token {
    const { token } = this;
    this.moveTo(this.index + 1);
    return token;
  }

  moveTo(index: number): void {
    const { tokens } = this;
    const isInside = index < tokens.length;
    this.index = isInside ? index : tokens.length;
    this.token = isInside ? tokens[index]! : this.end;
  }

  at(first: string, second?: string, third?: string): boolean {
    return (
      this.token.key === first &&
      (second === undefined || this.peek(1).key === second) &&
      (third === undefined || this.peek(2).key === third)
    );
  }

  accept(first: string, second?: string, third?: string): boolean {
    if (this.token.key !== first || !this.at(first, second, third)) return false;
    this.moveTo(this.index + (third ? 3 : second ? 2 : 1));
    return true;
  }

  acceptSpan(first: string, second?: string, third?: string): Span | undefined {
    const { start } = this.token;
    return this.accept(first, second, third) ? { start, end: this.endFrom(start) } : undefined;
  }

  acceptAny(keys: ReadonlySet<string>): string | undefined {
    return keys.has(this.token.key) ? this.advance().key : undefined;
  }

  expect(key: string): Token {
    return this.token.key === key ? this.advance() : this.expected(/\w/.test(key) ? key : `\`${key}\``);
  }

  /** Where a node that began at `start` ends. A template can reorder text, so this never precedes `start`. */
  endFrom(start: number): number {
    return Math.max(start, this.previous.end);
  }

  spanFrom(start: number): Span {
    return { start, end: this.endFrom(start) };
  }

  identifier(what = "a name"): Identifier {
    if (this.at("{") && this.peek(2).key === ":" && this.peek(3).key === "IDENTIFIER" && this.peek(4).key === "}") {
      const { start } = this.token;
      const text = `{${this.peek().text}:Identifier}`;
      this.moveTo(this.index + 5);
      return { start, end: this.endFrom(start), text, quote: "", templated: true };
    }
    return isName(this.token) ? this.identifierOf(this.advance()) : this.expected(what);
  }

  identifierOf({ kind, start, end, text, templated, offset }: Token): Identifier {
    return { start, end, text, templated, quote: kind === "word" ? "" : this.source[offset] === "`" ? "`" : '"' };
  }

  objectName(what = "a table name"): ObjectName {
    const first = this.token.kind === "string" ? this.identifierOf(this.advance()) : this.identifier(what);
    if (!this.accept(".")) return { start: first.start, end: first.end, database: undefined, name: first };
    const name = this.identifier(what);
    return { start: first.start, end: this.endFrom(first.start), database: first, name };
  }

  subjectName(what?: string): ObjectName {
    const name = this.objectName(what);
    this.subjects.push(name);
    return name;
  }

  string(): string {
    return this.token.kind === "string" ? this.advance().text : this.expected("a string in single quotes");
  }

  list<T>(parseItem: (parser: Parser) => T, allowsTrailingComma = false): readonly T[] {
    const first = parseItem(this);
    if (!this.at(",")) return [first];
    const items = [first];
    while (this.accept(",") && !(allowsTrailingComma && this.at(")"))) items.push(parseItem(this));
    return kept(items);
  }

  /** `(a, b)`, or `()`. */
  parenthesized<T>(parseItem: (parser: Parser) => T, allowsTrailingComma = false): readonly T[] {
    this.expect("(");
    if (this.accept(")")) return NONE;
    const items = this.list(parseItem, allowsTrailingComma);
    if (!this.accept(")")) this.expected("`,` or `)`");
    return items;
  }

  /** The distance from here to the parenthesis that closes the one at `distance`, or to the end. */
  closerOf(distance: number): number {
    const closer = (this.closers ??= closersIn(this.tokens))[this.index + distance] ?? this.tokens.length;
    return closer - this.index;
  }

  /** Skips to a token for which `stops` holds, outside any brackets that open on the way. */
  skipUntil(stops: (parser: Parser) => boolean): void {
    for (let depth = 0; !this.atEnd; this.advance()) {
      const { key } = this.token;
      if (depth === 0 && (key === ")" || stops(this))) return;
      if (key === "(" || key === "[") depth++;
      else if (depth > 0 && (key === ")" || key === "]")) depth--;
    }
  }

  skipRest(): void {
    const invalid = this.tokens.findIndex((token, index) => index >= this.index && token.kind === "invalid");
    this.moveTo(invalid < 0 ? this.tokens.length : invalid);
  }

  enter(): void {
    if (++this.depth > MAX_NESTING) this.refuse(`nests more than ${MAX_NESTING} levels deep`);
  }

  grow(): void {
    if (++this.height > MAX_TREE_HEIGHT) this.refuse(`chains more than ${MAX_TREE_HEIGHT} operators`);
  }

  refuse(reason: string): never {
    const { start, end } = this.atEnd ? this.previous : this.token;
    const message = `This statement ${reason}, which is past chmv's limit, so it is not checked.`;
    throw new ParseFailure({ start, end, message, cause: "limit" }, this.index);
  }

  expected(what: string): never {
    const { token } = this;
    if (token.kind === "invalid") return this.fail(token.text);
    if (this.atEnd) return this.fail(`Expected ${what} after ${describe(this.previous)}.`, this.previous);
    return this.fail(`Expected ${what}, but found ${describe(token)}.`);
  }

  fail(message: string, { start, end }: Span = this.token): never {
    throw new ParseFailure({ start, end, message, cause: "syntax" }, this.index);
  }

  report({ start, end }: Span, message: string, cause: SyntaxProblem["cause"] = "syntax"): void {
    this.problems.push({ start, end, message, cause });
  }

  /** Tries one reading, and goes back if it fails. */
  attempt<T>(parse: (parser: Parser) => T): T | undefined {
    const { index, depth } = this;
    const castCount = this.castTypes.length;
    const settingCount = this.allSettings.length;
    this.speculating++;
    try {
      return parse(this);
    } catch (error) {
      if (!(error instanceof ParseFailure) || error.problem.cause === "limit") throw error;
      this.moveTo(index);
      this.depth = depth;
      this.castTypes.length = castCount;
      this.allSettings.length = settingCount;
      return undefined;
    } finally {
      this.speculating--;
    }
  }

  /** Parses one part; if it fails, notes the failure and skips to where the next part may start. */
  recover<T>(parse: (parser: Parser) => T, stops: (parser: Parser) => boolean): T | undefined {
    const { index, depth } = this;
    try {
      return parse(this);
    } catch (error) {
      if (!(error instanceof ParseFailure) || error.problem.cause === "limit" || this.speculating > 0) throw error;
      this.failure ??= error;
      this.depth = depth;
      this.moveTo(index);
      this.skipUntil(() => this.index >= error.tokenIndex && stops(this));
      return undefined;
    }
  }
}

/** For each opening parenthesis, the index of its closing one. Any other token has the end. */
function closersIn(tokens: readonly Token[]): number[] {
  const closers = tokens.map(() => tokens.length);
  const open: number[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const { key } = tokens[index]!;
    if (key === "(") open.push(index);
    else if (key === ")" && open.length > 0) closers[open.pop()!] = index;
  }
  return closers;
}

function describe({ kind, text }: Token): string {
  if (kind === "string") return "a string";
  return `\`${text.length > 40 ? `${text.slice(0, 40)}…` : text}\``;
}
