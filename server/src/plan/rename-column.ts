import { identifier } from "../dialect/identifiers";
import type { Schema } from "../graph/analyze";
import { named } from "../schema/names";
import { isOrdinary, isSameObject, type SchemaObject, type Table } from "../schema/objects";
import { type Migration, noted, type SchemaChange, type Settings, type TableChange } from "../sql/changes";
import { textOfElement } from "../sql/edits";
import { Refusal } from "../sql/refusal";
import { allowedSubjectOf, subjectOf } from "../sql/subjects";
import { code, listOf } from "../text/wording";
import { clauseActions } from "./column-clauses";
import { Definitions, exprsOfTtl } from "./rename/definitions";
import { whyNotTheseNames, whyOthersKeep, whyTableKeeps } from "./rename/obstacles";
import { stopIfInsertsNeed } from "./rename/old-inserts";
import type { Names } from "./rename/view-edits";
import { changesOfViews, type Stage, type ViewChanges, viewsWriting } from "./rename/views";
import { waitForInserts } from "./wait";

export const INSERT_STYLES = ["by-position", "by-name"] as const;

export interface Renaming extends Names {
  /** How programs that give no column list match their values with columns. Without it, the migration asks the log. */
  readonly inserts?: (typeof INSERT_STYLES)[number];
  /** The project's other schemas, whose views may use the table. */
  readonly neighbours?: readonly Schema[];
}

/** What becomes of the old name: nothing is left, only a column list can give it, or it stays a column. */
type Remains = "dropped" | "ephemeral" | "column";

interface Job {
  /** The table that holds the rows, then the Distributed tables in front of it. */
  readonly tables: readonly Definitions[];
  /** The column's name in `tables`. */
  readonly name: string;
  readonly remains: Remains;
  /** The views whose refresh replaces the table. */
  readonly refreshers: readonly SchemaObject[];
  readonly stage: Stage;
}

/**
 * It copies the column and never uses RENAME COLUMN, which drops the values of every insert that is running, and which
 * no view's query can be right on both sides of.
 */
export function renameColumn(object: SchemaObject, renaming: Renaming, stage: Stage): Migration {
  const { from, to, inserts, neighbours = [] } = renaming;
  const tables = tablesToChange(object, renaming, stage);
  const definitions = tables.map((table) => new Definitions(table, stage));
  const writers = viewsWriting(tables, stage);
  const refreshers = writers.flatMap(({ view }) =>
    view.kind !== "view" && view.refresh && !view.refresh.append ? view : [],
  );
  const obstacle =
    definitions.map((each) => whyTableKeeps(each, renaming)).find(Boolean) ??
    whyOthersKeep(tables, writers, renaming, stage, neighbours);
  if (obstacle) throw new Refusal(obstacle);
  if (refreshers[0] && tables.some(isOnSeveralServers))
    throw new Refusal(
      `A refresh of ${named(refreshers[0])} replaces the table, and one statement cannot hold that back on every server. Drop the view, rename the column, and create the view again.`,
    );

  const isWritten = isOrdinary(definitions[0]!.column(from));
  // A Distributed table may have blocks queued under the old name for any length of time.
  const isForViews = writers.length > 0 && tables.length === 1 && !inserts;
  const remains = !isWritten || isForViews ? "dropped" : inserts === "by-name" ? "column" : "ephemeral";
  const job: Job = { tables: definitions, name: from, remains, refreshers, stage };
  const views = changesOfViews(tables, renaming, stage);
  const guard = isWritten && !inserts ? stopIfInsertsNeed(tables, from, remains === "dropped") : [];
  const summary = `Rename ${code(from)} to ${code(to)} in ${listOf(tables.map(named))}, by a copy: RENAME COLUMN loses the values of the inserts that are running. After each statement, every insert and view works. If one fails, go on from it.`;
  const back = { from: to, to: from };
  return {
    up: noted([summary], ...guard, ...steps(job, renaming, views.up)),
    down:
      remains === "dropped" && views.down
        ? [...(isWritten ? stopIfInsertsNeed(tables, to, true) : []), ...steps(job, back, views.down)]
        : undefined,
  };
}

