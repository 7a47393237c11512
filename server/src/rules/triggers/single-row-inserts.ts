import type { Activity } from "../../graph/flow";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import { findSetting, switchOf } from "../../schema/settings";
import { code, listOf } from "../../text/wording";
import { defineRule } from "../rule";

const MANY = 5;

/** For each table's activities: how many one-row inserts a file makes, under the first of them. */
const runsByActivities = new WeakMap<readonly Activity[], Map<Step, number>>();

export const singleRowInserts = defineRule({
  name: "single-row-inserts",
  severity: "info",
  docs: {
    summary: "A file inserts one row at a time into a table that has views.",
    why: `Every INSERT runs each view on the table and writes a part to each target. With one row a statement nothing is
aggregated, and the parts pile up until merges catch up. Send the rows in one INSERT, or use \`async_insert\`.

chmv reports ${MANY} or more such statements for one table in one file.`,
    example: {
      setup: `CREATE TABLE votes (choice UInt8) ENGINE = MergeTree ORDER BY choice;
CREATE TABLE tally (choice UInt8, total UInt64) ENGINE = SummingMergeTree ORDER BY choice;
CREATE MATERIALIZED VIEW tally_mv TO tally AS SELECT choice, count() AS total FROM votes GROUP BY choice;`,
      wrong: `INSERT INTO votes VALUES (1);
INSERT INTO votes VALUES (2);
INSERT INTO votes VALUES (1);
INSERT INTO votes VALUES (3);
INSERT INTO votes VALUES (1);`,
      right: "INSERT INTO votes VALUES (1), (2), (1), (3), (1);",
    },
    ignoreWhen: "The file is a test that needs separate blocks, or a few seed rows.",
  },
  *operation(step, { flow }) {
    const touch = step.touches[0];
    if (touch?.object?.kind !== "table" || !insertsOneRow(step)) return;
    const count = runsOf(flow.activitiesOf(touch.object)).get(step) ?? 0;
    if (count < MANY) return;
    const views = flow.cascadeOf(touch.object, step.index).filter(({ source }) => {
      // A Buffer table gathers the rows before the views behind it run.
      return (
        touch.object?.kind !== "table" || touch.object.engine.family !== "buffer" || source?.object === touch.object
      );
    });
    if (views.length === 0) return;
    yield {
      at: touch.reference.span,
      message: `This file inserts into ${code(touch.reference.display)} one row at a time, ${count} times. Each insert runs ${listOf(views.map(({ view }) => named(view)))} and writes a part to every target. Send the rows in one INSERT.`,
    };
  },
});

function insertsOneRow({ statement, session }: Step): boolean {
  if (statement.kind !== "insert") return false;
  const { query, rowCount, settings } = statement;
  const gathering = findSetting(settings, "async_insert") ?? session.get("async_insert");
  if (gathering && switchOf(gathering) !== false) return false;
  return query?.kind === "select"
    ? query.from.length === 0 && query.items.every(({ kind }) => kind === "literal")
    : rowCount === 1;
}

function runsOf(activities: readonly Activity[]): Map<Step, number> {
  let runs = runsByActivities.get(activities);
  if (!runs) {
    runsByActivities.set(activities, (runs = new Map()));
    let first: Step | undefined;
    for (const { step } of activities) {
      if (!insertsOneRow(step)) continue;
      if (first?.file !== step.file) first = step;
      runs.set(first, (runs.get(first) ?? 0) + 1);
    }
  }
  return runs;
}
