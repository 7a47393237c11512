import { simpleTypeOf } from "../dialect/aggregate-types";
import { mergeTreeNameOf } from "../dialect/engines";
import { integer } from "../dialect/type-builders";
import { printType } from "../dialect/type-printer";
import { isFullyKnown, isNumber, isTemporal, partsOf } from "../dialect/type-traits";
import { bareType, type DataType, isNullable } from "../dialect/types";
import { isReplicatedDatabase } from "../graph/databases";
import type { Output } from "../resolve/model";
import { findInLineage, leftmostPath, leftmostRead, underlying } from "../resolve/walk";
import { foldOf } from "../semantics/folds";
import { isAggregate } from "../semantics/grouping";
import { survivalOf } from "../semantics/survival";
import type { Table } from "../schema/objects";
import { keyTuple } from "../sql/layout";
import type { Name, NewColumn, NewColumns, NewStorage, SchemaChange } from "../sql/changes";
import { constructsAround, writtenName } from "../sql/placeholders";
import { code } from "../text/wording";
import { type Draft, textOf } from "../sql/draft";
import { freeName, type PipelineNames } from "./names";
import { NotIncremental, Refusal } from "../sql/refusal";
import { inKeyOrder, partitionKeyFor } from "./target-keys";
import { type Element, isSortable, type StorageOptions, TargetOptions } from "./target-options";

interface Design {
  readonly variant: "" | "Summing" | "Aggregating" | "Replacing";
  readonly keys: readonly Output[];
  typeOf(output: Output): DataType;
}

/** Without `database`, the target is in that of the view's source. */
type Names = Pick<PipelineNames, "bare" | "target"> & { readonly database?: string };

export interface TargetWishes extends StorageOptions {
  /** The columns that readers hold to one value, or to a few. */
  readonly filtered?: readonly string[];
}

export type NewTable = SchemaChange & { readonly kind: "create-table" };

/** The CREATE TABLE that takes the rows of a view's query, whose outputs all have names. */
export function createTableFor(
  view: Draft,
  names: Names,
  writer: "incremental" | "refreshable",
  wishes: TargetWishes = {},
): NewTable {
  const { outputs } = view.resolution.query;
  const isIncremental = writer === "incremental";
  const isGrouped = leftmostPath(view.resolution.query).some(({ aggregates }) => aggregates);
  const { variant, keys, typeOf } = isGrouped && isIncremental ? mergingDesign(view) : plainDesign(view);
  const options = new TargetOptions(view, variant === "" ? undefined : keys);
  const ownOrder = wishes.orderBy === undefined ? undefined : options.sortingKey(wishes.orderBy);
  const ownPartition = wishes.partitionBy === undefined ? undefined : options.partitionKey(wishes.partitionBy);
  const ttl = wishes.ttl === undefined ? undefined : options.ttl(wishes.ttl);
  const sorted = variant === "" ? keys : inKeyOrder(keys, view, wishes.filtered ?? []);
  const safePartition = isIncremental ? partitionKeyFor(variant === "" ? outputs : sorted, view) : undefined;
  const partitionBy = ownPartition
    ? ownPartition.length > 0
      ? keyTuple(ownPartition.map(({ sql }) => sql))
      : undefined
    : safePartition;
  const keyed = [...(ownOrder ?? keys), ...(ownPartition ?? [])];
  const isTyped = hasKnownTypes(view);
  // ClickHouse merges no rows under `ORDER BY tuple()`, so a total would grow by a row with each insert.
  const soleKey =
    variant !== "" && keys.length === 0 && isTyped
      ? [freeName("one_row", (name) => outputs.some((output) => output.name === name))]
      : [];
  const source = leftmostRead(view.resolution.query);
  const database = names.database ?? source?.object?.name.database ?? view.database;
  const engine = `${variant}MergeTree`;
  const storage: NewStorage = {
    // Outside a Replicated database, a refresh cannot swap a replicated table.
    engine: isReplicatedDatabase(database, view.schema)
      ? `Replicated${engine}`
      : engineLike(isIncremental ? source?.storage : undefined, engine, names.bare),
    partitionBy,
    orderBy: [...(ownOrder?.map(nameOf) ?? sorted.map(({ name }) => name!)), ...soleKey],
    ttl,
    settings: keyed.some(({ value }) => mayHoldNull(value.type)) ? { allow_nullable_key: "1" } : undefined,
  };
  const notes = [
    partitionBy &&
      partitionBy !== safePartition &&
      `${isIncremental ? "An insert into the source" : "A refresh"} fails if its rows fall into more than 100 of these partitions.`,
    ttl && `Rows expire at ${code(ttl)}, and a reader then no longer counts them.`,
  ].filter((note) => typeof note === "string");
  // What chmv cannot type, ClickHouse can.
  const columns: NewColumns = isTyped
    ? [
        ...soleKey.map((name): NewColumn => ({
          name,
          type: integer(false, 8),
          default: { kind: "default", sql: "0" },
        })),
        ...outputs.map((output) => ({ name: output.name!, type: typeOf(output) })),
      ]
    : { query: textOf(view, view.query) };
  return { kind: "create-table", table: names.target, columns, storage, notes, unlisted: outputs };
}

