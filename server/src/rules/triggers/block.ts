import type { ViewModel } from "../../graph/model";
import type { Read, ResolvedQuery, ResolvedSelect, SubqueryValue, Value } from "../../resolve/model";
import { leftmostRead } from "../../resolve/walk";
import { isSameObject } from "../../schema/objects";
import { rememberLast } from "../../text/memoize";
import type { Span } from "../../text/span";
import { code } from "../../text/wording";
import { textAt } from "../../sql/edits";

/** The SELECTs whose rows become the view's result: the first one, and every branch of the subqueries first in FROM. */
export const drivingSelects: (model: ViewModel) => readonly ResolvedSelect[] = rememberLast(
  ({ resolution }: ViewModel) => {
    const selects = new Set(resolution.query.branches.slice(0, 1));
    for (const select of selects) for (const branch of select.relations[0]?.query?.branches ?? []) selects.add(branch);
    return [...selects];
  },
);

/** The driving SELECTs that get one inserted block where they name the source, outermost first. */
export const blockSelects = rememberLast((model: ViewModel): readonly ResolvedSelect[] =>
  model.source ? drivingSelects(model).filter((select) => isSource(firstReadOf(select), model)) : [],
);

export function firstReadOf({ relations: [first] }: ResolvedSelect): Read | undefined {
  return first?.query ? leftmostRead(first.query) : first?.read;
}

export function isSource(read: Read | undefined, { source }: ViewModel): boolean {
  if (!read || !source) return false;
  const [a, b] = [read.reference, source.reference];
  return a.key === b.key || (a.hasDatabase !== b.hasDatabase && isSameObject(read.object, source.object));
}

/** The scalar and IN subqueries of one SELECT. */
export function subqueriesOf({ outputs, filters, calls }: ResolvedSelect): SubqueryValue[] {
  const found: SubqueryValue[] = [];
  const add = (value: Value): void => {
    if (value.kind === "subquery" && !found.includes(value)) found.push(value);
  };
  for (const { value } of outputs) add(value);
  filters.forEach(add);
  for (const { args } of calls) args.forEach(add);
  return found;
}

/** The tables in FROM and JOIN of a query and of its subqueries, at any depth. */
export function readsUnder(query: ResolvedQuery): Read[] {
  const selects = new Set(query.branches);
  const reads: Read[] = [];
  for (const select of selects) {
    for (const { read } of select.relations) if (read) reads.push(read);
    for (const inner of [...select.relations, ...subqueriesOf(select)])
      for (const branch of inner.query?.branches ?? []) selects.add(branch);
  }
  return reads;
}

/** A part of the view's statement, as a message quotes it. */
export function quoted({ step }: ViewModel, span: Span): string {
  return code(textAt(step.file, span));
}

export function sourceName({ source }: ViewModel): string {
  return source ? code(source.reference.display) : "the source";
}

/** A view with an inner table is read under its own name. */
export function targetName({ view }: ViewModel): string {
  return code((view.to ?? view.name).display);
}

/** Whether the query looks at what its target already holds, as a watermark does. */
export function readsOwnTarget({ resolution, storage, view }: ViewModel): boolean {
  return resolution.reads.some(
    (read) => isSameObject(read.storage, storage) || read.reference.key === (view.to ?? view.name).key,
  );
}

/** It has a join, a subquery, a UNION, or a second table anywhere else. */
export function isCompound({ resolution: { query, selects, reads } }: ViewModel): boolean {
  if (query.node.kind !== "select" || selects.length !== 1 || reads.length > 1) return true;
  const { relations } = selects[0]!;
  return relations.length > 1 || relations[0]?.query !== undefined;
}
