import { foldByCause } from "../../lint/causes";
import type { Diagnostic } from "../../lint/diagnostic";
import { compareText, naturalKey } from "../../project/paths";
import type { SchemaPlan } from "../../project/plan";
import { partition } from "../../text/collections";
import { introducedSince } from "../introduced";
import type { Snapshot } from "../snapshot";
import type { Workspace } from "../workspace";
import { Cascade } from "./cascade";
import { Comparison } from "./comparison";
import { dataSteps } from "./data-steps";
import { hiddenReaders } from "./hidden-readers";
import type { Effects, Line, ObjectChange, Review } from "./model";
import { functionChanges, objectChanges } from "./objects";
import type { Pair } from "./pairs";
import { affectedReaders } from "./readers";
import { uncheckedParts } from "./unchecked";
import { hidingSecrets } from "./words";

/** The files as a commit has them. */
export interface Base {
  readonly snapshot: Snapshot;
  /** The present path of each file that was moved, by its earlier one. */
  readonly moved: ReadonlyMap<string, string>;
  /** The files that are new or changed since. */
  readonly changed: ReadonlySet<string>;
  /** Folders that are repositories of their own, and have changed. Git does not give their earlier files. */
  readonly nested: readonly string[];
}

/** Whose changes are wanted. What they lead to is followed everywhere. */
export interface Scope {
  touches(plan: SchemaPlan): boolean;
  includes(path: string): boolean;
  concerns(diagnostic: Diagnostic): boolean;
}

/** A query file may count as ClickHouse only by a table that the change removes, and is then the very reader to name. */
export function keepUntouchedFiles(workspace: Workspace, earlier: Snapshot): void {
  const now = workspace.snapshot();
  for (const [path, { kind }] of now.layout.files) {
    const wasChecked = earlier.layout.files.get(path)?.kind === "clickhouse";
    if (wasChecked && kind === "other-dialect" && earlier.savedTextOf(path) === now.savedTextOf(path))
      workspace.forceClickHouse(path, true);
  }
}

export function reviewOf(base: Base, now: Snapshot, scope: Scope): Review {
  const comparison = new Comparison(base.snapshot, now, base.moved, (plan) => scope.touches(plan));
  const changes = objectChanges(comparison);
  const cascade = new Cascade(comparison);
  const effects = effectsOf(comparison, changes, cascade);
  const introduced = new Set(introducedSince(base.snapshot, now, base.moved, "anywhere"));
  const nested = base.nested.map((path) => ({
    schema: undefined,
    place: { path, line: 1 },
    message: "This folder is a repository of its own, and has changed. Run chmv diff inside it.",
  }));
  const named = [...changes.values(), ...effects.readers];
  return {
    ...effects,
    steps: dataSteps(comparison),
    diagnostics: foldByCause(now.diagnostics.filter((each) => introduced.has(each) && scope.concerns(each))).map(
      withoutSecrets,
    ),
    unchecked: [
      ...nested,
      ...uncheckedParts(comparison, changes, named, base.changed, (path) => scope.includes(path)),
      ...hiddenReaders(comparison, effects, cascade),
    ],
  };
}

/** The part of a review that the graph shows. It runs no rule. */
export function effectsSince(base: Base, now: Snapshot): Effects {
  const comparison = new Comparison(base.snapshot, now, base.moved, () => true);
  return effectsOf(comparison, objectChanges(comparison), new Cascade(comparison));
}

function effectsOf(comparison: Comparison, changes: ReadonlyMap<Pair, ObjectChange>, cascade: Cascade): Effects {
  const [cascaded, direct] = partition(cascade.storedColumns(), ({ isCascaded }) => isCascaded);
  return {
    objects: [...changes.values(), ...functionChanges(comparison)].sort(byPlace),
    columns: [...direct.sort(byPlace), ...cascaded],
    readers: affectedReaders(comparison, changes, cascade).sort(byPlace),
  };
}

function byPlace({ place: a }: { place: Line }, { place: b }: { place: Line }): number {
  return compareText(naturalKey(a.path), naturalKey(b.path)) || a.line - b.line;
}

function withoutSecrets(diagnostic: Diagnostic): Diagnostic {
  const { message, help, related } = diagnostic;
  return {
    ...diagnostic,
    message: hidingSecrets(message),
    help: help && hidingSecrets(help),
    related: related.map((place) => ({ ...place, message: hidingSecrets(place.message) })),
    fixes: () => diagnostic.fixes().map((fix) => ({ ...fix, title: hidingSecrets(fix.title) })),
  };
}
