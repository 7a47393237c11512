import { NONE } from "../text/lists";
import { parseColumn, parseKeyClause, parseOnCluster, parseRefresh } from "./definitions";
import {
  parseAliased,
  parseAssignment,
  parseColumnName,
  parseDottedName,
  parseExpression,
  parseIdentifier,
  parseSettings,
} from "./items";
import type { Parser } from "./parser";
import type { Alter, AlterAction, AlterActionBody, ColumnPosition } from "./statement-tree";
import { ELEMENT_KINDS, parseElement, parseTtl } from "./table-elements";
import { keywords } from "./token";

const OTHER: AlterActionBody = { kind: "other", exprs: NONE };
const PARTITION_VERBS = keywords("DROP DETACH ATTACH REPLACE MOVE");
const REMOVABLE = new Map<string, "default" | "comment" | "codecs" | "ttl" | "settings">([
  ["DEFAULT", "default"],
  ["MATERIALIZED", "default"],
  ["ALIAS", "default"],
  ["COMMENT", "comment"],
  ["CODEC", "codecs"],
  ["TTL", "ttl"],
  ["SETTINGS", "settings"],
]);
const BEFORE_COLUMNS = keywords("COLUMN STATISTICS STATISTIC");

/** Actions that no view can notice: each verb, with the words that may follow it. They are never refused. */
const UNNOTICED = new Map([
  ["ADD", keywords("STATISTICS STATISTIC CONSTRAINT")],
  ["DROP", keywords("INDEX PROJECTION CONSTRAINT STATISTICS STATISTIC DETACHED")],
  ["CLEAR", keywords("INDEX PROJECTION STATISTICS STATISTIC")],
  ["MATERIALIZE", keywords("INDEX PROJECTION COLUMN TTL STATISTICS STATISTIC")],
  ["MODIFY", keywords("SAMPLE COMMENT STATISTICS STATISTIC SQL DEFINER DATABASE CONSTRAINT PROJECTION")],
  ["REMOVE", keywords("TTL SAMPLE")],
  ["APPLY", keywords("DELETED PATCHES")],
  ["FETCH", keywords("PARTITION PART")],
  ["FORGET", keywords("PARTITION")],
  ["REWRITE", keywords("PARTS")],
  ["UNLOCK", keywords("SNAPSHOT")],
]);
const VERBS = new Set([
  ...UNNOTICED.keys(),
  ...PARTITION_VERBS,
  ...keywords("ALTER RENAME COMMENT RESET DELETE UPDATE FREEZE UNFREEZE EXECUTE"),
]);

/** Starts after ALTER TABLE. */
export function parseAlter(p: Parser): Alter {
  const name = p.subjectName();
  const cluster = parseOnCluster(p);
  const actions = p.list(parseAction);
  return { kind: "alter", name, cluster, actions };
}

/** `DELETE FROM t WHERE …` and `UPDATE t SET …`, from their first word. */
export function parseLightweightMutation(p: Parser): Alter {
  const { start, key } = p.advance();
  if (key === "DELETE") p.expect("FROM");
  const name = p.objectName();
  const cluster = parseOnCluster(p);
  if (key === "UPDATE") p.expect("SET");
  const action = key === "DELETE" ? parseDelete(p) : parseUpdate(p);
  return { kind: "alter", name, cluster, actions: [{ ...action, ...p.spanFrom(start) }] };
}

function parseAction(p: Parser): AlterAction {
  const inParentheses = p.accept("(");
  const { start } = p.token;
  const action = { ...parseActionBody(p), ...p.spanFrom(start) };
  if (inParentheses) p.expect(")");
  return action;
}

function parseActionBody(p: Parser): AlterActionBody {
  const { token } = p;
  if (!VERBS.has(token.key)) p.expected("an action, such as ADD COLUMN or MODIFY QUERY");
  const object = p.peek().key;
  if (object === "COLUMN" && token.key !== "MATERIALIZE") return parseColumnAction(p);
  if ((object === "PARTITION" || object === "PART") && PARTITION_VERBS.has(token.key)) return parsePartitionAction(p);
  if (UNNOTICED.get(token.key)?.has(object) || /^(UN)?FREEZE$|^EXECUTE$/.test(token.key)) {
    const action = p.attempt(parseUnnoticed);
    skipAction(p);
    return action ?? OTHER;
  }
  if (p.accept("DELETE")) return parseDelete(p);
  if (p.accept("UPDATE")) return parseUpdate(p);
  if (p.accept("RESET", "SETTING")) return { kind: "reset-setting", names: parseListOfAction(p, parseIdentifier) };
  if (p.accept("ADD", "INDEX") || p.accept("ADD", "PROJECTION")) {
    p.accept("IF", "NOT", "EXISTS");
    const element = parseElement(p, ELEMENT_KINDS.get(object)!);
    parsePosition(p);
    return { kind: "add-element", element };
  }
  p.advance();
  if (token.key === "MODIFY") return parseModify(p);
  if (token.key === "RENAME" && p.at("TO")) p.fail("ClickHouse renames a table with RENAME TABLE old TO new.");
  return p.expected(`what to ${token.key.toLowerCase()}, such as COLUMN`);
}

