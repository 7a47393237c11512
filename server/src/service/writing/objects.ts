import { backfillBesideView, type BackfillOptions } from "../../generate/backfill";
import { carryColumn, type CarryOptions, viewsOnTheWay } from "../../generate/carry/carry";
import { createTarget } from "../../generate/create-target";
import { draftOf, type Scene, textOf } from "../../sql/draft";
import { requireNoReaderLike } from "../../generate/existing";
import type { MaterializeOptions } from "../../generate/materialize/materialize";
import { pipelineNames } from "../../generate/names";
import { readerOf } from "../../generate/reader";
import { storable } from "../../sql/storable";
import { planChange, type Wanted } from "../../plan/change";
import { type Migration, noted, type SchemaChange } from "../../sql/changes";
import { printChanges } from "../../sql/print";
import { attempt, Refusal } from "../../sql/refusal";
import { type Period, rollUp } from "../../generate/roll-up";
import { script } from "../../sql/layout";
import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { named } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import type { TextEdit } from "../../text/edits";
import { code } from "../../text/wording";
import { undoing } from "./changes";
import type { Placement, Writing } from "./placement";
import { textOfPipeline } from "./queries";

/** The table goes before the view, which has to find it. */
export function writeTarget(model: ViewModel, schema: Schema, placement: Placement): Writing {
  const { table: create, viewEdits } = createTarget(model, schema);
  const table = printChanges([create], schema.server);
  const { origin, queryOrigin } = model.view;
  const { start } = origin.statement;
  const view = viewEdits.length > 0 ? `${textOf(queryOrigin, queryOrigin.statement, viewEdits)};` : undefined;
  const edits = [
    ...placement.editsIn(origin.file.path, [{ start, end: start, text: `${table}\n\n` }]),
    ...placement.editsIn(queryOrigin.file.path, editable(model, viewEdits)),
  ];
  return { sql: script(table, view), edits, newFiles: [] };
}

/** Whether a view has presumably written rows by now, so that its own statement can no longer be changed. */
export function isRunning({ step }: ViewModel, { snapshot }: Placement): boolean {
  return step.statement.kind !== "create-view" || snapshot.isAppliedMigration(step.file.path);
}

export function writeBackfillBesideView(
  model: ViewModel,
  schema: Schema,
  placement: Placement,
  options: BackfillOptions,
): Writing {
  const { file, statement } = model.step;
  const edits = editable(model, backfillBesideView(model, schema, options));
  const sql = textOf({ file }, { start: statement.start, end: statement.terminatorEnd ?? statement.end }, edits);
  return { sql: sql.endsWith(";") ? sql : `${sql};`, edits: placement.editsIn(file.path, edits), newFiles: [] };
}

/** A bare SELECT has no place in a migration, so there the reader is a plain view. */
export function writeReader(object: SchemaObject, schema: Schema, placement: Placement): Writing {
  const scene = sceneOf(schema);
  const query = readerOf(object, scene);
  const draft = draftOf(query, scene);
  requireNoReaderLike(draft, object);
  const last = placement.lastChangeOf([object], schema);
  if (!placement.isMigration(last.file.path)) return placement.appended(last, `${query};`);
  const { bare, target } = pipelineNames(scene, object, `${object.name.object}_merged`, undefined);
  const view: SchemaChange = {
    kind: "create-view",
    view: target,
    query: storable(query, scene),
    unlisted: draft.resolution.query.outputs,
  };
  return {
    ...placement.inNewMigration(scene, `create ${bare}`, { up: [view], down: [{ kind: "drop-view", table: target }] }),
    sql: `${query};`,
  };
}

export function writeRollUp(
  object: SchemaObject,
  schema: Schema,
  placement: Placement,
  period: Period | undefined,
  options: MaterializeOptions,
): Writing {
  const scene = sceneOf(schema);
  const pipeline = rollUp(object, scene, period, options);
  const feeders = schema.flow.routeOf(object).flatMap((table) => schema.flow.feedersOf(table).map(({ view }) => view));
  const placed = placement.after([object, ...feeders], scene, `create ${pipeline.name}`, {
    up: pipeline.setup,
    down: pipeline.undo,
  });
  return { ...placed, sql: textOfPipeline(pipeline, scene) };
}

interface Carry {
  readonly wanted: Wanted;
  readonly notes: readonly string[];
  readonly scene: Scene;
  readonly views: readonly ViewModel[];
}

export function writeCarry(source: SchemaObject, schema: Schema, placement: Placement, options: CarryOptions): Writing {
  const carry = stepsOfCarry(source, schema, options);
  const { scene, views } = carry;
  const migration = { up: carry.up, down: placement.hasMigrations(schema) ? carry.down() : undefined };
  const targets = new Set(views.flatMap(({ target }) => schema.flow.routeOf(target)));
  const writers = [...targets].flatMap((table) => schema.flow.feedersOf(table)).map(({ view }) => view);
  return placement.after([source, ...targets, ...writers], scene, `carry ${options.column}`, migration);
}

interface PlannedCarry extends Carry {
  readonly up: readonly SchemaChange[];
  /** It analyses the schema again. */
  down(): Migration["down"];
}

const carries = new WeakMap<Schema, Map<string, PlannedCarry | Refusal>>();

/** It refuses whatever `writeCarry` does, and is asked each time that the cursor moves within the column. */
export function stepsOfCarry(source: SchemaObject, schema: Schema, options: CarryOptions): PlannedCarry {
  const key = JSON.stringify({ ...options, into: options.into?.name.key, source: source.name.key });
  const known = carries.get(schema) ?? new Map<string, PlannedCarry | Refusal>();
  const plan = (): PlannedCarry => {
    const carry = planCarry(source, schema, options);
    const up = planChange(carry.wanted, carry.scene);
    if (up.length === 0) throw new Refusal(`${code(options.column)} reaches every target already.`);
    let undone: Pick<Migration, "down"> | undefined;
    const down = (): Migration["down"] => (undone ??= { down: undoing(up, carry.wanted, carry.scene) }).down;
    return { ...carry, up: noted(carry.notes, ...up), down };
  };
  const carry = known.get(key) ?? attempt(plan);
  carries.set(schema, known.set(key, carry));
  if (carry instanceof Refusal) throw carry;
  return carry;
}

export function planCarry(source: SchemaObject, schema: Schema, options: CarryOptions): Carry {
  const views = viewsOnTheWay(source, schema, options.into);
  const scene = { schema, database: views[0]?.step.database ?? schema.plan.defaultDatabase };
  return { ...carryColumn(source, scene, options), scene, views };
}

export function sceneOf(schema: Schema): Scene {
  return { schema, database: schema.plan.defaultDatabase };
}

function editable({ step: { file }, view }: ViewModel, edits: readonly TextEdit[]): readonly TextEdit[] {
  if (edits.every((edit) => file.expansion.isEditable(edit))) return edits;
  throw new Refusal(`A template writes the part of ${named(view)} that would have to change.`);
}
