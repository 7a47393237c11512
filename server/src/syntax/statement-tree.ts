import type { Span } from "../text/span";
import type { Call, Clause, Expr, Identifier, ObjectName, Query, Setting, TypeNode } from "./query-tree";

export interface Script {
  readonly statements: readonly Statement[];
  /** Every comment, with its `--` or its brackets. */
  readonly comments: readonly Span[];
}

export type Statement = StatementBody & StatementFrame;

/** The span starts at the first keyword and stops before the semicolon. */
export interface StatementFrame extends Span {
  /** The offset after the semicolon, if there is one. */
  readonly terminatorEnd: number | undefined;
  /** Part of it did not parse, so the tree is partial and what the statement makes is unknown. */
  readonly broken: boolean;
  /** Why ClickHouse refuses it. A broken statement has none when a placeholder may be the cause. */
  readonly problems: readonly SyntaxProblem[];
  /** Placeholders that stand for whole clauses, and so have no node. */
  readonly holes: readonly Span[];
  /** The type of each cast in it. */
  readonly castTypes: readonly TypeNode[];
  /** Each setting in it, in the order written: those of its queries, of its table, and at its end. */
  readonly allSettings: readonly Setting[];
}

export interface SyntaxProblem extends Span {
  readonly message: string;
  readonly cause: "syntax" | "limit" | ForeignHabit;
}

/** Syntax of other databases that the parser reads, so that a rule can name ClickHouse's own way. */
export type ForeignHabit =
  | "refresh-materialized-view"
  | "drop-materialized-view"
  | "alter-view"
  | "with-data"
  | "with-no-data"
  | "with-options"
  | "cascade";

export type StatementBody =
  | CreateTable
  | CreateView
  | CreateDictionary
  | CreateDatabase
  | CreateFunction
  | Alter
  | Drop
  | Restore
  | Rename
  | Insert
  | QueryStatement
  | SetStatement
  | Use
  | Optimize
  | ForeignRefresh
  | Skipped
  | Unparsed;

/** `ON CLUSTER name`, keywords included. */
export interface OnCluster extends Span {
  readonly name: string;
}

export interface CreateHeader {
  /** From the first keyword to the end of the name. */
  readonly head: Span;
  readonly name: ObjectName;
  /** `UUID '…'`, after the name. */
  readonly uuid: Span | undefined;
  readonly orReplace: boolean;
  readonly ifNotExists: Span | undefined;
  readonly temporary: boolean;
  readonly cluster: OnCluster | undefined;
}

export interface ColumnDefinition extends Span {
  readonly name: Identifier;
  readonly type: TypeNode | undefined;
  /** True for `NULL`, false for `NOT NULL`. */
  readonly nullable: boolean | undefined;
  readonly default: ColumnDefault | undefined;
  readonly comment: string | undefined;
  readonly codecs: readonly Expr[] | undefined;
  readonly ttl: Expr | undefined;
  readonly statistics?: readonly Expr[];
  readonly settings?: readonly Setting[];
  readonly primaryKey: boolean;
  /** What follows EXPRESSION in a dictionary's attribute. */
  readonly expression?: Expr;
}

export interface ColumnDefault {
  readonly kind: "default" | "materialized" | "alias" | "ephemeral";
  readonly expr: Expr | undefined;
}

/** The span includes the parentheses. */
export interface ColumnList extends Span {
  readonly columns: readonly ColumnDefinition[];
  readonly elements: readonly TableElement[];
  readonly primaryKey: Clause | undefined;
}

/** The span starts at the name. */
export interface TableElement extends Span {
  readonly kind: "index" | "projection" | "constraint";
  readonly name: Identifier;
  /** What an index covers, a projection's subquery, or a constraint's condition. */
  readonly exprs: readonly Expr[];
  /** An index's, such as `bloom_filter(0.01)`. */
  readonly type: Expr | undefined;
  /** What only CREATE INDEX writes: its table, and the directions that ClickHouse ignores. */
  readonly omitted?: readonly Span[];
}

/** The span starts at TTL. */
export interface TtlClause extends Span {
  readonly rules: readonly TtlRule[];
}

export interface TtlRule extends Span {
  /** When a row expires. */
  readonly expr: Expr;
  readonly action: "delete" | "move" | "recompress" | "group-by";
  readonly where: Expr | undefined;
  readonly groupBy: readonly Expr[];
  /** What follows SET after GROUP BY. */
  readonly assignments: readonly Assignment[];
}

