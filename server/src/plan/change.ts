import { identifier } from "../dialect/identifiers";
import type { Schema } from "../graph/analyze";
import { changesDefining } from "../graph/defining-changes";
import type { ViewModel } from "../graph/model";
import { named } from "../schema/names";
import { holdsNoValues, type Table } from "../schema/objects";
import { writesColumn } from "../semantics/arrival";
import { noted, type SchemaChange, type TableChange } from "../sql/changes";
import type { Draft, Scene } from "../sql/draft";
import { attempt, Refusal } from "../sql/refusal";
import { code } from "../text/wording";
import { alterationsBetween, columnNamed, columnsFollowing, keepsOtherValues } from "./alterations";
import { onEveryReplica } from "./cluster";
import type { Days } from "./days";
import { becoming, type Definition, definitionOf, differencesBetween } from "./definition";
import { subjectIn } from "./names";
import { givesSameValues, isSameQuery, keepsTotals, spellingOf } from "./queries";
import { planRebuild, type Rebuilt } from "./rebuild";
import { keepsNoRows } from "./scope";
import { waitForInserts } from "./wait";
import { modifyQuery, presentDraft } from "./writers";

/** How a schema should differ from the present one. */
export interface Wanted {
  readonly queries: ReadonlyMap<ViewModel, Draft>;
  readonly tables: ReadonlyMap<Table, Definition>;
  /** Stored rows stay as they are, whatever the new queries would have made of them. */
  readonly isFromNow?: boolean;
  /** A table to compute again though nothing changes, in some days or in all. */
  readonly stale?: { readonly table: Table; readonly days?: Days };
  /** The user knows that sources have lost rows, though no file shows it. */
  readonly keepsHistory?: boolean;
}

export const HOW_TO_GO_ON =
  "Inserts may go on while this runs. If it stops, no row is lost, and system.query_log shows how far it got.";
const HOW_TO_RESTART = `${HOW_TO_GO_ON} Until the pause begins, run it again from the top. After that, go on from the statement that failed.`;

/** The statements that lead from the present schema to the wanted one while inserts go on. None if they are the same. */
export function planChange(wanted: Wanted, scene: Scene): SchemaChange[] {
  const { schema } = scene;
  const queries = new Map(
    [...wanted.queries].filter(([model, draft]) => !isSameQuery(presentDraft(model, scene), draft)),
  );
  const tables = new Map(
    [...wanted.tables].filter(([table, own]) => differencesBetween(definitionOf(table, schema), own).length > 0),
  );
  if (wanted.isFromNow) for (const [table, definition] of tables) requireStoredDefaults(table, definition, schema);
  const stale = staleTables({ ...wanted, queries, tables }, scene);
  const plan = (recomputed: readonly Table[]): SchemaChange[] =>
    stepsFor({ ...wanted, queries, tables }, recomputed, scene);
  const whole = attempt(() => plan(withAllBelow(stale, scene)));
  if (!(whole instanceof Refusal)) return whole;
  // New columns and keys change no total, so the tables further down can stay as they are.
  const isOnlyFiner =
    !wanted.stale && [...queries].every(([model, draft]) => keepsTotals(presentDraft(model, scene), draft));
  const part = isOnlyFiner && queries.size > 0 && !stale.some(keepsNoRows) ? attempt(() => plan(stale)) : whole;
  if (part instanceof Refusal) throw whole;
  return part;
}

/** A part from before ADD COLUMN lacks the column, and reads whatever its default is now. */
function requireStoredDefaults(table: Table, wanted: Definition, schema: Schema): void {
  const present = definitionOf(table, schema);
  if (!table.engine.isMergeTree || !alterationsBetween(present, wanted)) return;
  for (const { name, default: own } of present.columns) {
    if (
      !own ||
      holdsNoValues({ default: own }) ||
      spellingOf(own.sql) === spellingOf(columnNamed(wanted, name)?.default?.sql)
    )
      continue;
    const added = changesDefining(table, schema).findLast(
      ({ action }) => action?.kind === "add-column" && action.column.name.text === name,
    );
    if (added && !schema.steps.slice(added.step.index).some((step) => writesColumn(step, table, name)))
      throw new Refusal(
        `The rows of ${named(table)} from before ${code(name)} was added would read its new default. To keep their values, first run MATERIALIZE COLUMN ${identifier(name)} in a new migration.`,
      );
  }
}

/** The tables whose rows are not what the wanted schema would have stored. */
function staleTables({ queries, tables, stale, isFromNow }: Wanted, scene: Scene): Table[] {
  const { schema } = scene;
  const found = new Set(stale ? [stale.table] : []);
  if (isFromNow) return [...found];
  for (const [model, draft] of queries) {
    if (!model.isIncremental || givesSameValues(presentDraft(model, scene), draft)) continue;
    if (!model.storage)
      throw new Refusal(
        `No file defines the table that ${named(model.view)} writes. Add its CREATE TABLE, or use --from-now.`,
      );
    found.add(model.storage);
  }
  for (const [table, definition] of tables) {
    const isWritten = schema.flow.feedersOf(table).some(({ isIncremental }) => isIncremental);
    if (isWritten && keepsOtherValues(definitionOf(table, schema), definition)) found.add(table);
  }
  return [...found];
}

