import { quote } from "../dialect/literals";
import { printType } from "../dialect/type-printer";
import { bareType } from "../dialect/types";
import type { Schema } from "../graph/analyze";
import { eventsOf, isLoaded, mayHoldRows } from "../graph/row-events";
import { baseNameOf } from "../project/paths";
import type { Step } from "../replay/steps";
import { tableColumnsOf } from "../resolve/walk";
import { named } from "../schema/names";
import { type Column, holdsNoValues, type Table, type Written } from "../schema/objects";
import type { Draft } from "../sql/draft";
import { presentText } from "../sql/edits";
import { Refusal } from "../sql/refusal";
import { visit } from "../syntax/nodes";
import type { Name } from "../syntax/query-tree";
import type { TtlRule } from "../syntax/statement-tree";
import { code } from "../text/wording";
import { columnNamed } from "./alterations";
import { filledSince, pastOfColumns } from "./column-past";
import { originOf } from "./days";
import type { Definition } from "./definition";
import { wasFilledBefore } from "./past";
import type { Writer } from "./writers";

/** A way, which the files show, in which a source has lost rows that its views once saw. */
export interface Loss {
  /** A clause. */
  readonly cause: string;
  /** The condition that a day is among those that it may have reached, where that can be told. */
  readonly isExpired?: (day: string) => string;
  /** No count would show it. */
  readonly isUncounted?: boolean;
}

/** `time` is the target's column, if the writer fills it straight from its source. */
export function lossesOf(writer: Writer, time: Column | undefined, schema: Schema): Loss[] {
  const { source, wanted } = writer;
  const rules = source.ttl.filter(({ action }) => action === "delete" || action === "group-by");
  const origin = time && originOf(writer, time);
  const expiries = rules.map((rule): Loss => ({
    cause: `rows expire in ${named(source)}`,
    isExpired: origin && expiryOf(rule, origin.column, origin.isSameZone),
  }));
  const hadOtherTtl =
    (source.hasTtl && source.ttl.length === 0) ||
    schema.timeline
      .changesTo(source.name)
      .some(({ action, before }) => action?.kind === "modify-ttl" && before?.kind === "table" && before.hasTtl);
  const removal = eventsOf(source, schema).find(
    ({ kind, step }) =>
      (kind === "edit" || kind === "clear") && (mayHoldRows(source, step, schema) || isLoaded(source, step, schema)),
  );
  const reset = wanted.resolution.uses.find(
    ({ value }) => value.kind === "column" && value.relation.read?.storage === source && value.column.stored?.ttl,
  );
  return [
    ...expiries,
    ...(hadOtherTtl ? [{ cause: `rows have expired in ${named(source)}` }] : []),
    ...(removal
      ? [{ cause: `${code(baseNameOf(removal.step.file.path))} removes or changes rows of ${named(source)}` }]
      : []),
    ...(reset
      ? [{ cause: `a TTL resets ${code(reset.node.parts.at(-1)!.text)} in ${named(source)}`, isUncounted: true }]
      : []),
    ...emptiedColumns(writer, schema),
  ];
}

/** Columns of the source that lack the values from which the target's history was computed. */
function emptiedColumns({ source, present, wanted, model }: Writer, schema: Schema): Loss[] {
  const isRead = ({ resolution }: Draft, name: string): boolean =>
    resolution.uses.some(
      ({ value }) => value.kind === "column" && value.relation.read?.storage === source && value.column.name === name,
    );
  // The column is all that an output has, and the view filled that output before the step.
  const isReplacement = (name: string, step: Step): boolean =>
    wanted.resolution.query.outputs.some((output) => {
      const inputs = tableColumnsOf(output.value);
      const isAll = inputs.length > 0 && inputs.every(({ column }) => column.name === name);
      return isAll && wasFilledBefore(model, output.name, step, schema);
    });
  const since = filledSince(model.storage!, schema);
  return [...pastOfColumns(source, schema)].flatMap(([name, { emptied, added }]): Loss | [] => {
    const step = [emptied, added].find((each) => each && each.index > since);
    const isLost =
      step && ((step === emptied && isRead(present, name) && isRead(wanted, name)) || isReplacement(name, step));
    if (!isLost) return [];
    const cause = `${code(name)} in ${named(source)} lacks values from before ${code(baseNameOf(step.file.path))}`;
    return { cause, isUncounted: true };
  });
}

/** A rebuild fills only what the views give, so it would blank a column that an UPDATE has filled. */
export function requireNoOwnValues(table: Table, writers: readonly Writer[], wanted: Definition, schema: Schema): void {
  const filled = new Set(writers.flatMap((writer) => writer.wanted.resolution.query.outputs.map(({ name }) => name)));
  for (const [name, { updated }] of pastOfColumns(table, schema)) {
    const column = table.columns.byName.get(name);
    if (updated && column && !holdsNoValues(column) && !filled.has(name) && columnNamed(wanted, name))
      throw new Refusal(
        `${named(table)} has to be rebuilt, but ${code(baseNameOf(updated.file.path))} gave ${code(name)} values that no view computes, and they would be lost. Let the query fill it, drop it, or leave history alone with --from-now.`,
      );
  }
}

/** The rule, put to the first instant of a day. The margin covers the rest of the migration, and any other zone. */
export function expiryOf(rule: Written<TtlRule>, column: Column, isSameZone: boolean): Loss["isExpired"] {
  const names: Name[] = [];
  visit(rule.expr, (node) => node.kind === "name" && names.push(node));
  if (names.length === 0 || names.some(({ parts }) => parts.at(-1)!.text !== column.name)) return undefined;
  const type = quote(printType(bareType(column.type))!);
  return (day) => {
    const edits = names.map(({ start, end }) => ({ start, end, text: `CAST(${day}, ${type})` }));
    return `${presentText(rule, rule.expr, edits)} <= now() + INTERVAL ${isSameZone ? 1 : 27} HOUR`;
  };
}
