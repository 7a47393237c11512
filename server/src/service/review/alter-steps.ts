import { castVerdict } from "../../dialect/casts";
import { printType } from "../../dialect/type-names";
import { isNullable } from "../../dialect/types";
import { END } from "../../replay/timeline";
import { type Column, holdsNoValues, type SchemaObject } from "../../schema/objects";
import type { ObjectName } from "../../syntax/query-tree";
import type { AlterAction } from "../../syntax/statement-tree";
import type { Span } from "../../text/span";
import { tableOf } from "./definitions";
import { recomputedBy } from "./overwrites";
import { outlasts } from "./retention-change";
import type { Deed, StepReader } from "./step-reader";
import { spellingOf } from "./terms";
import { code, codes, sqlIn, tokensIn } from "./words";

export function ofAlter(reader: StepReader, table: ObjectName, actions: readonly AlterAction[]): Deed[] {
  const object = reader.find(table);
  const name = reader.nameOf(table);
  if (!reader.mayHoldRows(object, true)) {
    const fills = actions.filter(
      (action) => action.kind === "partition" && action.other && action.operation !== "move",
    );
    return reader.isScratch(object)
      ? []
      : fills.map((action) => ["rebuilds", `Fills ${name}: ${code(sqlIn(reader.step.file, action))}.`]);
  }
  const isStored = reader.mayHoldRows(object);
  const dropped = actions.flatMap((action) => {
    if (action.kind !== "drop-column" || !isStored || isKept(reader, action)) return [];
    const column = object?.columns.byName.get(action.column.text);
    return column &&
      (holdsNoValues(column) || isNewColumn(reader, column, object!) || isCopied(reader, column, object!))
      ? []
      : action.column.text;
  });
  const deeds = actions.flatMap((action) =>
    isKept(reader, action) && action.kind !== "other" ? [] : ofAction(reader, action, object, name, isStored),
  );
  return dropped.length > 0
    ? [["destroys", `Drops ${codes(dropped)} from ${name}, with all values.`], ...deeds]
    : deeds;
}

