import { identifier } from "../../dialect/identifiers";
import { printType, sameType, typeFromText } from "../../dialect/type-names";
import { isFullyKnown, isNumber } from "../../dialect/type-traits";
import { bareType, type DataType } from "../../dialect/types";
import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { plainColumn } from "../../replay/columns";
import { END } from "../../replay/timeline";
import type { Lookup } from "../../schema/lookup";
import { named } from "../../schema/names";
import { isSameObject, type SchemaObject, type Table } from "../../schema/objects";
import type { NewColumn } from "../../sql/changes";
import { keepsRows } from "../../graph/row-events";
import type { Wanted } from "../../plan/change";
import type { Definition } from "../../plan/definition";
import { isUnsteady } from "../../plan/obstacles";
import type { Value } from "../../resolve/model";
import { findInLineage } from "../../resolve/walk";
import { presentText } from "../../sql/edits";
import { requireKnownColumns } from "../outputs";
import { code, listOf } from "../../text/wording";
import { type Draft, draftOf, draftOfView, type Scene, textOf } from "../../sql/draft";
import { fullName } from "../names";
import { attempt, Refusal } from "../../sql/refusal";
import { storable } from "../../sql/storable";
import { summedType, withColumn } from "./alter";
import { passageThrough } from "./passage";

export interface CarryOptions {
  readonly column: string;
  /** For a column that the source does not have yet. */
  readonly type?: string;
  /** Its DEFAULT, as SQL. */
  readonly default?: string;
  readonly isFromNow?: boolean;
  /** What a view that groups does with it. */
  readonly as?: "key" | "sum";
  /** Only through the views that write this table, and those after it. */
  readonly into?: SchemaObject;
}

/** The schema in which a column of a table goes through every view after it, and what to say of that. */
export function carryColumn(
  source: SchemaObject,
  scene: Scene,
  options: CarryOptions,
): { wanted: Wanted; notes: string[] } {
  const { flow } = scene.schema;
  const { column: name, as = "key" } = options;
  if (source.kind !== "table" || source.columns.open)
    throw new Refusal(`chmv does not know the columns of ${named(source)}.`);
  const { type, value } = carriedColumn(source, options, scene);
  if (as === "sum" && !isNumber(bareType(type))) throw new Refusal(`${code(name)} is no number, so it has no sum.`);
  const cascade = inFlowOrder(source, viewsOnTheWay(source, scene.schema, options.into), scene);
  if (cascade.length === 0)
    throw new Refusal(
      `Inserts into ${named(source)} run no view${options.into ? ` that writes ${named(options.into)}` : ""}.`,
    );

  const types = new Map<SchemaObject, DataType>(flow.routeOf(source).map((table) => [table, type]));
  const others = otherFeeders(cascade, scene);
  const siblings = others.filter((model) => {
    const own = model.source?.object?.columns.byName.get(name);
    return own && sameType(own.type, type) && !model.feed?.links.some((link) => link.column?.name === name);
  });
  const changed = new Set([...cascade, ...siblings]);
  const withSubtotals = new Set<SchemaObject>();
  const tables = new Map<Table, Definition>();
  const texts = new Map<ViewModel, string>();
  // The source's old rows read as its DEFAULT, so those of the targets must come to the same.
  const isConstant =
    value !== undefined && as === "key" && value.kind === "default" && isConstantIn(value.sql, source, scene);
  const kept = isConstant ? value : undefined;
  if (!source.columns.byName.has(name)) {
    const own = lastOf(flow.routeOf(source));
    tables.set(own, withColumn(own, { name, type, default: value, as, isGrouped: false }, scene));
  }
  for (const model of changed) {
    const { target, storage } = model;
    const obstacle = whyCannotGrow(model);
    if (obstacle || !target || !storage) throw new Refusal(obstacle);
    const draft = draftOfView(model, scene.schema);
    const { edits, isGrouped } = passageThrough(draft, name, as);
    const incoming = types.get(model.source!.object!) ?? type;
    const outgoing = as === "sum" ? summedType(incoming, isGrouped, storage) : incoming;
    const isPartial = isGrouped || (as === "sum" && withSubtotals.has(model.source!.object!));
    if (isPartial) for (const table of flow.routeOf(target)) withSubtotals.add(table);
    const isFirst = !types.has(storage);
    for (const table of flow.routeOf(target)) if (!types.has(table)) types.set(table, outgoing);
    if (isFirst)
      tables.set(
        storage,
        withColumn(storage, { name, type: outgoing, default: kept, as, isGrouped: isPartial }, scene),
      );
    texts.set(model, storable(textOf(draft, draft.query, edits), draft));
  }
  const isFromNow = options.isFromNow || value === undefined || isConstant || !keepsRows(lastOf(flow.routeOf(source)));
  // `*` gives the column with no edit, but history is computed by name, and so is an inner table replaced.
  const isByName = !isFromNow || [...changed].some(({ view }) => view.inner);
  const lookup = isByName ? lookupWith(name, types, scene.schema) : undefined;
  const queries = new Map<ViewModel, Draft>();
  for (const [model, sql] of texts)
    queries.set(model, draftOf(sql, { schema: scene.schema, database: model.view.queryOrigin.database, lookup }));
  const old = isFromNow
    ? `Rows already in the targets get ${kept ? `its DEFAULT, ${kept.sql}` : "its type's default value"}.`
    : "The targets are computed again, as old rows have a value too.";
  const unchanged = others.filter((model) => !changed.has(model)).map(({ view }) => named(view));
  const notes = [
    `Carries ${code(name)} ${options.into ? `into ${named(options.into)} and on from there` : "through every view"}. ${old}`,
    ...(unchanged.length > 0 ? [`Other tables run ${listOf(unchanged)}, whose rows get the default value.`] : []),
  ];
  return { wanted: { tables, queries, isFromNow }, notes };
}

