import type { Table } from "../../schema/objects";
import { DAY } from "../../semantics/boundaries";
import { retentionOf } from "../../semantics/retention";
import { TIME_UNITS } from "../../syntax/keywords";
import { nameOrString, visit } from "../../syntax/nodes";

const MONTH = TIME_UNITS.get("MONTH")!.seconds;
/** No number of months is further than this from its average length. */
const CALENDAR_MARGIN = 3 * DAY;

type Rule = Table["ttl"][number];

/** Whether a new rule lets no row expire before one of the table's present rules deletes it: it differs only in its one length. */
export function outlasts(rule: Rule, table: Table): boolean {
  const fresh = lengthOf(rule, table);
  return table.ttl.some((each) => {
    const old = each.action === "delete" && !each.where ? lengthOf(each, table) : undefined;
    if (!old || old.from !== fresh?.from) return false;
    const areAlike = (old.seconds % MONTH === 0) === (fresh.seconds % MONTH === 0);
    return fresh.seconds >= old.seconds + (areAlike ? 0 : CALENDAR_MARGIN);
  });
}

function lengthOf(rule: Rule, table: Table): { from: string; seconds: number } | undefined {
  const names: string[] = [];
  let lengths = 0;
  visit(rule.expr, (expr) => {
    if (expr.kind === "call" && expr.name.startsWith("toInterval")) lengths++;
    else if (expr.kind === "call") names.push(expr.name);
    else names.push(nameOrString(expr) ?? "");
  });
  const seconds = retentionOf({ ...table, ttl: [{ ...rule, action: "delete" }] })?.seconds ?? NaN;
  return lengths > 1 ? undefined : { from: names.join(), seconds };
}
