import { quote } from "../../dialect/literals";
import { typeOf } from "../../dialect/postgres-types";
import { code } from "../../text/wording";
import { callName } from "./calls";
import { intervalOf } from "./counterparts";
import { missing, type Printer } from "./printer";
import { child, children, type Node, word } from "./tree";

const FRACTIONAL_TYPE = /^(numeric|decimal|real|float\d?|double precision)$/;

export function printDivision(leftNode: Node, rightNode: Node, left: string, right: string, printer: Printer): string {
  const kinds = [kindOf(leftNode), kindOf(rightNode)];
  if (kinds.every((kind) => kind === "integer")) return `${left} DIV ${right}`;
  if (!kinds.includes("fraction"))
    printer.caveats.add(
      `${code(`${left} / ${right}`)} keeps its fraction. If both sides are integers, PostgreSQL drops it: write DIV.`,
    );
  return `${left} / ${right}`;
}

/** What an expression evidently is, with no knowledge of its columns. */
function kindOf(node: Node): "integer" | "fraction" | undefined {
  if (node.type === "number") return /^-?\d+$/.test(String(node.value)) ? "integer" : "fraction";
  if (node.type === "extract") return "fraction";
  if (node.type === "cast") {
    const type = word(children(node, "target").at(-1), "dataType")!.toLowerCase();
    return FRACTIONAL_TYPE.test(type) ? "fraction" : typeOf(type)?.startsWith("Int") ? "integer" : undefined;
  }
  if (node.type === "binary_expr") {
    const kinds = [kindOf(child(node, "left")!), kindOf(child(node, "right")!)];
    return kinds.includes("fraction") ? "fraction" : kinds.includes(undefined) ? undefined : "integer";
  }
  const name = node.name ? callName(node) : "";
  const [first] = children(child(node, "args"), "value");
  if (name === "nullif" && first) return kindOf(first);
  return name === "count" ? "integer" : name === "avg" ? "fraction" : undefined;
}

export function printCast(text: string, target: Node, operand: Node | undefined, printer: Printer): string {
  const name = word(target, "dataType")!.toLowerCase();
  const [length, scale = "0"] = [word(target, "length"), word(target, "scale")];
  if (name === "interval" && operand?.type === "single_quote_string")
    return printInterval(word(operand, "value")!, printer);
  const isDecimal = name === "numeric" || name === "decimal";
  // pg_dump casts every literal, which ClickHouse types by itself.
  const literal = length || target.array ? undefined : operand?.type;
  if ((literal === "single_quote_string" && typeOf(name) === "String") || (literal === "number" && isDecimal))
    return text;
  const element = isDecimal ? (length ? `Decimal(${length}, ${scale})` : "Float64") : typeOf(name.replace(/\[\]$/, ""));
  if (!element || (element === "String" && length))
    return missing(
      `the type ${code(length ? `${name}(${length})` : name)}`,
      `CAST(${text} AS ${name}${length ? `(${length})` : ""})`,
      printer,
    );
  if (isDecimal && !length) printer.caveats.add("`numeric` with no precision is now Float64, which is not exact.");
  printer.settings.add("cast_keep_nullable = 1");
  if (target.array || name.endsWith("[]")) return `CAST(${text} AS Array(${element}))`;
  // PostgreSQL rounds where ClickHouse cuts.
  const kind = operand && kindOf(operand);
  if (!/^(Int|Decimal)/.test(element) || kind === "integer") return `CAST(${text} AS ${element})`;
  if (kind === "fraction") return `CAST(round(${text}, ${scale}) AS ${element})`;
  printer.caveats.add(`The cast of ${code(text)} to ${element} cuts off the digits that PostgreSQL would round.`);
  return `CAST(${text} AS ${element})`;
}

export function printInterval(text: string, printer: Printer): string {
  return intervalOf(text) ?? missing(`the interval ${code(text)}`, `INTERVAL ${quote(text)}`, printer);
}
