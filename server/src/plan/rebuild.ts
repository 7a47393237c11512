import type { ViewModel } from "../graph/model";
import { eventsOf, loadsHistory } from "../graph/row-events";
import { findInLineage, leftmostPath, leftmostRead, signatureOf } from "../resolve/walk";
import { named } from "../schema/names";
import { type Column, type Table } from "../schema/objects";
import { alter, noted, type SchemaChange } from "../sql/changes";
import { type Draft, type Scene, textOf } from "../sql/draft";
import { Refusal } from "../sql/refusal";
import { code } from "../text/wording";
import { columnNamed, removesColumns } from "./alterations";
import { outputsWithCeiling, withCeilings } from "./ceilings";
import { Coverage, signedSumsOf } from "./coverage";
import { type Days, originOf, sharedTimeOf, wholePeriods } from "./days";
import { type Definition, definitionOf, familyOf } from "./definition";
import { Epoch, EpochColumn, epochEdits, markable } from "./epoch";
import { type Loss, lossesOf, requireNoOwnValues } from "./losses";
import { requireUnmergedHelpers } from "./merge-tables";
import { subjectIn } from "./names";
import { isUnsteady } from "./obstacles";
import { unevenColumns, withEarlierFilters } from "./past";
import { Pause, requireAnyOrder } from "./pause";
import { cutoffOf, isSameQuery, rowsOf, withoutCutoff } from "./queries";
import { type Recomputation, Replacement } from "./replacement";
import { keepsNoRows, Scope } from "./scope";
import { Watch } from "./watch";
import { modifyQuery, presentDraft, requireNoDefiner, type Writer } from "./writers";

export interface Rebuild {
  /** Tables that get their present rows in a new definition. */
  readonly copied: readonly Table[];
  /** Tables whose rows are computed again, and the Null tables between them. */
  readonly recomputed: readonly Table[];
  readonly tables: ReadonlyMap<Table, Definition>;
  readonly queries: ReadonlyMap<ViewModel, Draft>;
  readonly days?: Days;
  /** The user knows that sources have lost rows, though no file shows it. */
  readonly keepsHistory?: boolean;
}

export interface Rebuilt {
  /** They change nothing. */
  readonly checks: readonly SchemaChange[];
  readonly steps: readonly SchemaChange[];
  /** The views that it leaves with their wanted queries. */
  readonly views: ReadonlySet<ViewModel>;
}

