import { fillsAtBirth, tablesReadBy } from "../../graph/row-events";
import { isHelper } from "../../plan/names";
import type { Change, Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { referenceTo } from "../../schema/names";
import { isSameObject, type MaterializedView, type SchemaObject } from "../../schema/objects";
import type { ObjectName } from "../../syntax/query-tree";
import type { Drop } from "../../syntax/statement-tree";
import { ofAlter } from "./alter-steps";
import type { Comparison } from "./comparison";
import { tableOf } from "./definitions";
import type { Holding } from "./holdings";
import type { DataStep } from "./model";
import { type Deed, StepReader, storesRows } from "./step-reader";
import { code, codes } from "./words";

/** The new statements that destroy, rebuild or hold up data, in the order that they run. */
export function dataSteps(comparison: Comparison): DataStep[] {
  const { now, steps } = comparison;
  return now.snapshot.schemas.flatMap((schema) => {
    if (!comparison.covers(schema)) return [];
    return schema.steps.flatMap((step) => {
      if (!steps.added.has(step) || step.statement.broken || step.group.role === "model") return [];
      const place = now.lineOf({ path: step.file.path, start: step.statement.start });
      const deeds = deedsOf(new StepReader(step, schema, comparison));
      return deeds.map(([effect, message]) => ({ schema: schema.plan.name, place, effect, message }));
    });
  });
}

function deedsOf(reader: StepReader): Deed[] {
  const { statement, changes } = reader.step;
  switch (statement.kind) {
    case "drop":
      return ofDrop(reader, statement);
    case "alter":
      return ofAlter(reader, statement.name, statement.actions);
    case "create-table":
    case "create-view":
      return changes.flatMap((change) => [
        ...ofRemoval(reader, change, "Replaces"),
        ...ofFilling(reader, change.after!),
      ]);
    case "insert":
      return statement.table ? ofInsert(reader, statement.table) : [];
    case "rename":
      return changes.flatMap((change) => ofSwap(reader, change));
    case "optimize": {
      if (!reader.mayHoldRows(reader.find(statement.name))) return [];
      const name = reader.nameOf(statement.name);
      return reader.has("DEDUPLICATE", statement)
        ? [["destroys", `Deletes the duplicate rows of ${name}.`]]
        : [["rebuilds", `Merges the parts of ${name}.`]];
    }
    default:
      return [];
  }
}

function ofDrop(reader: StepReader, { verb, object, names }: Drop): Deed[] {
  const { changes, database, index } = reader.step;
  if (object === "function" || object === "dictionary") return [];
  if (object === "database" && verb !== "detach") {
    const tables =
      reader.has("LIKE", reader.step.statement) || reader.has("ILIKE", reader.step.statement)
        ? "each matching table"
        : "each table";
    const what = verb === "drop" ? "Drops the database" : `Empties ${tables} of the database`;
    return [["destroys", `${what} ${codes(names.map(({ name }) => name.text))}, with all its rows.`]];
  }
  if (verb === "truncate") return names.flatMap((name) => ofTruncation(reader, name));
  const known = changes.flatMap((change) => ofRemoval(reader, change, "Drops"));
  if (verb === "detach") return known;
  const unknown = names.filter((name) => {
    const history = reader.schema.timeline.changesOfName(referenceTo(name, database));
    // chmv's own migrations first clear away what a failed run of theirs has left.
    return !history.some(({ step, after }) => step.index <= index || (after && isHelper(after)));
  });
  return [...known, ...unknown.map((name) => ofUnknown(reader, name, object === "view"))];
}

function ofTruncation(reader: StepReader, name: ObjectName): Deed[] {
  const object = reader.find(name);
  if (reader.mayHoldRows(object)) return [["destroys", `Deletes all rows of ${reader.nameOf(name)}.`]];
  const birth = reader.schema.stepOf(object!.origin.statement);
  const mayBeOlder = birth && "ifNotExists" in birth.statement && birth.statement.ifNotExists;
  return mayBeOlder && storesRows(object!) && !isHelper(object!)
    ? [["destroys", `Deletes all rows of ${reader.nameOf(name)}, if it existed before ${reader.placeOf(birth)}.`]]
    : [];
}

/** What is created under its name afterwards tells what it was. */
function ofUnknown(reader: StepReader, name: ObjectName, isNamedView: boolean): Deed {
  const next = reader.schema.timeline.changesOfName(referenceTo(name, reader.step.database)).find(({ after }) => after);
  const isView = next?.after?.kind === "view" || (next?.after?.kind === "materialized-view" && next.after.to);
  const unknown = `Drops ${reader.nameOf(name)}, which no earlier statement creates`;
  if (isNamedView && !next)
    return ["interrupts", `${unknown}. If it exists, it stops, and any inner table goes with it.`];
  return isView
    ? ["interrupts", `${unknown}. If it exists, it is gone until ${reader.placeOf(next.step)}.`]
    : ["destroys", `${unknown}, with any rows that it has.`];
}

function ofRemoval(reader: StepReader, { before, cause, key }: Change, verb: string): Deed[] {
  if (!before || (reader.isNew(before) && !reader.hasMovedRows(before))) return [];
  const name = code(before.name.display);
  const next = reader.schema.timeline
    .changesOf(key)
    .find(({ step, after }) => after && step.index >= reader.step.index);
  if (cause === "detach")
    return [["interrupts", `Detaches ${name}${next ? ` until ${reader.placeOf(next.step)}` : ""}.`]];
  if (before.kind === "materialized-view" && before.to) return ofGap(reader, before, next);
  if (!storesRows(before)) return [];
  const copies = copiesOf(reader, before);
  const best = copies.find(({ holding }) => holding.isWhole && holding.replaced.size === 0) ?? copies.at(-1);
  const copy = best ? describeCopy(reader, best.holding) : "";
  const again =
    next && next.step !== reader.step && next.cause === "create"
      ? `, and ${reader.placeOf(next.step)} creates it again`
      : "";
  const formerly = earlierNameOf(reader, before);
  // chmv holds inserts back while it copies. After any other copy, the rows that came meanwhile are lost.
  const isSaved = best?.holding.isWhole && best.holding.replaced.size === 0 && [before, best.table].some(isHelper);
  return [[isSaved ? "rebuilds" : "destroys", `${verb} ${name}${formerly} with all its rows${again}.${copy}`]];
}

function ofGap(reader: StepReader, view: MaterializedView, next: Change | undefined): Deed[] {
  if (view.refresh) return [];
  const { flow, steps } = reader.schema;
  const model = flow.versionOf(view)?.atBirth;
  const isSameWay = (step: Step): boolean => {
    const other = flow.versionBegunBy(step)?.atBirth;
    const isSameTarget = other?.view.to?.key === view.to!.key || isSameObject(other?.target, model?.target);
    return isSameTarget && other?.source?.reference.key === model?.source?.reference.key;
  };
  const successor = next?.step ?? steps.slice(reader.step.index).find(isSameWay);
  if (!successor || successor === reader.step) return [];
  const source = model?.source ? code(model.source.reference.display) : "its source";
  const what = next ? "creates it again" : `creates ${code(successor.changes[0]!.after!.name.display)}`;
  return [
    [
      "interrupts",
      `Drops ${code(view.name.display)}, and ${reader.placeOf(successor)} ${what}. It misses what is inserted into ${source} in between.`,
    ],
  ];
}

function ofFilling(reader: StepReader, object: SchemaObject): Deed[] {
  const name = code(object.name.display);
  if (object.kind === "materialized-view" && object.refresh && !object.refresh.append && object.to) {
    const target = reader.schema.flow.find(object.to, reader.step.index);
    const isAsBefore = reader.comparison.pairs.of("after", reader.schema, object)?.before?.object;
    const didSo =
      isAsBefore?.kind === "materialized-view" &&
      isAsBefore.refresh &&
      !isAsBefore.refresh.append &&
      isAsBefore.to?.key === object.to.key;
    return !didSo && reader.mayHoldRows(target)
      ? [["destroys", `Each refresh of ${name} replaces all rows of ${code(object.to.display)}.`]]
      : [];
  }
  const sources = fillsAtBirth(reader.step) && !reader.isScratch(object) ? sourcesOf(reader) : [];
  return sources.length > 0 ? [["rebuilds", `Fills ${name} from ${codes(sources)}.`]] : [];
}

function ofInsert(reader: StepReader, table: ObjectName): Deed[] {
  const sources = sourcesOf(reader);
  if (sources.length === 0) return [];
  const { flow } = reader.schema;
  const object = reader.find(table);
  const views = object ? flow.cascadeOf(object, reader.step.index) : [];
  if (views.length === 0 && reader.isScratch(object)) return [];
  const fed = [...new Set(views.map(({ view }) => (view.to ?? view.name).display))];
  return [
    [
      "rebuilds",
      `Copies rows from ${codes(sources)} into ${reader.nameOf(table)}${fed.length > 0 ? `, and so through views into ${codes(fed)}` : ""}.`,
    ],
  ];
}

/** A name that held rows before the change now stands for another table. */
function ofSwap(reader: StepReader, { key, after }: Change): Deed[] {
  const old = reader.comparison.pairs.predecessors.get(reader.schema)?.timeline.objectAt(key, END);
  if (!after || !old || !tableOf(old) || !tableOf(after) || !storesRows(after) || isHelper(after)) return [];
  const first = reader.firstNameOf(after);
  if (first.key === key && !reader.isNew(after)) return [];
  return [
    [
      "rebuilds",
      `Puts the table that was created as ${code(first.display)} in the place of ${code(after.name.display)}.`,
    ],
  ];
}

/** For a table that the change has moved aside. */
function earlierNameOf(reader: StepReader, object: SchemaObject): string {
  const move = reader.schema.steps
    .flatMap((step) =>
      reader.comparison.steps.added.has(step) && step.statement.kind === "rename" ? step.changes : [],
    )
    .find(({ before }) => before?.origin.statement === object.origin.statement);
  return move && move.key !== object.name.key ? `, the former ${code(move.before!.name.display)},` : "";
}

/** Where the rows of a table that is about to go have been copied to. */
function copiesOf(
  reader: StepReader,
  { origin }: SchemaObject,
): { readonly table: SchemaObject; readonly holding: Holding }[] {
  return reader.schema.timeline
    .objectsAt(reader.step.index)
    .filter((table) => table.origin.statement !== origin.statement && !reader.isScratch(table))
    .flatMap((table) => reader.heldBy(table).map((holding) => ({ table, holding })))
    .filter(({ holding }) => holding.of === origin.statement && holding.by);
}

function describeCopy(reader: StepReader, { by, isWhole, replaced }: Holding): string {
  const but = replaced.size > 0 ? `, without the values of ${codes([...replaced])}` : "";
  return ` Before that, ${reader.placeOf(by!)} copies ${isWhole ? "its rows" : "some of its rows"}${but}.`;
}

function sourcesOf(reader: StepReader): string[] {
  const { flow } = reader.schema;
  const { resolution } = flow.queryOf(reader.step) ?? flow.versionBegunBy(reader.step)?.atBirth ?? {};
  const functions = resolution?.selects.flatMap(({ relations }) =>
    relations.flatMap(({ item: { source }, query }) => (source.kind === "call" && !query ? `${source.name}(…)` : [])),
  );
  if (!resolution) return tablesReadBy(reader.step, reader.schema).map(({ name }) => name.display);
  const reads = resolution?.reads.filter(({ via }) => via === "from" || via === "join") ?? [];
  return [...new Set([...reads.map(({ reference }) => reference.display), ...(functions ?? [])])];
}
