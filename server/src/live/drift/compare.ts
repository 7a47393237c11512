import type { ViewModel } from "../../graph/model";
import { isHelper } from "../../plan/names";
import type { SourceFile } from "../../project/plan";
import type { SchemaObject } from "../../schema/objects";
import { append } from "../../text/collections";
import type { Binding } from "../binding";
import type { Cluster } from "../cluster";
import { keyOfId } from "../names";
import type { Difference, Facet } from "./facet";
import { type Comparison, facetsOf } from "./facets";
import { KINDS } from "./wording";

/** How one object differs between the files and the server. `wording.ts` puts it into words. */
export type Drift = {
  /** The object of the files that it is reported on. */
  readonly object: SchemaObject;
  readonly schema: string;
  /** What differs, by its name on the server. */
  readonly name: string;
  diff(): Diff;
} & (
  | { readonly kind: "missing"; readonly onServer?: undefined }
  | { readonly kind: "changed"; readonly onServer: SchemaObject; readonly differences: readonly Difference[] }
  /** A view that only the server has, and what it has to do with `object`. */
  | { readonly kind: "stray"; readonly onServer: SchemaObject; readonly relation: Relation }
);

type Relation = "triggered" | "reads" | "writes";

/** Both sides in one layout, and with the same text wherever they mean the same. */
export interface Diff {
  readonly name: string;
  readonly inFiles: string;
  readonly onServer: string;
}

export type FileAt = (path: string) => SourceFile | undefined;

/** The objects of one schema that the server lacks, or has in another form. */
export function driftOf(binding: Binding, cluster: Cluster, fileAt: FileAt): Drift[] {
  const sides: Comparison = {
    files: binding.schema,
    server: cluster.schema.model,
    hasPlaceholders: binding.schema.steps.some(({ statement }) => statement.holes.length > 0),
    textAt: ({ path, start, end }) =>
      (cluster.schema.files.get(path) ?? fileAt(path))?.text.slice(start, end).replace(/\s+/g, " ") ?? "",
    isAnother(inFiles, onServer) {
      const twin = inFiles && binding.schema.owns(inFiles) ? binding.twinOf(inFiles) : undefined;
      return twin !== undefined && onServer !== undefined && twin !== onServer;
    },
  };
  const schema = binding.schema.plan.name;
  return binding.objects.flatMap((object): Drift | [] => {
    if (!isCompared(object, binding, cluster)) return [];
    const name = keyOfId(binding.idOf(object.name));
    const twin = binding.twinOf(object);
    if (!twin) {
      const diff = (): Diff => ({ name, inFiles: createTextOf(object), onServer: "" });
      return { kind: "missing", object, schema, name, diff };
    }
    const facets = facetsOf(object, twin, sides);
    const differences = facets.flatMap(({ difference }) => difference ?? []);
    if (differences.length === 0) return [];
    return {
      kind: "changed",
      object,
      schema,
      name,
      onServer: twin,
      differences,
      diff: () => diffOf(name, object, facets),
    };
  });
}

export function isCompared(object: SchemaObject, binding: Binding, { absent }: Cluster): boolean {
  // dbt writes the DDL of its models, under names and into databases that the files do not show.
  if (binding.schema.stepOf(object.origin.statement)?.group.role === "model") return false;
  // What a migration of chmv's leaves behind is there to be dropped.
  if (isHelper(object)) return false;
  const twin = binding.twinOf(object);
  if (!twin) return absent.has(keyOfId(binding.idOf(object.name)));
  return [object, twin].every(({ kind, origin }) => kind !== "opaque" && !origin.statement.broken);
}

/** The server's views that no file knows, each on the table of the files that it reads or writes. */
export function strayViews(views: readonly ViewModel[], homeOf: (onServer: SchemaObject) => Home | undefined): Drift[] {
  const byTable = new Map<SchemaObject, { view: ViewModel; relation: Relation }[]>();
  for (const view of views) {
    if (homeOf(view.view)) continue;
    const source = view.source?.object ?? view.resolution.reads.find(({ object }) => object && homeOf(object))?.object;
    if (source && homeOf(source))
      append(byTable, source, { view, relation: view.isIncremental ? "triggered" : "reads" });
    else if (view.view.to && view.target && homeOf(view.target))
      append(byTable, view.target, { view, relation: "writes" });
  }
  return [...byTable].flatMap(([table, strays]) => {
    const { object, binding } = homeOf(table)!;
    if (!knowsAllItsViews(binding)) return [];
    return strays.map(({ view: { view }, relation }): Drift => {
      const name = view.name.key;
      const diff = (): Diff => ({ name, inFiles: "", onServer: createTextOf(view) });
      return { kind: "stray", object, schema: binding.schema.plan.name, name, onServer: view, relation, diff };
    });
  });
}

/** The definition in the files of an object of the server. */
export interface Home {
  readonly object: SchemaObject;
  readonly binding: Binding;
}

function knowsAllItsViews({ schema }: Binding): boolean {
  const hasUnnamedView = schema.objects.some(({ kind, name }) => kind !== "table" && name.templated);
  return !hasUnnamedView && schema.plan.groups.every(({ role }) => role !== "model");
}

function diffOf(name: string, { kind }: SchemaObject, facets: readonly Facet[]): Diff {
  const textOf = (lineOf: (facet: Facet) => string): string =>
    `${[`${KINDS[kind].toUpperCase()} ${name}`, ...facets.map(lineOf).filter(Boolean)].join("\n")}\n`;
  return {
    name,
    inFiles: textOf(({ inFiles }) => inFiles),
    onServer: textOf((facet) => (facet.difference ? facet.onServer : facet.inFiles)),
  };
}

function createTextOf({ origin: { file, statement } }: SchemaObject): string {
  return `${file.text.slice(statement.start, statement.end).replace(/\r\n?/g, "\n")}\n`;
}
