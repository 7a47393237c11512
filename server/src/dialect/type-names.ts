import { parseTypeText } from "../syntax/parse";
import type { Expr, TypeField, TypeNode } from "../syntax/query-tree";
import { parseAggregateName, stateFunctionName, withoutLastState } from "./aggregate-names";
import engineCatalog from "./catalog.json";
import { literalOperand, printLiteral, quote } from "./literals";
import { memoize } from "../text/memoize";
import { type Branch, isShort, Trie } from "./trie";
import {
  arrayOf,
  BOOL,
  DATE,
  DATE32,
  dateTime,
  decimal,
  fixedString,
  float,
  integer,
  mapOf,
  NOTHING,
  other,
  STRING,
  type TypeOfKind,
} from "./type-builders";
import { applied, printElementName, printType } from "./type-printer";
import { isOversized } from "./type-traits";
import { UNKNOWN, type Constant, type DataType, type EnumMember, type TupleElement } from "./types";

export { printType };

type Argument = TypeNode | TypeField | Expr;

export const DECIMAL_PRECISIONS = { Decimal32: 9, Decimal64: 18, Decimal128: 38, Decimal256: 76 };
export const FAMILIES: ReadonlySet<string> = new Set(engineCatalog.types.split(" "));
const FAMILIES_IN_ANY_CASE = new Map([
  ...engineCatalog.typesInAnyCase.split(" ").map((name): [string, string] => [name.toLowerCase(), name]),
  ...Object.entries(engineCatalog.typeAliases).map(([alias, name]): [string, string] => [alias.toLowerCase(), name]),
]);

/** The type that a declaration means. What is templated, misspelt or malformed is unknown. */
export function typeFromNode(node: TypeNode): DataType {
  const known = branchFor(declared.at(node.name), node);
  return known ? (known.value ??= readType(node)) : readType(node);
}

const declared = new Trie<DataType>();

/** Where a type's meaning is kept, if it is written with only types, numbers and short strings. */
function branchFor(named: Branch<DataType>, { args, templated }: TypeNode): Branch<DataType> | undefined {
  if (templated) return undefined;
  if (!args) return named;
  let branch: Branch<DataType> | undefined = named.at(args.length);
  for (const argument of args) {
    if (argument.kind === "type") branch = branchFor(branch.at(argument.name), argument);
    else if (argument.kind !== "literal" || argument.templated || !isShort(argument.text)) return undefined;
    // The boolean cannot be taken for a type's name.
    else branch = branch.at(argument.type === "string").at(argument.text);
    if (!branch) return undefined;
  }
  return branch;
}

function readType(node: TypeNode): DataType {
  const family = typeFamilyOf(node.name);
  // A placeholder in an argument makes only that part unknown.
  if (family === undefined || (node.templated && !node.args)) return UNKNOWN;
  return plainType(family) ?? parametricType(family, node.args ?? []) ?? UNKNOWN;
}

/** The family that a name or one of its aliases means: `Int64` for `BIGINT`. */
export function typeFamilyOf(name: string): string | undefined {
  return FAMILIES.has(name) ? name : FAMILIES_IN_ANY_CASE.get(name.toLowerCase());
}

export const typeFromText: (text: string) => DataType = memoize((text) => {
  const node = parseTypeText(text);
  const type = node ? typeFromNode(node) : UNKNOWN;
  return isOversized(type) ? UNKNOWN : type;
});

/** Whether both types are known and print alike. */
export function sameType(a: DataType, b: DataType): boolean {
  const text = printType(a);
  return text !== undefined && (a === b || text === printType(b));
}

/** The families whose arguments, as in `VARCHAR(255)` and `INT(11)`, mean nothing. */
const plainType = memoize((family): DataType | undefined => {
  const [, prefix, bits] = /^(U?Int|B?Float)(\d+)$/.exec(family) ?? [];
  if (prefix) return prefix.endsWith("Int") ? integer(prefix === "Int", Number(bits)) : float(Number(bits));
  if (family.startsWith("Interval")) return { kind: "interval", unit: family.slice("Interval".length) };
  if (/^(UUID|IPv[46]|Point|Ring|(Multi)?(Polygon|LineString)|Geometry)$/.test(family)) return other(family);
  return { String: STRING, Bool: BOOL, Date: DATE, Date32: DATE32, Nothing: NOTHING }[family];
});

