import type { Schema } from "../graph/analyze";
import type { QualifiedName } from "../schema/names";
import type { SchemaObject } from "../schema/objects";
import { groupBy } from "../text/collections";
import type { Cluster } from "./cluster";
import { keyOfId, type ObjectId } from "./names";

type Server = Pick<Cluster, "schema" | "scope" | "server">;

/** Which of the server's objects a workspace schema's names mean. Files often leave the database to the connection. */
export class Binding {
  /** The objects that the files leave behind, and whose names are known. */
  readonly objects: readonly SchemaObject[];
  private readonly databases = new Map<string, string>();

  constructor(
    readonly schema: Schema,
    private readonly cluster: Server,
  ) {
    this.objects = schema.objects.filter((object) => schema.owns(object) && isLasting(object));
    const unplaced = this.objects.map(({ name }) => name).filter(({ hasDatabase }) => !hasDatabase);
    for (const [written, names] of groupBy(unplaced, ({ database }) => database)) {
      this.databases.set(written, chooseDatabase(written, names, cluster));
    }
  }

  idOf({ database, object, hasDatabase }: QualifiedName): ObjectId {
    return { database: hasDatabase ? database : (this.databases.get(database) ?? database), object };
  }

  twinOf({ name }: SchemaObject): SchemaObject | undefined {
    return this.cluster.schema.objectAt(keyOfId(this.idOf(name)));
  }
}

/** One for each schema in scope that defines anything. */
export function bind(schemas: readonly Schema[], cluster: Server): Binding[] {
  return schemas
    .filter(({ plan }) => cluster.scope.schemas?.includes(plan.name) ?? true)
    .map((schema) => new Binding(schema, cluster))
    .filter(({ objects }) => objects.length > 0);
}

function isLasting({ name, origin: { statement } }: SchemaObject): boolean {
  return !name.templated && !("temporary" in statement && statement.temporary);
}

function chooseDatabase(written: string, names: readonly QualifiedName[], { schema, scope, server }: Server): string {
  const countIn = (database: string): number =>
    names.filter(({ object }) => schema.objectAt(keyOfId({ database, object }))).length;
  // USE or chmv.json gave this one, and it is neither the default nor a placeholder.
  const isNamed = written !== "default" && /^[\p{L}\p{N}_-]+$/u.test(written);
  if (isNamed && countIn(written) > 0) return written;
  if (scope.database !== undefined) return scope.database;
  if (isNamed) return written;
  const candidates = new Set([server.currentDatabase, ...schema.model.objects.map(({ name }) => name.database)]);
  const [best] = Array.from(candidates, (database) => ({ database, count: countIn(database) }))
    .filter(({ database, count }) => database === server.currentDatabase || count * 2 >= names.length)
    .sort((a, b) => b.count - a.count);
  return best!.database;
}
