import type { Diagnostic } from "../lint/diagnostic";
import type { Snapshot } from "../service/snapshot";
import { sameItems } from "../text/collections";

/** The findings of the files around an edit in a large schema, ahead of the whole analysis. */
interface Preview {
  readonly snapshot: Snapshot;
  /** The files for which it can be trusted. */
  readonly paths: readonly string[];
}

/**
 * A few findings rest on distant files, such as a name that is a near miss of any table's. So that those do not flicker,
 * a file is previewed only if a preview of the last whole analysis agrees with that analysis about it.
 */
export class Previews {
  private settled: Snapshot | undefined;

  learnFrom(whole: Snapshot): void {
    this.settled = whole;
  }

  of(whole: Snapshot, path: string): Preview | undefined {
    const snapshot = whole.around(path);
    if (snapshot === whole) return undefined;
    const { settled } = this;
    const earlier = settled?.around(path);
    const isTrusted = (file: string): boolean =>
      settled && earlier
        ? earlier.fileAt(file) !== undefined &&
          sameItems(keysOf(earlier.diagnosticsIn(file)), keysOf(settled.diagnosticsIn(file)))
        : file === path;
    const paths = snapshot.analyzedPaths().filter(isTrusted);
    return paths.includes(path) ? { snapshot, paths } : undefined;
  }
}

function keysOf(diagnostics: readonly Diagnostic[]): string[] {
  return diagnostics.map(({ rule, severity, location, message }) => `${rule} ${severity} ${location.start} ${message}`);
}
