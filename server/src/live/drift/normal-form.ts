import { lookupFunction, MEMBERSHIP } from "../../dialect/functions";
import { printType, typeFromNode, typeFromText } from "../../dialect/type-names";
import type { DataType } from "../../dialect/types";
import { compareText } from "../../project/paths";
import { switchOf } from "../../schema/settings";
import { parseExpressionText } from "../../syntax/parse";
import type {
  Call,
  Direction,
  Expr,
  Identifier,
  Literal,
  Query,
  Select,
  Setting,
  Star,
  Window,
} from "../../syntax/query-tree";

/** What an expression or a query means, without what the server changes when it stores one. */
export type NormalForm = string | typeof ANYTHING | readonly NormalForm[];

/** A placeholder or a hidden secret. */
export const ANYTHING = Symbol("anything");

export function agree(a: NormalForm, b: NormalForm): boolean {
  if (a === ANYTHING || b === ANYTHING || a === b) return true;
  if (typeof a === "string" || typeof b === "string") return false;
  // The server writes out the body of a user's function in place of its call.
  if (a[0] === "unknown-call" && b[0] !== "unknown-call") return true;
  return a.length === b.length && a.every((item, index) => agree(item, b[index]!));
}

const ASSOCIATIVE = new Set(["and", "or", "concat"]);
const TAKES_TABLE_NAME = /^(dict[A-Z]\w+|joinGet\w*)$/;
/** Syntax that the parser leaves as it is, and the server stores as other calls. */
const REWRITTEN = /^(EXTRACT FROM|currentDatabase|(date|timestamp)_?(add|sub)|is(Not)?DistinctFrom)$/i;

export class Normalizer {
  query(query: Query): NormalForm {
    if (query.kind === "unknown-query") return ANYTHING;
    if (query.kind === "select") return this.select(query);
    const operators = new Set(query.operators.map(({ name, all }) => (name === "UNION" && !all ? "DISTINCT" : name)));
    const branches = query.branches.flatMap(function flatten(branch): Query[] {
      return branch.kind === "set-operation" ? branch.branches.flatMap(flatten) : [branch];
    });
    const kind = operators.size === 1 && branches.length === query.branches.length ? [...operators][0]! : ANYTHING;
    const [first, ...others] = branches;
    return [kind, this.query(first!), ...others.map((branch) => this.query(withoutWithOf(first!, branch)))];
  }

  list(exprs: readonly Expr[] = []): NormalForm {
    // A placeholder may stand for several items.
    return exprs.some(({ kind }) => kind === "unknown") ? ANYTHING : exprs.map((expr) => this.expr(expr));
  }

  expr(expr: Expr | undefined): NormalForm {
    switch (expr?.kind) {
      case undefined:
        return "";
      case "literal":
        return literalForm(expr);
      case "name":
        return ["name", ...expr.parts.map(nameForm)];
      case "call":
        return this.call(expr);
      case "cast":
        return this.cast(expr.operand, typeFromNode(expr.type));
      case "lambda":
        return ["lambda", expr.parameters.map(nameForm), this.expr(expr.body)];
      case "subquery":
        return this.query(expr.query);
      case "aliased":
        return ["as", this.expr(expr.expr), nameForm(expr.alias)];
      case "star":
        return this.star(expr);
      default:
        return ANYTHING;
    }
  }

  private select(select: Select): NormalForm {
    const { groupBy, orderBy, settings } = select;
    return [
      select.ctes.map(({ name, query }) => [nameForm(name), this.query(query)]),
      this.list(select.withItems),
      String(select.distinct !== undefined),
      this.list(select.items),
      select.from.map((item) => this.fromItem(item)),
      ...[select.prewhere, select.where, select.having, select.qualify].map((clause) => this.expr(clause?.expr)),
      [this.list(groupBy?.items), String(groupBy?.all), String(groupBy?.modifier)],
      select.windows.map(({ name, window }) => [nameForm(name), this.window(window)]),
      orderBy ? this.order(orderBy.items, orderBy.directions) : "",
      this.list(select.limitBy?.items),
      // `LIMIT 1 OFFSET 2` is stored as `LIMIT 2, 1`.
      select.limit?.items.length === 2 ? ANYTHING : this.list(select.limit?.items),
      settings.toSorted((a, b) => compareText(a.name.text, b.name.text)).map((each) => this.setting(each)),
    ];
  }

  private setting(setting: Setting): NormalForm {
    const isOn = switchOf(setting);
    const isSwitch =
      isOn !== undefined && (setting.value?.kind !== "literal" || !/^([2-9]|\d\d)/.test(setting.value.text));
    return [setting.name.text, isSwitch ? String(isOn) : this.expr(setting.value)];
  }

  private fromItem(item: Select["from"][number]): NormalForm {
    if (item.kind === "array-join") {
      return ["array-join", String(item.left), this.list(item.items)];
    }
    const { source, alias, final, join } = item;
    const read: NormalForm =
      source.kind === "table"
        ? ["table", source.name.database ? nameForm(source.name.database) : ANYTHING, nameForm(source.name.name)]
        : source.kind === "call"
          ? // The server fills in databases and hides secrets among a table function's arguments.
            ["function", source.name.toLowerCase()]
          : this.expr(source);
    const joined: NormalForm = join
      ? [join.side, join.strictness ?? "all", this.expr(join.on), this.list(join.using)]
      : "";
    return [read, alias ? nameForm(alias) : "", String(final !== undefined), joined];
  }

