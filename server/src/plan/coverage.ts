import { castVerdict } from "../dialect/casts";
import { identifier } from "../dialect/identifiers";
import { quote } from "../dialect/literals";
import { printType, typeFromText } from "../dialect/type-names";
import { asInteger, isNumber, storageType } from "../dialect/type-traits";
import { bareType, type DataType } from "../dialect/types";
import type { Schema } from "../graph/analyze";
import { named } from "../schema/names";
import { type Column, holdsNoValues, isOrdinary, type Table } from "../schema/objects";
import { columnReadingOf } from "../semantics/reading";
import { noted, type SchemaChange, type Subject } from "../sql/changes";
import type { Scene } from "../sql/draft";
import { Refusal } from "../sql/refusal";
import { code, listOf } from "../text/wording";
import { columnNamed } from "./alterations";
import { type Days, dayOf } from "./days";
import { type Definition, scratchStorage } from "./definition";
import { stopIfAny } from "./guard";
import type { Loss } from "./losses";
import { findingCondition, helperOf, sqlOf } from "./names";
import { insertOf, nested, type Rows } from "./queries";

/** A table that is computed again. */
export interface Recomputed {
  readonly table: Table;
  readonly subject: Subject;
  readonly wanted: Definition;
  /** What the present views give over all the rows that their sources have. */
  readonly rows: readonly Rows[];
  readonly sources: readonly Table[];
  readonly isGrouped: boolean;
  /** Columns that an earlier query computed in another way, so that they cannot be compared. */
  readonly changed: readonly string[];
  /** Columns that an earlier query left out or changed. As keys, they split groups that the sources give whole. */
  readonly added: readonly string[];
  /** Signed sums, for which `rows` gives the sums of the positive numbers. */
  readonly ceilings: readonly string[];
  /** The column that gives a row the same day under the present views and the wanted ones. */
  readonly time: Column | undefined;
  readonly losses: readonly Loss[];
  /** Only these are computed again, and the table may hold too much in them. */
  readonly days: Days | undefined;
}

/** A figure of a day that only grows as rows arrive, so that it can be compared while they do. */
interface Figure {
  readonly name: string;
  readonly column?: string;
  /** Over rows that have `columns`. */
  of(columns: readonly string[], isSource: boolean): string;
  /** By which the source's figure is multiplied, where it is not exact. */
  readonly margin?: number;
}

/** Estimates of one set differ by less than this, however its states were merged. */
const ESTIMATE_MARGIN = 1.02;
/** Float sums depend on their order. */
const ROUNDING_MARGIN = 1.001;
const FIGURE_TYPE = typeFromText("Int128");

/**
 * Finds the days of which a table holds more than its sources can still give. Where the files show that rows are
 * removed, those days are kept as they are. Elsewhere such a day stops the migration.
 */
export class Coverage {
  /** Whether days are kept, and not only checked. */
  readonly keeps: boolean;
  private readonly helper: Subject;
  private readonly figures: readonly Figure[];

  constructor(
    private readonly own: Recomputed,
    private readonly scene: Scene,
  ) {
    const { subject, losses, days } = own;
    this.helper = helperOf(subject, "days");
    this.keeps = losses.length > 0 || days !== undefined;
    this.figures = figuresOf(own, scene);
    const obstacle = this.keeps && this.whyNotKept();
    if (!obstacle) return;
    const cause = losses[0]
      ? `${losses[0].cause}, so its history cannot be computed again in full. Nor can chmv keep the days that are lost:`
      : "the other days cannot be kept:";
    throw new Refusal(
      `${named(own.table)} has to be rebuilt, but ${cause} ${obstacle}. Leave history alone with --from-now, or write the new result to a table of its own with "chmv generate materialize".`,
    );
  }

  /** The table's figures. They are taken first, so the sources' figures hold at least the same inserts. */
  countTable(): SchemaChange[] {
    const { helper, own, figures } = this;
    const columns = [
      { name: "day", type: typeFromText("Date") },
      ...[...figures.map(({ name }) => name), ...(this.expiry ? ["expired"] : [])].map((name) => ({
        name,
        type: FIGURE_TYPE,
      })),
    ];
    const held = { query: sqlOf(own.subject), columns: [...own.table.columns.byName.keys()] };
    return noted(
      [`Count what ${named(own.table)} holds${own.time ? " of each day" : ""}.`],
      { kind: "drop-table", table: helper },
      { kind: "create-table", table: helper, columns, storage: scratchStorage(helper, own.wanted, this.scene.schema) },
      insertOf(helper, this.count(held, false)),
    );
  }

