import { memoize } from "../text/memoize";

export interface Word {
  readonly text: string;
  /** In upper case, for comparing with keywords. */
  readonly key: string;
  readonly isAscii: boolean;
}

/** A schema repeats a few words all the time. */
export const wordOf = memoize((text): Word => ({ text, key: text.toUpperCase(), isAscii: /^[\w$]*$/.test(text) }));
