import { reconcileMismatch } from "../../lint/live-notices";
import { named } from "../../schema/names";
import { code, listOf } from "../../text/wording";
import type { ServerFacts } from "../cluster";
import type { LiveFinding } from "../finding";
import { ReadError, type Reader } from "../reader";
import { quantity } from "../wording";
import type { ReconcilePlan } from "./plan";
import { differencesQuery, sidesQuery } from "./query";
import type { TimeWindow } from "./window";

export const DEFAULT_MAX_ROWS = 100_000_000;
const MOST_KEYS_SHOWN = 100;

export interface Reconciliation {
  /** Nothing if the two sides agree. */
  readonly finding: LiveFinding | undefined;
  readonly summary: string;
  /** The heading, then a row for each value that differs. Empty if none does. */
  readonly table: readonly (readonly string[])[];
}

/** What the user sees before anything is read. */
export function describePlan(plan: ReconcilePlan, window: TimeWindow, { timeZone }: ServerFacts): string {
  const { model, target, time, skipped } = plan;
  const rows = time
    ? `where ${code(time.name)} is from ${window.from} up to ${window.to} (${timeZone})`
    : "over all their rows, since no key of the target is a time";
  const destination = model.view.to ? named(target) : "its own table";
  const leftOut = skipped.length > 0 ? ` ${listOf(skipped.map(code))} cannot be compared.` : "";
  return `Comparing the SELECT of ${named(model.view)} on ${named(model.source!.object!)} with ${destination}, ${rows}.${leftOut}`;
}

export async function reconcile(
  reader: Reader,
  plan: ReconcilePlan,
  window: TimeWindow,
  maxRows: number,
): Promise<Reconciliation> {
  // A user with readonly = 1 cannot set a limit on the read itself.
  const estimates = await reader.rows<"rows">(`EXPLAIN ESTIMATE ${sidesQuery(plan, window)}`, {
    maxRowsToRead: maxRows,
  });
  const estimate = estimates.reduce((sum, { rows }) => sum + Number(rows), 0);
  if (estimate > maxRows) {
    const cure = plan.time ? "Narrow the window, or raise the limit." : "Raise the limit to go on.";
    throw new ReadError(
      `It would read ${quantity(estimate, "row")}, and the limit is ${quantity(maxRows, "row")}. ${cure}`,
    );
  }
  const rows = await reader.rows<string>(differencesQuery(plan, window, MOST_KEYS_SHOWN), { maxRowsToRead: maxRows });
  const [compared, differing] = [Number(rows[0]?.compared ?? 0), Number(rows[0]?.differing ?? 0)];
  const { model, target, keys, measures, caveats } = plan;
  if (differing === 0) {
    const summary =
      compared > 0
        ? `The two sides agree on ${quantity(compared, "key")}.`
        : "Neither side has a row in the window, so nothing was compared.";
    return { finding: undefined, summary, table: [] };
  }
  const differences = rows.flatMap((row) =>
    measures.flatMap(({ label }, index) => {
      if (row[`differs${index}`] !== "1") return [];
      const valueIn = (side: string): string => (row[`in_${side}`] === "0" ? "(no row)" : row[`${side}${index}`]!);
      return [[...keys.map((_, place) => row[`key${place}`]!), label, valueIn("source"), valueIn("target")]];
    }),
  );
  const doubt = caveats.length > 0 ? ` That need be no loss: ${caveats.join("; ")}.` : "";
  const cut = differing > MOST_KEYS_SHOWN ? ` The first ${MOST_KEYS_SHOWN} are shown.` : "";
  const summary = `${named(target)} differs from what ${named(model.view)} gives on its source for ${differing.toLocaleString("en-US")} of ${quantity(compared, "key")}.${doubt}`;
  const examples = differences.slice(0, 3).map((row) => {
    const [label, inSource, inTarget] = row.slice(keys.length);
    const key = keys.map(({ name }, index) => `${name} = ${row[index]}`).join(", ");
    return `${key ? `For ${code(key)}, ` : ""}${code(label!)} should be ${inSource} and is ${inTarget}.`;
  });
  return {
    finding: {
      kind: reconcileMismatch,
      severity: doubt ? "warning" : "error",
      object: model.view,
      message: summary,
      help: examples.join(" "),
    },
    summary: summary + cut,
    table: [[...keys.map(({ name }) => name), "column", "source", "target"], ...differences],
  };
}

/** In columns, one row a line. */
export function tableLines(table: Reconciliation["table"]): string[] {
  const cells = table.map((row) => row.map((cell) => cell.replace(/\s/g, " ").replace(/(?<=^.{59}).{2,}/su, "…")));
  const widths = cells[0]?.map((_, index) => Math.max(...cells.map((row) => row[index]!.length))) ?? [];
  return cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index]!))
      .join("  ")
      .trimEnd(),
  );
}
