import { nameOfOutput } from "../../features/graph/outputs";
import type { Query } from "../../features/graph/inputs";
import type { Schema } from "../../graph/analyze";
import { compareText } from "../../project/paths";
import type { SourceFile } from "../../project/plan";
import type { ColumnValue, Read, Relation, ResolvedQuery, ResolvedSelect, Value } from "../../resolve/model";
import { matcherOf } from "../../resolve/outputs";
import { columnValue } from "../../resolve/values";
import { conjunctsOf } from "../../resolve/walk";
import { nameOrString, tupleItems } from "../../syntax/nodes";
import type { Call, Expr, Name, Star, TableItem } from "../../syntax/query-tree";
import { partition } from "../../text/collections";
import { contains, type Span } from "../../text/span";
import { spellingOf, type Term, term, termOfNode, wordsBeside } from "./terms";
import { tokensIn } from "./words";

/** What a table and its columns are called after the change, so that a query that follows a rename means the same. */
export interface PresentNames {
  table(read: Read): string;
  column(read: Read, column: string): string;
}

/** Settings that are known to change what a query gives. */
const OF_RESULTS =
  /_nulls$|null_in$|null_for_empty$|overflow_mode$|^(?:final|limit|offset|session_timezone|join_default_strictness|count_distinct_implementation|additional_\w+_filters?|prefer_column_name_to_alias)$/;

/** The clause that has the other settings of the outermost SELECT. */
export const OTHER_SETTINGS = "other settings";

/** What a query computes, with aliases, CTEs and functions written out. */
export class Meaning {
  readonly file: SourceFile;
  readonly outputs: ReadonlyMap<string, Term>;
  /** What decides which rows there are, by clause. The order within one does not matter. */
  readonly clauses: ReadonlyMap<string, readonly Term[]>;
  private readonly known = new Map<object, Term>();
  private readonly values: ReadonlyMap<Span, Value>;
  private readonly labels = new Map<TableItem, string>();

  constructor(
    private readonly query: Query,
    private readonly schema: Schema,
    private readonly names: PresentNames,
  ) {
    const { resolution, step } = query;
    this.file = step.file;
    this.values = new Map(resolution.uses.map(({ node, value }) => [node, value]));
    for (const { relations } of resolution.selects) this.label(relations);
    const outputs = this.outputsOf(resolution.query);
    this.outputs = new Map(resolution.query.outputs.map((each, index) => [nameOfOutput(each, query), outputs[index]!]));
    const clauses = this.clausesOf(resolution.query, true);
    const holes = step.statement.holes.filter(({ start }) => start > resolution.query.node.start);
    clauses.set("placeholder", [...(clauses.get("placeholder") ?? []), ...holes.map(this.ofNode)]);
    this.clauses = clauses;
  }

  /** The first table needs no label: if it is another, FROM says so once, and not each column. */
  private label(relations: readonly Relation[]): void {
    const sources = relations.map(({ read, query }) => (read ? this.names.table(read) : query));
    sources.forEach((source, index) => {
      const repeats = sources.slice(0, index).filter((each) => each === source).length;
      this.labels.set(
        relations[index]!.item,
        `${index > 0 && typeof source === "string" ? source : ""}${repeats || ""}`,
      );
    });
  }

  private outputsOf({ outputs, branches }: ResolvedQuery): Term[] {
    return outputs.map((_, index) => this.ofBranches(branches.flatMap((each) => each.outputs[index]?.value ?? [])));
  }

  private ofBranches(values: readonly Value[]): Term {
    return values.length === 1 ? this.ofValue(values[0]!) : term("union", values.map(this.ofValue), values[0]?.node);
  }

  private clausesOf(query: ResolvedQuery, isOutermost: boolean): Map<string, readonly Term[]> {
    const { node, branches, complete } = query;
    const [first, ...others] = branches;
    const clauses = first ? this.clausesOfSelect(first, isOutermost) : new Map<string, readonly Term[]>();
    if (node.kind === "set-operation") {
      const compared = node.operators.every(({ name, all }) => name === "UNION" && all) ? [] : this.outputsOf(query);
      const rows = others.map((each) => term("select", joined(this.clausesOfSelect(each, isOutermost)), each.node));
      clauses.set("UNION", [term("union", [...node.operators.map(this.ofNode), ...rows, ...compared], node)]);
    }
    // With outputs that are not known, only the text can tell.
    const hidden = !first ? [node] : complete ? [] : first.node.items.filter(isOpenEnded);
    clauses.set(
      "placeholder",
      hidden.map((each) => term(spellingOf(each, this.file), [], each)),
    );
    return clauses;
  }

