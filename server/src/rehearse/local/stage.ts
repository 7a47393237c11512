import { identifier } from "../../dialect/identifiers";
import { quote } from "../../dialect/literals";
import { printType } from "../../dialect/type-names";
import { isFullyKnown } from "../../dialect/type-traits";
import { UNKNOWN } from "../../dialect/types";
import { isAtLeast, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import { changesDefining } from "../../graph/defining-changes";
import type { Change } from "../../replay/steps";
import { END } from "../../replay/timeline";
import type { Resolution } from "../../resolve/model";
import { resolve } from "../../resolve/resolve";
import { type Lookup, storageOf } from "../../schema/lookup";
import { named } from "../../schema/names";
import {
  type Column,
  type Dictionary,
  type Origin,
  type SchemaObject,
  type SqlFunction,
  type Table,
} from "../../schema/objects";
import { switchOf } from "../../schema/settings";
import type { Query } from "../../syntax/query-tree";
import { Obstacle } from "../outcome";
import type { Abilities } from "../session";
import { localExpression, localQuery, type Names } from "./localize";
import { columnListOf, definitionOf, dictionaryClauseOf, localEngineOf, STAND_IN, storageClauseOf } from "./tables";

/** Everything is made in it, so that a saved script touches nothing else. */
export const DATABASE = "chmv_rehearsal";

const SUSPICIOUS_KEY = "allow_suspicious_primary_key";

export interface LocalTable {
  readonly name: string;
  readonly object: Table | Dictionary;
  /** What has to run once its rows are in: the merges, or the loading of its dictionary. */
  readonly settle: string | undefined;
}

interface Definition {
  readonly sql: string;
  readonly object: SchemaObject | undefined;
}

/** The objects of one pipeline, made local, in the order in which they can be created. */
export class Stage implements Names {
  readonly lookup: Lookup;
  readonly definitions: Definition[] = [];
  readonly functions = new Set<string>();
  /** The tables that are only read, and so are filled before the first insert. */
  readonly sides: LocalTable[] = [];
  /** The queries of the plain views on it. */
  readonly resolutions: Resolution[] = [];
  /** Tables that the plain views on it read. */
  readonly readThroughViews = new Set<SchemaObject | undefined>();
  /** Set when something on it may not be as on a server, so that an error may be chmv's doing. */
  isApproximate = false;
  private readonly names = new Map<SchemaObject, string>();
  private readonly tables = new Map<SchemaObject, LocalTable>();
  private readonly taken = new Set<string>();

  /** `engineOf` says which tables are written to, and whether each keeps its engine. */
  constructor(
    private readonly schema: Schema,
    private readonly abilities: Abilities,
    private readonly engineOf: ReadonlyMap<Table, "own" | "lenient" | "stand-in">,
  ) {
    this.lookup = schema.timeline.lookupAt(END);
  }

  ofObject(written: SchemaObject): string {
    const object = storageOf(written, this.lookup) ?? written;
    let name = this.names.get(object);
    if (name) return name;
    this.names.set(object, (name = this.freshName(object.name.object)));
    this.isApproximate ||= !this.schema.owns(object);
    const local = name;
    explained(named(object), () => this.define(object, local));
    return name;
  }

  ofFunction(definition: SqlFunction): string {
    const name = `${DATABASE}_${definition.name.replace(/\W/g, (mark) => `_${mark.charCodeAt(0)}`)}`;
    if (this.functions.has(name)) return name;
    this.functions.add(name);
    const body = explained(`the function \`${definition.name}\``, () => {
      if (!definition.body) throw new Obstacle("does not parse");
      return localExpression(definition.body, this.schema.plan.defaultDatabase, this);
    });
    this.definitions.push({ sql: `CREATE OR REPLACE FUNCTION ${name} AS ${body}`, object: undefined });
    return name;
  }

  tableOf(table: Table): LocalTable {
    this.ofObject(table);
    return this.tables.get(table)!;
  }

  freshName(wanted: string): string {
    const plain = wanted.replace(/\W+/g, "_").slice(0, 80);
    let name = plain;
    for (let count = 2; this.taken.has(name); count++) name = `${plain}_${count}`;
    this.taken.add(name);
    return name;
  }

  /** An empty table with the columns of `table`. */
  createTable(name: string, table: Table, storage: string): string {
    const { statement } = table.origin;
    const isInferred = "query" in statement && "columnList" in statement && !statement.columnList?.columns.length;
    const columns = [...table.columns.byName.values()];
    if (!isInferred || !statement.query || (!table.columns.open && columns.every(({ type }) => isFullyKnown(type))))
      return `CREATE TABLE ${identifier(name)} ${columnListOf(table, this)}\n${storage}`;
    // The engine knows the types that chmv does not.
    const { reads, query: resolved } = this.resolve(statement.query, table.origin);
    const query = localQuery(statement.query, table.origin, reads, this);
    const then = this.schema.timeline.lookupAt(this.schema.stepOf(statement)?.index ?? END);
    // The query runs on today's tables, which may no longer suit it.
    this.isApproximate ||= reads.some(({ reference, object }) => !keepsColumns(then.object(reference), object));
    const create = `CREATE TABLE ${identifier(name)}\n${storage}\nEMPTY AS `;
    if (!this.alterationsOf(table).some(({ before, after }) => before?.columns !== after?.columns))
      return create + query;
    const isOutput = ({ name, origin }: Column): boolean =>
      origin.statement === statement && resolved.outputs.some((output) => output.name === name);
    const items = columns.map((column) => {
      if (isOutput(column)) return identifier(column.name);
      const type = definitionOf({ ...column, name: "c", default: undefined }, this).slice("c ".length);
      return `defaultValueOfTypeName(${quote(type)}) AS ${identifier(column.name)}`;
    });
    if (table.columns.open) throw new Obstacle("was altered, and has columns that these files do not show");
    const defaults = columns.flatMap((column) =>
      column.default ? `MODIFY COLUMN ${definitionOf({ ...column, type: UNKNOWN }, this)}` : [],
    );
    const alter = defaults.length > 0 ? `;\nALTER TABLE ${identifier(name)} ${defaults.join(", ")}` : "";
    return `${create}SELECT ${items.join(", ")} FROM (\n${query}\n)${alter}`;
  }

  storageClause(table: Table, isLenient: boolean, keptApart?: readonly string[]): string {
    const { version } = this.schema.server;
    return storageClauseOf(table, this, { abilities: this.abilities, version, isLenient, keptApart });
  }

  private define(object: SchemaObject, name: string): void {
    if (object.kind === "table") return this.defineTable(object, name);
    if (object.kind === "dictionary") return this.defineDictionary(object, name);
    if (object.kind === "materialized-view") throw new Obstacle("writes to a table that these files do not define");
    if (object.kind === "opaque") throw new Obstacle("is made or changed by a statement that chmv cannot read");
    const resolution = this.resolve(object.query, object.origin);
    const query = localQuery(object.query, object.origin, resolution.reads, this);
    this.resolutions.push(resolution);
    for (const { storage } of resolution.reads) this.readThroughViews.add(storage);
    this.definitions.push({ sql: `CREATE VIEW ${identifier(name)} AS\n${query}`, object });
  }

  private defineTable(table: Table, name: string): void {
    const choice = this.engineOf.get(table);
    const storage = choice === "stand-in" ? STAND_IN : this.storageClause(table, choice !== "own");
    this.isApproximate ||= !choice && !localEngineOf(table) && table.engine.family !== "plain";
    const merges = storage !== STAND_IN && table.engine.isMergeTree && table.engine.family !== "plain";
    const local = { name, object: table, settle: merges ? mergeOf(name) : undefined };
    this.tables.set(table, local);
    const create = { sql: this.createTable(name, table, storage), object: table };
    const allow = (value: number): Definition => ({ sql: `SET ${SUSPICIOUS_KEY} = ${value}`, object: undefined });
    this.definitions.push(...(choice === "own" && this.checksKeyOf(table) ? [allow(0), create, allow(1)] : [create]));
    if (!choice) this.sides.push(local);
  }

  /** Whether the server would check the types in a table's key. */
  private checksKeyOf(table: Table): boolean {
    const { schema, abilities } = this;
    const steps = [schema.stepOf(table.origin.statement), ...this.alterationsOf(table).map(({ step }) => step)];
    const settings = [table.settings, ...steps.map((step) => step?.session)].map((each) => each?.get(SUSPICIOUS_KEY));
    return (
      abilities.settings.has(SUSPICIOUS_KEY) &&
      isAtLeast(schema.server.version, SINCE.strictKeyTypes) &&
      table.origin.statement.holes.length === 0 &&
      settings.every((setting) => !setting || switchOf(setting) === false)
    );
  }

  private alterationsOf(table: Table): Change[] {
    return changesDefining(table, this.schema).filter(({ cause }) => cause === "alter");
  }

  private defineDictionary(object: Dictionary, name: string): void {
    const rows = this.freshName(`${name}_rows`);
    const columns = columnListOf(object, this);
    this.definitions.push(
      { sql: `CREATE TABLE ${identifier(rows)} ${columns}\n${STAND_IN}`, object },
      {
        sql: `CREATE DICTIONARY ${identifier(name)} ${columns}\n${dictionaryClauseOf(object, DATABASE, rows)}`,
        object,
      },
    );
    this.sides.push({ name: rows, object, settle: `SYSTEM RELOAD DICTIONARY ${identifier(name)}` });
  }

  private resolve(query: Query, { database, statement }: Origin): Resolution {
    return resolve(query, {
      lookup: this.lookup,
      database,
      holes: statement.holes,
      prefersColumnsToAliases: false,
    });
  }
}

/** Whether an object still has each column that it had, as it was. */
function keepsColumns(before: SchemaObject | undefined, after: SchemaObject | undefined): boolean {
  return [...(before?.columns.byName.values() ?? [])].every(({ name, type }) => {
    const kept = after?.columns.byName.get(name);
    return kept !== undefined && printType(kept.type) === printType(type);
  });
}

export function mergeOf(table: string): string {
  return `OPTIMIZE TABLE ${identifier(table)} FINAL`;
}

class ExplainedObstacle extends Obstacle {}

/** Obstacles are thrown without a subject, which the nearest caller that knows it puts in front. */
export function explained<T>(subject: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Obstacle) || error instanceof ExplainedObstacle) throw error;
    throw new ExplainedObstacle(`${subject} ${error.message}`);
  }
}
