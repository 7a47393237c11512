import { discardsRows, forwardsInserts, replacesRows } from "../../dialect/engines";
import { columnsOf } from "../../features/graph/columns";
import { graphIndexOf } from "../../features/graph/graph-index";
import type { Query } from "../../features/graph/inputs";
import type { Schema } from "../../graph/analyze";
import { END } from "../../replay/timeline";
import { storageOf } from "../../schema/lookup";
import type { Read } from "../../resolve/model";
import { nameOrString, visit } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import { append } from "../../text/collections";
import { causesOf, describeColumns, destinationOf, type Impact, lastingColumns } from "./causes";
import { type Comparison, isUnderstood } from "./comparison";
import { tableOf } from "./definitions";
import type { ColumnChange } from "./model";
import { definitionOf, placeOf } from "./objects";
import type { Pair } from "./pairs";
import { regroups } from "./regrouping";
import { queryOf } from "./side";
import { type Term, usesIn } from "./terms";
import { code, codes } from "./words";

/** Each cause, and what it leads to in the views, dictionaries and tables below it. */
export class Cascade {
  readonly impacts: Impact[];
  private readonly causeCount: number;
  private readonly byNode = new Map<Pair, Impact[]>();
  private readonly seen = new Map<Pair, Set<string>>();

  constructor(private readonly comparison: Comparison) {
    this.impacts = causesOf(comparison);
    this.causeCount = this.impacts.length;
    const consumers = this.impacts.length > 0 ? this.consumers() : new Map<Pair, Pair[]>();
    for (const impact of this.impacts) {
      append(this.byNode, impact.node, impact);
      if (!impact.keepsMeaning) {
        this.followDefaults(impact);
        this.followKeys(impact);
      }
      for (const consumer of consumers.get(impact.node) ?? []) this.follow(impact, consumer);
    }
  }

  impactsOn(node: Pair): readonly Impact[] {
    return this.byNode.get(node)?.filter(({ keepsMeaning }) => !keepsMeaning) ?? [];
  }

  touches(node: Pair): boolean {
    return this.byNode.has(node);
  }

  /** The object that a query names, and the table that holds its rows. */
  nodesOf({ reference, object }: Read, schema: Schema): Pair[] {
    // A plain view's read is of the moment that it was created.
    const storage = storageOf(schema.timeline.find(reference, END), schema.timeline.lookupAt(END));
    const { pairs } = this.comparison;
    const named = pairs.named("after", schema, reference, object);
    return [...new Set([named, pairs.of("after", schema, storage) ?? named])];
  }

  /** Whether an impact can change what a query gets from one of its reads. */
  reaches({ arises, isFiner }: Impact, query: Query, read: Read): boolean {
    if (arises === "merges" && "source" in query && query.source === read) return false;
    return !isFiner || !regroups(query, read);
  }

  /** Of the tables that existed before, and store what they are given. */
  storedColumns(): ColumnChange[] {
    const { comparison } = this;
    const changes = new Map<string, ColumnChange>();
    this.impacts.forEach(({ node, columns, reason, by, keepsMeaning }, index) => {
      if (keepsMeaning) return;
      const family = tableOf(node.after?.object)?.engine.family;
      const isOutside = !node.before && !node.after;
      const isStored = family !== undefined && !discardsRows(family) && (by !== undefined || !forwardsInserts(family));
      if (!isOutside && (!node.before || !isStored)) return;
      const isCascaded = index >= this.causeCount;
      const author = by ?? node;
      const schema = comparison.nameOf((node.after ?? author.after ?? author.before)!.schema);
      const key = [schema, node.name.key, reason, !columns].join("\0");
      const all = columns ?? lastingColumns(node, [...(node.after?.object.columns.byName.keys() ?? [])]);
      changes.set(key, {
        schema,
        name: node.name.key,
        label: node.name.display,
        place: isCascaded ? comparison.now.lineOf(definitionOf(author.after!.object)) : placeOf(author, comparison),
        columns: [...new Set([...(changes.get(key)?.columns ?? []), ...all])],
        isOfRows: !columns,
        isCascaded,
        reason,
      });
    });
    return [...changes.values()];
  }

  private consumers(): Map<Pair, Pair[]> {
    const { pairs } = this.comparison;
    const consumers = new Map<Pair, Pair[]>();
    for (const pair of pairs.all) {
      if (!pair.after || !isUnderstood(pair.after)) continue;
      const { object, schema } = pair.after;
      const nodes =
        object.kind === "dictionary" && object.source
          ? [pairs.named("after", schema, object.source)]
          : (queryOf(pair.after)?.resolution.reads.flatMap((read) => this.nodesOf(read, schema)) ?? []);
      for (const node of new Set(nodes)) append(consumers, node, pair);
    }
    return consumers;
  }

