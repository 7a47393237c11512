import { groupBy } from "../text/collections";
import { Expansion } from "../text/expansion";
import type { Span } from "../text/span";
import { isDigit, isUnicodeSpace, isWordCharacter, unescape } from "./characters";
import type { Token, TokenKind } from "./token";
import { wordOf } from "./words";

const NUMBER =
  /0[xX][\da-fA-F_]+(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]+)?|0[bB][01_]+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d[\d_]*)?/y;
const INDEX = /\d+/y;
const HEREDOC = /\$\w{0,64}\$/y;
const EVERY_HEREDOC = /(?=(\$\w{0,64}\$))/g;
const LINE_END = /[\r\n]/g;
const LONG_SYMBOLS = groupBy(["<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||", "@@"], (symbol) => symbol[0]);
const CLOSING_QUOTES: Record<string, string> = { "\u2018": "\u2019", "\u201c": "\u201d" };

/** Every token of a text, or of an expanded template. */
export function* tokenize(source: string | Expansion): Generator<Token, void, undefined> {
  const lexer = new Lexer(typeof source === "string" ? new Expansion(source) : source);
  for (let token = lexer.next(); token.kind !== "end"; token = lexer.next()) yield token;
}

/** Reads tokens one at a time, so that the rows of an INSERT can be skipped without making any. */
export class Lexer {
  readonly text: string;
  readonly comments: Span[] = [];
  position = 0;
  /** The quote at this offset is taken to be unclosed, whatever follows it on later lines. */
  unclosedAt = -1;
  private readonly hasHoles: boolean;
  private holeIndex = 0;
  private startsLine = true;
  private commentsReadTo = 0;
  private previous: Token | undefined;
  // With these two, a text full of quotes or heredocs that never close is not searched to its end for each.
  private readonly unclosedFrom = new Map<string, number>();
  private lastHeredocTags: Map<string, number> | undefined;

  constructor(private readonly expansion: Expansion) {
    this.text = expansion.text;
    this.hasHoles = expansion.holes.length > 0;
  }

  seek(position: number, startsLine: boolean): void {
    while (this.holeIndex > 0 && this.expansion.holes[this.holeIndex - 1]!.start >= position) this.holeIndex--;
    this.position = position;
    this.startsLine = startsLine;
    this.previous = undefined;
  }

  next(): Token {
    const token = this.skipTrivia() ?? this.readToken();
    this.position = token.offset + token.length;
    this.startsLine = false;
    this.previous = token;
    return token;
  }

