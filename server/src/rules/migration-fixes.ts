// Cures that are statements. Each may run while inserts go on; where one could fail an insert or spoil a value, there is none.
import { castVerdict } from "../dialect/casts";
import { printType, sameType } from "../dialect/type-names";
import type { DataType } from "../dialect/types";
import type { Schema } from "../graph/analyze";
import { linkByName } from "../graph/feeds";
import type { Link, ViewModel } from "../graph/model";
import { isInService } from "../graph/row-events";
import { onEveryReplica } from "../plan/cluster";
import { waitForInserts } from "../plan/wait";
import type { Step } from "../replay/steps";
import { END } from "../replay/timeline";
import type { Resolution } from "../resolve/model";
import { isSameObject, type Origin, type Table } from "../schema/objects";
import { alter, type Migration, noted, type SchemaChange, type Subject, type TableChange } from "../sql/changes";
import { draftOf } from "../sql/draft";
import { writtenQuery } from "../sql/placeholders";
import { attempt, Refusal } from "../sql/refusal";
import { asModifyQuery, insertChanges } from "../sql/statement-edits";
import { allowedSubjectOf } from "../sql/subjects";
import type { CreateView } from "../syntax/statement-tree";
import type { FileEdit } from "../text/edits";

/** Gives a view, as it is after the last step, another query. Bare names mean what they do in `beside`. */
export function queryMigration(
  model: ViewModel,
  subject: Subject,
  query: string,
  beside: Origin,
  schema: Schema,
): Migration | undefined {
  const { view } = model;
  const wanted = attempt(() => draftOf(query, { schema, database: beside.database }));
  const wasFailing = failsInserts(model.resolution, model);
  if (!wasFailing && !(wanted instanceof Refusal) && failsInserts(wanted.resolution, model)) return undefined;
  const modify = (text: string): SchemaChange => alter(subject, { kind: "modify-query", query: text });
  const note = `Each insert runs either the present query or this one. Stored rows stay as they are, until "chmv generate backfill ${view.name.object}" computes them again.`;
  // ClickHouse now refuses an output that the target lacks, which it once accepted.
  const isRefused = linksOf(model.resolution, model).some(({ column }) => !column);
  const canGoBack = !wasFailing && !isRefused && view.queryOrigin.database === beside.database;
  return {
    up: [...waitAfterAlters(model, schema), ...noted(model.isIncremental ? [note] : [], modify(query))],
    down: canGoBack ? [modify(writtenQuery(view.queryOrigin, view.query))] : undefined,
  };
}

function linksOf({ query }: Resolution, { target }: ViewModel): readonly Link[] {
  return target?.kind === "table" ? linkByName(query, target).links : [];
}

function failsInserts(resolution: Resolution, model: ViewModel): boolean {
  return (
    resolution.unknownColumns.length > 0 ||
    linksOf(resolution, model).some(({ column, verdict }) =>
      column
        ? verdict.outcome === "refused" || (verdict.outcome === "fails" && verdict.when === "always")
        : model.view.inner,
    )
  );
}

/**
 * An insert keeps the columns that it found when it began, so a new query must wait for those that began before an ALTER of
 * the view's tables. It goes after `last`, or else into a new migration, which a tool may run straight after the others.
 */
export function waitAfterAlters(model: ViewModel, schema: Schema, last?: Step): SchemaChange[] {
  const source = model.source?.object;
  if (!source || (last && !isInService(source, last, schema))) return [];
  const isSince = ({ index }: Step): boolean => model.step.index < index && index <= (last?.index ?? END);
  const isAltered = [source, model.target].some(
    (table) =>
      table &&
      schema.timeline.changesTo(table.name).some(({ step, action }) => action && "column" in action && isSince(step)),
  );
  return isAltered ? waitForInserts([source], schema) : [];
}

/** In place: a CREATE of a view that `model` already is becomes a MODIFY QUERY. */
export function modifyQueryInstead(
  create: CreateView,
  model: ViewModel | undefined,
  step: Step,
  schema: Schema,
): FileEdit[] {
  const [first, ...others] = asModifyQuery(create, step, schema);
  const wait = model ? waitAfterAlters(model, schema, step) : [];
  const before = wait.length > 0 ? insertChanges(step, wait, schema).text : "";
  return [{ ...first!, text: before + first!.text }, ...others];
}

