import { referenceTo, type QualifiedName } from "../schema/names";
import { UNKNOWN_COLUMNS, type SchemaObject } from "../schema/objects";
import type { ObjectName } from "../syntax/query-tree";
import type {
  Alter,
  CreateDictionary,
  CreateFunction,
  CreateTable,
  CreateView,
  Drop,
  Rename,
  Restore,
} from "../syntax/statement-tree";
import { cover, locate, type Span } from "../text/span";
import { alterObject } from "./alter";
import { columnRulesOf } from "./columns";
import { defineObject, opaqueObject, originOf } from "./create";
import { reuse } from "./reuse";
import type { Step, Touch } from "./steps";
import { END, type Timeline } from "./timeline";

/** Each change keeps its own copy of the columns. */
export const MAX_CHANGES_A_NAME = 1000;
const ROW_ACTIONS = new Set(["delete", "update", "clear-column", "partition"]);

/** A table may have more columns than its CREATE says, or be another table altogether. */
export type Doubt = "columns" | "all";

/** A statement that ClickHouse would refuse is applied as it was meant, so that one fault gives one finding. */
export function applyStatement(step: Step, timeline: Timeline, doubt?: Doubt): void {
  const { statement } = step;
  switch (statement.kind) {
    case "create-table":
    case "create-view":
    case "create-dictionary":
      return create(statement, step, timeline, doubt);
    case "create-database":
      return timeline.recordDatabase(statement.name.name.text, step.index);
    case "create-function":
      return createFunction(statement, step, timeline);
    case "alter":
      return alter(statement, step, timeline);
    case "drop":
      return statement.names.forEach((name) => drop(statement, name, step, timeline));
    case "restore":
      return restore(statement, step, timeline);
    case "rename":
      return statement.pairs.forEach(({ from, to }) => rename(statement, from, to, step, timeline));
    case "insert":
      return statement.table && void touch("insert", statement.table, step, timeline);
    case "optimize":
      return void touch("optimize", statement.name, step, timeline);
    case "foreign-refresh":
      return void touch("kept", statement.name, step, timeline);
    case "unparsed":
      return statement.subjects.forEach((name) => forget(name, step, timeline));
    default:
  }
}

function touch(kind: Touch["kind"], name: ObjectName, step: Step, timeline: Timeline): void {
  const reference = referenceTo(name, step.database);
  step.touches.push({ kind, reference, object: timeline.find(reference, END) });
}

function create(
  statement: CreateTable | CreateView | CreateDictionary,
  step: Step,
  timeline: Timeline,
  doubt: Doubt | undefined,
): void {
  const reference = referenceTo(statement.name, step.database);
  const last = timeline.changesTo(reference).at(-1);
  const before = last?.after;
  // A detached object keeps its name.
  const holder = last?.cause === "detach" ? last.before : before;
  if (holder && holder.kind !== "opaque" && statement.ifNotExists) {
    step.touches.push({ kind: "kept", reference, object: holder });
    return;
  }
  const defined =
    doubt === "all"
      ? opaqueObject(statement.name, step)
      : defineObject(statement, step, timeline.lookupAt(END), reference);
  const after =
    doubt === "columns" && defined.kind === "table"
      ? reuse(defined, [doubt], () => ({ ...defined, columns: { byName: defined.columns.byName, open: true } }))
      : defined;
  timeline.record({ step, key: after.name.key, cause: "create", before, after, span: statement.name });
}

function createFunction(statement: CreateFunction, step: Step, timeline: Timeline): void {
  const { body, name } = statement;
  const definition = reuse(statement, [], () => ({
    name: name.name.text,
    definition: locate(step.file.path, name),
    body: body.kind === "lambda" && !step.statement.broken ? body : undefined,
  }));
  timeline.recordFunction(definition.name, step.index, definition);
}

function alter(statement: Alter, step: Step, timeline: Timeline): void {
  const reference = referenceTo(statement.name, step.database);
  let object = timeline.find(reference, END);
  if (!object) return void step.touches.push({ kind: "missing", reference, object });
  if (step.statement.broken && object.kind !== "materialized-view") return forget(statement.name, step, timeline);
  const rules = columnRulesOf(step);
  for (const action of statement.actions) {
    if (ROW_ACTIONS.has(action.kind)) {
      const other =
        action.kind === "partition" && action.other
          ? timeline.find(referenceTo(action.other, step.database), END)
          : undefined;
      step.touches.push({ kind: "mutate", reference, object, action, other });
      continue;
    }
    if (timeline.changesTo(object.name).length > MAX_CHANGES_A_NAME) return forget(statement.name, step, timeline);
    const after = alterObject(object, action, originOf(step), rules);
    if (after === object) step.touches.push({ kind: "kept", reference, object, action });
    else timeline.record({ step, key: object.name.key, cause: "alter", before: object, after, span: action, action });
    object = after;
  }
}

