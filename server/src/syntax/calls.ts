import { kept, NONE } from "../text/lists";
import type { Span } from "../text/span";
import { opensClause, parseAlias, parseAliased, parseOrderItem, parseSettings, startsQuery } from "./items";
import { TIME_UNITS } from "./keywords";
import { spelledOutLambda, withWholeLambda } from "./lambdas";
import { literal, operatorCall, unknown } from "./nodes";
import type { Parser } from "./parser";
import type { Call, CallModifiers, Expr, Window } from "./query-tree";
import { isName, keywords, type Token } from "./token";
import { parseType } from "./types";

const FRAME_KINDS = keywords("ROWS RANGE GROUPS");
const TRIM_FUNCTIONS: Record<string, string> = { BOTH: "trimBoth", LEADING: "trimLeft", TRAILING: "trimRight" };
const EXTRACTORS: Record<string, string> = { Day: "toDayOfMonth", Week: "toISOWeek" };

type KeywordForm = (p: Parser, name: Token) => Expr | undefined;

/** Functions with a syntax of their own. Each starts after `(`, and gives up if the call is an ordinary one. */
const KEYWORD_FORMS = new Map<string, KeywordForm>([
  ["CAST", parseCast],
  ["EXTRACT", parseExtract],
  ["TRIM", parseTrim],
  ...["DATEDIFF", "DATE_DIFF", "TIMESTAMPDIFF", "TIMESTAMP_DIFF"].map((key) => [key, parseDateDiff] as const),
  ...["DATE", "DATE_", "TIMESTAMP", "TIMESTAMP_"].flatMap((prefix) =>
    ["ADD", "SUB"].map((verb) => [prefix + verb, parseDateShift] as const),
  ),
]);

/** Words that part the arguments of some functions, as a comma does. */
const SEPARATORS = new Map([
  ["SUBSTRING", keywords("FROM FOR")],
  ["OVERLAY", keywords("PLACING FROM FOR")],
  ["OVERLAYUTF8", keywords("PLACING FROM FOR")],
  ["POSITION", keywords("IN")],
]);

const TAKE_BARE_ALIASES = keywords("EXTRACT TRIM LTRIM RTRIM DATEDIFF DATE_DIFF TIMESTAMPDIFF TIMESTAMP_DIFF");

/** Starts at the function's name, or after it if that is given. */
export function parseCall(p: Parser, name: Token = p.advance()): Expr {
  p.advance();
  const special = KEYWORD_FORMS.get(name.key)?.(p, name);
  if (special) return special;
  let distinct = parseDistinct(p);
  let args = parseArguments(p, name);
  let parameters: readonly Expr[] | undefined;
  if (p.at("(") && !startsQuery(p, 1)) {
    p.advance();
    parameters = args;
    distinct = parseDistinct(p);
    if (p.at(")")) p.expected("an argument");
    args = parseArguments(p, name);
  }
  const lambda = name.text === "lambda" ? spelledOutLambda(args, p.spanFrom(name.start)) : undefined;
  if (lambda) return lambda;
  const modifiers = parseModifiers(p, distinct);
  const { start } = name;
  const nameSpan = { start, end: name.end };
  const end = p.endFrom(start);
  return { kind: "call", start, end, name: name.text, nameSpan, form: "function", parameters, args, modifiers };
}

function parseDistinct(p: Parser): Span | undefined {
  const { key, start } = p.token;
  if ((key !== "DISTINCT" && key !== "ALL") || p.peek().key === ")" || p.peek().key === ",") return undefined;
  p.advance();
  return key === "DISTINCT" ? { start, end: p.token.start } : undefined;
}

function parseArguments(p: Parser, name: Token): readonly Expr[] {
  if (p.accept(")")) return NONE;
  let args: Expr[];
  if (name.key === "POSITION" && hasInsideCall(p, "IN") && !hasInsideCall(p, ",")) {
    const searched = p.parseExpression(true);
    const needle = p.at("IN") ? searched : withAlias(p, searched);
    p.expect("IN");
    args = [parseArgument(p, true), needle];
  } else {
    const separators = SEPARATORS.get(name.key);
    const allowsBareAlias = separators !== undefined || TAKE_BARE_ALIASES.has(name.key);
    args = [parseArgument(p, allowsBareAlias)];
    while (p.accept(",") || (separators && p.acceptAny(separators))) args.push(parseArgument(p, allowsBareAlias));
  }
  // `view(SELECT … ELSE null(…))` is the form of viewIfPermitted.
  if (args[0]?.kind === "subquery" && p.accept("ELSE")) args.push(p.parseExpression());
  if (!p.accept(")")) p.expected("`,` or `)`");
  return args.length > 1 ? kept(withWholeLambda(args)) : args;
}

function parseArgument(p: Parser, allowsBareAlias: boolean): Expr {
  const { start } = p.token;
  // In a half-typed `sum( FROM t`, the FROM is the outer query's.
  if (!p.at("(") && startsQuery(p) && (!p.at("FROM") || hasInsideCall(p, "SELECT"))) {
    const query = p.parseQuery();
    return { kind: "subquery", start, end: p.endFrom(start), query };
  }
  if (p.at("SETTINGS") && opensClause(p)) {
    p.advance();
    parseSettings(p);
    return unknown(p.spanFrom(start));
  }
  const expr = parseAliased(p);
  return allowsBareAlias && !p.at("FOR") && !p.at("PLACING") ? withAlias(p, expr) : expr;
}

