import { typeFamilyOf } from "../../dialect/type-names";
import { counterpartOf, differenceFromPostgres } from "../../dialect/postgres-types";
import { code, DOCS, paragraphs } from "../markdown";

/** A family, its page in ClickHouse's manual, and what matters about it where a view writes it. */
const TYPES: readonly (readonly [family: RegExp, page: string, text: string])[] = [
  [
    /^AggregateFunction$/,
    "aggregatefunction",
    "The unfinished state of an aggregate, which merges with others of its kind. Write it with the function's `-State` form, over arguments of exactly these types, and read it with `-Merge`.",
  ],
  [
    /^SimpleAggregateFunction$/,
    "simpleaggregatefunction",
    "A plain value that merges combine with this function, such as `sum`, `max` or `anyLast`. Write a plain value, and read it with the function itself, not with `-Merge`.",
  ],
  [
    /^Nullable$/,
    "nullable",
    "A value or NULL. Most functions of it are Nullable too. A view that writes a NULL into a column that is not Nullable fails the insert, even if the column has a DEFAULT.",
  ],
  [
    /^LowCardinality$/,
    "lowcardinality",
    "The same values, stored through a dictionary. It pays for columns with few distinct values, and a view casts to and from it without loss.",
  ],
  [
    /^U?Int\d+$/,
    "int-uint",
    "A view casts other numbers to it without a check, so a value outside that range wraps around, and a fraction is cut off.",
  ],
  [
    /^B?Float\d+$/,
    "float",
    "A binary floating-point number. Its sums depend on the order of the rows, so keep money in a Decimal.",
  ],
  [
    /^Decimal\d*$/,
    "decimal",
    "An exact number with a fixed count of digits after the point. A cast to a lower scale cuts digits off, and does not round.",
  ],
  [/^Bool$/, "boolean", "True or false, stored as a UInt8."],
  [
    /^String$/,
    "string",
    "Bytes of any length. A view casts almost anything to it, even an aggregate's state, without an error.",
  ],
  [
    /^FixedString$/,
    "fixedstring",
    "Exactly this many bytes. A shorter value is padded with zero bytes, and a longer one fails the insert.",
  ],
  [/^Date$/, "date", "A day from 1970 to 2149. A time that is written to it loses its time of day."],
  [/^Date32$/, "date32", "A day, with a wider range than Date that reaches back before 1970."],
  [
    /^DateTime(32)?$/,
    "datetime",
    "A moment from 1970 to 2106, in whole seconds. Its time zone, or else the server's, decides how it prints and where a day starts.",
  ],
  [/^DateTime64$/, "datetime64", "A moment with this many digits after the second. A cast to DateTime drops them."],
  [/^Time(64)?$/, "time", "A time of day or a duration, with no date and no time zone."],
  [
    /^Enum\d*$/,
    "enum",
    "One of these names, stored as its number. Text that is not among them fails the insert, and a view that leaves the column out writes the member with the lowest number.",
  ],
  [/^UUID$/, "uuid", "A 16-byte identifier. Text that is no UUID fails the insert."],
  [/^IPv4$/, "ipv4", "An IPv4 address in 4 bytes."],
  [/^IPv6$/, "ipv6", "An IPv6 address in 16 bytes."],
  [
    /^Array$/,
    "array",
    "Any number of values of one type. `ARRAY JOIN` makes a row of each, and the `-Array` combinator aggregates them all.",
  ],
  [
    /^Map$/,
    "map",
    "Keys with values. SummingMergeTree does not add up a plain Map: that takes `SimpleAggregateFunction(sumMap, Map(…))`.",
  ],
  [/^Tuple$/, "tuple", "A fixed group of values. Between named tuples, a cast goes by the elements' names."],
  [
    /^Nested$/,
    "nested-data-structures/nested",
    "Parallel arrays, one for each field. A view fills each under its whole name, as in ``AS `n.a` ``.",
  ],
  [
    /^JSON$/,
    "newjson",
    "A document whose paths are stored as columns of their own. A path with no declared type is Dynamic.",
  ],
  [/^Dynamic$/, "dynamic", "A value of any type, chosen row by row."],
  [/^Variant$/, "variant", "A value of one of these types, or NULL, chosen row by row."],
  [
    /^(Point|Ring|(Multi)?(Polygon|LineString)|Geometry)$/,
    "geo",
    "A shape, stored as tuples and arrays of coordinates.",
  ],
];

/** By any name that ClickHouse accepts, or that PostgreSQL does. */
export function typeDocs(written: string, hasArguments = true): string | undefined {
  const counterpart = counterpartOf(written);
  if (counterpart) return paragraphs(`ClickHouse has no such type. Write ${code(counterpart.type)}.`, counterpart.loss);
  const family = typeFamilyOf(written);
  const [, page, text] = TYPES.find(([pattern]) => pattern.test(family ?? "")) ?? [];
  if (!family || !text) return undefined;
  return paragraphs(
    family !== written && `Another name for ${code(family)}.`,
    !hasArguments && differenceFromPostgres(written),
    rangeOf(family) + text,
    `[ClickHouse docs](${DOCS}/sql-reference/data-types/${page})`,
  );
}

function rangeOf(family: string): string {
  const [, unsigned, digits] = /^(U?)Int(\d+)$/.exec(family) ?? [];
  if (!digits) return "";
  const bits = Number(digits) - (unsigned ? 0 : 1);
  const print = (less: bigint): string =>
    bits > 64 ? `2^${bits}${less ? " - 1" : ""}` : (2n ** BigInt(bits) - less).toLocaleString("en-US");
  return `A whole number from ${unsigned ? 0 : `-${print(0n)}`} to ${print(1n)}. `;
}
