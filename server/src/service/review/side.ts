import { graphIndexOf } from "../../features/graph/graph-index";
import type { Query } from "../../features/graph/inputs";
import type { Schema } from "../../graph/analyze";
import type { SourceFile } from "../../project/plan";
import type { Step } from "../../replay/steps";
import { isSameObject, type SchemaObject } from "../../schema/objects";
import { columnDefinitionsOf } from "../../syntax/nodes";
import { type AlterAction, type Statement } from "../../syntax/statement-tree";
import type { Location, Span } from "../../text/span";
import type { Snapshot } from "../snapshot";
import type { Line } from "./model";

/** An object after the last step, with the schema that defines it. */
export interface Owned {
  readonly object: SchemaObject;
  readonly schema: Schema;
}

export function queryOf({ object, schema }: Owned): Query | undefined {
  return graphIndexOf(schema).queries.get(object.name.key);
}

/** An action of an ALTER, with the object as that statement found it. */
export interface Alteration {
  readonly step: Step;
  readonly action: AlterAction;
  readonly object: SchemaObject;
}

/** What some steps' ALTERs do to an object, in order. */
export function alterationsOf({ object: final, schema }: Owned, steps: Iterable<Step>): Alteration[] {
  const alterations: Alteration[] = [];
  for (const step of steps) {
    const object = step.changes[0]?.before ?? step.touches[0]?.object;
    if (step.statement.kind !== "alter" || schema.steps[step.index] !== step || !isSameObject(object, final)) continue;
    for (const action of step.statement.actions) alterations.push({ step, action, object: object! });
  }
  return alterations.sort((a, b) => a.step.index - b.step.index);
}

/** The files before the change, or after it. */
export class Side {
  private files: Map<Span, SourceFile> | undefined;

  constructor(readonly snapshot: Snapshot) {}

  lineOf({ path, start }: Pick<Location, "path" | "start">): Line {
    return { path, line: this.snapshot.lineIndexOf(path).positionAt(start).line + 1 };
  }

  /** The file of a setting or of a column's clause, which a schema keeps without one. */
  fileOf(node: Span): SourceFile | undefined {
    if (!this.files) {
      this.files = new Map();
      for (const { steps } of this.snapshot.schemas)
        for (const { file, statement } of steps) for (const each of looseNodesOf(statement)) this.files.set(each, file);
    }
    return this.files.get(node);
  }
}

function looseNodesOf(statement: Statement): Span[] {
  const ofColumns = columnDefinitionsOf(statement).flatMap(({ codecs = [] }) => codecs);
  const settings =
    statement.kind === "alter"
      ? statement.actions.flatMap((action) => (action.kind === "modify-setting" ? action.settings : []))
      : ("storage" in statement && statement.storage?.settings) || [];
  return [...ofColumns, ...settings];
}
