import type { Schema } from "../graph/analyze";
import type { ViewModel } from "../graph/model";
import { END } from "../replay/timeline";
import { named, referenceTo } from "../schema/names";
import { holdsNoValues, isSameObject, type SchemaObject } from "../schema/objects";
import { alter, type Migration, noted, type SchemaChange } from "../sql/changes";
import type { Scene } from "../sql/draft";
import { textOfElement } from "../sql/edits";
import { printTableName } from "../sql/print";
import { Refusal } from "../sql/refusal";
import { allowedSubjectOf, databaseOf, subjectOf } from "../sql/subjects";
import { code, listOf } from "../text/wording";
import { idling, WHY_IDLE } from "./idle-query";
import { copyOf, insertOf } from "./queries";
import { dictionariesLoading, viewsReading } from "./readers";
import { waitForInserts } from "./wait";

export interface Retirement {
  /** Retire the views too that would get no more rows, or wait for ever. */
  readonly isWithDownstream?: boolean;
  /** Drop each retired view's target, and with it the history. */
  readonly dropsTarget?: boolean;
  /** Go ahead although a Null table is left with no view. */
  readonly discardsRows?: boolean;
  /** The project's other schemas, whose views may use the targets. */
  readonly neighbours?: readonly Schema[];
}

/** It has no way back: a view that is created again lacks the rows that came meanwhile. */
export function retire(model: ViewModel, options: Retirement, scene: Scene): Migration {
  const schemas = [scene.schema, ...(options.neighbours ?? [])];
  const retired = viewsRetiredWith(model, schemas);
  if (retired.length > 1 && !options.isWithDownstream)
    throw new Refusal(
      `${listOf(
        retired.slice(1).map(({ view }) => named(view)),
        8,
      )} would get no more rows or refreshes without ${named(model.view)}. Give --downstream to retire them too, or first give them another source or take it out of their DEPENDS ON.`,
    );
  for (const each of retired) {
    const obstacle = whyViewStays(each, retired, options, schemas);
    if (obstacle) throw new Refusal(obstacle);
  }
  const targets = options.dropsTarget ? retired.flatMap(({ view, target }) => (view.to && target) || []) : [];
  const drops = [...new Set(targets)].map((table): SchemaChange => ({
    kind: "drop-table",
    table: subjectOf(table, scene.database),
  }));
  return {
    up: [
      ...retired.flatMap((each) => noted(notesOn(each, retired, options, schemas), ...removal(each, options, scene))),
      ...noted(["This erases the history, and cannot be undone."], ...drops),
    ],
  };
}

/** `model`, then each view that would starve, after those that feed it. So rows on their way reach the last target. */
export function viewsRetiredWith(model: ViewModel, schemas: readonly Schema[]): ViewModel[] {
  const retired = new Map([[model.view.origin.statement, model]]);
  const isRetired = ({ view }: ViewModel): boolean => retired.has(view.origin.statement);
  const isStarved = ({ source }: ViewModel): boolean =>
    schemas.every(({ flow }) => flow.feedersOf(source!.object!).every(isRetired));
  const refreshable = schemas.map(({ views }) =>
    views.filter(({ lifetime, view }) => lifetime === "current" && view.refresh),
  );
  for (const each of retired.values()) {
    for (const [index, { flow }] of schemas.entries()) {
      const waits = ({ view }: ViewModel): boolean =>
        view.refresh!.dependsOn.some((name) =>
          isSameObject(flow.find(referenceTo(name, view.refreshOrigin.database), END), each.view),
        );
      for (const next of [...flow.successorsOf(each).filter(isStarved), ...refreshable[index]!.filter(waits)])
        if (!isRetired(next)) retired.set(next.view.origin.statement, next);
    }
  }
  return [...retired.values()];
}

function whyViewStays(
  model: ViewModel,
  retired: readonly ViewModel[],
  { dropsTarget, discardsRows }: Retirement,
  schemas: readonly Schema[],
): string | undefined {
  const { view, target, source, step } = model;
  if (step.group.role === "model") return `${named(view)} is a dbt model, whose statements dbt writes.`;
  if (!schemas[0]!.owns(view))
    return `Other files define ${named(view)}, which would get no more rows. Retire it first.`;
  if (!discardsRows && leavesWithNoView(model, retired, schemas) === "null")
    return `${named(view)} is the last view of the Null table ${named(source!.object!)}, so every row inserted there would be lost without an error. Stop its writers first, and then give --discard.`;
  const keepsName = view.inner !== undefined && !dropsTarget;
  // The name of a view with an inner table is missing between two statements, which only an insert would mind.
  const users = usersOf(view, retired, schemas).filter(
    (user) => !keepsName || (user.kind === "materialized-view" && !user.refresh),
  );
  if (users.length > 0)
    return `${listOf(users.map(named))} would fail without the name ${named(view)}. ${view.to ? `Have them read ${code(view.to.display)}` : "Change or drop them"} first.`;
  if (keepsName && (typeof view.cluster === "object" || view.inner.engine.replicated !== false))
    return `The rows of ${named(view)} are in its inner table, on several servers, and one migration cannot copy them all. Copy them into a table first, and then give --drop-target.`;
  if (keepsName && view.inner.engine.name === "Set")
    return `The rows of ${named(view)} are in a Set table, which cannot be read, and so not copied. Give --drop-target to erase them.`;
  if (keepsName && view.inner.columns.open)
    return `chmv does not know the columns of the inner table of ${named(view)}, so it cannot keep its rows. Copy them into a table first, and then give --drop-target.`;
  if (!dropsTarget || !view.to) return undefined;
  if (target?.kind !== "table") return `The files define no table ${code(view.to.display)}. Leave out --drop-target.`;
  if (target.behind)
    return `${named(target)} only hands rows on to ${code(target.behind.display)}. Leave out --drop-target, and drop both afterwards.`;
  const others = usersOf(target, retired, schemas);
  if (others.length > 0)
    return `${named(target)} is also used by ${listOf(others.map(named))}. Leave out --drop-target, or change or drop them first.`;
  return undefined;
}

