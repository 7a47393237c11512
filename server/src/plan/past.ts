import type { Schema } from "../graph/analyze";
import type { ViewModel } from "../graph/model";
import type { Step } from "../replay/steps";
import { leftmostPath, signatureOf } from "../resolve/walk";
import type { Table } from "../schema/objects";
import { type Draft, draftOf, textOf } from "../sql/draft";
import { attempt, Refusal } from "../sql/refusal";
import { fromSpan } from "../syntax/nodes";
import { spellingOf } from "./queries";

/** The queries that a view has had before, latest first, but for those that lasted only while one file ran. */
function earlierVersions({ view }: ViewModel, { flow }: Schema): ViewModel[] {
  const models: ViewModel[] = [];
  for (let version = flow.versionOf(view); version?.previous; version = version.previous)
    if (version.previous.step.file !== version.step.file) models.push(version.previous.atBirth);
  return models;
}

/** Of the versions that wrote this very table, and not one that it has replaced. */
function wrote(table: Table, model: ViewModel, schema: Schema): boolean {
  return model.step.index >= (schema.stepOf(table.origin.statement)?.index ?? 0);
}

/** The columns whose stored values an earlier query computed in another way, and those that it did not fill. */
export function unevenColumns(model: ViewModel, schema: Schema): { changed: string[]; added: string[] } {
  const earlier = earlierVersions(model, schema);
  const signatureIn = ({ resolution }: ViewModel, name: string): string | undefined => {
    const output = resolution.query.outputs.find((each) => each.name === name);
    return output && signatureOf(output.value);
  };
  const names = model.resolution.query.outputs.flatMap(({ name }) => name ?? []);
  const differsIn = (other: ViewModel, name: string): boolean => signatureIn(other, name) !== signatureIn(model, name);
  const own = earlier.filter((other) => wrote(model.storage!, other, schema));
  return {
    changed: names.filter((name) =>
      own.some((other) => signatureIn(other, name) !== undefined && differsIn(other, name)),
    ),
    added: names.filter((name) => earlier.some((other) => differsIn(other, name))),
  };
}

export function wasFilledBefore(
  model: ViewModel,
  column: string | undefined,
  { index }: Step,
  schema: Schema,
): boolean {
  return [model, ...earlierVersions(model, schema)].some(
    ({ step, resolution }) => step.index < index && resolution.query.outputs.some(({ name }) => name === column),
  );
}

/** A view's query, which also lets in the rows that its earlier filters did. */
export function withEarlierFilters(draft: Draft, model: ViewModel, schema: Schema): Draft {
  const { node } = leftmostPath(draft.resolution.query).at(-1)!;
  if (!node.where) return draft;
  const earlier = earlierVersions(model, schema)
    .filter((other) => wrote(model.storage!, other, schema))
    .map(({ resolution, step }) => {
      const where = leftmostPath(resolution.query).at(-1)?.node.where;
      return where ? textOf(step, where.expr) : "1";
    });
  const filters = new Map([textOf(draft, node.where.expr), ...earlier].map((sql) => [spellingOf(sql), `(${sql})`]));
  if (filters.size === 1) return draft;
  const edit = { start: fromSpan(node).end, end: node.where.end, text: ` WHERE ${[...filters.values()].join(" OR ")}` };
  const widened = attempt(() => draftOf(textOf(draft, draft.query, [edit]), draft));
  return widened instanceof Refusal || widened.resolution.unknownColumns.length > 0 ? draft : widened;
}
