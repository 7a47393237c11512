import { identifier } from "../dialect/identifiers";
import { quote } from "../dialect/literals";
import { printType } from "../dialect/type-printer";
import type { Value } from "../resolve/model";
import { conjunctsOf, findInLineage, leftmostPath, leftmostRelation, signatureOf } from "../resolve/walk";
import type { Table } from "../schema/objects";
import { boundsOf } from "../semantics/cutoffs";
import { isClock } from "../semantics/volatility";
import type { SchemaChange, Subject } from "../sql/changes";
import { type Draft, draftOf, textOf } from "../sql/draft";
import { presentText } from "../sql/edits";
import { sourceFilterEdits } from "../sql/filters";
import { Refusal } from "../sql/refusal";
import { tokenize } from "../syntax/lexer";
import { fromSpan, visit } from "../syntax/nodes";
import { sameItems } from "../text/collections";
import type { TextEdit } from "../text/edits";
import { code } from "../text/wording";

/** A SELECT, and the columns that it fills. */
export interface Rows {
  readonly query: string;
  readonly columns: readonly string[];
  /** Some of them are MATERIALIZED. */
  readonly hasMaterialized?: boolean;
}

/** Equal blocks are no retries here, history spans many partitions, and a shared table must be read up to date. */
const COPY_SETTINGS = {
  insert_deduplicate: "0",
  max_partitions_per_insert_block: "0",
  select_sequential_consistency: "1",
};

export function insertOf(table: Subject, { query, columns, hasMaterialized }: Rows, ...notes: string[]): SchemaChange {
  const settings = hasMaterialized ? { ...COPY_SETTINGS, insert_allow_materialized_columns: "1" } : COPY_SETTINGS;
  return { kind: "insert-select", table: table.name, columns, query, settings, notes };
}

export function rowsOf(draft: Draft, edits: readonly TextEdit[] = []): Rows {
  const { outputs, complete } = draft.resolution.query;
  if (!complete || outputs.some(({ name }) => name === undefined))
    throw new Refusal("chmv cannot tell the names of the view's columns. List them, each with AS.");
  return { query: textOf(draft, draft.query, edits), columns: outputs.map(({ name }) => name!) };
}

/** Columns of a table or of a subquery, as they are. */
export function copyOf(from: string, columns: readonly string[], condition?: string): Rows {
  const where = condition ? `\nWHERE ${condition}` : "";
  return { query: `SELECT ${columns.map(identifier).join(", ")} FROM ${from}${where}`, columns };
}

export function nested(query: string): string {
  return `(\n${query}\n)`;
}

/** Edits after which a query gives nothing for rows that fail `condition`. */
export function filterEdits(draft: Draft, condition: string): TextEdit[] {
  // With no GROUP BY, an aggregate of no rows is a row of zeros, which would win a minimum.
  const keyless = leftmostPath(draft.resolution.query).filter(
    ({ aggregates, node }) => aggregates && !node.groupBy && !node.having,
  );
  const havings = keyless.map(({ node }) => {
    const { end } = node.where ?? node.prewhere ?? fromSpan(node);
    return { start: end, end, text: " HAVING count() > 0" };
  });
  return [...sourceFilterEdits(draft, condition), ...havings];
}

/** A query that reads `rows` where it names its source, as if they had been inserted there. */
export function readingInstead(draft: Draft, rows: Rows): Rows {
  const { item, read, label } = leftmostRelation(draft.resolution.query)!;
  const inserted = `(SELECT ${asInserted(read!.object as Table, rows.columns).join(", ")} FROM ${nested(rows.query)})`;
  const { start, end } = read!.reference.span;
  return rowsOf(draft, [{ start, end, text: item.alias ? inserted : `${inserted} AS ${identifier(label!)}` }]);
}

function asInserted(table: Table, filled: readonly string[]): string[] {
  return [...table.columns.byName.values()].map(({ name, type, default: own }) => {
    const text = printType(type);
    if (!text) throw new Refusal(`chmv does not know the type of ${code(name)}.`);
    const missing = own?.expr ? presentText(own, own.expr) : `defaultValueOfTypeName(${quote(text)})`;
    return `CAST(${filled.includes(name) ? identifier(name) : missing}, ${quote(text)}) AS ${identifier(name)}`;
  });
}

