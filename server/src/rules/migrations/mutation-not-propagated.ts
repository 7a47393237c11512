import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { addsRows, eventsOf, keepsRows, mayHoldRows, targetAt } from "../../graph/row-events";
import type { Step, Touch } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { named } from "../../schema/names";
import { isSameObject, type MaterializedView, type SchemaObject, type Table } from "../../schema/objects";
import { listOf } from "../../text/wording";
import { replace, textAt } from "../../sql/edits";
import { showsOverlap } from "../../semantics/repeats";
import { isByAge } from "../../semantics/retention";
import { defineRule, type Finding } from "../rule";
import { relatedView } from "../statements";
import { columnsNeeded, resolutionAt, viewsRunBy } from "./succession";

export const mutationNotPropagated = defineRule({
  name: "mutation-not-propagated",
  severity: "warning",
  needsOrder: "of statements",
  docs: {
    summary: "Rows are deleted or changed in a view's source, and its target keeps the old ones.",
    why: `A view runs on inserts only. DELETE, UPDATE, TRUNCATE and DROP PARTITION leave the target as it is, and loading the
corrected rows adds them to it a second time. Make the same change in the target. Removing old rows by age, or emptying
the source without loading it again, is often meant to spare the target, so that is an info.

The view's own name is no way to the target either: with TO, TRUNCATE on the view does nothing, and ClickHouse refuses a
mutation or a partition operation on it.`,
    example: {
      setup: `CREATE TABLE likes (post UInt32, account UInt64) ENGINE = MergeTree ORDER BY post;
CREATE TABLE like_counts (post UInt32, total UInt64) ENGINE = SummingMergeTree ORDER BY post;
CREATE MATERIALIZED VIEW like_counts_mv TO like_counts AS SELECT post, count() AS total FROM likes GROUP BY post;
INSERT INTO likes VALUES (1, 10), (2, 11);`,
      wrong: "ALTER TABLE likes DELETE WHERE post = 2;",
      right: `ALTER TABLE likes DELETE WHERE post = 2;
ALTER TABLE like_counts DELETE WHERE post = 2;`,
    },
    ignoreWhen: "The target is meant to outlive the rows that it was computed from.",
  },
  *operation(step, schema) {
    if (step.group.role === "model") return;
    for (const touch of step.touches) {
      const { kind, object } = touch;
      if (kind !== "mutate" && kind !== "truncate") continue;
      if (object?.kind === "table") yield* checkSource(touch, object, step, schema);
      else if (object?.kind === "materialized-view" && object.to) yield* checkViewName(touch, object, step, schema);
    }
  },
});

function* checkViewName(
  { kind, reference, action }: Touch,
  view: MaterializedView,
  step: Step,
  schema: Schema,
): Iterable<Finding> {
  const to = view.to!;
  const isTruncate = kind === "truncate";
  if (action?.kind === "clear-column" || (isTruncate && isChangedToo(schema.flow.find(to, step.index), step, schema)))
    return;
  const target = textAt(view.origin.file, view.create.to!);
  const effect = isTruncate ? "TRUNCATE on it removes nothing" : "ClickHouse refuses this statement";
  yield {
    at: reference.span,
    severity: isTruncate ? "warning" : "error",
    message: `${named(view)} keeps its rows in ${named({ name: to })}, so ${effect}. Name that table instead.`,
    refused: isTruncate ? undefined : "always",
    fixes: () => [
      { title: `Name ${target} instead`, safety: "unsafe", edits: [replace(step.file, reference.span, target)] },
    ],
  };
}

function* checkSource(touch: Touch, source: Table, step: Step, schema: Schema): Iterable<Finding> {
  const { action, reference } = touch;
  if (!keepsRows(source) || !removesOrChanges(touch, source, step, schema)) return;
  // A script that has only just made the table is showing what it will do to real rows; a migration has none to change.
  if (!mayHoldRows(source, step, schema) && (step.group.role === "migration" || touch.kind === "truncate")) return;
  const stale = [source, ...schema.flow.frontsOf(source)]
    .flatMap((table) => viewsRunBy(table, step, schema))
    .flatMap((model) => {
      const target = targetAt(model, step, schema);
      const isStale =
        target &&
        keepsRows(target) &&
        readsChange(model, touch, step, schema) &&
        !isChangedToo(target, step, schema) &&
        !isNamedInstead(model, step, schema);
      return isStale && isSameObject(target, targetAt(model, { ...step, index: END }, schema))
        ? [{ model, target }]
        : [];
    });
  if (stale.length === 0) return;
  const targets = listOf([...new Set(stale.map(({ target }) => named(target)))]);
  const isUpdate = action?.kind === "update" || action?.kind === "clear-column";
  const isReloaded =
    !isUpdate &&
    eventsOf(source, schema).some(
      (event) =>
        event.step.file === step.file && event.step.index > step.index && addsRows(event) && event.kind !== "attach",
    );
  const doubles = isReloaded && stale.some(({ model, target }) => showsOverlap(target, [model.feed]));
  const isCorrection = isUpdate || (action?.kind === "delete" && !isByAge(action.where, source));
  const effect = isUpdate
    ? `the old values stay in ${targets}`
    : `the rows removed from ${named(source)} stay in ${targets}`;
  yield {
    at: reference.span,
    severity: doubles || isCorrection ? undefined : "info",
    message: `Views run only on inserts, so ${effect}${doubles ? ", and loading them again counts them twice" : ""}. Make the same change there${doubles || isCorrection ? "" : ", unless that is meant"}.`,
    related: stale.map(({ model }) => relatedView(model.view)),
  };
}

function removesOrChanges({ action }: Touch, source: Table, step: Step, schema: Schema): boolean {
  if (action?.kind !== "partition") return true;
  if (action.operation === "move") return action.other !== undefined;
  const comesBack = eventsOf(source, schema).some((event) => event.kind === "attach" && event.step.index >= step.index);
  return action.operation === "drop" || (action.operation === "detach" && !comesBack);
}

function readsChange(model: ViewModel, { action, object }: Touch, step: Step, schema: Schema): boolean {
  const changed =
    action?.kind === "update"
      ? action.assignments.map(({ column }) => column)
      : action?.kind === "clear-column"
        ? [action.column]
        : undefined;
  if (!changed) return true;
  const table = schema.flow.find(model.source!.reference, step.index) ?? object!;
  const needed = columnsNeeded(resolutionAt(model, step, schema), table);
  return needed.some(({ column }) => changed.some(({ text }) => text === column.name));
}

/** The target is corrected or reloaded in the same migration or script, or in a later one. */
function isChangedToo(target: SchemaObject | undefined, step: Step, schema: Schema): boolean {
  return eventsOf(target, schema).some((event) => {
    const isLater = event.step.index > step.index;
    return addsRows(event) ? isLater && event.kind !== "fed" : isLater || event.step.group === step.group;
  });
}

/** The same change is aimed at the view's name, which has a finding of its own. */
function isNamedInstead({ view }: ViewModel, { group }: Step, schema: Schema): boolean {
  return schema.flow
    .activitiesOf(view)
    .some(({ step, touch }) => step.group === group && (touch.kind === "mutate" || touch.kind === "truncate"));
}
