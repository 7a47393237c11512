/** ClickHouse's text for a call, or nothing where it has no counterpart for these arguments. */
type Counterpart = (args: readonly string[]) => string | undefined;

const renamed =
  (name: string, ...counts: number[]): Counterpart =>
  (args) =>
    counts.length === 0 || counts.includes(args.length) ? `${name}(${args.join(", ")})` : undefined;

const same = (names: string, ...counts: number[]): [string, Counterpart][] =>
  names.split(" ").map((name) => [name, renamed(name, ...counts)]);

const FORMAT_FIELDS: Readonly<Record<string, string>> = {
  YYYY: "%Y",
  MM: "%m",
  DD: "%d",
  HH24: "%H",
  MI: "%i",
  SS: "%S",
};

export const FUNCTIONS: ReadonlyMap<string, Counterpart> = new Map([
  ...same("coalesce greatest least"),
  ...same("abs ceil floor sign sqrt cbrt exp ln log10 sin cos tan asin acos atan degrees radians exists", 1),
  ...same("power atan2 repeat", 2),
  ...same("trunc", 1, 2),
  ...same("pi now row_number rank dense_rank percent_rank", 0),
  ...same("rollup cube grouping ntile"),
  ...Object.entries<Counterpart>({
    ceiling: renamed("ceil", 1),
    pow: renamed("pow", 2),
    mod: renamed("modulo", 2),
    div: renamed("intDiv", 2),
    log: renamed("log10", 1),
    round: renamed("round", 1, 2),
    nullif: renamed("nullIf", 2),
    lower: renamed("lowerUTF8", 1),
    upper: renamed("upperUTF8", 1),
    length: renamed("lengthUTF8", 1),
    char_length: renamed("lengthUTF8", 1),
    octet_length: renamed("length", 1),
    left: renamed("leftUTF8", 2),
    right: renamed("rightUTF8", 2),
    substr: renamed("substringUTF8", 2, 3),
    substring: renamed("substringUTF8", 2, 3),
    strpos: renamed("positionUTF8", 2),
    replace: renamed("replaceAll", 3),
    reverse: renamed("reverseUTF8", 1),
    starts_with: renamed("startsWith", 2),
    lpad: renamed("leftPadUTF8", 2, 3),
    rpad: renamed("rightPadUTF8", 2, 3),
    trim: renamed("trimBoth", 1),
    btrim: renamed("trimBoth", 1),
    ltrim: renamed("trimLeft", 1),
    rtrim: renamed("trimRight", 1),
    cardinality: renamed("length", 1),
    unnest: renamed("arrayJoin", 1),
    date: renamed("toDate", 1),
    to_timestamp: renamed("toDateTime", 1),
    current_date: renamed("today", 0),
    current_timestamp: renamed("now", 0),
    first_value: renamed("first_value_respect_nulls", 1),
    last_value: renamed("last_value_respect_nulls", 1),
    md5: ([text]) => `lower(hex(MD5(${text})))`,
    concat: (args) =>
      `concat(${args.map((arg) => (/^'[^']*'$/.test(arg) ? arg : `ifNull(toString(${arg}), '')`)).join(", ")})`,
    split_part: ([text, separator, field]) => `splitByString(${separator}, ifNull(${text}, ''))[${field}]`,
    array_length: ([array, dimension]) => (dimension === "1" ? `nullIf(length(${array}), 0)` : undefined),
    // Before the first row PostgreSQL gives NULL, and ClickHouse the type's default.
    lag: ([value, ...rest]) => `lag(${[`toNullable(${value})`, ...rest].join(", ")})`,
    lead: ([value, ...rest]) => `lead(${[`toNullable(${value})`, ...rest].join(", ")})`,
    date_trunc: ([unit, time, zone]) =>
      /^'(second|minute|hour|day|week|month|quarter|year)'$/i.test(unit!) && !zone
        ? `dateTrunc(${unit!.toLowerCase()}, ${time})`
        : undefined,
    date_part: ([field, time]) => timeField(field!.slice(1, -1), time!),
    date_bin: ([period, time, origin]) =>
      /^INTERVAL (1|2|3|4|5|6|10|12|15|20|30) (SECOND|MINUTE)$|^INTERVAL 1 (HOUR|DAY)$/.test(period!) &&
      /'\d{4}-\d\d-\d\d( 00:00:00)?'/.test(origin!)
        ? `toStartOfInterval(${time}, ${period})`
        : undefined,
    time_bucket: ([period, time, other]) => {
      const interval = period!.startsWith("'") ? intervalOf(period!.slice(1, -1)) : period;
      return interval && !other && /^INTERVAL \d+ (SECOND|MINUTE|HOUR)$|^INTERVAL 1 /.test(interval)
        ? `toStartOfInterval(${time}, ${interval})`
        : undefined;
    },
    to_char: ([time, format]) =>
      /^'(YYYY|MM|DD|HH24|MI|SS|[-:/. ])+'$/.test(format!)
        ? `formatDateTime(${time}, ${format!.replace(/YYYY|MM|DD|HH24|MI|SS/g, (field) => FORMAT_FIELDS[field]!)})`
        : undefined,
  }),
]);

export const AGGREGATES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    count: "count",
    sum: "sum",
    avg: "avg",
    min: "min",
    max: "max",
    bool_and: "min",
    every: "min",
    bool_or: "max",
    bit_and: "groupBitAnd",
    bit_or: "groupBitOr",
    stddev: "stddevSamp",
    stddev_samp: "stddevSamp",
    stddev_pop: "stddevPop",
    variance: "varSamp",
    var_samp: "varSamp",
    var_pop: "varPop",
    corr: "corr",
    covar_pop: "covarPop",
    covar_samp: "covarSamp",
    any_value: "any",
    // TimescaleDB's.
    first: "argMin",
    last: "argMax",
  }),
);

const TIME_FIELDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    year: "toYear",
    isoyear: "toISOYear",
    quarter: "toQuarter",
    month: "toMonth",
    week: "toISOWeek",
    day: "toDayOfMonth",
    doy: "toDayOfYear",
    isodow: "toDayOfWeek",
    hour: "toHour",
    minute: "toMinute",
    second: "toSecond",
  }),
);

export function timeField(field: string, time: string): string | undefined {
  const name = field.toLowerCase();
  if (name === "dow") return `toDayOfWeek(${time}, 2)`;
  // The difference of two times is a number of seconds already.
  if (name === "epoch") return `toFloat64(${time})`;
  return TIME_FIELDS.has(name) ? `${TIME_FIELDS.get(name)}(${time})` : undefined;
}

/** `7 days`, or `1 day 2 hours`. */
export function intervalOf(text: string): string | undefined {
  const PART = /\s*(-?\d+)\s*(second|sec|minute|min|hour|day|week|month|mon|year)s?\b/giy;
  const parts = [...text.trim().matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text.trim()) return undefined;
  const unitOf = (unit: string): string =>
    ["SECOND", "MINUTE", "MONTH"].find((full) => full.startsWith(unit.toUpperCase())) ?? unit.toUpperCase();
  const intervals = parts.map(([, count, unit]) => `INTERVAL ${count} ${unitOf(unit!)}`);
  return intervals.length === 1 ? intervals[0] : `(${intervals.join(", ")})`;
}
