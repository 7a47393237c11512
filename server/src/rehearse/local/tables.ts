import { mergeTreeNameOf } from "../../dialect/engines";
import { identifier } from "../../dialect/identifiers";
import { printType } from "../../dialect/type-names";
import { isAtLeast, SINCE, type Version } from "../../dialect/versions";
import { keyTuple } from "../../sql/layout";
import type { Column, Dictionary, Key, Table } from "../../schema/objects";
import { switchOf } from "../../schema/settings";
import { nameOrString, tupleItems } from "../../syntax/nodes";
import type { CreateDictionary } from "../../syntax/statement-tree";
import { code } from "../../text/wording";
import { Obstacle } from "../outcome";
import type { Abilities } from "../session";
import { LOCAL_ENGINE, TABLE_SETTINGS } from "./allowed";
import { guard } from "./guard";
import { localExpression, type Names } from "./localize";
import { printTokens, tokensOf } from "./print";
import { virtualColumnsOf } from "./virtual-columns";

/** Keeps every row as it was inserted. */
export const STAND_IN = "ENGINE = Memory";

interface StorageOptions {
  readonly abilities: Abilities;
  readonly version: Version | undefined;
  /** Whether to switch off the checks of CREATE, for a table that is not the one on trial. */
  readonly isLenient: boolean;
  /** Columns that rows must also agree on to be merged. */
  readonly keptApart?: readonly string[];
}

/** The list in brackets, without codecs, TTLs, indexes, projections and constraints. */
export function columnListOf(table: Table | Dictionary, names: Names): string {
  const { byName, open } = table.columns;
  if (open || byName.size === 0) throw new Obstacle("has columns that these files do not show");
  const columns = Array.from(byName.values(), (column) => definitionOf(column, names));
  // MATERIALIZED keeps them out of `*`, as on the real table.
  const added = virtualColumnsOf(table).map(({ name, type }) => {
    const text = printType(type)!;
    return `${identifier(name)} ${text} MATERIALIZED defaultValueOfTypeName('${text}')`;
  });
  return `(\n    ${[...columns, ...added].join(",\n    ")}\n)`;
}

/** The engine's name without Replicated or Shared, if it can run here as it is. */
export function localEngineOf({ engine, sortingKey, origin }: Table): string | undefined {
  const plain = engine.isMergeTree ? mergeTreeNameOf(engine.name)?.base : engine.name;
  const hasKey =
    !engine.isMergeTree ||
    sortingKey !== undefined ||
    (engine.family === "plain" && origin.statement.holes.length === 0);
  return plain && LOCAL_ENGINE.test(plain) && engine.family !== "unknown" && hasKey ? plain : undefined;
}

/** From ENGINE to SETTINGS. */
export function storageClauseOf(table: Table, names: Names, options: StorageOptions): string {
  const engine = localEngineOf(table);
  if (!engine) return STAND_IN;
  // The path and the replica of a Replicated engine may be placeholders.
  const args = table.engine.args.filter(
    (arg) => arg.kind !== "unknown" && !(arg.kind === "literal" && arg.type === "string"),
  );
  const written = args.map((arg) =>
    table.engine.isMergeTree ? localExpression(arg, table.origin.database, names) : bareWord(nameOrString(arg)),
  );
  const head = `ENGINE = ${engine}${written.length > 0 ? `(${written.join(", ")})` : ""}`;
  if (!table.engine.isMergeTree) return head;
  const apart = options.keptApart?.length ? [`toString(tuple(${options.keptApart.map(identifier).join(", ")}))`] : [];
  const partition = keyItemsOf(table.partitionKey, table, names);
  const clause = options.isLenient || table.origin.statement.holes.length > 0 ? undefined : table.primaryKey;
  const primary = (clause ? tupleItems(clause) : []).map((expr) => localExpression(expr, table.origin.database, names));
  const settings = TABLE_SETTINGS.filter((name) => options.abilities.settings.has(name) && isOn(name, table, options));
  return [
    head,
    ...(partition.length > 0 ? [`PARTITION BY ${keyTuple(partition)}`] : []),
    ...(primary.length > 0 ? [`PRIMARY KEY ${keyTuple(primary)}`] : []),
    `ORDER BY ${keyTuple([...keyItemsOf(table.sortingKey, table, names), ...apart])}`,
    ...(settings.length > 0 ? [`SETTINGS ${settings.map((name) => `${name} = 1`).join(", ")}`] : []),
  ].join("\n");
}

export function keyItemsOf(key: Key | undefined, { origin }: Table, names: Names): string[] {
  if (!key) return [];
  if (key.exprs.length === 0) return [...key.columns].map(identifier);
  return key.exprs.map((expr) => localExpression(expr, origin.database, names));
}

/** From PRIMARY KEY on. Whatever its source was, it now loads a table of the rehearsal. */
export function dictionaryClauseOf({ origin, columns }: Dictionary, database: string, table: string): string {
  const { layout = "", primaryKey } = origin.statement as CreateDictionary;
  if (/RANGE|TRIE|POLYGON|REGEXP/.test(layout))
    throw new Obstacle(`has the layout ${layout}, for which chmv has no stand-in`);
  const keys = primaryKey.map((key) => nameOrString(key) ?? "");
  if (!keys.every((key) => columns.byName.has(key))) throw new Obstacle("has a key that is not a list of columns");
  return [
    `PRIMARY KEY ${keys.map(identifier).join(", ")}`,
    `SOURCE(CLICKHOUSE(DB '${database}' TABLE '${table}'))`,
    `LAYOUT(${layout.startsWith("COMPLEX") || keys.length > 1 ? "COMPLEX_KEY_HASHED" : "HASHED"}())`,
    "LIFETIME(0)",
  ].join("\n");
}

export function definitionOf(column: Column, names: Names): string {
  const { kind, expr } = column.default ?? {};
  const type = printType(column.type);
  if (!type && !expr) throw new Obstacle(`has a column, ${code(column.name)}, whose type chmv does not know`);
  // Some arguments of types are kept as text, so they pass the guard too.
  const checked = type && printTokens(tokensOf(type));
  if (checked?.includes("(")) guard(`SELECT CAST(0 AS ${checked})`, names.functions);
  const value = expr && localExpression(expr, column.origin.database, names);
  return [identifier(column.name), checked, kind?.toUpperCase(), value].filter(Boolean).join(" ");
}

function isOn(name: string, table: Table, { version, isLenient }: StorageOptions): boolean {
  const { origin, settings, columns } = table;
  const setting = settings.get(name);
  if (isLenient || (setting && switchOf(setting) !== false) || origin.statement.holes.length > 0) return true;
  if (name !== "allow_dimensions_outside_sorting_key" || table.engine.family !== "aggregating") return false;
  // Only CREATE makes this check, and only in newer versions.
  const wasAltered = [...columns.byName.values()].some((column) => column.origin.statement !== origin.statement);
  return wasAltered || !isAtLeast(version, SINCE.strictAggregatingColumns);
}

/** Join's ANY and LEFT are words, though they read as names. */
function bareWord(text: string | undefined): string {
  if (text === undefined) throw new Obstacle("has an engine argument that is not a name");
  return /^\w+$/.test(text) ? text : identifier(text);
}
