import { castVerdict } from "../dialect/casts";
import { printType } from "../dialect/type-printer";
import { named } from "../schema/names";
import { type Column, holdsNoValues, isOrdinary, type Table } from "../schema/objects";
import { alter, noted, type SchemaChange, type Subject } from "../sql/changes";
import type { Scene } from "../sql/draft";
import { Refusal } from "../sql/refusal";
import { quote } from "../dialect/literals";
import { code } from "../text/wording";
import { columnNamed } from "./alterations";
import type { Coverage } from "./coverage";
import { type Days, dayOf } from "./days";
import { becoming, createTable, type Definition, definitionOf, differencesBetween, storageOf } from "./definition";
import { Epoch, epochEdits } from "./epoch";
import { idleQuery, idling, WHY_IDLE } from "./idle-query";
import { helperOf, sqlOf, subjectIn } from "./names";
import { copyOf, insertOf, nested, type Rows, rowsOf } from "./queries";
import type { Scope } from "./scope";
import { requireNoDefiner, type Writer } from "./writers";

/** How a table's history is computed again. */
export interface Recomputation {
  readonly coverage: Coverage;
  readonly limit?: { readonly days: Days; readonly time: Column };
}

/** One table that is built anew beside the present one, and then takes its name. */
export class Replacement {
  readonly subject: Subject;
  /** The view whose inner table it is. The two are replaced together. */
  readonly owner: Writer | undefined;
  private readonly next: Subject;
  /** Where computed rows go: the new table, unless some of them may have to give way to kept ones. */
  private readonly computed: Subject;

  constructor(
    readonly table: Table,
    readonly wanted: Definition,
    private readonly recomputation: Recomputation | undefined,
    private readonly scope: Scope,
    private readonly scene: Scene,
  ) {
    this.owner = scope.writersOf(table).find(({ model }) => model.view.inner === table);
    this.subject = becoming(subjectIn(scene, this.owner?.model.view ?? table), wanted);
    this.next = helperOf(this.subject, "next");
    this.computed = recomputation?.coverage.keeps ? helperOf(this.subject, "new") : this.next;
  }

  create(): SchemaChange[] {
    const tables = [
      ...new Set([...(this.owner ? [] : [this.next]), ...(this.computed === this.next ? [] : [this.computed])]),
    ];
    const old = helperOf(this.subject, "old");
    const hasOld = this.scene.schema.objects.some(({ name }) => name.key === `${this.table.name.key}_chmv_old`);
    return [
      ...noted(
        [
          `The new ${named(this.table)} is built beside the present one, so there must be room for ${this.computed === this.next ? "a second copy" : "two more copies"}.`,
        ],
        ...tables.flatMap((table): SchemaChange[] => [{ kind: "drop-table", table }, this.createAs(table)]),
        ...(this.isOwnerEarly ? this.createOwner() : []),
      ),
      ...(this.owner
        ? []
        : [{ kind: "drop-table" as const, table: old, notes: hasOld ? ["The copy that the last rebuild left."] : [] }]),
    ];
  }

  /** While the present pipeline still runs. */
  loadHistory(): SchemaChange[] {
    if (!this.recomputation || this.isLate) return [];
    const note = `Compute its history. This reads ${this.recomputation.limit ? "those days of " : "all of "}the source, while readers and inserts use the present table.`;
    return noted([note], ...this.compute((source) => (this.scope.has(source) ? undefined : ["=", Epoch.history])));
  }

  /** In the pause, once the tables above it have been replaced. */
  complete(): SchemaChange[] {
    const { recomputation, scope, next, computed, subject } = this;
    const own = !this.owner ? [] : this.isOwnerEarly ? [this.startOwner()] : this.createOwner();
    const again = `If one of the INSERTs into ${sqlOf(next)} is cut short, empty that table and run all of them again.`;
    if (!recomputation) return [...own, insertOf(next, this.copy(subject), `Copy its rows as they are. ${again}`)];
    const { coverage } = recomputation;
    const rest = noted(
      [
        `Compute ${this.isLate || scope.readersFor(this.table).some(({ source }) => scope.has(source)) ? `the rest of the new ${named(this.table)}` : "the rows that arrived meanwhile"}. ${again.replace(sqlOf(next), sqlOf(computed))}`,
      ],
      ...this.compute((source) =>
        scope.has(source) ? "all" : this.isLate ? ["<", Epoch.paused] : ["=", Epoch.loading],
      ),
    );
    if (!coverage.keeps) return [...own, ...rest];
    const columns = this.wanted.columns.filter(isOrdinary).map(({ name }) => name);
    return [
      ...own,
      ...rest,
      ...coverage.markExpired(),
      insertOf(next, this.copy(subject, coverage.isKept), `Keep ${coverage.keptDays}, as they are. ${again}`),
      insertOf(
        next,
        copyOf(sqlOf(computed), columns, `NOT (${coverage.isKept})`),
        "The other days are the computed ones.",
      ),
    ];
  }

