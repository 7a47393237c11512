import { DEFAULT_NULLABLE, FLATTEN_NESTED } from "../dialect/gated";
import { makeNullable } from "../dialect/supertype";
import { typeFromNode } from "../dialect/type-names";
import { UNKNOWN } from "../dialect/types";
import type { ResolvedQuery } from "../resolve/model";
import type { Column, Columns, Origin } from "../schema/objects";
import { isOn, switchOf } from "../schema/settings";
import type { Setting } from "../syntax/query-tree";
import type { ColumnDefinition, ColumnList } from "../syntax/statement-tree";
import { contains, locate, type Span } from "../text/span";
import { settingOf, type Step } from "./steps";

/** The settings that decide what a column's definition means. */
export interface ColumnRules {
  /** A Nested column is stored as its arrays. */
  readonly flattens: boolean;
  /** A type with no NOT NULL is Nullable. */
  readonly isNullable: boolean;
}

export const AS_WRITTEN: ColumnRules = { flattens: false, isNullable: false };
export const USUAL_RULES: ColumnRules = { flattens: true, isNullable: false };
const NULLABLE_RULES: ColumnRules = { flattens: true, isNullable: true };
const WHOLE_NULLABLE_RULES: ColumnRules = { flattens: false, isNullable: true };

/** Equal rules are one object, so that what was made under them can be used again. */
export function columnRulesOf(step: Step): ColumnRules {
  const setting = settingOf(step, FLATTEN_NESTED);
  const flattens = !setting || switchOf(setting) !== false;
  if (step.statement.kind === "alter" || !isOn(settingOf(step, DEFAULT_NULLABLE)))
    return flattens ? USUAL_RULES : AS_WRITTEN;
  return flattens ? NULLABLE_RULES : WHOLE_NULLABLE_RULES;
}

/** One column, or the arrays that a Nested column is stored as. */
export function defineColumn(definition: ColumnDefinition, origin: Origin, rules: ColumnRules): Column[] {
  const { path } = origin.file;
  const declared = definition.type ? typeFromNode(definition.type) : UNKNOWN;
  const column: Column = {
    name: definition.name.text,
    type: (definition.nullable ?? rules.isNullable) ? makeNullable(declared) : declared,
    default: definition.default && { ...definition.default, file: origin.file },
    comment: definition.comment,
    codecs: definition.codecs,
    statistics: definition.statistics?.map((type) => textIn(origin, type)),
    ttl: definition.ttl && { ...definition.ttl, file: origin.file },
    settings: definition.settings && settingTexts(definition.settings, origin),
    origin,
    definition: locate(path, definition.name),
    typeLocation: definition.type && locate(path, definition.type),
  };
  return rules.flattens ? flattened(column) : [column];
}

export function settingTexts(settings: readonly Setting[], origin: Origin): Map<string, string> {
  return new Map(settings.map(({ name, value }) => [name.text, value ? textIn(origin, value) : "1"]));
}

export function textIn({ file }: Origin, { start, end }: Span): string {
  return file.text.slice(start, end);
}

export function flattened(column: Column): Column[] {
  if (column.type.kind !== "nested") return [column];
  return column.type.elements.map(({ name, type }) => ({
    ...column,
    name: `${column.name}.${name}`,
    type: { kind: "array", element: type },
    typeLocation: undefined,
  }));
}

export function declaredColumns(list: ColumnList, origin: Origin, rules: ColumnRules): Columns {
  const { holes } = origin.statement;
  // A placeholder after a column is its codec or its TTL, unless it stands on a line of its own.
  const mayAddColumns = holes.some((hole) => contains(list, hole) && standsAlone(origin.file.text, hole.start));
  const open = mayAddColumns || list.columns.some((column) => column.name.templated);
  const byName = new Map<string, Column>();
  for (const definition of list.columns) {
    if (definition.name.templated) continue;
    for (const column of defineColumn(definition, origin, rules)) byName.set(column.name, column);
  }
  return { byName, open };
}

function standsAlone(text: string, offset: number): boolean {
  return /[,(\n]\s*$/.test(text.slice(Math.max(0, offset - 200), offset));
}

export function columnsOfQuery({ outputs, complete }: ResolvedQuery, origin: Origin): Columns {
  const byName = new Map<string, Column>();
  let open = !complete;
  for (const { name, naming, type, item } of outputs) {
    open ||= name === undefined || naming === "uncertain";
    if (name === undefined) continue;
    const definition = locate(origin.file.path, item.kind === "aliased" ? item.alias : item);
    byName.set(name, plainColumn(name, type, origin, definition));
  }
  return { byName, open };
}

/** One that no column list declares. */
export function plainColumn(
  name: string,
  type: Column["type"],
  origin: Origin,
  definition: Column["definition"],
): Column {
  const clauses = { default: undefined, comment: undefined, codecs: undefined, ttl: undefined };
  return { name, type, ...clauses, origin, definition, typeLocation: undefined };
}

/** The columns of a view with TO. What a read through its name finds depends on its target too, and few do read it. */
export class ViewColumns implements Columns {
  readonly open = true;
  private known: Columns | undefined;

  constructor(
    private readonly query: ResolvedQuery,
    private readonly origin: Origin,
  ) {}

  get byName(): Columns["byName"] {
    return (this.known ??= columnsOfQuery(this.query, this.origin)).byName;
  }
}

export function toColumns(columns: Iterable<Column>, open: boolean): Columns {
  const byName = new Map<string, Column>();
  for (const column of columns) byName.set(column.name, column);
  return { byName, open };
}
