import type { Query } from "../../features/graph/inputs";
import type { Schema } from "../../graph/analyze";
import { END } from "../../replay/timeline";
import { type Column, type SchemaObject } from "../../schema/objects";
import type { Read } from "../../resolve/model";
import { append } from "../../text/collections";
import type { Cascade } from "./cascade";
import { describeColumns, type Impact } from "./causes";
import { type Comparison, isUnderstood } from "./comparison";
import type { AffectedReader, ObjectChange } from "./model";
import { definitionOf, kindOf } from "./objects";
import type { Pair } from "./pairs";
import { queryOf } from "./side";
import { type StoredChange, storedChangeOf } from "./stored-values";
import { usesIn } from "./terms";
import { code } from "./words";

/** The views, dictionaries and queries of every schema that get something else, though they are not new themselves. */
export function affectedReaders(
  comparison: Comparison,
  changes: ReadonlyMap<Pair, ObjectChange>,
  cascade: Cascade,
): AffectedReader[] {
  if (changes.size === 0 && cascade.impacts.length === 0) return [];
  const { pairs, now } = comparison;
  const readers: AffectedReader[] = [];
  const judge = new Judge(comparison, changes, cascade);
  for (const pair of pairs.all) {
    const { before, after, name } = pair;
    if (!before || !after || !isUnderstood(after)) continue;
    const { object, schema } = after;
    const query = queryOf(after);
    const reasons = query ? judge.ofQuery(query, schema, changes.has(pair)) : judge.ofCopy(pair);
    if (reasons.length === 0) continue;
    const place = now.lineOf(definitionOf(object));
    readers.push({
      schema: schema.plan.name,
      name: name.key,
      label: name.display,
      kind: kindOf(object),
      place,
      reasons,
    });
  }
  for (const schema of now.snapshot.schemas) {
    // A migration's own queries run once, and are over.
    for (const query of schema.queries.filter(
      ({ lifetime, step }) => lifetime === "step" && step.group.role !== "migration",
    )) {
      const reasons = judge.ofQuery(query, schema, comparison.steps.added.has(query.step));
      if (reasons.length === 0) continue;
      const place = now.lineOf({ path: query.step.file.path, start: query.step.statement.start });
      const kind = query.purpose === "select" ? "query" : query.purpose === "insert" ? "insert" : "table";
      readers.push({ schema: schema.plan.name, name: undefined, label: undefined, kind, place, reasons });
    }
  }
  return readers;
}

class Judge {
  private readonly stored = new Map<Pair, StoredChange | undefined>();

  constructor(
    private readonly comparison: Comparison,
    private readonly changes: ReadonlyMap<Pair, ObjectChange>,
    private readonly cascade: Cascade,
  ) {}

  /** One that `isEdited` in this change is named only for what its author may not have seen. */
  ofQuery(query: Query, schema: Schema, isEdited: boolean): string[] {
    const { resolution } = query;
    const isTouched = (node: Pair): boolean => this.changes.has(node) || this.cascade.touches(node);
    const reads = resolution.reads.filter((read) => this.cascade.nodesOf(read, schema).some(isTouched));
    if (reads.length === 0) return [];
    const { outputs, clauses } = this.comparison.meaningOf("after", query, schema);
    const used = new Map<Read, string[]>();
    for (const { read, column } of usesIn([...outputs.values(), ...[...clauses.values()].flat()]))
      if (column !== undefined) append(used, read, column);
    const reasons = reads.flatMap((read) => {
      const missing = resolution.unknownColumns.filter(({ relations }) => relations.some((each) => each.read === read));
      const hasStar = resolution.selects.some(
        ({ node, relations }) =>
          relations.some((each) => each.read === read) && node.items.some(({ kind }) => kind === "star"),
      );
      const isTrigger = "source" in query && query.source === read;
      return this.cascade.nodesOf(read, schema).flatMap((node) => {
        // A plain view is resolved against the schema that it met, which may have had more.
        const names = [...missing.map(({ name }) => name), ...(used.get(read) ?? [])];
        const reaching = this.cascade.impactsOn(node).filter((impact) => this.cascade.reaches(impact, query, read));
        const readable = (used.get(read) ?? []).filter(
          (name) => node.after?.object.columns.byName.get(name)?.default?.kind !== "ephemeral",
        );
        const ofMeaning = describeImpacts(node, reaching, readable);
        const broken = this.ofAbsence(node, schema.timeline.find(read.reference, END), names);
        const ofValues = isTrigger || ofMeaning.length > 0 ? [] : this.ofValues(node, used.get(read) ?? []);
        return isEdited
          ? [...broken, ...ofMeaning]
          : [
              ...broken,
              ...ofMeaning,
              ...ofValues,
              ...this.ofShape(node, used.get(read) ?? [], hasStar && query.lifetime === "step", isTrigger),
            ];
      });
    });
    return [...new Set(reasons)];
  }