  swap(): SchemaChange[] {
    const { subject, next } = this;
    const note = `Readers get the new ${named(this.table)} in one step. Run this once only: a second time would swap the tables back.`;
    const exchange: SchemaChange = { kind: "exchange", table: subject, other: next.name, notes: [note] };
    if (!this.owner) return [exchange];
    return [exchange, ...noted([`Stop the former view. ${WHY_IDLE}`], idling(next, this.owner.model))];
  }

  /** Once the inserts that began before the swap have ended. */
  cleanUp(): SchemaChange[] {
    const { next, computed, recomputation } = this;
    const old = helperOf(this.subject, "old");
    const note = `The former ${named(this.table)} stays, and gets no more rows. Drop it once you trust the new one.`;
    return [
      ...(recomputation?.coverage.keeps
        ? [{ kind: "drop-table" as const, table: computed }, ...recomputation.coverage.drop()]
        : []),
      this.owner ? { kind: "drop-view", table: next } : { kind: "rename", table: next, other: old.name, notes: [note] },
    ];
  }

  /** An owner that reads a table of the scope can be created only once that has its wanted columns, and stands still. */
  private get isOwnerEarly(): boolean {
    return this.owner !== undefined && !this.scope.has(this.owner.source);
  }

  private get isLate(): boolean {
    return this.owner !== undefined && !this.isOwnerEarly && this.computed === this.next;
  }

  private compute(select: Parameters<Scope["rowsOf"]>[2]): SchemaChange[] {
    const limit = this.recomputation?.limit;
    const limited = (rows: Rows): Rows =>
      limit
        ? copyOf(
            nested(rows.query),
            rows.columns,
            `${dayOf(limit.time, true)} BETWEEN ${quote(limit.days.from)} AND ${quote(limit.days.to)}`,
          )
        : rows;
    return this.scope
      .rowsOf(this.table, ({ wanted }) => wanted, select)
      .map((rows) => insertOf(this.computed, limited(rows)));
  }

  private createAs(table: Subject): SchemaChange {
    const { schema } = this.scene;
    const present = definitionOf(this.table, schema);
    const isSame = differencesBetween(present, this.wanted).length === 0 && !present.indexSettings?.length;
    // The server's own definition also has what was added by hand, but a copy of it would claim its path in Keeper.
    return isSame && !this.owner && this.wanted.engine.replication.length === 0
      ? { kind: "create-table-as", table, other: this.subject.name, unlisted: this.wanted.columns }
      : createTable(table, this.wanted, schema);
  }

  /** Before the pause no insert may run it, since a run that starts again drops it. */
  private createOwner(): SchemaChange[] {
    const { next, wanted: definition } = this;
    const { model, wanted } = this.owner!;
    const { comment } = model.view;
    requireNoDefiner(model.view, "Give it a TO table first.");
    const query = this.isOwnerEarly
      ? idleQuery(named(model.view), wanted.resolution, definition.columns.filter(isOrdinary))
      : rowsOf(wanted).query;
    const target = { ...storageOf(next, definition, this.scene.schema), columns: definition.columns };
    if (definition.elements.length > 0)
      throw new Refusal(
        `${named(this.table)} keeps its rows in an inner table with an index. Give it a TO table first.`,
      );
    return [
      { kind: "drop-view", table: next },
      { kind: "create-materialized-view", view: next, target, query },
      ...(comment === undefined ? [] : [alter(next, { kind: "modify-comment", comment })]),
    ];
  }

  private startOwner(): SchemaChange {
    const { wanted } = this.owner!;
    const { query } = rowsOf(wanted, epochEdits(wanted, "=", Epoch.resumed));
    const notes = ["The new view takes the rows after the pause."];
    return { ...alter(this.next, { kind: "modify-query", query }), notes };
  }

  private copy(from: Subject, condition?: string): Rows {
    const shared = [...this.table.columns.byName.values()].filter(({ name, type, default: own }) => {
      const other = columnNamed(this.wanted, name);
      if (!other || holdsNoValues(other)) return false;
      const isComputed = !isOrdinary(other);
      // A stored value is copied, as an ALTER would leave it. Its expression may give another by now.
      if (own?.kind === "ephemeral" || (isComputed && own?.kind === "alias")) return false;
      if (/^(fine|unknown)$/.test(castVerdict(type, other.type).outcome)) return true;
      if (isComputed && own?.kind === "materialized") return false;
      throw new Refusal(
        `The values that ${code(name)} holds cannot become ${code(printType(other.type) ?? "")}, so the history of ${named(this.table)} would be lost. Give the new column another name.`,
      );
    });
    const rows = copyOf(
      sqlOf(from),
      shared.map(({ name }) => name),
      condition,
    );
    return { ...rows, hasMaterialized: shared.some(({ name }) => !isOrdinary(columnNamed(this.wanted, name)!)) };
  }
}
