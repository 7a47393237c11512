import { classifyEngine, forwardsInserts } from "../dialect/engines";
import { Trie } from "../dialect/trie";
import { referenceOf, type Reference } from "../schema/names";
import type { Engine, Key, Origin, Table, Written } from "../schema/objects";
import { nameOrString, tupleItems, visit } from "../syntax/nodes";
import type { Clause, Expr } from "../syntax/query-tree";
import type { ColumnList, EngineClause, Storage } from "../syntax/statement-tree";
import { NONE } from "../text/lists";
import { locate, type Location } from "../text/span";

export type TableStorage = Pick<
  Table,
  | "engine"
  | "sortingKey"
  | "partitionKey"
  | "primaryKey"
  | "samplingKey"
  | "settings"
  | "ttl"
  | "hasTtl"
  | "elements"
  | "behind"
>;

const NO_SETTINGS: Table["settings"] = new Map();
const NO_KEY: Key = { exprs: [], columns: new Set(), mentioned: new Set(), location: undefined };

/** `like` is the table after AS, whose engine and keys stand in for those that are not given. */
export function defineStorage(
  storage: Storage | undefined,
  columnList: ColumnList | undefined,
  like: Table | undefined,
  origin: Origin,
  nameLocation: Location,
): TableStorage {
  const partitionKey = storage?.partitionBy && keyOf(storage.partitionBy.expr, origin);
  const written = (clause: Clause | undefined): Written<Expr> | undefined =>
    clause && { ...clause.expr, file: origin.file };
  const primaryKey = written(storage?.orderBy && (storage.primaryKey ?? columnList?.primaryKey));
  const samplingKey = written(storage?.sampleBy);
  if (!storage?.engine && like) {
    return {
      ...storageOnly(like),
      primaryKey: primaryKey ?? like.primaryKey,
      samplingKey: samplingKey ?? like.samplingKey,
      sortingKey: sortingKeyOf(storage, columnList, origin) ?? like.sortingKey,
      partitionKey: partitionKey ?? like.partitionKey,
      ...(storage?.ttl && { ttl: writtenIn(origin, storage.ttl.rules), hasTtl: true }),
    };
  }
  const { holes } = origin.statement;
  const mayHideClauses = holes.some((hole) => hole.start >= (columnList?.end ?? 0) && hole.start > nameLocation.end);
  const engine = storage?.engine ? defineEngine(storage.engine, origin) : defaultEngine(nameLocation, mayHideClauses);
  const inherited = engine.isMergeTree ? like : undefined;
  const isKeyHidden = storage?.partitionBy !== undefined && !partitionKey;
  return {
    engine,
    sortingKey: isKeyHidden ? undefined : (sortingKeyOf(storage, columnList, origin) ?? inherited?.sortingKey),
    partitionKey: partitionKey ?? inherited?.partitionKey ?? NO_KEY,
    primaryKey: primaryKey ?? (storage?.primaryKey ? undefined : inherited?.primaryKey),
    samplingKey: samplingKey ?? inherited?.samplingKey,
    settings: storage?.settings.length
      ? new Map(storage.settings.map((setting) => [setting.name.text, setting]))
      : NO_SETTINGS,
    ttl: storage?.ttl ? writtenIn(origin, storage.ttl.rules) : NONE,
    hasTtl: storage?.ttl !== undefined || mayHideClauses,
    elements: columnList ? writtenIn(origin, columnList.elements) : copiedElements(like, engine),
    behind: tableBehind(engine, origin),
  };
}

export function unknownStorage(location: Location): TableStorage {
  const engine = defaultEngine(location, true);
  return {
    engine,
    sortingKey: undefined,
    partitionKey: NO_KEY,
    settings: NO_SETTINGS,
    ttl: NONE,
    hasTtl: false,
    elements: NONE,
    behind: undefined,
  };
}

