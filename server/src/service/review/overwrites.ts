import { volatilityOf } from "../../dialect/functions";
import type { Schema } from "../../graph/analyze";
import type { Step } from "../../replay/steps";
import type { Column, SchemaObject } from "../../schema/objects";
import { nameOrString, visit } from "../../syntax/nodes";
import type { AlterAction } from "../../syntax/statement-tree";
import { spellingOf } from "./terms";

/** The columns that give other values for the stored rows after an action, those computed from them included. */
export function overwrittenBy(action: AlterAction, table: SchemaObject, step: Step, schema: Schema): string[] {
  if (action.kind === "drop-column") return [action.column.text];
  return withComputed(
    action.kind === "update"
      ? action.assignments.map(({ column }) => column.text)
      : action.kind === "clear-column"
        ? [action.column.text]
        : recomputedBy(action, table, step, schema),
    table,
  );
}

/** Some columns, and the ALIAS and MATERIALIZED ones that follow from them. */
export function withComputed(columns: readonly string[], table: SchemaObject): string[] {
  const names = new Set(columns);
  for (const changed of names) {
    for (const { name, default: value } of table.columns.byName.values()) {
      if (!value?.expr || (value.kind !== "alias" && value.kind !== "materialized")) continue;
      visit(value.expr, (part) => part.kind === "name" && nameOrString(part) === changed && names.add(name));
    }
  }
  return [...names];
}

/** The columns in which MATERIALIZE COLUMN puts other values than those that are stored. */
export function recomputedBy(action: AlterAction, object: SchemaObject, step: Step, { timeline }: Schema): string[] {
  if (action.kind !== "other" || !action.materializes) return [];
  const versions = timeline.changesOf(object.name.key).filter((change) => change.step.index <= step.index);
  return action.exprs.flatMap((expr) => {
    const name = nameOrString(expr)!;
    const column = object.columns.byName.get(name);
    if (column?.default?.kind !== "materialized" || !column.default.expr) return [];
    const history = versions.map(({ after }) => after?.columns.byName.get(name));
    const sinceAdded = history.slice(history.lastIndexOf(undefined) + 1);
    let isVolatile = false;
    visit(column.default.expr, (part) => (isVolatile ||= part.kind === "call" && Boolean(volatilityOf(part.name))));
    return isVolatile || sinceAdded.some((each) => defaultOf(each!) !== defaultOf(column)) ? name : [];
  });
}

function defaultOf({ default: value }: Column): string {
  return value ? value.kind + spellingOf(value.expr, value.file) : "";
}