  private call(call: Call): NormalForm {
    const { args, modifiers } = call;
    const suffixes = `${modifiers?.distinct ? "Distinct" : ""}${modifiers?.filter ? "If" : ""}`;
    const entry = lookupFunction(call.name + suffixes);
    const name = entry?.name ?? call.name;
    const [first, second] = args;
    if (REWRITTEN.test(name)) return ANYTHING;
    if (name === "CAST" && second?.kind === "literal") return this.cast(first!, typeFromText(second.text));
    if (name === "negate" && first?.kind === "literal") return literalForm({ ...first, text: `-${first.text}` });
    if (MEMBERSHIP.test(name) && second?.kind === "name")
      return [name, this.expr(first), nameForm(second.parts.at(-1)!)];
    let forms = (ASSOCIATIVE.has(name) ? operandsOf(call, name) : args)
      .filter((arg) => arg.kind !== "star" || !name.startsWith("count"))
      .map((arg) => this.expr(arg));
    if (TAKES_TABLE_NAME.test(name)) forms[0] = lastPartOf(first);
    if (modifiers?.filter) forms = [...forms, this.expr(modifiers.filter)];
    const hasPlaceholder = args.some(({ kind }) => kind === "unknown");
    const window = modifiers?.window ? this.window(modifiers.window) : "";
    return [
      entry ? "call" : "unknown-call",
      name,
      this.list(call.parameters),
      hasPlaceholder ? ANYTHING : forms,
      window,
    ];
  }

  /** `1::Int8` is stored as `CAST('1', 'Int8')`. */
  private cast(operand: Expr, type: DataType): NormalForm {
    const isQuoted = operand.kind === "literal" && operand.type === "string" && /^[-+[(.\d]/.test(operand.text);
    const unquoted = isQuoted && !operand.templated ? parseExpressionText(operand.text) : undefined;
    return ["cast", this.expr(unquoted ?? operand), printType(type) ?? ANYTHING];
  }

  private star({ qualifier, pattern, listed, transformers }: Star): NormalForm {
    const changes = transformers.map((each): NormalForm => {
      if (each.kind === "except") return [each.kind, each.pattern ?? each.names.map(nameForm)];
      return [each.kind, each.kind === "replace" ? this.list(each.items) : ANYTHING];
    });
    return ["star", qualifier.map(nameForm), pattern ?? "", this.list(listed), changes];
  }

  private window(window: Window): NormalForm {
    return [window.base?.text ?? "", this.list(window.partitionBy), this.order(window.orderBy, window.directions)];
  }

  private order(items: readonly Expr[], directions: readonly Direction[]): NormalForm {
    return items.map((item, index) => [this.expr(item), String(directions[index]!.descending)]);
  }
}

/** The server copies the first branch's WITH into the others. */
function withoutWithOf(first: Query, branch: Query): Query {
  if (first.kind !== "select" || branch.kind !== "select") return branch;
  const aliasOf = (item: Expr): string | undefined => (item.kind === "aliased" ? item.alias.text : undefined);
  const shared = new Set([...first.ctes.map(({ name }) => name.text), ...first.withItems.map(aliasOf)]);
  return {
    ...branch,
    ctes: branch.ctes.filter(({ name }) => !shared.has(name.text)),
    withItems: branch.withItems.filter((item) => !shared.has(aliasOf(item))),
  };
}

function nameForm({ text, templated }: Identifier): NormalForm {
  return templated ? ANYTHING : text;
}

function literalForm({ type, text, templated }: Literal): NormalForm {
  if (templated || text.includes("[HIDDEN]")) return ANYTHING;
  if (type !== "number") return [type, type === "string" ? text : text.toLowerCase()];
  const [, signs = "", digits = ""] = /^([-+]*)(.*)$/s.exec(text.replaceAll("_", ""))!;
  const sign = signs.split("-").length % 2 === 0 ? "-" : "";
  // An integer past 64 bits is stored as a float.
  const isInteger = /^(\d+|0x[\da-f]+|0b[01]+)$/i.test(digits) && BigInt(digits) < 2n ** 64n;
  return isInteger ? ["integer", String(BigInt(`${sign}${BigInt(digits)}`))] : ["float", sign + Number(digits)];
}

function operandsOf(expr: Expr, name: string): readonly Expr[] {
  const isSame = expr.kind === "call" && lookupFunction(expr.name)?.name === name;
  return isSame ? expr.args.flatMap((arg) => operandsOf(arg, name)) : [expr];
}

/** The server puts the database before a dictionary's bare name. */
function lastPartOf(expr: Expr | undefined): NormalForm {
  if (expr?.kind === "name") return nameForm(expr.parts.at(-1)!);
  return expr?.kind === "literal" && !expr.templated ? expr.text.replace(/.*\.|[`"]/g, "") : ANYTHING;
}
