import { isAtLeast, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { isInService } from "../../graph/row-events";
import { definitionOf } from "../../plan/definition";
import { type History, NO_HISTORY, planHistory } from "../../plan/history";
import { sourceObstacle } from "../../plan/obstacles";
import { requireAnyOrder } from "../../plan/pause";
import type { Step } from "../../replay/steps";
import type { SchemaChange } from "../../sql/changes";
import { draftOfView } from "../../sql/draft";
import { writtenName, writtenQuery } from "../../sql/placeholders";
import { attempt, Refusal } from "../../sql/refusal";
import { appendChanges, insertChanges } from "../../sql/statement-edits";
import type { CreateView } from "../../syntax/statement-tree";
import type { Span } from "../../text/span";
import { code } from "../../text/wording";
import { removeClause, textAt } from "../../sql/edits";
import { defineRule, type Fix } from "../rule";
import { restated } from "../statements";
import { viewWithHistory } from "./recipes";

export const populateWithTo = defineRule({
  name: "populate-with-to",
  severity: "error",
  docs: {
    summary: "A view has both TO and POPULATE, which ClickHouse refuses before 26.8.",
    why: `The statement fails, and a migration stops at it. Create the view without POPULATE, and load the history with an
INSERT … SELECT of its own. On a table that is taking inserts, part old rows from new by their order of arrival, as below
and as \`chmv generate backfill\` does.`,
    example: {
      setup: `CREATE TABLE tips (day Date, cents UInt64) ENGINE = MergeTree ORDER BY day;
CREATE TABLE tips_daily (day Date, total UInt64) ENGINE = SummingMergeTree ORDER BY day;`,
      wrong: `CREATE MATERIALIZED VIEW tips_daily_mv TO tips_daily POPULATE AS
SELECT day, sum(cents) AS total FROM tips GROUP BY day;`,
      right: viewWithHistory(
        "tips",
        "tips_daily",
        (where) => `SELECT day, sum(cents) AS total FROM tips${where} GROUP BY day`,
      ),
    },
    ignoreWhen: "The server is 26.8 or later. Set `clickhouseVersion` in `chmv.json`, and the rule is silent.",
  },
  *operation(step, schema) {
    const { statement } = step;
    if (statement.kind !== "create-view" || !statement.populate || !statement.to || step.group.role === "model") return;
    if (isAtLeast(schema.server.version, SINCE.atomicPopulate)) return;
    yield {
      at: statement.populate,
      message: `Before 26.8, ClickHouse refuses a view with both TO and POPULATE. Remove POPULATE, and load the history into ${code(textAt(step.file, statement.to))} with INSERT … SELECT.`,
      refused: "always",
      fixes: () => [backfillInstead(statement, step, schema)],
    };
  },
});

function backfillInstead({ populate, name, to, refresh }: CreateView, step: Step, schema: Schema): Fix | undefined {
  const removal = removeClause(step, populate!);
  // A refreshable view fills its target as soon as it is created.
  if (refresh) return { title: "Remove POPULATE", safety: "unsafe", edits: [removal] };
  const model = schema.flow.versionBegunBy(step)?.atBirth;
  const load = model && attempt(() => historyOf(model, step, { view: name, to: to! }, schema));
  if (!load || load instanceof Refusal) return undefined;
  const first = [...load.checks, ...load.before];
  return {
    title: "Load the history with INSERT … SELECT",
    safety: "unsafe",
    edits: [
      ...(first.length > 0 ? [insertChanges(step, first, schema)] : []),
      removal,
      ...load.edits.map((edit) => ({ ...edit, path: step.file.path })),
      ...(load.after.length > 0 ? [appendChanges(step, load.after, schema, first)] : []),
    ],
  };
}

function historyOf(model: ViewModel, step: Step, names: { view: Span; to: Span }, schema: Schema): History | undefined {
  const { source, storage, view, resolution } = model;
  const table = writtenName(step, names.to);
  const { outputs, complete } = resolution.query;
  const columns = outputs.flatMap(({ name, naming }) => (name === undefined || naming === "expression" ? [] : name));
  if (!complete || columns.length < outputs.length || !source?.object) return undefined;
  if (!isInService(source.object, step, schema)) {
    const load: SchemaChange = { kind: "insert-select", table, columns, query: writtenQuery(step, view.query) };
    return { ...NO_HISTORY, after: [load] };
  }
  const draft = draftOfView(model, schema);
  if (sourceObstacle(draft)) return undefined;
  if (storage) requireAnyOrder({ model }, definitionOf(storage, schema), draft);
  return planHistory(draft, { view: restated(names.view, step, view), target: { name: table }, hasOwnTarget: false });
}
