import { volatilityOf } from "../../dialect/functions";
import type { Feed, ViewModel } from "../../graph/model";
import { visit } from "../../syntax/nodes";
import { locate } from "../../text/span";
import { code } from "../../text/wording";
import { databaseEngineOf } from "../../graph/databases";
import { replace, textAt } from "../../sql/edits";
import { keepsRepeats } from "../../semantics/repeats";
import { defineRule, type Fix } from "../rule";
import { drivingSelects, firstReadOf, readsOwnTarget, targetName } from "../triggers/block";
import { findClock } from "../../semantics/volatility";
import { appendChanges } from "./append-changes";
import { clockFilters, momentOf, windowSeconds } from "./windows";

export const refreshAppendDuplicates = defineRule({
  name: "refresh-append-duplicates",
  severity: "warning",
  awaits: "WHERE",
  docs: {
    summary: "APPEND adds the same rows again at every refresh.",
    why: `With \`APPEND\`, each refresh inserts its whole result and removes nothing. If the query reads the whole table, or a
window longer than the refresh period, the target gets the same rows again and again, and its totals grow.

Remove \`APPEND\`, so that each refresh replaces the last. Or select only new rows, stamp each snapshot with \`now()\`, or
write to a ReplacingMergeTree. \`MODIFY REFRESH\` cannot remove \`APPEND\`; create the view again.`,
    example: {
      setup: `CREATE DATABASE IF NOT EXISTS app;
CREATE TABLE app.loans (branch String) ENGINE = MergeTree ORDER BY branch;
CREATE TABLE app.branches (branch String, total UInt64) ENGINE = MergeTree ORDER BY branch;`,
      wrong: `CREATE MATERIALIZED VIEW app.branches_mv REFRESH EVERY 1 HOUR APPEND TO app.branches AS
SELECT branch, count() AS total FROM app.loans GROUP BY branch;`,
      right: `CREATE MATERIALIZED VIEW app.branches_mv REFRESH EVERY 1 HOUR TO app.branches AS
SELECT branch, count() AS total FROM app.loans GROUP BY branch;`,
    },
    ignoreWhen: "Something outside these files empties the source between refreshes.",
  },
  *view(model, schema) {
    const { flow } = schema;
    const { view, feed, storage } = model;
    const { append, periodSeconds = Infinity } = view.refresh ?? {};
    if (!append || !view.create.refresh?.append || !feed || !storage || !keepsRepeats(feed)) return;
    const at = locate(view.refreshOrigin.file.path, append);
    if (
      typeof view.cluster === "object" &&
      storage.engine.replicated &&
      !schema.server.cloud &&
      databaseEngineOf(view, schema) === "Atomic"
    ) {
      return yield {
        at,
        message: `Outside a Replicated database every node refreshes on its own, so ${targetName(model)}, which is replicated, gets each result once for each replica. Use a Replicated database, or create the view on one node.`,
      };
    }
    if (view.refresh?.incremental || !readsStoredRows(model) || readsOwnTarget(model)) return;
    // A source that another refresh replaces may be a new batch each time.
    if (
      model.resolution.reads.some(
        ({ object }) =>
          object &&
          flow
            .writersOf(object)
            .some((writer) => writer.view.refresh && !writer.view.refresh.append && clockFilters(writer).length > 0),
      )
    )
      return;
    const stamp = stampSeconds(feed);
    if (stamp !== undefined && stamp <= periodSeconds) return;
    const harm = `${targetName(model)} ${storage.engine.family === "plain" ? "stores" : "adds up"} the same rows again`;
    const tests = clockFilters(model);
    if (tests.length > 0) {
      if ((windowSeconds(tests) ?? 0) <= periodSeconds) return;
      const filter = code(textAt(model.step.file, tests[0]!.node));
      yield {
        at,
        message: `${filter} selects a row for longer than the time between refreshes, so with APPEND ${harm}. Match the window to the period, or write to a ReplacingMergeTree.`,
      };
    } else if (stamp !== undefined) {
      yield {
        at,
        message: `Several refreshes stamp their rows with the same time, so with APPEND ${harm}. Stamp them with \`now()\`, or write to a ReplacingMergeTree.`,
      };
    } else {
      yield {
        at,
        message: `APPEND inserts the whole result at every refresh, so ${harm} each time. Remove APPEND, select only new rows, or stamp each snapshot with \`now()\`.`,
        fixes: () =>
          flow.feedersOf(storage).length === 1 && view.refresh === view.create.refresh ? [removeAppend(model)] : [],
      };
    }
  },
  *operation(step) {
    for (const refresh of appendChanges(step)) {
      if (!refresh.append)
        yield {
          at: refresh,
          severity: "error",
          refused: "always",
          message:
            "This view has APPEND, and ClickHouse refuses a MODIFY REFRESH without it. Repeat APPEND here, or drop the view and create it without.",
        };
    }
  },
});

/** Other sources, such as a URL or a system table, may give new rows at each read. */
function readsStoredRows(model: ViewModel): boolean {
  const { selects, reads } = model.resolution;
  const hasCursor = selects.some(
    ({ filters, calls }) =>
      filters.length > 0 &&
      calls.some(({ name, args }) => name.startsWith("dictGet") || args.some(({ kind }) => kind === "subquery")),
  );
  if (
    hasCursor ||
    selects.some(({ hasUnknowns }) => hasUnknowns) ||
    reads.some(({ object }) => !object || object.kind === "view")
  )
    return false;
  return drivingSelects(model).every((select) => firstReadOf(select)?.storage?.engine.isMergeTree);
}

/** The finest step of the times that mark which refresh wrote a row, if there are any. */
function stampSeconds({ links, target }: Feed): number | undefined {
  const grains = links.flatMap(({ output: { value } }) => (findClock(value) ? [momentOf(value)?.grain ?? 0] : []));
  for (const column of target.columns.byName.values()) {
    if (!column.default?.expr || links.some((link) => link.column === column)) continue;
    visit(column.default.expr, (node) => {
      if (node.kind === "call" && volatilityOf(node.name) === "clock") grains.push(0);
    });
  }
  return grains.length > 0 ? Math.min(...grains) : undefined;
}

function removeAppend({ view: { origin, refresh } }: ViewModel): Fix {
  const { start, end } = refresh!.append!;
  const kept = origin.file.text.slice(0, start).replace(/[ \t]+$/, "").length;
  return { title: "Remove APPEND", safety: "unsafe", edits: [replace(origin.file, { start: kept, end }, "")] };
}
