import { discardsRows, forwardsInserts, isFilledElsewhere } from "../../dialect/engines";
import type { Schema } from "../../graph/analyze";
import { storageAt } from "../../graph/row-events";
import { isHelper } from "../../plan/names";
import { baseNameOf } from "../../project/paths";
import type { Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { referenceTo } from "../../schema/names";
import { type SchemaObject } from "../../schema/objects";
import type { ObjectName } from "../../syntax/query-tree";
import type { Span } from "../../text/span";
import type { Comparison } from "./comparison";
import { tableOf } from "./definitions";
import type { Holding } from "./holdings";
import type { DataStep } from "./model";
import { code, tokensIn } from "./words";

/** What a step does to data, and the sentence that says so. */
export type Deed = readonly [DataStep["effect"], string];

/** One new step: which of the objects that it names may hold rows, and how to name them. */
export class StepReader {
  constructor(
    readonly step: Step,
    readonly schema: Schema,
    readonly comparison: Comparison,
  ) {}

  /** Unless the change itself has made it, or it is known to hold none. `orForwards` is for what goes through a Distributed table. */
  mayHoldRows(object: SchemaObject | undefined, orForwards = false): boolean {
    if (!object) return true;
    if (this.isNew(object)) return this.hasMovedRows(object) || this.isSuccessor(object);
    return storesRows(object) || (orForwards && storageAt(object, this.step, this.schema) !== undefined);
  }

  /** Whether the change has made an object that still has no name of the earlier schema. */
  isNew(object: SchemaObject): boolean {
    const { steps, pairs } = this.comparison;
    const birth = this.schema.stepOf(object.origin.statement);
    if (!birth || !steps.added.has(birth)) return false;
    const earlier = pairs.predecessors.get(this.schema)?.timeline;
    const isOldName = earlier?.objectAt(object.name.key, END) !== undefined;
    const isEdited = steps.editedMigrations.has(birth.file.path) || birth.group.role !== "migration";
    const wasThere = isEdited && earlier?.objectAt(this.firstNameOf(object).key, END) !== undefined;
    // Under an old name it takes the programs' inserts, and may have been filled with the old rows.
    return !wasThere && !(isOldName && tableOf(object));
  }

  /** Whether a MOVE PARTITION has left rows in it that are nowhere else. */
  hasMovedRows(object: SchemaObject): boolean {
    return this.heldBy(object).some(({ isMoved }) => isMoved);
  }

  heldBy(object: SchemaObject): readonly Holding[] {
    return this.comparison.holdingsIn(this.schema).of(object, this.step.index);
  }

  /** A hand-made copy of older rows, which will stand in for an earlier table. */
  private isSuccessor(object: SchemaObject): boolean {
    const { before } = this.comparison.pairs.of("after", this.schema, object) ?? {};
    return before !== undefined && !isHelper(object) && this.heldBy(object).some(({ of }) => of);
  }

  /** The change makes it, and drops it again. */
  isScratch(object: SchemaObject | undefined): boolean {
    return object !== undefined && this.isNew(object) && !this.comparison.pairs.of("after", this.schema, object);
  }

  firstNameOf(object: SchemaObject): SchemaObject["name"] {
    return this.schema.stepOf(object.origin.statement)?.changes[0]?.after?.name ?? object.name;
  }

  find(name: ObjectName): SchemaObject | undefined {
    return this.schema.flow.find(referenceTo(name, this.step.database), this.step.index);
  }

  nameOf(name: ObjectName): string {
    return code(referenceTo(name, this.step.database).display);
  }

  has(word: string, span: Span): boolean {
    return tokensIn(this.step.file, span).some(({ key }) => key === word);
  }

  placeOf({ file, statement }: Step): string {
    const { line } = this.comparison.now.lineOf({ path: file.path, start: statement.start });
    return file === this.step.file ? `line ${line}` : code(`${baseNameOf(file.path)}:${line}`);
  }
}

export function storesRows(object: SchemaObject): boolean {
  const family = tableOf(object)?.engine.family;
  if (family === undefined) return object.kind === "opaque";
  return !discardsRows(family) && !forwardsInserts(family) && !isFilledElsewhere(family);
}
