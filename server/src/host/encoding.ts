import { isUtf8 } from "node:buffer";

/** How a file's text is stored. `encode` gives back exactly the bytes that `decode` was given. */
export interface Encoding {
  readonly form: "utf-8" | "utf-16le" | "utf-16be";
  /** The byte order mark, which is no part of the text. */
  readonly prefix: Uint8Array;
  /** The odd last byte of a UTF-16 file. */
  readonly suffix: Uint8Array;
}

const NOTHING = new Uint8Array();
export const PLAIN_UTF8: Encoding = { form: "utf-8", prefix: NOTHING, suffix: NOTHING };

const SAMPLE_LENGTH = 4096;
/** All but the blanks among them. */
const CONTROL_CHARACTER = /[^\t-\r -~\xa0-\uffff]/g;
/** A byte that is not UTF-8 is kept as the lone surrogate at this offset from it, as Python keeps it. */
const ESCAPED_BYTES = 0xdc00;
const UTF8_RUN_OR_STRAY_BYTE =
  /((?:[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}){1,999})|[\x80-\xff]/g;

export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const { form, markLength } = detect(bytes);
  const end = form === "utf-8" ? bytes.length : bytes.length - (bytes.length % 2);
  const body = bytes.subarray(markLength, end);
  const encoding = { form, prefix: bytes.subarray(0, markLength), suffix: bytes.subarray(end) };
  if (form === "utf-8") return { text: isUtf8(body) ? body.toString("utf8") : decodeWithStrayBytes(body), encoding };
  return { text: (form === "utf-16be" ? Buffer.from(body).swap16() : body).toString("utf16le"), encoding };
}

/** Whether bytes that were read as UTF-8 were that, with no byte order mark: `decode` would give the same text. */
export function isPlainUtf8(text: string): boolean {
  return !text.startsWith("\ufeff") && !text.includes("\0") && !text.includes("\ufffd");
}

export function encode(text: string, { form, prefix, suffix }: Encoding): Buffer {
  if (form !== "utf-8") {
    const body = Buffer.from(text, "utf16le");
    return Buffer.concat([prefix, form === "utf-16be" ? body.swap16() : body, suffix]);
  }
  const parts = text
    .split(/([\udc80-\udcff])/u)
    .map((part, index) => (index % 2 === 1 ? Uint8Array.of(part.charCodeAt(0) - ESCAPED_BYTES) : Buffer.from(part)));
  return Buffer.concat([prefix, ...parts]);
}

/** Text may hold a stray control character, or a whole comment in a legacy code page, but not many of the former. */
export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const controls = sample.match(CONTROL_CHARACTER)?.length ?? 0;
  return controls > 2 && controls > sample.length / 20;
}

function detect(bytes: Buffer): { form: Encoding["form"]; markLength: number } {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { form: "utf-16le", markLength: 2 };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return { form: "utf-16be", markLength: 2 };
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return { form: "utf-8", markLength: 3 };
  const sample = bytes.subarray(0, SAMPLE_LENGTH);
  if (!sample.includes(0)) return { form: "utf-8", markLength: 0 };
  // In UTF-16 every ASCII character has a zero byte, always on the same side.
  const zerosAt = (side: number): number => sample.filter((byte, index) => byte === 0 && index % 2 === side).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  const isUtf16 = Math.max(even, odd) > Math.max(sample.length / 20, Math.min(even, odd) * 8);
  return { form: !isUtf16 ? "utf-8" : odd > even ? "utf-16le" : "utf-16be", markLength: 0 };
}

/** ClickHouse reads bytes, so a legacy code page need not be guessed: only kept, at one character a byte. */
function decodeWithStrayBytes(bytes: Buffer): string {
  return bytes
    .toString("latin1")
    .replace(UTF8_RUN_OR_STRAY_BYTE, (found, run?: string) =>
      run ? Buffer.from(run, "latin1").toString("utf8") : String.fromCharCode(ESCAPED_BYTES + found.charCodeAt(0)),
    );
}
