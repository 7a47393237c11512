import { liftsCheck, TABLE_ALLOWANCES, TTL_SETTING } from "../dialect/gated";
import type { Schema } from "../graph/analyze";
import type { Step } from "../replay/steps";
import { referenceTo } from "../schema/names";
import type { SchemaObject, Table } from "../schema/objects";
import { switchOf } from "../schema/settings";
import { tokenize } from "../syntax/lexer";
import type { Statement } from "../syntax/statement-tree";
import { groupBy } from "../text/collections";
import type { Allowance } from "./changes";
import { textAt } from "./edits";

/** The settings that the files switch on for an object's definition, which ClickHouse checks again in a copy or an ALTER. */
export function allowancesOf(object: SchemaObject, schema: Schema): Allowance[] {
  const table = object.kind === "materialized-view" ? object.inner : object;
  const steps = stepsDefining(object, schema);
  const ofSessions = steps.flatMap(({ session }) =>
    [...session].flatMap(([name, setting]) => (liftsCheck(name) && switchOf(setting) ? name : [])),
  );
  const own = table?.kind === "table" ? steps.flatMap(ownAllowancesOf) : [];
  return [...new Set([...ofSessions, ...own])]
    .filter((name) => name !== TTL_SETTING || (table?.kind === "table" && hasTtlNow(table)))
    .map((name) => ({ name, isOfSession: !own.includes(name) }));
}

function hasTtlNow({ ttl, columns }: Table): boolean {
  return ttl.length > 0 || [...columns.byName.values()].some((column) => column.ttl);
}

/** Each step that creates or alters an object, by the object's CREATE, which no RENAME changes. */
const stepsBySchema = new WeakMap<Schema, ReadonlyMap<Statement | undefined, readonly { step: Step }[]>>();

/** With those of the table that it was created as. */
function stepsDefining({ origin: { statement, database } }: SchemaObject, schema: Schema): Step[] {
  let index = stepsBySchema.get(schema);
  if (!index) {
    const changes = schema.steps.flatMap((step) => step.changes).filter(({ cause }) => /^(create|alter)$/.test(cause));
    stepsBySchema.set(schema, (index = groupBy(changes, ({ after }) => after?.origin.statement)));
  }
  const steps = [...new Set(index.get(statement)?.map(({ step }) => step))];
  const reference = statement.kind === "create-table" && statement.like && referenceTo(statement.like, database);
  const like = steps[0] && reference && schema.timeline.findOwn(reference, steps[0].index);
  return like ? [...stepsDefining(like, schema), ...steps] : steps;
}

/** From its tokens, since the tree keeps no SETTINGS of an ALTER. */
function ownAllowancesOf({ file, statement }: Step): string[] {
  const sql = textAt(file, statement);
  if (!sql.includes("allow_")) return [];
  return [...tokenize(sql)].flatMap(({ text }, index, all) =>
    TABLE_ALLOWANCES.includes(text) && all[index + 1]?.key === "=" && /^(1|true)$/i.test(all[index + 2]?.text ?? "")
      ? text
      : [],
  );
}
