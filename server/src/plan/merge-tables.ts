import type { Schema } from "../graph/analyze";
import { END } from "../replay/timeline";
import { matcherOf } from "../resolve/outputs";
import { named } from "../schema/names";
import type { SchemaObject } from "../schema/objects";
import { textOf } from "../sql/draft";
import { Refusal } from "../sql/refusal";
import { nameOrString } from "../syntax/nodes";
import type { Expr } from "../syntax/query-tree";
import { code } from "../text/wording";
import { helperNamesOf } from "./names";
import { mentions, viewQueryOf } from "./readers";

/** A Merge table would add up a table and its copies, while a migration runs and for as long as the former one stays. */
export function requireUnmergedHelpers(objects: readonly SchemaObject[], schema: Schema): void {
  for (const object of objects)
    for (const helper of helperNamesOf(object)) {
      const reader = mergeReaderOf(object.name.database, helper, schema);
      if (reader)
        throw new Refusal(
          `${named(reader)} reads tables by a pattern that may match ${code(helper)}, which the migration has to create, so it would give rows twice. Narrow its pattern first, as by ending it with ${code("$")}.`,
        );
    }
}

/** A Merge table, or a view that calls `merge`, which may read a table of this name. */
export function mergeReaderOf(database: string, name: string, schema: Schema): SchemaObject | undefined {
  return readersOf(schema).find(({ patterns }) => patterns.some((args) => mayMerge(args, database, name)))?.object;
}

/** Whether the arguments of a Merge table or of `merge` may match a table. */
export function mayMerge(args: readonly Expr[], database: string, name: string): boolean {
  const [own, pattern] = [args.at(-2), args.at(-1)].map(nameOrString);
  const isElsewhere = own !== undefined && /^\w+$/.test(own) && own !== database && database !== "default";
  return !isElsewhere && ((pattern === undefined ? undefined : matcherOf(pattern)?.(name)) ?? true);
}

interface MergeReader {
  readonly object: SchemaObject;
  readonly patterns: readonly (readonly Expr[])[];
}

/** A plan asks for each helper of each view. */
const readersBySchema = new WeakMap<Schema, readonly MergeReader[]>();

function readersOf(schema: Schema): readonly MergeReader[] {
  let readers = readersBySchema.get(schema);
  if (!readers) {
    const all = schema.objects.map((object) => ({ object, patterns: patternsOf(object, schema) }));
    readersBySchema.set(schema, (readers = all.filter(({ patterns }) => patterns.length > 0)));
  }
  return readers;
}

function patternsOf(object: SchemaObject, schema: Schema): (readonly Expr[])[] {
  if (object.kind === "table") return object.engine.name === "Merge" ? [object.engine.args] : [];
  if (object.kind !== "view" && object.kind !== "materialized-view") return [];
  // Resolving each view would slow the editor's offers.
  if (!mentions(textOf(object.kind === "view" ? object.origin : object.queryOrigin, object.query), "merge")) return [];
  return (viewQueryOf(object, schema, END)?.resolution.selects ?? [])
    .flatMap(({ relations }) => relations)
    .flatMap(({ item: { source } }) => (source.kind === "call" && source.name === "merge" ? [source.args] : []));
}
