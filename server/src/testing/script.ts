// What a test runs: the part of the schema that its inserts reach, and its steps with and without merges.
import { discardsRows, forwardsInserts } from "../dialect/engines";
import { identifier } from "../dialect/identifiers";
import type { Schema } from "../graph/analyze";
import type { ViewModel } from "../graph/model";
import { defineView, sourceOf, targetOf } from "../rehearse/local/pipeline";
import { DATABASE, mergeOf, Stage } from "../rehearse/local/stage";
import { localEngineOf, STAND_IN } from "../rehearse/local/tables";
import { Obstacle } from "../rehearse/outcome";
import { type Abilities, maxPartitionsFor, PARTITION_LIMIT, settingsFor } from "../rehearse/session";
import { END } from "../replay/timeline";
import { type Lookup, storageOf } from "../schema/lookup";
import { named } from "../schema/names";
import { type Dictionary, hasTtlNow, type SchemaObject, type Table } from "../schema/objects";
import type { CreateDictionary } from "../syntax/statement-tree";
import { counted } from "../text/printable";
import { listOf } from "../text/wording";
import { TestError } from "./error";
import type { Step, ViewTest } from "./file";
import { bind, type BoundExpectation, type BoundStep } from "./statements";

export interface ScriptLine {
  readonly sql: string;
  /** What an error in it means, as the start of a sentence. */
  readonly event: string;
  readonly offset: number;
  readonly expectation?: BoundExpectation;
}

export interface TestScript {
  /** No part is ever merged. */
  readonly unmerged: readonly ScriptLine[];
  /** Each table is merged whenever it gets rows. */
  readonly merged: readonly ScriptLine[];
  readonly notes: readonly string[];
}

const AS_TEXT = "FORMAT JSONCompactStringsEachRowWithNamesAndTypes";
const STOP_MERGES = "SYSTEM STOP MERGES";

export function scriptOf(test: ViewTest, schema: Schema, abilities: Abilities): TestScript {
  return new ScriptWriter(test, schema, abilities).write();
}

class ScriptWriter {
  private readonly lookup: Lookup;
  private readonly steps: readonly BoundStep[];
  /** Every view that the test runs, with the first step that does. */
  private readonly views = new Map<ViewModel, Step>();
  private readonly viewNames = new Map<ViewModel, string>();
  private readonly filledByName = new Set<SchemaObject>();
  private readonly notes: string[] = [];
  private readonly stage: Stage;

  constructor(
    private readonly test: ViewTest,
    private readonly schema: Schema,
    private readonly abilities: Abilities,
  ) {
    this.lookup = schema.timeline.lookupAt(END);
    this.steps = test.steps.map((step) => at(step, () => bind(step, schema)));
    for (const bound of this.steps) {
      if (bound.kind === "insert") this.filledByName.add(bound.into);
      for (const model of this.viewsRunBy(bound)) if (!this.views.has(model)) this.views.set(model, bound.step);
    }
    const targets = [...this.views.keys()].flatMap(({ storage }) => (storage ? [[storage, "own"] as const] : []));
    this.stage = new Stage(schema, abilities, new Map(targets));
  }

  write(): TestScript {
    const { stage, test } = this;
    this.defineViews();
    const statements = this.steps.map((bound) => at(bound.step, () => this.statementsOf(bound)));
    // A dictionary's source may bring further dictionaries, which this loop then meets.
    for (const { object } of stage.sides) {
      const source = this.loadedInto(object);
      if (source) at(test, () => stage.ofObject(source));
    }
    const reached = new Set<SchemaObject>();
    const line = (sql: string, event: string, offset = test.start): ScriptLine => ({ sql, event, offset });
    const start = [
      ...[
        `DROP DATABASE IF EXISTS ${DATABASE} SYNC`,
        `CREATE DATABASE ${DATABASE} ENGINE = Atomic`,
        `USE ${DATABASE}`,
        settingsFor([...this.viewNames.keys()], this.schema, this.abilities),
        `SET ${PARTITION_LIMIT} = ${maxPartitionsFor([...this.viewNames.keys()])}`,
      ].map((sql) => line(sql, "ClickHouse could not start the test")),
      ...stage.definitions.map(({ sql, object }) =>
        line(
          object?.kind === "table" && discardsRows(object.engine.family) ? sql.replace(STAND_IN, "ENGINE = Null") : sql,
          `ClickHouse refuses to create ${object ? named(object) : "a SQL function"}`,
        ),
      ),
    ];
    const [unmerged, merged] = [[...start], [...start]];
    this.steps.forEach((bound, index) => {
      const offset = bound.step.start;
      const event = { insert: "The insert fails", refresh: "The refresh fails", expect: "The query fails" }[bound.kind];
      const own = statements[index]!.map((sql) => line(sql, event, offset));
      if (bound.kind === "expect") {
        this.requireReached(bound, reached);
        for (const script of [unmerged, merged]) script.push({ ...own[0]!, expectation: bound });
        return;
      }
      const written = this.writtenBy(bound);
      const merges = [...written].flatMap((table) =>
        table.kind === "table" && table.engine.isMergeTree && localEngineOf(table)
          ? line(mergeOf(stage.ofObject(table)), `A merge of ${named(table)} fails`, offset)
          : [],
      );
      const loads = at(bound.step, () => this.loadsAfter(written)).map((sql) =>
        line(sql, "A dictionary cannot be loaded", offset),
      );
      for (const object of written) reached.add(object);
      // A refresh puts a new table in its target's place, so merges are stopped anew each time.
      unmerged.push(line(STOP_MERGES, event, offset), ...own, ...loads);
      merged.push(...own, ...merges, ...loads);
    });
    return { unmerged, merged, notes: [...this.notes, ...this.whatIsLeftOut(reached)] };
  }

