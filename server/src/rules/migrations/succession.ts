import type { Schema } from "../../graph/analyze";
import type { ViewModel, ViewVersion } from "../../graph/model";
import { targetAt } from "../../graph/row-events";
import { resolveInStep } from "../../replay/create";
import type { Step } from "../../replay/steps";
import type { ColumnValue, Resolution, Value } from "../../resolve/model";
import { signatureOf, tableColumnsOf } from "../../resolve/walk";
import { isSameObject, type SchemaObject } from "../../schema/objects";
import { filtersOf } from "../../semantics/cutoffs";
import { append } from "../../text/collections";
import { contains } from "../../text/span";

const versionsBySchema = new WeakMap<Schema, Map<string, ViewVersion[]>>();

/** The incremental view that a step of a migration or a script defines. dbt writes its own DDL, so a model has none. */
export function incrementalVersionOf(step: Step, schema: Schema): ViewVersion | undefined {
  const version = step.group.role === "model" ? undefined : schema.flow.versionBegunBy(step);
  return version?.atBirth.isSound && version.atBirth.isIncremental ? version : undefined;
}

/** Every definition that has a source of this name, in order. */
function versionsReading(name: string | undefined, schema: Schema): readonly ViewVersion[] {
  let index = versionsBySchema.get(schema);
  if (!index) {
    versionsBySchema.set(schema, (index = new Map<string, ViewVersion[]>()));
    // Where nothing has ended, nothing takes over.
    const sources = new Set(
      schema.versions.flatMap(({ end, atBirth }) => (end && atBirth.source?.reference.object) ?? []),
    );
    for (const version of schema.versions) {
      const { source, isSound } = version.atBirth;
      if (source && isSound && sources.has(source.reference.object)) append(index, source.reference.object, version);
    }
  }
  return index.get(name ?? "") ?? [];
}

/** The definition, under any name, that last carried the same source into the same table and ended by this one's start. */
export function predecessorOf(version: ViewVersion, schema: Schema): ViewVersion | undefined {
  const { step, atBirth, previous } = version;
  const siblings = versionsReading(atBirth.source?.reference.object, schema);
  const ended = siblings.filter(
    ({ end, atBirth: model }) =>
      end &&
      end.step.index <= step.index &&
      isSameObject(targetAt(model, end.step, schema) ?? model.storage, atBirth.storage),
  );
  if (previous && ended.includes(previous)) return previous;
  // Several views may carry one source into one table. One whose work already goes on has left nothing to take over.
  const goesOn = (old: ViewVersion): boolean =>
    siblings.some(
      (next) =>
        next.step.index >= old.end!.step.index &&
        next.step.index < step.index &&
        isSameObject(next.atBirth.storage, atBirth.storage) &&
        (next.previous === old || workOf(next) === workOf(old)),
    );
  const open = ended.filter((old) => !goesOn(old));
  return open.findLast((old) => workOf(old) === workOf(version)) ?? open.at(-1);
}

function workOf({ atBirth: { resolution } }: ViewVersion): string {
  const values = [...resolution.query.outputs.map(({ value }) => value), ...filtersOf(resolution)];
  return values.map(signatureOf).join("\n");
}

/** A definition after all that it took over from, oldest first. */
export function lineOf(version: ViewVersion, schema: Schema): ViewVersion[] {
  const line = new Set([version]);
  for (const each of line) line.add(predecessorOf(each, schema) ?? each);
  return [...line].reverse();
}

/** A view's query against the schema just before a step. */
export function resolutionAt(model: ViewModel, step: Step, schema: Schema): Resolution {
  return resolveInStep(model.view.query, model.step, schema.timeline.lookupAt(step.index));
}

/** The columns of `table` that a query's result depends on. ClickHouse prunes what a subquery selects in vain. */
export function columnsNeeded({ query, uses }: Resolution, table: SchemaObject): ColumnValue[] {
  const inClauses = uses.filter(
    ({ node, select }) => ![...select.items, ...select.withItems].some((item) => contains(item, node)),
  );
  const roots: Value[] = [...query.outputs, ...inClauses].map(({ value }) => value);
  return roots.flatMap(tableColumnsOf).filter(({ relation }) => isSameObject(relation.read?.object, table));
}

/** The views that an insert into `table` runs just before a step, without those that a RENAME has cut off from it. */
export function viewsRunBy(table: SchemaObject, step: Step, schema: Schema): ViewModel[] {
  return schema.flow.triggeredBy(table, step.index).filter((model) => model.isSound && !isCutOff(model, step, schema));
}

function isCutOff({ view, source, step: birth }: ViewModel, step: Step, schema: Schema): boolean {
  const resumed = schema.flow.versionOf(view)?.pauses.findLast(({ to }) => to.index < step.index)?.to ?? birth;
  const home = source?.object?.name.key;
  let key = home;
  for (const change of schema.timeline.renames) {
    if (resumed.index < change.step.index && change.step.index < step.index && change.key === key)
      key = change.movedTo!.name.key;
  }
  return key !== home;
}
