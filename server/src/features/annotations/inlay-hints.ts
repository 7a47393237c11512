import { printType } from "../../dialect/type-names";
import type { DataType } from "../../dialect/types";
import { overlaps, type Span } from "../../text/span";
import { readingsOf } from "../at/readings";
import { code, typeCode } from "../markdown";
import { type Site, sitesIn, type Sources } from "../sources";

interface InlayHint {
  readonly offset: number;
  readonly label: string;
  /** Markdown. */
  readonly tooltip: string | undefined;
}

/** The type of each output of each query, where it is known, and the column that it is cast to or lands in. */
export function inlayHintsIn(sources: Sources, path: string, range: Span): InlayHint[] {
  const hints = sitesIn(sources, path)
    .filter(({ step }) => overlaps(step.statement, range))
    .flatMap(hintsOf)
    .filter(({ offset }) => range.start <= offset && offset <= range.end);
  // A template may use one text several times, and only a hint that holds for all is shown.
  const labels = new Map<number, InlayHint | undefined>();
  for (const hint of hints) {
    const agrees = !labels.has(hint.offset) || labels.get(hint.offset)?.label === hint.label;
    labels.set(hint.offset, agrees ? hint : undefined);
  }
  return [...labels.values()].filter((hint) => hint !== undefined);
}

function hintsOf(site: Site): InlayHint[] {
  const [reading] = readingsOf(site);
  if (!reading) return [];
  const { resolution, links, target } = reading;
  const columns = new Map(links.map(({ output, column }) => [output.item, column]));
  return resolution.query.branches
    .flatMap(({ outputs }) => outputs)
    .flatMap(({ item, type, name }) => {
      const text = printType(type);
      if (text === undefined || item.kind === "star") return [];
      const column = columns.get(item);
      const own = briefly(type)!;
      if (!column || !target)
        return { offset: item.end, label: `: ${own}`, tooltip: own === text ? undefined : code(text) };
      const isCast = printType(valueTypeOf(column.type)) !== printType(valueTypeOf(type));
      const news = [column.name !== name && column.name, isCast && briefly(column.type)].filter(Boolean).join(" ");
      const tooltip = `${code(text)} fills ${code(`${target.name.display}.${column.name}`)} ${typeCode(column.type)}`;
      return { offset: item.end, label: news ? `: ${own} → ${news}` : `: ${own}`, tooltip };
    });
}

/** An editor cuts a long hint off at its end, where the arrow is. The tooltip has the types in full. */
function briefly(type: DataType): string | undefined {
  return printType(valueTypeOf(type))?.replace(/\b(Enum(?:8|16))\((?:'(?:[^'\\]|\\.)*'|[^')])*\)/g, "$1(…)");
}

function valueTypeOf(type: DataType): DataType {
  return type.kind === "simple-aggregate" ? type.inner : type;
}