  /** A view that cannot run here stops only the tests that depend on it. */
  private defineViews(): void {
    const needed = new Set<SchemaObject>();
    const need = (objects: readonly SchemaObject[], step: Step, unread: readonly unknown[] = []): void => {
      for (const object of objects) {
        if (!unread.includes(object)) requireStoredRows(object, step);
        needed.add(object);
      }
    };
    for (const bound of this.steps) {
      const { step } = bound;
      if (bound.kind !== "refresh")
        need(
          at(step, () => this.objectsOf(bound.kind === "expect" ? bound.query : bound.rest)),
          step,
        );
    }
    const define = (model: ViewModel, stage: Stage): string => {
      if (!model.isSound) throw new Obstacle("it does not parse");
      if (model.view.refresh?.incremental) throw new Obstacle("chmv cannot run APPEND INCREMENTAL");
      return defineView(model, targetOf(model), stage);
    };
    for (const object of needed) {
      for (const [model, step] of this.views) {
        if ((model.storage ?? model.target) !== object) continue;
        const objects = at(step, () => this.objectsOf((stage) => define(model, stage)), model);
        need(objects, step, [object, model.isIncremental && sourceOf(model)]);
      }
    }
    for (const model of this.views.keys()) {
      try {
        this.objectsOf((stage) => define(model, stage));
      } catch (error) {
        if (!(error instanceof Obstacle)) throw error;
        this.notes.push(`${named(model.view)} is not run: ${error.message}.`);
        continue;
      }
      this.viewNames.set(model, define(model, this.stage));
    }
    for (const bound of this.steps) this.requireSameTriggers(bound);
  }

  /** A Distributed or Buffer table is its table here, so an insert behind it would run its views too. */
  private requireSameTriggers(bound: BoundStep): void {
    const [written, run] = [this.writtenBy(bound), this.viewsRunBy(bound)];
    for (const model of this.viewNames.keys()) {
      const front = model.source?.object;
      const isBypassed = front?.kind === "table" && forwardsInserts(front.engine.family) && !run.includes(model);
      if (isBypassed && written.has(sourceOf(model)!))
        throw new TestError(
          `chmv cannot run ${named(model.view)} for rows that go through ${named(front)} and skip it for those that do not. Use two tests.`,
          bound.step.start,
        );
    }
  }

  private requireReached({ query, step }: BoundExpectation, reached: ReadonlySet<SchemaObject>): void {
    const read = this.objectsOf(query).filter(({ kind }) => kind !== "view");
    if (read.length === 0 || read.some((object) => reached.has(object))) return;
    const refreshed = read.flatMap((object) => this.schema.flow.feedersOf(object)).find(({ view }) => view.refresh);
    const advice = refreshed ? ` Add SYSTEM REFRESH VIEW ${refreshed.view.name.display}; before it.` : "";
    throw new TestError(
      `No statement before this EXPECT writes to ${listOf([...new Set(read.map(named))])}, directly or through a view.${advice}`,
      step.start,
    );
  }

  private statementsOf(bound: BoundStep): string[] {
    const { stage } = this;
    if (bound.kind === "expect") return [`${bound.query(stage)}\n${AS_TEXT}`];
    if (bound.kind === "refresh") {
      const name = this.viewNames.get(bound.model);
      return name ? [`SYSTEM REFRESH VIEW ${name}`, `SYSTEM WAIT VIEW ${name}`] : [];
    }
    const into = this.storedIn(bound.into);
    const name = stage.ofObject(into);
    if (into.kind === "view") throw new Obstacle(`${named(into)} is a plain view, which takes no inserts`);
    const table = into.kind === "dictionary" ? stage.sides.find(({ object }) => object === into)!.name : name;
    return [`INSERT INTO ${identifier(table)} ${bound.rest(stage)}`];
  }

