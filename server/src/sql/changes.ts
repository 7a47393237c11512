import type { DataType } from "../dialect/types";
import type { Version } from "../dialect/versions";

/** One statement that chmv writes. `print.ts` alone turns it into text. */
export type SchemaChange = (
  | {
      readonly kind: "create-table";
      readonly table: Subject;
      readonly storage: NewStorage;
      readonly columns: NewColumns;
      /** Indexes, projections and constraints, each with its keyword. */
      readonly elements?: readonly string[];
      readonly comment?: string;
    }
  /** With the columns, the engine and the keys that `other` has on the server. */
  | { readonly kind: "create-table-as"; readonly table: Subject; readonly other: TableName }
  | { readonly kind: "create-view"; readonly view: Subject; readonly query: string }
  /** `definition` is all that follows a plain view's name and cluster. */
  | { readonly kind: "replace-view"; readonly view: Subject; readonly definition: string }
  | ({ readonly kind: "create-materialized-view"; readonly view: Subject; readonly query: string } & ViewClauses)
  /** The actions of one ALTER take effect together. */
  | {
      readonly kind: "alter";
      readonly table: Subject;
      readonly actions: readonly TableChange[];
      readonly settings?: Settings;
    }
  /** It waits, or stops the migration with an error. It cannot be trusted to on a server before `since`. */
  | { readonly kind: "select"; readonly query: string; readonly since?: Version }
  /** It names its columns, since INSERT matches by position. */
  | {
      readonly kind: "insert-select";
      readonly table: TableName;
      readonly columns: readonly string[];
      readonly query: string;
      readonly settings?: Settings;
    }
  /** `command` is what stands between SYSTEM and the table: `SYNC REPLICA`. */
  | { readonly kind: "system"; readonly command: string; readonly table?: Subject }
  | { readonly kind: "drop-view" | "drop-table" | "truncate"; readonly table: Subject }
  /** OPTIMIZE … FINAL, which writes every part anew. */
  | { readonly kind: "optimize"; readonly table: Subject }
  | { readonly kind: "rename" | "exchange"; readonly table: Subject; readonly other: TableName }
  /** A statement that the user wrote. */
  | ({ readonly kind: "verbatim" } & Verbatim)
  | { readonly kind: "use"; readonly database: Name }
) & {
  /** Sentences for the comments above it. */
  readonly notes?: readonly string[];
  /** What it creates or adds may be there already, from a run that stopped. */
  readonly ifNotExists?: boolean;
  /** The columns that it creates without listing them. Some types need a setting. */
  readonly unlisted?: readonly { readonly type: DataType }[];
};

export type TableChange =
  | { readonly kind: "add-column" | "modify-column"; readonly column: NewColumn; readonly after?: string }
  /** It leaves the column's type alone. With no `default`, it removes a DEFAULT. */
  | { readonly kind: "modify-default"; readonly name: string; readonly default: NewColumn["default"] }
  | { readonly kind: "drop-column" | "materialize-column"; readonly name: string }
  /** `clause` is its keyword, such as TTL. */
  | { readonly kind: "remove-clause"; readonly name: string; readonly clause: string }
  | { readonly kind: "modify-statistics" | "modify-column-settings"; readonly name: string; readonly list: string }
  | { readonly kind: "rename-column"; readonly name: string; readonly to: string }
  | { readonly kind: "modify-order-by"; readonly key: readonly Name[] }
  | { readonly kind: "modify-ttl"; readonly ttl: string | undefined }
  | { readonly kind: "modify-comment"; readonly comment: string }
  | { readonly kind: "add-element"; readonly element: string }
  | { readonly kind: "drop-index" | "drop-constraint" | "materialize-index"; readonly name: string }
  | { readonly kind: "modify-setting"; readonly settings: Settings }
  | { readonly kind: "modify-query"; readonly query: string };

/** SQL that is printed as it stands, with the user's quotes and placeholders. So is every `query`. */
export interface Verbatim {
  readonly sql: string;
}

/** A string is a name, which gets quotes if it needs them. */
export type Name = string | Verbatim;

export type TableName = { readonly database?: Name; readonly object: Name } | Verbatim;

/** What a statement creates or changes, and on which nodes. */
export interface Subject {
  readonly name: TableName;
  /** The whole clause: `ON CLUSTER main`, or a placeholder that stands for one. */
  readonly cluster?: Verbatim;
  readonly allowances?: readonly Allowance[];
}

/** A setting under which an object was defined. */
export interface Allowance {
  readonly name: string;
  /** By a SET, which may have been meant for another statement. */
  readonly isOfSession: boolean;
}

export interface NewColumn {
  readonly name: string;
  readonly type: DataType;
  readonly default?: { readonly kind: "default" | "materialized" | "alias" | "ephemeral"; readonly sql: string };
  /** Its COMMENT, CODEC, STATISTICS, TTL and SETTINGS, in that order, each with its keyword. */
  readonly clauses?: readonly string[];
}

/** With a query, ClickHouse works out the columns, and stores no row. */
export type NewColumns = readonly NewColumn[] | { readonly query: string };

export interface NewStorage {
  /** With its arguments. */
  readonly engine: string;
  /** Nothing for an engine that has no keys. */
  readonly orderBy: readonly Name[] | undefined;
  readonly partitionBy?: string;
  readonly primaryKey?: string;
  readonly sampleBy?: string;
  readonly ttl?: string;
  readonly settings?: Settings;
}

export type Settings = Readonly<Record<string, string>>;

export interface ViewClauses {
  readonly refresh?: Schedule;
  /** The table after TO, or the storage of an inner one. */
  readonly target: { readonly to: TableName } | (NewStorage & { readonly columns?: readonly NewColumn[] });
}

export interface Schedule {
  readonly count: number;
  /** In upper case: `HOUR`. */
  readonly unit: string;
  readonly appends?: boolean;
  readonly skipsFirst?: boolean;
}

/** Statements that are safe to run at once, and in this order, while inserts keep coming. */
export interface Migration {
  readonly up: readonly SchemaChange[];
  /** What undoes them as safely. Nothing where that cannot be done. */
  readonly down?: readonly SchemaChange[];
}

export function alter(table: Subject, ...actions: TableChange[]): SchemaChange {
  return { kind: "alter", table, actions };
}

/** Puts notes above the first change, before its own. */
export function noted(notes: readonly string[], ...changes: SchemaChange[]): SchemaChange[] {
  return changes.map((change, index) =>
    index > 0 ? change : { ...change, notes: [...notes, ...(change.notes ?? [])] },
  );
}
