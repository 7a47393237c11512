// Where a query parses text with a function that throws on bad input, and what is known of that text.
import { castVerdict } from "../dialect/casts";
import { lookupFunction } from "../dialect/functions";
import { bareType, isNullable } from "../dialect/types";
import { resolveIn } from "../resolve/in-table";
import type { CallValue, ColumnValue, Resolution, Value } from "../resolve/model";
import { conjunctsOf, findInLineage, inputsOf, signatureOf, underlying } from "../resolve/walk";
import { memoize } from "../text/memoize";
import { valueOfDefault } from "./stored-values";

export interface StrictParse {
  readonly call: CallValue;
  /** A `field` of a payload or a map is '' where it is absent. A `column` holds whatever the writer sent. */
  readonly text: "field" | "column";
  /** Whether a condition looks at the text first. */
  readonly isGuarded: boolean;
}

const CASTS = /^(_?CAST|accurateCast)$/;
/** Over Nullable text these, but for `toDateTime64`, give NULL for what does not parse. */
const CONVERSIONS = /^(to(U?Int\d+|B?Float\d+|Decimal\d+|Date(32)?|DateTime(32|64)?|UUID|IPv[46]|UnixTimestamp)|DATE)$/;
const PARSERS = /^(toBool|IPv[46]StringToNum|parseDateTime(32|64)?(BestEffort(US)?|InJodaSyntax)?)$/;
const FIELDS = /^(JSONExtract(String|Raw)?|JSON_(VALUE|QUERY)|simpleJSONExtract(String|Raw)|extractURLParameter)$/;
const PRESENCE_TESTS = /^(JSON(Has|Type|Length|_EXISTS)|simpleJSONHas|mapContains(Key)?|has)$/;
/** What these make of arbitrary text is arbitrary text. */
const TEXT_EDITS =
  /^(trim\w+|(lower|upper)(UTF8)?|toString|_?CAST|substring\w*|left|right|replace\w+|assumeNotNull|toNullable|toLowCardinality|splitBy\w+|extract|regexpExtract|arrayElement|arrayJoin|any|anyLast|min|max|argMin|argMax)$/;
const MAX_DEPTH = 12;

/** Whether a call throws on text that does not parse. */
export function parsesStrictly({ name, args, type }: CallValue): boolean {
  const text = args[0];
  const kind = parserKindOf(name);
  if (!text || !kind) return false;
  if (kind === "parser") return true;
  if (bareType(text.type).kind !== "string") return false;
  if (kind === "conversion") return !isNullable(text.type) || name === "toDateTime64";
  const verdict = castVerdict(bareType(text.type), type);
  return verdict.outcome === "fails" && verdict.cause === "unparsable";
}

const parserKindOf = memoize((name) =>
  PARSERS.test(name) ? "parser" : CONVERSIONS.test(name) ? "conversion" : CASTS.test(name) ? "cast" : undefined,
);

/** The function that gives 0 or its like in place of the error, for the same arguments. */
export function lenientFormOf({ name, args }: CallValue): string | undefined {
  // Only the strict form of a conversion to a date takes a zone.
  if (/^toDate(32)?$/.test(name) && args.length > 1) return undefined;
  return [`${name}OrZero`, `${name}OrDefault`].find((form) => lookupFunction(form));
}

/** The conditions that are tested before a value. Each of a long chain of OR shares those before it. */
interface Guards {
  readonly last: Value;
  readonly earlier: Guards | undefined;
}

/** Each strict parse of text that comes from outside. */
export function strictParsesOf({ query, selects }: Resolution): StrictParse[] {
  if (!selects.some(({ calls, hasCasts }) => hasCasts || calls.some(parsesStrictly))) return [];
  const filters = conjunctsOf(selects.flatMap((select) => select.filters));
  const found: StrictParse[] = [];
  const ofFilters = filters.reduce<Guards | undefined>((earlier, last) => ({ last, earlier }), undefined);
  const pending: [Value, Guards | undefined][] = [
    ...query.outputs.map(({ value }) => value),
    ...selects.flatMap(({ groupKeys }) => groupKeys),
    ...filters,
  ].map((value) => [value, ofFilters]);
  const seen = new Set<Value>();
  for (const [value, conditions] of pending) {
    if (seen.has(value) || value.isConstant) continue;
    seen.add(value);
    const text = value.kind === "call" && parsesStrictly(value) ? textOf(value.args[0]!, 0) : undefined;
    if (value.kind === "call" && text) {
      let guard = conditions;
      while (guard && !looksAt(guard.last, text.origin)) guard = guard.earlier;
      found.push({ call: value, text: text.kind, isGuarded: guard !== undefined });
    }
    // -If is no guard: an aggregate's argument is computed for every row.
    const isLazy = value.kind === "call" && /^(if|multiIf|and|or)$/.test(value.name);
    let guards = conditions;
    for (const input of inputsOf(value)) {
      pending.push([input, guards]);
      if (isLazy) guards = { last: input, earlier: guards };
    }
  }
  return found;
}

