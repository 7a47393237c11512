import type { Column, Table, Written } from "../schema/objects";
import type { Expr, Identifier } from "../syntax/query-tree";
import { sameItems } from "../text/collections";
import { toColumns } from "./columns";

/** RENAME COLUMN rewrites the defaults, TTLs, indexes and constraints that use the column. It refuses one in a key. */
export function withUsesRenamed(table: Table, from: string, to: string): Table {
  const rewritten = <Node>(definition: Written<Node>, partsOf: (renamer: Renamer) => Partial<Node>): Written<Node> => {
    const renamer = new Renamer(from, to);
    const parts = partsOf(renamer);
    if (renamer.names.length === 0) return definition;
    const earlier = definition.renamed?.filter(({ start }) => renamer.names.every((name) => name.start !== start));
    return { ...definition, ...parts, renamed: [...(earlier ?? []), ...renamer.names] };
  };
  const own = [...table.columns.byName.values()];
  const columns = own.map((column): Column => {
    const { default: given, ttl: expiry } = column;
    const value = given?.expr ? rewritten(given, (renamer) => ({ expr: renamer.expr(given.expr!) })) : given;
    const ttl = expiry && rewritten<Expr>(expiry, (renamer) => renamer.expr(expiry));
    return value === given && ttl === expiry ? column : { ...column, default: value, ttl };
  });
  return {
    ...table,
    columns: sameItems(own, columns) ? table.columns : toColumns(columns, table.columns.open),
    elements: table.elements.map((element) =>
      rewritten(element, (renamer) => ({ exprs: element.exprs.map((expr) => renamer.expr(expr)) })),
    ),
    ttl: table.ttl.map((rule) =>
      rewritten(rule, (renamer) => ({
        expr: renamer.expr(rule.expr),
        where: rule.where && renamer.expr(rule.where),
        assignments: rule.assignments.map(({ column, value }) => ({
          column: renamer.name(column),
          value: renamer.expr(value),
        })),
      })),
    ),
  };
}

class Renamer {
  /** Those that it has changed. */
  readonly names: Identifier[] = [];

  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {}

  name(name: Identifier): Identifier {
    if (name.text !== this.from) return name;
    this.names.push({ ...name, text: this.to });
    return this.names.at(-1)!;
  }

  expr(expr: Expr): Expr {
    switch (expr.kind) {
      case "name": {
        const text = expr.parts.map((part) => part.text).join(".");
        const whole = { ...expr.parts[0]!, end: expr.parts.at(-1)!.end, text };
        return text === this.from ? { ...expr, parts: [this.name(whole)] } : expr;
      }
      case "call":
        return { ...expr, args: expr.args.map((arg) => this.expr(arg)) };
      case "cast":
        return { ...expr, operand: this.expr(expr.operand) };
      case "lambda":
        return expr.parameters.some(({ text }) => text === this.from) ? expr : { ...expr, body: this.expr(expr.body) };
      case "aliased":
        return { ...expr, expr: this.expr(expr.expr) };
      default:
        return expr;
    }
  }
}
