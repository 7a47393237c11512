import type { PostgresParser } from "../../generate/postgres/tree";
import type { Writing } from "./placement";

/** SQL that chmv can write for a place in a file. Listing offers is cheap, and `write` does the work. */
export interface Offer {
  /** Unique among the offers of one place. */
  readonly title: string;
  /** The rules whose findings on this statement it cures. */
  readonly cures?: readonly string[];
  /** Why it cannot be done here. */
  readonly obstacle?: string;
  /** Throws a `Refusal` for a cause that is found only on the way. */
  write(parse: PostgresParser): Writing | Promise<Writing>;
}
