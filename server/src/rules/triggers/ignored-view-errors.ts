import type { Schema } from "../../graph/analyze";
import type { Step } from "../../replay/steps";
import { findSetting, switchOf } from "../../schema/settings";
import { listOf } from "../../text/wording";
import { replace } from "../../sql/edits";
import { defineRule } from "../rule";
import { sourceName, targetName } from "./block";
import { IGNORE_ERRORS, querySettings, settingsOf } from "./statement-settings";

export const ignoredViewErrors = defineRule({
  name: "ignored-view-errors",
  severity: "warning",
  docs: {
    summary: "Errors in views are ignored, so one bad row costs a target the whole block.",
    why: `With \`${IGNORE_ERRORS}\` on, an insert succeeds although a view failed. The target gets none of that block,
good rows included, and only the server's log says so. Make the view unable to fail, with functions such as
\`toUInt32OrNull\`, and leave the setting off.

The setting belongs to the insert. In a view's own \`SETTINGS\` it does nothing, and an error still fails the insert.`,
    example: {
      setup: `CREATE TABLE forms (id UInt64, age String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE ages (id UInt64, years Nullable(UInt8)) ENGINE = MergeTree ORDER BY id;`,
      wrong: `CREATE MATERIALIZED VIEW ages_mv TO ages AS SELECT id, toUInt8(age) AS years FROM forms;
INSERT INTO forms SETTINGS ${IGNORE_ERRORS} = 1 VALUES (1, '34'), (2, 'n/a');`,
      right: `CREATE MATERIALIZED VIEW ages_mv TO ages AS SELECT id, toUInt8OrNull(age) AS years FROM forms;
INSERT INTO forms VALUES (1, '34'), (2, 'n/a');`,
    },
    ignoreWhen:
      "The source matters more than its targets, and you watch `system.query_views_log` and reload what is lost.",
  },
  *view(model) {
    const setting = model.isIncremental && findSetting(querySettings(model.view.query), IGNORE_ERRORS);
    if (!setting || !switchOf(setting)) return;
    yield {
      at: setting,
      message: `This setting does nothing in a view's own SETTINGS: an error in the view still fails the insert into ${sourceName(model)}. Remove it, and use functions that cannot fail, such as \`toUInt32OrNull\`.`,
    };
  },
  *operation(step, schema) {
    const { statement, file } = step;
    const setting = findSetting(settingsOf(statement), IGNORE_ERRORS);
    const targets = setting && switchOf(setting) ? targetsAtRisk(step, schema) : undefined;
    if (!setting || !targets) return;
    const { value } = setting;
    yield {
      at: setting,
      lasts: isProfile(step),
      message: `With this setting, one row that a view cannot handle costs ${targets} the whole block, and the INSERT still reports success. Turn it off, and make the view tolerate bad rows.`,
      fixes: () => [
        value && { title: "Let errors in views fail the insert", safety: "unsafe", edits: [replace(file, value, "0")] },
      ],
    };
  },
});

function isProfile({ statement }: Step): boolean {
  return statement.kind === "set" && statement.scope === "profile";
}

function targetsAtRisk(step: Step, { flow, steps, views }: Schema): string | undefined {
  if (step.statement.kind === "insert") {
    const table = step.touches[0]?.object;
    if (!table) return "its target";
    return listOf([...new Set(flow.cascadeOf(table, step.index).map(targetName))]) || undefined;
  }
  if (!isProfile(step)) return views.some(({ isIncremental }) => isIncremental) ? "its target" : undefined;
  const isUndone = steps.slice(step.index + 1).some((later) => {
    const setting = isProfile(later) && findSetting(settingsOf(later.statement), IGNORE_ERRORS);
    return setting && switchOf(setting) === false;
  });
  return isUndone ? undefined : "its target";
}
