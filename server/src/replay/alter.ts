import { withEnumMembers } from "../dialect/type-names";
import type { Column, Columns, Origin, SchemaObject, Table } from "../schema/objects";
import type { AlterAction, ColumnPosition } from "../syntax/statement-tree";
import { locate } from "../text/span";
import { AS_WRITTEN, type ColumnRules, defineColumn, settingTexts, textIn, toColumns } from "./columns";
import { withUsesRenamed } from "./renamed-uses";
import { reuse } from "./reuse";
import { keyOf, writtenIn } from "./storage";

/** The object after one action of an ALTER; the same object if the action changes no definition. */
export function alterObject(
  object: SchemaObject,
  action: AlterAction,
  origin: Origin,
  rules: ColumnRules,
): SchemaObject {
  return reuse(action, [object, origin.database, rules], (): SchemaObject => {
    if (action.kind === "modify-comment") return { ...object, comment: action.comment || undefined };
    if (object.kind === "table") return alterTable(object, action, origin, rules);
    if (object.kind !== "materialized-view") return object;
    if (action.kind === "modify-query") return { ...object, query: action.query, queryOrigin: origin };
    if (action.kind === "modify-refresh" && object.refresh)
      return { ...object, refresh: action.refresh, refreshOrigin: origin };
    return object;
  });
}

function alterTable(table: Table, action: AlterAction, origin: Origin, rules: ColumnRules): Table {
  switch (action.kind) {
    case "modify-order-by":
      return { ...table, sortingKey: keyOf(action.orderBy.expr, origin) };
    case "modify-sample-by":
      return { ...table, samplingKey: action.key && { ...action.key, file: origin.file } };
    case "statistics": {
      const types = action.types.map((type) => textIn(origin, type));
      const columns = Array.from(table.columns.byName.values(), (column) => {
        if (!action.columns.some(({ text }) => text === column.name)) return column;
        const kept = (action.operation === "add" && column.statistics) || [];
        return { ...column, statistics: [...new Set([...kept, ...types])] };
      });
      return { ...table, columns: toColumns(columns, table.columns.open) };
    }
    case "modify-ttl":
      return { ...table, ttl: writtenIn(origin, action.ttl.rules), hasTtl: true };
    case "remove-ttl":
      return { ...table, ttl: [] };
    case "add-element":
    case "modify-element":
    case "drop-element": {
      const { kind, name } = action.element;
      const others = table.elements.filter((old) => old.kind !== kind || old.name.text !== name.text);
      const exists = others.length < table.elements.length;
      if (exists === (action.kind === "add-element")) return table;
      const added = action.kind === "drop-element" ? [] : writtenIn(origin, [action.element]);
      return { ...table, elements: [...others, ...added] };
    }
    case "modify-setting": {
      const added = action.settings.map((setting) => [setting.name.text, setting] as const);
      return { ...table, settings: new Map([...table.settings, ...added]) };
    }
    case "reset-setting": {
      const kept = [...table.settings].filter(([name]) => !action.names.some(({ text }) => text === name));
      return { ...table, settings: new Map(kept) };
    }
    default: {
      const columns = alterColumns(table.columns, action, origin, rules);
      if (columns === table.columns) return table;
      const after = { ...table, columns };
      return action.kind === "rename-column" ? withUsesRenamed(after, action.column.text, action.to.text) : after;
    }
  }
}

function alterColumns(columns: Columns, action: AlterAction, origin: Origin, rules: ColumnRules): Columns {
  if (!("column" in action) || action.kind === "clear-column") return columns;
  const name = "templated" in action.column ? action.column : action.column.name;
  if (name.templated) return { byName: columns.byName, open: true };
  const all = [...columns.byName.values()];
  const existing = columns.byName.get(name.text);
  const replaced = (column: Column): Columns =>
    toColumns(
      all.map((old) => (old === existing ? column : old)),
      columns.open,
    );
  switch (action.kind) {
    case "add-column":
      return existing
        ? columns
        : toColumns(insert(all, defineColumn(action.column, origin, rules), action.position), columns.open);
    case "drop-column": {
      const kept = all.filter((column) => column !== existing && !column.name.startsWith(`${name.text}.`));
      return kept.length === all.length ? columns : toColumns(kept, columns.open);
    }
    case "rename-column":
      return existing
        ? replaced({ ...existing, name: action.to.text, definition: locate(origin.file.path, action.to) })
        : columns;
    case "comment-column":
      return existing ? replaced({ ...existing, comment: action.comment }) : columns;
    case "modify-column": {
      if (!existing) return columns;
      const written = defineColumn(action.column, origin, AS_WRITTEN)[0]!;
      const settings = [...(written.settings ?? existing.settings ?? []), ...settingTexts(action.sets ?? [], origin)];
      const modified: Column = {
        ...existing,
        ...(action.column.type && { type: written.type, typeLocation: written.typeLocation, origin }),
        ...(action.members && { type: withEnumMembers(existing.type, action.members), typeLocation: undefined }),
        default: written.default ?? existing.default,
        comment: written.comment ?? existing.comment,
        codecs: written.codecs ?? existing.codecs,
        ttl: written.ttl ?? existing.ttl,
        statistics: written.statistics ?? existing.statistics,
        settings: new Map(settings.filter(([key]) => !action.resets?.some(({ text }) => text === key))),
        ...(action.removes && { [action.removes]: undefined }),
      };
      if (!action.position || (action.position !== "first" && action.position.text === name.text))
        return replaced(modified);
      return toColumns(
        insert(
          all.filter((column) => column !== existing),
          [modified],
          action.position,
        ),
        columns.open,
      );
    }
  }
}

function insert(columns: readonly Column[], added: readonly Column[], position: ColumnPosition): Column[] {
  if (position === "first") return [...added, ...columns];
  const after = position
    ? columns.findLastIndex(({ name }) => name === position.text || name.startsWith(`${position.text}.`))
    : -1;
  return columns.toSpliced(after < 0 ? columns.length : after + 1, 0, ...added);
}