/** What reads or writes an object, and stays. */
function usersOf(object: SchemaObject, retired: readonly ViewModel[], schemas: readonly Schema[]): SchemaObject[] {
  const users = schemas.flatMap((schema) => [
    ...[...viewsReading([object], schema, END), ...schema.flow.writersOf(object)].map(({ view }) => view),
    ...dictionariesLoading([object], schema, END),
    ...schema.flow.frontsOf(object),
  ]);
  return [...new Set(users)].filter((user) => !isAmong(user, retired));
}

/** The engine family of a source that goes on getting rows, and is left with no view. */
function leavesWithNoView(
  { source }: ViewModel,
  retired: readonly ViewModel[],
  schemas: readonly Schema[],
): string | undefined {
  const table = source?.object;
  if (table?.kind !== "table") return undefined;
  const areRetired = (models: readonly ViewModel[]): boolean => models.every(({ view }) => isAmong(view, retired));
  const feeders = schemas.flatMap(({ flow }) => flow.feedersOf(table));
  const isDry = feeders.length > 0 && areRetired(feeders);
  return !isDry && areRetired(schemas.flatMap(({ flow }) => flow.triggeredBy(table))) ? table.engine.family : undefined;
}

function notesOn(
  model: ViewModel,
  retired: readonly ViewModel[],
  { dropsTarget }: Retirement,
  schemas: readonly Schema[],
): string[] {
  const { view, target, source } = model;
  const notes = [`Retire ${named(view)}.`];
  if (view.inner && dropsTarget) notes.push("This erases the rows of its inner table, and cannot be undone.");
  if (view.to && !dropsTarget) notes.push(`${code(view.to.display)} keeps its rows, and gets no more from this view.`);
  const readers =
    view.to && target ? viewsReading([target], schemas[0]!, END).filter((each) => !isAmong(each.view, retired)) : [];
  if (readers.length > 0) notes.push(`It is still read by ${listOf(readers.map((each) => named(each.view)))}.`);
  const family = leavesWithNoView(model, retired, schemas);
  if (family === "null")
    notes.push(`Rows that are inserted into ${named(source!.object!)} are kept nowhere from here on.`);
  if (family === "stream")
    notes.push(
      `${named(source!.object!)} has no other view, so it stops reading, and its messages pile up until they expire.`,
    );
  return [notes.join(" ")];
}

function removal(model: ViewModel, { dropsTarget }: Retirement, scene: Scene): SchemaChange[] {
  const { view, source } = model;
  const { schema, database } = scene;
  const table = allowedSubjectOf(view, database, schema);
  const wait = waitForInserts([source?.object ?? view], schema);
  const drop: SchemaChange = { kind: "drop-view", table };
  if (!view.inner) return [drop, ...wait];
  const stop: SchemaChange = view.refresh ? { kind: "system", command: "STOP VIEW", table } : idling(table, model);
  const why = `First it stops writing to its inner table.${view.refresh ? "" : ` ${WHY_IDLE}`}`;
  const stopped = noted([why], stop, ...wait);
  if (dropsTarget) return [...stopped, drop];
  const copy = { ...table, name: { database: databaseOf(view, database), object: `${view.name.object}_chmv_rows` } };
  const stored = [...view.inner.columns.byName.values()].filter((column) => !holdsNoValues(column));
  const rows = copyOf(
    printTableName(table.name),
    stored.map(({ name }) => name),
  );
  return [
    ...stopped,
    ...noted(
      [
        `DROP VIEW erases the inner table, so its rows are copied into a table of the same kind. They are on disk twice meanwhile. If the copy fails, drop ${code(printTableName(copy.name))} and go on from here.`,
      ],
      { kind: "create-table-as", table: copy, other: table.name, unlisted: [...view.inner.columns.byName.values()] },
      // AS takes a view's columns and its inner table's engine, but not that table's indexes.
      ...view.inner.elements.map((element) => ({
        ...alter(copy, { kind: "add-element", element: textOfElement(element) }),
        ifNotExists: true,
      })),
      insertOf(copy, { ...rows, hasMaterialized: stored.some((column) => column.default?.kind === "materialized") }),
    ),
    ...noted(["The table takes the view's name, so readers need no change."], drop, {
      kind: "rename",
      table: copy,
      other: table.name,
    }),
  ];
}

function isAmong(object: SchemaObject, models: readonly ViewModel[]): boolean {
  return models.some(({ view }) => isSameObject(view, object));
}
