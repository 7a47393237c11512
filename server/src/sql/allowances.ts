import { CODEC_SETTINGS, TABLE_ALLOWANCES } from "../dialect/gated";
import type { Schema } from "../graph/analyze";
import type { Step } from "../replay/steps";
import { referenceTo } from "../schema/names";
import type { SchemaObject } from "../schema/objects";
import { switchOf } from "../schema/settings";
import { textAt } from "./edits";

/** The settings that the files switch on for a table's definition, which ClickHouse checks again in a copy or an ALTER. */
export function allowancesOf(object: SchemaObject, schema: Schema): string[] {
  const table = object.kind === "materialized-view" ? object.inner : object;
  if (table?.kind !== "table") return [];
  const steps = [...stepsDefining(object, schema)];
  return [...CODEC_SETTINGS, ...TABLE_ALLOWANCES].filter((name) => steps.some((step) => switchesOn(step, name)));
}

/** Under its present name and its first, and those of the table that it was created as. */
function stepsDefining({ name, origin }: SchemaObject, schema: Schema): Set<Step> {
  const { statement, database } = origin;
  const first = schema.stepOf(statement);
  const names = [name, ...(first?.changes.flatMap(({ after }) => after?.name ?? []) ?? [])];
  const steps = names
    .flatMap((each) => schema.timeline.changesTo(each))
    .flatMap(({ cause, step }) => (cause === "create" || cause === "alter" ? step : []));
  const reference = statement.kind === "create-table" && statement.like && referenceTo(statement.like, database);
  const like = first && reference && schema.timeline.findOwn(reference, first.index);
  return new Set([...steps, ...(like ? stepsDefining(like, schema) : [])]);
}

function switchesOn({ session, file, statement }: Step, name: string): boolean {
  const setting = session.get(name);
  if (setting && switchOf(setting) !== false) return true;
  // The tree keeps no SETTINGS of an ALTER.
  return new RegExp(String.raw`\b${name}\s*=(?!\s*'?(?:0|false)\b)`, "i").test(textAt(file, statement));
}
