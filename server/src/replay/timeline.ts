import { append } from "../project/collections";
import type { Lookup } from "../schema/lookup";
import type { QualifiedName, Reference } from "../schema/names";
import type { SchemaObject, SqlFunction } from "../schema/objects";
import { flatMap, NONE } from "../text/lists";
import type { Change } from "./steps";

/** The moment after the last step, as a small integer. Any other moment is the index of the step that is about to run. */
export const END = 2 ** 30 - 1;

/** Finds an object that this schema never defines in a neighbouring one. */
export type Lender = (reference: Reference) => SchemaObject | undefined;

/** The changes to one name. */
interface History {
  readonly database: string;
  readonly changes: readonly Change[];
}

/** Every change to every name, so that the schema can be read as of any step without a copy of it. */
export class Timeline {
  readonly renames: Change[] = [];
  private readonly changesByKey = new Map<string, Change[]>();
  private readonly namesakes = new Map<string, History[]>();
  private readonly functions = new Map<string, { index: number; definition: SqlFunction | undefined }[]>();
  private readonly databaseCreations = new Map<string, number>();

  constructor(private readonly lender: Lender) {}

  record(change: Change): void {
    const { key, step } = change;
    const known = this.changesByKey.get(key);
    if (known) known.push(change);
    else {
      const changes = [change];
      const { database, object } = (change.after ?? change.before)!.name;
      this.changesByKey.set(key, changes);
      append(this.namesakes, object, { database, changes });
    }
    if (change.cause === "rename" && change.movedTo) this.renames.push(change);
    // Most steps change one name, and a first `push` would make room for 17.
    if (step.changes.length === 0) step.changes = [change];
    else step.changes.push(change);
  }

  recordFunction(name: string, index: number, definition: SqlFunction | undefined): void {
    append(this.functions, name, { index, definition });
  }

  recordDatabase(name: string, index: number): void {
    if (!this.databaseCreations.has(name)) this.databaseCreations.set(name, index);
  }

  changesOf(key: string): readonly Change[] {
    return this.changesByKey.get(key) ?? NONE;
  }

  /** The changes to every name that a reference may mean. */
  changesOfName(reference: Reference): Change[] {
    const changes = flatMap(this.namesakes.get(reference.object) ?? NONE, (history) => history.changes);
    const matching = changes.filter(
      ({ key, before, after }) => key === reference.key || this.mayMean(reference, (after ?? before)!),
    );
    return matching.sort((a, b) => a.step.index - b.step.index);
  }

  objectAt(key: string, moment: number): SchemaObject | undefined {
    const changes = this.changesByKey.get(key);
    return changes && objectAfter(changes, moment);
  }

  lastChanges(): Change[] {
    return [...this.changesByKey.values()].map((changes) => changes.at(-1)!);
  }

  objectsAt(moment: number): SchemaObject[] {
    const objects: SchemaObject[] = [];
    for (const changes of this.changesByKey.values()) {
      const object = objectAfter(changes, moment);
      if (object) objects.push(object);
    }
    return objects;
  }

  /**
   * The exact name first. Files spell one object both `t` and `db.t`, as the connection names the database,
   * so then the only object that a bare name, on either side, can mean.
   */
  findOwn(reference: Reference, moment: number): SchemaObject | undefined {
    const namesakes = this.namesakes.get(reference.object);
    if (!namesakes) return undefined;
    const exact = this.exactAmong(namesakes, reference, moment);
    if (exact) return exact;
    let found: SchemaObject | undefined;
    for (const { changes } of namesakes) {
      const candidate = objectAfter(changes, moment);
      if (!candidate || !this.mayMean(reference, candidate)) continue;
      if (found) return undefined;
      found = candidate;
    }
    return found;
  }

  findExact(name: QualifiedName, moment: number): SchemaObject | undefined {
    const namesakes = this.namesakes.get(name.object);
    return namesakes && this.exactAmong(namesakes, name, moment);
  }

  find(reference: Reference, moment: number): SchemaObject | undefined {
    return this.findOwn(reference, moment) ?? this.lender(reference);
  }

  lookupAt(moment: number): Lookup {
    return new Moment(this, moment);
  }

  functionAt(name: string, moment: number): SqlFunction | undefined {
    return this.functions.get(name)?.findLast(({ index }) => index < moment)?.definition;
  }

  /** A bare name is a quicker key than a qualified one, and most stand for one object. */
  private exactAmong(namesakes: readonly History[], name: QualifiedName, moment: number): SchemaObject | undefined {
    const first = namesakes[0]!;
    return first.database === name.database ? objectAfter(first.changes, moment) : this.objectAt(name.key, moment);
  }

  private mayMean(reference: Reference, { name }: SchemaObject): boolean {
    if (!reference.hasDatabase) return true;
    if (name.hasDatabase) return false;
    // An object cannot be in a database that was created after it.
    const created = this.databaseCreations.get(reference.database);
    return created === undefined || created < this.changesOf(name.key)[0]!.step.index;
  }
}

class Moment implements Lookup {
  constructor(
    private readonly timeline: Timeline,
    private readonly moment: number,
  ) {}

  object(reference: Reference): SchemaObject | undefined {
    return this.timeline.find(reference, this.moment);
  }

  function(name: string): SqlFunction | undefined {
    return this.timeline.functionAt(name, this.moment);
  }
}

function objectAfter(changes: readonly Change[], moment: number): SchemaObject | undefined {
  for (let index = changes.length - 1; index >= 0; index--) {
    if (changes[index]!.step.index < moment) return changes[index]!.after;
  }
  return undefined;
}
