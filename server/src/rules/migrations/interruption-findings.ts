// Faults that last only from one statement of a migration to another, while inserts keep coming.
import type { Schema } from "../../graph/analyze";
import { type Interruption, interruptionsBy } from "../../graph/interruptions";
import {
  eventsOf,
  isFedFromOutside,
  isInService,
  loadsHistory,
  sourceAt,
  takesRows,
  targetAt,
} from "../../graph/row-events";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import { isSameObject } from "../../schema/objects";
import { groupBy } from "../../text/collections";
import { rememberLast } from "../../text/memoize";
import { code, listOf } from "../../text/wording";
import type { Finding } from "../rule";
import { relatedStep, relatedView } from "../statements";
import { describeBreakage, failureOf } from "./breakage-wording";

/** A table or a dictionary is gone too early. Another order of the same statements would do no harm. */
export function* missingForAWhile(step: Step, schema: Schema): Iterable<Finding> {
  if (!step.changes.some(({ before }) => before)) return;
  const found = harmfulAt(step, schema).filter(isAvoidable);
  for (const interruptions of groupBy(found, ({ breakage }) => breakage.change).values()) {
    const { model, breakage, until } = interruptions[0]!;
    const { change } = breakage;
    const models = [...new Set(interruptions.map((each) => each.model))];
    const present = schema.timeline.objectsAt(step.index);
    const views = listOf(models.map(({ view }) => named(present.find((it) => isSameObject(it, view)) ?? view)));
    const what = breakage.kind === "column-missing" ? code(breakage.column.name) : named(change.before!);
    const comesBack = until.changes.some(({ key, after }) => key === change.key && after);
    const remedy = comesBack
      ? `Replace it in one statement, with ${change.before!.kind === "dictionary" ? "CREATE OR REPLACE" : "EXCHANGE TABLES"}.`
      : `Drop or change the ${models.length > 1 ? "views" : "view"} first.`;
    yield {
      at: change.span,
      severity: "warning",
      related: [relatedStep(until, "Inserts fail until here."), ...models.map(({ view }) => relatedView(view))],
      message: `${views} still ${models.length > 1 ? "need" : "needs"} ${what} after this statement, so ${failureOf(model)} until a later one mends that. ${remedy}`,
    };
  }
}

/** A table and its view must both change, and no one statement changes both. It is reported where it ends. */
export function* outOfStep(until: Step, schema: Schema): Iterable<Finding> {
  if (!until.changes.some(({ before, cause }) => before ?? cause === "rename")) return;
  const ending = gapsOfFile(schema)(until.file).filter((each) => each.until === until);
  const [first] = ending;
  if (!first) return;
  const { model, breakage } = first;
  const { change } = breakage;
  const [source, target] = [named({ name: model.source!.reference }), named(model.target ?? model.view)];
  const column = change.action && "column" in change.action ? change.action.kind.split("-")[0] : undefined;
  const cause = column ? `${column.toUpperCase()} COLUMN` : breakage.kind === "severed" ? "the RENAME" : "the swap";
  const effect =
    breakage.kind === "severed"
      ? `${named(model.view)} does not run, so any rows inserted into ${source} never reach ${target}`
      : breakage.kind === "output-dropped" || breakage.kind === "no-longer-filled"
        ? `${named(model.view)} fills a column of ${target} with its default value`
        : `${failureOf(model)}, and its rows may stay there without reaching ${target}`;
  const remedy =
    breakage.kind === "severed"
      ? "Swap with EXCHANGE TABLES, which keeps the view running."
      : change.action?.kind === "rename-column"
        ? "`chmv generate rename-column` has no such moment."
        : "Give the view a query that suits both forms of the table first.";
  yield {
    at: until.changes[0]!.action?.kind === "modify-query" ? until.changes[0]!.action.keywords : until.changes[0]!.span,
    severity: "info",
    related: [relatedStep(change.step, "The gap starts here.")],
    message: `Between ${cause} and this statement, ${effect}. ${remedy}`,
  };
}

const gapsOfFile = rememberLast((schema: Schema) => {
  const stepsByFile = groupBy(schema.steps, ({ file }) => file);
  return rememberLast((file: Step["file"]) =>
    stepsByFile.get(file)!.flatMap((step) => {
      const all = harmfulAt(step, schema);
      return all.filter(({ model }) => !all.some((other) => other.model === model && isAvoidable(other)));
    }),
  );
});

function isAvoidable({ breakage }: Interruption): boolean {
  if (breakage.kind === "column-missing") return breakage.change.action?.kind === "drop-column";
  return breakage.kind === "target-missing" || breakage.kind === "read-missing";
}

function harmfulAt(step: Step, schema: Schema): Interruption[] {
  const after = { ...step, index: step.index + 1 };
  return step.changes
    .flatMap((change) => interruptionsBy(change, schema))
    .filter(({ model, breakage, until }) => {
      const source = sourceAt(model, breakage.kind === "severed" ? step : after, schema);
      const isFed = source
        ? // A stream keeps the messages that its views could not take.
          source.engine.family !== "stream" && takesRows(source, step, schema)
        : isFedFromOutside(model, schema) && isInService(model.view, step, schema);
      if (!isFed) return false;
      if (breakage.kind !== "severed") return describeBreakage(breakage, model, [model])?.severity === "error";
      const target = targetAt(model, until, schema);
      // A view that is only retired misses nothing.
      const goesOn = target !== undefined && schema.flow.feedersOf(target, until.index + 1).length > 0;
      return goesOn && !eventsOf(target, schema).some((event) => event.step.index > step.index && loadsHistory(event));
    });
}
