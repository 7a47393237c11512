/** A ClickHouse data type. `unknown` may stand at any depth: `sumState(f(x))` is a state over an unknown argument. */
export type DataType =
  | { readonly kind: "unknown" }
  | { readonly kind: "nothing" }
  | { readonly kind: "bool" }
  | { readonly kind: "integer"; readonly signed: boolean; readonly bits: number }
  | { readonly kind: "float"; readonly bits: number }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "string" }
  | { readonly kind: "fixed-string"; readonly length: number }
  | { readonly kind: "date"; readonly wide: boolean }
  /** DateTime has no scale; DateTime64 has one. */
  | { readonly kind: "date-time"; readonly scale: number | undefined; readonly timeZone: string | undefined }
  | { readonly kind: "interval"; readonly unit: string }
  | { readonly kind: "enum"; readonly bits: number; readonly members: readonly EnumMember[] }
  | { readonly kind: "array"; readonly element: DataType }
  | { readonly kind: "map"; readonly key: DataType; readonly value: DataType }
  | { readonly kind: "tuple"; readonly elements: readonly TupleElement[] }
  | { readonly kind: "nested"; readonly elements: readonly TupleElement[] }
  | { readonly kind: "nullable"; readonly inner: DataType }
  | { readonly kind: "low-cardinality"; readonly inner: DataType }
  | StateType
  | SimpleAggregateType
  /** UUID, IPv4, JSON, Dynamic, Variant, geometry and the like. `name` is the family, `text` the whole type. */
  | { readonly kind: "other"; readonly name: string; readonly text: string };

export interface EnumMember {
  readonly name: string;
  readonly value: number;
}

export interface TupleElement {
  readonly name: string | undefined;
  readonly type: DataType;
}

/** `AggregateFunction(function(parameters), arguments…)`. */
export interface StateType {
  readonly kind: "state";
  /** With its combinators, as ClickHouse prints it: `sumIf`. */
  readonly function: string;
  /** Each as ClickHouse prints it, or undefined where it is not known. */
  readonly parameters: readonly (string | undefined)[];
  readonly arguments: readonly DataType[];
  /** Declared with -State, as in `AggregateFunction(uniqState, …)`. It is `uniq`'s state, but finalizes to a state again. */
  readonly isDeclaredWithState?: true;
}

/** `SimpleAggregateFunction(function, inner)`. */
export interface SimpleAggregateType {
  readonly kind: "simple-aggregate";
  readonly function: string;
  readonly parameters: readonly (string | undefined)[];
  readonly inner: DataType;
}

export const UNKNOWN: DataType = { kind: "unknown" };

/** What type inference knows of an expression. */
export interface Operand {
  readonly type: DataType;
  /** Whether ClickHouse folds it to a constant, which decides where LowCardinality survives. */
  readonly isConstant: boolean;
  /** The constant itself, where it is known: scales, time zones, type names and tuple indexes need it. */
  readonly value?: Constant;
}

export type Constant = string | number | bigint | boolean | null | readonly Constant[];

/** A lambda argument. The function that takes it calls `apply` at most once, with the types of its parameters. */
export interface LambdaOperand {
  readonly arity: number;
  apply(parameters: readonly DataType[]): Operand;
}

/** The type under Nullable, LowCardinality and SimpleAggregateFunction. */
export function bareType(type: DataType): DataType {
  return "inner" in type ? bareType(type.inner) : type;
}

export function isNullable(type: DataType): boolean {
  return type.kind === "nullable" || ("inner" in type && isNullable(type.inner));
}