/** A fixed time from which a view takes rows. */
export function cutoffOf({ resolution }: Draft): Value | undefined {
  const filters = conjunctsOf(leftmostPath(resolution.query).at(-1)?.filters ?? []);
  return boundsOf(filters, "lower").find(({ filter, isTime, point }) => {
    // BETWEEN stands as two comparisons that no operator spells.
    const isWritten = filter.node.kind === "call" && filter.node.nameSpan.end - filter.node.nameSpan.start <= 2;
    return isTime && isWritten && typeof point === "string" && !findInLineage(filter, isClock);
  })?.filter;
}

export function withoutCutoff(draft: Draft): Draft {
  const cutoff = cutoffOf(draft)?.node;
  if (!cutoff) return draft;
  const select = leftmostPath(draft.resolution.query).at(-1)!.node;
  let edit: TextEdit = { start: cutoff.start, end: cutoff.end, text: "1" };
  if (select.where?.expr === cutoff) edit = { start: fromSpan(select).end, end: select.where.end, text: "" };
  else if (select.where)
    visit(select.where.expr, (node) => {
      if (node.kind !== "call" || node.name !== "and" || node.form !== "operator") return;
      const index = node.args.indexOf(cutoff);
      if (index === 0) edit = { start: cutoff.start, end: node.args[1]!.start, text: "" };
      else if (index > 0) edit = { start: node.args[index - 1]!.end, end: cutoff.end, text: "" };
    });
  return draftOf(textOf(draft, draft.query, [edit]), draft);
}

/** Equal for two texts that differ only in blanks, comments and quotes. */
export function spellingOf(sql: string | undefined): string {
  return Array.from(tokenize(sql ?? ""), ({ kind, text }) => (kind === "string" ? quote(text) : text)).join(" ");
}

export function isSameQuery(a: Draft, b: Draft): boolean {
  return spellingOf(textOf(a, a.query)) === spellingOf(textOf(b, b.query)) && !gainsColumn(a, b);
}

/** Whether `*` gives one more column. */
function gainsColumn(present: Draft, wanted: Draft): boolean {
  const names = present.resolution.query.outputs.map(({ name }) => name);
  return wanted.resolution.query.outputs.some(({ name }) => !names.includes(name));
}

/** Whether each column of `wanted` would have got the values that `present` has written. */
export function givesSameValues(present: Draft, wanted: Draft): boolean {
  const [own, other] = [partsOf(present), partsOf(wanted)];
  return (
    own.rest === other.rest && sameItems(own.keys, other.keys) && other.items.every((item) => own.items.includes(item))
  );
}

/** Whether `wanted` only adds columns and keys, so that each total over its rows stays what it was. */
export function keepsTotals(present: Draft, wanted: Draft): boolean {
  const [own, other] = [partsOf(present), partsOf(wanted)];
  const isAmong = (part: string[], all: string[]): boolean => part.every((each) => all.includes(each));
  return own.rest === other.rest && isAmong(own.items, other.items) && isAmong(own.keys, other.keys);
}

/** The items and the keys of the outer SELECT, and all else that decides its rows. */
function partsOf(draft: Draft): { items: string[]; keys: string[]; rest: string } {
  const { node, groupKeys, outputs, aggregates } = draft.resolution.query.branches[0]!;
  const list = { start: node.items[0]!.start, end: node.items.at(-1)!.end, text: "*" };
  const grouping = node.groupBy && !node.groupBy.modifier ? [{ ...node.groupBy, text: "" }] : [];
  return {
    items: [
      ...node.items.map((item) => spellingOf(textOf(draft, item))),
      ...outputs.flatMap(({ item, name }) => (item.kind === "star" ? `* ${name}` : [])),
    ],
    keys: (node.distinct ? outputs.map(({ value }) => value) : groupKeys).map(signatureOf).sort(),
    rest: `${aggregates} ${spellingOf(textOf(draft, draft.query, [list, ...grouping]))}`,
  };
}
