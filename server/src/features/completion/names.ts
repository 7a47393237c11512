import { finalType } from "../../dialect/aggregate-types";
import { castVerdict } from "../../dialect/casts";
import { identifier } from "../../dialect/identifiers";
import { printType, sameType } from "../../dialect/type-names";
import { type DataType, UNKNOWN } from "../../dialect/types";
import type { Schema } from "../../graph/analyze";
import { columnsOfQuery, defineColumn, USUAL_RULES } from "../../replay/columns";
import { END } from "../../replay/timeline";
import type { Relation, ResolvedSelect } from "../../resolve/model";
import { expressionsOf } from "../../resolve/resolve";
import { type Column, isWritable, type SchemaObject } from "../../schema/objects";
import { mergeCallOf } from "../../semantics/reading";
import { columnDefinitionsOf, visit } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import { contains } from "../../text/span";
import { plain } from "../markdown";
import type { Site, Sources } from "../sources";
import type { Candidate } from "./candidate";
import type { Cursor } from "./cursor";
import { likelyColumns } from "./likely-columns";
import { STAND_IN } from "./repair";
import { momentFor, type Surroundings } from "./scope";

/** The tables and views that exist here, and the CTEs in reach. */
export function tableCandidates(
  { qualifier }: Cursor,
  { ctes }: Surroundings,
  site: Site,
  sources: Sources,
): Candidate[] {
  const { schema, step } = site;
  const lenders = sources.schemas.filter(({ plan }) => schema.plan.neighbours.includes(plan.name));
  const objects = [
    // What this statement alters, renames or drops is there before it, whatever it is afterwards.
    ...schema.timeline.objectsAt(step.index),
    ...(momentFor(site) === END ? schema.timeline.objectsAt(END) : []),
    ...lenders.flatMap(({ timeline }) => timeline.objectsAt(END)),
  ]
    .filter(({ origin, name }) => origin.statement !== step.statement && !name.templated)
    .filter(({ name }) => qualifier.length === 0 || name.database === qualifier.at(-1))
    .sort((a, b) => Number(a.kind !== "table") - Number(b.kind !== "table"));
  const candidates = objects.map((object): Candidate => {
    const { database, object: bare, hasDatabase } = object.name;
    const parts = qualifier.length === 0 && hasDatabase && database !== step.database ? [database, bare] : [bare];
    return {
      label: parts.join("."),
      text: parts.map(identifier).join("."),
      kind: object.kind === "table" ? "table" : "view",
      detail: object.kind === "table" ? object.engine.name : object.kind.replace("-", " "),
      documentation: object.comment && plain(object.comment),
    };
  });
  const local = qualifier.length > 0 ? [] : ctes.map(({ name }) => named(name.text, "view", "WITH"));
  return [...local, ...candidates];
}

/** After AS: the target's columns that nothing fills yet, with those that suit the value first. */
export function unfilledColumns({ word }: Cursor, { select, table, isOutermost }: Surroundings): Candidate[] {
  if (!select || !table || !isOutermost) return [];
  const filled = new Set(select.outputs.map(({ name }) => name));
  const type = select.outputs.find(({ item }) => contains(item, word))?.type ?? UNKNOWN;
  const misfit = (column: Column): number => {
    if (sameType(type, column.type)) return 0;
    return castVerdict(type, column.type).outcome === "fine" ? 1 : 2;
  };
  return [...table.columns.byName.values()]
    .filter((column) => isWritable(column) && !filled.has(column.name))
    .sort((a, b) => misfit(a) - misfit(b))
    .map((column) => columnCandidate(column, column.comment));
}

/** The columns of the table that the statement defines, alters or inserts into. */
export function ownColumns({ statement, table, query }: Surroundings, { step }: Site): Candidate[] {
  const declared = (statement ? columnDefinitionsOf(statement) : []).flatMap((each) =>
    defineColumn(each, step, USUAL_RULES),
  );
  const selected = declared.length > 0 || table || !query ? [] : columnsOfQuery(query, step).byName.values();
  return [...declared, ...(table?.columns.byName.values() ?? []), ...selected]
    .filter(({ name }) => name !== STAND_IN)
    .map((column) => columnCandidate(column, column.comment));
}