  countSources(): SchemaChange[] {
    const { helper, own } = this;
    const sources = listOf(own.sources.map(named));
    const inserts = own.rows.map((rows) => insertOf(helper, this.count({ ...rows, query: nested(rows.query) }, true)));
    const counts = noted(
      [`Subtract what ${sources} can still give. This reads ${own.days ? "those days" : "all of it"}.`],
      ...inserts,
    );
    if (this.keeps) return counts;
    const remedy =
      own.time && this.isCounted
        ? "To keep those days as they are, generate it again with the option keep-history. If they are wrong, repair them first."
        : "To leave history alone, generate it again with the option from-now.";
    const message = `${named(own.table)} holds history that ${sources} cannot give, so nothing was changed. ${sqlOf(helper)} shows the difference. ${remedy}`;
    const guard = stopIfAny(
      `FROM (${this.daysWith(this.excess)})`,
      message,
      "Stop rather than erase history that cannot be computed again.",
    );
    return [...(this.isCounted ? [] : [this.stopIfMutated()]), ...counts, guard, ...this.drop()];
  }

  /** The figures show a lost day, but with no count a deleted row can hide in one. */
  private stopIfMutated(): SchemaChange {
    const { table, sources } = this.own;
    const own = sources.map((source) => findingCondition(source, this.scene, "table")).join(" OR ");
    return stopIfAny(
      `FROM system.mutations WHERE match(command, '^[( ]*(DELETE|UPDATE) ') AND (${own})`,
      `Rows of ${listOf(sources.map(named))} were deleted or updated, and no count in ${named(table)} shows what only it still holds, so nothing was changed. To leave history alone, generate it again with the option from-now.`,
      "Stop if a mutation has changed rows that the target has seen.",
    );
  }

  /** It comes after the sources were read, as a TTL may have removed rows meanwhile. */
  markExpired(): SchemaChange[] {
    const { helper, own, expiry } = this;
    if (!expiry) return [];
    const day = dayOf(own.time!);
    const query = `SELECT DISTINCT ${day}, 1 FROM ${sqlOf(own.subject)}\nWHERE ${expiry(day)}`;
    return [
      insertOf(helper, { query, columns: ["day", "expired"] }, "Mark the days whose source rows have begun to expire."),
    ];
  }

  /** For a row of the present table or the new one: whether its day stays as it is. */
  get isKept(): string {
    const { days, time, losses } = this.own;
    const day = dayOf(time!);
    const expired = this.expiry ? ["sum(expired) > 0"] : [];
    if (!days) return `${day} IN (${this.daysWith([...expired, ...this.excess])})`;
    const outside = `${day} NOT BETWEEN ${quote(days.from)} AND ${quote(days.to)}`;
    if (losses.some(({ isExpired }) => !isExpired))
      return `${outside} OR ${day} IN (${this.daysWith([...expired, ...this.excess])})`;
    // Too much is what a repair mends. But beside a day that the source lacks, it is the rest of a removed partition.
    const isGone = "max(sum(days)) OVER (ORDER BY day ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) > 0";
    const isLost = [...expired, `(${isGone} AND (${this.excess.join(" OR ")}))`].join(" OR ");
    return `${outside} OR ${day} IN (SELECT day FROM (SELECT day, ${isLost} AS lost FROM ${sqlOf(this.helper)} GROUP BY day) WHERE lost)`;
  }

  /** Which days stay as they are, as a noun phrase. */
  get keptDays(): string {
    const { days, losses } = this.own;
    const lost = `the days that the source no longer has in full${losses[0] ? ` (${losses[0].cause})` : ""}`;
    return days ? `the days before ${days.from} and after ${days.to}, and ${lost}` : lost;
  }

  drop(): SchemaChange[] {
    return [{ kind: "drop-table", table: this.helper }];
  }

  private get excess(): string[] {
    return this.figures.map(({ name }) => `sum(${identifier(name)}) > 0`);
  }

  private get expiry(): ((day: string) => string) | undefined {
    const dated = this.own.losses.flatMap(({ isExpired }) => isExpired ?? []);
    return dated.length > 0 ? (day) => [...new Set(dated.map((isExpired) => isExpired(day)))].join(" OR ") : undefined;
  }

  private daysWith(conditions: readonly string[]): string {
    return `SELECT day FROM ${sqlOf(this.helper)} GROUP BY day HAVING ${conditions.join(" OR ")}`;
  }