/** Builds tables anew beside the present ones, and swaps them in during a short pause of the views that write them. */
export function planRebuild(rebuild: Rebuild, scene: Scene): Rebuilt {
  const { schema } = scene;
  const stored = rebuild.recomputed.filter((table) => !keepsNoRows(table));
  const queries = withoutLoadedCutoffs(rebuild, scene);
  const scope = new Scope(rebuild.copied, rebuild.recomputed, queries, scene);
  const wantedOf = (table: Table): Definition => rebuild.tables.get(table) ?? definitionOf(table, schema);
  const recomputations = recomputationsOf(
    scope.tables.filter((table) => stored.includes(table)),
    scope,
    rebuild,
    scene,
  );
  const replacements = scope.tables
    .filter((table) => stored.includes(table) || rebuild.copied.includes(table))
    .map((table) => new Replacement(table, wantedOf(table), recomputations.get(table), scope, scene));
  const writers = scope.tables.flatMap((table) => scope.writersOf(table));
  for (const writer of writers) requirePausable(writer, wantedOf(writer.model.storage!), scene);

  requireUnmergedHelpers(
    replacements.map(({ table, owner }) => owner?.model.view ?? table),
    schema,
  );

  const entries = scope.entries.map((writer) => {
    const { view, storage } = writer.model;
    return { ...writer, target: subjectIn(scene, view.to ? storage! : view), definition: wantedOf(storage!) };
  });
  const epoch = new EpochColumn([...new Set(entries.map(({ source }) => markable(source)))], scope.origins, scene);
  const pause = new Pause(entries, epoch, scene);
  const watch = new Watch(scope.tables, scene);
  const replaced = replacements.map(({ table }) => table);
  const coverages = Array.from(recomputations.values(), ({ coverage }) => coverage);
  const counts = (keeps: boolean): SchemaChange[] => {
    const own = coverages.filter((coverage) => coverage.keeps === keeps);
    return own.length === 0
      ? []
      : [...own.flatMap((each) => each.countTable()), ...epoch.wait(), ...own.flatMap((each) => each.countSources())];
  };
  const history = replacements.flatMap((each) => each.loadHistory());
  const owners = new Set(replacements.flatMap(({ owner }) => owner?.model ?? []));
  const switched = entries.filter(({ model }) => !owners.has(model));
  const isBreaking = replacements.some(
    ({ table, wanted, owner }) => !owner && removesColumns(definitionOf(table, schema), wanted),
  );
  // An inner table that is not replaced keeps its columns, and would go with its view.
  const dropped = isBreaking ? switched.filter(({ model }) => model.view.to) : [];
  // Some versions do not hand a table's views on to the one that takes its name.
  const followers = [...new Set(scope.tables.flatMap((table) => schema.flow.triggeredBy(table)))].filter(
    (model) =>
      !owners.has(model) && (queries.has(model) || replacements.some(({ table }) => table === model.source!.object)),
  );
  const restated = followers
    .toReversed()
    .map((model) => modifyQuery(model, queries.get(model) ?? presentDraft(model, scene)));
  const steps = [
    ...epoch.add(),
    ...replacements.flatMap((each) => each.create()),
    ...(scope.origins.length > 0 ? epoch.begin(Epoch.loading, "Rows that arrive from now on are computed later.") : []),
    ...history,
    ...counts(true),
    ...pause.begin(),
    ...watch.begin(),
    ...dropViews(dropped, epoch, scene),
    ...replacements.flatMap((each, index) => [
      ...each.complete(),
      ...(index === 0 ? watch.beforeSwap(replaced) : []),
      ...each.swap(),
    ]),
    ...watch.afterReading(scope.tables.filter((table) => !replaced.includes(table))),
    ...epoch.release(),
    ...noted(["Tie the views further down to the new tables."], ...restated),
    ...noted(
      ["The wanted query, for the rows after the pause."],
      ...switched.flatMap((writer) => resumed(writer, dropped.includes(writer), scene)),
    ),
    ...pause.end([...watch.afterSwap(replaced), ...watch.end(), ...replacements.flatMap((each) => each.cleanUp())]),
  ];
  return {
    checks: [...epoch.checks(), ...counts(false)],
    steps,
    views: new Set([...writers.map(({ model }) => model), ...followers]),
  };
}

/** A cutoff whose earlier rows a backfill has loaded would leave those out of the new table. */
function withoutLoadedCutoffs({ recomputed, queries }: Rebuild, scene: Scene): Map<ViewModel, Draft> {
  const { schema } = scene;
  const all = new Map(queries);
  for (const model of recomputed.flatMap((table) => schema.flow.feedersOf(table))) {
    if (!model.isIncremental || !isBackfilled(model, scene)) continue;
    const present = presentDraft(model, scene);
    const wanted = queries.get(model) ?? present;
    const [own, other] = [present, wanted].map((draft) => cutoffOf(draft) && textOf(draft, cutoffOf(draft)!.node));
    if (own !== undefined && own === other) all.set(model, withoutCutoff(wanted));
  }
  return all;
}

function isBackfilled({ storage, source, view }: ViewModel, { schema }: Scene): boolean {
  const isBelow = ({ step }: { step: ViewModel["step"] }): boolean =>
    step.index >= (schema.stepOf(view.origin.statement)?.index ?? 0);
  return eventsOf(storage, schema).some(
    (event) =>
      loadsHistory(event) && isBelow(event) && event.from.some((from) => from.name.key === source?.storage?.name.key),
  );
}

