import type { CallValue, ColumnValue, Output, ResolvedSelect, Value } from "../resolve/model";
import { signatureOf } from "../resolve/walk";

export function isAggregate(value: Value): value is CallValue & { readonly role: "aggregate" } {
  return value.kind === "call" && value.role === "aggregate";
}

export interface Ungrouped {
  readonly column: ColumnValue;
  /** The output, HAVING or ORDER BY that holds it. */
  readonly root: Value;
}

/** The columns that a SELECT uses after grouping, though they are neither keys nor inside an aggregate. */
export function ungroupedColumns(select: ResolvedSelect, counts = isCertainColumn): Ungrouped[] {
  const { groupKeys, outputs, having, orderBy } = select;
  if (!select.aggregates || select.hasUnknowns || groupKeys.some(isOpaqueKey)) return [];
  const isPlainlyGrouped = ({ value }: Output): boolean =>
    isAggregate(value) ||
    groupKeys.some(
      (key) => key === value || (key.kind === "column" && value.kind === "column" && key.column === value.column),
    );
  if (!having && orderBy.length === 0 && outputs.every(isPlainlyGrouped)) return [];
  const keys = new Set(groupKeys.map(signatureOf));
  const found: Ungrouped[] = [];
  const seen = new Set<Value>();
  for (const root of [...outputs.map((output) => output.value), ...(having ? [having] : []), ...orderBy]) {
    const pending = [root];
    for (let value = pending.pop(); value; value = pending.pop()) {
      if (seen.has(value) || value.isConstant || isAggregate(value) || keys.has(signatureOf(value))) continue;
      seen.add(value);
      if (value.kind === "call" && !ignoresValues(value)) pending.push(...value.args.toReversed());
      else if (value.kind === "column" && counts(value)) found.push({ column: value, root });
    }
  }
  return found;
}

const IGNORES_VALUES = /^(grouping|toTypeName|toColumnTypeName|defaultValueOfArgumentType|isNullable|isConstant)$/i;

/** An ALIAS column stands for an expression, and a column of an unknown table may be one. */
function isCertainColumn({ column }: ColumnValue): boolean {
  return column.stored ? column.stored.default?.kind !== "alias" : column.outputs !== undefined;
}

export function ignoresValues({ name }: CallValue): boolean {
  return IGNORES_VALUES.test(name);
}

function isOpaqueKey(key: Value): boolean {
  return key.kind === "unknown" || (key.kind === "column" && key.column.stored?.default?.kind === "alias");
}
