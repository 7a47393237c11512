/** The one empty list, for the many fields of the model that hold nothing. */
export const NONE: readonly never[] = [];

/** A list that the tree or the model holds on to. One that grew by `push` has room to spare, and a copy has none. */
export function kept<T>(items: readonly T[]): readonly T[] {
  return items.length > 0 ? items.slice() : NONE;
}
