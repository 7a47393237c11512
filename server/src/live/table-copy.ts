import { forwardsInserts } from "../dialect/engines";
import { identifier } from "../dialect/identifiers";
import { printType } from "../dialect/type-names";
import type { SourceFile } from "../project/plan";
import type { Column, Key, SchemaObject, Table } from "../schema/objects";
import { presentText, textAt } from "../sql/edits";
import { tokenize } from "../syntax/lexer";
import type { Span } from "../text/span";

export const TAKES_KEY = /crypt|hmac|keyed/i;

/** An expression with one of these may hold a key or a password. */
export const MAY_HOLD_SECRET = new RegExp(`${TAKES_KEY.source}|select`, "i");

/**
 * A CREATE with what the rules need of an object, under `name`. It is built from the parts that are known to hold no
 * secret, so an engine's address, credentials and settings, a view's query and all comments stay behind.
 * Nothing if its columns are not all known.
 */
export function copyOf(object: SchemaObject, storage: Table | undefined, name: string): string | undefined {
  const shape = object.kind === "materialized-view" ? storage : object;
  if (!shape || shape.columns.open || shape.columns.byName.size === 0) return undefined;
  const columns = Array.from(shape.columns.byName.values(), columnOf);
  if (columns.includes(undefined)) return undefined;
  const head = `${name} (\n  ${columns.join(",\n  ")}\n)`;
  if (shape.kind === "dictionary")
    return `CREATE DICTIONARY ${head} ${keyOfDictionary(shape)}SOURCE(NULL()) LAYOUT(DIRECT());`;
  if (shape.kind !== "table") return `CREATE VIEW ${head} AS SELECT *;`;
  return `CREATE TABLE ${head}\n${storageOf(shape).join("\n")};`;
}

function columnOf({ name, type, typeLocation, origin, default: given }: Column): string | undefined {
  const printed = printType(type) ?? (typeLocation && sqlAt(origin.file, typeLocation));
  const value = given?.expr ? ` ${oneLine(presentText(given, given.expr))}` : "";
  const rest = given ? ` ${given.kind.toUpperCase()}${value}` : "";
  return printed === undefined && !given ? undefined : `${identifier(name)}${printed ? ` ${printed}` : ""}${rest}`;
}

function keyOfDictionary({ origin: { file, statement } }: SchemaObject): string {
  const keys = statement.kind === "create-dictionary" ? statement.primaryKey : [];
  return keys.length > 0 ? `PRIMARY KEY ${keys.map((key) => sqlAt(file, key)).join(", ")} ` : "";
}

function storageOf({ engine, origin: { file }, partitionKey, sortingKey, ttl, settings }: Table): string[] {
  const isLocal = engine.isMergeTree || forwardsInserts(engine.family) || engine.name === "Join";
  const args = isLocal && engine.args.length > 0 ? `(${engine.args.map((arg) => sqlAt(file, arg)).join(", ")})` : "";
  const clauses = [`ENGINE = ${engine.name || "Unknown"}${args}`];
  if (!engine.isMergeTree) return clauses;
  const keyOf = ({ exprs, columns }: Key): string =>
    `(${(exprs.length > 0 ? exprs.map((expr) => sqlAt(file, expr)) : Array.from(columns, identifier)).join(", ")})`;
  if (partitionKey.exprs.length > 0) clauses.push(`PARTITION BY ${keyOf(partitionKey)}`);
  if (sortingKey) clauses.push(`ORDER BY ${keyOf(sortingKey).replace(/^\(\)$/, "tuple()")}`);
  if (ttl.length > 0) clauses.push(`TTL ${ttl.map((rule) => oneLine(presentText(rule, rule))).join(", ")}`);
  // `disk = disk(secret_access_key = …)` is a setting too.
  const numbers = [...settings].flatMap(([key, { value }]) =>
    value?.kind === "literal" && value.type === "number" ? `${key} = ${value.text}` : [],
  );
  return numbers.length > 0 ? [...clauses, `SETTINGS ${numbers.join(", ")}`] : clauses;
}

function sqlAt(file: SourceFile, span: Span): string {
  return oneLine(textAt(file, span));
}

/** Without comments and secrets. */
function oneLine(text: string): string {
  const isHidden = MAY_HOLD_SECRET.test(text.replace(/'(?:[^'\\]|\\.)*'/g, ""));
  let sql = "";
  let end = 0;
  for (const token of tokenize(text)) {
    const own = isHidden && token.kind === "string" ? "'[HIDDEN]'" : text.slice(token.start, token.end);
    sql += token.start > end ? ` ${own}` : own;
    ({ end } = token);
  }
  return sql;
}
