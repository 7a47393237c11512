import type { Change } from "../replay/steps";
import type { SchemaObject } from "../schema/objects";
import type { Statement } from "../syntax/statement-tree";
import { groupBy } from "../text/collections";
import { NONE } from "../text/lists";
import type { Schema } from "./analyze";

/** By the object's CREATE, which no RENAME changes. */
const changesBySchema = new WeakMap<Schema, ReadonlyMap<Statement | undefined, readonly Change[]>>();

/** What creates and alters an object, in order, under any of its names. */
export function changesDefining({ origin }: SchemaObject, schema: Schema): readonly Change[] {
  let index = changesBySchema.get(schema);
  if (!index) {
    const all = schema.steps.flatMap(({ changes }) => changes);
    const defining = all.filter(({ cause }) => cause === "create" || cause === "alter");
    changesBySchema.set(schema, (index = groupBy(defining, ({ after }) => after?.origin.statement)));
  }
  return index.get(origin.statement) ?? NONE;
}
