/** A language server sees every half-typed name, so a cache must not grow for ever. */
export const MOST_ENTRIES = 10_000;

export function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const cache = new Map<string, { readonly value: T }>();
  return (key) => {
    const cached = cache.get(key);
    if (cached) return cached.value;
    if (cache.size >= MOST_ENTRIES) cache.clear();
    // A slice of a file would keep all of that file alive.
    const copy = structuredClone(key);
    const value = compute(copy);
    cache.set(copy, { value });
    return value;
  };
}

/** Rules run subject by subject, so the last answer serves every rule that asks the same of one subject. */
export function rememberLast<Subject, Result>(compute: (subject: Subject) => Result): (subject: Subject) => Result {
  let last: { readonly subject: Subject; readonly result: Result } | undefined;
  return (subject) => {
    if (last?.subject !== subject) last = { subject, result: compute(subject) };
    return last.result;
  };
}
