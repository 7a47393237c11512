import { castVerdict } from "../../dialect/casts";
import { collapsesRows, replacesRows } from "../../dialect/engines";
import { printType } from "../../dialect/type-names";
import { bareType, type DataType, isNullable } from "../../dialect/types";
import type { SourceFile } from "../../project/plan";
import type { Column, Key, SchemaObject, Table, Written } from "../../schema/objects";
import { settingList } from "../../sql/print";
import { nameOrString, tupleItems } from "../../syntax/nodes";
import type { TableElement } from "../../syntax/statement-tree";
import type { Token } from "../../syntax/token";
import { groupBy } from "../../text/collections";
import type { Span } from "../../text/span";
import type { Pair } from "./pairs";
import type { Side } from "./side";
import { spellingOf } from "./terms";
import { code, codes, nowAndThen, sqlIn, tokensIn } from "./words";

/** How an object's definition differs, but for its query. */
export interface DefinitionDifference {
  /** Clauses, such as "drops `country`". */
  readonly details: string[];
  readonly addedColumns: readonly string[];
  readonly droppedColumns: readonly string[];
  /** Columns with another type, and for each whether it holds the same values as before. */
  readonly retyped: ReadonlyMap<string, { readonly text: string; readonly keepsValues: boolean }>;
  /** Columns with another DEFAULT, MATERIALIZED or ALIAS. */
  readonly recomputed: ReadonlyMap<string, string>;
  /** Why a query now finds other rows in it, though the same are inserted. */
  readonly rows: readonly string[];
  /** Those rows differ only in that the sorting key has more elements. */
  readonly isFiner: boolean;

  /** The columns that expire at another time, and `undefined` if the rows do. */
  readonly expiring: readonly (string | undefined)[];
  /** The changed settings of an engine that takes its rows from elsewhere. */
  readonly sourceSettings: readonly string[];
}

/** A part of a definition. */
interface Facet {
  readonly id: string;
  readonly text: string;
}

const COLUMNS_A_LINE = 6;
const ABSENT: Facet = { id: "", text: "" };

export function tableOf(object: SchemaObject | undefined): Table | undefined {
  return object?.kind === "table" ? object : object?.kind === "materialized-view" ? object.inner : undefined;
}