function drop(statement: Drop, name: ObjectName, step: Step, timeline: Timeline): void {
  const { verb } = statement;
  if (statement.object === "function") return timeline.recordFunction(name.name.text, step.index, undefined);
  if (verb === "truncate") return statement.object === "database" ? undefined : touch("truncate", name, step, timeline);
  const reference = referenceTo(name, step.database);
  const found = statement.object === "database" ? undefined : timeline.findOwn(reference, END);
  const dropped = statement.object === "database" ? objectsIn(name.name.text, timeline) : found ? [found] : [];
  for (const before of dropped)
    timeline.record({ step, key: before.name.key, cause: verb, before, after: undefined, span: name });
}

function objectsIn(database: string, timeline: Timeline): SchemaObject[] {
  return timeline.objectsAt(END).filter((object) => object.name.database === database);
}

function restore({ object, name }: Restore, step: Step, timeline: Timeline): void {
  const removals =
    object === "database"
      ? timeline
          .lastChanges()
          .filter(({ cause, before }) => cause === "detach" && before!.name.database === name.name.text)
      : timeline.changesOfName(referenceTo(name, step.database)).slice(-1);
  for (const { key, cause, before } of removals) {
    if (cause === "detach" || cause === "drop")
      timeline.record({ step, key, cause: "restore", before: undefined, after: before, span: name });
  }
}

function rename({ object, exchange }: Rename, from: ObjectName, to: ObjectName, step: Step, timeline: Timeline): void {
  const span = cover(from, to);
  if (object === "database") {
    const database = to.name.text;
    for (const moved of objectsIn(from.name.text, timeline)) {
      const key = `${database}.${moved.name.object}`;
      move(moved, { ...moved.name, database, key, display: key, hasDatabase: true }, span, step, timeline);
    }
    return;
  }
  const reference = referenceTo(from, step.database);
  const destination = referenceTo(to, step.database);
  // A name that an object has left does not stand for its namesake with no database.
  const isVacated = timeline.changesTo(reference).length > 0 && !timeline.findExact(reference, END);
  const moved = isVacated ? undefined : timeline.findOwn(reference, END);
  const other = exchange ? timeline.findOwn(destination, END) : undefined;
  if (moved && other) {
    for (const [before, arriving] of [
      [moved, other],
      [other, moved],
    ] as const) {
      timeline.record({
        step,
        key: before.name.key,
        cause: "exchange",
        before,
        after: renamed(arriving, before.name),
        span,
      });
    }
  } else if (moved && !exchange) move(moved, destination, span, step, timeline);
  else {
    // An object from outside the files takes the name, so nothing is known of it any more.
    if (!moved) step.touches.push({ kind: "missing", reference, object: undefined });
    if (!moved && !isVacated) timeline.recordOutsider(reference, step.index);
    const isKnownGone = !exchange && timeline.changesOf(reference.key).at(-1)?.cause === "drop";
    if (isKnownGone) return;
    for (const name of exchange ? [from, to] : [to]) forget(name, step, timeline);
  }
}

function move(before: SchemaObject, name: QualifiedName, span: Span, step: Step, timeline: Timeline): void {
  const movedTo = renamed(before, name);
  timeline.record({ step, key: before.name.key, cause: "rename", before, after: undefined, span, movedTo });
  timeline.record({
    step,
    key: name.key,
    cause: "rename",
    before: timeline.objectAt(name.key, END),
    after: movedTo,
    span,
  });
}

function renamed(object: SchemaObject, name: QualifiedName): SchemaObject {
  return reuse(object, [name.key, name.display], () =>
    object.kind === "materialized-view" && object.inner
      ? { ...object, name, inner: { ...object.inner, name } }
      : { ...object, name },
  );
}

/** The object is there, but what it is like is no longer known. */
function forget(name: ObjectName, step: Step, timeline: Timeline): void {
  const before = timeline.findOwn(referenceTo(name, step.database), END);
  const fresh = opaqueObject(name, step);
  const after = before
    ? reuse(fresh, [before], () => ({ ...fresh, name: before.name, columns: UNKNOWN_COLUMNS }))
    : fresh;
  timeline.record({ step, key: after.name.key, cause: "unreadable", before, after, span: name });
}
