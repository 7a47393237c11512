import type { Schema } from "../../graph/analyze";
import type { QueryModel } from "../../graph/model";
import { fillsAtBirth, isAlwaysTrue, storageAt, tablesReadBy } from "../../graph/row-events";
import type { Step } from "../../replay/steps";
import type { Value } from "../../resolve/model";
import { conjunctsOf, leftmostPath, leftmostRead, underlying } from "../../resolve/walk";
import { referenceTo } from "../../schema/names";
import { isOrdinary, type SchemaObject, type Table } from "../../schema/objects";
import { epochReadBy } from "../../semantics/arrival";
import type { AlterAction, Statement } from "../../syntax/statement-tree";
import { NONE } from "../../text/lists";
import { overwrittenBy, withComputed } from "./overwrites";
import { tokensIn } from "./words";

/** Rows of a table that was there before the change, wherever its steps have put them. */
export interface Holding {
  /** The CREATE of that table. Nothing for rows from anywhere else. */
  readonly of: Statement | undefined;
  /** The step that brought them here. */
  readonly by: Step | undefined;
  readonly isWhole: boolean;
  /** They are nowhere else. */
  readonly isMoved: boolean;
  /** The one partition that they were taken from, as it is written. */
  readonly partition?: string;
  /** The columns that no longer have the values of that table. */
  readonly replaced: ReadonlySet<string>;
}

/** Follows a schema's stored rows through new steps that copy, move, overwrite and delete them. */
export class Holdings {
  private readonly histories = new Map<Statement, { readonly since: number; readonly held: readonly Holding[] }[]>();

  constructor(
    private readonly schema: Schema,
    private readonly newSteps: ReadonlySet<Step>,
  ) {
    for (const step of schema.steps) if (newSteps.has(step) && step.group.role !== "model") this.follow(step);
  }

  /** Just before a step, or at the end. */
  of({ origin: { statement } }: SchemaObject, moment = Infinity): readonly Holding[] {
    const known = this.histories.get(statement)?.findLast(({ since }) => since < moment);
    if (known) return known.held;
    const birth = this.schema.stepOf(statement);
    return birth && this.newSteps.has(birth)
      ? NONE
      : [{ of: statement, by: undefined, isWhole: true, isMoved: false, replaced: new Set() }];
  }

  /** Whether any step has acted on its rows. */
  isTouched({ origin }: SchemaObject): boolean {
    return this.histories.has(origin.statement);
  }

  private set(table: SchemaObject, step: Step, held: readonly Holding[]): void {
    const { statement } = table.origin;
    this.histories.set(statement, this.histories.get(statement) ?? []);
    this.histories.get(statement)!.push({ since: step.index, held });
  }

  private follow(step: Step): void {
    const { schema } = this;
    const { statement, changes, touches } = step;
    if (statement.kind === "drop" && statement.verb === "truncate" && statement.object === "database") {
      const isAll = !tokensIn(step.file, statement).some(({ key }) => key.endsWith("LIKE"));
      for (const object of isAll ? schema.timeline.objectsAt(step.index) : [])
        if (object.name.database === statement.names[0]!.name.text) this.set(object, step, []);
      return;
    }
    const object =
      statement.kind === "alter"
        ? (changes[0]?.before ?? touches[0]?.object)
        : (touches[0]?.object ?? changes[0]?.after);
    const table = storageAt(object, step, schema);
    if (statement.kind === "drop" && statement.verb === "truncate") {
      for (const touch of touches) if (touch.object) this.set(touch.object, step, []);
    } else if (table && statement.kind === "alter") {
      for (const action of statement.actions) this.alter(table, action, step);
    } else if (table && (statement.kind === "insert" || (fillsAtBirth(step) && changes.length > 0))) {
      this.set(table, step, [...this.of(table), ...this.copiedBy(step, table)]);
      for (const { storage } of statement.kind === "insert" ? schema.flow.cascadeOf(object!, step.index) : [])
        if (storage) this.set(storage, step, [...this.of(storage), fromElsewhere(step)]);
    }
  }