export interface Assignment {
  readonly column: Identifier;
  readonly value: Expr;
}

/** The span starts at the engine's name. */
export interface EngineClause extends Span {
  readonly name: Identifier;
  readonly args: readonly Expr[];
}

export interface Storage extends Span {
  readonly engine: EngineClause | undefined;
  readonly orderBy: Clause | undefined;
  readonly primaryKey: Clause | undefined;
  readonly partitionBy: Clause | undefined;
  readonly sampleBy: Clause | undefined;
  readonly uniqueKey: Clause | undefined;
  readonly ttl: TtlClause | undefined;
  readonly settings: readonly Setting[];
}

export interface CreateTable extends CreateHeader {
  readonly kind: "create-table";
  readonly columnList: ColumnList | undefined;
  readonly storage: Storage | undefined;
  /** `AS other_table`. */
  readonly like: ObjectName | undefined;
  /** `AS remote(…)`. */
  readonly tableFunction: Call | undefined;
  readonly query: Query | undefined;
  /** `EMPTY AS SELECT`: the query gives columns and no rows. */
  readonly empty: boolean;
  /** `CLONE AS other_table`: it gets that table's parts too. */
  readonly clone: boolean;
  readonly comment: string | undefined;
}

export interface CreateView extends CreateHeader {
  readonly kind: "create-view";
  readonly flavor: "plain" | "materialized" | "live" | "window";
  readonly orReplace: boolean;
  readonly refresh: Refresh | undefined;
  readonly to: ObjectName | undefined;
  readonly columnList: ColumnList | undefined;
  readonly storage: Storage | undefined;
  readonly populate: Span | undefined;
  readonly query: Query;
  readonly comment: string | undefined;
}

export interface Refresh extends Span {
  readonly mode: "every" | "after" | undefined;
  /** `EVERY 1 HOUR`, or `AFTER 5 MINUTE`. */
  readonly period: Span | undefined;
  readonly periodSeconds: number | undefined;
  /** 0 with no OFFSET. Like the period, it is undefined where a placeholder hides it. */
  readonly offsetSeconds: number | undefined;
  readonly dependsOn: readonly ObjectName[];
  readonly append: Span | undefined;
  /** After APPEND: each refresh reads only the rows that its source has gained. */
  readonly incremental: Span | undefined;
}

export interface CreateDictionary extends CreateHeader {
  readonly kind: "create-dictionary";
  readonly columns: readonly ColumnDefinition[];
  readonly primaryKey: readonly Expr[];
  /** In upper case, such as `HASHED`. */
  readonly layout: string | undefined;
  /** The attributes of `RANGE(MIN a MAX b)`. */
  readonly range: readonly Expr[];
  /** `SOURCE(CLICKHOUSE(TABLE 't'))` has the kind `clickhouse` and the option `table`. */
  readonly source: { readonly kind: string; readonly options: ReadonlyMap<string, Expr> } | undefined;
  readonly comment: string | undefined;
}

export interface CreateDatabase extends CreateHeader {
  readonly kind: "create-database";
  readonly engine: EngineClause | undefined;
}

export interface CreateFunction extends CreateHeader {
  readonly kind: "create-function";
  readonly body: Expr;
}

/** ALTER TABLE, and what is one by another name: DELETE, UPDATE, CREATE INDEX and DROP INDEX. */
export interface Alter {
  readonly kind: "alter";
  readonly name: ObjectName;
  readonly cluster: OnCluster | undefined;
  readonly actions: readonly AlterAction[];
}

export type AlterAction = AlterActionBody & Span;

export type ColumnPosition = "first" | Identifier | undefined;

