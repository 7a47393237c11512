import { AFTER_OPERAND, LINE_STARTERS, NOT_AN_ALIAS } from "./keywords";
import type { Parser } from "./parser";
import type { Direction, Expr, Identifier, Setting, Subquery } from "./query-tree";
import type { Assignment } from "./statement-tree";
import { isName, keywords, type Token } from "./token";

const QUERY_STARTS = keywords("SELECT WITH FROM EXPLAIN");
export const DIRECTIONS = keywords("ASC ASCENDING DESC DESCENDING");
const AFTER_BRANCH = keywords(") UNION EXCEPT INTERSECT");
const AFTER_SETTINGS = keywords("FORMAT VALUES SELECT");
/** DEFAULT, or a word such as KAFKA_BROKERS, which a script replaces. */
const MAY_BE_VALUE = /^(?:DEFAULT|[Dd]efault|[A-Z\d]*_[A-Z\d_]+)$/;
const NOT_AFTER_KEYWORD = keywords(", ) . = ]");

/** An expression with an optional `AS name`. */
export function parseAliased(p: Parser): Expr {
  const expr = p.parseExpression();
  return p.accept("AS") ? aliased(p, expr, p.identifier("an alias")) : expr;
}

/** An item of a SELECT list, where AS may be left out. */
export function parseSelectItem(p: Parser): Expr {
  const expr = p.parseExpression();
  const alias = parseAlias(p);
  return alias ? aliased(p, expr, alias) : expr;
}

export function parseAlias(p: Parser): Identifier | undefined {
  if (p.accept("AS")) return p.identifier("an alias");
  const { token } = p;
  if (!isName(token) || token.templated || NOT_AN_ALIAS.has(token.key) || startsNextStatement(p)) return undefined;
  return token.key === "COMMENT" && p.peek().kind === "string" ? undefined : p.identifier();
}

/** `SYSTEM FLUSH LOGS` or `SET a = 1` on the line after a query that has no semicolon. */
function startsNextStatement(p: Parser): boolean {
  const following = p.peek();
  if (!p.token.startsLine || !LINE_STARTERS.has(p.token.key) || !isName(following) || following.startsLine)
    return false;
  return (
    !NOT_AN_ALIAS.has(following.key) || following.key === "SELECT" || p.at("GRANT", "ALL") || p.at("REVOKE", "ALL")
  );
}

function aliased(p: Parser, expr: Expr, alias: Identifier): Expr {
  const isBareStar = expr.kind === "star" && expr.pattern === undefined && !expr.listed && !expr.transformers[0];
  if (isBareStar) p.fail("`*` cannot have an alias.", alias);
  return { kind: "aliased", start: expr.start, end: p.endFrom(expr.start), expr, alias };
}

/** Whether a query starts `distance` tokens ahead. `((SELECT 1) + 1)` is an expression. */
export function startsQuery(p: Parser, distance = 0): boolean {
  for (; p.peek(distance).key === "("; distance++) {
    const after = p.peek(p.closerOf(distance) + 1);
    if (after.kind !== "end" && !AFTER_BRANCH.has(after.key)) return false;
  }
  const { key } = p.peek(distance);
  if (!QUERY_STARTS.has(key) || NOT_AFTER_KEYWORD.has(p.peek(distance + 1).key)) return false;
  return key === "SELECT" || key === "WITH" || opensClause(p, distance);
}

/** Tells the keyword FROM from a column of that name. */
export function opensClause(p: Parser, distance = 0): boolean {
  const following = p.peek(distance + 1);
  if (following.key === "FORMAT") return p.peek(distance + 2).key === "(";
  return following.key === "(" || following.key === "{" || (isName(following) && !AFTER_OPERAND.has(following.key));
}

export function parseSubquery(p: Parser): Subquery {
  const { start } = p.expect("(");
  const query = p.parseQuery();
  p.expect(")");
  return { kind: "subquery", start, end: p.endFrom(start), query };
}

export function parseExpression(p: Parser): Expr {
  return p.parseExpression();
}

export function parseIdentifier(p: Parser): Identifier {
  return p.identifier();
}

/** `a.b.c` as one name, as the parts of a Nested column are written. */
export function parseDottedName(p: Parser, what = "a column name"): Identifier {
  let name = p.identifier(what);
  while (p.at(".") && isName(p.peek())) {
    p.advance();
    const part = p.identifier();
    name = { ...name, end: part.end, text: `${name.text}.${part.text}`, templated: name.templated || part.templated };
  }
  return name;
}

/** An item of ORDER BY. */
export function parseOrderItem(p: Parser): { expr: Expr; direction: Direction } {
  const expr = parseAliased(p);
  const descending = p.acceptAny(DIRECTIONS)?.startsWith("DESC") ?? false;
  if (p.accept("NULLS") && !p.accept("FIRST")) p.expect("LAST");
  if (p.accept("COLLATE")) p.string();
  const direction = { ...p.spanFrom(expr.end), descending };
  if (p.accept("WITH", "FILL"))
    for (const bound of ["FROM", "TO", "STEP", "STALENESS"]) if (p.accept(bound)) parseAliased(p);
  return { expr, direction };
}

/** `column = value`, as after UPDATE. */
export function parseAssignment(p: Parser): Assignment {
  const column = parseDottedName(p);
  p.expect("=");
  return { column, value: p.parseExpression() };
}

/** A column's name where the grammar takes no other expression. */
export function parseColumnName(p: Parser, what?: string): Expr {
  const name = parseDottedName(p, what);
  return { kind: "name", start: name.start, end: name.end, parts: [name] };
}

/** The list after SETTINGS or SET. */
export function parseSettings(p: Parser): Setting[] {
  const settings = [parseSetting(p)];
  while (p.at(",") && isName(p.peek()) && mayFollowSettingName(p.peek(2))) {
    p.advance();
    settings.push(parseSetting(p));
  }
  for (const setting of settings) p.allSettings.push(setting);
  return settings;
}

export function parseParenthesizedSettings(p: Parser): Setting[] {
  p.expect("(");
  const settings = p.at(")") ? [] : parseSettings(p);
  p.expect(")");
  return settings;
}

/** In an ALTER, two words after the comma are the next action. */
function mayFollowSettingName(token: Token): boolean {
  return !isName(token) || token.startsLine || AFTER_SETTINGS.has(token.key);
}

function parseSetting(p: Parser): Setting {
  const name = parseDottedName(p, "a setting's name");
  const value = p.accept("=") ? p.parseExpression() : undefined;
  if (value && !name.templated && !name.text.startsWith("param_") && isBareWord(value)) {
    p.fail("A setting's value is a number, or a string in single quotes.", value);
  }
  return { start: name.start, end: p.endFrom(name.start), name, value };
}

function isBareWord(value: Expr): boolean {
  return value.kind === "name" && value.parts.every(({ text, templated }) => !templated && !MAY_BE_VALUE.test(text));
}
