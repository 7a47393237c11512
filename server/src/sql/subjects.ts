import type { Schema } from "../graph/analyze";
import { sqlName } from "../schema/names";
import type { Origin, SchemaObject } from "../schema/objects";
import type { ObjectName } from "../syntax/query-tree";
import type { Alter, CreateTable, CreateView } from "../syntax/statement-tree";
import { allowancesOf } from "./allowances";
import type { Name, Subject, TableName, Verbatim } from "./changes";
import { textAt } from "./edits";
import { choosesWord, type Construct, constructsIn, wholeName, wholeSpan, writtenName } from "./placeholders";

/** An object as its CREATE names it, for a place where a bare name is in `database`. */
export function subjectOf(object: SchemaObject, database: string): Subject {
  return { name: tableNameOf(object, database), cluster: clusterClauseOf(object.origin) };
}

/** For a statement that alters a table, or creates one like it. */
export function allowedSubjectOf(object: SchemaObject, database: string, schema: Schema): Subject {
  return { ...subjectOf(object, database), allowances: allowancesOf(object, schema) };
}

export function tableNameOf(object: SchemaObject, database: string): TableName {
  const { name, origin } = object;
  const created = createdName(object);
  const prefix = databaseOf(object, database);
  if (created?.name.text !== name.object) {
    const bare = { ...name, hasDatabase: false, display: name.object };
    return { database: prefix, object: { sql: sqlName(bare) } };
  }
  const isWhole = created.database ? created.database.text === name.database : prefix === undefined;
  return isWhole ? writtenName(origin, created) : { database: prefix, object: writtenName(origin, created.name) };
}

/** What goes before the name of an object, or of a new one beside it. One that USE placed gets its database too. */
export function databaseOf(object: SchemaObject, database: string): Name | undefined {
  const { name, origin } = object;
  const written = createdName(object)?.database;
  if (written?.text === name.database) return writtenName(origin, written);
  if (name.hasDatabase) return name.database;
  if (name.display !== name.object) return { sql: name.database };
  return name.database === database ? undefined : name.database;
}

function createdName({ origin: { statement } }: SchemaObject): ObjectName | undefined {
  return "head" in statement ? statement.name : undefined;
}

/** A statement's ON CLUSTER with the template around it, or the placeholder that stands for one. */
export function clusterClauseOf(origin: Origin): Verbatim | undefined {
  const { file, statement } = origin;
  if ("cluster" in statement && statement.cluster)
    return {
      sql: textAt(
        file,
        wholeSpan(origin, statement.cluster, (each) => holdsOnlyCluster(each) || choosesWord(each)),
      ),
    };
  if (statement.kind !== "create-table" && statement.kind !== "create-view" && statement.kind !== "alter")
    return undefined;
  const candidates = constructsAfterName(origin, statement)
    .filter(holdsOnlyCluster)
    .map((each) => ({ sql: textAt(file, each) }));
  const unnamed = leavesOnlyCluster(statement) ? candidates.find(({ sql }) => !/refresh|uuid/i.test(sql)) : undefined;
  return candidates.find(({ sql }) => /cluster/i.test(sql)) ?? unnamed;
}

type Clustered = CreateTable | CreateView | Alter;

/** Those that follow the name with no SQL between, and before any clause that the parser has read. */
function constructsAfterName(origin: Origin, statement: Clustered): Construct[] {
  const clauses =
    statement.kind === "alter"
      ? statement.actions
      : [
          statement.columnList,
          statement.storage,
          statement.query,
          ...(statement.kind === "create-view" ? [statement.refresh, statement.to] : [statement.like]),
        ];
  const limit = Math.min(...clauses.map((clause) => clause?.start ?? Infinity));
  let offset = wholeName(origin, statement.name).end;
  return constructsIn(origin).filter(({ start, end }) => {
    const between = origin.file.text
      .slice(offset, start)
      .replace(/--.*|\/\*[^]*?\*\/|\{#[^]*?#\}|UUID\s+'[^']*'/gi, "");
    if (end <= offset || end > limit || between.trim()) return false;
    const isInName = start < offset;
    offset = end;
    return !isInName;
  });
}

/** Whether the statement is whole without the placeholder, which then can be little else. */
function leavesOnlyCluster(statement: Clustered): boolean {
  if (statement.kind === "alter") return statement.actions.length > 0;
  if (statement.kind === "create-view") return Boolean(statement.to ?? statement.storage?.engine);
  return Boolean(statement.columnList ?? ((statement.like ?? statement.query) && statement.storage?.engine));
}

function holdsOnlyCluster({ plainText }: Construct): boolean {
  return /^\s*(?:ON\s+CLUSTER\s[^(]*)?$/i.test(plainText) && !/\b(?:TO|AS|ENGINE|REFRESH)\s/i.test(plainText);
}
