import { functionNameInColumn } from "../dialect/functions";
import { printLiteral } from "../dialect/literals";
import { printType, typeFromNode } from "../dialect/type-names";
import { isOrdinary } from "../schema/objects";
import { operatorCall } from "../syntax/nodes";
import type { Call, Expr, Name, Star, Transformer } from "../syntax/query-tree";
import { NONE } from "../text/lists";
import { withoutQualifier } from "./columns";
import { resolveExpr } from "./expressions";
import type { Output, Relation, Value } from "./model";
import type { Scope } from "./scope";
import { columnValue } from "./values";

type Naming = Pick<Output, "name" | "naming">;

/** The outputs of one item of a SELECT list, or undefined if it may give any. */
export function resolveItem(scope: Scope, item: Expr): readonly Output[] | undefined {
  if (item.kind === "star") return expandStar(scope, item);
  const value = resolveExpr(scope, item);
  if (mayBeList(item)) return undefined;
  const { name, naming } = nameOf(scope, item, value);
  return [{ name, naming, type: value.type, value, item }];
}

/** A placeholder or `untuple`, which gives any number of values. */
export function mayBeList(item: Expr): boolean {
  const inner = item.kind === "aliased" ? item.expr : item;
  return item.kind === "unknown" || (inner.kind === "call" && inner.name === "untuple");
}

function nameOf(scope: Scope, item: Expr, value: Value): Naming {
  if (item.kind === "aliased") return { name: item.alias.text, naming: item.alias.templated ? "uncertain" : "alias" };
  return item.kind === "name"
    ? nameOfColumn(scope, item, value)
    : { name: printName(scope, item), naming: "expression" };
}

function nameOfColumn(scope: Scope, node: Name, value: Value | undefined): Naming {
  if (node.parts.length === 1) return { name: node.parts[0]!.text, naming: "column" };
  const parts = node.parts.map((part) => part.text);
  const written = parts.join(".");
  const isWhole = value?.kind === "column" && value.column.name === written;
  const relation = isWhole ? undefined : scope.relations.find((candidate) => withoutQualifier(candidate, parts));
  if (node.parts.some((part) => part.templated)) return { name: parts.at(-1), naming: "uncertain" };
  if (!relation) return { name: written, naming: "column" };
  // Inside an expression, where no value is given, the prefix goes as it does with the analyzer.
  if (value && keepsEveryPrefix(scope)) return { name: written, naming: "qualified" };
  return qualify(scope, relation, withoutQualifier(relation, parts)!.join("."), parts.slice(-2).join("."));
}

/** Without the analyzer, two joins or more leave each column with the prefix that it is written with. */
function keepsEveryPrefix({ context, relations }: Scope): boolean {
  return context.hasOldNames === true && relations.length > 2;
}

/** A column keeps its table's prefix where its bare name would mean something else. */
function qualify(scope: Scope, relation: Relation, name: string, qualified: string): Naming {
  if (scope.aliases.has(name) && !scope.context.hasOldNames) return { name: qualified, naming: "qualified" };
  const { relations } = scope;
  if (relations.length === 1 || (relations.length === 2 && relation === relations[0]))
    return { name, naming: "column" };
  if (scope.shared.has(name)) return { name: qualified, naming: "qualified" };
  const others = relations.filter((other) => other !== relation);
  if (others.some((other) => other.columns.has(name))) return { name: qualified, naming: "qualified" };
  return { name, naming: others.some((other) => other.open) ? "uncertain" : "column" };
}

/** The name that ClickHouse gives an expression with no alias, or undefined for forms whose name is not modelled. */
function printName(scope: Scope, expr: Expr): string | undefined {
  switch (expr.kind) {
    case "literal":
      return expr.templated ? undefined : printLiteral(expr);
    case "aliased":
      return expr.alias.text;
    case "name":
      return nameOfColumn(scope, expr, undefined).name;
    case "cast": {
      const operand = expr.operand.kind === "literal" ? undefined : printName(scope, expr.operand);
      const type = printType(typeFromNode(expr.type));
      return operand && type === expr.type.name ? `CAST(${operand}, '${type}')` : undefined;
    }
    case "lambda": {
      const body = printName(scope, expr.body);
      return body && `lambda(tuple(${expr.parameters.map(({ text }) => text).join(", ")}), ${body})`;
    }
    case "call":
      return printCall(scope, expr);
    default:
      return undefined;
  }
}

function printCall(scope: Scope, call: Call): string | undefined {
  const { distinct, filter, window, nulls } = call.modifiers ?? {};
  if (filter || window || nulls) return undefined;
  const isCount = call.name.toLowerCase() === "count";
  const args = printList(scope, isCount ? call.args.filter(({ kind }) => kind !== "star") : call.args);
  const parameters = printList(scope, call.parameters ?? NONE);
  if (args === undefined || parameters === undefined) return undefined;
  if (isLiteralList(call)) return call.name === "array" ? `[${args}]` : `(${args})`;
  const name = functionNameInColumn(call.name) + (distinct ? "Distinct" : "");
  // Before the analyzer, a call was replaced by its implementation before it was named.
  const shown = name === "countDistinct" && scope.context.hasOldNames ? "uniqExact" : name;
  return call.parameters ? `${shown}(${parameters})(${args})` : `${shown}(${args})`;
}

