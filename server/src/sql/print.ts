import { identifier, losesQuotes } from "../dialect/identifiers";
import { quote } from "../dialect/literals";
import { printType } from "../dialect/type-printer";
import type { Version } from "../dialect/versions";
import { code } from "../text/wording";
import type {
  Name,
  NewColumn,
  NewStorage,
  SchemaChange,
  Settings,
  Subject,
  TableChange,
  TableName,
  ViewClauses,
} from "./changes";
import { comment, indentedList, keyTuple } from "./layout";
import { Refusal } from "./refusal";
import { keepingNested, settingsNeededBy, withVersionNeeds } from "./requirements";
import { type Restatement, viewDatabaseChecks } from "./view-database";

export interface PrintOptions {
  /** The server that will run the SQL. */
  readonly version: Version | undefined;
  readonly isLowerCase?: boolean;
  /** Changes that are printed apart, and run first. */
  readonly follows?: readonly SchemaChange[];
}

/** Statements under their notes. It refuses what the server cannot run, and first sets what the server needs set. */
export function printChanges(changes: readonly SchemaChange[], options: PrintOptions): string {
  const printer = new Printer(options);
  const firstEffect = changes.findIndex(({ kind }) => kind !== "use" && kind !== "select");
  const checked = changes.toSpliced(firstEffect, 0, ...viewDatabaseChecks(changes.flatMap(restatementsIn)));
  const statements = [
    ...settingsNeededBy(changes, options.version).map(({ name, why }) => `${comment(why)}\n${printer.set(name)};`),
    ...withVersionNeeds(checked, options.version, options.follows).map((change) =>
      [...(change.notes ?? []).map(comment), `${printer.change(keepingNested(change))};`].join("\n"),
    ),
  ];
  // Statements of one line stand together, under the notes of the first.
  const isShort = (statement: string): boolean => !statement.replace(/^(?:--.*\n)*/, "").includes("\n");
  const gapBefore = (index: number): string =>
    isShort(statements[index - 1]!) && !statements[index]!.includes("\n") ? "\n" : "\n\n";
  return statements.map((statement, index) => (index > 0 ? gapBefore(index) : "") + statement).join("");
}

function restatementsIn(change: SchemaChange): Restatement[] {
  if (change.kind !== "alter") return [];
  const view = printTableName(change.table.name);
  return change.actions.flatMap((action) => (action.kind === "modify-query" ? { view, query: action.query } : []));
}

export function printTableName(name: TableName): string {
  if ("sql" in name) return name.sql;
  return (name.database === undefined ? "" : `${printName(name.database)}.`) + printName(name.object);
}

function printName(name: Name): string {
  return typeof name === "string" ? identifier(name) : name.sql;
}

class Printer {
  constructor(private readonly options: PrintOptions) {}

  change(change: SchemaChange): string {
    const { sql } = this;
    const ifNew = change.ifNotExists ? sql`IF NOT EXISTS ` : "";
    switch (change.kind) {
      case "create-table": {
        const { table, columns, storage } = change;
        if ("query" in columns)
          return sql`CREATE TABLE ${subject(table)}\n${this.storage(storage)}\nEMPTY AS\n${columns.query}`;
        const remark = change.comment === undefined ? "" : sql`\nCOMMENT ${quote(change.comment)}`;
        return sql`CREATE TABLE ${ifNew}${subject(table)}${this.columns(columns, change.elements)}\n${this.storage(storage)}${remark}`;
      }
      case "create-table-as":
        return sql`CREATE TABLE ${subject(change.table)} AS ${printTableName(change.other)}`;
      case "system":
        if (!change.table) return sql`SYSTEM ${this.keyword(change.command)}`;
        return sql`SYSTEM ${this.keyword(change.command)} ${change.table.cluster ? `${change.table.cluster.sql} ` : ""}${printTableName(change.table.name)}`;
      case "create-view":
        return sql`CREATE VIEW ${subject(change.view)} AS\n${change.query}`;
      case "replace-view":
        return sql`CREATE OR REPLACE VIEW ${subject(change.view)} ${change.definition}`;
      case "create-materialized-view":
        return sql`CREATE MATERIALIZED VIEW ${ifNew}${subject(change.view)}${this.viewClauses(change)}AS\n${change.query}`;
      case "alter": {
        const actions = change.actions.map((each) => this.action(each, ifNew)).join(", ");
        const settings = change.settings ? sql` SETTINGS ${settingList(change.settings)}` : "";
        return sql`ALTER TABLE ${subject(change.table)} ${actions}${settings}`;
      }
      case "select":
        return change.query;
      case "insert-select": {
        const settings = change.settings ? sql`\nSETTINGS ${settingList(change.settings)}` : "";
        return sql`INSERT INTO ${printTableName(change.table)} (${change.columns.map(identifier).join(", ")})${settings}\n${change.query}`;
      }
      case "drop-view":
        return sql`DROP VIEW IF EXISTS ${subject(change.table)}`;
      case "drop-table":
        return sql`DROP TABLE IF EXISTS ${subject(change.table)}`;
      case "truncate":
        return sql`TRUNCATE TABLE ${subject(change.table)}`;
      case "optimize":
        return sql`OPTIMIZE TABLE ${subject(change.table)} FINAL`;
      case "rename":
        return sql`RENAME TABLE ${printTableName(change.table.name)} TO ${subject({ ...change.table, name: change.other })}`;
      case "exchange":
        return sql`EXCHANGE TABLES ${printTableName(change.table.name)} AND ${subject({ ...change.table, name: change.other })}`;
      case "verbatim":
        return change.sql;
      case "use":
        return sql`USE ${printName(change.database)}`;
    }
  }

