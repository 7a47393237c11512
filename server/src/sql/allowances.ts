import { INDEX_SETTINGS, liftsCheck, TABLE_ALLOWANCES, TTL_SETTING } from "../dialect/gated";
import type { Schema } from "../graph/analyze";
import { changesDefining } from "../graph/defining-changes";
import { settingOf, type Step } from "../replay/steps";
import { referenceTo } from "../schema/names";
import { hasTtlNow, type SchemaObject, type Table } from "../schema/objects";
import { isOn, isSwitchedOn, switchOf } from "../schema/settings";
import type { Allowance } from "./changes";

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

/** The settings that an ALTER added one of a table's indexes under, and that the table itself lacks. */
export function indexSettingsOf(table: Table, schema: Schema): string[] {
  const names = new Set(table.elements.flatMap(({ kind, name }) => (kind === "index" ? name : [])));
  if (names.size === 0) return [];
  const steps = stepsDefining(table, schema).filter(
    ({ statement }) =>
      statement.kind === "alter" &&
      statement.actions.some((action) => action.kind === "add-element" && names.has(action.element.name)),
  );
  return INDEX_SETTINGS.filter(
    (name) => !isOn(table.settings.get(name)) && steps.some((step) => isOn(settingOf(step, name))),
  );
}

/** With those of the table that it was created as. */
function stepsDefining(object: SchemaObject, schema: Schema): Step[] {
  const { statement, database } = object.origin;
  const steps = [...new Set(changesDefining(object, schema).map(({ step }) => step))];
  const reference = statement.kind === "create-table" && statement.like && referenceTo(statement.like, database);
  const like = steps[0] && reference && schema.timeline.findOwn(reference, steps[0].index);
  return like ? [...stepsDefining(like, schema), ...steps] : steps;
}

function ownAllowancesOf({ statement }: Step): string[] {
  return TABLE_ALLOWANCES.filter((name) => isSwitchedOn(statement.allSettings, name));
}
