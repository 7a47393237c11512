import { kept, NONE } from "../text/lists";
import {
  DIRECTIONS,
  parseAliased,
  parseDottedName,
  parseExpression,
  parseParenthesizedSettings,
  parseSettings,
} from "./items";
import { TIME_UNITS } from "./keywords";
import { operatorCall } from "./nodes";
import type { Parser } from "./parser";
import type { Clause, Expr, Setting } from "./query-tree";
import type {
  ColumnDefault,
  ColumnDefinition,
  ColumnList,
  EngineClause,
  OnCluster,
  Refresh,
  Storage,
  TableElement,
} from "./statement-tree";
import { elementKindAt, parseElement, parseTtl } from "./table-elements";
import { isName, keywords } from "./token";
import { parseType } from "./types";

const DEFAULT_KINDS = keywords("DEFAULT MATERIALIZED ALIAS EPHEMERAL");
const AFTER_BARE_NAME = keywords(
  "DEFAULT MATERIALIZED ALIAS EPHEMERAL AUTO_INCREMENT COMMENT CODEC TTL STATISTICS PRIMARY NULL NOT SETTINGS",
);
const AFTER_NAME_IN_ALTER = keywords("REMOVE MODIFY RESET ADD FIRST AFTER");
const AFTER_EPHEMERAL = keywords(", ) COMMENT CODEC TTL PRIMARY AFTER FIRST");

export function parseOnCluster(p: Parser): OnCluster | undefined {
  const { start } = p.token;
  if (!p.accept("ON")) return undefined;
  p.expect("CLUSTER");
  const name = p.token.kind === "string" ? p.string() : p.identifier("a cluster's name").text;
  return { start, end: p.endFrom(start), name };
}

export function parseComment(p: Parser): string | undefined {
  return p.accept("COMMENT") ? p.string() : undefined;
}

/** `requiresType` is false for a view, which may list names alone. */
export function parseColumnList(p: Parser, requiresType: boolean): ColumnList {
  const { start } = p.expect("(");
  const columns: ColumnDefinition[] = [];
  const elements: TableElement[] = [];
  let primaryKey: Clause | undefined;
  // A view lists either names alone or whole columns.
  const hasOnlyNames = !requiresType && listsOnlyNames(p);
  const parseItem = (): void => {
    const kind = elementKindAt(p);
    if (p.at("PRIMARY", "KEY")) primaryKey = parseKeyClause(p);
    else if (p.at("FOREIGN", "KEY")) p.skipUntil(() => p.at(","));
    else if (kind && p.advance()) elements.push(parseElement(p, kind));
    else columns.push(parseColumn(p, !hasOnlyNames));
    if (!p.at(",") && !p.at(")")) p.expected("`,` or `)`");
  };
  do p.recover(parseItem, atElementEnd);
  while (p.accept(",") && !p.at(")"));
  p.expect(")");
  return { start, end: p.endFrom(start), columns: kept(columns), elements: kept(elements), primaryKey };
}

function atElementEnd(p: Parser): boolean {
  return p.at(",") || p.at("ENGINE", "=");
}

function listsOnlyNames(p: Parser): boolean {
  let distance = 0;
  while (isName(p.peek(distance)) && p.peek(distance + 1).key === ",") distance += 2;
  return isName(p.peek(distance)) && p.peek(distance + 1).key === ")";
}

export function parseColumn(p: Parser, requiresType: boolean): ColumnDefinition {
  const name = parseDottedName(p);
  const { key } = p.token;
  if (!requiresType && isName(p.peek())) p.accept("TYPE");
  const isBare = AFTER_BARE_NAME.has(key) || (!requiresType && (!isName(p.token) || AFTER_NAME_IN_ALTER.has(key)));
  const type = isBare || (name.templated && !isName(p.token)) ? undefined : parseType(p);
  const { start } = name;
  if (p.accept("COLLATE")) p.advance();
  let nullable = parseNullability(p);
  const columnDefault = parseDefault(p);
  p.accept("AUTO_INCREMENT");
  nullable ??= parseNullability(p);
  const comment = parseComment(p);
  const codecs = p.accept("CODEC") ? p.parenthesized(parseExpression) : undefined;
  const statistics = p.accept("STATISTICS") ? p.parenthesized(parseExpression) : undefined;
  const ttl = p.accept("TTL") ? p.parseExpression() : undefined;
  const primaryKey = p.accept("PRIMARY", "KEY");
  const settings = p.peek().key === "(" && p.accept("SETTINGS") ? parseParenthesizedSettings(p) : undefined;
  if (p.at("COMMENT") || DEFAULT_KINDS.has(p.token.key) || p.at("CODEC")) {
    p.fail(`${p.token.key} stands too late: a column takes DEFAULT, COMMENT, CODEC and TTL in that order.`);
  }
  return {
    start,
    end: p.endFrom(start),
    name,
    type,
    nullable,
    default: columnDefault,
    comment,
    codecs,
    statistics,
    ttl,
    settings,
    primaryKey,
  };
}

function parseNullability(p: Parser): boolean | undefined {
  return p.accept("NULL") ? true : p.accept("NOT", "NULL") ? false : undefined;
}

function parseDefault(p: Parser): ColumnDefault | undefined {
  const kind = p.acceptAny(DEFAULT_KINDS)?.toLowerCase() as ColumnDefault["kind"] | undefined;
  if (!kind) return undefined;
  const isEmpty = kind === "ephemeral" && (p.atEnd || AFTER_EPHEMERAL.has(p.token.key));
  return { kind, expr: isEmpty ? undefined : parseAliased(p) };
}