export function addColumnMigration(
  table: Table,
  name: string,
  type: DataType,
  step: Step,
  schema: Schema,
): Migration | undefined {
  const present = alterable(table, schema);
  if (!present || present.columns.byName.has(name)) return undefined;
  const fronts = schema.flow.frontsOf(present).filter(({ columns }) => !columns.byName.has(name));
  // A Buffer table has to be created again to get a column.
  if (fronts.some(({ engine }) => engine.family === "buffer")) return undefined;
  const tables = [present, ...fronts];
  return {
    up: tables.map((each) => altered(each, { kind: "add-column", column: { name, type } }, step, schema)),
    down: tables.toReversed().map((each) => altered(each, { kind: "drop-column", name }, step, schema)),
  };
}

/** Only to a type that holds every stored value. A view that reads the column would compute other types from it. */
export function retypeMigration(
  table: Table,
  name: string,
  type: DataType,
  step: Step,
  schema: Schema,
): Migration | undefined {
  const present = alterable(table, schema);
  const old = present?.columns.byName.get(name)?.type;
  if (!present || !old || !holdsValuesOf(type, old)) return undefined;
  const tables = [present, ...schema.flow.frontsOf(present).filter(({ columns }) => columns.byName.has(name))];
  const isStoredAlike = sameType(valueTypeOf(old), valueTypeOf(type));
  const isRead = tables
    .flatMap((each) => schema.flow.readersOf(each))
    .flatMap(({ resolution }) => [...resolution.uses, ...resolution.selects.flatMap(({ outputs }) => outputs)])
    .some(({ value }) => value.kind === "column" && value.column.name === name);
  if ((isRead && !isStoredAlike) || tables.some(({ engine }) => engine.family === "buffer")) return undefined;
  const retyped = (to: DataType): SchemaChange[] =>
    tables.map((each) => altered(each, { kind: "modify-column", column: { name, type: to } }, step, schema));
  const cost = isStoredAlike ? [] : ["A mutation rewrites this column in every part, while inserts go on."];
  return { up: noted(cost, ...retyped(type)), down: isStoredAlike ? retyped(old) : undefined };
}

/** A negative difference that wrapped around in a UInt64 becomes itself again in an Int64. */
function holdsValuesOf(type: DataType, old: DataType): boolean {
  const [from, to] = [old, type].map((each) => printType(valueTypeOf(each)));
  return castVerdict(old, type).outcome === "fine" || (from === "UInt64" && to === "Int64");
}

function valueTypeOf(type: DataType): DataType {
  return type.kind === "simple-aggregate" ? type.inner : type;
}

/** For a setting that the table does not state, and whose default is `fallback`. */
export function settingMigration(
  table: Table,
  { name, value, fallback }: { name: string; value: string; fallback: string },
  step: Step,
  schema: Schema,
): Migration | undefined {
  const present = alterable(table, schema);
  const set = (to: string): SchemaChange[] => [
    altered(present!, { kind: "modify-setting", settings: { [name]: to } }, step, schema),
  ];
  return present && { up: set(value), down: set(fallback) };
}

/** The table after the last step, if it has a CREATE of its own and an engine that takes an ALTER. */
function alterable(table: Table, schema: Schema): Table | undefined {
  const present = schema.timeline.objectAt(table.name.key, END);
  const final = present?.kind === "table" && isSameObject(present, table) ? present : table;
  const { engine, origin } = final;
  const isFixed = engine.family === "stream" || engine.family === "buffer" || engine.name.endsWith("Log");
  const isGone = final !== present && schema.owns(table);
  return origin.statement.kind === "create-table" && !isFixed && !isGone ? final : undefined;
}

function altered(table: Table, action: TableChange, { database }: Step, schema: Schema): SchemaChange {
  const settings = table.engine.replicated && action.kind !== "modify-setting" ? onEveryReplica(table) : undefined;
  return { kind: "alter", table: allowedSubjectOf(table, database, schema), actions: [action], settings };
}
