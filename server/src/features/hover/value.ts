import { identifier } from "../../dialect/identifiers";
import { printType } from "../../dialect/type-names";
import type { DataType } from "../../dialect/types";
import type { CallValue, Output, Value } from "../../resolve/model";
import { tableColumnsOf } from "../../resolve/walk";
import { textAt } from "../../rules/edits";
import { withoutAlias } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import type { Token } from "../../syntax/token";
import { contains, type Span } from "../../text/span";
import { listOf } from "../../text/wording";
import { readingsOf } from "../at/readings";
import { code, excerpt, grid, paragraphs, plain, sqlBlock, typeCode } from "../markdown";
import type { Site } from "../sources";

/** An alias or an output: its type, what it is computed from, and the column that it fills. */
export function describeAlias(name: string, item: Expr, value: Value | undefined, site: Site): string {
  const expression = excerpt(textAt(site.step.file, withoutAlias(item)));
  return paragraphs(
    sqlBlock(declaration(name, value?.type)),
    [`It stands for ${code(expression)}.`, value && originOf(value)].filter(Boolean).join(" "),
    fillingOf(site, item),
  );
}

export function declaration(name: string, type: DataType | undefined): string {
  return `${identifier(name)} ${(type && printType(type)) ?? ""}`.trimEnd();
}

/** Where the output at `span` is stored, if all of an output stands there. */
export function fillingOf(site: Site, span: Span): string | undefined {
  const [reading] = readingsOf(site);
  const { target, links = [] } = reading ?? {};
  const link = links.find(({ output: { item } }) => (item.kind === "name" ? contains(item, span) : item === span));
  if (!link || !target || (link.column?.origin.statement === site.step.statement && !link.column.typeLocation))
    return undefined;
  if (!link.column) return `${code(target.name.display)} takes no column of this name, so it is not stored.`;
  const { name, type, comment } = link.column;
  const column = [code(`${target.name.display}.${name}`), typeCode(type)].filter(Boolean).join(" ");
  return `**Fills** ${column}${comment ? `: ${plain(comment)}` : "."}`;
}

export function describeOutputs(outputs: readonly Output[]): string | undefined {
  return grid(
    ["Column", "Type"],
    outputs.map(({ name, type }) => [code(name ?? "?"), typeCode(type)]),
  );
}

export function callNamedAt(site: Site, token: Token): CallValue | undefined {
  return valuesIn(site).find(
    (value): value is CallValue =>
      value.kind === "call" &&
      value.node.kind === "call" &&
      value.node.form === "function" &&
      value.node.nameSpan.start === token.start,
  );
}

/** The smallest expression around an operator or a literal, or what a `*` stands for. */
export function expressionAt(site: Site, token: Token): { span: Span; markdown: string } | undefined {
  const selects = readingsOf(site)[0]?.resolution.selects ?? [];
  const starred = selects.flatMap(({ outputs }) =>
    outputs.filter(({ item }) => item.kind === "star" && contains(item, token)),
  );
  const columns = describeOutputs(starred);
  if (columns) return { span: starred[0]!.item, markdown: columns };
  const size = ({ node }: Value): number => node.end - node.start;
  const [value] = valuesIn(site)
    .filter(({ node }) => contains(node, token))
    .sort((a, b) => size(a) - size(b));
  const type = value && typeCode(value.type);
  if (!type || value.kind === "subquery" || /^[(),]$/.test(token.key)) return undefined;
  const text = code(excerpt(textAt(site.step.file, value.node)));
  return { span: value.node, markdown: paragraphs(`${text} is ${type}.`, originOf(value)) };
}

function valuesIn(site: Site): Value[] {
  const { selects = [], uses = [] } = readingsOf(site)[0]?.resolution ?? {};
  const roots = selects.flatMap(({ outputs, calls }) => [...outputs.map(({ value }) => value), ...calls]);
  const values = new Set<Value>([...roots, ...uses.map(({ value }) => value)]);
  for (const value of values) {
    if (value.kind !== "call") continue;
    // The selector of a subcolumn is not written anywhere.
    for (const arg of [...value.parameters, ...value.args]) if (arg.node !== value.node) values.add(arg);
  }
  return [...values];
}

function originOf(value: Value): string | undefined {
  const names = tableColumnsOf(value).map(({ relation, column }) =>
    code(`${relation.read!.reference.display}.${column.name}`),
  );
  return names.length > 0 ? `It comes from ${listOf([...new Set(names)], 6)}.` : undefined;
}
