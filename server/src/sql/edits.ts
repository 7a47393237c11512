import { identifier } from "../dialect/identifiers";
import type { SourceFile } from "../project/plan";
import type { Origin, Written } from "../schema/objects";
import type { TableElement } from "../syntax/statement-tree";
import { editedSlice, type FileEdit, type TextEdit } from "../text/edits";
import { contains, type Span } from "../text/span";

/** As the user wrote it, placeholders and comments included. */
export function textAt(file: SourceFile, { start, end }: Span): string {
  return file.text.slice(start, end);
}

/** Part of a table's definition, with the present names of its columns. An edit of a name takes that one's place. */
export function presentText(definition: Written<unknown>, span: Span, edits: readonly TextEdit[] = []): string {
  const renamings = (definition.renamed ?? [])
    .filter((name) => contains(span, name) && edits.every(({ start }) => start !== name.start))
    .map(({ start, end, text }) => ({ start, end, text: identifier(text) }));
  return editedSlice(definition.file.text, span, [...renamings, ...edits]);
}

/** As a column list or ADD takes it, with its keyword, and after `edits`. */
export function textOfElement(element: Written<TableElement>, edits: readonly TextEdit[] = []): string {
  const omissions = element.omitted?.map(({ start, end }) => ({ start, end, text: " " })) ?? [];
  return `${element.kind.toUpperCase()} ${presentText(element, element, [...omissions, ...edits])}`;
}

export function replace(file: { readonly path: string }, { start, end }: Span, text: string): FileEdit {
  return { path: file.path, start, end, text };
}

export function insert(file: { readonly path: string }, offset: number, text: string): FileEdit {
  return { path: file.path, start: offset, end: offset, text };
}

/** Keywords in the letter case that the statement starts with. */
export function keywords(file: SourceFile, statement: Span, words: string): string {
  return isLowerCase(file, statement) ? words.toLowerCase() : words;
}

export function isLowerCase(file: SourceFile, statement: Span): boolean {
  return /^[a-z]{2}/.test(file.text.slice(statement.start, statement.start + 2));
}

/** What parts a new item of a list from `item`: a line break and its indentation if it starts a line, else a space. */
export function gapBefore(file: SourceFile, item: Span): string {
  const before = file.text.slice(file.text.lastIndexOf("\n", item.start - 1) + 1, item.start);
  return /^[ \t]*$/.test(before) ? `\n${before}` : " ";
}

export function removeStatement({ file, statement }: Origin): FileEdit {
  const end = statement.terminatorEnd ?? statement.end;
  const lineEnd = /^[ \t]*\r?\n/.exec(file.text.slice(end, end + 80))?.[0] ?? "";
  const startsLine = statement.start === 0 || file.text[statement.start - 1] === "\n";
  return replace(file, { start: statement.start, end: end + (startsLine ? lineEnd.length : 0) }, "");
}

/** Removes a clause and the blanks before it. A line break stays where a comment may need it. */
export function removeClause({ file }: Origin, clause: Span): FileEdit {
  const blanks = /[ \t]*$/.exec(file.text.slice(Math.max(0, clause.start - 80), clause.start))![0];
  return replace(file, { start: clause.start - blanks.length, end: clause.end }, "");
}

/** `sql` ends with its semicolon. */
export function appendStatement({ file, statement }: Origin, sql: string): FileEdit {
  const { terminatorEnd, end } = statement;
  return insert(file, terminatorEnd ?? end, `${terminatorEnd === undefined ? ";" : ""}\n${sql}`);
}
