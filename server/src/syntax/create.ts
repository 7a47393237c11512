import { parseCall } from "./calls";
import {
  parseColumnList,
  parseComment,
  parseEngine,
  parseOnCluster,
  parseRefresh,
  parseStorage,
  skipSqlSecurity,
} from "./definitions";
import { parseColumnName, parseExpression, parseParenthesizedSettings, parseSettings, startsQuery } from "./items";
import type { Parser } from "./parser";
import type { Call, Expr, ObjectName, Query } from "./query-tree";
import type { ColumnDefinition, CreateDictionary, CreateHeader, CreateView, StatementBody } from "./statement-tree";
import { isName, keywords } from "./token";
import { parseType } from "./types";

export const OBJECTS = keywords("TABLE VIEW DICTIONARY DATABASE FUNCTION");
const VIEW_FLAVORS = keywords("MATERIALIZED LIVE WINDOW");
const ATTRIBUTE_FLAGS = keywords("HIERARCHICAL BIDIRECTIONAL INJECTIVE IS_OBJECT_ID");
const TIME_SERIES_PARTS = keywords("DATA SAMPLES TAGS METRICS");

/** CREATE, ATTACH and REPLACE. Undefined for users, roles, policies and other objects that are not modelled. */
export function parseCreate(p: Parser): StatementBody | undefined {
  const verb = p.advance();
  const orReplace = verb.key === "REPLACE" || p.accept("OR", "REPLACE");
  const temporary = p.accept("TEMPORARY");
  skipSqlSecurity(p);
  const flavor = p.peek().key === "VIEW" ? p.acceptAny(VIEW_FLAVORS) : undefined;
  const object = p.token.key;
  if (!OBJECTS.has(object)) return undefined;
  p.advance();
  const ifNotExists = p.acceptSpan("IF", "NOT", "EXISTS");
  if (ifNotExists && orReplace && (flavor || object === "TABLE")) {
    p.report(ifNotExists, "OR REPLACE and IF NOT EXISTS cannot be combined.");
  }
  const name = p.subjectName(`the ${object.toLowerCase()}'s name`);
  const head = { start: verb.start, end: p.endFrom(verb.start) };
  const hasUuid = p.accept("UUID");
  if (hasUuid || (verb.key === "ATTACH" && p.accept("FROM"))) p.string();
  const uuid = hasUuid ? p.spanFrom(p.peek(-2).start) : undefined;
  const header = { head, name, uuid, orReplace, ifNotExists, temporary, cluster: parseOnCluster(p) };
  if (verb.key === "ATTACH" && (p.atEnd || p.accept("AS", "REPLICATED") || p.accept("AS", "NOT", "REPLICATED"))) {
    return { kind: "restore", object: object === "DATABASE" ? "database" : "table", name };
  }
  if (object === "TABLE") return parseTable(p, header);
  if (object === "VIEW")
    return parseView(p, header, (flavor?.toLowerCase() ?? "plain") as CreateView["flavor"], orReplace);
  if (object === "DICTIONARY") return parseDictionary(p, header);
  if (object === "DATABASE") return parseDatabase(p, header);
  if (p.at("LANGUAGE") || p.at("ARGUMENTS")) return undefined;
  p.expect("AS");
  return { kind: "create-function", ...header, body: p.parseExpression() };
}

function parseTable(p: Parser, header: CreateHeader): StatementBody {
  if (p.accept("TO", "INNER", "UUID")) p.string();
  const columnList = p.at("(") ? parseColumnList(p, true) : undefined;
  let storage = parseStorage(p);
  if (TIME_SERIES_PARTS.has(p.token.key)) p.skipRest();
  let comment = parseComment(p);
  const empty = p.accept("EMPTY");
  const clone = p.accept("CLONE");
  let like: ObjectName | undefined;
  let tableFunction: Call | undefined;
  let query: Query | undefined;
  if (p.accept("AS")) {
    if (p.at("(") || startsQuery(p)) query = p.parseQuery();
    else if (p.peek().key === "(") {
      const call = parseCall(p);
      if (call.kind === "call") tableFunction = call;
    } else like = p.objectName();
    if (!query) storage ??= parseStorage(p);
  }
  comment ??= parseComment(p);
  return { kind: "create-table", ...header, columnList, storage, like, tableFunction, query, empty, clone, comment };
}