/** The kind of a value, if it is text from outside that no filter of the query has looked at. */
export function unguardedTextOf(stored: Value, { selects }: Resolution): StrictParse["text"] | undefined {
  const text = textOf(stored, 0);
  const filters = conjunctsOf(selects.flatMap((select) => select.filters));
  return text && !filters.some((filter) => looksAt(filter, text.origin)) ? text.kind : undefined;
}

interface Text {
  readonly kind: StrictParse["text"];
  readonly origin: Value;
}

function textOf(written: Value, depth: number): Text | undefined {
  const origin = underlying(written);
  if (origin.isConstant || depth > MAX_DEPTH) return undefined;
  if (origin.kind === "column") return textOfColumn(origin, depth);
  if (origin.kind !== "call" || !origin.args[0]) return undefined;
  const { name, args, type } = origin;
  const first = args[0]!;
  const isEntry = name === "arrayElement" && bareType(first.type).kind === "map";
  if (FIELDS.test(name) || isEntry) {
    const isText = bareType(type).kind === "string" || (type.kind === "unknown" && !isEntry && name !== "JSONExtract");
    return isText ? { kind: "field", origin } : undefined;
  }
  if (/^(ifNull|coalesce)$/.test(name))
    return args.slice(1).every(({ value }) => value === "") ? textOf(first, depth + 1) : undefined;
  // A digit that the query adds may be there to make the text parse.
  if (name === "concat")
    return args.some(({ value }) => /\d/.test(String(value)))
      ? undefined
      : args.map((arg) => textOf(arg, depth + 1)).find(Boolean);
  return TEXT_EDITS.test(name) ? textOf(name.startsWith("splitBy") ? (args[1] ?? first) : first, depth + 1) : undefined;
}

function textOfColumn(origin: ColumnValue, depth: number): Text | undefined {
  const [table, column] = [origin.relation.read?.storage, origin.column.stored];
  const type = bareType(origin.type);
  if (!table || !column || bareType(type.kind === "array" ? type.element : type).kind !== "string") return undefined;
  const constraints = table.elements.flatMap(({ kind, exprs }) => (kind === "constraint" ? exprs : []));
  if (constraints.length > 0 && resolveIn(table, constraints).some((check) => looksAt(check, origin))) return undefined;
  const computed = /^(materialized|alias)$/.test(column.default?.kind ?? "") && valueOfDefault(table, column);
  const kind = computed ? textOf(computed, depth + 1)?.kind : "column";
  return kind && { kind, origin };
}

/** Whether a condition tests the text, or the presence of its field, without parsing it strictly itself. */
function looksAt(condition: Value, origin: Value): boolean {
  const [container, ...path] = origin.kind === "call" ? origin.args.map(signatureOf) : [];
  const asksForField = ({ name, args: [holder, ...keys] }: CallValue): boolean =>
    (PRESENCE_TESTS.test(name) || FIELDS.test(name)) &&
    holder !== undefined &&
    findInLineage(holder, (part) => signatureOf(part) === container) !== undefined &&
    keys.length > 0 &&
    keys.every((key) => path.some((step) => step.replace("$.", "") === signatureOf(key).replace("$.", "")));
  const values = new Set([condition]);
  for (const value of values) {
    if (signatureOf(value) === signatureOf(origin) || (value.kind === "call" && asksForField(value))) return true;
    if (value.kind !== "call" || !parsesStrictly(value)) for (const input of inputsOf(value)) values.add(input);
  }
  return false;
}
