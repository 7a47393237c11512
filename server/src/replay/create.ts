import { isAtLeast, SINCE } from "../dialect/versions";
import { resolveCached } from "../resolve/cache";
import type { Read, Resolution } from "../resolve/model";
import { resolve } from "../resolve/resolve";
import type { Lookup } from "../schema/lookup";
import { isBareName, referenceOf, referenceTo, type QualifiedName, type Reference } from "../schema/names";
import {
  UNKNOWN_COLUMNS,
  type Columns,
  type OpaqueObject,
  type Origin,
  type SchemaObject,
  type Table,
} from "../schema/objects";
import { switchOf } from "../schema/settings";
import { nameOrString } from "../syntax/nodes";
import { firstSelect } from "../syntax/nodes";
import type { ObjectName, Query } from "../syntax/query-tree";
import type { CreateDictionary, CreateTable, CreateView } from "../syntax/statement-tree";
import { NONE } from "../text/lists";
import { locate } from "../text/span";
import {
  columnsOfQuery,
  declaredColumns,
  defineColumn,
  type ColumnRules,
  columnRulesOf,
  toColumns,
  USUAL_RULES,
  ViewColumns,
} from "./columns";
import { reuse, reuseFrom } from "./reuse";
import type { Step } from "./steps";
import { defineStorage, type TableStorage, unknownStorage } from "./storage";

type Create = CreateTable | CreateView | CreateDictionary;
type Common = Omit<OpaqueObject, "kind" | "columns">;

/** The object that a CREATE makes, in the schema that `lookup` shows. */
export function defineObject(
  statement: Create,
  step: Step,
  lookup: Lookup,
  name: QualifiedName = referenceTo(statement.name, step.database),
): SchemaObject {
  // A half-typed view keeps its tree for the editor; nothing can be said of a half-typed table.
  if (step.statement.broken && statement.kind !== "create-view") return opaqueObject(statement.name, step);
  if (statement.kind === "create-table") return defineTable(statement, name, step, lookup);
  if (statement.kind === "create-view") return defineView(statement, name, step, lookup);
  return reuseFrom(step.memory, [step.database], () => defineDictionary(statement, name, step));
}

/** By the query's own SETTINGS, its session or its server's version. */
export function lacksAnalyzer(query: Query | undefined, step: Step): boolean {
  const own = (query && firstSelect(query)?.settings) ?? NONE;
  const settings = step.session.size > 0 ? [...step.session.values(), ...own] : own;
  const analyzer = settings.findLast(({ name }) => /^(?:enable|allow_experimental)_analyzer$/.test(name.text));
  return !((analyzer && switchOf(analyzer)) ?? isAtLeast(step.version, SINCE.analyzer));
}

export function resolveInStep(query: Query, step: Step, lookup: Lookup): Resolution {
  const preference = step.session.get("prefer_column_name_to_alias");
  const prefersColumnsToAliases = preference !== undefined && switchOf(preference) === true;
  const hasOldNames = lacksAnalyzer(undefined, step);
  const { statement, memory } = step;
  const resolveUnder = (database: string): Resolution => {
    const environment = { lookup, database, holes: statement.holes, prefersColumnsToAliases, hasOldNames };
    // The editor also asks about statements that it has patched up itself.
    return memory.statement === statement ? resolveCached(query, environment, memory) : resolve(query, environment);
  };
  const resolution = resolveUnder(step.database);
  // MODIFY QUERY looks for a bare name in the view's database. Where that holds no namesake, it may be the session's.
  const home = statement.kind === "alter" ? statement.name.database?.text : undefined;
  const hasNamesake = ({ reference, object }: Read): boolean => {
    if (!isBareName(reference)) return false;
    const other = lookup.object(referenceOf({ database: home, object: reference.object }, "", reference.span));
    return other !== undefined && other !== object;
  };
  return home !== undefined && resolution.reads.some(hasNamesake) ? resolveUnder(home) : resolution;
}

export function opaqueObject(name: ObjectName, step: Step): OpaqueObject {
  return reuse(name, [step.database], () => ({
    kind: "opaque",
    name: referenceTo(name, step.database),
    origin: originOf(step),
    definition: locate(step.file.path, name),
    cluster: "unknown",
    comment: undefined,
    columns: UNKNOWN_COLUMNS,
  }));
}

/** Objects outlive the replay that made them, so they must not hold its steps. */
export function originOf({ file, statement, database }: Origin): Origin {
  return { file, statement, database };
}

function commonOf(statement: Create, name: QualifiedName, step: Step): Common {
  const hasHiddenClause =
    step.statement.holes.some((hole) => hole.start >= statement.name.end) || statement.name.name.templated;
  return {
    name,
    origin: originOf(step),
    definition: locate(step.file.path, statement.name),
    cluster:
      statement.cluster ??
      (hasHiddenClause || step.group.role === "model" || step.group.isExternal ? "unknown" : "none"),
    comment: statement.comment,
  };
}