function parametricType(family: string, args: readonly Argument[]): DataType | undefined {
  const [first, second] = args;
  switch (family) {
    case "Nullable":
    case "LowCardinality": {
      const kind = family === "Nullable" ? "nullable" : "low-cardinality";
      return args.length === 1 ? { kind, inner: typeOf(first) } : undefined;
    }
    case "Array":
      return args.length === 1 ? arrayOf(typeOf(first)) : undefined;
    case "Map":
      return args.length === 2 ? mapOf(typeOf(first), typeOf(second)) : undefined;
    case "Tuple":
      return { kind: "tuple", elements: args.map(elementOf) };
    case "Nested":
      return { kind: "nested", elements: args.map(elementOf) };
    case "FixedString": {
      const length = numberOf(first);
      return length === undefined ? undefined : fixedString(length);
    }
    case "Decimal":
      return decimalType(first ? numberOf(first) : 10, second ? numberOf(second) : 0);
    case "Decimal32":
    case "Decimal64":
    case "Decimal128":
    case "Decimal256":
      return decimalType(DECIMAL_PRECISIONS[family], numberOf(first));
    case "DateTime":
    case "DateTime32":
    case "DateTime64":
      return dateTimeType(family === "DateTime64", args);
    case "Enum":
    case "Enum8":
    case "Enum16":
      return enumType(family, args);
    case "AggregateFunction":
    case "SimpleAggregateFunction":
      return aggregateType(family, numberOf(first) === undefined ? args : args.slice(1));
    default:
      return otherType(family, args);
  }
}

function typeOf(argument: Argument | undefined): DataType {
  return argument?.kind === "type" ? typeFromNode(argument) : UNKNOWN;
}

function elementOf(argument: Argument): TupleElement {
  return argument.kind === "field"
    ? { name: argument.name, type: typeFromNode(argument.type) }
    : { name: undefined, type: typeOf(argument) };
}

function valueOf(argument: Argument | undefined): Constant | undefined {
  return argument?.kind === "literal" ? literalOperand(argument).value : undefined;
}

function numberOf(argument: Argument | undefined): number | undefined {
  const value = valueOf(argument);
  return typeof value === "number" && Number.isInteger(value) ? value : undefined;
}

function decimalType(precision: number | undefined, scale: number | undefined): DataType | undefined {
  if (precision === undefined || scale === undefined) return undefined;
  return precision >= 1 && precision <= 76 && scale >= 0 && scale <= precision ? decimal(precision, scale) : undefined;
}

function dateTimeType(hasScale: boolean, args: readonly Argument[]): DataType | undefined {
  const written = numberOf(args[0]);
  const zoneArgument = args[written === undefined ? 0 : 1];
  const zone = zoneArgument ? valueOf(zoneArgument) : "";
  if (typeof zone !== "string" || (written !== undefined && (written < 0 || written > 9))) return undefined;
  // `DateTime(3)` is a DateTime64, but `DateTime(0)` is not.
  return dateTime(hasScale ? (written ?? 3) : written || undefined, zone || undefined);
}

/** After ADD ENUM VALUES. Members with no number follow the highest. */
export function withEnumMembers(type: DataType, args: readonly Argument[]): DataType {
  if (type.kind === "nullable") {
    const inner = withEnumMembers(type.inner, args);
    return inner.kind === "enum" ? { ...type, inner } : inner;
  }
  const added = type.kind === "enum" && enumType("Enum16", args, type.members.at(-1)!.value);
  if (!added) return UNKNOWN;
  const members = new Map([...type.members, ...added.members].map((member) => [member.name, member]));
  return { ...type, members: [...members.values()].sort((a, b) => a.value - b.value) };
}