  set(setting: string): string {
    return this.sql`SET ${setting} = 1`;
  }

  private action(action: TableChange, ifNew: string): string {
    const { sql } = this;
    switch (action.kind) {
      case "add-column":
        return sql`ADD COLUMN ${ifNew}${this.column(action.column)}${this.position(action.after)}`;
      case "modify-column":
        return sql`MODIFY COLUMN ${this.column(action.column)}${this.position(action.after)}`;
      case "modify-default": {
        const { name, default: value } = action;
        const clause = value ? `${this.keyword(value.kind.toUpperCase())} ${value.sql}` : sql`REMOVE DEFAULT`;
        return sql`MODIFY COLUMN ${identifier(name)} ${clause}`;
      }
      case "remove-clause":
        return action.clause === "STATISTICS"
          ? sql`DROP STATISTICS ${identifier(action.name)}`
          : sql`MODIFY COLUMN ${identifier(action.name)} REMOVE ${this.keyword(action.clause)}`;
      case "modify-statistics":
        return sql`MODIFY STATISTICS ${identifier(action.name)} TYPE ${action.list}`;
      case "modify-column-settings":
        return sql`MODIFY COLUMN ${identifier(action.name)} MODIFY SETTING ${action.list}`;
      case "drop-column":
        return sql`DROP COLUMN ${identifier(action.name)}`;
      case "materialize-column":
        return sql`MATERIALIZE COLUMN ${identifier(action.name)}`;
      case "rename-column":
        return sql`RENAME COLUMN ${identifier(action.name)} TO ${identifier(action.to)}`;
      case "modify-order-by":
        return sql`MODIFY ORDER BY ${sortingKey(action.key)}`;
      case "modify-comment":
        return sql`MODIFY COMMENT ${quote(action.comment)}`;
      case "modify-ttl":
        return action.ttl === undefined ? sql`REMOVE TTL` : sql`MODIFY TTL ${action.ttl}`;
      case "drop-index":
        return sql`DROP INDEX ${identifier(action.name)}`;
      case "drop-constraint":
        return sql`DROP CONSTRAINT ${identifier(action.name)}`;
      case "materialize-index":
        return sql`MATERIALIZE INDEX ${identifier(action.name)}`;
      case "add-element":
        return sql`ADD ${action.element.replace(" ", ` ${ifNew}`)}`;
      case "modify-setting":
        return sql`MODIFY SETTING ${settingList(action.settings)}`;
      case "modify-query":
        return sql`MODIFY QUERY\n${action.query}`;
    }
  }

  /** All that stands between a view's name and AS, with the blanks around it. */
  private viewClauses({ refresh, target }: ViewClauses): string {
    const { sql } = this;
    const every = refresh && sql`\nREFRESH EVERY ${String(refresh.count)} ${this.keyword(refresh.unit)}`;
    return [
      every,
      refresh?.appends && sql` APPEND`,
      "to" in target
        ? sql` TO ${printTableName(target.to)} `
        : `${target.columns ? this.columns(target.columns) : ""}\n${this.storage(target)}\n`,
      refresh?.skipsFirst && sql`EMPTY `,
    ]
      .filter(Boolean)
      .join("");
  }

  private storage({ engine, orderBy, partitionBy, primaryKey, sampleBy, ttl, settings }: NewStorage): string {
    const { sql } = this;
    return [
      sql`ENGINE = ${engine}`,
      partitionBy && sql`PARTITION BY ${partitionBy}`,
      primaryKey && sql`PRIMARY KEY ${primaryKey}`,
      orderBy && sql`ORDER BY ${sortingKey(orderBy)}`,
      sampleBy && sql`SAMPLE BY ${sampleBy}`,
      ttl && sql`TTL ${ttl}`,
      settings && sql`SETTINGS ${settingList(settings)}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  private columns(columns: readonly NewColumn[], elements: readonly string[] = []): string {
    return `\n(\n${indentedList([...columns.map((column) => this.column(column)), ...elements])}\n)`;
  }

  private column({ name, type, default: value, clauses = [] }: NewColumn): string {
    const text = printType(type);
    if (!text) throw new Refusal(`chmv does not know the type of ${code(name)}.`);
    return `${identifier(name)} ${text}${value ? ` ${this.keyword(value.kind.toUpperCase())} ${value.sql}`.trimEnd() : ""}${clauses.map((clause) => ` ${clause}`).join("")}`;
  }

  private position(after: string | undefined): string {
    return after === undefined ? "" : this.sql` AFTER ${identifier(after)}`;
  }

  private keyword(words: string): string {
    return this.options.isLowerCase ? words.toLowerCase() : words;
  }

  /** The template's own words are keywords; what is put into it keeps its letter case. */
  private readonly sql = (words: TemplateStringsArray, ...parts: string[]): string =>
    words.map((each, index) => this.keyword(each) + (parts[index] ?? "")).join("");
}

function subject({ name, cluster }: Subject): string {
  return printTableName(name) + (cluster ? ` ${cluster.sql}` : "");
}

function sortingKey(parts: readonly Name[]): string {
  const lost = parts.find((part): part is string => typeof part === "string" && losesQuotes(part, ""));
  if (lost)
    throw new Refusal(
      `ClickHouse would store the key ${code(lost)} without quotes, and then not load the table. Give it another name.`,
    );
  return keyTuple(parts.map(printName));
}

export function settingList(settings: Settings): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}
