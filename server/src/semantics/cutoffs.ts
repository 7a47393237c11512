import { isTemporal } from "../dialect/type-traits";
import { bareType } from "../dialect/types";
import type { Schema } from "../graph/analyze";
import type { CallValue, Resolution, Value } from "../resolve/model";
import { conjunctsOf, findInLineage, signatureOf, tableColumnsOf, underlying } from "../resolve/walk";
import {
  DAY,
  instantAt,
  isBoundary,
  isKnownZone,
  localTimeAt,
  nextBoundary,
  parseLocalTime,
  secondsIn,
  startOf,
} from "./boundaries";
import { bucketOf, convertsToTime, zoneOf } from "./buckets";
import { bucketsOfColumn } from "./stored-values";

/** A filter that keeps the rows on one side of a point: `at >= '2025-01-01'`. */
export interface Bound {
  readonly filter: Value;
  readonly side: "lower" | "upper";
  readonly inclusive: boolean;
  readonly compared: Value;
  /** The signature of what is compared. */
  readonly subject: string;
  readonly isTime: boolean;
  /** A number, or a date and time in a form that sorts. `now` is the moment of the query. */
  readonly point: number | string | undefined;
}

const COMPARISONS = new Map([
  ["greater", { side: "lower", inclusive: false }],
  ["greaterOrEquals", { side: "lower", inclusive: true }],
  ["less", { side: "upper", inclusive: false }],
  ["lessOrEquals", { side: "upper", inclusive: true }],
] as const);

export function filtersOf({ selects }: Resolution): Value[] {
  const all: Value[] = [];
  for (const { filters, having } of selects) all.push(...filters, ...(having ? [having] : []));
  return all.length > 0 ? conjunctsOf(all) : all;
}

/** The filters of a query that another lacks. */
export function filtersBeyond(query: Resolution, other: Resolution): Value[] {
  const shared = new Set(filtersOf(other).map(signatureOf));
  return filtersOf(query).filter((filter) => !shared.has(signatureOf(filter)));
}

export function boundOf(filter: Value): Bound | undefined {
  if (filter.kind !== "call" || filter.args.length !== 2) return undefined;
  const comparison = COMPARISONS.get(filter.name as "less");
  if (!comparison) return undefined;
  const [left, right] = filter.args as [Value, Value];
  const isFlipped = tableColumnsOf(left).length === 0;
  const [subject, limit] = isFlipped ? [right, left] : [left, right];
  if (tableColumnsOf(subject).length === 0) return undefined;
  const side = isFlipped === (comparison.side === "lower") ? "upper" : "lower";
  const isTime = findInLineage(subject, (value) => isTemporal(bareType(value.type))) !== undefined;
  return {
    filter,
    side,
    inclusive: comparison.inclusive,
    compared: subject,
    subject: signatureOf(subject),
    isTime,
    point: timeMeantBy(pointOf(limit), subject),
  };
}

export function boundsOf(filters: readonly Value[], side: Bound["side"]): Bound[] {
  return filters.flatMap((filter) => boundOf(filter) ?? []).filter((bound) => bound.side === side);
}

/** How the rows up to `upper` lie against those from `lower` on. Undefined where that cannot be told. */
export function seamBetween(upper: Bound, lower: Bound): "overlap" | "gap" | "exact" | undefined {
  const [end, start] = [upper.point, lower.point];
  if (upper.subject !== lower.subject || end === undefined || start === undefined) return undefined;
  if (typeof end !== typeof start || end === "now" || start === "now") return undefined;
  if (end === start) return upper.inclusive !== lower.inclusive ? "exact" : upper.inclusive ? "overlap" : "gap";
  // `<= 31 January` meets `>= 1 February`, and `< 1 February` meets `> 31 January`.
  if (upper.inclusive === lower.inclusive)
    return end > start === upper.inclusive ? (upper.inclusive ? "overlap" : "gap") : undefined;
  return end > start ? "overlap" : "gap";
}

/** The written date and time of a bound in time. */
export function timeOf({ isTime, point }: Bound): string | undefined {
  return isTime && typeof point === "string" && point !== "now" ? point : undefined;
}