function enumType(family: string, args: readonly Argument[], last = 0): TypeOfKind<"enum"> | undefined {
  const members: EnumMember[] = [];
  for (const argument of args) {
    const isNumbered = argument.kind === "call" && argument.name === "equals";
    const name = valueOf(isNumbered ? argument.args[0] : argument);
    const value = isNumbered ? numberOf(argument.args[1]) : (members.at(-1)?.value ?? last) + 1;
    if (typeof name !== "string" || value === undefined) return undefined;
    members.push({ name, value });
  }
  if (members.length === 0) return undefined;
  const isWide = family === "Enum" ? members.some(({ value }) => value < -128 || value > 127) : family === "Enum16";
  return { kind: "enum", bits: isWide ? 16 : 8, members: members.sort((a, b) => a.value - b.value) };
}

function aggregateType(family: string, [head, ...rest]: readonly Argument[]): DataType | undefined {
  if (head?.kind !== "type") return undefined;
  const name = parseAggregateName(head.name);
  if (!name) return undefined;
  const parameters = (head.args ?? []).map(printParameter);
  const types = rest.map(typeOf);
  if (family === "AggregateFunction") {
    const own = withoutLastState(name);
    const state = {
      kind: "state",
      function: stateFunctionName(own),
      parameters,
      arguments: types,
    } as const;
    return own === name ? state : { ...state, isDeclaredWithState: true };
  }
  return types[0] && { kind: "simple-aggregate", function: stateFunctionName(name), parameters, inner: types[0] };
}

function printParameter(argument: Argument): string | undefined {
  if (argument.kind === "literal") return printLiteral(argument);
  if (argument.kind !== "call" || argument.name !== "array") return undefined;
  const items = argument.args.map(printParameter);
  return items.includes(undefined) ? undefined : `[${items.join(", ")}]`;
}

function otherType(family: string, args: readonly Argument[]): DataType | undefined {
  if (args.length === 0) return other(family, family === "Time64" ? "Time64(3)" : family);
  let parts = args.map(printOtherArgument);
  if (family === "Variant") parts = [...new Set(parts)].sort();
  if (family === "JSON") parts = inJsonOrder(args);
  parts = parts.filter((part) => !/^(max_dynamic_paths=1024|max_(dynamic_)?types=32)$/.test(part ?? ""));
  const text = parts.length === 0 ? family : applied(family, parts);
  return text === undefined ? undefined : other(family, text);
}

/** Limits come first, then typed paths, skipped paths and skipped patterns, each sorted. */
function inJsonOrder(args: readonly Argument[]): (string | undefined)[] {
  const paths = args.filter((argument) => argument.kind === "field").sort((a, b) => (a.name < b.name ? -1 : 1));
  const limits = args.filter((argument) => argument.kind !== "field" && !skippedPath(argument)).map(printOtherArgument);
  const skipped = (form: string): string[] =>
    args.flatMap((argument) => (argument.kind === "call" && argument.name === form && skippedPath(argument)) || []);
  return [
    ...limits.sort().reverse(),
    ...paths.map(printOtherArgument),
    ...[...new Set(skipped("SKIP"))].sort().map((path) => `SKIP ${printElementName(path)}`),
    ...skipped("SKIP REGEXP")
      .sort()
      .map((pattern) => `SKIP REGEXP ${quote(pattern)}`),
  ];
}

function skippedPath(argument: Argument): string | undefined {
  const [path] = argument.kind === "call" && argument.name.startsWith("SKIP") ? argument.args : [];
  return path?.kind === "literal" && !path.templated ? path.text : undefined;
}

function printOtherArgument(argument: Argument): string | undefined {
  if (argument.kind === "type") return printType(typeFromNode(argument));
  if (argument.kind === "literal") return printLiteral(argument);
  if (argument.kind === "field") {
    const type = printType(typeFromNode(argument.type));
    return type && `${printElementName(argument.name)} ${type}`;
  }
  if (argument.kind !== "call" || argument.name !== "equals") return undefined;
  const [setting, limit] = argument.args;
  const value = numberOf(limit);
  return setting?.kind === "name" && value !== undefined ? `${setting.parts[0]?.text}=${value}` : undefined;
}