export function definitionDifference(pair: Pair, earlier: Side, now: Side): DefinitionDifference {
  const [old, fresh] = [pair.before!.object, pair.after!.object];
  const details: string[] = [];
  const [oldColumns, columns] = [declaredColumnsOf(old), declaredColumnsOf(fresh)];
  const before = new Map(oldColumns?.map((each) => [pair.renamedColumns.get(each.name) ?? each.name, each]));
  const after = new Map(columns?.map((each) => [each.name, each]));
  const isCompared = oldColumns !== undefined && columns !== undefined;
  const added = isCompared ? columns.filter(({ name }) => !before.has(name)) : [];
  const droppedColumns = isCompared ? [...before.keys()].filter((name) => !after.has(name)) : [];
  const definitions = added.map((column) => {
    const { type, default: value } = facetsOfColumn(column, now);
    return [column.name, type!.text, value!.text].filter(Boolean).join(" ");
  });
  for (let start = 0; start < added.length; start += COLUMNS_A_LINE)
    details.push(`adds ${codes(definitions.slice(start, start + COLUMNS_A_LINE))}`);
  if (droppedColumns.length > 0) details.push(`drops ${codes(droppedColumns)}`);
  for (const [from, to] of pair.renamedColumns) details.push(`renames ${code(from)} to ${code(to)}`);

  const retyped = new Map<string, { text: string; keepsValues: boolean }>();
  const recomputed = new Map<string, string>();
  const changes: { name: string; what: string; text: string }[] = [];
  for (const [name, column] of after) {
    const previous = before.get(name);
    if (!previous || previous === column) continue;
    const [a, b] = [
      { ...facetsOfColumn(column, now), ...facetsOfAttribute(fresh, name) },
      { ...facetsOfColumn(previous, earlier), ...facetsOfAttribute(old, previous.name) },
    ];
    for (const what of Object.keys(a).filter((each) => a[each]!.id !== b[each]!.id)) {
      const text = nowAndThen(a[what]!.text, b[what]!.text);
      changes.push({ name, what, text });
      if (what === "type") retyped.set(name, { text, keepsValues: keepsValues(previous.type, column.type) });
      if (what === "default") recomputed.set(name, text);
    }
  }
  for (const group of groupBy(changes, ({ what, text }) => what + text).values())
    details.push(
      `the ${group[0]!.what} of ${codes(group.map(({ name }) => name))} ${group[0]!.what.endsWith("s") ? "are" : "is"} ${group[0]!.text}`,
    );
  const shared = (names: Iterable<string>): string =>
    [...names].filter((name) => before.has(name) && after.has(name)).join("\0");
  if (shared(before.keys()) !== shared(after.keys())) details.push("its columns are in another order");

  const [a, b] = [facetsOf(fresh, now), facetsOf(old, earlier)];
  const differing = new Map<string, string>();
  let finer: string | undefined;
  for (const what of new Set([...a.keys(), ...b.keys()])) {
    const [x, y] = [a.get(what) ?? ABSENT, b.get(what) ?? ABSENT];
    if (x.id === y.id) continue;
    const isListed = /^(?:index|projection|constraint) /.test(what) && (!x.id || !y.id);
    const isExtended =
      what === "sorting key" && y.id !== "" && x.id.startsWith(`${y.id},`) && x.text.startsWith(`${y.text}, `);
    const text = isListed
      ? `${x.id ? "adds" : "drops"} the ${what}`
      : isExtended
        ? `the ${what} gains ${code(x.text.slice(y.text.length + 2))}`
        : what === "password"
          ? "the password changes"
          : `the ${what} is ${nowAndThen(x.text, y.text)}`;
    if (isExtended) finer = text;
    differing.set(what, text);
    details.push(text);
  }
  const rows = clausesOfRows(old, fresh).flatMap((what) => differing.get(what) ?? []);
  const [oldTable, table] = [tableOf(old), tableOf(fresh)];
  const expiry = (each: Table | undefined): string =>
    (each?.ttl ?? [])
      .flatMap((rule) => (rule.action === "delete" || rule.action === "group-by" ? spellingOf(rule, rule.file) : []))
      .join();
  const isFedFromOutside = table?.engine.family === "stream" || table?.engine.family === "external";
  return {
    details,
    addedColumns: added.map(({ name }) => name),
    droppedColumns,
    retyped,
    recomputed,
    rows,
    // Rows that replaced each other now stand side by side, and so add up to more.
    isFiner: rows.every((text) => text === finer) && !(table && replacesRows(table.engine.family)),

    expiring: [
      ...(expiry(oldTable) === expiry(table) ? [] : [undefined]),
      ...changes.flatMap(({ name, what }) => (what === "TTL" ? name : [])),
    ],
    sourceSettings: isFedFromOutside ? [...differing.keys()].filter((what) => what.startsWith("setting ")) : [],
  };
}

/** The parts that decide which rows an object gives. */
function clausesOfRows(old: SchemaObject, fresh: SchemaObject): string[] {
  const [a, b] = [tableOf(old), tableOf(fresh)];
  if (!a || !b) return ["source", "key"];
  const spelled = ({ engine }: Table): string =>
    engine.args
      .flatMap(tupleItems)
      .map((arg) => (arg.kind === "name" ? nameOrString(arg) : ""))
      .join();
  const isSameMerge =
    a.engine.family === b.engine.family && spelled(a) === spelled(b) && a.behind?.key === b.behind?.key;
  const isExternal = ["external", "proxy", "stream"].includes(b.engine.family);
  const keys = collapsesRows(b.engine.family) ? ["sorting key", "partition key"] : [];
  return isSameMerge && !isExternal ? keys : ["engine", ...keys];
}

/** Nothing for a view whose columns are its query's. */
function declaredColumnsOf(object: SchemaObject): Column[] | undefined {
  const { statement } = object.origin;
  const isOfQuery = statement.kind === "create-view" && !statement.columnList?.columns.length;
  return isOfQuery ? undefined : [...object.columns.byName.values()];
}

