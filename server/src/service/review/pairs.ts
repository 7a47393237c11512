import type { Schema } from "../../graph/analyze";
import type { Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import type { Read } from "../../resolve/model";
import type { QualifiedName, Reference } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import type { Statement } from "../../syntax/statement-tree";
import { groupBy } from "../../text/collections";
import { type ColumnCopy, copiedColumnsOf } from "./copied-columns";
import type { PresentNames } from "./meaning";
import type { Owned } from "./side";

/** One object on both sides of the change. A table that no file defines has neither. */
export interface Pair {
  /** The present one, unless the object is removed. */
  readonly name: QualifiedName;
  readonly before?: Owned;
  readonly after?: Owned;
  /** The present names of its renamed columns, by their earlier ones. */
  readonly renamedColumns: Map<string, string>;
  /** The earlier name of another table that existed, and has taken this one's. */
  swappedWith?: string;
  /** The same of columns, by the names that they have taken. */
  swappedColumns?: ReadonlyMap<string, string>;
  /** The new columns that hold what earlier ones did, by the names of those. */
  copiedColumns?: ReadonlyMap<string, ColumnCopy>;
}

/** Which object of the present is which of the past: the one of the same name, or else the one that a step renamed. */
export class Pairs {
  readonly all: Pair[] = [];
  /** Present schemas by earlier ones. A schema's name may change with its files. */
  readonly successors: ReadonlyMap<Schema, Schema>;
  readonly predecessors: ReadonlyMap<Schema, Schema>;
  private readonly index = {
    before: new Map<Schema, Map<Statement, Pair>>(),
    after: new Map<Schema, Map<Statement, Pair>>(),
  };
  private readonly outsiders = new Map<string, Pair>();

  constructor(earlier: readonly Schema[], now: readonly Schema[], newSteps: ReadonlySet<Step>) {
    this.successors = matchSchemas(earlier, now);
    this.predecessors = new Map(Array.from(this.successors, ([old, fresh]) => [fresh, old]));
    const ownedIn = (schemas: readonly Schema[]): Owned[] =>
      schemas.flatMap((schema) => schema.objects.map((object) => ({ object, schema })));
    const [old, fresh] = [new Set(ownedIn(earlier)), new Set(ownedIn(now))];
    const match = (oldKey: (each: Owned) => string, freshKey: (each: Owned) => string | undefined): void => {
      const candidates = groupBy(old, oldKey);
      for (const after of fresh) {
        const key = freshKey(after);
        const before = key === undefined ? undefined : candidates.get(key)?.shift();
        if (before && old.delete(before) && fresh.delete(after)) this.add(before, after);
      }
    };
    const keyIn = (schema: Schema | undefined, key: string): string => `${schema?.plan.name}\0${key}`;
    const asBefore = ({ object, schema }: Owned): string => keyIn(this.successors.get(schema), object.name.key);
    match(asBefore, ({ object, schema }) => keyIn(schema, object.name.key));
    match(asBefore, ({ object, schema }) => {
      const first = schema.timeline.renames.find(
        ({ step, before }) => newSteps.has(step) && before!.origin.statement === object.origin.statement,
      );
      return first && keyIn(schema, first.key);
    });
    // Its file has moved to another schema.
    const anywhere = ({ object }: Owned): string => object.name.key;
    match(anywhere, anywhere);
    for (const after of fresh) this.add(undefined, after);
    for (const before of old) this.add(before, undefined);
    this.noteRenamedColumns(now, newSteps);
    this.noteSwappedTables(now, newSteps);
    for (const pair of this.all) {
      const { before, after } = pair;
      if (!before || after?.object.kind !== "table" || before.object === after.object) continue;
      pair.copiedColumns = copiedColumnsOf(before, after, newSteps);
      for (const [old, { name }] of pair.copiedColumns)
        if (!after.object.columns.byName.has(old)) pair.renamedColumns.set(old, name);
    }
  }

  /** Of an object that a schema defines or borrows, as it was at any moment. */
  of(side: "before" | "after", schema: Schema, object: SchemaObject | undefined): Pair | undefined {
    if (!object) return undefined;
    let pair = this.index[side].get(schema)?.get(object.origin.statement);
    for (const lender of schema.lenders) pair ??= this.of(side, lender, object);
    return pair;
  }

  /** What a name means in a schema, even if it is removed or no file defines it. */
  named(side: "before" | "after", schema: Schema, reference: Reference, object?: SchemaObject): Pair {
    const other = side === "after" ? "before" : "after";
    const twin = (side === "after" ? this.predecessors : this.successors).get(schema);
    const known =
      this.of(side, schema, schema.timeline.find(reference, END)) ??
      this.of(side, schema, object) ??
      (twin && this.of(other, twin, twin.timeline.find(reference, END)));
    if (known) return known;
    if (!this.outsiders.has(reference.key))
      this.outsiders.set(reference.key, { name: reference, renamedColumns: new Map() });
    return this.outsiders.get(reference.key)!;
  }

  presentNames(side: "before" | "after", schema: Schema): PresentNames {
    const pairOf = ({ reference, object }: Read): Pair => this.named(side, schema, reference, object);
    return {
      table: (read) => pairOf(read).name.key,
      column(read, column) {
        const { renamedColumns, copiedColumns, after } = pairOf(read);
        const copy = copiedColumns?.get(column);
        // A view may write something else into the copy.
        const isSame = copy && after!.schema.flow.feedersOf(after!.object).length === 0;
        return isSame ? copy.name : (side === "before" && renamedColumns.get(column)) || column;
      },
    };
  }

  private add(before: Owned | undefined, after: Owned | undefined): void {
    const pair: Pair = { name: (after ?? before)!.object.name, before, after, renamedColumns: new Map() };
    this.all.push(pair);
    for (const side of ["before", "after"] as const) {
      const owned = pair[side];
      if (!owned) continue;
      if (!this.index[side].has(owned.schema)) this.index[side].set(owned.schema, new Map());
      this.index[side].get(owned.schema)!.set(owned.object.origin.statement, pair);
    }
  }

  private noteSwappedTables(schemas: readonly Schema[], newSteps: ReadonlySet<Step>): void {
    for (const schema of schemas) {
      const moves = schema.steps.filter((step) => newSteps.has(step) && step.statement.kind === "rename");
      const seen = new Set<Pair>();
      for (const { before } of moves.flatMap(({ changes }) => changes)) {
        const pair = this.of("after", schema, before);
        if (!before || !pair?.before || seen.has(pair)) continue;
        seen.add(pair);
        // One that the change has made is a rebuilt copy, and its definition tells what differs.
        const isOld = !newSteps.has(schema.stepOf(before.origin.statement)!);
        if (isOld && before.kind === "table" && before.name.key !== pair.before.object.name.key)
          pair.swappedWith = before.name.display;
      }
    }
  }

  private noteRenamedColumns(schemas: readonly Schema[], newSteps: ReadonlySet<Step>): void {
    for (const schema of schemas) {
      for (const { action, before } of schema.steps.flatMap((step) => (newSteps.has(step) ? step.changes : []))) {
        const pair = action?.kind === "rename-column" ? this.of("after", schema, before) : undefined;
        if (action?.kind !== "rename-column" || !pair?.before) continue;
        const first = [...pair.renamedColumns].find(([, name]) => name === action.column.text)?.[0];
        if (first !== undefined) pair.renamedColumns.set(first, action.to.text);
        else if (
          pair.before.object.columns.byName.has(action.column.text) &&
          !pair.renamedColumns.has(action.column.text)
        )
          pair.renamedColumns.set(action.column.text, action.to.text);
      }
    }
    // Where another column has taken the old name, its readers get that one.
    for (const pair of this.all) {
      const { renamedColumns, before, after } = pair;
      const columns = after?.object.columns.byName;
      pair.swappedColumns = new Map(
        [...renamedColumns].flatMap(([old, name]) =>
          old !== name && columns?.has(name) && before!.object.columns.byName.has(name) ? [[name, old]] : [],
        ),
      );
      for (const [old, name] of renamedColumns)
        if (columns?.has(old) || !columns?.has(name)) renamedColumns.delete(old);
    }
  }
}

function matchSchemas(earlier: readonly Schema[], now: readonly Schema[]): Map<Schema, Schema> {
  const successors = new Map<Schema, Schema>();
  const left = new Set(now);
  const pathsOf = ({ plan }: Schema): string[] => plan.groups.flatMap(({ files }) => files.map(({ path }) => path));
  const namesOf = ({ objects }: Schema): string[] => objects.map(({ name }) => name.key);
  for (const marksOf of [({ plan }: Schema) => [plan.name], pathsOf, namesOf]) {
    for (const old of earlier.filter((each) => !successors.has(each))) {
      const marks = new Set(marksOf(old));
      const shares = Array.from(left, (schema) => ({
        schema,
        count: marksOf(schema).filter((each) => marks.has(each)).length,
      }));
      const [best] = shares.sort((a, b) => b.count - a.count);
      if (best?.count && left.delete(best.schema)) successors.set(old, best.schema);
    }
  }
  return successors;
}
