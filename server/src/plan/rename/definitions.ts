import { identifier } from "../../dialect/identifiers";
import type { Column, Table, Written } from "../../schema/objects";
import type { NewColumn } from "../../sql/changes";
import { presentText } from "../../sql/edits";
import { childrenOf } from "../../syntax/nodes";
import type { Expr, Identifier } from "../../syntax/query-tree";
import type { TtlRule } from "../../syntax/statement-tree";
import type { TextEdit } from "../../text/edits";
import type { Span } from "../../text/span";
import { columnOf } from "../definition";
import type { Names } from "./view-edits";
import type { Stage } from "./views";

/** What a table's own definitions say of its columns. */
export class Definitions {
  constructor(
    readonly table: Table,
    private readonly stage: Stage,
  ) {}

  column(name: string): Column {
    return this.table.columns.byName.get(name)!;
  }

  uses(exprs: readonly (Expr | undefined)[], name: string): boolean {
    return exprs.some((expr) => expr && wordsIn(expr).some(({ text }) => text === name));
  }

  wouldCapture(expr: Expr, names: Names): boolean {
    const binds = expr.kind === "lambda" && expr.parameters.some(({ text }) => text === names.to);
    return binds ? this.uses([expr], names.from) : childrenOf(expr).some((child) => this.wouldCapture(child, names));
  }

  /** With `to` in the place of `from`. */
  defaultOf({ default: value }: Column, names?: Names): NewColumn["default"] {
    if (!value?.expr) return value && { kind: value.kind, sql: "" };
    return { kind: value.kind, sql: presentText(value, value.expr, this.renamings([value.expr], names)) };
  }

  /** The text of a definition that holds `exprs`, with `to` in the place of `from`. */
  textOf(definition: Written<Span>, exprs: readonly (Expr | undefined)[], names?: Names): string {
    return presentText(definition, definition, this.renamings(exprs, names));
  }

  renamings(exprs: readonly (Expr | undefined)[], names?: Names): TextEdit[] {
    const words = new Set(exprs.flatMap((expr) => (expr ? wordsIn(expr) : [])));
    return [...words].flatMap(({ start, end, text }) =>
      text === names?.from ? { start, end, text: identifier(names.to) } : [],
    );
  }

  clausesOf(column: Column): NewColumn["clauses"] {
    return columnOf(column, this.stage.schema).clauses;
  }
}

export function exprsOfTtl({ expr, where, groupBy, assignments }: TtlRule): (Expr | undefined)[] {
  return [expr, where, ...groupBy, ...assignments.map(({ value }) => value)];
}

/** The first part of each name that is no lambda's parameter. A projection's SELECT counts as one expression. */
function wordsIn(expr: Expr): Identifier[] {
  if (expr.kind === "name") return [expr.parts[0]!];
  const query = expr.kind === "subquery" && expr.query.kind === "select" ? expr.query : undefined;
  const children =
    query?.from.length === 0
      ? [...query.items, ...(query.groupBy?.items ?? []), ...(query.orderBy?.items ?? [])]
      : childrenOf(expr);
  const words = [...new Set(children.flatMap(wordsIn))];
  return expr.kind === "lambda"
    ? words.filter(({ text }) => expr.parameters.every((each) => each.text !== text))
    : words;
}
