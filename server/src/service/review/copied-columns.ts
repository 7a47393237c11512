import { sameType, typeFromNode } from "../../dialect/type-names";
import type { Step } from "../../replay/steps";
import type { Column } from "../../schema/objects";
import { nameOrString } from "../../syntax/nodes";
import type { AlterAction } from "../../syntax/statement-tree";
import { type Alteration, alterationsOf, type Owned } from "./side";
import { tokensIn } from "./words";

/** A new column that holds what an earlier one did. */
export interface ColumnCopy {
  readonly name: string;
  /** The MATERIALIZE COLUMN that wrote its values. */
  readonly stored: Step;
}

/**
 * By the earlier column's name: `ADD COLUMN new … MATERIALIZED old`, and then `MATERIALIZE COLUMN new`. This is how chmv
 * renames a column while inserts go on.
 */
export function copiedColumnsOf(before: Owned, after: Owned, newSteps: ReadonlySet<Step>): Map<string, ColumnCopy> {
  const copies = new Map<string, ColumnCopy>();
  const [earlier, present] = [before.object.columns.byName, after.object.columns.byName];
  if ([...present.keys()].every((name) => earlier.has(name))) return copies;
  const alterations = alterationsOf(after, newSteps);
  for (const { action } of alterations) {
    if (action.kind !== "add-column" || action.column.default?.expr?.kind !== "name") continue;
    const name = action.column.name.text;
    const original = earlier.get(nameOrString(action.column.default.expr)!);
    const fill = alterations.find(
      ({ action: each, step }) =>
        each.kind === "other" &&
        each.materializes &&
        nameOrString(each.exprs[0]) === name &&
        !tokensIn(step.file, each).some(({ key }) => key === "PARTITION"),
    );
    if (!original || original.default || !fill || earlier.has(name) || !present.has(name)) continue;
    // Until it is filled, the copy is computed as it is read.
    const isLive = ({ action: each, step }: Alteration): boolean =>
      step.index >= fill.step.index || each === action || (columnOf(each) !== original.name && columnOf(each) !== name);
    if (alterations.every((each) => keepsAlike(each.action, original, name) && isLive(each)))
      copies.set(original.name, { name, stored: fill.step });
  }
  return copies;
}

function columnOf(action: AlterAction): string | undefined {
  if (!("column" in action)) return undefined;
  return "name" in action.column ? action.column.name.text : action.column.text;
}

/** Whether an action leaves the two columns one type, and no default but each other. */
function keepsAlike(action: AlterAction, original: Column, copy: string): boolean {
  const isEither = (name: string | undefined): boolean => name === original.name || name === copy;
  if (action.kind === "update") return !action.assignments.some(({ column }) => isEither(column.text));
  if (action.kind === "clear-column" || action.kind === "rename-column") return !isEither(action.column.text);
  if (action.kind === "drop-column") return action.column.text !== copy;
  if ((action.kind !== "add-column" && action.kind !== "modify-column") || !isEither(action.column.name.text))
    return true;
  const { type, default: value } = action.column;
  const isPlain = !value?.expr || (value.expr.kind === "name" && isEither(nameOrString(value.expr)));
  const isHiddenCopy = action.column.name.text === copy && (value?.kind === "alias" || value?.kind === "ephemeral");
  return isPlain && !isHiddenCopy && (!type || sameType(typeFromNode(type), original.type));
}
