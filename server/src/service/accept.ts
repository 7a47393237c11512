import { type BaselineEntry, printBaseline } from "../lint/baseline";
import type { Diagnostic } from "../lint/diagnostic";
import { fingerprintOf } from "../lint/fingerprint";
import { internalError, invalidConfig } from "../lint/notices";
import { groupBy } from "../text/collections";
import { lineEndOf } from "../text/edits";
import type { Snapshot } from "./snapshot";

interface BaselineFile {
  readonly path: string;
  readonly text: string;
  readonly findingCount: number;
}

/** The baseline files that accept `diagnostics`. They keep their entries for files that were not looked at. */
export function baselinesAccepting(
  snapshot: Snapshot,
  diagnostics: readonly Diagnostic[],
  wasChecked: (path: string) => boolean,
): BaselineFile[] {
  const baselinePathOf = (path: string): string => snapshot.layout.configFor(path).baselinePath;
  const accepted = diagnostics
    .filter(({ rule }) => rule !== invalidConfig.name && rule !== internalError.name)
    .map((diagnostic): BaselineEntry => {
      const { path } = diagnostic.location;
      return { ...fingerprintOf(diagnostic, snapshot.fileAt(path)), path, count: 1 };
    });
  const byBaseline = groupBy(accepted, ({ path }) => baselinePathOf(path));
  const existing = [...snapshot.layout.files.keys()]
    .filter(wasChecked)
    .map(baselinePathOf)
    .filter((path) => snapshot.baselineAt(path));
  return [...new Set([...byBaseline.keys(), ...existing])].map((path) => {
    const kept = snapshot.baselineAt(path)?.entries.filter((entry) => !wasChecked(entry.path)) ?? [];
    const entries = [...kept, ...(byBaseline.get(path) ?? [])];
    const text = printBaseline(path, entries).replaceAll("\n", lineEndOf(snapshot.textOf(path) ?? ""));
    return { path, text, findingCount: entries.reduce((sum, { count }) => sum + count, 0) };
  });
}
