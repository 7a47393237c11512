import type { EngineKind } from "../dialect/engines";
import type { DataType } from "../dialect/types";
import type { SourceFile } from "../project/plan";
import type { Expr, Identifier, Lambda, Query, Setting } from "../syntax/query-tree";
import type { ColumnDefault, CreateView, Refresh, Statement, TableElement, TtlRule } from "../syntax/statement-tree";
import type { Location } from "../text/span";
import type { QualifiedName, Reference } from "./names";

/** Objects are immutable: a change makes a new one, so that what was worked out from the old can be told apart. */
export type SchemaObject = Table | PlainView | MaterializedView | Dictionary | OpaqueObject;

/** The statement that wrote something, and the database that its bare names mean. */
export interface Origin {
  readonly file: SourceFile;
  readonly statement: Statement;
  readonly database: string;
}

/** A node, with the file that its spans are in. */
export type Written<Node> = Node & {
  readonly file: SourceFile;
  /** The names in it that RENAME COLUMN has changed since. The node has the new ones, and the file the old. */
  readonly renamed?: readonly Identifier[];
};

interface Named {
  readonly name: QualifiedName;
  /** Its CREATE. It stays through ALTER and RENAME, so its statement identifies the object. */
  readonly origin: Origin;
  /** The name in its CREATE. */
  readonly definition: Location;
  /** `unknown` where a placeholder may hold the clause. */
  readonly cluster: { readonly name: string } | "none" | "unknown";
  readonly comment: string | undefined;
  readonly columns: Columns;
}

export interface Columns {
  /** In order. A Nested column stands as its arrays, `n.a` and `n.b`, unless `flatten_nested` was off. */
  readonly byName: ReadonlyMap<string, Column>;
  /** There may be more than these. */
  readonly open: boolean;
}

export interface Column {
  readonly name: string;
  readonly type: DataType;
  readonly default: Written<ColumnDefault> | undefined;
  readonly comment: string | undefined;
  readonly codecs: readonly Expr[] | undefined;
  /** When its value is reset. */
  readonly ttl: Written<Expr> | undefined;
  /** These two hold SQL. */
  readonly statistics?: readonly string[];
  readonly settings?: ReadonlyMap<string, string>;
  /** What gave it its type. Other statements, in other files, may have given it its name and its default. */
  readonly origin: Origin;
  readonly definition: Location;
  /** Absent where the type is not written out: it comes from a SELECT, a DEFAULT or a Nested. */
  readonly typeLocation: Location | undefined;
}

export interface Engine extends EngineKind {
  readonly name: string;
  /** Without the path and the replica of a Replicated engine. */
  readonly args: readonly Expr[];
  /** The engine's name, or the table's where the engine is left to the default. */
  readonly location: Location;
}

export interface Key {
  readonly exprs: readonly Expr[];
  /** Columns that are an element of the key by themselves. */
  readonly columns: ReadonlySet<string>;
  /** Those, and the columns inside the key's expressions. */
  readonly mentioned: ReadonlySet<string>;
  readonly location: Location | undefined;
}

export interface Table extends Named {
  readonly kind: "table";
  readonly engine: Engine;
  /** Undefined when it is not known. */
  readonly sortingKey: Key | undefined;
  readonly partitionKey: Key;
  /** Where it is written beside a sorting key. */
  readonly primaryKey?: Written<Expr>;
  readonly samplingKey?: Written<Expr>;
  readonly settings: ReadonlyMap<string, Setting>;
  /** The rules in force. */
  readonly ttl: readonly Written<TtlRule>[];
  /** Rows may have expired: it has or once had a TTL, or a placeholder may hold one. */
  readonly hasTtl: boolean;
  /** Its indexes, projections and constraints. */
  readonly elements: readonly Written<TableElement>[];
  /** The table behind a Distributed or a Buffer table. */
  readonly behind: Reference | undefined;
}

export interface PlainView extends Named {
  readonly kind: "view";
  readonly query: Query;
}

export interface MaterializedView extends Named {
  readonly kind: "materialized-view";
  readonly create: CreateView;
  readonly query: Query;
  /** The CREATE, or the last MODIFY QUERY. */
  readonly queryOrigin: Origin;
  readonly refresh: Refresh | undefined;
  readonly refreshOrigin: Origin;
  /** A view has either `to` or `inner`. */
  readonly to: Reference | undefined;
  readonly inner: Table | undefined;
}

export interface Dictionary extends Named {
  readonly kind: "dictionary";
  /** The table of this server that it loads. */
  readonly source: Reference | undefined;
}

/** It exists, but a statement that made or changed it could not be read. */
export interface OpaqueObject extends Named {
  readonly kind: "opaque";
}

export interface SqlFunction {
  readonly name: string;
  readonly definition: Location;
  readonly body: Lambda | undefined;
}

export const UNKNOWN_COLUMNS: Columns = { byName: new Map(), open: true };

export function isSameObject(a: SchemaObject | undefined, b: SchemaObject | undefined): boolean {
  return a !== undefined && a.origin.statement === b?.origin.statement;
}

/** On its rows or on a column. `hasTtl` also counts one that is gone. */
export function hasTtlNow({ ttl, columns }: Table): boolean {
  return ttl.length > 0 || [...columns.byName.values()].some((column) => column.ttl);
}

/** MATERIALIZED and ALIAS columns compute their own values. */
export function isWritable(column: Column): boolean {
  return column.default?.kind !== "materialized" && column.default?.kind !== "alias";
}

/** A column of the model, or one that a migration writes. */
type Defaulted = { readonly default?: Pick<ColumnDefault, "kind"> };

/** Whether `*` and an INSERT with no column list include it. */
export function isOrdinary(column: Defaulted): boolean {
  return column.default === undefined || column.default.kind === "default";
}

export function holdsNoValues(column: Defaulted): boolean {
  return column.default?.kind === "alias" || column.default?.kind === "ephemeral";
}
