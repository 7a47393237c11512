import { lookupFunction, MEMBERSHIP, NAMES_AN_OBJECT } from "../../dialect/functions";
import { withoutAlias } from "../../syntax/nodes";
import type { Call, Cast, Expr, Select } from "../../syntax/query-tree";
import { isName } from "../../syntax/token";
import { contains } from "../../text/span";
import { code } from "../../text/wording";
import { Obstacle } from "../outcome";
import { isLocalFunction, isLocalSetting, isLocalTableFunction, WORDS_BEFORE_BRACKETS } from "./allowed";
import { tokensOf } from "./print";
import { lambdaNamesIn, type Node, nodesOf, parseQuery } from "./tree";

/** In an embedded ClickHouse, a name in `default` may mean a file. */
const OTHER_DATABASES = /^(default|system|information_schema)$/i;

/**
 * Throws unless a query, exactly as it will be sent, stays inside the rehearsal's database. `functions` are the SQL
 * functions that were made there.
 */
export function guard(sql: string, functions: ReadonlySet<string>): void {
  const nodes = nodesOf(parseQuery(sql));
  const tables = nodes.filter((node) => node.kind === "table-item");
  const tableFunctions = new Set(tables.map(({ source }) => source));
  const lambdas = lambdaNamesIn(nodes);
  for (const node of nodes) {
    if (node.kind === "unknown" || node.kind === "unknown-query")
      throw new Obstacle("has a part that chmv cannot read");
    if (node.kind === "parameter") throw new Obstacle(`takes the parameter ${code(node.name)}`);
    if (node.kind === "table-item" && node.source.kind === "table" && node.source.name.database)
      throw refusal(`the database ${code(node.source.name.database.text)}`);
    if (node.kind === "table-item" && node.source.kind === "table") checkIsNoPath(node.source.name.name.text);
    if (node.kind === "select") checkSettings(node);
    if (node.kind === "star")
      for (const each of node.transformers) if (each.kind === "apply") checkPassedFunction(each.function);
    if (node.kind !== "call") continue;
    const isAllowed = tableFunctions.has(node)
      ? isLocalTableFunction(node.name)
      : isLocalFunction(node.name) || functions.has(node.name) || lambdas.has(node.name) || node.form === "operator";
    if (!isAllowed && !tableFunctions.has(node) && !lookupFunction(node.name))
      throw new Obstacle(`calls ${code(`${node.name}()`)}, which chmv does not know, and which could be a program`);
    if (!isAllowed) throw refusal(code(`${node.name}()`));
    checkArguments(node, lambdas);
  }
  checkWhatTheTreeLeavesOut(sql, nodes);
}

function checkSettings({ settings }: Select): void {
  const other = settings.find(({ name }) => !isLocalSetting(name.text));
  if (other) throw refusal(`the setting ${code(other.name.text)}`);
}

function checkArguments({ name, args }: Call, lambdas: ReadonlySet<string>): void {
  const [first, second] = args.map(withoutAlias);
  if (first && second && /^(array|map)(?!Element$)./.test(name)) checkPassedFunction(first);
  if (MEMBERSHIP.test(name) && second?.kind === "name") for (const { text } of second.parts) checkIsNoPath(text);
  // After IN, ClickHouse takes a call for a table function first.
  if (MEMBERSHIP.test(name) && second?.kind === "call" && lambdas.has(second.name))
    throw refusal(code(`${second.name}()`));
  if (lambdas.has(name) && lookupFunction(name) && !isLocalFunction(name)) throw refusal(code(`${name}()`));
  const isOwnObject = first?.kind === "literal" && !first.text.includes(".");
  if (NAMES_AN_OBJECT.test(name) && !isOwnObject)
    throw new Obstacle(`computes the name that ${code(`${name}()`)} reads`);
}

/** An embedded ClickHouse may take the name of a table that it lacks for a path or a URL. */
function checkIsNoPath(name: string): void {
  if (/[/\\:]/.test(name)) throw refusal(`a table named like a path`);
}

/** `arrayMap(file, paths)` and `* APPLY file` call a function without brackets. */
function checkPassedFunction(expr: Expr): void {
  const name = expr.kind === "name" ? expr.parts.at(-1)!.text : "";
  if (lookupFunction(name) && !isLocalFunction(name)) throw refusal(code(`${name}()`));
}

/** The parser reads some clauses, such as window frames and WITH FILL, without keeping them. */
function checkWhatTheTreeLeavesOut(sql: string, nodes: readonly Node[]): void {
  const casts = nodes.filter((node): node is Cast => node.kind === "cast");
  const calls = new Map(nodes.flatMap((node) => (node.kind === "call" ? [[node.nameSpan.start, node.name]] : [])));
  const declared = new Set<number | undefined>();
  const settings = new Set<number | undefined>();
  for (const node of nodes) {
    if (node.kind === "table-item") declared.add(node.alias?.start);
    if (node.kind === "name") for (const part of node.parts) settings.add(part.end);
    if (node.kind === "aliased") settings.add(node.alias.end);
    if (node.kind !== "select") continue;
    for (const { name } of node.ctes) declared.add(name.start);
    declared.add(node.keyword.start);
    settings.add(node.settings[0]?.start);
  }
  const tokens = tokensOf(sql);
  tokens.forEach((token, index) => {
    const next = tokens[index + 1];
    if (!isName(token) || !next) return;
    if (token.key === "SELECT" && !declared.has(token.start))
      throw new Obstacle("has a subquery where chmv does not look");
    if (
      token.key === "SETTINGS" &&
      tokens[index + 2]?.key === "=" &&
      !settings.has(next.start) &&
      !settings.has(token.end)
    )
      throw refusal(`the setting ${code(next.text)}`);
    if (next.key === "." && tokens[index - 1]?.key !== "." && OTHER_DATABASES.test(token.text))
      throw refusal(`the database ${code(token.text)}`);
    if (next.key !== "(" || WORDS_BEFORE_BRACKETS.has(token.key) || isLocalFunction(token.text)) return;
    const isChecked =
      calls.has(token.start) || declared.has(token.start) || casts.some(({ type }) => contains(type, token));
    if (!isChecked) throw refusal(code(`${token.text}()`));
  });
}

function refusal(what: string): Obstacle {
  return new Obstacle(`uses ${what}, which is not known to stay off the network and the disk`);
}