function recomputationsOf(
  tables: readonly Table[],
  scope: Scope,
  rebuild: Rebuild,
  scene: Scene,
): Map<Table, Recomputation> {
  const { schema } = scene;
  const all = new Map<Table, Recomputation>();
  for (const table of tables) {
    const [writers, readers] = [scope.writersOf(table), scope.readersFor(table)];
    const wanted = rebuild.tables.get(table) ?? definitionOf(table, schema);
    for (const writer of new Set([...writers, ...readers])) {
      requireRepeatable(writer, wanted);
      requireNoFeedback(writer, tables);
    }
    requireNoOwnValues(table, writers, wanted, schema);
    const time = sharedTimeOf(table, writers, schema);
    const losses: Loss[] = readers.flatMap((reader) => {
      const found = lossesOf(reader, writers.includes(reader) ? time : undefined, schema);
      // The new copy of an expiring table loses its old rows before the present one is seen to.
      const isCopied = tables.includes(reader.source) && reader.source.ttl.length > 0;
      return found.map((loss) => ({ ...loss, isUncounted: loss.isUncounted || isCopied }));
    });
    if (rebuild.keepsHistory && (time || table === tables[0]))
      losses.push({ cause: "--keep-history says that rows were removed" });
    if (losses[0]) for (const writer of writers) requireNoRename(writer, wanted, losses[0]);
    const days = rebuild.days && daysOf(table, time, writers, all, rebuild.days, scene);
    // Where the wanted query has lost its cutoff, the table may hold the rows before it.
    const present = (writer: Writer): Draft =>
      withEarlierFilters(
        cutoffOf(writer.wanted) ? writer.present : withoutCutoff(writer.present),
        writer.model,
        schema,
      );
    // Other sources' merges may net a positive number against a negative one.
    const ceilings = signedSumsOf(table, schema).filter((name) =>
      writers.every(
        (writer) => writer.source.engine.family === "plain" && outputsWithCeiling(writer.present).includes(name),
      ),
    );
    const uneven = writers.map(({ model }) => unevenColumns(model, schema));
    const coverage = new Coverage(
      {
        table,
        subject: subjectIn(scene, writers.find(({ model }) => model.view.inner)?.model.view ?? table),
        wanted,
        rows: scope.rowsOf(
          table,
          (writer) => withCeilings(present(writer), ceilings),
          () => "all",
        ),
        sources: [...new Set(readers.map(({ source }) => source))],
        isGrouped: writers.some(({ present: { resolution } }) =>
          leftmostPath(resolution.query).some(({ aggregates, node }) => aggregates || node.distinct),
        ),
        changed: uneven.flatMap(({ changed }) => changed),
        added: uneven.flatMap(({ added }) => added),
        ceilings,
        time,
        losses,
        days,
      },
      scene,
    );
    all.set(table, { coverage, limit: days && { days, time: time! } });
  }
  return all;
}

/** The days of a table that a repair reaches. Nothing for one further down whose days do not follow from its source's. */
function daysOf(
  table: Table,
  time: Column | undefined,
  writers: readonly Writer[],
  above: ReadonlyMap<Table, Recomputation>,
  asked: Days,
  { schema }: Scene,
): Days | undefined {
  let { from, to } = asked;
  let margin = 0;
  for (const writer of above.size > 0 ? writers : []) {
    const origin = time && originOf(writer, time);
    const limit = above.get(writer.source)?.limit;
    if (!above.has(writer.source) && !keepsNoRows(writer.source)) continue;
    if (!limit || origin?.column !== limit.time) return undefined;
    [from, to] = [[from, limit.days.from].sort()[0]!, [to, limit.days.to].sort()[1]!];
    if (!origin.isSameZone) margin = 1;
  }
  const days = time && wholePeriods({ from, to }, table, time, schema, margin);
  if (days || above.size > 0) return days;
  throw new Refusal(
    `No time in the key of ${named(table)} tells which rows belong to those days. To compute all of it again, use "chmv generate backfill".`,
  );
}

