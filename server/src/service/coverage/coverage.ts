import type { Schema } from "../../graph/analyze";
import { gapsOf } from "../../graph/gaps";
import type { ViewModel } from "../../graph/model";
import type { Diagnostic } from "../../lint/diagnostic";
import { internalError, unreadableFile } from "../../lint/notices";
import { modelTraitsOf } from "../../project/dbt/model-traits";
import { stemOf } from "../../project/paths";
import type { SchemaPlan } from "../../project/plan";
import type { Layout } from "../../project/project";
import type { Coverage, CoverageCounts, Reason, ViewCoverage } from "../../protocol/coverage";
import type { Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { groupBy } from "../../text/collections";
import { type Location, locate, overlaps } from "../../text/span";
import { inBatches, type Work } from "../../text/work";
import { inputProblems } from "../input-problems";
import type { Inputs } from "../inputs";
import { explainBroken, explainGap } from "./reasons";
import { type ViewHead, viewHeadsIn } from "./view-heads";

type View = ViewCoverage<Location>;

const FAULT: Reason = {
  reason: "chmv failed on it.",
  remedy: '"chmv check" gives the error as internal-error. Please report it.',
};

/** How far each live view is checked. `findings` are those of the rules, before any is turned off or hidden. */
export function* coverageOf(
  inputs: Inputs,
  schemas: readonly Schema[],
  findings: readonly Diagnostic[],
): Work<Coverage<Location>> {
  const { layout, texts, unreadable } = inputs;
  const faults = groupBy(
    findings.filter(({ rule }) => rule === internalError.name),
    ({ location }) => location.path,
  );
  const views: View[] = [];
  const schemasByName = new Map(schemas.map((schema) => [schema.plan.name, schema]));
  for (const plan of layout.schemas) {
    const schema = schemasByName.get(plan.name);
    for (const view of schema ? yield* viewsOf(schema, faults) : viewsOfFailed(plan)) views.push(view);
  }
  yield* inBatches(layout.files, ([path, { kind, reason }]) => {
    if (kind !== "other-dialect") return;
    const why = {
      reason: `Its file is not taken for ClickHouse: ${reason}.`,
      remedy: "If it is, name the file *.clickhouse.sql.",
    };
    for (const head of foreignHeadsOf(layout, path, texts.get(path) ?? "")) views.push(unchecked(path, head, why));
  });
  const unreadFiles = inputProblems(inputs).flatMap(({ rule, location }) => {
    if (rule !== unreadableFile.name) return [];
    const { path } = location;
    const { reason, head } = unreadable.get(path) ?? {
      reason: layout.unreadPrograms.get(path)!,
      head: texts.get(path)!,
    };
    const why = { reason: `Its file is not read: ${reason}.`, remedy: "Split the file, or make it readable text." };
    for (const { name } of viewHeadsIn(head)) views.push(unchecked(path, { ...location, name }, why));
    return { place: location, reason };
  });
  return { views, unreadFiles };
}

export function countsOf({ views, unreadFiles }: Coverage<unknown>): CoverageCounts {
  const counts = { full: 0, partial: 0, unchecked: 0, unreadFiles: unreadFiles.length };
  for (const { level } of views) counts[level]++;
  return counts;
}

const viewsBySchema = new WeakMap<Schema, readonly View[]>();

function* viewsOf(schema: Schema, faults: ReadonlyMap<string, readonly Diagnostic[]>): Work<readonly View[]> {
  const known = viewsBySchema.get(schema);
  if (known) return known;
  const views: View[] = [];
  yield* inBatches(schema.versions, ({ current, view, step, end }) => {
    if (current) views.push(ofModel(current, schema, faults.get(step.file.path) ?? []));
    else if (end?.after?.kind === "opaque" && end.cause === "unreadable" && isStillOpaque(end.key, schema)) {
      const why = explainGap({ kind: "opaque", role: "view", object: end.after }, step);
      views.push(unchecked(view.definition.path, { ...view.definition, name: view.name.display }, why));
    }
  });
  for (const step of schema.steps) {
    if (step.statement.broken) for (const view of viewsWithoutModel(step, schema)) views.push(view);
  }
  const named = views.map((view) => ({ ...view, schema: schema.plan.name }));
  viewsBySchema.set(schema, named);
  return named;
}

function ofModel(model: ViewModel, { timeline }: Schema, faults: readonly Diagnostic[]): View {
  const { view, step, isSound } = model;
  const place = view.origin.statement === step.statement ? view.definition : locate(step.file.path, step.statement);
  const name = view.name.display;
  if (!isSound)
    return { name, place, level: "unchecked", reasons: [explainBroken(step.statement.broken ? step : view.origin)] };
  const all = gapsOf(model, timeline).map((gap) => explainGap(gap, step));
  if (faults.some(({ location }) => overlaps(location, step.statement))) all.push(FAULT);
  if (all.length === 0) return { name, place, level: "full", reasons: all };
  const reasons = [...new Map(all.map((each) => [each.reason, each])).values()];
  const isRead = model.resolution.query.branches.length > 0;
  return { name, place, level: isRead ? "partial" : "unchecked", reasons };
}

/** Those in a statement that did not parse, which may have run on into others, and in the unread rest of a file. */
function viewsWithoutModel(step: Step, schema: Schema): View[] {
  const { file, statement, changes } = step;
  const isRest = statement === file.script.statements.at(-1) && statement.terminatorEnd === undefined;
  const heads = viewHeadsIn(file.text, { start: statement.start, end: isRest ? file.text.length : statement.end });
  const own = statement.kind === "unparsed" ? changes[0] : undefined;
  const isOwnCounted =
    statement.kind === "create-view"
      ? statement.flavor === "materialized"
      : own !== undefined && (own.before?.kind === "materialized-view" || !isStillOpaque(own.key, schema));
  const why = explainBroken(step);
  // The head of a dbt model's view is generated.
  if (step.group.role === "model" && own && statement === file.script.statements.at(-1) && isViewModel(file.text))
    return [unchecked(file.path, { ...own.span, name: own.after!.name.display }, why)];
  return heads.slice(isOwnCounted ? 1 : 0).map((head) => unchecked(file.path, head, why));
}

function isStillOpaque(key: string, { timeline }: Schema): boolean {
  return timeline.objectAt(key, END)?.kind === "opaque";
}

function viewsOfFailed({ groups }: SchemaPlan): View[] {
  return groups.flatMap(({ files }) =>
    files.flatMap(({ path, expansion }) =>
      viewHeadsIn(expansion.text).map(({ name, start, end }) =>
        unchecked(path, { name, start: expansion.originalStart(start), end: expansion.originalEnd(end) }, FAULT),
      ),
    ),
  );
}

const foreignHeads = new WeakMap<Layout["files"], Map<string, { text: string; heads: readonly Head[] }>>();

type Head = Omit<ViewHead, "isClickHouse">;

function foreignHeadsOf({ files }: Layout, path: string, text: string): readonly Head[] {
  const byPath = foreignHeads.get(files) ?? new Map<string, { text: string; heads: readonly Head[] }>();
  foreignHeads.set(files, byPath);
  if (byPath.get(path)?.text !== text) {
    const isModel = isViewModel(text) && /\b(?:engine|order_by)\s*=/.test(text);
    const heads = isModel
      ? [{ name: stemOf(path), start: 0, end: 0 }]
      : viewHeadsIn(text).filter(({ isClickHouse }) => isClickHouse);
    byPath.set(path, { text, heads });
  }
  return byPath.get(path)!.heads;
}

function isViewModel(text: string): boolean {
  return modelTraitsOf(text).materialized === "materialized_view";
}

function unchecked(path: string, head: Head, reason: Reason): View {
  return { name: head.name, place: locate(path, head), level: "unchecked", reasons: [reason] };
}