/** The table behind `object`, and each table in front of that which has the column. */
export function tablesToChange(object: SchemaObject, names: Names, { schema, moment }: Stage): Table[] {
  if (object.kind !== "table") {
    const hint =
      object.kind === "materialized-view" && object.to ? ` Name its target, ${code(object.to.display)}.` : "";
    throw new Refusal(`${named(object)} is not a table, and ClickHouse cannot alter its columns.${hint}`);
  }
  const storage = schema.flow.routeOf(object, moment).at(-1)!;
  if (storage.kind !== "table" || storage.behind)
    throw new Refusal(`The files do not define the table behind ${named(object)}, whose column has to change too.`);
  const fronts = schema.timeline
    .objectsAt(moment)
    .filter((each): each is Table => each.kind === "table" && each.behind !== undefined)
    .filter((each) => each.columns.open || each.columns.byName.has(names.from))
    .filter((each) => isSameObject(schema.flow.routeOf(each, moment).at(-1), storage));
  const tables = [storage, ...fronts];
  const obstacle = tables.map((table) => whyNotTheseNames(table, names)).find(Boolean);
  if (obstacle) throw new Refusal(obstacle);
  return tables;
}

function steps(job: Job, names: Names, views: ViewChanges): SchemaChange[] {
  const { tables, name, refreshers, stage } = job;
  const [from, to] = [code(names.from), code(names.to)];
  const storage = tables[0]!;
  const column = storage.column(name);
  const wait = waitForInserts(
    tables.map(({ table }) => table),
    stage.schema,
  );
  const thenWait = (changes: readonly SchemaChange[]): SchemaChange[] =>
    changes.length > 0 ? [...changes, ...wait] : [];
  const inEach = (actionsOf: (table: Definitions) => TableChange[]): SchemaChange[] =>
    tables.flatMap((each) => alterEverywhere(each.table, actionsOf(each), stage));
  const refreshes = (command: string): SchemaChange[] =>
    refreshers.map((view) => ({ kind: "system", command, table: subjectOf(view, stage.database) }));

  const add = inEach((each) => [addition(each, name, names)]).map((change) => ({ ...change, ifNotExists: true }));
  const fill: SchemaChange = {
    kind: "alter",
    table: allowedSubjectOf(storage.table, stage.database, stage.schema),
    actions: [{ kind: "materialize-column", name: names.to }],
    settings: { mutations_sync: "2" },
    notes: [
      "Write the copy into the rows that are there. This mutation reads and writes the one column, which is on disk twice meanwhile.",
    ],
  };
  const isStored = storage.table.engine.isMergeTree && column.default?.kind !== "alias";
  const handOver = inEach((each) => handingOver(each, job, names));
  const drop = [
    ...(isOrdinary(column)
      ? inEach((each) => [{ kind: "modify-default", name: names.to, default: each.defaultOf(each.column(name)) }])
      : []),
    ...(isOrdinary(column) && isStored
      ? noted(
          ["DROP COLUMN leaves the files of an EPHEMERAL column on disk, so it becomes a stored one first."],
          ...inEach(() => [
            { kind: "modify-default", name: names.from, default: { kind: "materialized", sql: identifier(names.to) } },
          ]),
        )
      : []),
    ...inEach(() => [{ kind: "drop-column", name: names.from }]),
  ];
  return [
    ...thenWait(
      noted(["A refresh would put the table's old columns back, so hold it until the end."], ...refreshes("STOP VIEW")),
    ),
    ...thenWait(noted([`${to} begins as a copy of ${from}, which \`*\` and inserts do not see.`], ...add)),
    ...clauseActions(undefined, { name: names.to, type: column.type, clauses: storage.clausesOf(column) }).flatMap(
      (action) => alterEverywhere(storage.table, [action], stage),
    ),
    ...(isStored ? [fill] : []),
    ...tables.flatMap((each) => changesOfClauses(each, { from: name, to: names.to }, stage)),
    ...thenWait(noted([`Views read ${to} from here on. Their outputs keep their names.`], ...views.readers)),
    ...thenWait(noted(notesOfHandOver(job, names), ...handOver)),
    ...thenWait(noted([`Views write ${to} from here on.`], ...views.writers)),
    ...(job.remains === "dropped" ? noted([`Nothing in these files uses ${from} any more.`], ...drop) : []),
    ...noted(["Let it refresh again."], ...refreshes("START VIEW")),
    ...(job.remains === "ephemeral" && isStored ? [purge(storage.table, names, stage)] : []),
  ];
}

/** No mutation removes the files of an EPHEMERAL column, and each fails on a compact part that has them. Only a merge helps. */
function purge(table: Table, { from }: Names, { database }: Stage): SchemaChange {
  const notes = [
    `Until a merge removes ${code(from)} from each compact part, every UPDATE, DELETE and other mutation of the table fails. This writes all parts anew. On a large table, you can instead add PARTITION ID before FINAL, and run it for each partition in which system.parts_columns shows ${code(from)} in an active part of type Compact.`,
  ];
  return { kind: "optimize", table: subjectOf(table, database), notes };
}

