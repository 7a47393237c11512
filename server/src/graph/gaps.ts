import { forwardsInserts } from "../dialect/engines";
import { areEquivalent, isFullyKnown } from "../dialect/type-traits";
import type { SourceFile } from "../project/plan";
import { END, type Timeline } from "../replay/timeline";
import type { Output, Resolution } from "../resolve/model";
import type { Reference } from "../schema/names";
import type { Column, SchemaObject } from "../schema/objects";
import { contains, type Span } from "../text/span";
import type { Link, ViewModel } from "./model";

/** What a table is to a view. `behind` is one that a Distributed or Buffer table hands its rows to. */
export type TableRole = "source" | "target" | "read" | "behind" | "view";

/** Something in a view's model that is unknown, so that the rules which need it say nothing. */
export type Gap =
  | { readonly kind: "undefined"; readonly role: TableRole; readonly reference: Reference }
  | { readonly kind: "opaque" | "open" | "engine"; readonly role: TableRole; readonly object: SchemaObject }
  | { readonly kind: "placeholder"; readonly span: Span }
  | { readonly kind: "function" | "table-function" | "absent-column"; readonly name: string }
  | { readonly kind: "column-type"; readonly column: Column }
  | { readonly kind: "output-type" | "output-name"; readonly output: Output }
  | { readonly kind: "cast"; readonly link: Link }
  | { readonly kind: "outputs" };

/** Empty only if all is known. Where there is a cause, such as a missing table, what follows from it is left out. */
export function gapsOf(model: ViewModel, timeline: Timeline): Gap[] {
  const { step, view, source, target, resolution } = model;
  const ofQuery = [
    ...resolution.reads.flatMap((read) =>
      gapsOfTable(read.reference, read.object, read === source ? "source" : "read", timeline),
    ),
    ...placeholdersIn(model),
    ...gapsOfNames(resolution),
  ];
  // A table that is made from the view's own SELECT is open for the query's reasons.
  const isMadeByView = view.inner !== undefined || (step.group.role === "model" && target?.origin.file === step.file);
  const ofTarget = gapsOfTable(view.to, target, "target", timeline).filter(
    ({ kind }) => kind !== "open" || !isMadeByView || ofQuery.length === 0,
  );
  return ofQuery.length > 0 ? [...ofQuery, ...ofTarget] : [...ofTarget, ...gapsOfOutputs(model, ofTarget.length === 0)];
}

/** The tables that a view needs and no file defines. */
export function undefinedTablesOf(model: ViewModel, timeline: Timeline): Reference[] {
  return gapsOf(model, timeline).flatMap((gap) => (gap.kind === "undefined" ? gap.reference : []));
}

function gapsOfTable(
  reference: Reference | undefined,
  object: SchemaObject | undefined,
  role: TableRole,
  timeline: Timeline,
  passed: readonly SchemaObject[] = [],
): Gap[] {
  if (!object) return reference ? [{ kind: "undefined", role, reference }] : [];
  if (passed.includes(object)) return [];
  if (object.kind === "opaque" || object.origin.statement.broken) return [{ kind: "opaque", role, object }];
  const follow = (next: Reference): Gap[] =>
    gapsOfTable(next, timeline.find(next, END), "behind", timeline, [...passed, object]);
  if (object.kind === "materialized-view" && object.to) return follow(object.to);
  const table = object.kind === "materialized-view" ? object.inner : object.kind === "table" ? object : undefined;
  const behind = table?.behind ? follow(table.behind) : [];
  if (behind.length > 0) return behind;
  const open: Gap[] = object.columns.open ? [{ kind: "open", role, object }] : [];
  if (!table) return open;
  const { engine, sortingKey } = table;
  const isKnown = forwardsInserts(engine.family)
    ? table.behind !== undefined
    : engine.family !== "unknown" && (sortingKey !== undefined || !engine.isMergeTree);
  return isKnown ? open : [...open, { kind: "engine", role, object }];
}

/** One in a table's name hides nothing if the table is found, and is that table's gap if it is not. */
function placeholdersIn({ step, view, resolution }: ViewModel): Gap[] {
  if (step.file.expansion.holes.length === 0) return [];
  const inside = holesWithin(step.file, view.query).filter(
    (hole) => !resolution.reads.some(({ reference }) => contains(reference.span, hole)),
  );
  const inSchedule = view.refresh && view.refreshOrigin.file === step.file ? holesWithin(step.file, view.refresh) : [];
  return [...inside, ...inSchedule, ...step.statement.holes].map((span) => ({ kind: "placeholder", span }));
}

const holesByFile = new WeakMap<SourceFile, readonly Span[]>();

/** The placeholders with no value in a span of a file. */
export function holesWithin(file: SourceFile, span: Span): Span[] {
  const { expansion } = file;
  if (expansion.holes.length === 0) return [];
  let holes = holesByFile.get(file);
  if (!holes) {
    holes = expansion.holes.map(({ start, end }) => ({
      start: expansion.originalStart(start),
      end: expansion.originalEnd(end),
    }));
    holesByFile.set(file, holes);
  }
  return holes.filter((hole) => contains(span, hole));
}

function gapsOfNames({ selects, uses, unknownColumns }: Resolution): Gap[] {
  const gaps: Gap[] = unknownColumns.map(({ name }) => ({ kind: "absent-column", name }));
  for (const { calls, relations } of selects) {
    for (const { role, name } of calls) if (role === "unknown") gaps.push({ kind: "function", name });
    for (const { open, query, item } of relations)
      if (open && !query && item.source.kind === "call") gaps.push({ kind: "table-function", name: item.source.name });
  }
  for (const { value } of uses) {
    const column = value.kind === "column" ? value.column.stored : undefined;
    if (column && !isFullyKnown(column.type)) gaps.push({ kind: "column-type", column });
  }
  return gaps;
}

function gapsOfOutputs({ view, resolution, feed, breakages }: ViewModel, isTargetKnown: boolean): Gap[] {
  const { query, selects } = resolution;
  if (!query.complete || selects.some(({ hasUnknowns }) => hasUnknowns)) return [{ kind: "outputs" }];
  const isClear = ({ output, verdict }: Link): boolean => verdict.outcome !== "unknown" && isFullyKnown(output.type);
  if (feed?.links.length === query.outputs.length && query.branches.length === 1 && feed.links.every(isClear))
    return [];
  const broken = breakages.flatMap((breakage) => ("link" in breakage ? breakage.link : []));
  const links = new Map([...(feed?.links ?? []), ...broken].map((link) => [link.output.value, link]));
  return query.outputs.flatMap((output): Gap | [] => {
    if (!isFullyKnown(output.type)) return { kind: "output-type", output };
    if (!isTargetKnown || !feed) return [];
    const link = links.get(output.value);
    // An output that MODIFY QUERY adds to an inner table has no link, and is that statement's fault.
    if (!link) return view.inner && output.naming === "alias" ? [] : { kind: "output-name", output };
    const { column, verdict } = link;
    if (!column || verdict.outcome !== "unknown" || areEquivalent(output.type, column.type)) return [];
    return isFullyKnown(column.type) ? { kind: "cast", link } : { kind: "column-type", column };
  });
}
