export interface Word {
  readonly text: string;
  /** In upper case, for comparing with keywords. */
  readonly key: string;
  readonly isAscii: boolean;
}

const SLOTS = 1 << 12;
const LONGEST_KEYWORD = 16;
const ASCII_WORD = /^[\w$]*$/;
const recentWords = Array.from<Word | undefined>({ length: SLOTS });

/** FNV-1a, from 0, a character at a time. */
export function extendHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** The word between two offsets. Most are met again and again, and are found by `hash` without cutting a string. */
export function wordAt(text: string, start: number, end: number, hash: number): Word {
  const slot = (hash ^ (hash >>> 16)) & (SLOTS - 1);
  const recent = recentWords[slot];
  if (recent !== undefined && recent.text.length === end - start && isSpelledAt(recent.text, text, start))
    return recent;
  return (recentWords[slot] = newWord(text.slice(start, end)));
}

function newWord(written: string): Word {
  const isAscii = ASCII_WORD.test(written);
  if (written.length <= LONGEST_KEYWORD) return { text: intern(written), key: intern(written.toUpperCase()), isAscii };
  // Joining makes a string of its own, where a slice would keep the whole file alive.
  const text = [written[0], written.slice(1)].join("");
  return { text, key: text.toUpperCase(), isAscii };
}

function isSpelledAt(word: string, text: string, start: number): boolean {
  for (let index = 0; index < word.length; index++) {
    if (word.charCodeAt(index) !== text.charCodeAt(start + index)) return false;
  }
  return true;
}

/** A property name is unique in V8: it compares by address, as the grammar does with keywords all the time. */
function intern(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0]!;
}
