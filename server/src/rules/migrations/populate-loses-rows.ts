import { isAtLeast, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import { isReplicatedDatabase } from "../../graph/databases";
import { isInService, keepsRows, mayHoldRows } from "../../graph/row-events";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import type { Table } from "../../schema/objects";
import { findSetting, switchOf } from "../../schema/settings";
import { firstSelect } from "../../syntax/nodes";
import type { CreateView } from "../../syntax/statement-tree";
import { defineRule } from "../rule";
import { viewWithHistory } from "./recipes";
import { incrementalVersionOf } from "./succession";

const ATOMICALLY = "materialized_views_populate_atomically";
const REMEDY = "Create it without POPULATE, and load the history with `chmv generate backfill`.";

export const populateLosesRows = defineRule({
  name: "populate-loses-rows",
  severity: "warning",
  // It needs no order: POPULATE is there for the rows that its source has, whenever it runs.
  docs: {
    summary: "POPULATE misses the rows that are inserted while it runs.",
    why: `Before 26.8, POPULATE reads a snapshot of the source, and the view starts to see inserts only afterwards. Rows that
arrive in between reach neither. From 26.8 the two are atomic for inserts through the same server, so a replicated
source is only an info there. That does not hold with OR REPLACE, in a Replicated database, for a source that is neither
MergeTree nor Memory, or with \`materialized_views_populate_atomically = 0\`. A source that the same file creates and leaves empty has nothing to lose.

\`chmv generate backfill\` parts old rows from new by their order of arrival, as below, and loses none.`,
    example: {
      setup: `CREATE TABLE scans (day Date, gate UInt8) ENGINE = MergeTree ORDER BY day;
INSERT INTO scans VALUES ('2025-01-01', 1), ('2025-01-01', 2);`,
      wrong: `CREATE MATERIALIZED VIEW scans_daily ENGINE = SummingMergeTree ORDER BY day POPULATE AS
SELECT day, count() AS total FROM scans GROUP BY day;`,
      right: `CREATE TABLE scans_daily (day Date, total UInt64) ENGINE = SummingMergeTree ORDER BY day;
${viewWithHistory("scans", "scans_daily", (where) => `SELECT day, count() AS total FROM scans${where} GROUP BY day`)}`,
    },
    ignoreWhen: "Nothing inserts into the source while the statement runs.",
  },
  *operation(step, schema) {
    const { statement } = step;
    const read = incrementalVersionOf(step, schema)?.atBirth.source;
    if (statement.kind !== "create-view" || !statement.populate || !read) return;
    const source = read.storage;
    const isNewer = isAtLeast(schema.server.version, SINCE.atomicPopulate);
    // Where POPULATE beside TO is refused, nothing runs.
    if (statement.to && !isNewer) return;
    if (source && source.engine.family !== "unknown" && !keepsRows(source)) return;
    const isLive = !source || isInService(source, step, schema);
    const hasRows = isLive || mayHoldRows(source, step, schema);
    if (!hasRows && source.origin.file === step.file) return;
    const name = named({ name: read.reference });
    const obstacle = whyNotAtomic(statement, source, step, schema);
    if (!isNewer || obstacle) {
      const newer = isNewer
        ? ` POPULATE is not atomic ${obstacle}.`
        : schema.server.version || obstacle
          ? ""
          : " ClickHouse 26.8 and later do not lose them.";
      yield {
        at: statement.populate,
        severity: isLive ? undefined : "info",
        message: `Rows inserted into ${name} while POPULATE runs never reach the view. ${REMEDY}${newer}`,
      };
    } else if (source?.engine.replicated && isLive) {
      const message = `Rows inserted into ${name} through another replica while POPULATE runs may never reach the view. ${REMEDY}`;
      yield { at: statement.populate, severity: "info", message };
    }
  },
});

/** Where even the newest servers populate as the older ones did, as the end of a sentence. */
function whyNotAtomic(
  { orReplace, query, name }: CreateView,
  source: Table | undefined,
  step: Step,
  schema: Schema,
): string | undefined {
  if (orReplace) return "with OR REPLACE";
  if (isReplicatedDatabase(name.database?.text ?? step.database, schema)) return "in a Replicated database";
  const setting = findSetting(firstSelect(query)?.settings ?? [], ATOMICALLY) ?? step.session.get(ATOMICALLY);
  if (setting && switchOf(setting) === false) return `with ${ATOMICALLY} off`;
  if (!source || source.engine.family === "unknown") return undefined;
  const { isMergeTree, name: engine } = source.engine;
  return isMergeTree || engine === "Memory" ? undefined : `for a ${engine} table`;
}