/** As much of the action as the schema keeps, or as names columns. */
function parseUnnoticed(p: Parser): AlterActionBody {
  const verb = p.advance().key;
  if (p.at("SAMPLE")) return { kind: "modify-sample-by", key: verb === "MODIFY" ? parseKeyClause(p).expr : undefined };
  if (p.accept("COMMENT")) return { kind: "modify-comment", comment: p.string() };
  if (verb === "REMOVE" && p.accept("TTL")) return { kind: "remove-ttl" };
  const kind = ELEMENT_KINDS.get(p.token.key);
  if (!kind && !BEFORE_COLUMNS.has(p.token.key)) return OTHER;
  const materializes = p.advance().key === "COLUMN" && verb === "MATERIALIZE";
  if (!p.accept("IF", "EXISTS")) p.accept("IF", "NOT", "EXISTS");
  if (!kind && (verb === "ADD" || verb === "MODIFY" || verb === "DROP")) {
    const columns = parseListOfAction(p, parseDottedName);
    const types = p.accept("TYPE") ? parseListOfAction(p, parseExpression) : NONE;
    return { kind: "statistics", operation: verb.toLowerCase() as Lowercase<typeof verb>, columns, types };
  }
  if (!kind) return { kind: "other", exprs: parseListOfAction(p, parseColumnName), materializes };
  if (verb === "DROP") return { kind: "drop-element", element: { kind, name: p.identifier() } };
  if (verb !== "ADD" && verb !== "MODIFY") return OTHER;
  return { kind: verb === "ADD" ? "add-element" : "modify-element", element: parseElement(p, kind) };
}

function parseModify(p: Parser): AlterActionBody {
  const { start } = p.previous;
  if (p.accept("QUERY")) return { kind: "modify-query", keywords: p.spanFrom(start), query: p.parseQuery() };
  if (p.at("ORDER")) return { kind: "modify-order-by", orderBy: parseKeyClause(p) };
  if (p.at("REFRESH")) return { kind: "modify-refresh", refresh: parseRefresh(p) };
  if (p.accept("SETTING")) return { kind: "modify-setting", settings: parseSettings(p) };
  if (!p.at("TTL")) p.expected("what to modify, such as COLUMN or QUERY");
  return { kind: "modify-ttl", ttl: parseTtl(p) };
}

function parseColumnAction(p: Parser): AlterActionBody {
  const verb = p.advance();
  p.advance();
  if (!p.accept("IF", "EXISTS")) p.accept("IF", "NOT", "EXISTS");
  if (verb.key === "ADD") return { kind: "add-column", column: parseColumn(p, true), position: parsePosition(p) };
  if (verb.key === "MODIFY" || verb.key === "ALTER") return parseModifyColumn(p);
  const column = parseDottedName(p);
  switch (verb.key) {
    case "DROP":
      return { kind: "drop-column", column };
    case "RENAME":
      p.expect("TO");
      return { kind: "rename-column", column, to: parseDottedName(p) };
    case "COMMENT":
      return { kind: "comment-column", column, comment: p.string() };
    case "CLEAR":
      skipInPartition(p);
      return { kind: "clear-column", column };
    default:
      return p.fail(`A column has no ${verb.key} action.`, verb);
  }
}

function parseModifyColumn(p: Parser): AlterActionBody {
  const kind = "modify-column";
  const column = parseColumn(p, false);
  const plain = { kind, column, position: undefined, removes: undefined } as const;
  if (p.accept("MODIFY", "SETTING")) return { ...plain, sets: parseSettings(p) };
  if (p.accept("RESET", "SETTING")) return { ...plain, resets: parseListOfAction(p, parseIdentifier) };
  if (p.accept("ADD", "ENUM", "VALUES")) return { ...plain, members: p.parenthesized(parseExpression, true) };
  const removes = p.at("REMOVE") ? REMOVABLE.get(p.peek().key) : undefined;
  if (p.at("REMOVE") || p.at("MODIFY") || p.at("RESET") || p.at("ADD")) skipAction(p);
  return { kind, column, position: parsePosition(p), removes };
}

function parsePosition(p: Parser): ColumnPosition {
  return p.accept("FIRST") ? "first" : p.accept("AFTER") ? parseDottedName(p) : undefined;
}

function parsePartitionAction(p: Parser): AlterActionBody {
  const operation = p.advance().key.toLowerCase() as "drop" | "detach" | "attach" | "replace" | "move";
  p.advance();
  skipPartition(p);
  if (p.at("FROM") && p.peek().kind === "string") return skipAction(p);
  const other = p.accept("FROM") || p.accept("TO", "TABLE") ? p.objectName() : undefined;
  return operation === "move" && !other ? skipAction(p) : { kind: "partition", operation, other };
}

function skipPartition(p: Parser): void {
  if (p.peek().kind === "string" || p.peek().key === "{") p.accept("ID");
  p.parseExpression();
}

function skipInPartition(p: Parser): void {
  if (p.accept("IN", "PARTITION")) skipPartition(p);
}

function parseDelete(p: Parser): AlterActionBody {
  skipInPartition(p);
  p.expect("WHERE");
  return { kind: "delete", where: parseAliased(p) };
}

function parseUpdate(p: Parser): AlterActionBody {
  const assignments = p.list(parseAssignment);
  skipInPartition(p);
  p.expect("WHERE");
  return { kind: "update", assignments, where: parseAliased(p) };
}

function parseListOfAction<T>(p: Parser, parseItem: (p: Parser) => T): T[] {
  const items = [parseItem(p)];
  while (!atNextAction(p) && p.accept(",")) items.push(parseItem(p));
  return items;
}

function atNextAction(p: Parser): boolean {
  return p.at(",") && (VERBS.has(p.peek().key) || p.peek().key === "(");
}

function skipAction(p: Parser): AlterActionBody {
  p.skipUntil(() => atNextAction(p) || (p.at("SETTINGS") && p.peek(2).key === "=") || p.token.kind === "invalid");
  return OTHER;
}