function nameOf({ sql, value }: Element): Name {
  return value.kind === "column" ? value.column.name : { sql };
}

export function hasKnownTypes({ resolution: { query } }: Draft): boolean {
  return query.complete && query.outputs.every(({ type }) => isFullyKnown(type) && printType(type) !== undefined);
}

export function mayHoldNull(type: DataType): boolean {
  return type.kind === "unknown" || type.kind === "nullable" || partsOf(type).some(mayHoldNull);
}

function plainDesign({ resolution: { query } }: Draft): Design {
  const sortable = query.outputs.filter(({ type }) => isSortable(type) && !mayHoldNull(type));
  const sourceKey = [...(leftmostRead(query)?.storage?.sortingKey?.columns ?? [])];
  const candidates = [
    sortable.filter(({ value }) => query.branches[0]!.groupKeys.includes(value) || isGroupKeyColumn(value)),
    sourceKey.flatMap((name) => sortable.find((output) => output.name === name) ?? []),
    sortable.filter(({ type }) => isTemporal(bareType(type))).slice(0, 1),
  ];
  return { variant: "", keys: candidates.find((keys) => keys.length > 0) ?? [], typeOf: ({ type }) => plain(type) };

  function isGroupKeyColumn(value: Output["value"]): boolean {
    const { groupKeys } = query.branches[0]!;
    return value.kind === "column" && groupKeys.some((key) => key.kind === "column" && key.column === value.column);
  }
}

function mergingDesign(view: Draft): Design {
  const { outputs } = view.resolution.query;
  const measures = outputs.filter(({ value }) => findInLineage(value, isAggregate));
  const keys = outputs.filter((output) => !measures.includes(output));
  const unsortable = keys.find(({ type }) => !isSortable(type));
  if (unsortable) throw new NotIncremental(`the type of ${code(unsortable.name!)} cannot be in a sorting key`);
  if (measures.length === 0) return { variant: "Replacing", keys, typeOf: ({ type }) => plain(type) };
  // SummingMergeTree deletes a row whose sums are all zero, so it is right only beside a count, which never is.
  const isSumming = measures.some(isRowCount) && measures.every(isPlainSum);
  if (isSumming) return { variant: "Summing", keys, typeOf: ({ type }) => plain(type) };
  const typeOf = (output: Output): DataType => (keys.includes(output) ? plain(output.type) : combiningType(output));
  return { variant: "Aggregating", keys, typeOf };
}

export function combiningType({ name, type, value }: Output): DataType {
  if (type.kind === "state") return type;
  const fold = foldOf(value);
  const simple = fold.kind === "simple" ? simpleTypeOf(fold.by, type) : undefined;
  if (simple && survivalOf(fold, simple, "combined").outcome === "survives") return simple;
  throw new Refusal(
    `No table can combine the values of ${code(name!)} from separate inserts. Select each aggregate in it by itself, and compute it when reading.`,
  );
}

function isRowCount({ value }: Output): boolean {
  const call = underlying(value);
  return call.kind === "call" && call.name === "count" && call.args.length === 0;
}

function isPlainSum({ value, type }: Output): boolean {
  const call = underlying(value);
  return isAggregate(call) && /^(sum|count)(If)?$/.test(call.name) && isNumber(type) && !isNullable(type);
}

/** A copied SimpleAggregateFunction would be combined, and ClickHouse refuses to store a LowCardinality number. */
export function plain(type: DataType): DataType {
  if (type.kind === "simple-aggregate") return plain(type.inner);
  const isText = ["string", "fixed-string"].includes(bareType(type).kind);
  return type.kind === "low-cardinality" && !isText ? type.inner : type;
}

/** Replicated if `model` is, under a Keeper path of its own. */
function engineLike(model: Table | undefined, engine: string, name: string): string {
  if (!model?.engine.isMergeTree || model.engine.replicated === false) return engine;
  const { statement } = model.origin;
  const written = "storage" in statement ? statement.storage?.engine : undefined;
  if (!written) return engine;
  // A template may choose the prefix alone, and then the copy follows its choice.
  const templated = mergeTreeNameOf(writtenName(model.origin, written.name).sql);
  const prefix = (templated ?? mergeTreeNameOf(written.name.text))?.prefix ?? "";
  const [path, replica] = written.args;
  if (path?.kind !== "literal" || replica?.kind !== "literal" || !/^\w+$/.test(name)) return prefix + engine;
  // A template that may leave the arguments out would not leave out their copy.
  if (templated && constructsAround(model.origin, path).length > 0) return prefix + engine;
  const steps = textOf(model.origin, path).split(/(?<=[/.'])|(?=[/.'])/);
  const own = steps.lastIndexOf(model.name.object);
  if (own < 0 && !/\{(table|uuid)\}/.test(path.text)) return prefix + engine;
  return `${prefix}${engine}(${(own < 0 ? steps : steps.with(own, name)).join("")}, ${textOf(model.origin, replica)})`;
}
