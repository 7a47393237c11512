import type { Step, Touch } from "../replay/steps";
import { storageOf } from "../schema/lookup";
import { referenceTo } from "../schema/names";
import { isSameObject, type SchemaObject, type Table } from "../schema/objects";
import type { Expr } from "../syntax/query-tree";
import type { Statement } from "../syntax/statement-tree";
import { append } from "../text/collections";
import { NONE } from "../text/lists";
import type { Schema } from "./analyze";
import type { ViewModel } from "./model";

/** Something that a statement does to the rows of one table. */
export interface RowEvent {
  readonly step: Step;
  /**
   * `insert` brings new rows; `copy` is INSERT … SELECT, POPULATE or CREATE … AS SELECT; `attach` brings whole parts;
   * `fed` is what a view writes during an insert further up; `clear` empties the table; `edit` changes some rows.
   */
  readonly kind: "insert" | "copy" | "attach" | "fed" | "clear" | "edit";
  /** The tables that copied or attached rows come from. */
  readonly from: readonly Table[];
  /** The view that wrote fed rows. */
  readonly by?: ViewModel;
}

const eventsBySchema = new WeakMap<Schema, Map<Statement, RowEvent[]>>();

/** In order, under whatever name the table had. */
export function eventsOf(table: SchemaObject | undefined, schema: Schema): readonly RowEvent[] {
  return (table && allEvents(schema).get(table.origin.statement)) ?? NONE;
}

export function hasRowEvents(schema: Schema): boolean {
  return allEvents(schema).size > 0;
}

function allEvents(schema: Schema): ReadonlyMap<Statement, readonly RowEvent[]> {
  let events = eventsBySchema.get(schema);
  if (!events) eventsBySchema.set(schema, (events = collectEvents(schema)));
  return events;
}

/** The events after one step and before another. */
export function eventsBetween(table: SchemaObject | undefined, after: Step, before: Step, schema: Schema): RowEvent[] {
  return eventsOf(table, schema).filter(({ step }) => after.index < step.index && step.index < before.index);
}

/** `WHERE 1`, `WHERE true` or `WHERE 1 = 1`. */
export function isAlwaysTrue(where: Expr): boolean {
  if (where.kind === "literal") return /^(1|true)$/i.test(where.text);
  return where.kind === "call" && where.name === "equals" && where.args.every(isAlwaysTrue);
}

/** Whether two steps are parts of one change. Some tools take one statement a file, so a change spans a few of those. */
export function runTogether(first: Step, last: Step, { steps }: Schema): boolean {
  if (first.file === last.file) return true;
  const isAlone = ({ file, group, index }: Step): boolean =>
    group.role === "migration" && steps[index - 1]?.file !== file && steps[index + 1]?.file !== file;
  return last.index - first.index <= MOST_FILES_APART && steps.slice(first.index, last.index + 1).every(isAlone);
}

const MOST_FILES_APART = 2;

export function addsRows({ kind }: RowEvent): boolean {
  return kind !== "clear" && kind !== "edit";
}

export function loadsHistory({ kind }: RowEvent): boolean {
  return kind === "copy" || kind === "attach";
}

/** The table that holds an object's rows just before a step. */
export function storageAt(object: SchemaObject | undefined, step: Step, schema: Schema): Table | undefined {
  return storageOf(object, schema.timeline.lookupAt(step.index));
}

export function targetAt(model: ViewModel, step: Step, schema: Schema): Table | undefined {
  return storageAt(schema.flow.targetOf(model, step.index), step, schema);
}

export function sourceAt({ source }: ViewModel, step: Step, schema: Schema): Table | undefined {
  return source && storageAt(schema.flow.find(source.reference, step.index), step, schema);
}

/** Whether a view's source is one that no file ever creates, so that a program does, and inserts into it. */
export function isFedFromOutside({ source }: ViewModel, { timeline }: Schema): boolean {
  return source !== undefined && !source.object && timeline.changesOfName(source.reference).length === 0;
}

/** Whether rows can be read from the table again. */
export function keepsRows({ engine }: Table): boolean {
  return engine.isMergeTree || engine.family === "plain";
}

/** Whether the table was there before this migration or script, so that programs may be inserting into it. */
export function isInService(table: SchemaObject, step: Step, schema: Schema): boolean {
  if (table.origin.file === step.file) return false;
  if (schema.stepOf(table.origin.statement)?.group !== step.group) return true;
  // Loose files that define objects are run together, but one that acts on rows is run later, by hand.
  return step.group.role === "script" && !("head" in step.statement);
}