/** As when a number is widened, an Enum gains members, or only LowCardinality comes or goes. */
function keepsValues(from: DataType, to: DataType): boolean {
  const [a, b] = [bareType(from), bareType(to)];
  if (isNullable(from) !== isNullable(to) || from.kind === "simple-aggregate" || to.kind === "simple-aggregate")
    return (
      from.kind === "simple-aggregate" &&
      to.kind === from.kind &&
      from.function === to.function &&
      keepsValues(from.inner, to.inner)
    );
  if (a.kind === "array" && b.kind === "array") return keepsValues(a.element, b.element);
  if (a.kind === "map" && b.kind === "map") return keepsValues(a.key, b.key) && keepsValues(a.value, b.value);
  if (printType(a) !== undefined && printType(a) === printType(b)) return true;
  return (
    a.kind === b.kind &&
    ["integer", "float", "decimal", "enum"].includes(a.kind) &&
    castVerdict(a, b).outcome === "fine"
  );
}

function facet(file: SourceFile | undefined, nodes: readonly (Span | undefined)[], mayHoldSecret = false): Facet {
  const present = nodes.filter((node) => node !== undefined);
  if (!file) return ABSENT;
  return {
    id: present.map((node) => spellingOf(node, file)).join(),
    text: present.map((node) => sqlIn(file, node, mayHoldSecret)).join(", "),
  };
}

function plainFacet(text: string | undefined): Facet {
  return { id: text ?? "", text: text ?? "" };
}

function prefixed(word: string, { id, text }: Facet): Facet {
  return { id: word + id, text: `${word} ${text}`.trim() };
}

function facetsOfColumn(column: Column, side: Side): Record<string, Facet> {
  const { type, typeLocation, origin, default: value, codecs = [] } = column;
  const loose = (...nodes: (Span | undefined)[]): Facet => facet(nodes[0] && side.fileOf(nodes[0]), nodes);
  return {
    type: plainFacet(printType(type) ?? (typeLocation && sqlIn(origin.file, typeLocation))),
    default: value ? prefixed(value.kind.toUpperCase(), facet(value.file, [value.expr])) : ABSENT,
    TTL: facet(column.ttl?.file, [column.ttl]),
    codec: loose(...codecs),
    statistics: plainFacet(column.statistics?.join(", ")),
    settings: plainFacet(settingList(Object.fromEntries(column.settings ?? []))),
    comment: plainFacet(column.comment),
  };
}

/** A dictionary's columns keep neither DEFAULT nor EXPRESSION. */
function facetsOfAttribute({ origin: { statement, file } }: SchemaObject, name: string): Record<string, Facet> {
  if (statement.kind !== "create-dictionary") return {};
  const column = statement.columns.find((each) => each.name.text === name);
  return { default: facet(file, [column?.type && { start: column.type.end, end: column.end }]) };
}

function facetsOf(object: SchemaObject, side: Side): Map<string, Facet> {
  const { file, statement } = object.origin;
  const facets = new Map<string, Facet>();
  const table = tableOf(object);
  if (table) addStorage(facets, table, side);
  if (object.kind === "materialized-view") {
    facets.set("target", { id: object.to?.key ?? "", text: object.to?.display ?? "" });
    facets.set("schedule", facet(object.refreshOrigin.file, [object.refresh]));
  }
  if (statement.kind === "create-table") facets.set("table function", facet(file, [statement.tableFunction], true));
  if (statement.kind === "create-dictionary") {
    const { primaryKey, source, layout, columns, name } = statement;
    const options = Array.from(source?.options ?? [], ([option, value]) =>
      /^(?:db|database|table)$/.test(option) ? `${option} ${sqlIn(file, value)}` : `${option} …`,
    );
    facets.set("key", facet(file, primaryKey));
    // The tree lacks some of its clauses, such as LIFETIME and a source's replicas.
    const rest = { start: columns.at(-1)?.end ?? name.end, end: statement.end };
    const words = wordsOfDictionary(tokensIn(file, rest));
    facets.set("source", { id: words.source, text: `${source?.kind ?? ""} ${options.join(" ")}`.trim() });
    facets.set("password", { id: words.password, text: "…" });
    facets.set("layout", plainFacet(layout));
    facets.set("list of options", { id: words.others, text: optionsOf(file, rest) });
  }
  const queryStart = "query" in object ? object.query.start : Infinity;
  facets.set(
    "placeholder",
    facet(
      file,
      statement.holes.filter(({ start }) => start < queryStart),
    ),
  );
  facets.set("comment", plainFacet(object.comment));
  facets.set("cluster", plainFacet(typeof object.cluster === "object" ? object.cluster.name : undefined));
  return facets;
}