  /** Returns a token only for a comment that never ends. */
  private skipTrivia(): Token | undefined {
    const { text } = this;
    let at = this.position;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code === 32 || code === 9 || code === 11 || code === 12 || (code > 127 && isUnicodeSpace(code))) {
        at++;
      } else if (code === 10 || code === 13) {
        this.startsLine = true;
        at++;
      } else if ((code === 45 || code === 47 || code === 35) && this.startsLineComment(code, text.charCodeAt(at + 1))) {
        at = this.comment(at, this.lineEnd(at));
      } else if (code === 47 && text.charCodeAt(at + 1) === 42) {
        const end = this.blockCommentEnd(at);
        if (end < 0) return this.unclosed(at, text.length, "This comment is never closed with `*/`.");
        at = this.comment(at, end);
      } else break;
    }
    this.position = at;
    return undefined;
  }

  private startsLineComment(code: number, following: number): boolean {
    return code === 35 ? following === 32 || following === 33 : following === code;
  }

  private lineEnd(from: number): number {
    LINE_END.lastIndex = from;
    return LINE_END.test(this.text) ? LINE_END.lastIndex - 1 : this.text.length;
  }

  private blockCommentEnd(start: number): number {
    const { text } = this;
    let depth = 0;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 47 && text.charCodeAt(at + 1) === 42) {
        depth++;
        at++;
      } else if (code === 42 && text.charCodeAt(at + 1) === 47) {
        if (--depth === 0) return at + 2;
        at++;
      }
    }
    return -1;
  }

  private comment(start: number, end: number): number {
    if (start >= this.commentsReadTo) {
      this.comments.push({ start: this.expansion.originalStart(start), end: this.expansion.originalEnd(end) });
      this.commentsReadTo = end;
    }
    return end;
  }

  private readToken(): Token {
    const { text, position: start } = this;
    if (start >= text.length) return this.token("end", start, start, "", "");
    if (this.hasHoles && this.holeEnd(start) >= 0) return this.word(start);
    const code = text.charCodeAt(start);
    if (code === 40 || code === 41 || code === 44)
      return this.token("symbol", start, start + 1, text[start]!, text[start]!);
    if (isDigit(code)) return this.number(start);
    if (code === 36) return this.heredoc(start) ?? this.word(start);
    if (isWordCharacter(code)) return this.word(start);
    if (code === 39 || code === 0x2018) return this.quoted("string", start, start);
    if (code === 96 || code === 34 || code === 0x201c) return this.quoted("quoted", start, start);
    if (code === 46 && isDigit(text.charCodeAt(start + 1)) && !this.followsOperand(start)) return this.number(start);
    return this.symbol(start, code);
  }

  /** Tells the dot of `t.1` from that of `.1`. */
  private followsOperand(offset: number): boolean {
    const { previous } = this;
    if (!previous) return false;
    if (previous.key === ")" || previous.key === "]" || previous.kind === "quoted") return true;
    return previous.kind !== "symbol" && previous.offset + previous.length === offset;
  }

  /** The end of the placeholder that starts at `offset`, or -1. */
  private holeEnd(offset: number): number {
    const { holes } = this.expansion;
    while (this.holeIndex < holes.length) {
      const hole = holes[this.holeIndex]!;
      if (hole.start >= offset) return hole.start === offset ? hole.end : -1;
      this.holeIndex++;
    }
    return -1;
  }

  private word(start: number): Token {
    const { text, hasHoles } = this;
    let end = start;
    let templated = false;
    while (end < text.length) {
      const holeEnd = hasHoles ? this.holeEnd(end) : -1;
      const code = text.charCodeAt(end);
      if (holeEnd >= 0) {
        templated = true;
        end = holeEnd;
      } else if (isWordCharacter(code)) end++;
      else break;
    }
    if (templated) return this.token("word", start, end, text.slice(start, end), "", true);
    const word = wordOf(text.slice(start, end));
    if (!word.isAscii) {
      const message = `ClickHouse needs backticks around ${word.text.slice(0, 40)}, which has letters outside ASCII.`;
      return this.token("invalid", start, end, message, "");
    }
    if (text.charCodeAt(end) === 39 && (word.key === "X" || word.key === "B")) return this.quoted("string", start, end);
    return this.token("word", start, end, word.text, word.key);
  }

  private number(start: number): Token {
    const pattern = this.previous?.key === "." ? INDEX : NUMBER;
    pattern.lastIndex = start;
    pattern.test(this.text);
    const end = pattern.lastIndex;
    const written = this.text.slice(start, end);
    // A name may start with digits: `5min_rollup`.
    const continues = isWordCharacter(this.text.charCodeAt(end)) || this.holeEnd(end) >= 0;
    return continues && !written.includes(".") ? this.word(start) : this.token("number", start, end, written, "");
  }

  private heredoc(start: number): Token | undefined {
    HEREDOC.lastIndex = start;
    const tag = HEREDOC.exec(this.text)?.[0];
    if (!tag) return undefined;
    this.lastHeredocTags ??= new Map(
      Array.from(this.text.matchAll(EVERY_HEREDOC), (match) => [match[1]!, match.index]),
    );
    if (this.lastHeredocTags.get(tag)! < start + tag.length) return undefined;
    const close = this.text.indexOf(tag, start + tag.length);
    return this.token("string", start, close + tag.length, this.text.slice(start + tag.length, close), "");
  }

  private quoted(kind: "string" | "quoted", start: number, open: number): Token {
    const { text, hasHoles } = this;
    const quote = CLOSING_QUOTES[text[open]!] ?? text[open]!;
    const closing = quote.charCodeAt(0);
    const isPastLastClosing = open > (this.unclosedFrom.get(quote) ?? Infinity);
    let templated = false;
    for (let at = open + 1; at < text.length && start !== this.unclosedAt; at++) {
      const holeEnd = hasHoles ? this.holeEnd(at) : -1;
      const code = text.charCodeAt(at);
      if (isPastLastClosing && code !== closing) break;
      if (holeEnd >= 0) {
        templated = true;
        at = holeEnd - 1;
      } else if (code === 92 || (code === closing && text.charCodeAt(at + 1) === closing)) {
        at++;
      } else if (code === closing) {
        const body = text.slice(open + 1, at);
        const value = open > start ? decodeBytes(body, text[start]!) : unescape(body, quote);
        return this.token(kind, start, at + 1, kind === "quoted" ? wordOf(value).text : value, "", templated);
      }
    }
    if (!isPastLastClosing && start !== this.unclosedAt) this.unclosedFrom.set(quote, open);
    const lineEnd = this.lineEnd(start);
    const end = start + text.slice(start, lineEnd).replace(/;\s*$/, "").length;
    this.seek(start, this.startsLine);
    return this.unclosed(start, end, `This ${kind === "string" ? "string" : "name"} is never closed with ${quote}.`);
  }

  private unclosed(start: number, end: number, message: string): Token {
    return this.token("invalid", start, end, message, "");
  }

  private symbol(start: number, code: number): Token {
    if (code === 0x2212) return this.token("symbol", start, start + 1, "-", "-");
    // The client takes `\G` for a semicolon.
    if (code === 92 && this.text[start + 1] === "G") return this.token("symbol", start, start + 2, ";", ";");
    if (code > 127 || code < 32) {
      const point = this.text.codePointAt(start)!;
      const name = `U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
      const message = `ClickHouse does not accept the character ${name} outside strings, comments and quoted names.`;
      return this.token("invalid", start, start + (point > 0xffff ? 2 : 1), message, "");
    }
    const first = this.text[start]!;
    const symbol = LONG_SYMBOLS.get(first)?.find((long) => this.text.startsWith(long, start)) ?? first;
    return this.token("symbol", start, start + symbol.length, symbol, symbol);
  }

  private token(kind: TokenKind, from: number, to: number, text: string, key: string, templated = false): Token {
    const { expansion, startsLine } = this;
    const start = expansion.isIdentity ? from : expansion.originalStart(from);
    const end = expansion.isIdentity ? to : Math.max(start, expansion.originalEnd(to));
    return { kind, start, end, text, key, templated, startsLine, offset: from, length: to - from };
  }
}

function decodeBytes(digits: string, prefix: string): string {
  const [width, radix] = prefix.toUpperCase() === "X" ? [2, 16] : [8, 2];
  let value = "";
  for (let end = digits.length; end > 0; end -= width) {
    value = String.fromCharCode(parseInt(digits.slice(Math.max(0, end - width), end), radix)) + value;
  }
  return value;
}
