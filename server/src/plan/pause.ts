import { isFullyKnown } from "../dialect/type-traits";
import { named } from "../schema/names";
import type { Table } from "../schema/objects";
import { followsFromKey } from "../semantics/dimensions";
import { alter, noted, type SchemaChange, type Subject } from "../sql/changes";
import type { Scene } from "../sql/draft";
import { Refusal } from "../sql/refusal";
import { code, listOf } from "../text/wording";
import { columnNamed, namesIn } from "./alterations";
import { syncReplica } from "./cluster";
import { type Definition, definitionOf, familyOf, scratchStorage } from "./definition";
import { Epoch, type EpochColumn, epochEdits } from "./epoch";
import { requireUnmergedHelpers } from "./merge-tables";
import { helperOf, sqlOf, subjectIn } from "./names";
import { copyOf, insertOf, nested, rowsOf } from "./queries";
import { modifyQuery, type Writer } from "./writers";

/** A view that is paused, and the table that it writes once it is resumed. */
export interface PausedWriter extends Writer {
  readonly target: Subject;
  readonly definition: Definition;
}

/**
 * Keeps views from writing their targets for a while, though inserts go on. What they would have written is parked,
 * and inserted afterwards, so the targets lag but lose nothing.
 */
export class Pause {
  constructor(
    private readonly writers: readonly PausedWriter[],
    private readonly epoch: EpochColumn,
    private readonly scene: Scene,
  ) {}

  begin(): SchemaChange[] {
    const { writers, scene } = this;
    const targets = [...new Set(writers.map(({ model }) => model.storage!))];
    requireUnmergedHelpers([...targets, ...writers.map(({ model }) => model.view)], scene.schema);
    const names = listOf(targets.map(named), Infinity);
    const filters = writers.map(withoutPausedRows);
    return [
      ...writers.flatMap((writer) => this.parking(writer)),
      ...noted([`The view${writers.length > 1 ? "s leave" : " leaves"} those rows out.`], ...filters),
      ...this.epoch.begin(
        Epoch.paused,
        `The pause begins. Until it ends, readers of ${names} see no new rows. From here on, do not start again: go on from the statement that failed.`,
      ),
      ...targets.flatMap((table) => syncReplica(table, subjectIn(scene, table))),
    ];
  }

  /** Each view must by then have its wanted query, for all but the paused rows. The column goes last, as it marks a run unfinished. */
  end(cleanUp: readonly SchemaChange[] = []): SchemaChange[] {
    const { writers, epoch } = this;
    const why = `Add the parked rows, which runs the views further down. Run it once only. If it fails after it has written rows, go on, and then run "chmv generate repair" on their days.`;
    const inserts = writers.flatMap((writer) => [
      ...syncReplica(modelOf(writer), this.helper(writer, "parked")),
      insertOf(writer.target, copyOf(sqlOf(this.helper(writer, "parked")), rowsOf(writer.wanted).columns)),
    ]);
    return [
      ...epoch.begin(Epoch.resumed, "The pause ends."),
      ...noted([why], ...inserts),
      ...noted(
        ["No more rows are parked, so take every row again."],
        ...writers.map((writer): SchemaChange => ({ kind: "drop-view", table: this.helper(writer, "parking") })),
        ...writers.map(({ model, wanted }) => modifyQuery(model, wanted)),
      ),
      ...epoch.wait(),
      ...writers.map((writer): SchemaChange => ({ kind: "drop-table", table: this.helper(writer, "parked") })),
      ...cleanUp,
      ...epoch.drop(),
    ];
  }

  private parking(writer: PausedWriter): SchemaChange[] {
    const { model, wanted, definition } = writer;
    const { schema } = this.scene;
    const table = this.helper(writer, "parked");
    const rows = rowsOf(wanted);
    const own = rows.columns.map((name) => {
      const column = columnNamed(definition, name);
      if (column) return { name, type: column.type };
      throw new Refusal(`The target of ${named(model.view)} has no column ${code(name)}. Mend the view first.`);
    });
    const columns = own.every(({ type }) => isFullyKnown(type)) ? own : { query: rows.query };
    const like = modelOf(writer) === writer.source ? definitionOf(writer.source, schema) : definition;
    const { query } = rowsOf(wanted, epochEdits(wanted, "=", Epoch.paused));
    const view = this.helper(writer, "parking");
    return noted(
      [`What ${named(model.view)} would write during the pause is parked here.`],
      {
        kind: "create-table",
        table,
        columns,
        storage: scratchStorage(table, like, schema),
        ifNotExists: true,
        unlisted: own,
      },
      { kind: "create-materialized-view", view, target: { to: table.name }, query, ifNotExists: true },
    );
  }

  private helper({ model }: Writer, purpose: "parked" | "parking"): Subject {
    return helperOf(subjectIn(this.scene, model.view), purpose);
  }
}

function withoutPausedRows({ model, present }: Writer): SchemaChange {
  const edits = epochEdits(present, "!=", Epoch.paused);
  const { inner } = model.view;
  const { outputs } = present.resolution.query;
  if (!inner || !outputs.some(({ item }) => item.kind === "star")) return modifyQuery(model, present, edits);
  // `*` may have gained columns, and MODIFY QUERY refuses any that an inner table lacks.
  const { query, columns } = rowsOf(present, edits);
  const stored = columns.filter((name) => inner.columns.byName.has(name));
  return alter(subjectIn(present, model.view), { kind: "modify-query", query: copyOf(nested(query), stored).query });
}

/** The table whose replication the parked rows share. */
function modelOf({ model, source }: Writer): Table {
  return model.storage!.engine.isMergeTree ? model.storage! : source;
}

/** History and parked rows are inserted after newer ones, which must not decide which row stays. */
export function requireAnyOrder(writer: Pick<Writer, "model">, definition: Definition, { schema }: Scene): void {
  const { feed, storage } = writer.model;
  const family = familyOf(definition);
  const isByArrival =
    family === "keyed" || family === "coalescing" || (family === "replacing" && definition.engine.args.length === 0);
  if (!isByArrival || !feed) return;
  const keys = definition.orderBy.flatMap(namesIn);
  const loose = feed.links.find(
    ({ column }) => column && !keys.includes(column.name) && !followsFromKey(feed, column, schema),
  );
  if (loose)
    throw new Refusal(
      `${named(storage!)} keeps the ${code(loose.column!.name)} that was inserted last, so older rows would overwrite newer ones. Make it a ReplacingMergeTree with a version column.`,
    );
}
