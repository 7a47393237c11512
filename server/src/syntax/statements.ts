import { nearMisses } from "../text/spelling";
import { parseAlter, parseLightweightMutation } from "./alter";
import { parseCall } from "./calls";
import { OBJECTS, parseCreate } from "./create";
import { parseOnCluster } from "./definitions";
import { parseIndexStatement } from "./index-statements";
import { parseExpression, parseSettings, startsQuery } from "./items";
import { literal } from "./nodes";
import type { Parser } from "./parser";
import { parseWith } from "./queries";
import type { Query } from "./query-tree";
import type { Drop, Insert, ObjectKeyword, Rename, StatementBody } from "./statement-tree";
import { keywords } from "./token";

const SKIPPED: StatementBody = { kind: "skipped" };
const SKIPPED_VERBS = keywords(`
  GRANT REVOKE SYSTEM BACKUP RESTORE SHOW DESCRIBE DESC EXISTS EXPLAIN CHECK KILL WATCH BEGIN COMMIT ROLLBACK START
  MOVE COPY EXECUTE SNAPSHOT PREPARE DEALLOCATE
`);
const SKIPPED_OBJECTS = keywords(`
  USER ROLE QUOTA ROW POLICY MASKING SETTINGS PROFILE NAMED WORKLOAD RESOURCE INDEX UNIQUE DATABASE HYPOTHETICAL
  LANGUAGE ARGUMENTS
`);
const PROFILE_OBJECTS = keywords("USER ROLE SETTINGS PROFILE");
const AFTER_INSERT_TABLE = keywords("( . VALUES FORMAT SELECT SETTINGS WITH");
export const COMMON_VERBS = [
  "CREATE",
  "ALTER",
  "DROP",
  "SELECT",
  "INSERT",
  "RENAME",
  "EXCHANGE",
  "TRUNCATE",
  "OPTIMIZE",
];

export function parseStatementBody(p: Parser, rowCount: number | undefined): StatementBody {
  switch (p.token.key) {
    case "WITH":
    case "SELECT":
    case "FROM":
    case "(":
      return insertsAfterWith(p) ? parseInsertAfterWith(p) : parseQueryStatement(p);
    case "CREATE":
    case "ATTACH":
    case "REPLACE":
      return parseIndexStatement(p) ?? parseCreate(p) ?? skipOtherObject(p);
    case "ALTER":
      return parseAnyAlter(p);
    case "DROP":
    case "DETACH":
    case "TRUNCATE":
      return parseIndexStatement(p) ?? parseDrop(p);
    case "UNDROP":
      p.advance();
      p.expect("TABLE");
      return skipRest(p, { kind: "restore", object: "table", name: p.subjectName() });
    case "RENAME":
    case "EXCHANGE":
      return parseRename(p);
    case "INSERT":
      return parseInsert(p, rowCount);
    case "DELETE":
    case "UPDATE":
      return parseLightweightMutation(p);
    case "SET":
      return parseSet(p);
    case "USE":
      p.advance();
      if (p.peek().kind !== "end") p.accept("DATABASE");
      return { kind: "use", database: p.identifier("a database's name") };
    case "OPTIMIZE":
      return parseOptimize(p);
    case "REFRESH":
      return parseForeignRefresh(p);
    default:
      return SKIPPED_VERBS.has(p.token.key) ? skipRest(p, SKIPPED) : failOnUnknownVerb(p);
  }
}

/** FORMAT, SETTINGS and INTO OUTFILE, which most statements may end with. Returns the format. */
export function parseOutputClauses(p: Parser): string | undefined {
  let format: string | undefined;
  for (;;) {
    if (p.accept("INTO", "OUTFILE")) p.skipUntil(() => p.at("FORMAT") || p.at("SETTINGS"));
    else if (p.accept("FORMAT")) format = p.identifier("a format's name").text;
    else if (p.accept("SETTINGS")) parseSettings(p);
    else return format;
  }
}

function skipRest(p: Parser, body: StatementBody): StatementBody {
  p.skipRest();
  return body;
}