  /** Adds the dictionaries that change to `written`. */
  private loadsAfter(written: Set<SchemaObject>): string[] {
    return this.stage.sides.toReversed().flatMap(({ name, object, settle }) => {
      if (object.kind !== "dictionary") return [];
      if (written.has(object)) return [settle!];
      const source = this.loadedInto(object);
      if (!source || !this.objectsOf((stage) => stage.ofObject(source)).some((each) => written.has(each))) return [];
      if (!loadsWholeTable(object, source))
        throw new Obstacle(`chmv cannot load ${named(object)} from its source. Insert into the dictionary by its name`);
      written.add(object);
      const columns = [...object.columns.byName.keys()].map(identifier).join(", ");
      const from = identifier(this.stage.ofObject(source));
      const rows = identifier(name);
      return [`TRUNCATE TABLE ${rows}`, `INSERT INTO ${rows} (${columns}) SELECT ${columns} FROM ${from}`, settle!];
    });
  }

  private whatIsLeftOut(reached: ReadonlySet<SchemaObject>): string[] {
    const objects = [...new Set(this.stage.definitions.flatMap(({ object }) => object ?? []))];
    const tables = objects.filter((object): object is Table => object.kind === "table" && reached.has(object));
    const say = (found: readonly SchemaObject[], sentence: (names: string) => string): string[] =>
      found.length > 0 ? [sentence(listOf(found.map(named)))] : [];
    const unread = this.schema.steps.filter(({ statement }) => statement.broken).length;
    return [
      ...(unread > 0 ? [`chmv cannot read ${counted(unread, "statement")} of the schema, which may matter.`] : []),
      ...say(tables.filter(hasTtlNow), (names) => `No TTL is applied to ${names}.`),
      ...say(
        tables.filter(({ elements }) => elements.some(({ kind }) => kind === "constraint")),
        (names) => `No constraint is checked on ${names}.`,
      ),
      ...say(
        objects.filter((object) => object.kind === "dictionary" && !reached.has(object)),
        (names) => `The test gives no rows to the dictionary ${names}.`,
      ),
      ...say(
        this.schema.objects.filter(({ kind }) => kind === "opaque"),
        (names) => `chmv cannot read ${names}, which may take part.`,
      ),
    ];
  }

  private viewsRunBy(bound: BoundStep): readonly ViewModel[] {
    const { flow } = this.schema;
    if (bound.kind === "expect") return [];
    if (bound.kind === "insert") {
      const { into } = bound;
      const to = into.kind === "materialized-view" && into.to ? this.lookup.object(into.to) : undefined;
      return into.kind === "dictionary" ? [] : flow.cascadeOf(to ?? into);
    }
    const { model } = bound;
    return [model, ...(model.target && flow.successorsOf(model).length > 0 ? flow.cascadeOf(model.target) : [])];
  }

  private writtenBy(bound: BoundStep): Set<SchemaObject> {
    const views = this.viewsRunBy(bound).filter((model) => this.viewNames.has(model));
    return new Set([...(bound.kind === "insert" ? [this.storedIn(bound.into)] : []), ...views.map(targetOf)]);
  }

  private storedIn(object: SchemaObject): SchemaObject {
    return storageOf(object, this.lookup) ?? object;
  }

  /** The source of a dictionary that the test does not fill itself. */
  private loadedInto(object: SchemaObject): SchemaObject | undefined {
    const isLoaded = object.kind === "dictionary" && !this.filledByName.has(object);
    return isLoaded ? object.source && this.lookup.object(object.source) : undefined;
  }

  /** All that some SQL needs, tried on a stage of its own so that a failure leaves nothing half made. */
  private objectsOf(work: (stage: Stage) => unknown): SchemaObject[] {
    const stage = new Stage(this.schema, this.abilities, new Map());
    work(stage);
    for (const { object } of stage.sides) {
      const source = this.loadedInto(object);
      if (source) stage.ofObject(source);
    }
    return [...new Set(stage.definitions.flatMap(({ object }) => object ?? []))];
  }
}

/** A table that stands in for another engine keeps rows that the real one would not. */
function requireStoredRows(object: SchemaObject, step: Step): void {
  if (object.kind !== "table" || localEngineOf(object)) return;
  const { family, name } = object.engine;
  if (family === "plain" || family === "external" || forwardsInserts(family)) return;
  const why = discardsRows(family) ? "keeps no rows" : "chmv cannot run";
  throw new TestError(`The test reads ${named(object)}, whose engine ${name} ${why}.`, step.start);
}

function loadsWholeTable({ origin, columns }: Dictionary, source: SchemaObject): boolean {
  const { options } = (origin.statement as CreateDictionary).source!;
  return !options.has("where") && [...columns.byName.keys()].every((name) => source.columns.byName.has(name));
}

/** Gives an obstacle its place in the test's file. */
function at<T>({ start }: { readonly start: number }, work: () => T, model?: ViewModel): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    throw new TestError(`${model ? `${named(model.view)} cannot be run: ` : ""}${error.message}.`, start);
  }
}