function printList(scope: Scope, items: readonly Expr[]): string | undefined {
  const names = items.map((item) => printName(scope, item));
  return names.includes(undefined) ? undefined : names.join(", ");
}

function isLiteralList(expr: Expr): boolean {
  if (expr.kind !== "call" || expr.form !== "operator") return false;
  if (expr.name === "tuple" ? expr.args.length < 2 : expr.name !== "array" || expr.args.length === 0) return false;
  return expr.args.every((arg) => arg.kind === "literal" || (isLiteralList(arg) && (arg as Call).name === expr.name));
}

function expandStar(scope: Scope, star: Star): readonly Output[] | undefined {
  let outputs = star.listed ? listedColumns(scope, star) : matchingColumns(scope, star);
  for (const transformer of star.transformers) outputs = transform(scope, outputs, transformer);
  return outputs;
}

function listedColumns(scope: Scope, star: Star): Output[] | undefined {
  const outputs = star.listed!.map((item) => resolveItem(scope, item));
  if (star.qualifier.length > 0 || outputs.includes(undefined)) return undefined;
  return outputs.flatMap((list) => list!.map((output) => ({ ...output, item: star })));
}

function matchingColumns(scope: Scope, star: Star): Output[] | undefined {
  const qualifier = [...star.qualifier.map((part) => part.text), "*"];
  const relations = scope.relations.filter(
    (relation) => qualifier.length === 1 || withoutQualifier(relation, qualifier)?.length === 1,
  );
  const matches = star.pattern === undefined ? () => true : matcherOf(star.pattern);
  if (!matches || scope.isOpen || relations.length === 0 || relations.some((relation) => relation.open))
    return undefined;
  const outputs: Output[] = [];
  const seen = new Set<string>();
  for (const relation of relations) {
    for (const column of relation.columns.values()) {
      const isListed =
        !column.stored ||
        isOrdinary(column.stored) ||
        (star.pattern !== undefined && column.stored.default?.kind !== "ephemeral");
      if (!isListed || !matches(column.name) || (seen.has(column.name) && scope.shared.has(column.name))) continue;
      seen.add(column.name);
      const value = scope.arrayJoined.get(column.name) ?? columnValue(star, relation, column);
      const qualified = relation.label ? `${relation.label}.${column.name}` : column.name;
      const isShared = scope.shared.has(column.name) && qualifier.length === 1;
      const naming: Naming = isShared
        ? { name: column.name, naming: "column" }
        : relation.label && keepsEveryPrefix(scope)
          ? { name: qualified, naming: "qualified" }
          : qualify(scope, relation, column.name, qualified);
      outputs.push({ name: naming.name, naming: naming.naming, type: value.type, value, item: star });
    }
  }
  return outputs;
}

/** Only patterns that cannot backtrack badly are run: a user's pattern must not be able to stall the editor. */
export function matcherOf(pattern: string): ((name: string) => boolean) | undefined {
  const source = pattern.replace(/^\(\?i\)/, "");
  if (/\)[*+{]|\(\?|\[\[:|\\[pPzAQ]/.test(source) || (source.match(/[*+{?]/g) ?? []).length > 3) return undefined;
  try {
    const expression = new RegExp(source, source === pattern ? "" : "i");
    return (name) => expression.test(name.slice(0, 256));
  } catch {
    return undefined;
  }
}

function transform(scope: Scope, outputs: Output[] | undefined, transformer: Transformer): Output[] | undefined {
  const columnOf = ({ name, naming }: Output): string =>
    naming === "qualified" ? name!.slice(name!.indexOf(".") + 1) : (name ?? "");
  switch (transformer.kind) {
    case "except": {
      const { names, pattern } = transformer;
      const matches =
        pattern === undefined ? (name: string) => names.some(({ text }) => text === name) : matcherOf(pattern);
      if (!matches || names.some((name) => name.templated)) return undefined;
      return outputs?.filter((output) => !matches(columnOf(output)));
    }
    case "replace":
      return outputs?.map((output) => {
        const item = transformer.items.find(({ alias }) => alias.text === columnOf(output));
        if (!item) return output;
        const value = resolveExpr(scope, item.expr);
        return { name: item.alias.text, naming: "alias", type: value.type, value, item };
      });
    case "apply":
      return outputs?.map((output) => applyTo(scope, output, transformer.function));
  }
}

function applyTo(scope: Scope, output: Output, applied: Expr): Output {
  const { item } = output;
  const parameter = applied.kind === "lambda" ? applied.parameters[0]?.text : undefined;
  const argument: Name = {
    ...span(item),
    kind: "name",
    parts: [{ ...span(item), text: parameter ?? output.name ?? "", quote: "", templated: false }],
  };
  const name = applied.kind === "name" ? applied.parts[0]!.text : applied.kind === "call" ? applied.name : "";
  const parameters = applied.kind === "call" ? applied.args : undefined;
  const body: Expr =
    applied.kind === "lambda"
      ? applied.body
      : { ...operatorCall(name, applied, [argument], item), form: "function", parameters };
  scope.locals.push(new Map([[argument.parts[0]!.text, output.value]]));
  const value = resolveExpr(scope, body);
  scope.locals.pop();
  const printed = applied.kind === "lambda" || output.name === undefined ? undefined : printName(scope, body);
  return { name: printed, naming: "expression", type: value.type, value, item };
}

function span({ start, end }: Expr): { start: number; end: number } {
  return { start, end };
}
