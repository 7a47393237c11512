import { identifier } from "../dialect/identifiers";
import { classifyEngine, type EngineFamily, mergeTreeNameOf } from "../dialect/engines";
import { STATEMENT_SETTINGS } from "../dialect/gated";
import { quote } from "../dialect/literals";
import { printType } from "../dialect/type-printer";
import type { Schema } from "../graph/analyze";
import type { SourceFile } from "../project/plan";
import { named, referenceTo } from "../schema/names";
import type { Column, Key, Origin, Table, Written } from "../schema/objects";
import { allowancesOf, indexSettingsOf } from "../sql/allowances";
import type { Allowance, NewColumn, NewStorage, SchemaChange, Settings, Subject } from "../sql/changes";
import { presentText, textAt, textOfElement } from "../sql/edits";
import { keyTuple } from "../sql/layout";
import { writtenName } from "../sql/placeholders";
import { printTableName, settingList } from "../sql/print";
import { Refusal } from "../sql/refusal";
import { clusterClauseOf } from "../sql/subjects";
import { columnDefinitionsOf } from "../syntax/nodes";
import type { Setting } from "../syntax/query-tree";
import type { Statement } from "../syntax/statement-tree";
import type { Span } from "../text/span";
import { spellingOf } from "./queries";

/** A table as it is after all its ALTERs, or as it is wanted. Expressions are SQL. */
export interface Definition {
  readonly columns: readonly NewColumn[];
  /** Indexes, projections and constraints, each with its keyword. */
  readonly elements: readonly string[];
  readonly engine: EngineDefinition;
  readonly orderBy: readonly string[];
  readonly partitionBy?: string;
  readonly primaryKey?: string;
  readonly sampleBy?: string;
  readonly ttl?: string;
  readonly settings: Settings;
  readonly comment?: string;
  readonly allowances?: readonly Allowance[];
  /** Settings that the table does without, and that a CREATE with its indexes needs. */
  readonly indexSettings?: readonly string[];
  /** Why the files do not show all of it, as a clause. */
  readonly gap?: string;
}

export interface EngineDefinition {
  readonly name: string;
  /** The path in Keeper and the replica's name. */
  readonly replication: readonly string[];
  readonly args: readonly string[];
}

export function definitionOf(table: Table, schema: Schema): Definition {
  const origin = originOfStorage(table, schema);
  const { file, statement } = origin;
  const storage = "storage" in statement ? statement.storage : undefined;
  const text = (key: Written<Span> | undefined): string | undefined => key && textAt(key.file, key);
  const args = storage?.engine?.args.map((arg) => textAt(file, arg)) ?? [];
  const replication = args.slice(0, args.length - table.engine.args.length);
  const name = storage?.engine ? writtenName(origin, storage.engine.name).sql : table.engine.name;
  const partition = partsOfKey(table.partitionKey, table, schema);
  const cluster = clusterClauseOf(origin)?.sql ?? "";
  const settings = [...table.settings].filter(([key]) => !STATEMENT_SETTINGS.includes(key));
  const isWhole = !table.columns.open && statement.holes.every((hole) => cluster.includes(textAt(file, hole)));
  return {
    columns: Array.from(table.columns.byName.values(), (column) => columnOf(column, schema)),
    elements: table.elements.map((element) => textOfElement(element)),
    engine: { name, replication, args: args.slice(replication.length) },
    orderBy: partsOfKey(table.sortingKey, table, schema),
    partitionBy: partition.length > 0 ? keyTuple(partition) : undefined,
    primaryKey: text(table.primaryKey),
    sampleBy: text(table.samplingKey),
    ttl: table.ttl.map((rule) => presentText(rule, rule)).join(", ") || undefined,
    settings: Object.fromEntries(settings.map(([key, setting]) => [key, valueOf(setting, schema)])),
    comment: table.comment,
    allowances: allowancesOf(table, schema),
    indexSettings: indexSettingsOf(table, schema),
    gap: isWhole ? undefined : `a template decides part of ${named(table)}`,
  };
}

/** The statement with the engine, which `CREATE TABLE … AS other` takes from the other's. */
function originOfStorage({ origin }: Table, schema: Schema): Origin {
  const { statement, database } = origin;
  const step = schema.stepOf(statement);
  if (statement.kind !== "create-table" || !statement.like || statement.storage?.engine || !step) return origin;
  const like = schema.flow.find(referenceTo(statement.like, database), step.index);
  return like?.kind === "table" ? originOfStorage(like, schema) : origin;
}

/** The files that the parts of a schema's definitions are written in, by the part's node or by the file's path. */
const filesBySchema = new WeakMap<Schema, ReadonlyMap<unknown, SourceFile>>();

function fileOf(part: object | string, schema: Schema): SourceFile {
  let files = filesBySchema.get(schema);
  if (!files) filesBySchema.set(schema, (files = indexOfParts(schema)));
  return files.get(part)!;
}

function indexOfParts(schema: Schema): Map<unknown, SourceFile> {
  const files = new Map<unknown, SourceFile>();
  for (const { steps } of [schema, ...schema.lenders].reverse()) {
    for (const { file, statement } of steps) {
      files.set(file.path, file);
      for (const setting of tableSettingsOf(statement)) files.set(setting, file);
      for (const { codecs } of columnDefinitionsOf(statement)) if (codecs) files.set(codecs, file);
    }
  }
  return files;
}