function parseView(p: Parser, header: CreateHeader, flavor: CreateView["flavor"], orReplace: boolean): CreateView {
  const refresh = flavor === "materialized" && p.at("REFRESH") ? parseRefresh(p) : undefined;
  if (p.accept("TO", "INNER", "UUID")) p.string();
  const to = flavor !== "plain" && p.accept("TO") ? p.objectName() : undefined;
  if (to && p.at("ON", "CLUSTER")) p.fail("ON CLUSTER goes straight after the view's name, before TO.");
  if (to && p.at("REFRESH")) p.fail("REFRESH goes before TO.");
  const columnList = p.at("(") ? parseColumnList(p, false) : undefined;
  if (flavor === "live" || flavor === "window") p.skipUntil(() => p.at("AS"));
  const storage = flavor === "materialized" ? parseStorage(p) : undefined;
  if (to && storage) {
    const message = "A view either writes TO a table or owns one with ENGINE, ORDER BY and SETTINGS, never both.";
    p.report(storage, message);
  }
  const populate = flavor === "materialized" ? p.acceptSpan("POPULATE") : undefined;
  const empty = p.acceptSpan("EMPTY");
  if (empty && to && !refresh) p.report(empty, "EMPTY beside TO is only for refreshable views.");
  skipForeignOptions(p);
  skipSqlSecurity(p);
  let comment = parseComment(p);
  p.expect("AS");
  const query = p.parseQuery();
  const habit = p.at("WITH", "NO") ? "with-no-data" : "with-data";
  const withData = p.acceptSpan("WITH", "DATA") ?? p.acceptSpan("WITH", "NO", "DATA");
  if (withData) p.report(withData, "ClickHouse has no WITH DATA or WITH NO DATA.", habit);
  comment ??= parseComment(p);
  return {
    kind: "create-view",
    ...header,
    flavor,
    orReplace,
    refresh,
    to,
    columnList,
    storage,
    populate,
    query,
    comment,
  };
}

function skipForeignOptions(p: Parser): void {
  const { start } = p.token;
  if (!p.at("WITH", "(")) return;
  p.moveTo(p.index + p.closerOf(1) + 1);
  p.report(p.spanFrom(start), "A ClickHouse view takes no WITH (…) options.", "with-options");
}

function parseDatabase(p: Parser, header: CreateHeader): StatementBody {
  const engine = parseEngine(p);
  if (p.accept("SETTINGS")) parseSettings(p);
  if (p.at("TABLE", "OVERRIDE") || p.at("ORDER") || p.at("PARTITION")) p.skipRest();
  parseComment(p);
  return { kind: "create-database", ...header, engine };
}

function parseDictionary(p: Parser, header: CreateHeader): CreateDictionary {
  const columns = p.parenthesized(parseAttribute, true);
  let primaryKey: readonly Expr[] = [];
  let layout: string | undefined;
  let range: readonly Expr[] = [];
  let source: CreateDictionary["source"];
  for (;;) {
    if (p.accept("PRIMARY", "KEY"))
      primaryKey = p.at("(") ? p.parenthesized(parseExpression) : p.list(() => parseColumnName(p, "a key column"));
    else if (p.accept("SOURCE")) source = parseDictionarySource(p);
    else if (p.at("SETTINGS", "(") && p.advance()) parseParenthesizedSettings(p);
    else if (p.accept("LAYOUT")) layout = parseLayout(p);
    else if (p.accept("RANGE")) range = parseRange(p);
    else if (p.accept("LIFETIME")) skipParenthesized(p);
    else break;
  }
  return { kind: "create-dictionary", ...header, columns, primaryKey, layout, range, source, comment: parseComment(p) };
}

function parseLayout(p: Parser): string {
  const { text } = p.peek();
  skipParenthesized(p);
  return text.toUpperCase();
}

function parseRange(p: Parser): Expr[] {
  const bounds: Expr[] = [];
  p.expect("(");
  while (p.accept("MIN") || p.accept("MAX")) bounds.push(parseColumnName(p));
  p.skipUntil(() => false);
  p.expect(")");
  return bounds;
}

function parseAttribute(p: Parser): ColumnDefinition {
  const name = p.identifier("an attribute's name");
  const type = parseType(p);
  let expression: Expr | undefined;
  for (;;) {
    if (p.accept("DEFAULT")) p.parseExpression();
    else if (p.accept("EXPRESSION")) expression = p.parseExpression();
    else if (!p.acceptAny(ATTRIBUTE_FLAGS)) break;
  }
  const absent = { nullable: undefined, default: undefined, comment: undefined, codecs: undefined, ttl: undefined };
  return { ...p.spanFrom(name.start), name, type, primaryKey: false, ...absent, expression };
}

function parseDictionarySource(p: Parser): CreateDictionary["source"] {
  p.expect("(");
  const kind = p.identifier("a source, such as CLICKHOUSE").text.toLowerCase();
  const options = new Map<string, Expr>();
  if (p.accept("(")) {
    while (isName(p.token)) {
      const option = p.advance().text.toLowerCase();
      if (p.at("(")) skipParenthesized(p);
      else if (!p.at(")")) options.set(option, p.parseExpression());
      p.accept(",");
    }
    p.expect(")");
  }
  p.expect(")");
  return { kind, options };
}

function skipParenthesized(p: Parser): void {
  p.expect("(");
  p.skipUntil(() => false);
  p.expect(")");
}