function requireRepeatable({ model, wanted }: Writer, definition: Definition): void {
  const version = familyOf(definition) === "replacing" ? definition.engine.args[0] : undefined;
  const { query, selects } = wanted.resolution;
  const values = [
    ...query.outputs.filter(({ name }) => name !== version).map(({ value }) => value),
    ...selects.flatMap(({ filters }) => filters),
  ];
  const unsteady = values.map((value) => findInLineage(value, isUnsteady)).find(Boolean);
  if (unsteady)
    throw new Refusal(
      `${named(model.view)} uses ${code(textOf(wanted, unsteady.node))}, so its history would come out differently if it were computed again. To change only the rows to come, use --from-now.`,
    );
}

/** Beside its source, a query would still find the former rows of a table that is computed again. */
function requireNoFeedback({ model, wanted }: Writer, recomputed: readonly Table[]): void {
  const { query, reads } = wanted.resolution;
  const source = leftmostRead(query)?.storage?.name.key;
  const read = recomputed.find(
    ({ name }) => name.key !== source && reads.some(({ storage }) => storage?.name.key === name.key),
  );
  if (read)
    throw new Refusal(
      `${named(model.view)} looks up rows in ${named(read)}, which would be computed again too, so its history would come out differently. To change only the rows to come, use --from-now.`,
    );
}

/** Days that are kept are copied by name, so a value that moves to another column would be left behind. */
function requireNoRename({ model, present, wanted }: Writer, definition: Definition, { cause }: Loss): void {
  const added = wanted.resolution.query.outputs.filter(({ name }) => !model.storage!.columns.byName.has(name!));
  for (const { name, value } of present.resolution.query.outputs) {
    const heir = added.find((output) => signatureOf(output.value) === signatureOf(value));
    if (heir && !columnNamed(definition, name!))
      throw new Refusal(
        `${code(heir.name!)} would be empty in the days that cannot be computed again, as ${cause}. To rename ${code(name!)}, use "chmv generate rename-column".`,
      );
  }
}

function requirePausable(writer: Writer, definition: Definition, scene: Scene): void {
  const { model, source, wanted } = writer;
  requireAnyOrder(writer, definition, scene);
  if (leftmostRead(wanted.resolution.query)?.object?.name.key !== source.name.key)
    throw new Refusal(
      `${named(model.view)} would read another table than ${named(source)}, and its target has to be rebuilt too. Write a new view with "chmv generate materialize", and retire this one.`,
    );
}

/** An insert checks each view against its target, even with no row for it. */
function dropViews(writers: readonly Writer[], epoch: EpochColumn, scene: Scene): SchemaChange[] {
  const drops = writers.map(({ model }): SchemaChange => ({ kind: "drop-view", table: subjectIn(scene, model.view) }));
  const why = "The present query does not fit the new columns, and would fail inserts. Its rows are being parked.";
  return drops.length > 0 ? [...noted([why], ...drops), ...epoch.wait()] : [];
}

function resumed({ model, present, wanted }: Writer, wasDropped: boolean, scene: Scene): SchemaChange[] {
  const edits = epochEdits(wanted, "!=", Epoch.paused);
  if (!wasDropped) return isSameQuery(present, wanted) ? [] : [modifyQuery(model, wanted, edits)];
  const { view, target } = model;
  requireNoDefiner(view, "Give the changed columns new names instead.");
  const { query } = rowsOf(wanted, edits);
  return [
    {
      kind: "create-materialized-view",
      view: subjectIn(scene, view),
      target: { to: subjectIn(scene, target!).name },
      query,
    },
    ...(view.comment === undefined
      ? []
      : [alter(subjectIn(scene, view), { kind: "modify-comment", comment: view.comment })]),
  ];
}