/** Whether rows may be arriving in a table just before a step: it is in service, and its views, if it has any, run. */
export function takesRows(table: SchemaObject, step: Step, schema: Schema, seen = new Set<Statement>()): boolean {
  if (!isInService(table, step, schema) || seen.has(table.origin.statement)) return false;
  seen.add(table.origin.statement);
  let start = step.index;
  while (schema.steps[start - 1]?.file === step.file) start--;
  if (schema.flow.feedersOf(table, start).length === 0) return true;
  return schema.flow.feedersOf(table, step.index).some((model) => {
    if (!model.source?.object) return true;
    const source = schema.flow.find(model.source.reference, step.index);
    return source !== undefined && takesRows(source, step, schema, seen);
  });
}

/** Whether the files themselves have put rows into the table before the step. */
export function isLoaded(table: SchemaObject, step: Step, schema: Schema): boolean {
  return eventsOf(table, schema).some((event) => event.step.index < step.index && addsRows(event));
}

export function mayHoldRows(table: SchemaObject, step: Step, schema: Schema): boolean {
  const last = eventsOf(table, schema).findLast((event) => event.step.index < step.index && event.kind !== "edit");
  if (last && addsRows(last)) return true;
  return last ? last.step.group !== step.group : isInService(table, step, schema);
}

/** Whether `table` was filled from `original` before the step. */
export function isCopyOf(table: Table, original: SchemaObject | undefined, step: Step, schema: Schema): boolean {
  return eventsOf(table, schema).some(
    (event) => event.step.index < step.index && event.from.some((from) => isSameObject(from, original)),
  );
}

/** The tables that have stood under the name of a view's source before the step, with the step that displaced each. */
export function formerSources({ source }: ViewModel, step: Step, schema: Schema): { table: Table; until: Step }[] {
  return (source ? schema.timeline.changesOfName(source.reference) : []).flatMap(({ step: until, before, cause }) =>
    until.index <= step.index && before?.kind === "table" && cause !== "alter" ? [{ table: before, until }] : [],
  );
}

/** The tables that a step's query reads, through views' names and Distributed tables. */
export function tablesReadBy(step: Step, schema: Schema): Table[] {
  const { statement, database, index } = step;
  if (statement.kind === "create-table" && statement.clone && statement.like) {
    const original = storageAt(schema.flow.find(referenceTo(statement.like, database), index), step, schema);
    return original ? [original] : [];
  }
  const model = schema.flow.queryOf(step) ?? schema.flow.versionBegunBy(step)?.atBirth;
  return model?.resolution.reads.flatMap((read) => read.storage ?? []) ?? [];
}

type Recorder = (object: SchemaObject | undefined, kind: RowEvent["kind"], from?: Table[], by?: ViewModel) => void;

function collectEvents(schema: Schema): Map<Statement, RowEvent[]> {
  const events = new Map<Statement, RowEvent[]>();
  for (const step of schema.steps.filter((each) => each.touches.length > 0 || fillsAtBirth(each))) {
    const record: Recorder = (object, kind, from = [], by) => {
      const table = storageAt(object, step, schema) ?? object;
      if (table) append(events, table.origin.statement, { step, kind, from, by });
    };
    if (fillsAtBirth(step)) record(step.changes[0]?.after, "copy", tablesReadBy(step, schema));
    for (const touch of step.touches) recordTouch(touch, step, schema, record);
  }
  return events;
}

/** Whether a step does more than create an empty object under a free name. */
export function isOperation(step: Step): boolean {
  const [change] = step.changes;
  return change?.cause !== "create" || change.before !== undefined || fillsAtBirth(step);
}

export function fillsAtBirth({ statement }: Step): boolean {
  if (statement.kind === "create-table") return statement.clone || (statement.query !== undefined && !statement.empty);
  return statement.kind === "create-view" && statement.populate !== undefined;
}

function recordTouch({ kind, object, action, other }: Touch, step: Step, schema: Schema, record: Recorder): void {
  if (!object) return;
  if (kind === "insert") {
    const isCopy = step.statement.kind === "insert" && step.statement.query !== undefined;
    const readsTables = isCopy && schema.flow.queryOf(step)?.resolution.reads.length !== 0;
    record(object, readsTables ? "copy" : "insert", tablesReadBy(step, schema));
    for (const model of schema.flow.cascadeOf(object, step.index))
      record(schema.flow.targetOf(model, step.index), "fed", [], model);
    return;
  }
  // TRUNCATE and mutations do not reach through a view with TO.
  if (object.kind === "materialized-view" && object.to) return;
  const where = action?.kind === "delete" ? action.where : undefined;
  if (kind === "truncate" || (where && isAlwaysTrue(where))) return record(object, "clear");
  if (kind !== "mutate") return;
  const operation = action?.kind === "partition" ? action.operation : undefined;
  const tables = (item: SchemaObject | undefined): Table[] => (item?.kind === "table" ? [item] : []);
  if (operation === "attach" || operation === "replace") record(object, "attach", tables(other));
  else if (operation !== "move" || other) record(object, "edit");
  if (operation === "move") record(other, "attach", tables(object));
}