function defineTable(statement: CreateTable, name: QualifiedName, step: Step, lookup: Lookup): Table {
  const { columnList, storage, query } = statement;
  const like = statement.like && lookup.object(referenceTo(statement.like, step.database));
  const resolution = query && !columnList ? resolveInStep(query, step, lookup) : undefined;
  const rules = columnRulesOf(step);
  const declared = reuseFrom(step.memory, [step.database, like, resolution, rules], (): Table => {
    const common = commonOf(statement, name, step);
    const { origin, definition } = common;
    const template = like?.kind === "materialized-view" ? like.inner : like?.kind === "table" ? like : undefined;
    const isHidden = !storage?.engine && (statement.tableFunction || (statement.like && !template));
    const stored = isHidden
      ? unknownStorage(definition)
      : defineStorage(storage, columnList, template, origin, definition);
    const columns = columnList?.columns.length
      ? declaredColumns(columnList, origin, rules)
      : resolution
        ? columnsOfQuery(resolution.query, origin)
        : copiedColumns(like, stored);
    return tableOf({ ...common, comment: common.comment ?? like?.comment }, stored, columns);
  });
  // A Distributed or Buffer table with no columns of its own takes those of the table behind it.
  const behind = declared.columns === UNKNOWN_COLUMNS && declared.behind && lookup.object(declared.behind);
  return behind ? reuse(statement, [declared, behind], () => ({ ...declared, columns: behind.columns })) : declared;
}

/** Only the MergeTree family keeps the TTLs of columns. */
function copiedColumns(like: SchemaObject | undefined, { engine }: TableStorage): Columns {
  const columns = like?.columns ?? UNKNOWN_COLUMNS;
  const all = [...columns.byName.values()];
  if (engine.isMergeTree || !all.some(({ ttl }) => ttl)) return columns;
  return toColumns(
    all.map((column) => ({ ...column, ttl: undefined })),
    columns.open,
  );
}

function tableOf(common: Common, storage: TableStorage, columns: Columns): Table {
  return { kind: "table", ...common, ...storage, columns };
}

function defineView(statement: CreateView, name: QualifiedName, step: Step, lookup: Lookup): SchemaObject {
  const { query, columnList, refresh } = statement;
  const resolution = resolveInStep(query, step, lookup);
  const rules = columnRulesOf(step);
  return reuseFrom(step.memory, [step.database, resolution, rules], (): SchemaObject => {
    const common = commonOf(statement, name, step);
    const { origin, definition } = common;
    const columns = columnsOfView(statement, resolution, origin, rules);
    if (statement.flavor === "window") return { kind: "opaque", ...common, columns: UNKNOWN_COLUMNS };
    if (statement.flavor !== "materialized") return { kind: "view", ...common, columns, query };
    const to = statement.to && referenceTo(statement.to, step.database);
    const storage = to ? undefined : defineStorage(statement.storage, columnList, undefined, origin, definition);
    const inner = storage && tableOf(common, storage, columns);
    const origins = { queryOrigin: origin, refreshOrigin: origin };
    return { kind: "materialized-view", ...common, ...origins, columns, create: statement, query, refresh, to, inner };
  });
}

function columnsOfView(
  { columnList, to, flavor }: CreateView,
  { query }: Resolution,
  origin: Origin,
  rules: ColumnRules,
): Columns {
  const writesTo = to !== undefined && flavor === "materialized";
  if (origin.statement.broken) return UNKNOWN_COLUMNS;
  if (!columnList?.columns.length) return writesTo ? new ViewColumns(query, origin) : columnsOfQuery(query, origin);
  if (!columnList.columns.some((column) => column.type)) return UNKNOWN_COLUMNS;
  const declared = declaredColumns(columnList, origin, rules);
  return writesTo ? { byName: declared.byName, open: true } : declared;
}

function defineDictionary(statement: CreateDictionary, name: QualifiedName, step: Step): SchemaObject {
  const common = commonOf(statement, name, step);
  const columns = statement.columns.flatMap((definition) => defineColumn(definition, common.origin, USUAL_RULES));
  return {
    kind: "dictionary",
    ...common,
    columns: toColumns(columns, false),
    source: dictionarySource(statement, step),
  };
}

function dictionarySource({ source }: CreateDictionary, step: Step): Reference | undefined {
  const table = source?.kind === "clickhouse" ? source.options.get("table") : undefined;
  const object = nameOrString(table);
  const host = nameOrString(source?.options.get("host")) ?? "localhost";
  if (!table || !object || !/^(localhost|127\.0\.0\.1)$/.test(host)) return undefined;
  const database = nameOrString(source!.options.get("db") ?? source!.options.get("database"));
  return referenceOf({ database, object }, step.database, { start: table.start, end: table.end });
}