function withAllBelow(tables: readonly Table[], { schema: { flow } }: Scene): Table[] {
  const all = new Set(tables);
  for (const table of all) {
    if (table.engine.family !== "null" && keepsNoRows(table))
      throw new Refusal(
        `The rows that have reached ${named(table)}, a ${table.engine.name} table, cannot be taken back. To change only the rows to come, use --from-now.`,
      );
    for (const { view, storage } of flow.triggeredBy(table)) {
      if (!storage)
        throw new Refusal(`No file defines the table that ${named(view)} writes, which would have to be rebuilt too.`);
      all.add(storage);
    }
  }
  return [...all];
}

function stepsFor(wanted: Wanted, recomputed: readonly Table[], scene: Scene): SchemaChange[] {
  const { schema } = scene;
  const { queries, tables, stale, keepsHistory } = wanted;
  const alters: SchemaChange[] = [];
  const copied: Table[] = [];
  for (const [table, definition] of tables) {
    const isFollowing = schema.flow.routeOf(table).some((behind) => behind !== table && tables.has(behind as Table));
    if (isFollowing || (recomputed.includes(table) && !keepsNoRows(table))) continue;
    const writers = schema.flow.feedersOf(table);
    const isInner = writers.some(({ view }) => view.inner === table);
    const statements = isInner ? undefined : alterationsBetween(definitionOf(table, schema), definition);
    if (statements)
      alters.push(
        ...statements.flatMap((actions) => altered(table, actions, scene, definition)),
        ...frontAlters(table, definition, scene),
      );
    else if (writers.length > 0 && !keepsNoRows(table) && !table.behind) copied.push(table);
    else
      throw new Refusal(
        `That change of ${named(table)} takes a new table or removes values, and chmv cannot hold back the programs that insert into it. Add a column beside the old one instead.`,
      );
  }
  const needsRebuild = copied.length > 0 || recomputed.some((table) => !keepsNoRows(table));
  const rebuilt: Rebuilt | undefined = needsRebuild
    ? planRebuild({ copied, recomputed, tables, queries, days: stale?.days, keepsHistory }, scene)
    : undefined;
  const direct = lastFirst(
    [...queries.keys()].filter((model) => !rebuilt?.views.has(model)),
    scene,
  );
  const fronts = rebuilt
    ? [...copied, ...recomputed].flatMap((table) => frontAlters(table, tables.get(table), scene))
    : [];
  const sources = [...tables.keys(), ...direct.flatMap(({ source }) => source?.object ?? [])];
  const modifications = direct.map((model) => modifyQuery(model, queries.get(model)!));
  const wait = alters.length > 0 && (rebuilt || direct.length > 0) ? waitForInserts(sources, schema) : [];
  const steps = [
    ...noted(
      ["The tables come first, so that no view writes or reads a column that is not there."],
      ...alters.map((change) => ({ ...change, ifNotExists: true })),
    ),
    ...wait,
    ...noted(
      ["Each insert runs either the present query or this one. Rows that are stored stay as they are."],
      ...modifications,
    ),
  ];
  if (!rebuilt) return steps;
  return noted([HOW_TO_RESTART], ...rebuilt.checks, ...steps, ...rebuilt.steps, ...fronts);
}

function altered(table: Table, actions: readonly TableChange[], scene: Scene, wanted?: Definition): SchemaChange[] {
  const { family, name } = table.engine;
  if (family === "stream" || family === "buffer" || name.endsWith("Log"))
    throw new Refusal(`${named(table)} is a ${name} table, which has to be created again to be changed.`);
  return [
    {
      kind: "alter",
      table: becoming(subjectIn(scene, table), wanted),
      actions,
      settings: table.engine.replicated ? onEveryReplica(table) : undefined,
    },
  ];
}

/** Inserts and reads may reach a table through Distributed tables, which have columns of their own. */
function frontAlters(table: Table, wanted: Definition | undefined, scene: Scene): SchemaChange[] {
  const { schema } = scene;
  return schema.flow.frontsOf(table).flatMap((front) => {
    const actions = wanted ? columnsFollowing(definitionOf(front, schema), definitionOf(table, schema), wanted) : [];
    return actions.length > 0 ? altered(front, actions, scene) : [];
  });
}

/** Each view before those that lead to it, so that it reads a new column before any row has one. */
function lastFirst(views: readonly ViewModel[], { schema: { flow } }: Scene): ViewModel[] {
  const ordered = new Set<ViewModel>();
  const seen = new Set<ViewModel>();
  const walk = (model: ViewModel): void => {
    if (seen.has(model)) return;
    seen.add(model);
    flow.successorsOf(model).forEach(walk);
    if (views.includes(model)) ordered.add(model);
  };
  views.forEach(walk);
  return [...ordered];
}
