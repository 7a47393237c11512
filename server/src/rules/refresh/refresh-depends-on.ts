import { isAtLeast, printVersion, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { END } from "../../replay/timeline";
import { named, type Reference, referenceTo, sqlName } from "../../schema/names";
import { isSameObject, type MaterializedView, type SchemaObject } from "../../schema/objects";
import type { Refresh } from "../../syntax/statement-tree";
import { locate } from "../../text/span";
import { nearMisses } from "../../text/spelling";
import { code } from "../../text/wording";
import { replace } from "../../sql/edits";
import { defineRule, type Finding, type Fix } from "../rule";

export const refreshDependsOn = defineRule({
  name: "refresh-depends-on",
  severity: "error",
  docs: {
    summary: "DEPENDS ON names something that never refreshes, so the view waits for ever.",
    why: `A view with \`DEPENDS ON\` refreshes only after the refreshable views that it names. ClickHouse accepts any name
there: a table, an incremental view, a misspelling, the view itself, or a view that waits for this one. The view then
never refreshes on schedule, and there is no error. Name the refreshable view, not its target.

A view that reads another's target on the same schedule without \`DEPENDS ON\` gets an info: both start together, so it
reads the result of the period before. Up to 26.5, ClickHouse takes \`DEPENDS ON\` only with \`REFRESH EVERY\`.`,
    example: {
      setup: `CREATE DATABASE IF NOT EXISTS app;
CREATE TABLE app.laps (runner String) ENGINE = MergeTree ORDER BY runner;
CREATE TABLE app.counts (runner String, total UInt64) ENGINE = MergeTree ORDER BY runner;
CREATE TABLE app.best AS app.counts;
CREATE MATERIALIZED VIEW app.counts_mv REFRESH EVERY 1 HOUR TO app.counts AS
SELECT runner, count() AS total FROM app.laps GROUP BY runner;`,
      wrong: `CREATE MATERIALIZED VIEW app.best_mv REFRESH EVERY 1 HOUR DEPENDS ON app.counts TO app.best AS
SELECT runner, total FROM app.counts ORDER BY total DESC LIMIT 3;`,
      right: `CREATE MATERIALIZED VIEW app.best_mv REFRESH EVERY 1 HOUR DEPENDS ON app.counts_mv TO app.best AS
SELECT runner, total FROM app.counts ORDER BY total DESC LIMIT 3;`,
    },
    ignoreWhen: "The view that it names is created outside these files, or you only ever run `SYSTEM REFRESH VIEW`.",
  },
  *view(model, schema) {
    const { view } = model;
    if (!view.refresh || model.lifetime !== "current") return;
    const dependencies = dependenciesOf(view);
    for (const reference of dependencies) {
      const finding = endlessWait(reference, model, schema);
      if (finding) yield { at: locate(view.refreshOrigin.file.path, reference.span), ...finding };
    }
    const at = locate(view.refreshOrigin.file.path, view.refresh);
    if (dependencies.length === 0) yield* race(model, schema).map((finding) => ({ at, ...finding }));
    else if (view.refresh.mode !== "every" && !isAtLeast(schema.server.version, SINCE.dependsOnAnySchedule))
      yield {
        at,
        message: `ClickHouse ${printVersion(schema.server.version!)} refuses DEPENDS ON with ${view.refresh.mode ? "REFRESH AFTER" : "no schedule"}. Use REFRESH EVERY.`,
      };
  },
  *operation({ touches }) {
    for (const { action, object } of touches) {
      if (action?.kind !== "modify-refresh" || object?.kind !== "materialized-view" || object.refresh) continue;
      yield {
        at: action,
        refused: "always",
        message: `${named(object)} is an incremental view, and ClickHouse refuses to give it a schedule. Drop it and create it with REFRESH.`,
      };
    }
  },
});

type Fault = Omit<Finding, "at">;

function dependenciesOf({ refresh, refreshOrigin }: MaterializedView): Reference[] {
  return refresh?.dependsOn.map((name) => referenceTo(name, refreshOrigin.database)) ?? [];
}

function isRefreshable(object: SchemaObject | undefined): object is MaterializedView {
  return object?.kind === "materialized-view" && object.refresh !== undefined;
}

function endlessWait(reference: Reference, model: ViewModel, schema: Schema): Fault | undefined {
  const { view } = model;
  const object = schema.flow.find(reference, END);
  const never = `so ${named(view)} waits for ever and never refreshes on schedule`;
  const instead = (meant: MaterializedView): Fix => ({
    title: `Depend on ${meant.name.display}`,
    safety: "unsafe",
    edits: [replace(view.refreshOrigin.file, reference.span, sqlName(meant.name))],
  });
  if (reference.templated || object?.kind === "opaque") return undefined;
  if (isSameObject(object, view))
    return { message: `This is the view itself, ${never}. Name the view that fills the tables it reads.` };
  if (object?.kind === "materialized-view" && object.refresh) {
    if (!waitsFor(object, view, schema)) return undefined;
    return {
      message: `${named(object)} in turn waits for this view, ${never}. Remove one of the dependencies.`,
      related: [{ location: object.definition, message: `${named(object)} is defined here.` }],
    };
  }
  if (object) {
    const kind =
      object.kind === "materialized-view"
        ? "an incremental view"
        : object.kind === "view"
          ? "a plain view"
          : `a ${object.kind}`;
    const writers = schema.flow.feedersOf(object).filter((writer) => writer.view.refresh && writer.view !== view);
    const meant = writers.length === 1 ? writers[0]!.view : undefined;
    return {
      message: `${named(object)} is ${kind}, which has no refreshes, ${never}. ${meant ? `Name ${named(meant)}, the view that fills it.` : "Name a refreshable view, or remove the dependency."}`,
      related: [{ location: object.definition, message: `${named(object)} is defined here.` }],
      fixes: () => [meant && instead(meant)],
    };
  }
  const candidates = schema.objects.filter(isRefreshable).filter((other) => !isSameObject(other, view));
  const misses = nearMisses(
    reference.object,
    candidates.map(({ name }) => name.object),
  );
  const removal = schema.timeline.changesOfName(reference).at(-1);
  const fillers = upstreamOf(model, schema).filter(
    (other) => !dependenciesOf(view).some((listed) => isSameObject(schema.flow.find(listed, END), other)),
  );
  const meant = isRefreshable(removal?.movedTo)
    ? removal.movedTo
    : (candidates.find(({ name }) => name.object === misses[0]) ?? (fillers.length === 1 ? fillers[0] : undefined));
  // Where a table that the view reads is defined elsewhere, so may be the view that fills it.
  const { reads } = model.resolution;
  const isSelfContained =
    reads.length > 0 &&
    reads.every((read) => read.object && schema.owns(read.object) && read.reference.database === reference.database);
  if (!meant && !removal && !isSelfContained) return undefined;
  return {
    severity: "warning",
    message: `No view is named ${code(reference.display)}${removal ? " any more" : ""}, ${never}. ${meant ? `Name ${named(meant)}.` : "Name a refreshable view, or remove the dependency."}`,
    related: removal && [
      { location: locate(removal.step.file.path, removal.span), message: "The name goes away here." },
    ],
    fixes: () => (meant && !removal ? [instead(meant)] : []),
  };
}

/** Whether `first` waits for `last` through views older than `last`, so that each loop is reported once. */
function waitsFor(first: MaterializedView, last: MaterializedView, schema: Schema): boolean {
  const indexOf = (view: MaterializedView): number => schema.stepOf(view.refreshOrigin.statement)?.index ?? -1;
  const waiting = new Set([first]);
  for (const view of waiting) {
    if (indexOf(view) > indexOf(last)) continue;
    for (const reference of dependenciesOf(view)) {
      const next = schema.flow.find(reference, END);
      if (isSameObject(next, last)) return true;
      if (isRefreshable(next)) waiting.add(next);
    }
  }
  return false;
}

/** The other refreshable views that fill the tables that a view reads. */
function upstreamOf({ view, resolution }: ViewModel, { flow }: Schema): MaterializedView[] {
  const writers = resolution.reads.flatMap(({ object }) =>
    object ? [object, ...flow.writersOf(object).map((writer) => writer.view)] : [],
  );
  return [...new Set(writers)].filter(isRefreshable).filter((other) => !isSameObject(other, view));
}

function race(model: ViewModel, schema: Schema): Fault[] {
  const { view } = model;
  const first = upstreamOf(model, schema).find(
    (other) =>
      startTogether(view.refresh!, other.refresh!) &&
      !dependenciesOf(other).some((reference) => isSameObject(schema.flow.find(reference, END), view)),
  );
  if (!first) return [];
  const message = `${named(view)} starts at the same time as ${named(first)}, whose result it reads, so it gets that of the period before. Add ${code(`DEPENDS ON ${first.name.display}`)}.`;
  return [{ severity: "info", message }];
}

function startTogether(a: Refresh, b: Refresh): boolean {
  const isKnown = a.mode === "every" && a.periodSeconds !== undefined && a.offsetSeconds !== undefined;
  return isKnown && b.mode === "every" && a.periodSeconds === b.periodSeconds && a.offsetSeconds === b.offsetSeconds;
}