  private follow(impact: Impact, consumer: Pair): void {
    const owned = consumer.after!;
    const query = queryOf(owned);
    const node = destinationOf("after", owned, this.comparison);
    const add = (columns: readonly string[] | undefined, from: readonly string[] | undefined, verb: string): void => {
      const reason = `${code(consumer.name.display)} ${verb} ${describeColumns(impact.node, from)}`;
      this.add(
        { node, columns, arises: "inserts", reason, by: consumer },
        `${consumer.name.key}\0${impact.node.name.key}`,
      );
    };
    if (!query) {
      const { statement } = owned.object.origin;
      const keys = statement.kind === "create-dictionary" ? namesIn(statement.primaryKey) : [];
      const changedKeys = impact.columns?.filter((name) => keys.includes(name));
      if (changedKeys?.length) return add(undefined, changedKeys, "has as its key");
      const shared = impact.columns?.filter((name) => owned.object.columns.byName.has(name));
      return add(shared, shared, "loads");
    }
    const { outputs, clauses } = this.comparison.meaningOf("after", query, owned.schema);
    const hitsIn = (terms: readonly Term[]): (string | undefined)[] => {
      const hits = usesIn(terms).filter(
        ({ read, column }) =>
          (impact.columns ? column !== undefined && impact.columns.includes(column) : column === undefined) &&
          this.nodesOf(read, owned.schema).includes(impact.node) &&
          this.reaches(impact, query, read),
      );
      return [...new Set(hits.map(({ column }) => column))];
    };
    const named = (hits: readonly (string | undefined)[]): string[] | undefined => impact.columns && (hits as string[]);
    for (const [name, each] of outputs) {
      const hits = hitsIn([each]);
      if (hits.length > 0) add(lastingColumns(node, [name]), named(hits), "computes it from");
    }
    for (const [name, terms] of clauses) {
      const hits = hitsIn(terms);
      if (hits.length > 0) return add(undefined, named(hits), impact.columns ? `has in its ${name}` : "reads");
    }
    // What `*` takes from a table that no file defines is not among the outputs.
    const isHandedOn = !query.resolution.query.complete && node.after?.object.kind !== "view";
    const handedOn = isHandedOn ? impact.columns?.filter((name) => !outputs.has(name)) : undefined;
    if (handedOn) add(lastingColumns(node, handedOn), handedOn, "may take it from");
  }

  /** To the columns whose DEFAULT, MATERIALIZED or ALIAS uses those of the impact. */
  private followDefaults({ node, columns = [], arises }: Impact): void {
    if (node.after?.object.kind !== "table") return;
    const { key } = node.name;
    const lineage = columnsOf(graphIndexOf(node.after.schema));
    for (const column of columns) {
      const users = lineage
        .usersIn(key, { node: key, column })
        .filter((name) => node.before?.object.columns.byName.has(name) ?? true);
      this.add({ node, columns: users, arises, reason: `it is computed from ${codes([column])}` }, column);
    }
  }

  /** To the rows, where a column decides which of them replace each other, or when they expire. */
  private followKeys({ node, columns = [] }: Impact): void {
    const table = tableOf(node.after?.object);
    if (!table) return;
    const { engine, sortingKey, partitionKey, ttl } = table;
    const ofMerges = replacesRows(engine.family)
      ? [...(sortingKey?.mentioned ?? []), ...partitionKey.mentioned, ...namesIn(engine.args)]
      : [];
    const ofExpiry = namesIn(
      ttl.flatMap(({ action, expr, where }) => (action === "delete" ? [expr, where ?? expr] : [])),
    );
    for (const column of columns.filter((name) => ofMerges.includes(name) || ofExpiry.includes(name))) {
      const reason = `${code(column)} decides which rows ${ofMerges.includes(column) ? "a merge keeps" : "expire"}`;
      this.add({ node, columns: undefined, arises: "merges", reason }, column);
    }
  }

  /** Once for each way to a column, so that a cycle ends. */
  private add(impact: Impact, way: string): void {
    const seen = this.seen.get(impact.node) ?? new Set();
    this.seen.set(impact.node, seen);
    const isNew = (column: string | undefined): boolean => seen.size < seen.add(`${way}\0${column ?? "\0"}`).size;
    const columns = impact.columns?.filter(isNew);
    if (columns ? columns.length > 0 : isNew(undefined)) this.impacts.push({ ...impact, columns });
  }
}

function namesIn(exprs: readonly Expr[]): string[] {
  const names: string[] = [];
  for (const root of exprs) visit(root, (expr) => void (expr.kind === "name" && names.push(nameOrString(expr)!)));
  return names;
}
