import type { Schema } from "../../graph/analyze";
import { leansOnNeighbour } from "../../lint/run-rules";
import { LEVEL_WORDS } from "../../protocol/coverage";
import type { Step } from "../../replay/steps";
import { referenceTo } from "../../schema/names";
import { groupBy } from "../../text/collections";
import { counted } from "../../text/printable";
import type { Comparison } from "./comparison";
import type { Entry, ObjectChange } from "./model";
import { tableOf } from "./definitions";
import type { Pair } from "./pairs";
import { programRemovals } from "./program-removals";
import { code, codes, fenced, tokensIn } from "./words";

/** What the change touches and the review cannot speak for. `views` are those that it names, by schema and label. */
export function uncheckedParts(
  comparison: Comparison,
  changes: ReadonlyMap<Pair, ObjectChange>,
  views: readonly { readonly schema: string; readonly label: string | undefined }[],
  changedPaths: ReadonlySet<string>,
  isIncluded: (path: string) => boolean,
): Entry[] {
  const named = new Set(views.map(({ schema, label }) => `${schema}\0${label}`));
  const partial = comparison.now.snapshot.coverage.views.flatMap(({ name, schema, place, level, reasons }) => {
    if (level === "full" || !named.has(`${schema}\0${name}`)) return [];
    const why = reasons.slice(0, 3).map(({ reason }) => fenced(reason));
    return {
      schema,
      place: comparison.now.lineOf(place),
      message: `${code(name)} is ${LEVEL_WORDS[level]}. ${why.join(" ")}`,
    };
  });
  const ofSettings = [...changes].flatMap(([{ before, after }, { schema, place, label }]) =>
    before && after && comparison.queryDifferenceOf(before, after)?.settings.length
      ? {
          schema,
          place,
          message: `chmv does not know whether the changed SETTINGS of ${code(label)} alter what it gives.`,
        }
      : [],
  );
  const ofSources = [...changes].flatMap(([pair, { schema, place, label }]) =>
    comparison.definitionDifferenceOf(pair)?.sourceSettings.length
      ? { schema, place, message: `chmv does not know whether the changed SETTINGS of ${code(label)} alter its rows.` }
      : [],
  );
  return [
    ...ofFiles(comparison, changedPaths, isIncluded),
    ...ofSettings,
    ...ofSources,
    ...ofScripts(changes),
    ...uncheckedStatements(comparison),
    ...programRemovals(comparison, [...changedPaths].filter(isIncluded)),
    ...partial,
  ];
}

function ofFiles(
  { earlier, now, steps }: Comparison,
  changedPaths: ReadonlySet<string>,
  isIncluded: (path: string) => boolean,
): Entry[] {
  const entries: Entry[] = [];
  const add = (path: string, message: string): void =>
    void (isIncluded(path) && entries.push({ schema: undefined, place: { path, line: 1 }, message }));
  for (const path of steps.editedMigrations)
    add(
      path,
      "This migration existed before, and is edited. A database that has run it does not get the edit: the review shows a fresh install.",
    );
  for (const path of steps.deletedMigrations)
    add(
      path,
      "This migration is deleted. A database that has run it keeps what it did: the review shows a fresh install.",
    );
  for (const [path, { kind, reason }] of now.snapshot.layout.files) {
    const [why, whyBefore] = [now.snapshot.whyUnreadable(path), earlier.snapshot.whyUnreadable(path)];
    if (why && whyBefore && !changedPaths.has(path)) continue;
    const wasChecked = earlier.snapshot.layout.files.get(path)?.kind === "clickhouse";
    if (why && kind === "clickhouse") add(path, `This file is not read, because ${fenced(why)}.`);
    else if (whyBefore && kind === "clickhouse")
      add(path, `Its earlier text is not read, because ${fenced(whyBefore)}. All in it counts as new.`);
    else if (wasChecked && kind !== "clickhouse")
      add(path, `This file is now left out, because ${fenced(reason)}. All in it counts as removed.`);
  }
  return entries;
}

/** A schema file says what a table should be, and not how it gets there. */
function ofScripts(changes: ReadonlyMap<Pair, ObjectChange>): Entry[] {
  const inPlace = [...changes].flatMap(([{ before, after }, change]) => {
    const { object, schema } = (after ?? before)!;
    const isScript = schema.stepOf(object.origin.statement)?.group.role !== "migration";
    return isScript && before && (tableOf(before.object) || before.object.kind === "materialized-view") ? change : [];
  });
  return Array.from(
    groupBy(inPlace, ({ schema }) => schema),
    ([schema, group]) => ({
      schema,
      place: group[0]!.place,
      message: `No migration brings about the change of ${codes(group.map(({ label }) => label))}, so what applying it destroys or rebuilds is not known.`,
    }),
  );
}

export function uncheckedStatements(comparison: Comparison): Entry[] {
  const { now, steps } = comparison;
  return now.snapshot.schemas.flatMap((schema) => {
    const added = comparison.covers(schema) ? schema.steps.filter((step) => steps.added.has(step)) : [];
    const entry = ({ file, statement }: Step, message: string): Entry => ({
      schema: schema.plan.name,
      place: now.lineOf({ path: file.path, start: statement.start }),
      message,
    });
    const entries = added.flatMap((step) => {
      const message = whyUnknown(step, schema);
      return message ? entry(step, message) : [];
    });
    const passed = added.filter((step) => openingsOf(step).length > 0);
    for (const group of groupBy(passed, ({ file }) => file).values()) {
      const openings = [...new Set(group.flatMap(openingsOf))];
      entries.push(
        entry(
          group[0]!,
          `chmv does not follow ${counted(group.length, "statement")} in this file: ${codes(openings)}.`,
        ),
      );
    }
    return entries;
  });
}

function whyUnknown(step: Step, schema: Schema): string | undefined {
  const { statement, touches, database } = step;
  if (statement.broken || statement.kind === "unparsed")
    return "This statement is not understood, so what it does is not known.";
  if (statement.kind === "alter" && touches.some(({ kind, object }) => kind === "missing" || object?.kind === "opaque"))
    return `This alters ${code(referenceTo(statement.name, database).display)}, whose definition is not known.`;
  // A view is checked all the same, as it ends up.
  if (!schema.flow.versionBegunBy(step) && leansOnNeighbour({ step, lifetime: "step" }, schema))
    return "This uses a table of another schema, whose state at that time is not known. ClickHouse may refuse it.";
  const missing = statement.kind === "rename" ? touches.filter(({ kind }) => kind === "missing") : [];
  return missing.length > 0
    ? `This renames ${codes(missing.map(({ reference }) => reference.display))}, whose definition is not known.`
    : undefined;
}

/** The first keywords of what no schema keeps, such as GRANT or FREEZE. The rest may hold a password. */
function openingsOf({ statement, file }: Step): string[] {
  const spans =
    statement.kind === "skipped" || (statement.kind === "set" && statement.scope === "profile")
      ? [statement]
      : statement.kind === "alter"
        ? statement.actions.filter(({ kind }) => kind === "other")
        : [];
  const openings = spans.map((span) =>
    tokensIn(file, span)
      .slice(0, 2)
      .map(({ key }) => key)
      .join(" ")
      .trim(),
  );
  return openings.filter(
    (words) => !/^(?:MATERIALIZE|APPLY|REWRITE|SHOW|DESC|EXPLAIN|EXISTS|CHECK|SYSTEM (?:FLUSH|SYNC|WAIT))/.test(words),
  );
}
