import type { ViewModel } from "../../graph/model";
import type { SourceFile } from "../../project/plan";
import { named } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import { append } from "../../text/collections";
import { code } from "../../text/wording";
import type { Binding } from "../binding";
import type { Cluster } from "../cluster";
import { keyOfId } from "../names";
import type { Facet } from "./facet";
import { type Comparison, facetsOf, KINDS } from "./facets";

/** One difference between the files and the server. */
export interface Drift {
  /** The object of the files that it is reported on. */
  readonly object: SchemaObject;
  readonly schema: string;
  readonly onServer: SchemaObject | undefined;
  readonly message: string;
  diff(): Diff;
}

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
    textAt: ({ path, start, end }) =>
      (cluster.schema.files.get(path) ?? fileAt(path))?.text.slice(start, end).replace(/\s+/g, " ") ?? "",
    isAnother(inFiles, onServer) {
      const twin = inFiles && binding.schema.owns(inFiles) ? binding.twinOf(inFiles) : undefined;
      return twin !== undefined && onServer !== undefined && twin !== onServer;
    },
  };
  const schema = binding.schema.plan.name;
  return binding.objects.flatMap((object): Drift | [] => {
    // dbt writes the DDL of its models, under names and into databases that the files do not show.
    if (binding.schema.stepOf(object.origin.statement)?.group.role === "model") return [];
    const name = keyOfId(binding.idOf(object.name));
    const twin = binding.twinOf(object);
    if (!twin) {
      if (!cluster.absent.has(name)) return [];
      const effect = object.kind === "materialized-view" ? ", so nothing is written by it" : "";
      const message = `The server has no ${KINDS[object.kind]} ${code(name)}${effect}. It was never created, or was dropped or detached.`;
      const diff = (): Diff => ({ name, inFiles: createTextOf(object), onServer: "" });
      return { object, schema, onServer: undefined, message, diff };
    }
    const facets = facetsOf(object, twin, sides);
    const differences = facets.flatMap(({ difference }) => difference ?? []);
    if (differences.length === 0) return [];
    const shown = differences.length > 5 ? [...differences.slice(0, 4), `${differences.length - 4} more`] : differences;
    const message = `On the server, ${code(name)} differs from the files: ${shown.join("; ")}.`;
    return { object, schema, onServer: twin, message, diff: () => diffOf(name, object, facets) };
  });
}

/** The server's views that no file knows, each on the table of the files that it reads or writes. */
export function strayViews(views: readonly ViewModel[], homeOf: (onServer: SchemaObject) => Home | undefined): Drift[] {
  const byTable = new Map<SchemaObject, { view: ViewModel; verb: string }[]>();
  for (const view of views) {
    if (homeOf(view.view)) continue;
    const source = view.source?.object ?? view.resolution.reads.find(({ object }) => object && homeOf(object))?.object;
    if (source && homeOf(source)) append(byTable, source, { view, verb: "reads" });
    else if (view.view.to && view.target && homeOf(view.target)) append(byTable, view.target, { view, verb: "writes" });
  }
  return [...byTable].flatMap(([table, strays]) => {
    const { object, binding } = homeOf(table)!;
    if (!knowsAllItsViews(binding)) return [];
    return strays.map(({ view: { view, isIncremental }, verb }): Drift => {
      const effect = verb === "reads" && isIncremental ? "runs on every insert into" : verb;
      return {
        object,
        schema: binding.schema.plan.name,
        onServer: view,
        message: `On the server, the view ${named(view)} ${effect} ${named(object)}, but the files do not have it.`,
        diff: () => ({ name: view.name.key, inFiles: "", onServer: createTextOf(view) }),
      };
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