function ofAction(
  reader: StepReader,
  action: AlterAction,
  object: SchemaObject | undefined,
  name: string,
  isStored: boolean,
): Deed[] {
  const sql = (span: Span): string => code(sqlIn(reader.step.file, span));
  switch (action.kind) {
    case "delete":
      return [["destroys", `Deletes the rows of ${name} where ${sql(action.where)}.`]];
    case "update": {
      const names = action.assignments.map(({ column }) => column.text);
      const isEmpty = (each: string): boolean => {
        const column = object?.columns.byName.get(each);
        return column !== undefined && isNewColumn(reader, column, object!);
      };
      const [effect, verb] = names.every(isEmpty)
        ? (["rebuilds", "Fills"] as const)
        : (["destroys", "Overwrites"] as const);
      return [[effect, `${verb} ${codes(names)} in ${name} where ${sql(action.where)}.`]];
    }
    case "clear-column": {
      const rest = { start: action.column.end, end: action.end };
      return [
        ["destroys", `Clears ${code(action.column.text)} in ${name}${rest.start < rest.end ? `, ${sql(rest)}` : ""}.`],
      ];
    }
    case "partition": {
      const isLoss = action.operation === "drop" || action.operation === "replace";
      const verb = { drop: "Deletes", replace: "Replaces", detach: "Takes out", attach: "Adds", move: "Moves" }[
        action.operation
      ];
      return [[isLoss ? "destroys" : "rebuilds", `${verb} rows of ${name}: ${sql(action)}.`]];
    }
    default:
  }
  if (!isStored) return [];
  if (action.kind === "modify-ttl") {
    const spelled = new Set(tableOf(object)?.ttl.map((rule) => spellingOf(rule, rule.file)));
    const rules = action.ttl.rules.filter((rule) => !spelled.has(spellingOf(rule, reader.step.file)));
    const expiring = rules.filter((rule) => rule.action === "delete" || rule.action === "group-by");
    if (rules.length === 0) return [];
    const table = tableOf(object);
    const losing = expiring.filter((rule) => !table || !outlasts({ ...rule, file: reader.step.file }, table));
    if (expiring.length > 0 && losing.length === 0)
      return [["rebuilds", `Works out anew when the rows of ${name} expire, which is no sooner than before.`]];
    return losing.length > 0
      ? losing.map((rule) => [
          "destroys",
          `Lets the rows of ${name} expire at ${sql(rule)}, those that are stored too.`,
        ])
      : [["rebuilds", `Moves or recompresses old parts of ${name}.`]];
  }
  if (action.kind === "modify-column") {
    const { column } = action;
    const [old, fresh] = [object, reader.step.changes.find((change) => change.action === action)?.after].map((each) =>
      each?.columns.byName.get(column.name.text),
    );
    if (old && isNewColumn(reader, old, object!)) return [];
    const [from, to] = [
      old && printType(old.type),
      fresh ? printType(fresh.type) : column.type && sqlIn(reader.step.file, column.type),
    ];
    const isConverted = column.type && to && from !== to && !(old && holdsNoValues(old)) && !gainsMembers(old, fresh);
    const subject = `${code(column.name.text)} in ${name}`;
    if (old && fresh && !holdsNoValues(old) && holdsNoValues(fresh))
      return isCopied(reader, old, object!)
        ? []
        : [["destroys", `No longer stores ${subject}, so its values are lost.`]];
    const rewrite = `Rewrites ${subject}${from ? ` from ${code(from)}` : ""} as ${code(to ?? "")}`;
    const verdict = old && fresh && castVerdict(old.type, fresh.type);
    const losesNull = old && fresh && isNullable(old.type) && !isNullable(fresh.type);
    const conversion: Deed =
      losesNull || (verdict?.outcome === "lossy" && verdict.loss !== "to-text")
        ? ["destroys", `${rewrite}, which does not keep ${losesNull ? "NULL" : "every value"}.`]
        : ["rebuilds", `${rewrite}.`];
    return [
      ...(isConverted ? [conversion] : []),
      ...(column.ttl ? [["destroys", `Lets ${subject} expire at ${sql(column.ttl)}.`] as const] : []),
    ];
  }
  const recomputed = (object ? recomputedBy(action, object, reader.step, reader.schema) : []).filter(
    (column) => !isNewColumn(reader, object!.columns.byName.get(column)!, object!),
  );
  if (recomputed.length > 0)
    return [["destroys", `Overwrites ${codes(recomputed)} in ${name} with what its expression gives now.`]];
  const [first] = tokensIn(reader.step.file, action);
  const isRewrite =
    action.kind === "other" && (first?.key === "MATERIALIZE" || first?.key === "APPLY" || first?.key === "REWRITE");
  if (!isRewrite) return [];
  return [
    reader.has("TTL", action)
      ? ["destroys", `Deletes what has expired in ${name}.`]
      : ["rebuilds", `Rewrites the stored parts of ${name}: ${sql(action)}.`],
  ];
}

/** An IF EXISTS or IF NOT EXISTS that does nothing here. In a table with unknown columns, that is not known. */
function isKept(reader: StepReader, action: AlterAction): boolean {
  return reader.step.touches.some(
    (touch) => touch.kind === "kept" && touch.action === action && !touch.object?.columns.open,
  );
}

function isNewColumn(reader: StepReader, { name }: Column, table: SchemaObject): boolean {
  const { pairs, steps } = reader.comparison;
  const actions = reader.schema.timeline
    .changesOf(table.name.key)
    .flatMap(({ step, action }) => (steps.added.has(step) && step.index <= reader.step.index && action) || []);
  const isAdded =
    actions.some((action) => action.kind === "add-column" && action.column.name.text === name) &&
    !actions.some((action) => action.kind === "rename-column" && action.to.text === name);
  const old = pairs.predecessors.get(reader.schema)?.timeline.objectAt(table.name.key, END)?.columns;
  return isAdded && old?.open === false && !old.byName.has(name);
}

/** Whether an earlier step has stored its values under another name, as a rename by a copy does. */
function isCopied(reader: StepReader, { name }: Column, table: SchemaObject): boolean {
  const copy = reader.comparison.pairs.of("after", reader.schema, table)?.copiedColumns?.get(name);
  return copy !== undefined && copy.stored.index < reader.step.index;
}

/** ClickHouse then changes only the table's description. */
function gainsMembers(old: Column | undefined, fresh: Column | undefined): boolean {
  const [a, b] = [old?.type, fresh?.type];
  return (
    a?.kind === "enum" &&
    b?.kind === "enum" &&
    a.bits === b.bits &&
    a.members.every(({ name, value }) => b.members.some((each) => each.name === name && each.value === value))
  );
}
