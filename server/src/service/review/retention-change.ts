import type { Table } from "../../schema/objects";
import { DAY } from "../../semantics/boundaries";
import { retentionOf } from "../../semantics/retention";
import { TIME_UNITS } from "../../syntax/keywords";
import { nameOrString, visit } from "../../syntax/nodes";

const MONTH = TIME_UNITS.get("MONTH")!.seconds;
/** No number of months is further than this from its average length. */
const CALENDAR_MARGIN = 3 * DAY;

/** Whether one plain TTL gives way to one that differs only in its one length, and is at least as long for every row. */
export function keepsLonger(old: Table | undefined, fresh: Table | undefined): boolean {
  const [a, b] = [old, fresh].map(plainTtlOf);
  if (a === undefined || a.from !== b?.from) return false;
  const areAlike = (a.seconds % MONTH === 0) === (b.seconds % MONTH === 0);
  return b.seconds >= a.seconds + (areAlike ? 0 : CALENDAR_MARGIN);
}

function plainTtlOf(table: Table | undefined): { from: string; seconds: number } | undefined {
  const [rule, other] = table?.ttl ?? [];
  if (!rule || other || rule.where) return undefined;
  const names: string[] = [];
  let lengths = 0;
  visit(rule.expr, (expr) => {
    if (expr.kind === "call" && expr.name.startsWith("toInterval")) lengths++;
    else if (expr.kind === "call") names.push(expr.name);
    else names.push(nameOrString(expr) ?? "");
  });
  return lengths > 1 ? undefined : { from: names.join(), seconds: retentionOf(table!)?.seconds ?? NaN };
}