  private clausesOfSelect(select: ResolvedSelect, isOutermost: boolean): Map<string, readonly Term[]> {
    const { node, relations, groupKeys, calls } = select;
    const { groupBy, orderBy, limit, limitBy } = node;
    const present = (...nodes: (Span | undefined)[]): Term[] =>
      nodes.flatMap((each) => (each ? this.ofNode(each) : []));
    const keys = groupKeys.map((key) => {
      const output = select.outputs.find(({ value }) => this.ofValue(value).id === this.ofValue(key).id);
      return { ...this.ofValue(key), span: output?.item.kind === "aliased" ? output.item.alias : key.node };
    });
    const modifiers = groupBy ? wordsBeside(groupBy.items, groupBy, this.file).filter(isGroupingWord) : [];
    const grouping = groupBy?.modifier === "sets" ? present(groupBy) : modifiers.map((each) => term(each, [], groupBy));
    const { statement } = this.query.step;
    // A table sorts what it is given, but a plain view hands its order on.
    const isPlainView = statement.kind === "create-view" && statement.flavor === "plain";
    const isOrdered = orderBy && (limit || limitBy || !isOutermost || isPlainView);
    const order = isOrdered ? [...select.orderBy.map(this.ofValue), ...orderBy.directions.map(this.ofNode)] : [];
    const arrays = node.from.flatMap((item) => (item.kind === "array-join" ? item : []));
    const outputs = node.distinct ? select.outputs.map(({ value }) => this.ofValue(value)) : [];
    const [ofResults, others] = partition(node.settings, ({ name }) => !isOutermost || OF_RESULTS.test(name.text));
    return new Map([
      ["FROM", relations.slice(0, 1).map((relation) => this.ofRelation(relation))],
      ["JOIN", relations.slice(1).map((relation) => this.ofRelation(relation))],
      ["ARRAY JOIN", present(...arrays, ...calls.flatMap((call) => (isArrayJoin(call.node) ? call.node : [])))],
      ["WHERE", conjunctsOf(select.filters).map(this.ofValue)],
      ["GROUP BY", keys],
      ["grouping", select.aggregates && keys.length === 0 ? [term("one row"), ...grouping] : grouping],
      ["HAVING", conjunctsOf(select.having ? [select.having] : []).map(this.ofValue)],
      ["QUALIFY", present(node.qualify?.expr)],
      ["DISTINCT", outputs],
      ["ORDER BY", isOrdered ? [term("order", order, orderBy)] : []],
      ["LIMIT", present(limitBy, limit)],
      ["SETTINGS", present(...ofResults)],
      [OTHER_SETTINGS, present(...others)],
    ]);
  }

  private ofRelation({ item, read, query }: Relation): Term {
    const { source, final, sample, join } = item;
    const written = source.kind === "table" ? source.name : source;
    const rows = read
      ? term(`table ${this.names.table(read)}`, [], written, { read })
      : query
        ? term("rows", joined(this.clausesOf(query, false)), written)
        : this.ofNode(written);
    const kind = join ? [join.side, join.strictness ?? "all", join.natural] : [];
    const parts = [final, sample, join?.on, ...(join?.using ?? [])].flatMap((each) => (each ? this.ofNode(each) : []));
    const span = { start: join?.start ?? item.start, end: join?.conditionEnd ?? item.end };
    return term(`relation ${kind.join()}`, [rows, ...parts], span);
  }

  private readonly ofValue = (value: Value): Term =>
    this.once(value, () => {
      const { node } = value;
      if (value.kind === "column") return this.ofColumn(value);
      if (value.kind === "subquery") return this.ofSubquery(value.query, node);
      const isImplied = node.kind === "name" || node.kind === "star";
      if (value.kind === "call" && (isImplied || (value.name === "arrayJoin" && !isArrayJoin(node)))) {
        const written = value.name === "arrayJoin" ? "" : spellingOf(node, this.file);
        return term(`${value.name} ${written}`, value.args.map(this.ofValue), node);
      }
      return node.kind === "name" ? this.ofBareName(node) : this.ofNode(node);
    });

  private ofSubquery(query: ResolvedQuery, node: Span): Term {
    return term("subquery", [...this.outputsOf(query), ...joined(this.clausesOf(query, false))], node);
  }

  private ofColumn({ node, relation: { item, read }, column: { name, outputs } }: ColumnValue): Term {
    const label = this.labels.get(item) ?? "";
    if (!outputs) {
      const head = `column ${label}.${read ? this.names.column(read, name) : name}`;
      return term(head, [], node.kind === "star" ? undefined : node, read && { read, column: name });
    }
    const inner = this.ofBranches(outputs.map(({ value }) => value));
    return label ? term(`of ${label}`, [inner], node) : inner;
  }

  /** A name that the resolution has no column for: a table after IN, a key of USING or of a window, or a mistake. */
  private ofBareName(node: Name): Term {
    const { reads, selects } = this.query.resolution;
    const name = nameOrString(node)!;
    const read = reads.find(({ reference }) => contains(node, reference.span));
    if (read) {
      const columns = read.via === "in" ? [...(read.object?.columns.byName.keys() ?? [])] : [];
      return term(`table ${this.names.table(read)}`, this.usesOf(read, columns), node, { read });
    }
    const relations = selects.flatMap((select) => (contains(select.node, node) ? select.relations : []));
    const holders = relations.filter(({ columns }) => columns.has(name));
    const values = holders.map((relation) => ({ node, relation, column: relation.columns.get(name)! }) as ColumnValue);
    if (values.length === 0) return term(`column .${name}`, [], node);
    return values.length === 1
      ? this.ofColumn(values[0]!)
      : term(
          "either",
          values.map((each) => this.ofColumn(each)),
          node,
        );
  }

