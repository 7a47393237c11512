import type { Diagnostic } from "../../lint/diagnostic";
import { fingerprintOf, keyOf } from "../../lint/fingerprint";
import type { Snapshot } from "../../service/snapshot";
import { groupBy } from "../../text/collections";

export interface Repeated {
  readonly diagnostic: Diagnostic;
  /** The same finding in other schemas. */
  readonly copies: readonly Diagnostic[];
}

/** Folds a finding that repeats across copies of a schema, such as a clustered and a single-node one, into its first. */
export function foldCopies(diagnostics: readonly Diagnostic[], snapshot: Snapshot): Repeated[] {
  const timesSeen = new Map<string, number>();
  const groups = groupBy(diagnostics, (diagnostic) => {
    const { severity, message, location, schema } = diagnostic;
    if (schema === undefined) return diagnostic;
    const key = keyOf(`${severity} ${message}`, fingerprintOf(diagnostic, snapshot.fileAt(location.path)));
    // Alike findings in one schema are no copies: the second in one schema goes with the second in another.
    const times = timesSeen.get(`${schema}\0${key}`) ?? 0;
    timesSeen.set(`${schema}\0${key}`, times + 1);
    return `${times} ${key}`;
  });
  return Array.from(groups.values(), ([diagnostic, ...copies]) => ({ diagnostic: diagnostic!, copies }));
}