/** The words of a dictionary's clauses, to compare by. Another password loads the same rows. */
function wordsOfDictionary(tokens: readonly Token[]): Record<"source" | "password" | "others", string> {
  const words = { source: "", password: "", others: "" };
  let [depth, clause] = [0, ""];
  for (const [index, { kind, key, text }] of tokens.entries()) {
    if (depth <= 0 && kind === "word") [depth, clause] = [0, key];
    if (key === "(" || key === ")") depth += key === "(" ? 1 : -1;
    else if (key !== "," && /^(?:SOURCE|LIFETIME|LAYOUT|RANGE|SETTINGS)$/.test(clause)) {
      const part = clause !== "SOURCE" ? "others" : tokens[index - 1]?.key === "PASSWORD" ? "password" : "source";
      words[part] += `${key || text}\0`;
    }
  }
  return words;
}

function optionsOf(file: SourceFile, span: Span): string {
  return Array.from(
    sqlIn(file, span, true).matchAll(/\b(?:LIFETIME|LAYOUT|RANGE|SETTINGS) ?\((?:[^()]|\([^()]*\))*\)/gi),
    ([text]) => text,
  ).join(" ");
}

function addStorage(facets: Map<string, Facet>, table: Table, side: Side): void {
  const { engine, origin, ttl, settings, elements } = table;
  const fileAt = (path: string | undefined): SourceFile | undefined => (path ? side.snapshot.fileAt(path) : undefined);
  const ofKey = (key: Key | undefined): Facet =>
    key?.exprs.length ? facet(fileAt(key.location?.path), key.exprs) : plainFacet([...(key?.columns ?? [])].join(", "));
  const storage = "storage" in origin.statement ? origin.statement.storage : undefined;
  const args = facet(fileAt(engine.location.path), storage?.engine?.args ?? engine.args);
  // Outside these families, arguments hold hosts and secrets.
  const shown = engine.isMergeTree || table.behind ? args.text : args.text && "…";
  facets.set("engine", { id: engine.name + args.id, text: shown ? `${engine.name}(${shown})` : engine.name });
  const isKeyHidden = !table.sortingKey && storage?.orderBy;
  facets.set("sorting key", isKeyHidden ? facet(origin.file, [storage.orderBy.expr]) : ofKey(table.sortingKey));
  const hasPartitionKey = table.partitionKey.exprs.length > 0;
  facets.set(
    "partition key",
    hasPartitionKey ? ofKey(table.partitionKey) : facet(origin.file, [storage?.partitionBy?.expr]),
  );
  facets.set("primary key", facet(table.primaryKey?.file, [table.primaryKey]));
  facets.set("sampling key", facet(table.samplingKey?.file, [table.samplingKey]));
  facets.set("unique key", facet(origin.file, [storage?.uniqueKey?.expr]));
  facets.set(
    "TTL",
    joined(
      ttl.map((rule) => facet(rule.file, [rule])),
      ", ",
    ),
  );
  for (const [name, setting] of settings) {
    const value = facet(side.fileOf(setting), [setting.value], !engine.isMergeTree);
    facets.set(`setting ${code(name)}`, value.id ? value : plainFacet("1"));
  }
  for (const element of elements) facets.set(`${element.kind} ${code(element.name.text)}`, facetOfElement(element));
}

function facetOfElement({ file, name, omitted, start, end }: Written<TableElement>): Facet {
  const spans = omitted ? [name, { start: omitted[0]!.end, end }] : [{ start, end }];
  return joined(
    spans.map((span) => facet(file, [span])),
    " ",
  );
}

function joined(facets: readonly Facet[], separator: string): Facet {
  return { id: facets.map(({ id }) => id).join(), text: facets.map(({ text }) => text).join(separator) };
}
