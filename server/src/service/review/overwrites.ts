import { volatilityOf } from "../../dialect/functions";
import type { Schema } from "../../graph/analyze";
import { addsRows, eventsOf } from "../../graph/row-events";
import type { Step } from "../../replay/steps";
import { underlying } from "../../resolve/walk";
import { type Column, isSameObject, type SchemaObject } from "../../schema/objects";
import { nameOrString, visit } from "../../syntax/nodes";
import type { AlterAction } from "../../syntax/statement-tree";
import type { Comparison } from "./comparison";
import { tableOf } from "./definitions";
import type { Pair } from "./pairs";
import { alterationsOf } from "./side";
import { spellingOf } from "./terms";

/** What the steps do to the values that a table has stored, which no comparison of definitions shows. */
export interface Overwrite {
  readonly columns: ReadonlySet<string>;
  /** It is truncated or replaced, and nothing fills it again. */
  readonly isEmptied: boolean;
}

export function overwriteOf({ before, after }: Pair, comparison: Comparison): Overwrite {
  const { steps } = comparison;
  const [old, table] = [tableOf(before?.object), tableOf(after?.object)];
  if (!old || !table || !table.engine.isMergeTree || !comparison.covers(after!.schema))
    return { columns: new Set(), isEmptied: false };
  const { schema } = after!;
  const isNew = ({ step }: { readonly step: Step }): boolean => steps.added.has(step) && step.group.role !== "model";
  const events = eventsOf(table, schema).filter(isNew);
  const altered = alterationsOf(after!, steps.added).flatMap(({ step, action, object }) => {
    if (action.kind === "update") return action.assignments.map(({ column }) => column.text);
    if (action.kind === "clear-column" || action.kind === "drop-column") return action.column.text;
    return recomputedBy(action, object, step, schema);
  });
  const birth = schema.stepOf(table.origin.statement);
  const isReplaced =
    birth?.group.role === "migration" && steps.added.has(birth) && !steps.editedMigrations.has(birth.file.path);
  const ofCopies = isReplaced ? events.flatMap(({ step }) => transformedBy(step, old, schema)) : [];
  const last = events.findLast(({ kind }) => kind !== "edit");
  const names = [...altered, ...ofCopies];
  return {
    columns: new Set(names.filter((name) => old.columns.byName.has(name) && table.columns.byName.has(name))),
    isEmptied:
      (last ? !addsRows(last) : isReplaced) && schema.flow.writersOf(after!.object).every((it) => it.isIncremental),
  };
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

/** The columns that a copy of the earlier table does not hand on as they were. */
function transformedBy(step: Step, old: SchemaObject, { flow, timeline }: Schema): string[] {
  const { feed, resolution } = flow.queryOf(step) ?? {};
  const isOld = (object: SchemaObject | undefined): boolean =>
    object !== undefined && timeline.changesOf(old.name.key).some(({ before }) => isSameObject(before, object));
  if (!feed || !resolution?.reads.some(({ object }) => isOld(object) && !isSameObject(object, feed.target))) return [];
  return feed.links.flatMap(({ output, column }) => {
    const value = underlying(output.value);
    return value.kind === "column" && value.column.name === column!.name ? [] : column!.name;
  });
}
