/** `Array.prototype.flatMap` for the paths that run for every view: V8's own is about ten times slower than a loop. */
export function flatMap<T, U>(items: readonly T[], map: (item: T) => readonly U[]): U[] {
  const result: U[] = [];
  for (const item of items) for (const mapped of map(item)) result.push(mapped);
  return result;
}

/** The one empty list, for the many fields of the model that hold nothing. */
export const NONE: readonly never[] = [];

/**
 * A list to keep for long. One that grew by `push` has room for at least 17 items, and a copy has none to spare.
 * V8 learns that what a literal makes lives long, and then spares the collector from moving it.
 */
export function trimmed<T>(items: readonly T[]): readonly T[] {
  // prettier-ignore
  switch (items.length) {
    case 0: return NONE;
    case 1: return [items[0]!];
    case 2: return [items[0]!, items[1]!];
    case 3: return [items[0]!, items[1]!, items[2]!];
    case 4: return [items[0]!, items[1]!, items[2]!, items[3]!];
    case 5: return [items[0]!, items[1]!, items[2]!, items[3]!, items[4]!];
    case 6: return [items[0]!, items[1]!, items[2]!, items[3]!, items[4]!, items[5]!];
    case 7: return [items[0]!, items[1]!, items[2]!, items[3]!, items[4]!, items[5]!, items[6]!];
    case 8: return [items[0]!, items[1]!, items[2]!, items[3]!, items[4]!, items[5]!, items[6]!, items[7]!];
    default: return items.slice();
  }
}
