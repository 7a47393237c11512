import { changePicture } from "../../../diagram/change-picture";
import { toMermaid } from "../../../diagram/exports/mermaid";
import { code, mostVariedFirst } from "../../../service/review/words";
import { counted } from "../../printable";
import { type Item, type ReviewReport, type Section, sectionsOf, summaryOf } from "./outline";

/** GitHub refuses a comment of more than 65,536 characters. These are bytes, so that no way of counting passes that. */
const MOST_BYTES = 60_000;
const MOST_GRAPH_BYTES = 12_000;
const MOST_NODES = 24;
const MOST_CHILDREN = 20;
const MOST_PLACES = 4;
/** A longer list is folded. */
const MOST_OPEN_LINES = 30;
/** Kept for each section's heading, and for its note of what is cut. */
const FRAME_BYTES = 300;
const WHOLE = "`chmv diff` in a terminal lists all.";

export function reviewAsMarkdown(report: ReviewReport): string {
  const head = ["## What this change does to the ClickHouse pipelines", asText(summaryOf(report))];
  const graph = graphOf(report);
  const sections = sectionsOf(report).map((section) => ({ ...section, lines: section.items.map(itemOf) }));
  let room = MOST_BYTES - sizeOf([...head, ...graph]) - sections.length * FRAME_BYTES;
  // The shortest first, so that what they leave of an equal share goes to the others.
  const blocks = new Map<Section, string>();
  for (const section of sections.toSorted((a, b) => sizeOf(a.lines) - sizeOf(b.lines))) {
    const kept = within(room / (sections.length - blocks.size), section);
    room -= sizeOf(kept);
    blocks.set(section, blockOf(section, kept));
  }
  return `${[...head, ...graph, ...sections.map((section) => blocks.get(section)!)].join("\n\n")}\n`;
}

/** In their order. What is alarming is the last to go. */
function within(bytes: number, { items, lines }: Section & { readonly lines: readonly string[] }): string[] {
  const kept = new Set<number>();
  const varied = mostVariedFirst([...items.keys()], (index) => items[index]!.text);
  for (const index of varied.sort((a, b) => Number(!items[a]!.isAlarming) - Number(!items[b]!.isAlarming))) {
    bytes -= sizeOf([lines[index]!]);
    if (bytes < 0) break;
    kept.add(index);
  }
  return lines.filter((_, index) => kept.has(index));
}

function blockOf({ title, items }: Section, kept: readonly string[]): string {
  const cut = items.length - kept.length;
  const list = [...kept, ...(cut > 0 ? [`- And ${cut} more, cut to fit a comment. ${WHOLE}`] : [])].join("\n");
  const isFolded = list.split("\n").length > MOST_OPEN_LINES && !items.some(({ isAlarming }) => isAlarming);
  const folded = `<details><summary>${counted(items.length, "entry", "entries")}</summary>\n\n${list}\n\n</details>`;
  return `### ${title}\n\n${isFolded ? folded : list}`;
}

function itemOf({ tag, text, places, children }: Item): string {
  const more = places.length > MOST_PLACES ? ` and ${places.length - MOST_PLACES} more` : "";
  const where = places.length > 0 ? ` <sub>${places.slice(0, MOST_PLACES).map(placeOf).join(", ")}${more}</sub>` : "";
  const cut = children.length - MOST_CHILDREN;
  return [
    `- ${tag ? `**${tag}** ` : ""}${asText(text)}${where}`,
    ...children.slice(0, MOST_CHILDREN).map((child) => `  - ${asText(child)}`),
    ...(cut > 0 ? [`  - And ${cut} more. ${WHOLE}`] : []),
  ].join("\n");
}

/** Of a long path it is the end that tells. */
function placeOf(place: string): string {
  return code(place.length > 120 ? `…${place.slice(-119)}` : place);
}

/** Keeps inline code, and disarms the rest. GitHub finds mentions and issues after it has read the escapes. */
function asText(sentence: string): string {
  return sentence.replace(
    /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|[@#]|[!$&*<>[\\\]_`|~]|:(?=\S)|(?<=www)\./gi,
    (match, fence) => (fence ? match : /[@#]/.test(match) ? `${match}\u200b` : `\\${match}`),
  );
}

function graphOf(report: ReviewReport): string[] {
  const graphs = report.graphs();
  for (let most = MOST_NODES; most >= 2; most = Math.floor(most / 2)) {
    const { sheets, leftOut } = changePicture(graphs, most);
    if (sheets.length === 0) return [];
    const block = `\`\`\`mermaid\n${toMermaid(sheets)}\`\`\``;
    if (sizeOf([block]) <= MOST_GRAPH_BYTES)
      return leftOut > 0
        ? [block, `The graph leaves out ${counted(leftOut, "more object")} that the change touches.`]
        : [block];
  }
  return ["The graph is left out, as its names are too long."];
}

function sizeOf(parts: readonly string[]): number {
  return parts.reduce((size, part) => size + Buffer.byteLength(part) + 2, 0);
}
