// A TTL with GROUP BY keeps any one row's value of each column that its SET leaves out.
import { mergesByColumn, replacesRows } from "../../dialect/engines";
import { identifier } from "../../dialect/identifiers";
import { named } from "../../schema/names";
import type { Table } from "../../schema/objects";
import { groupingSelectOf } from "../../semantics/folds";
import { mergeEffectOf } from "../../semantics/merging";
import type { Expr } from "../../syntax/query-tree";
import { type Location, locate } from "../../text/span";
import { code } from "../../text/wording";
import { show } from "../evidence";
import { localExpression } from "../local/localize";
import type { Pipeline } from "../local/pipeline";
import { mergeOf } from "../local/stage";
import type { ScriptStep } from "../trial";
import { differingCells, type ResultRow } from "./compare";
import type { Method } from "./method";
import { regrouped } from "./reading";
import { groupingOf } from "./ttl";

export interface RollupTest {
  /** Reads the target's totals, lets all its rows expire, and reads them again. */
  readonly steps: readonly ScriptStep[];
  /** A loss, or whether any rows were rolled up and every total survived. */
  judge(answers: readonly ResultRow[][]): { message: string; at: Location } | boolean;
}

/** One for each TTL with GROUP BY. */
export function testsOfRollups({ stage, target, model }: Pipeline, method: Method): RollupTest[] {
  const table = target.object as Table;
  const name = identifier(target.name);
  const local = (expr: Expr): string => localExpression(expr, table.origin.database, stage);
  // Of rows that are only copied, nothing says which columns are amounts.
  const hasTotals = groupingSelectOf(model.feed!) !== undefined || mergesByColumn(table.engine.family);
  return table.ttl
    .filter(({ action }) => action === "group-by")
    .map((rule) => {
      const left = method.compared.filter(
        (each) => !each.isDimension && !rule.assignments.some(({ column }) => column.text === each.name),
      );
      const totals = (replacesRows(table.engine.family) ? [] : left).flatMap((each) => {
        const column = target.object.columns.byName.get(each.name)!;
        const effect = mergeEffectOf(target.object as Table, column);
        const read =
          effect === "summed" && column.type.kind !== "state" && !column.name.includes(".")
            ? `sum(${identifier(column.name)})`
            : each.output && regrouped({ output: each.output, column, effect }, model.feed!);
        return read ? { ...each, read } : [];
      });
      const question = `SELECT ${[...totals.map(({ read }) => read), "count()"].join(", ")} FROM ${name}`;
      const longAgo = `toDateTime(1 + ignore(${local(rule.expr)}))`;
      const statements = [
        question,
        `ALTER TABLE ${name} MODIFY TTL ${[longAgo, ...groupingOf(rule, local)].join(" ")}\nSETTINGS mutations_sync = 1`,
        mergeOf(target.name),
        question,
      ];
      return {
        steps: statements.map((sql, index) => ({
          sql,
          phase: "compare",
          comment: index === 0 ? "The totals, before and after every row has expired." : undefined,
        })),
        judge(answers) {
          const [before, after] = [answers[0]![0]!, answers.at(-1)![0]!];
          const [lost] = differingCells(before, after, totals);
          if (lost === undefined)
            return hasTotals && totals.length === left.length && Number(after.at(-1)) < Number(before.at(-1));
          const { name: column, read } = totals[lost]!;
          return {
            message: `When the TTL of ${named(table)} rolls old rows up, ${code(read)} goes from ${show(before[lost]!)} to ${show(after[lost]!)}. Its SET leaves out ${code(column)}, which keeps one row's value.`,
            at: locate(rule.file.path, rule),
          };
        },
      };
    });
}