  private count({ query, columns }: Rows, isSource: boolean): Rows {
    const { time, days } = this.own;
    const figures = this.figures.filter(({ column }) => column === undefined || columns.includes(column));
    const values = figures.map(({ of, margin }) =>
      isSource ? `-toInt128(${of(columns, true)}${margin ? ` * ${margin}` : ""})` : `toInt128(${of(columns, false)})`,
    );
    const day = time ? dayOf(time, isSource) : "toDate(0)";
    const where = days
      ? `\nWHERE ${day} BETWEEN toDate(${quote(days.from)}) - 1 AND toDate(${quote(days.to)}) + 1`
      : "";
    return {
      query: `SELECT ${[day, ...values].join(", ")}\nFROM ${query}${where}${time ? `\nGROUP BY ${day}` : ""}`,
      columns: ["day", ...figures.map(({ name }) => name)],
    };
  }

  /** Whether the figures show each day that has lost rows. */
  private get isCounted(): boolean {
    const { table, isGrouped } = this.own;
    const hasUnseen = [...table.columns.byName.values()].some(
      (column) => !holdsNoValues(column) && columnReadingOf(table, column, this.scene.schema).kind === "combined",
    );
    // Negative numbers leave room under a ceiling, in which a loss can hide.
    return (
      !isGrouped ||
      !hasUnseen ||
      this.figures.some(({ column }) => column !== undefined && !this.own.ceilings.includes(column))
    );
  }

  private whyNotKept(): string | undefined {
    const { table, time, wanted, losses } = this.own;
    if (!time) return "no time in its key tells the same day before and after the change";
    const retyped = [...table.columns.byName.values()].find(({ name, type }) => {
      const other = columnNamed(wanted, name);
      return other && !/^(fine|unknown)$/.test(castVerdict(type, other.type).outcome);
    });
    if (retyped)
      return `the values of ${code(retyped.name)} cannot become ${code(printType(columnNamed(wanted, retyped.name)!.type) ?? "")}`;
    const unseen = losses.find(({ isExpired, isUncounted }) => !isExpired && (isUncounted || !this.isCounted));
    return unseen && "no count in it shows which days they are";
  }
}

/** The columns of a table that add up numbers which may be negative. */
export function signedSumsOf(table: Table, schema: Schema): string[] {
  return [...table.columns.byName.values()].filter(isOrdinary).flatMap((column) => {
    const reading = columnReadingOf(table, column, schema);
    const type = summedTypeOf(column.type);
    const isSum = reading.kind === "combined" && /^sum(If)?$/.test(reading.by);
    return isSum && isNumber(type) && asInteger(type)?.signed !== false ? column.name : [];
  });
}

function summedTypeOf(type: DataType): DataType {
  return bareType(storageType(type.kind === "state" ? (type.arguments[0] ?? type) : type));
}

function figuresOf({ table, isGrouped, changed, added, ceilings }: Recomputed, { schema }: Scene): Figure[] {
  const columns = [...table.columns.byName.values()].filter(isOrdinary);
  const readings = columns.map((column) => ({ column, reading: columnReadingOf(table, column, schema) }));
  const keys = readings.filter(({ reading }) => reading.kind === "key").map(({ column }) => column.name);
  const isRowByRow = table.engine.family === "plain" && !isGrouped;
  const countKeys = (filled: readonly string[]): string => {
    const own = keys.filter((key) => filled.includes(key) && !added.includes(key));
    // In a tuple, a NULL counts too.
    return isRowByRow
      ? "count()"
      : own.length > 0
        ? `uniqExact(tuple(${own.map(identifier).join(", ")}))`
        : "count() > 0";
  };
  const totals = readings.flatMap(({ column: { name, type }, reading }): Figure[] => {
    if (reading.kind !== "combined" || !reading.call || changed.includes(name)) return [];
    if (ceilings.includes(name)) {
      const isPlain = type.kind !== "state";
      const of = (_: readonly string[], isSource: boolean): string => {
        const values = isSource && isPlain ? `greatest(${identifier(name)}, 0)` : identifier(name);
        return `${isSource ? "ceil" : "floor"}(ifNotFinite(toFloat64(${reading.call}(${values})), 0) * 100)`;
      };
      return [{ name: `${name}_hundredths`, column: name, of, margin: ROUNDING_MARGIN }];
    }
    const summed = asInteger(summedTypeOf(type));
    const isUniq = /^uniq(Exact|Combined|Combined64)?(If)?$/.test(reading.by);
    const grows =
      isUniq || /^count(If)?$/.test(reading.by) || (/^sum(If)?$/.test(reading.by) && summed?.signed === false);
    const of = (): string => `${reading.call}(${identifier(name)})`;
    return grows
      ? [
          {
            name: `${name}_total`,
            column: name,
            of,
            margin: isUniq && !reading.by.includes("Exact") ? ESTIMATE_MARGIN : undefined,
          },
        ]
      : [];
  });
  return [{ name: "days", of: () => "count() > 0" }, { name: "keys", of: countKeys }, ...totals];
}
