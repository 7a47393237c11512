import type { Feed, ViewModel } from "../graph/model";
import type { Step } from "../replay/steps";
import type { Statement } from "../syntax/statement-tree";

// The tests of `Rule.onlyFor` that several rules share.

export function statementIs(...kinds: readonly Statement["kind"][]): (step: Step) => boolean {
  return ({ statement }) => kinds.includes(statement.kind);
}

export function hasProblems({ statement }: Step): boolean {
  return statement.problems.length > 0;
}

export function populates({ statement }: Step): boolean {
  return statement.kind === "create-view" && statement.populate !== undefined;
}

export function hasSchedule({ isIncremental }: ViewModel): boolean {
  return !isIncremental;
}

/** It has a join, a subquery, a UNION, or a second table anywhere else. */
export function isCompound({ resolution: { query, selects, reads } }: ViewModel): boolean {
  if (query.node.kind !== "select" || selects.length !== 1 || reads.length > 1) return true;
  const { relations } = selects[0]!;
  return relations.length > 1 || relations[0]?.query !== undefined;
}

export function hasUnmatchedOutput({ links }: Feed): boolean {
  return links.some(({ column }) => !column);
}

export function hasDoubtfulCast({ links }: Feed): boolean {
  return links.some(({ verdict: { outcome } }) => outcome !== "fine" && outcome !== "unknown");
}