  /** A dictionary, or a Distributed or Buffer table, has its own copy of another table's columns. */
  ofCopy({ after }: Pair): string[] {
    const { object, schema } = after!;
    const reference =
      object.kind === "dictionary" ? object.source : object.kind === "table" ? object.behind : undefined;
    if (!reference) return [];
    const node = this.comparison.pairs.named("after", schema, reference);
    const columns = [...object.columns.byName.keys()];
    const absent = this.ofAbsence(node, schema.timeline.find(reference, END), columns);
    if (object.kind === "table") return absent;
    return [
      ...absent,
      ...describeImpacts(node, this.cascade.impactsOn(node), columns),
      ...this.ofValues(node, columns),
      ...this.ofShape(node, columns, false, false),
    ];
  }

  private ofValues(node: Pair, used: readonly string[]): string[] {
    if (!this.stored.has(node)) this.stored.set(node, storedChangeOf(node, this.comparison));
    const { columns = [], rowsLeft = "all" } = this.stored.get(node) ?? {};
    const name = code(node.name.display);
    if (rowsLeft === "none") return [`reads ${name}, which is left empty`];
    const hit = columns.filter((column) => used.includes(column));
    return [
      ...(rowsLeft === "some" ? [`reads ${name}, which keeps only the rows that are copied`] : []),
      ...(hit.length > 0 ? [`reads ${describeColumns(node, hit)}, whose stored values are replaced`] : []),
    ];
  }

  private ofAbsence(node: Pair, object: SchemaObject | undefined, wanted: readonly string[]): string[] {
    if (!this.changes.has(node) || !node.before) return [];
    const earlierName = code(node.before.object.name.display);
    if (!object)
      return [`reads ${earlierName}, which is ${node.after ? `renamed to ${code(node.name.display)}` : "removed"}`];
    const [before, after] = [node.before.object.columns, node.after?.object.columns];
    const gone = wanted
      .map((name) => (before.byName.has(name) ? name : name.split(".").at(-1)!))
      .filter(
        (name) => after?.open === false && !isReadable(after.byName.get(name)) && isReadable(before.byName.get(name)),
      );
    return gone.length > 0
      ? [`reads ${describeColumns(node, [...new Set(gone)])}, which ${gone.length > 1 ? "are" : "is"} gone`]
      : [];
  }

  private ofShape(node: Pair, used: readonly string[], hasStar: boolean, isTrigger: boolean): string[] {
    const difference = this.changes.has(node) ? this.comparison.definitionDifferenceOf(node) : undefined;
    if (!difference) return [];
    const { retyped, expiring } = difference;
    const hasOtherTtl = expiring.some((name) => name === undefined || used.includes(name));
    const widened = [...retyped].flatMap(([name, { keepsValues }]) => (keepsValues && used.includes(name) ? name : []));
    const [old, fresh] = [node.before!, node.after!].map(({ object }) => [...object.columns.byName.keys()].join("\0"));
    const hasOtherColumns = old !== fresh;
    return [
      widened.length > 0 && `reads ${describeColumns(node, widened)}, whose type changes`,
      hasStar && hasOtherColumns && `selects ${code("*")} from ${code(node.name.display)}, whose columns change`,
      hasOtherTtl && !isTrigger && `reads ${code(node.name.display)}, whose TTL changes`,
    ].filter((reason) => reason !== false);
  }
}

function describeImpacts(node: Pair, impacts: readonly Impact[], used: readonly string[]): string[] {
  const columns = [
    ...new Set(impacts.flatMap((impact) => impact.columns?.filter((name) => used.includes(name)) ?? [])),
  ];
  return [
    impacts.some((impact) => !impact.columns) && `reads ${code(node.name.display)}, whose rows change`,
    columns.length > 0 && `reads ${describeColumns(node, columns)}, whose meaning changes`,
  ].filter((reason) => reason !== false);
}

function isReadable(column: Column | undefined): boolean {
  return column !== undefined && column.default?.kind !== "ephemeral";
}