function failOnUnknownVerb(p: Parser): never {
  const [meant] = p.token.kind === "word" ? nearMisses(p.token.text, COMMON_VERBS) : [];
  return p.expected(meant ?? "a statement, such as CREATE, ALTER or SELECT");
}

function parseOptimize(p: Parser): StatementBody {
  p.advance();
  p.expect("TABLE");
  const name = p.objectName();
  p.skipUntil(() => p.at("DEDUPLICATE", "BY") || p.token.kind === "invalid");
  const columns = p.accept("DEDUPLICATE", "BY") ? p.attempt(() => p.list(parseExpression)) : undefined;
  return skipRest(p, { kind: "optimize", name, deduplicateBy: columns ?? [] });
}

function parseQueryStatement(p: Parser): StatementBody {
  const query = p.parseQuery();
  return { kind: "query", query, format: parseOutputClauses(p) };
}

/** Users, roles and profiles matter only for the settings that they carry. */
function skipOtherObject(p: Parser): StatementBody {
  if (!SKIPPED_OBJECTS.has(p.token.key)) {
    if (p.accept("MATERIALIZED")) p.expected("VIEW");
    p.expected("TABLE, VIEW, MATERIALIZED VIEW, DICTIONARY, DATABASE or FUNCTION");
  }
  if (!PROFILE_OBJECTS.has(p.token.key)) return skipRest(p, SKIPPED);
  const settings = p.allSettings;
  for (; !p.atEnd && p.token.kind !== "invalid"; p.advance()) {
    const value = p.peek(2);
    if (p.token.kind !== "word" || p.peek().key !== "=") continue;
    const name = p.identifierOf(p.token);
    settings.push({
      start: name.start,
      end: value.end,
      name,
      value: literal("string", value.text, value, value.templated),
    });
  }
  return { kind: "set", scope: "profile", settings };
}

function parseAnyAlter(p: Parser): StatementBody {
  p.advance();
  const view = p.acceptSpan("MATERIALIZED", "VIEW") ?? p.acceptSpan("VIEW");
  if (view) {
    p.report(view, "ClickHouse changes a view with ALTER TABLE.", "alter-view");
    const { index } = p;
    const alter = p.attempt(parseAlter);
    if (alter && p.atEnd) return alter;
    p.moveTo(index);
    const isGuarded = p.accept("IF", "EXISTS");
    p.subjectName();
    const to = !isGuarded && p.accept("RENAME", "TO") ? p.attempt(() => p.objectName()) : undefined;
    return skipRest(p, { kind: "unparsed", subjects: p.subjects, renamesTo: p.atEnd ? to : undefined });
  }
  p.accept("TEMPORARY");
  if (p.accept("TABLE")) return parseAlter(p);
  return SKIPPED_OBJECTS.has(p.token.key) ? skipOtherObject(p) : p.expected("TABLE");
}

function parseDrop(p: Parser): StatementBody {
  const verb = p.advance().key.toLowerCase() as Drop["verb"];
  if (verb === "truncate" && (p.accept("ALL", "TABLES", "FROM") || p.accept("TABLES", "FROM"))) {
    p.accept("IF", "EXISTS");
    const names = [p.objectName("a database's name")];
    return skipRest(p, { kind: "drop", verb, object: "database", names, permanently: false, cluster: undefined });
  }
  if (p.at("MATERIALIZED", "VIEW")) {
    const { start } = p.advance();
    p.report({ start, end: p.token.end }, "ClickHouse drops a view with DROP VIEW.", "drop-materialized-view");
  }
  p.accept("TEMPORARY");
  if (verb !== "truncate" && !OBJECTS.has(p.token.key)) return skipOtherObject(p);
  const object = (p.acceptAny(OBJECTS)?.toLowerCase() ?? "table") as ObjectKeyword;
  p.accept("IF", "EXISTS");
  p.accept("IF", "EMPTY");
  const names = p.list(() => p.subjectName());
  const cluster = parseOnCluster(p);
  const permanently = p.accept("PERMANENTLY");
  if (!p.accept("SYNC")) p.accept("NO", "DELAY");
  const cascade = p.acceptSpan("CASCADE") ?? p.acceptSpan("RESTRICT");
  if (cascade) p.report(cascade, "ClickHouse has no CASCADE or RESTRICT.", "cascade");
  return { kind: "drop", verb, object, names, permanently, cluster };
}

