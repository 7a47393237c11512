// The engine's clock cannot be set. So it takes the TTLs once the rows are in, and works out when each row would expire.
import { identifier } from "../../dialect/identifiers";
import type { Value } from "../../resolve/model";
import { named } from "../../schema/names";
import type { Column, Table } from "../../schema/objects";
import { localTimeAt } from "../../semantics/boundaries";
import { findClock } from "../../semantics/volatility";
import { nameOrString, visit } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import type { TtlRule } from "../../syntax/statement-tree";
import { type Location, locate } from "../../text/span";
import { code } from "../../text/wording";
import { readsClockOrChance } from "../local/defaults";
import { localExpression } from "../local/localize";
import type { Pipeline } from "../local/pipeline";
import { localEngineOf } from "../local/tables";
import { Obstacle } from "../outcome";
import type { Needs } from "../rows/needs";
import { firstTimeOf } from "../rows/scalars";
import type { ScriptStep } from "../trial";
import type { ResultRow } from "./compare";

export interface TtlTest {
  /** To run after a burst of rows. */
  readonly steps: readonly ScriptStep[];
  /** Sentences on what the steps leave out. */
  readonly untested: string[];
  judge(answers: readonly ResultRow[][]): { expiry: Expiry | undefined; untested: string[] };
}

interface Expiry {
  readonly message: string;
  readonly at: Location;
}

/** A table's rule or a column's. */
interface Ttl {
  readonly subject: string;
  readonly effect: string;
  readonly expr: Expr;
  readonly where: Expr | undefined;
  readonly at: Location;
}

const ADDS_TIME = /^(plus|add[A-Z]\w*|(date|timestamp)_?add)$/i;

/** `epoch` is that of the rows, which are taken to arrive at their own time. */
export function testOfTtls(pipeline: Pipeline, needs: Needs, epoch: number, now: Date): TtlTest {
  const table = pipeline.target.object as Table;
  const none = (untested: string[]): TtlTest => ({
    steps: [],
    untested,
    judge: () => ({ expiry: undefined, untested: [] }),
  });
  // The others move or recompress rows, and need the server's disks.
  const rules = table.ttl.filter(({ action }) => action === "delete" || action === "group-by");
  const columns = [...table.columns.byName.values()].filter(({ ttl }) => ttl);
  const ttls = [
    ...rules.map((rule): Ttl => ({
      subject: named(table),
      effect: `${rule.action === "delete" ? "deletes" : "rolls up"} rows`,
      expr: rule.expr,
      where: rule.where,
      at: locate(rule.file.path, rule.expr),
    })),
    ...columns.map(({ name, ttl, definition }): Ttl => ({
      subject: code(`${table.name.display}.${name}`),
      effect: "empties it in rows",
      expr: ttl!,
      where: undefined,
      at: definition,
    })),
  ];
  if (ttls.length === 0 || !table.engine.isMergeTree || !localEngineOf(table)) return none([]);
  try {
    const local = (expr: Expr): string => localExpression(expr, table.origin.database, pipeline.stage);
    const name = identifier(pipeline.target.name);
    const questions = ttls.map(({ expr, where }): ScriptStep => {
      const filter = where ? ` WHERE ${local(where)}` : "";
      const sql = `SELECT minOrNull(toInt64(toDateTime64(${local(expr)}, 0))) FROM ${name}${filter}`;
      return { sql, phase: "compare", comment: "When the first row expires." };
    });
    const changes = [
      ...(rules.length > 0 ? [`MODIFY TTL ${rules.map((rule) => printRule(rule, local)).join(", ")}`] : []),
      ...columns.map(({ name, ttl }) => `MODIFY COLUMN ${identifier(name)} TTL ${local(ttl!)}`),
    ];
    const setUp: ScriptStep[] = [
      { sql: `SYSTEM STOP MERGES ${name}`, phase: "fill" },
      ...changes.map((change): ScriptStep => ({
        sql: `ALTER TABLE ${name} ${change}\nSETTINGS materialize_ttl_after_modify = 0`,
        phase: "ttl",
        object: pipeline.target.object,
      })),
    ];
    return {
      steps: [...setUp, ...questions],
      untested: [],
      judge(answers) {
        const untested: string[] = [];
        for (const [index, ttl] of ttls.entries()) {
          const answer = answers[setUp.length + index]?.[0]?.[0] ?? null;
          const { isSure, arrival } = arrivalFor(ttl, table, pipeline, needs, epoch, now);
          if (answer === null) untested.push(`No made-up row meets the condition of the TTL of ${ttl.subject}.`);
          else if (Number(answer) >= arrival) continue;
          else if (!isSure)
            untested.push(`When the TTL of ${ttl.subject} expires depends on your data, and is not tested.`);
          else {
            const message = `The TTL of ${ttl.subject} gives ${localTimeAt(Number(answer), "UTC")} for a row that has just arrived, so a merge ${ttl.effect} at once.`;
            return { expiry: { message, at: ttl.at }, untested };
          }
        }
        return { expiry: undefined, untested };
      },
    };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return none([`The TTL of ${named(table)} is not tested: it ${error.message}.`]);
  }
}

function printRule(rule: TtlRule, local: (expr: Expr) => string): string {
  return [local(rule.expr), ...(rule.where ? [`WHERE ${local(rule.where)}`] : []), ...groupingOf(rule, local)].join(
    " ",
  );
}

/** A rule's GROUP BY and SET. */
export function groupingOf({ groupBy, assignments }: TtlRule, local: (expr: Expr) => string): string[] {
  const set = assignments.map(({ column, value }) => `${identifier(column.text)} = ${local(value)}`);
  return [
    ...(groupBy.length > 0 ? [`GROUP BY ${groupBy.map(local).join(", ")}`] : []),
    ...(set.length > 0 ? [`SET ${set.join(", ")}`] : []),
  ];
}

/**
 * When the rows arrive, and whether an expiry before that is the schema's doing. It is not where the TTL reads a
 * value that chmv did not make up as a time, nor where the row brings its own expiry.
 */
function arrivalFor(
  { expr, where }: Ttl,
  table: Table,
  { model }: Pipeline,
  { columnNeeds, times, exactTimes }: Needs,
  epoch: number,
  now: Date,
): { arrival: number; isSure: boolean } {
  const values: Value[] = [];
  const expressions = new Set([expr]);
  let addsTime = false;
  const follow = (column: Column | undefined): void => {
    const link = column && model.feed!.links.find((each) => each.column?.name === column.name);
    if (link) values.push(link.output.value);
    else if (column?.default?.expr) expressions.add(column.default.expr);
  };
  for (const each of expressions)
    visit(each, (part) => {
      addsTime ||= part.kind === "call" && ADDS_TIME.test(part.name);
      if (part.kind === "name") follow(table.columns.byName.get(nameOrString(part) ?? ""));
    });
  const inputs = values.flatMap((value) => columnNeeds.under(value));
  const start = Math.min(epoch, ...times.map((needed) => firstTimeOf(needed, epoch)));
  const readsClock = inputs.length === 0 || values.some(findClock) || [...expressions].some(readsClockOrChance);
  const areTimes = inputs.every((needed) => exactTimes.has(needed) && needed.required.length === 0);
  return {
    arrival: readsClock ? Math.min(start, now.getTime() / 1000 - 1) : start,
    isSure: areTimes && !where && (addsTime || values.length === 0),
  };
}
