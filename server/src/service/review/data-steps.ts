import { castVerdict } from "../../dialect/casts";
import { discardsRows, forwardsInserts, isFilledElsewhere } from "../../dialect/engines";
import { printType } from "../../dialect/type-names";
import { isNullable } from "../../dialect/types";
import type { Schema } from "../../graph/analyze";
import { eventsOf, storageAt } from "../../graph/row-events";
import { isHelper } from "../../plan/names";
import { baseNameOf } from "../../project/paths";
import type { Change, Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { referenceTo } from "../../schema/names";
import type { Column, MaterializedView, SchemaObject } from "../../schema/objects";
import type { ObjectName } from "../../syntax/query-tree";
import type { AlterAction, Drop } from "../../syntax/statement-tree";
import type { Span } from "../../text/span";
import type { Comparison } from "./comparison";
import { tableOf } from "./definitions";
import type { DataStep } from "./model";
import { recomputedBy } from "./overwrites";
import { keepsLonger } from "./retention-change";
import { spellingOf } from "./terms";
import { code, codes, sqlIn, tokensIn } from "./words";

type Deed = readonly [DataStep["effect"], string];

/** The new statements that destroy, rebuild or hold up data, in the order that they run. */
export function dataSteps(comparison: Comparison): DataStep[] {
  const { now, steps } = comparison;
  return now.snapshot.schemas.flatMap((schema) => {
    if (!comparison.covers(schema)) return [];
    return schema.steps.flatMap((step) => {
      if (!steps.added.has(step) || step.statement.broken || step.group.role === "model") return [];
      const place = now.lineOf({ path: step.file.path, start: step.statement.start });
      const deeds = new StepReader(step, schema, comparison).deeds();
      return deeds.map(([effect, message]) => ({ schema: schema.plan.name, place, effect, message }));
    });
  });
}

class StepReader {
  constructor(
    private readonly step: Step,
    private readonly schema: Schema,
    private readonly comparison: Comparison,
  ) {}

  deeds(): Deed[] {
    const { statement, changes } = this.step;
    switch (statement.kind) {
      case "drop":
        return this.ofDrop(statement);
      case "alter":
        return this.ofAlter(statement.name, statement.actions);
      case "create-table":
      case "create-view":
        return changes.flatMap((change) => [...this.ofRemoval(change, "Replaces"), ...this.ofFilling(change.after!)]);
      case "insert":
        return statement.table ? this.ofInsert(statement.table) : [];
      case "rename":
        return changes.flatMap((change) => this.ofSwap(change));
      case "optimize": {
        if (!this.mayHoldRows(this.find(statement.name))) return [];
        const name = this.nameOf(statement.name);
        return this.has("DEDUPLICATE", statement)
          ? [["destroys", `Deletes the duplicate rows of ${name}.`]]
          : [["rebuilds", `Merges the parts of ${name}.`]];
      }
      default:
        return [];
    }
  }

  private ofDrop({ verb, object, names }: Drop): Deed[] {
    const { changes, database, index } = this.step;
    if (object === "function" || object === "dictionary") return [];
    if (object === "database" && verb !== "detach") {
      const tables =
        this.has("LIKE", this.step.statement) || this.has("ILIKE", this.step.statement)
          ? "each matching table"
          : "each table";
      const what = verb === "drop" ? "Drops the database" : `Empties ${tables} of the database`;
      return [["destroys", `${what} ${codes(names.map(({ name }) => name.text))}, with all its rows.`]];
    }
    if (verb === "truncate") return names.flatMap((name) => this.ofTruncation(name));
    const known = changes.flatMap((change) => this.ofRemoval(change, "Drops"));
    if (verb === "detach") return known;
    const unknown = names.filter((name) => {
      const history = this.schema.timeline.changesOfName(referenceTo(name, database));
      // chmv's own migrations first clear away what a failed run of theirs has left.
      return !history.some(({ step, after }) => step.index <= index || (after && isHelper(after)));
    });
    return [...known, ...unknown.map((name) => this.ofUnknown(name, object === "view"))];
  }

  private ofTruncation(name: ObjectName): Deed[] {
    const object = this.find(name);
    if (this.mayHoldRows(object)) return [["destroys", `Deletes all rows of ${this.nameOf(name)}.`]];
    const birth = this.schema.stepOf(object!.origin.statement);
    const mayBeOlder = birth && "ifNotExists" in birth.statement && birth.statement.ifNotExists;
    return mayBeOlder && storesRows(object!) && !isHelper(object!)
      ? [["destroys", `Deletes all rows of ${this.nameOf(name)}, if it existed before ${this.placeOf(birth)}.`]]
      : [];
  }

  /** What is created under its name afterwards tells what it was. */
  private ofUnknown(name: ObjectName, isNamedView: boolean): Deed {
    const next = this.schema.timeline.changesOfName(referenceTo(name, this.step.database)).find(({ after }) => after);
    const isView = next?.after?.kind === "view" || (next?.after?.kind === "materialized-view" && next.after.to);
    const unknown = `Drops ${this.nameOf(name)}, which no earlier statement creates`;
    if (isNamedView && !next)
      return ["interrupts", `${unknown}. If it exists, it stops, and any inner table goes with it.`];
    return isView
      ? ["interrupts", `${unknown}. If it exists, it is gone until ${this.placeOf(next.step)}.`]
      : ["destroys", `${unknown}, with any rows that it has.`];
  }

  private ofRemoval({ before, cause, key }: Change, verb: string): Deed[] {
    if (!before || (this.isNew(before) && !this.hasMovedRows(before))) return [];
    const name = code(before.name.display);
    const next = this.schema.timeline.changesOf(key).find(({ step, after }) => after && step.index >= this.step.index);
    if (cause === "detach")
      return [["interrupts", `Detaches ${name}${next ? ` until ${this.placeOf(next.step)}` : ""}.`]];
    if (before.kind === "materialized-view" && before.to) return this.ofGap(before, next);
    if (!storesRows(before)) return [];
    const copy = this.copyOf(before);
    const again =
      next && next.step !== this.step && next.cause === "create"
        ? `, and ${this.placeOf(next.step)} creates it again`
        : "";
    const formerly = this.earlierNameOf(before);
    return [["destroys", `${verb} ${name}${formerly} with all its rows${again}.${copy}`]];
  }

  private ofGap(view: MaterializedView, next: Change | undefined): Deed[] {
    if (view.refresh) return [];
    const { flow, steps } = this.schema;
    const model = flow.versionOf(view)?.atBirth;
    const isSameWay = (step: Step): boolean => {
      const other = flow.versionBegunBy(step)?.atBirth;
      return other?.view.to?.key === view.to!.key && other?.source?.reference.key === model?.source?.reference.key;
    };
    const successor = next?.step ?? steps.slice(this.step.index).find(isSameWay);
    if (!successor || successor === this.step) return [];
    const source = model?.source ? code(model.source.reference.display) : "its source";
    const what = next ? "creates it again" : `creates ${code(successor.changes[0]!.after!.name.display)}`;
    return [
      [
        "interrupts",
        `Drops ${code(view.name.display)}, and ${this.placeOf(successor)} ${what}. It misses what is inserted into ${source} in between.`,
      ],
    ];
  }

  private ofFilling(object: SchemaObject): Deed[] {
    const { statement } = this.step;
    const name = code(object.name.display);
    if (object.kind === "materialized-view" && object.refresh && !object.refresh.append && object.to) {
      const target = this.schema.flow.find(object.to, this.step.index);
      const isAsBefore = this.comparison.pairs.of("after", this.schema, object)?.before?.object;
      const didSo =
        isAsBefore?.kind === "materialized-view" &&
        isAsBefore.refresh &&
        !isAsBefore.refresh.append &&
        isAsBefore.to?.key === object.to.key;
      return !didSo && this.mayHoldRows(target)
        ? [["destroys", `Each refresh of ${name} replaces all rows of ${code(object.to.display)}.`]]
        : [];
    }
    const fills =
      statement.kind === "create-view"
        ? statement.populate
        : statement.kind === "create-table" && statement.query && !statement.empty;
    const sources = fills && !this.isScratch(object) ? this.sources() : [];
    return sources.length > 0 ? [["rebuilds", `Fills ${name} from ${codes(sources)}.`]] : [];
  }

  private ofInsert(table: ObjectName): Deed[] {
    const sources = this.sources();
    if (sources.length === 0) return [];
    const { flow } = this.schema;
    const object = this.find(table);
    const views = object ? flow.cascadeOf(object, this.step.index) : [];
    if (views.length === 0 && this.isScratch(object)) return [];
    const fed = [...new Set(views.map(({ view }) => (view.to ?? view.name).display))];
    return [
      [
        "rebuilds",
        `Copies rows from ${codes(sources)} into ${this.nameOf(table)}${fed.length > 0 ? `, and so through views into ${codes(fed)}` : ""}.`,
      ],
    ];
  }

  /** A name that held rows before the change now stands for another table. */
  private ofSwap({ key, after }: Change): Deed[] {
    const old = this.comparison.pairs.predecessors.get(this.schema)?.timeline.objectAt(key, END);
    if (!after || !old || !tableOf(old) || !tableOf(after) || !storesRows(after)) return [];
    const first = this.firstNameOf(after);
    if (first.key === key && !this.isNew(after)) return [];
    return [
      [
        "rebuilds",
        `Puts the table that was created as ${code(first.display)} in the place of ${code(after.name.display)}.`,
      ],
    ];
  }

  private ofAlter(table: ObjectName, actions: readonly AlterAction[]): Deed[] {
    const object = this.find(table);
    const name = this.nameOf(table);
    if (!this.mayHoldRows(object, true)) return [];
    const isStored = this.mayHoldRows(object);
    const dropped = actions.flatMap((action) => {
      if (action.kind !== "drop-column" || !isStored || this.isKept(action)) return [];
      const column = object?.columns.byName.get(action.column.text);
      return column && (holdsNoValues(column) || this.isNewColumn(column, object!) || this.isCopied(column, object!))
        ? []
        : action.column.text;
    });
    const deeds = actions.flatMap((action) =>
      this.isKept(action) && action.kind !== "other" ? [] : this.ofAction(action, object, name, isStored),
    );
    return dropped.length > 0
      ? [["destroys", `Drops ${codes(dropped)} from ${name}, with all values.`], ...deeds]
      : deeds;
  }

  private ofAction(action: AlterAction, object: SchemaObject | undefined, name: string, isStored: boolean): Deed[] {
    const sql = (span: Span): string => code(sqlIn(this.step.file, span));
    switch (action.kind) {
      case "delete":
        return [["destroys", `Deletes the rows of ${name} where ${sql(action.where)}.`]];
      case "update":
        return [
          [
            "destroys",
            `Overwrites ${codes(action.assignments.map(({ column }) => column.text))} in ${name} where ${sql(action.where)}.`,
          ],
        ];
      case "clear-column":
        return [["destroys", `Clears ${code(action.column.text)} in ${name}.`]];
      case "partition": {
        const isLoss = action.operation === "drop" || action.operation === "replace";
        const verb = { drop: "Deletes", replace: "Replaces", detach: "Takes out", attach: "Adds", move: "Moves" }[
          action.operation
        ];
        return [[isLoss ? "destroys" : "rebuilds", `${verb} rows of ${name}: ${sql(action)}.`]];
      }
      default:
    }
    if (!isStored) return [];
    if (action.kind === "modify-ttl") {
      const spelled = new Set(tableOf(object)?.ttl.map((rule) => spellingOf(rule, rule.file)));
      const rules = action.ttl.rules.filter((rule) => !spelled.has(spellingOf(rule, this.step.file)));
      const losing = rules.filter((rule) => rule.action === "delete" || rule.action === "group-by");
      if (rules.length === 0) return [];
      const altered = this.step.changes.find((change) => change.action === action)?.after;
      if (keepsLonger(tableOf(object), tableOf(altered)))
        return [["rebuilds", `Works out anew when the rows of ${name} expire, which is no sooner than before.`]];
      return losing.length > 0
        ? losing.map((rule) => [
            "destroys",
            `Lets the rows of ${name} expire at ${sql(rule)}, those that are stored too.`,
          ])
        : [["rebuilds", `Moves or recompresses old parts of ${name}.`]];
    }
    if (action.kind === "modify-column") {
      const { column } = action;
      const [old, fresh] = [object, this.step.changes.find((change) => change.action === action)?.after].map((each) =>
        each?.columns.byName.get(column.name.text),
      );
      if (old && this.isNewColumn(old, object!)) return [];
      const [from, to] = [
        old && printType(old.type),
        fresh ? printType(fresh.type) : column.type && sqlIn(this.step.file, column.type),
      ];
      const isConverted = column.type && to && from !== to && !(old && holdsNoValues(old)) && !gainsMembers(old, fresh);
      const subject = `${code(column.name.text)} in ${name}`;
      if (old && fresh && !holdsNoValues(old) && holdsNoValues(fresh))
        return this.isCopied(old, object!)
          ? []
          : [["destroys", `No longer stores ${subject}, so its values are lost.`]];
      const rewrite = `Rewrites ${subject}${from ? ` from ${code(from)}` : ""} as ${code(to ?? "")}`;
      const verdict = old && fresh && castVerdict(old.type, fresh.type);
      const losesNull = old && fresh && isNullable(old.type) && !isNullable(fresh.type);
      const conversion: Deed =
        losesNull || (verdict?.outcome === "lossy" && verdict.loss !== "to-text")
          ? ["destroys", `${rewrite}, which does not keep ${losesNull ? "NULL" : "every value"}.`]
          : ["rebuilds", `${rewrite}.`];
      return [
        ...(isConverted ? [conversion] : []),
        ...(column.ttl ? [["destroys", `Lets ${subject} expire at ${sql(column.ttl)}.`] as const] : []),
      ];
    }
    const recomputed = (object ? recomputedBy(action, object, this.step, this.schema) : []).filter(
      (column) => !this.isNewColumn(object!.columns.byName.get(column)!, object!),
    );
    if (recomputed.length > 0)
      return [["destroys", `Overwrites ${codes(recomputed)} in ${name} with what its expression gives now.`]];
    const [first] = tokensIn(this.step.file, action);
    const isRewrite =
      action.kind === "other" && (first?.key === "MATERIALIZE" || first?.key === "APPLY" || first?.key === "REWRITE");
    if (!isRewrite) return [];
    return [
      this.has("TTL", action)
        ? ["destroys", `Deletes what has expired in ${name}.`]
        : ["rebuilds", `Rewrites the stored parts of ${name}: ${sql(action)}.`],
    ];
  }

  /** An IF EXISTS or IF NOT EXISTS that does nothing here. In a table with unknown columns, that is not known. */
  private isKept(action: AlterAction): boolean {
    return this.step.touches.some(
      (touch) => touch.kind === "kept" && touch.action === action && !touch.object?.columns.open,
    );
  }

  /** Unless the change itself has made it, or it is known to hold none. `orForwards` is for what goes through a Distributed table. */
  private mayHoldRows(object: SchemaObject | undefined, orForwards = false): boolean {
    if (!object) return true;
    if (this.isNew(object)) return this.hasMovedRows(object);
    return storesRows(object) || (orForwards && storageAt(object, this.step, this.schema) !== undefined);
  }

  /** Whether the change has made an object that still has no name of the earlier schema. */
  private isNew(object: SchemaObject): boolean {
    const { steps, pairs } = this.comparison;
    const birth = this.schema.stepOf(object.origin.statement);
    if (!birth || !steps.added.has(birth)) return false;
    const earlier = pairs.predecessors.get(this.schema)?.timeline;
    const isOldName = earlier?.objectAt(object.name.key, END) !== undefined;
    const isEdited = steps.editedMigrations.has(birth.file.path) || birth.group.role !== "migration";
    const wasThere = isEdited && earlier?.objectAt(this.firstNameOf(object).key, END) !== undefined;
    // Under an old name it takes the programs' inserts, and may have been filled with the old rows.
    return !wasThere && !(isOldName && tableOf(object));
  }

  private isNewColumn({ name }: Column, table: SchemaObject): boolean {
    const { pairs, steps } = this.comparison;
    const actions = this.schema.timeline
      .changesOf(table.name.key)
      .flatMap(({ step, action }) => (steps.added.has(step) && step.index <= this.step.index && action) || []);
    const isAdded =
      actions.some((action) => action.kind === "add-column" && action.column.name.text === name) &&
      !actions.some((action) => action.kind === "rename-column" && action.to.text === name);
    const old = pairs.predecessors.get(this.schema)?.timeline.objectAt(table.name.key, END)?.columns;
    return isAdded && old?.open === false && !old.byName.has(name);
  }

  /** Whether an earlier step has stored its values under another name, as a rename by a copy does. */
  private isCopied({ name }: Column, table: SchemaObject): boolean {
    const copy = this.comparison.pairs.of("after", this.schema, table)?.copiedColumns?.get(name);
    return copy !== undefined && copy.stored.index < this.step.index;
  }

  /** Whether a MOVE PARTITION has left rows in it that are nowhere else. */
  private hasMovedRows(object: SchemaObject): boolean {
    return eventsOf(object, this.schema).some(
      ({ step, kind }) =>
        kind === "attach" &&
        step.index < this.step.index &&
        step.touches.some(({ action }) => action?.kind === "partition" && action.operation === "move"),
    );
  }

  /** The change makes it, and drops it again. */
  private isScratch(object: SchemaObject | undefined): boolean {
    return object !== undefined && this.isNew(object) && !this.comparison.pairs.of("after", this.schema, object);
  }

  private firstNameOf(object: SchemaObject): SchemaObject["name"] {
    return this.schema.stepOf(object.origin.statement)?.changes[0]?.after?.name ?? object.name;
  }

  /** For a table that the change has moved aside. */
  private earlierNameOf(object: SchemaObject): string {
    const move = this.schema.steps
      .flatMap((step) =>
        this.comparison.steps.added.has(step) && step.statement.kind === "rename" ? step.changes : [],
      )
      .find(({ before }) => before?.origin.statement === object.origin.statement);
    return move && move.key !== object.name.key ? `, the former ${code(move.before!.name.display)},` : "";
  }

  private copyOf(object: SchemaObject): string {
    const { flow, steps } = this.schema;
    const copy = steps
      .slice(0, this.step.index)
      .findLast(
        (step) =>
          this.comparison.steps.added.has(step) &&
          step.statement.kind !== "query" &&
          !this.isScratch(step.touches[0]?.object ?? step.changes[0]?.after) &&
          flow
            .queryOf(step)
            ?.resolution.reads.some((read) => read.storage?.origin.statement === object.origin.statement),
      );
    return copy ? ` Before that, ${this.placeOf(copy)} copies from it.` : "";
  }

  private sources(): string[] {
    const { flow } = this.schema;
    const { resolution } = flow.queryOf(this.step) ?? flow.versionBegunBy(this.step)?.atBirth ?? {};
    const functions = resolution?.selects.flatMap(({ relations }) =>
      relations.flatMap(({ item: { source }, query }) => (source.kind === "call" && !query ? `${source.name}(…)` : [])),
    );
    const reads = resolution?.reads.filter(({ via }) => via === "from" || via === "join") ?? [];
    return [...new Set([...reads.map(({ reference }) => reference.display), ...(functions ?? [])])];
  }

  private find(name: ObjectName): SchemaObject | undefined {
    return this.schema.flow.find(referenceTo(name, this.step.database), this.step.index);
  }

  private nameOf(name: ObjectName): string {
    return code(referenceTo(name, this.step.database).display);
  }

  private has(word: string, span: Span): boolean {
    return tokensIn(this.step.file, span).some(({ key }) => key === word);
  }

  private placeOf({ file, statement }: Step): string {
    const { line } = this.comparison.now.lineOf({ path: file.path, start: statement.start });
    return file === this.step.file ? `line ${line}` : code(`${baseNameOf(file.path)}:${line}`);
  }
}

function storesRows(object: SchemaObject): boolean {
  const family = tableOf(object)?.engine.family;
  if (family === undefined) return object.kind === "opaque";
  return !discardsRows(family) && !forwardsInserts(family) && !isFilledElsewhere(family);
}

function holdsNoValues(column: Column): boolean {
  return column.default?.kind === "alias" || column.default?.kind === "ephemeral";
}

/** ClickHouse then changes only the table's description. */
function gainsMembers(old: Column | undefined, fresh: Column | undefined): boolean {
  const [a, b] = [old?.type, fresh?.type];
  return (
    a?.kind === "enum" &&
    b?.kind === "enum" &&
    a.bits === b.bits &&
    a.members.every(({ name, value }) => b.members.some((each) => each.name === name && each.value === value))
  );
}
