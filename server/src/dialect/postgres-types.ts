import { typeFamilyOf } from "./type-names";

/** ClickHouse's stand-in for a column type of PostgreSQL that it does not have. */
interface Counterpart {
  readonly type: string;
  /** What does not carry over, as a sentence. */
  readonly loss?: string;
}

const TYPES: readonly (readonly [RegExp, string])[] = [
  [/^(smallint|int2)$/, "Int16"],
  [/^(int|integer|int4)$/, "Int32"],
  [/^(bigint|int8)$/, "Int64"],
  [/^(real|float4)$/, "Float32"],
  [/^(float|float8|double precision)$/, "Float64"],
  [/^(text|varchar|character varying|json|jsonb)$/, "String"],
  [/^bool(ean)?$/, "Bool"],
  [/^date$/, "Date32"],
  [/^timestamp(tz)?$/, "DateTime64(6)"],
  [/^uuid$/, "UUID"],
];

/** The type that holds the values of a PostgreSQL type, which is named in lower case. */
export function typeOf(name: string): string | undefined {
  return TYPES.find(([pattern]) => pattern.test(name))?.[1];
}

const NO_SEQUENCE = "ClickHouse does not number rows: each INSERT has to give the value.";

const COUNTERPARTS: readonly (readonly [RegExp, Counterpart])[] = [
  [/^(smallserial|serial2)$/, { type: "Int16", loss: NO_SEQUENCE }],
  [/^serial4?$/, { type: "Int32", loss: NO_SEQUENCE }],
  [/^(bigserial|serial8)$/, { type: "Int64", loss: NO_SEQUENCE }],
  [/^citext$/, { type: "String", loss: "Letter case counts in comparisons." }],
  [/^inet$/, { type: "IPv6", loss: "It holds IPv4 addresses too, but no netmask." }],
  [/^money$/, { type: "Decimal(19, 2)" }],
];

/** Names that both databases take, and read differently. */
const FALSE_FRIENDS: readonly (readonly [RegExp, string])[] = [
  [/^(numeric|decimal)$/, "With no precision it is `Decimal(10, 0)`, which drops every fraction."],
  [/^float$/, "It has 32 bits here, and 64 in PostgreSQL."],
  [/^timestamp$/, "With no precision it keeps whole seconds, where PostgreSQL keeps microseconds."],
];

/** Nothing for a name that ClickHouse takes. `precision` is the digits of a second, as in `timestamptz(3)`. */
export function counterpartOf(written: string, precision?: string): Counterpart | undefined {
  if (typeFamilyOf(written)) return undefined;
  const name = written.toLowerCase();
  if (name === "timestamptz" && precision) return { type: `DateTime64(${precision})` };
  const type = typeOf(name);
  return type ? { type } : COUNTERPARTS.find(([pattern]) => pattern.test(name))?.[1];
}

/** For a type with no arguments. */
export function differenceFromPostgres(written: string): string | undefined {
  return FALSE_FRIENDS.find(([pattern]) => pattern.test(written.toLowerCase()))?.[1];
}