export type AlterActionBody =
  | { readonly kind: "add-column"; readonly column: ColumnDefinition; readonly position: ColumnPosition }
  | {
      readonly kind: "modify-column";
      readonly column: ColumnDefinition;
      readonly position: ColumnPosition;
      readonly removes: "default" | "comment" | "codecs" | "ttl" | "settings" | undefined;
      /** After MODIFY SETTING and RESET SETTING, which leave the column's other settings. */
      readonly sets?: readonly Setting[];
      readonly resets?: readonly Identifier[];
      /** After ADD ENUM VALUES. */
      readonly members?: readonly Expr[];
    }
  | { readonly kind: "drop-column"; readonly column: Identifier }
  | { readonly kind: "rename-column"; readonly column: Identifier; readonly to: Identifier }
  | { readonly kind: "comment-column"; readonly column: Identifier; readonly comment: string }
  | { readonly kind: "modify-order-by"; readonly orderBy: Clause }
  /** REMOVE SAMPLE BY has no key. */
  | { readonly kind: "modify-sample-by"; readonly key: Expr | undefined }
  | { readonly kind: "modify-comment"; readonly comment: string }
  | {
      readonly kind: "statistics";
      readonly operation: "add" | "modify" | "drop";
      readonly columns: readonly Identifier[];
      readonly types: readonly Expr[];
    }
  | { readonly kind: "modify-ttl"; readonly ttl: TtlClause }
  | { readonly kind: "remove-ttl" }
  | { readonly kind: "add-element" | "modify-element"; readonly element: TableElement }
  | { readonly kind: "drop-element"; readonly element: Pick<TableElement, "kind" | "name"> }
  | { readonly kind: "modify-setting"; readonly settings: readonly Setting[] }
  | { readonly kind: "reset-setting"; readonly names: readonly Identifier[] }
  | { readonly kind: "modify-query"; readonly keywords: Span; readonly query: Query }
  | { readonly kind: "modify-refresh"; readonly refresh: Refresh }
  | { readonly kind: "delete"; readonly where: Expr }
  | { readonly kind: "update"; readonly assignments: readonly Assignment[]; readonly where: Expr }
  | { readonly kind: "clear-column"; readonly column: Identifier }
  | {
      readonly kind: "partition";
      readonly operation: "drop" | "detach" | "attach" | "replace" | "move";
      /** The table after FROM or TO TABLE. */
      readonly other: ObjectName | undefined;
    }
  /** Freezing and the like, which change no definition. `exprs` holds the columns that it names. */
  | { readonly kind: "other"; readonly exprs: readonly Expr[]; readonly materializes?: boolean };

export type ObjectKeyword = "table" | "view" | "dictionary" | "database" | "function";

export interface Drop {
  readonly kind: "drop";
  readonly verb: "drop" | "detach" | "truncate";
  readonly object: ObjectKeyword;
  readonly names: readonly ObjectName[];
  readonly permanently: boolean;
  readonly cluster: OnCluster | undefined;
}

/** ATTACH without a definition, and UNDROP. */
export interface Restore {
  readonly kind: "restore";
  readonly object: ObjectKeyword;
  readonly name: ObjectName;
}

export interface Rename {
  readonly kind: "rename";
  readonly exchange: boolean;
  readonly object: ObjectKeyword;
  readonly pairs: readonly { readonly from: ObjectName; readonly to: ObjectName }[];
  readonly cluster: OnCluster | undefined;
}

export interface Insert {
  readonly kind: "insert";
  /** Absent for INSERT INTO FUNCTION. */
  readonly table: ObjectName | undefined;
  readonly columns: readonly Expr[] | undefined;
  readonly settings: readonly Setting[];
  readonly query: Query | undefined;
  /** How many rows follow VALUES. */
  readonly rowCount: number | undefined;
}

export interface QueryStatement {
  readonly kind: "query";
  readonly query: Query;
  /** The name after FORMAT. */
  readonly format: string | undefined;
}

/** SET, and the SETTINGS of a user, a role or a settings profile. */
export interface SetStatement {
  readonly kind: "set";
  readonly scope: "session" | "profile";
  readonly settings: readonly Setting[];
}

export interface Use {
  readonly kind: "use";
  readonly database: Identifier;
}

export interface Optimize {
  readonly kind: "optimize";
  readonly name: ObjectName;
  readonly deduplicateBy: readonly Expr[];
}

/** PostgreSQL's REFRESH MATERIALIZED VIEW. */
export interface ForeignRefresh {
  readonly kind: "foreign-refresh";
  readonly name: ObjectName;
}

/** GRANT, SYSTEM, BACKUP and others that cannot affect a view. */
export interface Skipped {
  readonly kind: "skipped";
}

export interface Unparsed {
  readonly kind: "unparsed";
  /** The objects that it was creating or changing, as far as it was read. */
  readonly subjects: readonly ObjectName[];
  /** The new name in PostgreSQL's ALTER VIEW … RENAME TO. */
  readonly renamesTo?: ObjectName;
}
