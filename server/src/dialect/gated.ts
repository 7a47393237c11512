import { parseTypeText } from "../syntax/parse";
import { commonSupertype } from "./supertype";
import { typeFromNode } from "./type-names";
import { isText, partsOf } from "./type-traits";
import { bareType, type DataType } from "./types";
import { EXPERIMENTS } from "./versions";

/** The older name, which newer servers know too, and the newer one. */
export const NULLABLE_TUPLE_SETTINGS = [
  "allow_experimental_nullable_tuple_type",
  "enable_nullable_tuple_type",
] as const;

/** ClickHouse checks a codec only in the statement that writes it. */
export const CODEC_SETTINGS: readonly string[] = ["allow_suspicious_codecs", "allow_experimental_codecs"];

/** With this off, a CREATE or an ADD COLUMN keeps a Nested column whole, and does not store it as one array a member. */
export const FLATTEN_NESTED = "flatten_nested";

/** With this on, a CREATE makes each listed type Nullable. An ALTER does not. */
export const DEFAULT_NULLABLE = "data_type_default_nullable";

export const TTL_SETTING = "allow_suspicious_ttl_expressions";

const STATEMENT_ALLOWANCES = [...CODEC_SETTINGS, TTL_SETTING, "allow_suspicious_primary_key"];

/** Among a CREATE's SETTINGS these hold for that one statement, and the table does not keep them. */
export const STATEMENT_SETTINGS: readonly string[] = [...STATEMENT_ALLOWANCES, FLATTEN_NESTED, DEFAULT_NULLABLE];

/** An ALTER takes these from its session, but a CREATE only from the SETTINGS of its table. */
export const INDEX_SETTINGS: readonly string[] = ["allow_suspicious_indices", "allow_minmax_index_for_json"];

/** What these allow may be checked again by an ALTER of the table, or by a CREATE of one like it. */
export const TABLE_ALLOWANCES: readonly string[] = [...STATEMENT_ALLOWANCES, ...INDEX_SETTINGS];

/** Whether a setting only lets ClickHouse accept more definitions. Those that depend on the version alone are apart. */
export function liftsCheck(setting: string): boolean {
  if (INDEX_SETTINGS.includes(setting)) return true;
  return (
    /^allow_(?:suspicious|deprecated|nonconst|experimental)_(?!analyzer$)/.test(setting) &&
    Object.values(EXPERIMENTS).every((experiment) => experiment.setting !== setting)
  );
}

const LONGEST_FIXED_STRING = 256;

/** The settings without which ClickHouse creates no column of a type, even as a copy of one that exists. */
export function settingsForType(type: DataType): string[] {
  if (type.kind === "state") return [];
  const parts = type.kind === "other" ? typesIn(type.text) : partsOf(type);
  const own = ownSetting(type, parts);
  return [...(own ? [own] : []), ...parts.flatMap(settingsForType)];
}

function ownSetting(type: DataType, parts: readonly DataType[]): string | undefined {
  switch (type.kind) {
    case "low-cardinality": {
      const inner = bareType(type);
      const isUsual = isText(inner) || inner.kind === "unknown" || (inner.kind === "other" && inner.name === "UUID");
      return isUsual ? undefined : "allow_suspicious_low_cardinality_types";
    }
    case "fixed-string":
      return type.length > LONGEST_FIXED_STRING ? "allow_suspicious_fixed_string_types" : undefined;
    case "nullable":
      return type.inner.kind === "tuple" ? NULLABLE_TUPLE_SETTINGS[0] : undefined;
    case "other":
      return type.name === "Variant" && hasSimilar(parts) ? "allow_suspicious_variant_types" : undefined;
    default:
      return undefined;
  }
}

function hasSimilar(types: readonly DataType[]): boolean {
  return types
    .filter(({ kind }) => kind !== "bool")
    .some((a, index, all) => all.slice(index + 1).some((b) => commonSupertype([a, b]).kind !== "unknown"));
}

/** A Variant's alternatives, or the typed paths of a JSON. */
function typesIn(text: string): DataType[] {
  return (parseTypeText(text)?.args ?? []).flatMap((arg) =>
    arg.kind === "type" ? typeFromNode(arg) : arg.kind === "field" ? typeFromNode(arg.type) : [],
  );
}