export function parseEngine(p: Parser): EngineClause | undefined {
  if (!p.accept("ENGINE")) return undefined;
  p.accept("=");
  if (p.peek().key === "BY") p.expected("an engine's name");
  const name = p.identifier("an engine's name");
  const args = p.at("(") ? p.parenthesized(parseAliased) : NONE;
  return { start: name.start, end: p.endFrom(name.start), name, args };
}

export function parseStorage(p: Parser): Storage | undefined {
  const { index } = p;
  const { start } = p.token;
  const engine = parseEngine(p);
  let orderBy: Clause | undefined;
  let primaryKey: Clause | undefined;
  let partitionBy: Clause | undefined;
  let sampleBy: Clause | undefined;
  let uniqueKey: Clause | undefined;
  let ttl: Storage["ttl"];
  let settings: Setting[] | undefined;
  for (;;) {
    if (!orderBy && p.at("ORDER")) orderBy = parseKeyClause(p);
    else if (!primaryKey && p.at("PRIMARY")) primaryKey = parseKeyClause(p);
    else if (!partitionBy && p.at("PARTITION")) partitionBy = parseKeyClause(p);
    else if (p.at("SAMPLE")) sampleBy = parseKeyClause(p);
    else if (p.at("UNIQUE")) uniqueKey = parseKeyClause(p);
    else if (!ttl && p.at("TTL")) ttl = parseTtl(p);
    else if (!settings && p.accept("SETTINGS")) settings = parseSettings(p);
    else break;
  }
  if (p.index === index) return undefined;
  const end = p.endFrom(start);
  return { start, end, engine, orderBy, primaryKey, partitionBy, sampleBy, uniqueKey, ttl, settings: settings ?? NONE };
}

/** ORDER BY, PARTITION BY, SAMPLE BY, PRIMARY KEY or UNIQUE KEY, with its expression. */
export function parseKeyClause(p: Parser): Clause {
  const { start, key } = p.advance();
  p.expect(key === "PRIMARY" || key === "UNIQUE" ? "KEY" : "BY");
  const expr = hasDirections(p) ? parseDirectedKey(p) : p.parseExpression();
  p.acceptAny(DIRECTIONS);
  return { start, end: p.endFrom(start), expr };
}

function hasDirections(p: Parser): boolean {
  if (!p.at("(")) return false;
  for (let distance = 1, depth = 1; depth > 0 && p.peek(distance).kind !== "end"; distance++) {
    const { key } = p.peek(distance);
    if (key === "(") depth++;
    else if (key === ")") depth--;
    else if (distance > 1 && DIRECTIONS.has(key)) return true;
  }
  return false;
}

function parseDirectedKey(p: Parser): Expr {
  const open = p.token;
  const items = p.parenthesized(() => {
    const item = p.parseExpression();
    p.acceptAny(DIRECTIONS);
    return item;
  });
  return operatorCall("tuple", open, items, p.spanFrom(open.start));
}

/** Starts at REFRESH. */
export function parseRefresh(p: Parser): Refresh {
  const { start } = p.advance();
  const modeStart = p.token.start;
  const mode = p.accept("EVERY") ? "every" : p.accept("AFTER") ? "after" : undefined;
  if (!mode && !p.at("DEPENDS")) p.expected("EVERY or AFTER");
  const periodStart = p.token.start;
  const periodSeconds = mode && parsePeriod(p);
  const period = mode && p.spanFrom(modeStart);
  if (mode === "every" && periodSeconds === 0)
    p.report(p.spanFrom(periodStart), "The period of EVERY must be positive. For no pause, write AFTER 0 SECOND.");
  const offsetSeconds = mode === "every" && p.at("OFFSET") ? parseOffset(p, periodSeconds) : 0;
  if (p.accept("RANDOMIZE", "FOR")) parsePeriod(p);
  const dependsOn = p.accept("DEPENDS", "ON") ? p.list(() => p.objectName("a view's name")) : [];
  if (p.accept("SETTINGS")) parseSettings(p);
  const append = p.acceptSpan("APPEND");
  const incremental = append && p.acceptSpan("INCREMENTAL");
  return { start, end: p.endFrom(start), mode, period, periodSeconds, offsetSeconds, dependsOn, append, incremental };
}

function parseOffset(p: Parser, period: number | undefined): number | undefined {
  const { start } = p.advance();
  const offset = parsePeriod(p);
  if (offset === undefined || !period || secondsOf(offset, 31, 366) < secondsOf(period, 28, 365)) return offset;
  const months = period % MONTH === 0 ? " A month counts as 28 days." : "";
  p.report(p.spanFrom(start), `OFFSET must be less than the period.${months}`);
  return offset;
}

const MONTH = TIME_UNITS.get("MONTH")!.seconds;

/** ClickHouse compares the longest that an offset can be with the shortest that a period can be. */
function secondsOf(interval: number, monthDays: number, yearDays: number): number {
  const months = interval / MONTH;
  return Number.isInteger(months)
    ? (Math.floor(months / 12) * yearDays + (months % 12) * monthDays) * 86_400
    : interval;
}

function parsePeriod(p: Parser): number | undefined {
  let seconds = 0;
  do {
    if (p.token.kind !== "number" && !p.token.templated) p.expected("a number");
    const count = p.advance();
    const unit = TIME_UNITS.get(p.token.key);
    if (unit || p.token.templated) p.advance();
    else if (!count.templated) p.expected("a unit of time, such as HOUR");
    seconds += Number(count.text) * (unit?.seconds ?? NaN);
  } while (p.token.kind === "number");
  return Number.isNaN(seconds) ? undefined : seconds;
}

export function skipSqlSecurity(p: Parser): void {
  for (;;) {
    if (p.accept("DEFINER")) {
      p.accept("=");
      p.advance();
      if (p.accept("@")) p.advance();
    } else if (p.accept("SQL", "SECURITY")) p.identifier("DEFINER, INVOKER or NONE");
    else return;
  }
}
