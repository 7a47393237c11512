import { groupBy } from "../../text/collections";
import type { Json } from "../engine";
import type { Method } from "./method";
import type { ComparedColumn } from "./reading";

export type ResultRow = readonly Json[];

/** The rows of each side that the other cannot account for. */
interface Difference {
  readonly missing: readonly ResultRow[];
  readonly surplus: readonly ResultRow[];
}

/** Float32 has seven digits, and sums lose a little of that. */
const RELATIVE_TOLERANCE = 1e-5;

/** Under a replacing key, each expected row has that key as a last, extra cell. */
export function differenceOf(expected: readonly ResultRow[], actual: readonly ResultRow[], method: Method): Difference {
  const { compared, replacingKey } = method;
  const textOf = (row: ResultRow): string => JSON.stringify(row.slice(0, compared.length));
  const unmatched = new Set(expected);
  const byText = groupBy(expected, textOf);
  const byKey = replacingKey && replacingKey !== "''" ? groupBy(expected, (row) => row.at(-1)) : undefined;
  const take = (row: ResultRow | undefined): boolean => {
    if (row) for (const each of byKey?.get(row.at(-1)) ?? [row]) unmatched.delete(each);
    return row !== undefined;
  };
  const inexact = actual.filter((row) => !take(byText.get(textOf(row))?.find((each) => unmatched.has(each))));
  const surplus = inexact.filter((row) => {
    for (const each of unmatched)
      if (compared.every((column, index) => agree(each[index]!, row[index]!, column))) return !take(each);
    return true;
  });
  const mayBeReplaced = replacingKey !== undefined && !byKey && surplus.length === 0;
  return { missing: mayBeReplaced ? [] : [...unmatched], surplus };
}

/** The positions at which two rows differ. */
export function differingCells(a: ResultRow, b: ResultRow, columns: readonly ComparedColumn[]): number[] {
  return columns.flatMap((column, index) => (agree(a[index]!, b[index]!, column) ? [] : [index]));
}

function agree(a: Json, b: Json, column: ComparedColumn): boolean {
  if (a === b) return true;
  if (a === null || b === null) return false;
  if (typeof a === "object" && typeof b === "object") {
    const [left, right] = [a, b].map((value) => partsOf(value, column.isUnordered)) as [Json[], Json[]];
    return left.length === right.length && left.every((part, index) => agree(part, right[index]!, column));
  }
  // Wide integers and decimals come as strings, and are exact but for rounding.
  const isFloat =
    typeof a === "number" &&
    typeof b === "number" &&
    !(Number.isInteger(a) && Number.isInteger(b) && Math.abs(a) < 2 ** 32);
  const allowed = Math.max(column.slack, isFloat ? RELATIVE_TOLERANCE * Math.max(Math.abs(a), Math.abs(b), 1e-3) : 0);
  return column.isNumeric && allowed > 0 && Math.abs(Number(a) - Number(b)) <= allowed;
}

function partsOf(value: Extract<Json, object>, isUnordered: boolean): Json[] {
  const parts: Json[] = Array.isArray(value) ? [...value] : Object.entries(value);
  if (Array.isArray(value) && !isUnordered) return parts;
  return parts.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}