function tableSettingsOf(statement: Statement): readonly Setting[] {
  if (statement.kind === "alter")
    return statement.actions.flatMap((action) => (action.kind === "modify-setting" ? action.settings : []));
  return ("storage" in statement && statement.storage?.settings) || [];
}

function partsOfKey(key: Key | undefined, { origin }: Table, schema: Schema): string[] {
  if (!key?.location) return Array.from(key?.columns ?? [], identifier);
  const file = key.location.path === origin.file.path ? origin.file : fileOf(key.location.path, schema);
  return key.exprs.map((expr) => textAt(file, expr));
}

function valueOf(setting: Setting, schema: Schema): string {
  return setting.value ? textAt(fileOf(setting, schema), setting.value) : "1";
}

export function columnOf(column: Column, schema: Schema): NewColumn {
  const { name, type, default: own, comment, codecs, statistics, ttl, settings } = column;
  const clauses = [
    comment !== undefined && `COMMENT ${quote(comment)}`,
    codecs && `CODEC(${codecs.map((codec) => textAt(fileOf(codecs, schema), codec)).join(", ")})`,
    statistics?.length && `STATISTICS(${statistics.join(", ")})`,
    ttl && `TTL ${presentText(ttl, ttl)}`,
    settings?.size && `SETTINGS (${settingList(Object.fromEntries(settings))})`,
  ];
  return {
    name,
    type,
    default: own && { kind: own.kind, sql: own.expr ? presentText(own, own.expr) : "" },
    clauses: clauses.flatMap((clause) => clause || []),
  };
}

export function familyOf({ engine }: Pick<Definition, "engine">): EngineFamily {
  return classifyEngine(engine.name, !/^\w+$/.test(engine.name)).family;
}

export function spellingOfColumn({ name, type, default: own, clauses }: NewColumn): string {
  return [name, printType(type), own?.kind, spellingOf(own?.sql), spellingOf(clauses?.join(" "))].join("\n");
}

/** The parts in which two definitions differ. */
export function differencesBetween(a: Definition, b: Definition): (keyof Definition)[] {
  const spell = (definition: Definition): Record<string, string | undefined> => ({
    columns: definition.columns.map(spellingOfColumn).sort().join("\n"),
    elements: definition.elements.map(spellingOf).sort().join("\n"),
    engine: spellingOf([definition.engine.name, ...definition.engine.args].join()),
    orderBy: spellingOf(definition.orderBy.join()),
    partitionBy: spellingOf(definition.partitionBy),
    primaryKey: spellingOf(definition.primaryKey),
    sampleBy: spellingOf(definition.sampleBy),
    ttl: spellingOf(definition.ttl),
    settings: Object.entries(definition.settings).sort().join(),
    comment: definition.comment,
  });
  const [own, other] = [spell(a), spell(b)];
  return Object.keys(own).filter((part) => own[part] !== other[part]) as (keyof Definition)[];
}

/** The subject of a statement that gives a table its `wanted` definition. */
export function becoming(subject: Subject, wanted: Definition | undefined): Subject {
  return { ...subject, allowances: [...(subject.allowances ?? []), ...(wanted?.allowances ?? [])] };
}

export function createTable(table: Subject, definition: Definition, schema: Schema): SchemaChange {
  const { columns, elements, comment } = definition;
  return { kind: "create-table", table, columns, elements, comment, storage: storageOf(table, definition, schema) };
}

export function storageOf(table: Subject, definition: Definition, schema: Schema): NewStorage {
  const { engine, orderBy, partitionBy, primaryKey, sampleBy, ttl, indexSettings = [], gap } = definition;
  if (gap) throw new Refusal(`The table has to be created again, but ${gap}.`);
  const settings = { ...definition.settings, ...Object.fromEntries(indexSettings.map((name) => [name, "1"])) };
  return {
    engine: engineFor(table, engine, schema),
    orderBy: mergeTreeNameOf(engine.name) && orderBy.map((sql) => ({ sql })),
    partitionBy,
    primaryKey,
    sampleBy,
    ttl,
    settings: Object.keys(settings).length > 0 ? settings : undefined,
  };
}

/** For rows that are kept only while a migration runs. It is replicated if `model` is. */
export function scratchStorage(table: Subject, model: Definition, schema: Schema): NewStorage {
  const { name, replication } = model.engine;
  const engine = { name: `${mergeTreeNameOf(name)?.prefix ?? ""}MergeTree`, replication, args: [] };
  return { engine: engineFor(table, engine, schema), orderBy: [] };
}

/** A table keeps its path in Keeper through EXCHANGE, so each new one needs a path that no earlier one had. */
function engineFor(table: Subject, { name, replication, args }: EngineDefinition, schema: Schema): string {
  const [path, replica] = replication;
  const own = /\w+(?=[`"]?$)/.exec(printTableName(table.name))![0];
  const unique = path?.replace(/(?:@\w+)?'$/, `@${own}_${schema.steps.length}'`);
  const all = [...(unique ? [unique, replica!] : []), ...args];
  return all.length > 0 ? `${name}(${all.join(", ")})` : name;
}