/** The period that a lower bound falls inside, where what it compares holds only the starts of periods. */
export function splitPeriodOf(bound: Bound, schema: Schema): { start: string; end: string } | undefined {
  const time = timeOf(bound);
  const value = underlying(bound.compared);
  const [read] = tableColumnsOf(value);
  const [table, column] = [read?.relation.read?.storage, read?.column.stored];
  const own = bucketOf(value);
  if (!time || !table || !column || (!own && value !== read)) return undefined;
  if (findInLineage(value, (part) => part.kind === "call" && part.name.startsWith("toLastDay"))) return undefined;
  const zone = zoneOf(value.type);
  const instant = instantAt(time, "UTC");
  // The written time is local, so a period of the same zone is cut as if both were in UTC.
  const bucket = [...(own ? [own.bucket] : []), ...(bucketsOfColumn(table, column, schema) ?? [])]
    .filter((each) => (each.zone === undefined || each.zone === zone) && secondsIn(each) > 1)
    .map((each) => ({ ...each, zone: "UTC" }))
    .find((each) => {
      const step = bareType(value.type).kind === "date" ? DAY : 1;
      return !isBoundary(each, instant) && (bound.inclusive || !isBoundary(each, instant + step));
    });
  return (
    bucket && {
      start: localTimeAt(startOf(bucket, instant), "UTC"),
      end: localTimeAt(nextBoundary(bucket, instant), "UTC"),
    }
  );
}

function pointOf(limit: Value): Bound["point"] {
  const value = underlying(limit);
  if (value.kind === "call") return /^now(64)?$/.test(value.name) ? "now" : pointOfCall(value);
  if (typeof value.value === "number" || typeof value.value === "bigint") return Number(value.value);
  return typeof value.value === "string" ? parseLocalTime(value.value.replace(/(Z|\+00:?00)$/, "")) : undefined;
}

/** A time that is spelled out, however it is converted or rounded. */
function pointOfCall(call: CallValue): Bound["point"] {
  const { name, args, type } = call;
  const points = args.map(pointOf);
  const [first] = points;
  if (first === undefined || first === "now") return undefined;
  if (/^makeDate(32|Time|Time64)?$/.test(name)) {
    const [year, month, day, hour = "00", minute = "00", second = "00"] = points.map((it) => `${it}`.padStart(2, "0"));
    return parseLocalTime(`${year}-${month}-${day} ${hour}:${minute}:${second}`);
  }
  const isParsed = /^(parseDateTime(32|64)?BestEffort|fromUnixTimestamp$)/.test(name);
  if (convertsToTime(call) || name === "CAST" || isParsed) {
    if (typeof first === "number") return timeMeantBy(first, call);
    if (args[0]!.kind === "literal" || bareType(type).kind !== "date") return first;
  }
  const bucket = typeof first === "string" && isTemporal(bareType(type)) ? bucketOf(call)?.bucket : undefined;
  if (!bucket || name.startsWith("toLastDay")) return undefined;
  return localTimeAt(startOf({ ...bucket, zone: "UTC" }, instantAt(first as string, "UTC")), "UTC");
}

/** The time that a number stands for beside a value: seconds since 1970, or the digits of `toYYYYMM` and its like. */
function timeMeantBy(point: Bound["point"], beside: Value): Bound["point"] {
  if (typeof point !== "number") return point;
  const value = underlying(beside);
  if (value.kind === "call" && value.name.startsWith("toYYYYMM")) {
    const [, year, month, day = "01", hour = "00", minute = "00", second = "00"] =
      /^(\d{4})(\d\d)(\d\d)?(\d\d)?(\d\d)?(\d\d)?$/.exec(`${point}`) ?? [];
    return parseLocalTime(`${year}-${month}-${day} ${hour}:${minute}:${second}`) ?? point;
  }
  // A small number, as in `at > 0`, only keeps empty times out.
  if (bareType(value.type).kind !== "date-time" || point < 1e9 || point >= 1e10) return point;
  const zone = zoneOf(value.type);
  return localTimeAt(Math.floor(point), zone && isKnownZone(zone) ? zone : "UTC");
}
