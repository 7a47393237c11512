import { identifier } from "../../dialect/identifiers";
import type { Schema } from "../../graph/analyze";
import type { Feed, Link } from "../../graph/model";
import type { Step } from "../../replay/steps";
import type { ResolvedQuery } from "../../resolve/model";
import { named } from "../../schema/names";
import { isOrdinary, isSameObject, isWritable, type Table } from "../../schema/objects";
import type { Insert } from "../../syntax/statement-tree";
import { cover } from "../../text/span";
import { code, listOf } from "../../text/wording";
import { insert, replace } from "../../sql/edits";
import { defineRule, type Fix } from "../rule";

export const backfillColumnOrder = defineRule({
  name: "backfill-column-order",
  severity: "warning",
  standsAlone: true,
  docs: {
    summary: "INSERT … SELECT lists its values in another order, or another number, than the table's columns.",
    why: `A view fills its target by column name. INSERT … SELECT fills it by position, and ignores the names. A SELECT
that is right in the view therefore puts values into the wrong columns when it is copied into a backfill, with no error
as long as the types convert. If the number of values differs, ClickHouse refuses the statement.`,
    example: {
      setup: `CREATE TABLE mail_log (day Date, status String) ENGINE = MergeTree ORDER BY day;
CREATE TABLE mail_daily (day Date, sent UInt64, bounced UInt64) ENGINE = SummingMergeTree ORDER BY day;`,
      wrong: `INSERT INTO mail_daily
SELECT day, countIf(status = 'bounced') AS bounced, count() AS sent FROM mail_log GROUP BY day;`,
      right: `INSERT INTO mail_daily (day, bounced, sent)
SELECT day, countIf(status = 'bounced') AS bounced, count() AS sent FROM mail_log GROUP BY day;`,
    },
    ignoreWhen: "The values are meant to change places. Alias them with the names of the columns that they go to.",
  },
  *operation(step, schema) {
    const { statement } = step;
    const model = schema.flow.queryOf(step);
    const target = step.touches[0]?.object;
    if (statement.kind !== "insert" || !statement.table || !model || target?.kind !== "table") return;
    if (step.group.role === "model") return;
    const { query } = model.resolution;
    const fixes = (): (Fix | undefined)[] => [listColumns(statement, query, target, step)];
    const expected = columnCount(statement, target);
    if (query.complete && expected !== undefined && expected !== query.outputs.length) {
      yield {
        at: statement.table,
        severity: "error",
        message: `The SELECT gives ${query.outputs.length} values for ${expected} columns of ${named(target)}. INSERT fills columns by position, not by name, so ClickHouse refuses it. List the columns that it fills.`,
        refused: "always",
        fixes,
      };
      return;
    }
    const misplaced = model.feed ? misplacedLinks(model.feed, statement, schema) : [];
    const constants = new Set(misplaced.map(({ output }) => output.value.value ?? output));
    if (misplaced.length === 0 || (misplaced.length > 1 && constants.size === 1)) return;
    const moves = misplaced.map(({ output, column }) => `${code(output.name!)} goes into ${code(column!.name)}`);
    yield {
      at: statement.table,
      message: `INSERT fills ${named(target)} by position, not by name, so ${listOf(moves, 3)}. List the columns in the order of the SELECT.`,
      fixes,
    };
  },
});

function columnCount({ columns }: Insert, target: Table): number | undefined {
  // One value can fill all the arrays of a Nested column.
  if ([...target.columns.byName.keys()].some((name) => name.includes("."))) return undefined;
  if (columns) return columns.every(({ kind }) => kind === "name") ? columns.length : undefined;
  return target.columns.open ? undefined : [...target.columns.byName.values()].filter(isOrdinary).length;
}

function misplacedLinks({ links, target, resolution }: Feed, { columns }: Insert, schema: Schema): Link[] {
  const filledRight = new Set(
    links.filter(({ output, column }) => output.name === column?.name).map(({ output }) => output.name),
  );
  const filled = new Set(links.map(({ column }) => column?.name));
  const misplaced = links.filter(
    ({ output: { name } }) => name !== undefined && filled.has(name) && !filledRight.has(name),
  );
  // An alias says where a value is meant to go. A bare column may be going under another name on purpose.
  if (misplaced.some(({ output }) => output.naming === "alias")) return misplaced;
  if (misplaced.length < 2 || resolution.reads.some((read) => isSameObject(read.object, target))) return [];
  const isCopied = misplaced.some(({ output }) => output.item.kind === "star");
  return isCopied || (!columns && schema.flow.feedersOf(target).length > 0) ? misplaced : [];
}

function listColumns({ table, columns }: Insert, query: ResolvedQuery, target: Table, { file }: Step): Fix | undefined {
  const matched = query.outputs.flatMap(({ name }) => target.columns.byName.get(name ?? "") ?? []).filter(isWritable);
  if (new Set(matched).size !== query.outputs.length || columns?.length === 0) return undefined;
  const list = matched.map(({ name }) => identifier(name)).join(", ");
  const edit = columns
    ? replace(file, cover(columns[0]!, columns.at(-1)!), list)
    : insert(file, table!.end, ` (${list})`);
  return { title: "List the columns in the order of the SELECT", safety: "unsafe", edits: [edit] };
}
