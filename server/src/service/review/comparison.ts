import type { Query } from "../../features/graph/inputs";
import type { Schema } from "../../graph/analyze";
import type { SchemaPlan } from "../../project/plan";
import type { Snapshot } from "../snapshot";
import { definitionDifference, type DefinitionDifference } from "./definitions";
import { Holdings } from "./holdings";
import { Meaning } from "./meaning";
import { stepDifference, type StepDifference } from "./new-steps";
import { type Pair, Pairs } from "./pairs";
import { queryDifference, type QueryDifference } from "./query-difference";
import { type Owned, queryOf, Side } from "./side";
import { spellingOf } from "./terms";

/** The two sides of a change, with what several parts of a review ask of them. */
export class Comparison {
  readonly earlier: Side;
  readonly now: Side;
  readonly steps: StepDifference;
  readonly pairs: Pairs;
  private readonly meanings = { before: new Map<Query, Meaning>(), after: new Map<Query, Meaning>() };
  private readonly definitions = new Map<Pair, DefinitionDifference>();
  private readonly holdings = new Map<Schema, Holdings>();
  private readonly hasOtherFunctions: boolean;

  constructor(
    earlier: Snapshot,
    now: Snapshot,
    moved: ReadonlyMap<string, string>,
    private readonly isWanted: (plan: SchemaPlan) => boolean,
  ) {
    [this.earlier, this.now] = [new Side(earlier), new Side(now)];
    this.steps = stepDifference(earlier, now, moved);
    this.pairs = new Pairs(earlier.schemas, now.schemas, this.steps.added);
    this.hasOtherFunctions = [...this.steps.added, ...this.steps.removed].some(
      ({ statement }) => statement.kind === "create-function",
    );
  }

  /** Whether the changes of a schema, on either side, were asked for. */
  covers(schema: Schema | undefined): boolean {
    const twin = schema && (this.pairs.successors.get(schema) ?? this.pairs.predecessors.get(schema));
    return [schema, twin].some((each) => each !== undefined && this.isWanted(each.plan));
  }

  /** The present name, where there is one. */
  nameOf(schema: Schema): string {
    return (this.pairs.successors.get(schema) ?? schema).plan.name;
  }

  holdingsIn(schema: Schema): Holdings {
    if (!this.holdings.has(schema)) this.holdings.set(schema, new Holdings(schema, this.steps.added));
    return this.holdings.get(schema)!;
  }

  meaningOf(side: "before" | "after", query: Query, schema: Schema): Meaning {
    let meaning = this.meanings[side].get(query);
    if (!meaning)
      this.meanings[side].set(query, (meaning = new Meaning(query, schema, this.pairs.presentNames(side, schema))));
    return meaning;
  }

  /** Nothing unless both sides have the object, and understand it. */
  definitionDifferenceOf(pair: Pair): DefinitionDifference | undefined {
    const { before, after } = pair;
    if (!before || !after || before.object === after.object || !isUnderstood(before) || !isUnderstood(after))
      return undefined;
    if (!this.definitions.has(pair)) this.definitions.set(pair, definitionDifference(pair, this.earlier, this.now));
    return this.definitions.get(pair);
  }

  isRewritten(before: Owned, after: Owned): boolean {
    const spelled = (owned: Owned): string => {
      const query = queryOf(owned);
      if (!query) return "";
      const {
        resolution: {
          query: { node },
        },
        step: { file, statement, database },
      } = query;
      const holes = statement.holes.filter(({ start }) => start > node.start);
      return [database, ...[node, ...holes].map((each) => spellingOf(each, file))].join();
    };
    return spelled(before) !== spelled(after);
  }

  /** `target` is the table whose columns the outputs fill. Nothing where the two queries certainly compute the same. */
  queryDifferenceOf(before: Owned, after: Owned, target?: Pair): QueryDifference | undefined {
    const [old, fresh] = [queryOf(before), queryOf(after)];
    if (!old || !fresh || old.resolution === fresh.resolution || !isUnderstood(before) || !isUnderstood(after))
      return undefined;
    if (!this.hasOtherFunctions && !this.isRewritten(before, after)) {
      const outputsOf = ({ resolution }: Query): string => resolution.query.outputs.map(({ name }) => name).join();
      // Only `*` gives the same text other outputs. What a missing table or column does is for the readers to tell.
      const isKnown = [old, fresh].every(({ resolution }) => resolution.query.complete);
      if (!isKnown || outputsOf(old) === outputsOf(fresh)) return undefined;
    }
    return queryDifference(
      this.meaningOf("before", old, before.schema),
      this.meaningOf("after", fresh, after.schema),
      (name) => target?.renamedColumns.get(name) ?? name,
    );
  }
}

export function isUnderstood({ object }: Owned): boolean {
  if (object.kind === "opaque" || object.origin.statement.broken) return false;
  return object.kind !== "materialized-view" || !object.queryOrigin.statement.broken;
}