/** In a query: its tables' columns with the calls that read their states, its aliases, and its tables' labels. */
export function namesInScope(cursor: Cursor, select: ResolvedSelect, around: Surroundings): Candidate[] {
  const { qualifier, word } = cursor;
  const { relations } = select;
  if (qualifier.length > 0) return qualifiedColumns(qualifier, relations);
  const columns = relations.flatMap((relation, index) =>
    Array.from(relation.columns.values(), (column) => {
      // A bare name means the leftmost table that has it.
      const isHidden = relations.slice(0, index).some(({ columns: earlier }) => earlier.has(column.name));
      const candidate = columnCandidate(column, column.stored?.comment, isHidden ? relation.label : undefined);
      return [...mergeCalls(candidate, column.type, cursor, around), candidate];
    }).flat(),
  );
  const aliases: Candidate[] = [];
  const collect = (expr: Expr): void => {
    if (expr.kind === "lambda" && contains(expr, word))
      aliases.unshift(...expr.parameters.map(({ text }) => named(text, "alias", "parameter")));
    if (expr.kind !== "aliased" || contains(expr, word)) return;
    const type = select.outputs.find(({ item }) => item === expr)?.type ?? UNKNOWN;
    aliases.push(named(expr.alias.text, "alias", printType(type)));
  };
  for (const expr of [...select.node.withItems, ...expressionsOf(select.node)]) visit(expr, collect);
  for (const item of select.node.from) if (item.kind === "array-join") item.items.forEach(collect);
  const labels = relations.flatMap(({ label, read }) => (label ? named(label, "table", read?.reference.display) : []));
  return [...aliases, ...columns, ...labels].filter(({ label }) => !label.includes(STAND_IN));
}

/** The target's columns, then those of any table. Inside a call the target's come last, as they are results. */
export function columnsBeforeFrom(cursor: Cursor, around: Surroundings, schemas: readonly Schema[]): Candidate[] {
  const wanted = Array.from(around.table?.columns.byName.values() ?? [], (each) => columnCandidate(each, each.comment));
  const likely = likelyColumns(cursor, schemas, around.table).flatMap((column) => {
    const candidate = columnCandidate(column, column.comment);
    return [...mergeCalls(candidate, column.type, cursor, around), candidate];
  });
  const isInCall = cursor.levels.at(-1)!.callee !== undefined && !cursor.levels.at(-1)!.hasSelect;
  return isInCall ? [...likely, ...wanted] : [...wanted, ...likely];
}

/** After a table's label, or after the name of a Nested column. */
function qualifiedColumns(qualifier: readonly string[], relations: readonly Relation[]): Candidate[] {
  return relations.flatMap(({ label, read, columns }) => {
    const labelled = qualifier.findIndex((part) => part === label || part === read?.reference.object);
    const prefix = qualifier
      .slice(labelled + 1)
      .map((part) => `${part}.`)
      .join("");
    return [...columns.values()]
      .filter(({ name }) => name.startsWith(prefix))
      .map(({ name, type, stored }) => columnCandidate({ name: name.slice(prefix.length), type }, stored?.comment));
  });
}

/** A view that feeds another table of states passes the state on, and every other query wants the result. */
function mergeCalls(
  column: Candidate,
  type: DataType,
  cursor: Cursor,
  { table, isOutermost }: Surroundings,
): Candidate[] {
  const isRead = cursor.levels.some(({ callee }) => /Merge|^finalizeAggregation$/.test(callee?.text ?? ""));
  if (type.kind !== "state" || isRead) return [];
  const suffixes = isOutermost && holdsStates(table) ? ["State", ""] : [""];
  return suffixes.flatMap((suffix) => {
    const call = mergeCallOf(type, suffix);
    if (!call) return [];
    const label = `${call}(${column.text})`;
    const isNameTyped = column.label.toLowerCase().startsWith(cursor.typed.toLowerCase());
    const detail = printType(suffix ? type : finalType(type));
    return {
      label,
      kind: "function",
      detail,
      documentation: column.documentation,
      filter: isNameTyped ? column.label : label,
    };
  });
}

function holdsStates(table: SchemaObject | undefined): boolean {
  return [...(table?.columns.byName.values() ?? [])].some(({ type }) => type.kind === "state");
}

function columnCandidate(
  { name, type }: Pick<Column, "name" | "type">,
  comment: string | undefined,
  table?: string,
): Candidate {
  const parts = table ? [table, name] : [name];
  const text = parts.map(identifier).join(".");
  return {
    label: parts.join("."),
    text,
    kind: "column",
    detail: printType(type),
    documentation: comment && plain(comment),
  };
}

function named(name: string, kind: Candidate["kind"], detail: string | undefined): Candidate {
  return { label: name, text: identifier(name), kind, detail };
}
