import { quote } from "../dialect/literals";
import type { SchemaObject } from "../schema/objects";
import type { Subject } from "../sql/changes";
import type { Scene } from "../sql/draft";
import { printTableName } from "../sql/print";
import { allowedSubjectOf } from "../sql/subjects";

/** What an object that a migration makes for its own use is for. Only `old` outlasts the migration. */
const PURPOSES = ["next", "new", "old", "days", "parked", "parking", "parts"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** An object, for a statement in any file. */
export function subjectIn({ schema, database }: Scene, object: SchemaObject): Subject {
  const { defaultDatabase } = schema.plan;
  // After a USE, a bare name no longer means the default database.
  return allowedSubjectOf(object, object.name.database === defaultDatabase ? database : defaultDatabase, schema);
}

export function helperOf(subject: Subject, purpose: Purpose): Subject {
  const sql = printTableName(subject.name).replace(/[`"]?$/, `_chmv_${purpose}$&`);
  return { ...subject, name: { sql } };
}

export function helperNamesOf({ name }: SchemaObject): string[] {
  return PURPOSES.map((purpose) => `${name.object}_chmv_${purpose}`);
}

export function isHelper({ name }: SchemaObject): boolean {
  return /_chmv_[a-z]+$/.test(name.object);
}

export function sqlOf({ name }: Subject): string {
  return printTableName(name);
}

/** The condition that finds a table in a system table, as far as no template hides its name. */
export function findingCondition({ name }: SchemaObject, { schema }: Scene, nameColumn: string, ending = ""): string {
  const isInOwn = name.display === name.object && name.database === schema.plan.defaultDatabase;
  const database = isInOwn ? "currentDatabase()" : /^\w+$/.test(name.database) && quote(name.database);
  return [database && `database = ${database}`, `${nameColumn} = ${quote(name.object + ending)}`]
    .filter(Boolean)
    .join(" AND ");
}
