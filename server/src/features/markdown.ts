import { printType } from "../dialect/type-names";
import type { DataType } from "../dialect/types";
import type { SchemaObject } from "../schema/objects";
import { listOf } from "../text/wording";

const MOST_ROWS = 60;
const MOST_NAMES = 8;
const MOST_CHARACTERS = 70;

export const DOCS = "https://clickhouse.com/docs";

/** The user's words, on one line, with nothing that Markdown would act on. */
export function plain(text: string): string {
  return oneLine(text).replace(/[!#$&()*+\-.:<=>@[\\\]_`|~]/g, "\\$&");
}

/** A name or SQL as inline code. */
export function code(text: string): string {
  // No escape of `|` inside code is read alike by all renderers of tables.
  if (text.includes("|")) return plain(text);
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? " " : "";
  return fence + padding + (oneLine(text) || " ") + padding + fence;
}

export function sqlBlock(sql: string): string {
  const fence = fenceFor(sql, 3);
  return `${fence}sql\n${sql}\n${fence}`;
}

/** Empty for a type that is not known. */
export function typeCode(type: DataType): string {
  const text = printType(type);
  return text === undefined ? "" : code(text);
}

export function namesOf(objects: readonly SchemaObject[]): string {
  return listOf([...new Set(objects.map(({ name }) => code(name.display)))], MOST_NAMES);
}

/** Leaves out the columns that are empty throughout. */
export function grid(head: readonly string[], rows: readonly (readonly string[])[]): string | undefined {
  if (rows.length === 0) return undefined;
  const isUsed = head.map((_, index) => rows.some((row) => row[index]));
  const lines = [head, head.map(() => ":--"), ...rows.slice(0, MOST_ROWS)].map(
    (cells) => `| ${cells.filter((_, index) => isUsed[index]).join(" | ")} |`,
  );
  return paragraphs(lines.join("\n"), rows.length > MOST_ROWS && `And ${rows.length - MOST_ROWS} more.`);
}

type Part = string | false | undefined;

export function bullets(...items: readonly Part[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

export function paragraphs(...parts: readonly Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** SQL on one line, cut if it is long. */
export function excerpt(text: string): string {
  const line = oneLine(text);
  return line.length > MOST_CHARACTERS ? `${line.slice(0, MOST_CHARACTERS - 1)}…` : line;
}

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