  private copiedBy(step: Step, target: Table): Holding[] {
    const query = this.schema.flow.queryOf(step);
    const source = query ? leftmostRead(query.resolution.query)?.storage : tablesReadBy(step, this.schema)[0];
    if (!source || (!query && step.statement.kind !== "create-table")) return [fromElsewhere(step)];
    const isWhole = !query || takesEveryRow(query, this.schema);
    const changed = query ? withComputed(notHandedOn(query, source, target), target) : [];
    return this.of(source).map(({ of, isWhole: wasWhole, replaced }) => ({
      of,
      by: step,
      isWhole: wasWhole && isWhole,
      isMoved: false,
      replaced: new Set([...replaced, ...changed]),
    }));
  }

  private alter(table: Table, action: AlterAction, step: Step): void {
    const held = this.of(table);
    const names = overwrittenBy(action, table, step, this.schema);
    if (names.length > 0)
      this.set(
        table,
        step,
        held.map((each) => ({ ...each, replaced: new Set([...each.replaced, ...names]) })),
      );
    else if (action.kind === "delete") {
      const isAll = isAlwaysTrue(action.where) && !tokensIn(step.file, action).some(({ key }) => key === "PARTITION");
      this.set(table, step, isAll ? [] : held.map(inPart));
    } else if (action.kind === "partition") this.movePartition(table, action, step);
  }

  private movePartition(table: Table, action: AlterAction & { kind: "partition" }, step: Step): void {
    const words = tokensIn(step.file, { start: action.start, end: action.other?.start ?? action.end }).slice(2);
    const partition = words.flatMap(({ key, text }) => (/^(?:FROM|TO|TABLE)$/.test(key) ? [] : key || text)).join(" ");
    const isAll =
      partition === "ALL" || (table.partitionKey.exprs.length === 0 && /^(?:TUPLE \( \)|ID all)$/.test(partition));
    const left = (from: SchemaObject): Holding[] =>
      isAll
        ? []
        : this.of(from)
            .filter((each) => each.partition !== partition)
            .map(inPart);
    const taken = (from: SchemaObject | undefined): Holding[] =>
      (from ? this.of(from) : [fromElsewhere(step)]).map((each) => ({
        ...each,
        by: step,
        isWhole: each.isWhole && isAll,
        isMoved: action.operation === "move",
        partition: isAll ? each.partition : partition,
      }));
    const other = action.other && this.schema.flow.find(referenceTo(action.other, step.database), step.index);
    if (action.operation === "attach") this.set(table, step, [...this.of(table), ...taken(other)]);
    else if (action.operation === "replace") this.set(table, step, [...left(table), ...taken(other)]);
    else {
      if (other) this.set(other, step, [...this.of(other), ...taken(table)]);
      this.set(table, step, left(table));
    }
  }
}

function fromElsewhere(by: Step): Holding {
  return { of: undefined, by, isWhole: false, isMoved: false, replaced: new Set() };
}

function inPart(holding: Holding): Holding {
  return { ...holding, isWhole: false };
}

/** A filter on the epoch parts the rows between two copies, and leaves none out. */
function takesEveryRow({ resolution, step }: QueryModel, schema: Schema): boolean {
  return leftmostPath(resolution.query).every(
    ({ node, filters, aggregates }) =>
      node.from.length === 1 &&
      !aggregates &&
      !(node.distinct ?? node.limit ?? node.limitBy ?? node.qualify) &&
      !node.from.some((item) => item.kind === "table-item" && item.sample) &&
      conjunctsOf(filters).every((filter) => epochReadBy(filter, step, schema)),
  );
}

/** The source's stored columns whose values do not arrive under their own names. */
function notHandedOn({ feed, resolution, purpose }: QueryModel, source: Table, target: Table): string[] {
  const written = feed
    ? feed.links.map(({ column, output }) => [column!.name, output.value] as const)
    : resolution.query.outputs.map(({ name, value }) => [name, value] as const);
  // Where the columns cannot be lined up, nothing is claimed.
  if (!feed && (purpose === "insert" || !resolution.query.complete)) return [];
  const values = new Map<string | undefined, Value>(written);
  return [...source.columns.byName.values()].filter(isOrdinary).flatMap(({ name }) => {
    const value = values.has(name) ? underlying(values.get(name)!) : undefined;
    const isKept = value ? value.kind === "column" && value.column.name === name : !target.columns.byName.has(name);
    return isKept ? [] : name;
  });
}