function addition(table: Definitions, name: string, { from, to }: Names): TableChange {
  const column = table.column(name);
  const value =
    column.default?.kind === "alias"
      ? table.defaultOf(column)
      : ({ kind: "materialized", sql: identifier(from) } as const);
  return {
    kind: "add-column",
    column: { name: to, type: column.type, default: value, clauses: table.clausesOf(column) },
    after: from,
  };
}

/** The indexes, constraints and TTL that use the column move to its copy. */
function changesOfClauses(definitions: Definitions, names: Names, stage: Stage): SchemaChange[] {
  const { table } = definitions;
  const alter = (...actions: TableChange[]): SchemaChange[] => alterEverywhere(table, actions, stage);
  const elements = table.elements.filter(({ exprs }) => definitions.uses(exprs, names.from));
  const changes = elements.flatMap((each) => {
    const name = each.name.text;
    const element = textOfElement(each, definitions.renamings(each.exprs, names));
    if (each.kind === "constraint")
      return noted(
        ["The constraint checks the copy."],
        ...alter({ kind: "drop-constraint", name }, { kind: "add-element", element }),
      );
    return noted(
      ["The index is built again on the copy. Queries do without it until that mutation has ended."],
      ...alter({ kind: "drop-index", name }),
      ...alter({ kind: "add-element", element }),
      ...alter({ kind: "materialize-index", name }),
    );
  });
  if (!definitions.uses(table.ttl.flatMap(exprsOfTtl), names.from)) return changes;
  const ttl = table.ttl.map((rule) => definitions.textOf(rule, exprsOfTtl(rule), names)).join(", ");
  const modify = alterEverywhere(table, [{ kind: "modify-ttl", ttl }], stage, { materialize_ttl_after_modify: "0" });
  return [...changes, ...noted(["Rows expire at the same times as before, so no part is rewritten."], ...modify)];
}

/** One ALTER, so that no insert finds more or fewer columns than it has values for. */
function handingOver(table: Definitions, { name, remains }: Job, { from, to }: Names): TableChange[] {
  const column = table.column(name);
  const own = table.defaultOf(column);
  const dependents = [...table.table.columns.byName.values()]
    .filter((other) => table.uses([other.default?.expr], name))
    .map((other): TableChange => ({
      kind: "modify-default",
      name: other.name,
      default: table.defaultOf(other, { from: name, to }),
    }));
  if (own?.kind === "alias") return dependents;
  if (own?.kind === "materialized") return [{ kind: "modify-default", name: to, default: own }, ...dependents];
  const hidden: TableChange = {
    kind: "modify-column",
    column: { name: from, type: column.type, default: { kind: "ephemeral", sql: own?.sql ?? "" } },
  };
  return [
    ...(remains === "column" ? [] : [hidden]),
    { kind: "modify-default", name: to, default: { kind: "default", sql: identifier(from) } },
    ...dependents,
  ];
}

function notesOfHandOver({ tables, name, remains }: Job, { from, to }: Names): string[] {
  const column = tables[0]!.column(name);
  if (!isOrdinary(column)) return [`No expression uses ${code(from)} from here on.`];
  const now =
    remains === "column"
      ? `Inserts may give either name from here on, and only ${code(to)} has every value. The table has one more column, so an insert by position fails.`
      : `${code(to)} takes the place of ${code(from)}, also for inserts by position. ${code(from)} can no longer be read, and an insert that lists it fills ${code(to)}.`;
  if (remains === "dropped") return [now];
  const own = tables[0]!.defaultOf(column);
  const reset = own ? `DEFAULT ${own.sql}` : "REMOVE DEFAULT";
  return [
    now,
    `Once no program inserts ${code(from)}, a later migration can run MODIFY COLUMN ${identifier(to)} ${reset}, then MODIFY COLUMN ${identifier(from)} MATERIALIZED ${identifier(to)} so that its files go too, then DROP COLUMN ${identifier(from)}.`,
  ];
}

/** The next step relies on it, so it waits for each replica. */
function alterEverywhere(
  table: Table,
  actions: readonly TableChange[],
  { database, schema }: Stage,
  own?: Settings,
): SchemaChange[] {
  const settings = table.engine.replicated === false ? own : { ...own, alter_sync: "2" };
  return actions.length > 0
    ? [{ kind: "alter", table: allowedSubjectOf(table, database, schema), actions, settings }]
    : [];
}

function isOnSeveralServers({ cluster, engine }: Table): boolean {
  return typeof cluster === "object" || engine.replicated === true;
}
