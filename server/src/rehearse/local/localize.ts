import { MEMBERSHIP, lookupFunction, NAMES_AN_OBJECT } from "../../dialect/functions";
import { identifier } from "../../dialect/identifiers";
import { quote } from "../../dialect/literals";
import type { Read } from "../../resolve/model";
import type { Lookup } from "../../schema/lookup";
import { type Reference, referenceInString, referenceTo } from "../../schema/names";
import type { Origin, SchemaObject, SqlFunction } from "../../schema/objects";
import { nameOrString, withoutAlias } from "../../syntax/nodes";
import type { Call, Expr, Query, Select, TableItem } from "../../syntax/query-tree";
import { applyEdits, type TextEdit } from "../../text/edits";
import { contains, type Span } from "../../text/span";
import { code } from "../../text/wording";
import { Obstacle } from "../outcome";
import { isLocalSetting } from "./allowed";
import { guard } from "./guard";
import { printExpression, printTokens, tokensIn, tokensOf } from "./print";
import { lambdaNamesIn, nodesOf, parseQuery } from "./tree";

/** Gives each object its name in the rehearsal's database, and sees that it is made there first. */
export interface Names {
  readonly lookup: Lookup;
  readonly functions: ReadonlySet<string>;
  ofObject(object: SchemaObject): string;
  ofFunction(definition: SqlFunction): string;
}

/** A query of the workspace as the rehearsal runs it. With `localExpression`, the only way that its SQL gets there. */
export function localQuery(query: Query, origin: Origin, reads: readonly Read[], names: Names): string {
  if (origin.statement.broken || origin.statement.problems.length > 0) throw new Obstacle("does not parse");
  const tokens = tokensIn(origin, query);
  const placeholders = tokens.filter(({ kind, templated }) => templated && kind !== "string");
  const unfilled = (text: string): Obstacle =>
    new Obstacle(`has the placeholder ${code(text)}, to which chmv.json gives no value`);
  const clause = placeholders.find((token) => origin.statement.holes.some((hole) => contains(hole, token)));
  if (clause) throw unfilled(clause.text);
  const sql = localize(printTokens(tokens), origin.database, reads, names);
  const left = placeholders.find(({ text }) => sql.includes(quote(text, "`")));
  if (left) throw unfilled(left.text);
  return sql;
}

/** A default, a key, an engine's argument or a function's body. */
export function localExpression(expr: Expr, database: string, names: Names): string {
  return localize(`SELECT ${printExpression(expr)}`, database, [], names).slice("SELECT ".length);
}

function localize(sql: string, database: string, reads: readonly Read[], names: Names): string {
  const nodes = nodesOf(parseQuery(sql));
  const selects = nodes.filter((node) => node.kind === "select");
  const ctes = new Set(selects.flatMap((select) => select.ctes.map(({ name }) => name.text)));
  const lambdas = lambdaNamesIn(nodes);
  const readOf = ({ key }: Reference): Read | undefined => reads.find((read) => read.reference.key === key);
  const nameOf = (reference: Reference): string => {
    const object = readOf(reference)?.object ?? names.lookup.object(reference);
    if (!object) throw new Obstacle(`reads ${code(reference.display)}, which these files do not define`);
    return names.ofObject(object);
  };

  const renameTable = ({ source, alias }: TableItem): TextEdit[] => {
    if (source.kind !== "table") return [];
    const reference = referenceTo(source.name, database);
    // What the resolver did not count as read is a CTE, or stands in one that nothing uses.
    if (!readOf(reference)) return [replace(source.name, identifier(reference.object))];
    const name = nameOf(reference);
    const isRenamed = name !== reference.object;
    if (isRenamed && !reference.hasDatabase && ctes.has(reference.object))
      throw new Obstacle(`uses ${code(reference.object)} for both a table and a CTE`);
    const label =
      isRenamed && !alias && !readOf(reference)!.reference.templated ? ` AS ${identifier(reference.object)}` : "";
    return [replace(source.name, identifier(name) + label)];
  };
  const renameInCall = ({ name, nameSpan, args, form }: Call): TextEdit[] => {
    const [first, second] = args.map(withoutAlias);
    const named = (expr: Expr | undefined): Reference | undefined => {
      const text = nameOrString(expr);
      return text ? referenceInString(text, database, expr!, /[{$]/.test(text)) : undefined;
    };
    const set = MEMBERSHIP.test(name) && second?.kind === "name" ? named(second) : undefined;
    if (set && readOf(set)?.via === "in") return [replace(second!, identifier(nameOf(set)))];
    const object = NAMES_AN_OBJECT.test(name) ? named(first) : undefined;
    if (object) return [replace(first!, quote(nameOf(object)))];
    const isOwn = form === "function" && !lookupFunction(name) && !lambdas.has(name);
    const definition = isOwn ? names.lookup.function(name) : undefined;
    return definition ? [replace(nameSpan, names.ofFunction(definition))] : [];
  };

  const edits = nodes.flatMap((node): TextEdit[] => {
    if (node.kind === "table-item") return renameTable(node);
    if (node.kind === "call") return renameInCall(node);
    if (node.kind === "select") return withoutOtherSettings(node, sql);
    if (node.kind !== "name" || node.parts.length < 3) return [];
    const [first, second] = node.parts;
    const isQualified = reads.some(({ reference }) => reference.key === `${first!.text}.${second!.text}`);
    return isQualified ? [replace({ start: first!.start, end: second!.start }, "")] : [];
  });
  const local = applyEdits(sql, [...new Map(edits.map((edit) => [edit.start, edit])).values()]).trimEnd();
  guard(local, names.functions);
  return local;
}

/** Most settings tune speed, and a few name files or hosts. Those that change a result stay. */
function withoutOtherSettings({ settings }: Select, sql: string): TextEdit[] {
  const kept = settings.filter(({ name }) => isLocalSetting(name.text));
  if (kept.length === settings.length) return [];
  const keyword = tokensOf(sql).findLast(({ end }) => end <= settings[0]!.start)!;
  const text = kept.length > 0 ? `SETTINGS ${kept.map(({ start, end }) => sql.slice(start, end)).join(", ")}` : "";
  return [replace({ start: keyword.start, end: settings.at(-1)!.end }, text)];
}

function replace({ start, end }: Span, text: string): TextEdit {
  return { start, end, text };
}