function parseRename(p: Parser): Rename {
  const exchange = p.advance().key === "EXCHANGE";
  const isDatabase = p.accept("DATABASE");
  const isDictionary = p.accept(exchange ? "DICTIONARIES" : "DICTIONARY");
  if (exchange && !isDictionary) p.expect("TABLES");
  else if (p.at("VIEW") && p.peek().key !== "TO") p.fail("ClickHouse renames a view with RENAME TABLE.");
  else p.accept("TABLE");
  const pairs = p.list(() => {
    p.accept("IF", "EXISTS");
    const from = p.subjectName();
    p.expect(exchange ? "AND" : "TO");
    return { from, to: p.subjectName() };
  });
  const object = isDatabase ? "database" : isDictionary ? "dictionary" : "table";
  return { kind: "rename", exchange, object, pairs, cluster: parseOnCluster(p) };
}

function insertsAfterWith(p: Parser): boolean {
  if (!p.at("WITH")) return false;
  p.skipUntil(() => p.at("SELECT") || p.at("INSERT", "INTO"));
  const inserts = p.at("INSERT");
  p.moveTo(0);
  return inserts;
}

function parseInsertAfterWith(p: Parser): Insert {
  const leading = parseWith(p);
  const insert = parseInsert(p, undefined);
  const { query } = insert;
  if (query?.kind !== "select") return { ...insert, query: query && { ...query, kind: "unknown-query" } };
  const ctes = [...leading.ctes, ...query.ctes];
  return { ...insert, query: { ...query, ctes, withItems: [...leading.withItems, ...query.withItems] } };
}

function parseInsert(p: Parser, rowCount: number | undefined): Insert {
  p.expect("INSERT");
  p.expect("INTO");
  if (!AFTER_INSERT_TABLE.has(p.peek().key)) p.accept("TABLE");
  const isFunction = p.peek(2).key === "(" && p.accept("FUNCTION");
  if (isFunction) parseCall(p);
  const table = isFunction ? undefined : p.objectName();
  if (p.accept("PARTITION", "BY")) p.parseExpression();
  const columns = p.at("(") && !startsQuery(p, 1) ? p.parenthesized(parseExpression, true) : undefined;
  const readsFile = p.accept("FROM", "INFILE");
  if (readsFile) p.skipUntil(() => p.at("FORMAT") || p.at("SETTINGS"));
  const settings = p.accept("SETTINGS") ? parseSettings(p) : [];
  let query: Query | undefined;
  if (p.at("(") || startsQuery(p)) query = p.parseQuery();
  else if (!p.accept("VALUES") && !p.at("FORMAT") && !readsFile) p.expected("VALUES, SELECT or FORMAT");
  return { kind: "insert", table, columns, settings, query, rowCount };
}

function parseSet(p: Parser): StatementBody {
  p.advance();
  const isOther = p.peek().key !== "=" && /^(ROLE|DEFAULT|TRANSACTION|TIME|NAMES)$/.test(p.token.key);
  return isOther ? skipRest(p, SKIPPED) : { kind: "set", scope: "session", settings: parseSettings(p) };
}

function parseForeignRefresh(p: Parser): StatementBody {
  const { start } = p.advance();
  p.expect("MATERIALIZED");
  p.expect("VIEW");
  p.accept("CONCURRENTLY");
  p.report(p.spanFrom(start), "ClickHouse has no REFRESH MATERIALIZED VIEW.", "refresh-materialized-view");
  return skipRest(p, { kind: "foreign-refresh", name: p.objectName("a view's name") });
}
