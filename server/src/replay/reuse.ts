import { sameItems } from "../project/collections";

interface Entry {
  readonly inputs: readonly unknown[];
  readonly result: unknown;
}

/** A file can belong to several schemas, or run in several databases. */
const ENTRIES_A_NODE = 3;
const entriesByNode = new WeakMap<object, readonly Entry[]>();

/** The object that `node` made from the same inputs in an earlier replay, so that what was built on it stays valid. */
export function reuse<T>(node: object, inputs: readonly unknown[], make: () => T): T {
  const entries = entriesByNode.get(node);
  const known = entries?.find((entry) => sameItems(entry.inputs, inputs));
  if (known) return known.result as T;
  const entry = { inputs, result: make() };
  entriesByNode.set(node, entries ? [entry, ...entries.slice(0, ENTRIES_A_NODE - 1)] : [entry]);
  return entry.result;
}