function withAlias(p: Parser, expr: Expr): Expr {
  const alias = parseAlias(p);
  return alias ? { kind: "aliased", start: expr.start, end: alias.end, expr, alias } : expr;
}

/** Whether `key` stands among this call's arguments, outside deeper brackets. */
function hasInsideCall(p: Parser, key: string): boolean {
  const { index } = p;
  p.skipUntil(() => p.at(key));
  const found = p.at(key);
  p.moveTo(index);
  return found;
}

function parseModifiers(p: Parser, distinct: Span | undefined): CallModifiers | undefined {
  let filter: Expr | undefined;
  let nulls: CallModifiers["nulls"];
  let window: Window | undefined;
  while (p.token.kind === "word") {
    if (p.accept("FILTER", "(", "WHERE")) {
      filter = parseAliased(p);
      p.expect(")");
    } else if (p.accept("RESPECT", "NULLS")) nulls = "respect";
    else if (p.accept("IGNORE", "NULLS")) nulls = "ignore";
    else if (!window && p.accept("OVER")) window = parseWindow(p);
    else break;
  }
  return distinct || filter || nulls || window ? { distinct, filter, nulls, window } : undefined;
}

export function parseWindow(p: Parser): Window {
  const { start } = p.token;
  if (!p.accept("(")) {
    const base = p.identifier("a window");
    return { start, end: base.end, base, partitionBy: [], orderBy: [], directions: [] };
  }
  const isNamed = isName(p.token) && p.peek().key !== "BY" && (!FRAME_KINDS.has(p.token.key) || p.peek().key === ")");
  const base = isNamed ? p.identifier() : undefined;
  const partitionBy = p.accept("PARTITION", "BY") ? p.list(parseAliased) : [];
  const order = p.accept("ORDER", "BY") ? p.list(parseOrderItem) : [];
  const orderBy = order.map(({ expr }) => expr);
  const directions = order.map(({ direction }) => direction);
  if (p.acceptAny(FRAME_KINDS)) {
    if (p.accept("BETWEEN")) {
      parseFrameBound(p);
      p.expect("AND");
    }
    parseFrameBound(p);
  }
  p.expect(")");
  return { start, end: p.endFrom(start), base, partitionBy, orderBy, directions };
}

function parseFrameBound(p: Parser): void {
  if (p.accept("CURRENT", "ROW")) return;
  if (!p.accept("UNBOUNDED")) p.parseExpression();
  if (!p.accept("PRECEDING") && !p.accept("FOLLOWING")) p.expected("PRECEDING or FOLLOWING");
}

function parseCast(p: Parser, name: Token): Expr {
  let operand = p.parseExpression();
  const follows = p.peek(p.at("AS") ? 2 : 1).key;
  if (isName(p.token) && (follows === "AS" || follows === ",")) operand = withAlias(p, operand);
  if (p.accept(",")) {
    const type = withAlias(p, parseAliased(p));
    return { ...close(p, "CAST", name, [operand, type]), form: "function" };
  }
  p.expect("AS");
  const type = parseType(p);
  p.castTypes.push(type);
  p.expect(")");
  return { kind: "cast", start: name.start, end: p.endFrom(name.start), operand, type };
}

function parseExtract(p: Parser, name: Token): Expr | undefined {
  if (p.peek().key !== "FROM") return undefined;
  const unit = TIME_UNITS.get(p.advance().key)?.name;
  p.advance();
  const operand = withAlias(p, parseAliased(p));
  // EPOCH, DOW and the other parts that are no units keep the name `extract`, whose type is then not inferred.
  return close(p, unit ? (EXTRACTORS[unit] ?? `to${unit}`) : "EXTRACT FROM", name, [operand]);
}

function parseTrim(p: Parser, name: Token): Expr | undefined {
  const trim = TRIM_FUNCTIONS[p.token.key];
  if (!trim || !hasInsideCall(p, "FROM")) return undefined;
  p.advance();
  const characters = p.at("FROM") ? [] : [parseArgument(p, true)];
  p.expect("FROM");
  return close(p, trim, name, [parseArgument(p, true), ...characters]);
}

function acceptUnitArgument(p: Parser): string | undefined {
  const unit = p.peek().key === "," ? TIME_UNITS.get(p.token.key) : undefined;
  if (unit) p.moveTo(p.index + 2);
  return unit?.name;
}

function parseDateDiff(p: Parser, name: Token): Expr | undefined {
  const { token } = p;
  const unit = acceptUnitArgument(p);
  if (!unit) return undefined;
  const args = p.list(() => parseArgument(p, true));
  return close(p, "dateDiff", name, [literal("string", unit.toLowerCase(), token), ...args]);
}

function parseDateShift(p: Parser, name: Token): Expr {
  const operator = name.key.endsWith("ADD") ? "plus" : "minus";
  const isStringUnit = p.token.kind === "string" && TIME_UNITS.has(p.token.text.toUpperCase());
  const unit = acceptUnitArgument(p);
  const args = p.list(() => parseArgument(p, true));
  const [count, date] = args;
  if (!unit || !date) return close(p, isStringUnit ? name.text : operator, name, args);
  return close(p, operator, name, [date, operatorCall(`toInterval${unit}`, name, [count!], count!)]);
}

function close(p: Parser, functionName: string, name: Token, args: readonly Expr[]): Call {
  p.expect(")");
  return operatorCall(functionName, name, args, p.spanFrom(name.start));
}
