import { identifier } from "../../dialect/identifiers";
import { printType } from "../../dialect/type-names";
import { flattened, toColumns } from "../../replay/columns";
import type { Column, Engine, Key, SchemaObject, Table } from "../../schema/objects";
import type { NewColumn } from "../../sql/changes";
import { presentText } from "../../sql/edits";
import { tupleItems } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import { cover, locate } from "../../text/span";
import { type Clause, clauseFacet, definitionText, type Difference, type Facet, roleOf, type Sides } from "./facet";
import { agree, type NormalForm, Normalizer } from "./normal-form";
import { columnTtlDifference, columnTtlText, ttlFacet } from "./ttl-facets";

export function columnFacets(own: SchemaObject, twin: SchemaObject, sides: Sides): Facet[] {
  const [mine, theirs] = [flatColumnsOf(own), flatColumnsOf(twin)];
  const lineOf = (column: Column | undefined): string => {
    if (!column) return "";
    const type = printType(column.type) ?? (column.typeLocation && sides.textAt(column.typeLocation));
    const { default: value } = column;
    const expression = value?.expr && definitionText(value, value.expr);
    const ttl = column.ttl && `TTL ${columnTtlText(column)}`;
    return `  ${[identifier(column.name), type, value?.kind.toUpperCase(), expression, ttl].filter(Boolean).join(" ")}`;
  };
  return Array.from(new Set([...mine.keys(), ...theirs.keys()]), (name) => {
    const [a, b] = [mine.get(name), theirs.get(name)];
    let difference = a && b && (columnDifference(a, b) ?? columnTtlDifference(a, b));
    if (!b && !twin.columns.open) difference = { kind: "add-column", column: definitionOf(a!) };
    if (!a && !own.columns.open) difference = { kind: "drop-column", name };
    return { inFiles: lineOf(a), onServer: lineOf(b), difference };
  });
}

/** A profile that the files do not show may keep a Nested column whole, so both sides are compared by its arrays. */
function flatColumnsOf({ columns }: SchemaObject): ReadonlyMap<string, Column> {
  return toColumns([...columns.byName.values()].flatMap(flattened), columns.open).byName;
}

export function storageFacets(own: Table, twin: Table, sides: Sides): Facet[] {
  const engine = clauseFacet("engine", engineText(own, sides), engineText(twin, sides), isSameEngine(own, twin));
  if (!own.engine.isMergeTree || !twin.engine.isMergeTree || !own.sortingKey || !twin.sortingKey) return [engine];
  const keyFacet = (clause: Clause, a: Key, b: Key, isUnknown: boolean): Facet =>
    clauseFacet(clause, keyText(a, sides), keyText(b, sides), isUnknown || agree(keyForm(a), keyForm(b)));
  const mayHidePartition = own.partitionKey.exprs.length === 0 && own.origin.statement.holes.length > 0;
  return [
    engine,
    keyFacet("partition key", own.partitionKey, twin.partitionKey, mayHidePartition),
    keyFacet("sorting key", own.sortingKey, twin.sortingKey, false),
    ttlFacet(own, twin, sides),
  ];
}

function columnDifference(own: Column, twin: Column): Difference | undefined {
  const modification = (differsIn: "type" | "role" | "default"): Difference => ({
    kind: "modify-column",
    column: definitionOf(own),
    onServer: definitionOf(twin),
    differsIn,
  });
  const [mine, theirs] = [printType(own.type), printType(twin.type)];
  // A type that is not written out came from a query, as it stood when the table was made.
  const isWritten = own.typeLocation !== undefined || own.name.includes(".");
  const defaultsToNull = own.default?.expr?.kind === "literal" && own.default.expr.type === "null";
  if (mine && theirs && mine !== theirs && isWritten && !(defaultsToNull && theirs === `Nullable(${mine})`)) {
    return modification("type");
  }
  const mayHideRole = !own.default && own.origin.statement.holes.length > 0;
  if (mayHideRole) return undefined;
  if (roleOf(own) !== roleOf(twin)) return modification("role");
  // Older servers write out the type's own default for a bare EPHEMERAL.
  if (own.default && !own.default.expr) return undefined;
  const isSame = agree(new Normalizer().expr(own.default?.expr), new Normalizer().expr(twin.default?.expr));
  return isSame ? undefined : modification("default");
}

function definitionOf({ name, type, default: value }: Column): NewColumn {
  return { name, type, default: value && { kind: value.kind, sql: value.expr ? presentText(value, value.expr) : "" } };
}

/** Cloud makes every engine a Shared one. Outside the MergeTree family, arguments hold hosts and secrets, and are left alone. */
function isSameEngine(own: Table, twin: Table): boolean {
  const [a, b] = [own.engine, twin.engine];
  if (!a.isMergeTree) {
    const isTemplated = a.replicated === undefined;
    const [mine, theirs] = [own.behind?.object, twin.behind?.object];
    const isSameRoute = !mine || !theirs || mine === theirs || !/^[\p{L}\p{N}_]+$/u.test(mine);
    return isTemplated || (a.name.toLowerCase() === b.name.replace(/^Shared/, "").toLowerCase() && isSameRoute);
  }
  if (!b.isMergeTree) return false;
  if (a.family === "unknown") return true;
  const isSameReplication = b.name.startsWith("Shared") || a.replicated === undefined || a.replicated === b.replicated;
  const normalizer = new Normalizer();
  return (
    a.family === b.family && isSameReplication && agree(normalizer.list(columnsIn(a)), normalizer.list(columnsIn(b)))
  );
}

/** The version, sign or summed columns. Literals are paths and replicas, which the server fills in. */
function columnsIn({ isMergeTree, args }: Engine): Expr[] {
  return isMergeTree ? args.flatMap(tupleItems).filter(({ kind }) => kind !== "literal") : [];
}

function engineText({ engine, behind }: Table, sides: Sides): string {
  const columns = columnsIn(engine).map((column) => sides.textAt(locate(engine.location.path, column)));
  const args = behind ? ["…", behind.object] : columns;
  return args.length > 0 ? `${engine.name}(${args.join(", ")})` : engine.name;
}

/** PRIMARY KEY after a column's type leaves a key with no expression. */
function keyForm({ exprs, columns }: Key): NormalForm {
  return exprs.length > 0 ? new Normalizer().list(exprs) : Array.from(columns, (name) => ["name", name]);
}

function keyText({ exprs, columns, location }: Key, sides: Sides): string {
  if (!location || exprs.length === 0) return [...columns].join(", ");
  const text = sides.textAt(locate(location.path, cover(exprs[0]!, exprs.at(-1)!)));
  return exprs.length > 1 ? `(${text})` : text;
}
