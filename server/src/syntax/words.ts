export interface Word {
  readonly text: string;
  /** In upper case, for comparing with keywords. */
  readonly key: string;
  readonly isAscii: boolean;
}

const SLOTS = 4096;
/** A schema repeats a few words all the time. Each slot has the last one that was seen with its hash. */
const recent = Array.from<Word | undefined>({ length: SLOTS });

/** The word in a stretch of a text. One that was seen lately is not cut out again. */
export function wordIn(source: string, start: number, end: number): Word {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (hash * 31 + source.charCodeAt(at)) & (SLOTS - 1);
  const known = recent[hash];
  if (known?.text.length === end - start && standsAt(known.text, source, start)) return known;
  // A slice of a file would keep all of that file alive.
  const text = structuredClone(source.slice(start, end));
  return (recent[hash] = { text, key: text.toUpperCase(), isAscii: /^[\w$]*$/.test(text) });
}

function standsAt(word: string, source: string, start: number): boolean {
  for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== source.charCodeAt(start + at)) return false;
  return true;
}
