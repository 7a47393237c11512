import { isWordCharacter } from "./characters";

export interface Word {
  readonly text: string;
  /** In upper case, for comparing with keywords. */
  readonly key: string;
}

const LONGEST_KEYWORD = 16;
/** The key of every longer word. While all keys are interned, V8 compiles their comparisons to those of addresses. */
const NO_KEYWORD = "NO KEYWORD";
const MOST_SHORT_WORDS = 10_000;
const shortWords = new Map<string, Word>();

/** The 64 characters of a word, numbered so that five fit a small integer. Any other has -1. */
const DIGITS = new Int8Array(128).fill(-1);
for (let code = 0, digit = 0; code < 128; code++) if (isWordCharacter(code)) DIGITS[code] = digit++;
const FIVE_DIGITS = 2 ** 30 - 1;

const SLOT_BITS = 12;
const recentWords = Array.from<Word | undefined>({ length: 2 ** SLOT_BITS });
/** The last ten characters of each recent word, as two integers. */
const recentEndings = new Int32Array(2 * 2 ** SLOT_BITS);

/** The ASCII word at an offset. Most are met again and again, and are found without cutting a string. */
export function asciiWordAt(text: string, codes: Uint8Array, start: number): Word | undefined {
  const digits = DIGITS;
  let low = 0;
  let high = 0;
  let end = start;
  for (let digit = digits[codes[end]!]!; digit >= 0; digit = digits[codes[++end]!]!) {
    high = ((high << 6) | (low >>> 24)) & FIVE_DIGITS;
    low = ((low << 6) | digit) & FIVE_DIGITS;
  }
  const length = end - start;
  if (length === 0) return undefined;
  const slot = Math.imul(Math.imul(high + length, 0x01000193) ^ low, 0x9e3779b1) >>> (32 - SLOT_BITS);
  const recent = recentWords[slot];
  const endsAlike = recentEndings[2 * slot] === low && recentEndings[2 * slot + 1] === high;
  if (endsAlike && recent?.text.length === length && startsAlike(recent.text, codes, start)) return recent;
  recentEndings[2 * slot] = low;
  recentEndings[2 * slot + 1] = high;
  return (recentWords[slot] = wordOf(text.slice(start, end)));
}

export function wordOf(written: string): Word {
  if (written.length <= LONGEST_KEYWORD) return shortWords.get(written) ?? addShortWord(written);
  // Joining makes a string of its own, where a slice would keep the whole file alive.
  return { text: [written[0], written.slice(1)].join(""), key: NO_KEYWORD };
}

function addShortWord(written: string): Word {
  if (shortWords.size >= MOST_SHORT_WORDS) shortWords.clear();
  const word = { text: intern(written), key: intern(written.toUpperCase()) };
  shortWords.set(word.text, word);
  return word;
}

/** Compares all but the last ten characters. */
function startsAlike(word: string, codes: Uint8Array, start: number): boolean {
  for (let index = word.length - 11; index >= 0; index--) {
    if (word.charCodeAt(index) !== codes[start + index]) return false;
  }
  return true;
}

/** A property name is unique in V8: it compares by address, as the grammar does with keywords all the time. */
function intern(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0]!;
}