/** The schema's objects, once each of some tables has a column. */
function lookupWith(name: string, types: ReadonlyMap<SchemaObject, DataType>, { timeline }: Schema): Lookup {
  const present = timeline.lookupAt(END);
  const grown = new Map<SchemaObject | undefined, SchemaObject>();
  for (const [table, type] of types) {
    if (table.columns.byName.has(name)) continue;
    const byName = new Map(table.columns.byName).set(name, plainColumn(name, type, table.origin, table.definition));
    grown.set(table, { ...table, columns: { ...table.columns, byName } });
  }
  return {
    object: (reference) => grown.get(present.object(reference)) ?? present.object(reference),
    function: (own) => present.function(own),
  };
}

/** The views that an insert into `source` runs; with `into`, those of them that write that table or come after it. */
export function viewsOnTheWay(source: SchemaObject, { flow }: Schema, into?: SchemaObject): readonly ViewModel[] {
  if (!into) return flow.cascadeOf(source);
  const views = new Set(flow.writersOf(into).filter((model) => isRunBy(model, flow.routeOf(source))));
  for (const model of views) for (const next of flow.successorsOf(model)) views.add(next);
  return [...views];
}

function isRunBy({ source }: ViewModel, route: readonly SchemaObject[]): boolean {
  return route.some((table) => isSameObject(table, source?.object));
}

export function leavesBehind({ feed }: ViewModel, name: string): boolean {
  return feed !== undefined && !feed.links.some((link) => link.column?.name === name);
}

/** Why a view's target can take no new column. It is quick to ask. */
export function whyCannotGrow({ view, target, storage }: ViewModel): string | undefined {
  return target && storage ? undefined : `chmv does not know the table that ${named(view)} writes.`;
}

function carriedColumn(
  source: Table,
  options: CarryOptions,
  scene: Scene,
): { type: DataType; value: NewColumn["default"] } {
  const { column: name } = options;
  const [, written = options.type, inType] = /^(.*?)\s+DEFAULT\s+(.+)$/is.exec(options.type ?? "") ?? [];
  const column = source.columns.byName.get(name);
  const given = options.default ?? inType;
  if (column && given !== undefined)
    throw new Refusal(`${named(source)} has ${code(name)} already, so give no default.`);
  if (given !== undefined) valueIn(given, source, scene);
  const own = column?.default?.expr && {
    kind: column.default.kind,
    sql: presentText(column.default, column.default.expr),
  };
  if (column && written !== undefined)
    throw new Refusal(`${named(source)} has ${code(name)} already, so give no type.`);
  if (!column && written === undefined)
    throw new Refusal(`${named(source)} has no column ${code(name)}. Give its type to add it.`);
  if (column?.default?.kind === "ephemeral") throw new Refusal(`A view cannot read ${code(name)}, which is EPHEMERAL.`);
  const type = column?.type ?? typeFromText(written!);
  if (!isFullyKnown(type) || !printType(type))
    throw new Refusal(`chmv does not know the type ${written ? code(written) : `of ${code(identifier(name))}`}.`);
  if (type.kind === "state" || type.kind === "simple-aggregate")
    throw new Refusal(`${code(name)} holds partial aggregates. Carry the column that they are computed from.`);
  return { type, value: given === undefined ? own : { kind: "default", sql: given.trim() } };
}

/** It refuses anything but one expression of the table's columns. */
function valueIn(sql: string, table: Table, scene: Scene): Value {
  const query = `SELECT ${sql.trim()} FROM ${fullName(table, scene)}`;
  const draft = attempt(() => draftOf(query, scene));
  const [output] = draft instanceof Refusal ? [] : draft.resolution.query.outputs;
  if (
    draft instanceof Refusal ||
    !output ||
    output.item.kind === "aliased" ||
    textOf(draft, output.item) !== sql.trim()
  )
    throw new Refusal(`The default ${code(sql)} is not one expression.`);
  requireKnownColumns(draft);
  return output.value;
}

function isConstantIn(sql: string, table: Table, scene: Scene): boolean {
  const value = valueIn(sql, table, scene);
  return value.isConstant === true && !findInLineage(value, isUnsteady);
}

/** Each view after all those that lead to it. */
function inFlowOrder(source: SchemaObject, views: readonly ViewModel[], { schema: { flow } }: Scene): ViewModel[] {
  const finished = new Set<ViewModel>();
  const walk = (model: ViewModel, above: readonly ViewModel[]): void => {
    if (above.includes(model)) throw new Refusal(`${named(model.view)} is part of a cycle.`);
    if (finished.has(model)) return;
    for (const next of flow.successorsOf(model)) walk(next, [...above, model]);
    finished.add(model);
  };
  for (const table of flow.routeOf(source))
    for (const model of views.filter((each) => isRunBy(each, [table])).reverse()) walk(model, []);
  return [...finished].reverse();
}

function lastOf(route: readonly SchemaObject[]): Table {
  const last = route.at(-1)!;
  if (last.kind !== "table") throw new Refusal(`${named(last)} is not a table.`);
  return last;
}

/** The views that write the same tables from other sources. One whose source has the column passes it on too. */
function otherFeeders(views: readonly ViewModel[], { schema: { flow } }: Scene): ViewModel[] {
  const own = new Set(views);
  const tables = new Set(views.flatMap(({ storage }) => storage ?? []));
  return [...new Set([...tables].flatMap((table) => flow.feedersOf(table)))].filter((feeder) => !own.has(feeder));
}