  private usesOf(read: Read, columns: readonly string[]): Term[] {
    return columns.map((column) => term("use", [], undefined, { read, column }));
  }

  private readonly ofNode = (node: Span): Term =>
    this.once(node, () => {
      const expr = node as Expr;
      if (expr.kind === "aliased") return this.ofNode(expr.expr);
      if (expr.kind === "name")
        return this.values.has(expr) ? this.ofValue(this.values.get(expr)!) : this.ofBareName(expr);
      if (expr.kind === "subquery") {
        const branches = this.query.resolution.selects.filter((select) => isBranchOf(expr.query, select.node));
        const { outputs, complete } = branches[0] ?? {};
        if (outputs) return this.ofSubquery({ node: expr.query, branches, outputs, complete: complete! }, expr);
      }
      const own = termOfNode(node, this.file, this.ofNode);
      const more = expr.kind === "call" ? this.behind(expr) : expr.kind === "star" ? this.matchedBy(expr) : [];
      return more.length > 0 ? term(own.head, [...own.parts, ...more], node) : own;
    });

  /** The columns that `*` or COLUMNS hands to a call. */
  private matchedBy(star: Star): Term[] {
    const select = this.query.resolution.selects.find(({ node }) => contains(node, star));
    const matches = (star.pattern === undefined ? undefined : matcherOf(star.pattern)) ?? (() => !star.listed);
    const listed = star.listed?.map(nameOrString) ?? [];
    return (select?.relations ?? []).flatMap((relation) =>
      [...relation.columns.values()]
        .filter(({ name }) => matches(name) || listed.includes(name))
        .map((column) => this.ofColumn(columnValue(star, relation, column))),
    );
  }

  /** What a call leans on beyond its arguments: a named window or lambda, a user's function, a dictionary. */
  private behind(call: Call): Term[] {
    const { name, args, modifiers } = call;
    const { resolution, step } = this.query;
    const parts: Term[] = [];
    for (const { node } of resolution.selects) {
      // One named window may extend another.
      const wanted = new Set(contains(node, call) ? [modifiers?.window?.base?.text] : []);
      for (const alias of wanted) {
        const window = node.windows.find((each) => each.name.text === alias)?.window;
        if (!window) continue;
        parts.push(this.ofNode(window));
        wanted.add(window.base?.text);
      }
      for (const item of node.withItems)
        if (item.kind === "aliased" && item.expr.kind === "lambda" && item.alias.text === name)
          parts.push(this.ofNode(item));
    }
    parts.push(...this.ofFunction(name, step.index, new Set()));
    const read =
      args[0] &&
      resolution.reads.find(({ via, reference }) => via === "function" && contains(args[0]!, reference.span));
    if (read && args[0]!.kind !== "call") {
      const attributes = args[1]
        ? tupleItems(args[1]).flatMap((each) => (each.kind === "literal" ? each.text : []))
        : [];
      parts.push(term("lookup", this.usesOf(read, attributes), undefined, { read }));
    }
    return parts;
  }

  private ofFunction(name: string, moment: number, seen: Set<string>): Term[] {
    const { body, definition } = this.schema.timeline.functionAt(name, moment) ?? {};
    if (!body || seen.has(name)) return [];
    seen.add(name);
    const { file } = this.schema.steps.find((step) => step.file.path === definition!.path)!;
    const called = tokensIn(file, body).flatMap(({ text }) => this.ofFunction(text, moment, seen));
    return [term(spellingOf(body, file), called)];
  }

  private once(key: object, work: () => Term): Term {
    let known = this.known.get(key);
    if (!known) {
      // Aliases may name each other.
      this.known.set(key, term("cycle"));
      this.known.set(key, (known = work()));
    }
    return known;
  }
}

function joined(clauses: ReadonlyMap<string, readonly Term[]>): Term[] {
  return Array.from(clauses, ([name, terms]) =>
    term(
      name,
      terms.toSorted((a, b) => compareText(a.id, b.id)),
    ),
  );
}

function isBranchOf(query: ResolvedQuery["node"], select: Span): boolean {
  return (
    query === select || (query.kind === "set-operation" && query.branches.some((each) => isBranchOf(each, select)))
  );
}

function isOpenEnded(item: Expr): boolean {
  return item.kind === "aliased"
    ? item.alias.templated
    : item.kind === "star" || item.kind === "unknown" || (item.kind === "call" && item.name === "untuple");
}

function isArrayJoin(node: Expr): boolean {
  return node.kind === "call" && node.name === "arrayJoin";
}

function isGroupingWord(word: string): boolean {
  return word === "ROLLUP" || word === "CUBE" || word === "TOTALS";
}
