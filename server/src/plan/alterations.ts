import { sameType } from "../dialect/type-names";
import type { DataType, EnumMember } from "../dialect/types";
import { holdsNoValues } from "../schema/objects";
import type { NewColumn, TableChange } from "../sql/changes";
import { tokenize } from "../syntax/lexer";
import { isName } from "../syntax/token";
import { sameItems } from "../text/collections";
import { clauseActions } from "./column-clauses";
import { type Definition, differencesBetween, familyOf, spellingOfColumn } from "./definition";
import { spellingOf } from "./queries";

/** ClickHouse fixes these when it creates a table. */
const FIXED_SETTINGS = /^(index_granularity(_bytes)?|allow_nullable_key)$/;

/**
 * The ALTERs, each a list of actions, that make one definition another with no stored value changed or removed.
 * Nothing where that takes a new table.
 */
export function alterationsBetween(present: Definition, wanted: Definition): TableChange[][] | undefined {
  const parts = differencesBetween(present, wanted);
  if (parts.some((part) => !/^(columns|orderBy|elements|ttl|settings|comment)$/.test(part))) return undefined;
  const columns = columnActions(present, wanted);
  if (!columns) return undefined;
  if (parts.includes("orderBy")) {
    if (!extendsKey(present, wanted)) return undefined;
    columns.push({ kind: "modify-order-by", key: wanted.orderBy.map((sql) => ({ sql })) });
  }
  const [ownElements, wantedElements] = [present.elements.map(spellingOf), wanted.elements.map(spellingOf)];
  if (ownElements.some((element) => !wantedElements.includes(element))) return undefined;
  const elements = wanted.elements.filter((element) => !ownElements.includes(spellingOf(element)));
  const settings = Object.entries(wanted.settings).filter(([name, value]) => present.settings[name] !== value);
  const isUnset = Object.keys(present.settings).some((name) => !(name in wanted.settings));
  if (isUnset || settings.some(([name]) => FIXED_SETTINGS.test(name))) return undefined;
  const statements: TableChange[][] = [
    columns,
    ...wanted.columns.flatMap((column) =>
      clauseActions(columnNamed(present, column.name), column).map((action) => [action]),
    ),
    elements.map((element) => ({ kind: "add-element", element })),
    settings.length > 0 ? [{ kind: "modify-setting", settings: Object.fromEntries(settings) }] : [],
    parts.includes("ttl") ? [{ kind: "modify-ttl", ttl: wanted.ttl }] : [],
    parts.includes("comment") ? [{ kind: "modify-comment", comment: wanted.comment ?? "" }] : [],
  ];
  return statements.filter((actions) => actions.length > 0);
}

function columnActions(present: Definition, wanted: Definition): TableChange[] | undefined {
  if (removesColumns(present, wanted)) return undefined;
  const actions: TableChange[] = [];
  for (const column of wanted.columns) {
    const own = columnNamed(present, column.name);
    if (!own) actions.push({ kind: "add-column", column });
    else if (spellingOfColumn(own) === spellingOfColumn(column)) continue;
    // Parts that lack the column read its default, and an ALIAS hides what is stored.
    else if ((own.default && !column.default) || (holdsNoValues(column) && !holdsNoValues(own))) return undefined;
    else actions.push({ kind: "modify-column", column });
  }
  return actions;
}

/** Only columns that the same ALTER adds, and that have no default, can join a key, at its end. */
function extendsKey(present: Definition, wanted: Definition): boolean {
  const [own, other] = [present.orderBy.map(spellingOf), wanted.orderBy.map(spellingOf)];
  if (own.length === 0 || !sameItems(own, other.slice(0, own.length))) return false;
  return wanted.orderBy
    .slice(own.length)
    .flatMap(namesIn)
    .every((name) => !columnNamed(present, name) && !columnNamed(wanted, name)?.default);
}

export function namesIn(sql: string): string[] {
  return [...tokenize(sql)].filter(isName).map(({ text }) => text);
}

export function columnNamed({ columns }: Definition, name: string): NewColumn | undefined {
  return columns.find((column) => column.name === name);
}

/** Whether a column is gone or has another type, so that a query of the present table may fail on the wanted one. */
export function removesColumns(present: Definition, wanted: Definition): boolean {
  return present.columns.some((own) => {
    const other = columnNamed(wanted, own.name);
    return !other || !isStoredAlike(own.type, other.type);
  });
}

/** Whether the rows of the present table may lack something that the wanted one would have kept. */
export function keepsOtherValues(present: Definition, wanted: Definition): boolean {
  const isRetyped = wanted.columns.some(({ name, type }) => {
    const own = columnNamed(present, name);
    return own && !isStoredAlike(own.type, type);
  });
  const keyOf = ({ orderBy, partitionBy }: Definition): string[] => [...orderBy, partitionBy ?? ""].flatMap(namesIn);
  // A plain table has kept every row, whatever its key.
  const isFiner =
    familyOf(present) !== "plain" &&
    keyOf(wanted).some((name) => columnNamed(present, name) && !keyOf(present).includes(name));
  return isRetyped || isFiner || differencesBetween(present, wanted).includes("engine");
}

/** What makes the columns of a table that stores nothing follow a change of the table behind it. */
export function columnsFollowing(front: Definition, present: Definition, wanted: Definition): TableChange[] {
  const dropped = front.columns.filter(({ name }) => columnNamed(present, name) && !columnNamed(wanted, name));
  const changed = wanted.columns.flatMap(({ name, type, default: value }): TableChange[] => {
    const [own, before] = [columnNamed(front, name), columnNamed(present, name)];
    if (!own) return before ? [] : [{ kind: "add-column", column: { name, type, default: value } }];
    return before && !hasType(before, type) ? [{ kind: "modify-column", column: { name, type } }] : [];
  });
  return [...changed, ...dropped.map(({ name }): TableChange => ({ kind: "drop-column", name }))];
}

/** The same type, or an Enum with more members, which changes no stored byte. */
function isStoredAlike(own: DataType, wanted: DataType): boolean {
  if (own.kind === "nullable" && wanted.kind === "nullable") return isStoredAlike(own.inner, wanted.inner);
  if (own.kind === "array" && wanted.kind === "array") return isStoredAlike(own.element, wanted.element);
  if (own.kind !== "enum" || wanted.kind !== "enum") return own === wanted || sameType(own, wanted);
  const isKept = ({ name, value }: EnumMember): boolean =>
    wanted.members.some((member) => member.name === name && member.value === value);
  return own.bits === wanted.bits && own.members.every(isKept);
}

function hasType(column: NewColumn, type: NewColumn["type"]): boolean {
  return column.type === type || sameType(column.type, type);
}
