import type { Schema } from "../../graph/analyze";
import { KINDS } from "../../live/drift/wording";
import { TAKES_KEY } from "../../live/table-copy";
import { mentions } from "../../plan/readers";
import type { Change, Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { isSameObject, type SchemaObject } from "../../schema/objects";
import { textAt } from "../../sql/edits";
import { counted } from "../../text/printable";
import { type Comparison, isUnderstood } from "./comparison";
import { tableOf } from "./definitions";
import type { Line, ObjectChange } from "./model";
import type { Pair } from "./pairs";
import { type Owned, queryOf } from "./side";
import { spellingOf } from "./terms";
import { code, codes, nowAndThen, sqlIn } from "./words";

/** What is added, changed and removed. An object that ends up as it was is none of these, whatever was done to it. */
export function objectChanges(comparison: Comparison): Map<Pair, ObjectChange> {
  const changes = new Map<Pair, ObjectChange>();
  for (const pair of comparison.pairs.all) {
    const { before, after, name } = pair;
    const { schema, object } = (after ?? before)!;
    if (!comparison.covers(schema)) continue;
    const details = before && after ? differencesOf(pair, before, after, comparison) : outlineOf((after ?? before)!);
    if (before && after && details.length === 0) continue;
    const former = !before && moveOf(after!, comparison);
    if (former) details.unshift(`is what was called ${code(former.before!.name.display)}`);
    changes.set(pair, {
      schema: comparison.nameOf(schema),
      name: name.key,
      label: name.display,
      kind: kindOf(object),
      change: !before ? "added" : after ? "changed" : "removed",
      place: placeOf(pair, comparison),
      details,
    });
  }
  return changes;
}

/** The new RENAME or EXCHANGE that first took an older object from its name. */
function moveOf({ object, schema }: Owned, { steps }: Comparison): Change | undefined {
  const birth = schema.stepOf(object.origin.statement);
  if (!birth || steps.added.has(birth)) return undefined;
  return schema.steps
    .flatMap((step) => (steps.added.has(step) && step.statement.kind === "rename" ? step.changes : []))
    .find(({ before }) => isSameObject(before, object));
}

export function kindOf(object: SchemaObject): string {
  return object.kind === "materialized-view" && object.refresh ? "refreshable view" : KINDS[object.kind];
}

/** The new statement that last changes it, or else its definition. */
export function placeOf({ name, before, after }: Pair, { pairs, steps, earlier, now }: Comparison): Line {
  const schema = after?.schema ?? pairs.successors.get(before!.schema);
  const change = schema?.timeline.changesOf(name.key).findLast(({ step }) => steps.added.has(step));
  if (change) return now.lineOf({ path: change.step.file.path, start: change.step.statement.start });
  return after ? now.lineOf(definitionOf(after.object)) : earlier.lineOf(before!.object.definition);
}

export function definitionOf(object: SchemaObject): { path: string; start: number } {
  const { file, statement } = object.kind === "materialized-view" ? object.queryOrigin : object.origin;
  return { path: file.path, start: statement.start };
}

function outlineOf(owned: Owned): string[] {
  const { object } = owned;
  const table = tableOf(object);
  const reads = [...new Set(queryOf(owned)?.resolution.reads.map(({ reference }) => reference.display))];
  if (object.kind === "dictionary" && object.source) reads.push(object.source.display);
  const parts = [
    reads.length > 0 && `from ${codes(reads)}`,
    object.kind === "materialized-view" && object.to && `to ${code(object.to.display)}`,
    table?.engine.name && code(table.engine.name),
    table?.behind
      ? `before ${code(table.behind.display)}`
      : table && !table.columns.open && `with ${counted(table.columns.byName.size, "column")}`,
  ].filter(Boolean);
  return parts.length > 0 ? [parts.join(" ")] : [];
}

function differencesOf(pair: Pair, before: Owned, after: Owned, comparison: Comparison): string[] {
  const details: string[] = [];
  if (before.object.name.key !== after.object.name.key)
    details.push(`is renamed from ${code(before.object.name.display)}`);
  if (!isUnderstood(before) || !isUnderstood(after)) {
    const { added, removed } = comparison.steps;
    const isTouched = ({ object, schema }: Owned, steps: ReadonlySet<Step>): boolean =>
      schema.timeline.changesOf(object.name.key).some(({ step }) => steps.has(step));
    const when = isUnderstood(after) ? "earlier" : "present";
    if (isTouched(after, added) || isTouched(before, removed)) details.push(`chmv cannot read its ${when} definition`);
    return details;
  }
  if (before.object.kind !== after.object.kind)
    return [...details, `was a ${kindOf(before.object)}`, ...outlineOf(after)];
  details.push(...(comparison.definitionDifferenceOf(pair)?.details ?? []));
  for (const [old, { name }] of pair.copiedColumns ?? [])
    if (!pair.renamedColumns.has(old)) details.push(`${code(name)} has the values of ${code(old)}`);
  const isRewritten = comparison.isRewritten(before, after);
  // The same text may give more when it runs again, through `*` or a function.
  const step = queryOf(after)?.step;
  if (!step || !(isRewritten || comparison.steps.added.has(step) || step.group.role !== "migration")) return details;

  const to = after.object.kind === "materialized-view" ? after.object.to : undefined;
  const difference = comparison.queryDifferenceOf(
    before,
    after,
    to && comparison.pairs.named("after", after.schema, to),
  );
  if (!difference) return details;
  const { rows, settings, added, removed, changed } = difference;
  const copied = [...added].flatMap(([name, sql]) => (name === sql ? name : []));
  const ofQuery = [
    ...rows,
    ...settings,
    ...(copied.length > 0 ? [`gives ${codes(copied)} too`] : []),
    ...[...added].flatMap(([name, sql]) => (name === sql ? [] : `gives ${code(name)} too, as ${code(sql)}`)),
    ...(removed.length > 0 ? [`no longer gives ${codes(removed)}`] : []),
    ...Array.from(changed, ([name, text]) => `${code(name)} is ${text}`),
  ];
  return [
    ...details,
    ...(ofQuery.length > 0 || !isRewritten ? ofQuery : ["its query is written otherwise, and computes the same"]),
  ];
}

/** Functions are no part of a schema's objects, so they are found by their statements. */
export function functionChanges(comparison: Comparison): ObjectChange[] {
  const { pairs, steps, earlier, now } = comparison;
  const changes = new Map<string, ObjectChange>();
  const bodyIn = (schema: Schema | undefined, name: string): { id: string; text: string } | undefined => {
    const { body } = schema?.timeline.functionAt(name, END) ?? {};
    const step =
      body && schema!.steps.find(({ statement }) => statement.kind === "create-function" && statement.body === body);
    return step && { id: spellingOf(body, step.file), text: sqlIn(step.file, body!, isInSecretCall(name, schema!)) };
  };
  for (const [side, own] of [
    [earlier, steps.removed],
    [now, steps.added],
  ] as const) {
    for (const schema of side.snapshot.schemas.filter((each) => comparison.covers(each))) {
      const [old, fresh] =
        side === now ? [pairs.predecessors.get(schema), schema] : [schema, pairs.successors.get(schema)];
      for (const { statement, file } of schema.steps.filter((step) => own.has(step))) {
        const isDrop = statement.kind === "drop" && statement.object === "function";
        const name = (isDrop ? statement.names[0] : statement.kind === "create-function" ? statement.name : undefined)
          ?.name.text;
        if (name === undefined) continue;
        const [before, after] = [bodyIn(old, name), bodyIn(fresh, name)];
        if (before?.id === after?.id) continue;
        changes.set(`${comparison.nameOf(schema)}\0${name}`, {
          schema: comparison.nameOf(schema),
          name,
          label: name,
          kind: "function",
          change: !before ? "added" : after ? "changed" : "removed",
          place: side.lineOf({ path: file.path, start: statement.start }),
          details: before && after ? [`is ${nowAndThen(after.text, before.text)}`] : [],
        });
      }
    }
  }
  return [...changes.values()];
}

/** A function that gives a key holds that key. */
function isInSecretCall(name: string, { steps }: Schema): boolean {
  return steps.some(({ file, statement }) => {
    const sql = textAt(file, statement);
    return TAKES_KEY.test(sql) && mentions(sql, name);
  });
}