/** Undefined where a placeholder stands for part of the key. */
export function keyOf(expr: Expr, origin: Origin): Key | undefined {
  const exprs = tupleItems(expr);
  if (exprs.some((item) => item.kind === "unknown")) return undefined;
  const columns: string[] = [];
  for (const item of exprs) if (item.kind === "name") columns.push(nameOrString(item)!);
  const mentioned: string[] = [];
  visit(expr, (node) => {
    if (node.kind !== "name") return;
    mentioned.push(nameOrString(node)!);
    if (node.parts.length > 1) mentioned.push(node.parts[0]!.text);
  });
  return { exprs, columns: setOf(columns), mentioned: setOf(mentioned), location: locate(origin.file.path, expr) };
}

const sets = new Trie<ReadonlySet<string>>();

/** The tables of a schema repeat a few keys. */
function setOf(names: readonly string[]): ReadonlySet<string> {
  let branch = sets.at(names.length);
  for (const name of names) branch = branch.at(name);
  return (branch.value ??= new Set(names));
}

export function writtenIn<Node>({ file }: Origin, nodes: readonly Node[]): Written<Node>[] {
  return nodes.map((node) => ({ ...node, file }));
}

function storageOnly({
  engine,
  sortingKey,
  partitionKey,
  settings,
  ttl,
  hasTtl,
  elements,
  behind,
}: Table): TableStorage {
  return { engine, sortingKey, partitionKey, settings, ttl, hasTtl, elements, behind };
}

/** Only the MergeTree family has indexes and projections. */
function copiedElements(like: Table | undefined, { isMergeTree }: Engine): Table["elements"] {
  return like?.elements.filter(({ kind }) => isMergeTree || kind === "constraint") ?? NONE;
}

function sortingKeyOf(
  storage: Storage | undefined,
  columnList: ColumnList | undefined,
  origin: Origin,
): Key | undefined {
  const clause = storage?.orderBy ?? storage?.primaryKey ?? columnList?.primaryKey;
  if (clause) return keyOf(clause.expr, origin);
  const columns = new Set(columnList?.columns.filter((column) => column.primaryKey).map((column) => column.name.text));
  return columns.size > 0 ? { exprs: [], columns, mentioned: columns, location: undefined } : undefined;
}

function defineEngine({ name, args }: EngineClause, origin: Origin): Engine {
  const { family, isMergeTree, replicated } = classifyEngine(name.text, name.templated);
  const isPath = (arg: Expr | undefined): boolean => arg?.kind === "literal" && arg.type === "string";
  const hasPath = isMergeTree && isPath(args[0]) && isPath(args[1]);
  return {
    family,
    isMergeTree,
    replicated,
    name: name.text,
    args: hasPath ? args.slice(2) : args,
    location: locate(origin.file.path, name),
  };
}

function defaultEngine(location: Location, isHidden: boolean): Engine {
  // The default engine is MergeTree on a server of one's own, and its shared form on Cloud.
  const kind = isHidden ? classifyEngine("", true) : { ...classifyEngine("MergeTree", false), replicated: undefined };
  return { ...kind, name: isHidden ? "" : "MergeTree", args: [], location };
}

function tableBehind({ family, args }: Engine, origin: Origin): Reference | undefined {
  if (!forwardsInserts(family)) return undefined;
  const [databaseArg, tableArg] = family === "distributed" ? args.slice(1) : args;
  const object = textOf(tableArg, origin);
  if (!object || !tableArg) return undefined;
  const database = databaseArg?.kind === "call" ? undefined : textOf(databaseArg, origin) || undefined;
  const reference = referenceOf({ database, object }, origin.database, { start: tableArg.start, end: tableArg.end });
  const isPlaceholder = databaseArg?.kind === "unknown" || /[{$?]/.test(database ?? "");
  return isPlaceholder ? { ...reference, hasDatabase: false } : reference;
}

function textOf(expr: Expr | undefined, origin: Origin): string | undefined {
  return expr?.kind === "unknown"
    ? origin.file.text.slice(expr.start, expr.end).replace(/\s+/g, "")
    : nameOrString(expr);
}
