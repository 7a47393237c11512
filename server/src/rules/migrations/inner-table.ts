import { discardsRows } from "../../dialect/engines";
import type { Schema } from "../../graph/analyze";
import { linkByName } from "../../graph/feeds";
import {
  eventsOf,
  keepsRows,
  loadsHistory,
  mayHoldRows,
  sourceAt,
  storageAt,
  tablesReadBy,
} from "../../graph/row-events";
import type { Change, Step, Touch } from "../../replay/steps";
import { named } from "../../schema/names";
import { isSameObject, type MaterializedView, type SchemaObject } from "../../schema/objects";
import type { AlterAction } from "../../syntax/statement-tree";
import { code } from "../../text/wording";
import { replace, textAt } from "../../sql/edits";
import { isInDoubt } from "./doubt";
import { defineRule, type Finding } from "../rule";
import { relatedStep } from "../statements";

export const innerTable = defineRule({
  name: "inner-table",
  severity: "warning",
  needsOrder: "of statements",
  docs: {
    summary: "A statement erases the rows that a view owns, or alters a view as if it were a table.",
    why: `A view without TO keeps its rows in a hidden inner table. DROP and CREATE OR REPLACE erase that table, so making
the view again to change its query starts from nothing. The inner table cannot be changed through the view either:
ClickHouse refuses ADD, DROP, RENAME and MODIFY COLUMN, indexes, TTLs and settings on any materialized view, and refuses
a MODIFY QUERY that brings a new column. A view with TO has none of these limits, as its target is an ordinary table.`,
    example: {
      setup: `CREATE TABLE pings (day Date, host String) ENGINE = Null;
CREATE MATERIALIZED VIEW ping_counts ENGINE = SummingMergeTree ORDER BY day AS
SELECT day, count() AS total FROM pings GROUP BY day;
INSERT INTO pings VALUES ('2025-01-01', 'a'), ('2025-01-01', 'b');`,
      wrong: `DROP VIEW ping_counts;
CREATE MATERIALIZED VIEW ping_counts ENGINE = SummingMergeTree ORDER BY day AS
SELECT day, count() AS total FROM pings WHERE host != '' GROUP BY day;`,
      right:
        "ALTER TABLE ping_counts MODIFY QUERY SELECT day, count() AS total FROM pings WHERE host != '' GROUP BY day;",
    },
    ignoreWhen: "The old rows are meant to go.",
  },
  *operation(step, schema) {
    if (step.group.role === "model" || step.statement.broken) return;
    for (const change of step.changes) if (!isInDoubt(change, schema)) yield* erasure(change, schema);
    const refused = step.touches.find(
      (touch) => touch.object?.kind === "materialized-view" && isTableOnly(touch.action),
    );
    if (refused) yield refusedAlter(refused, step);
    if (step.statement.kind === "alter") yield* newColumns(step, schema);
  },
});

const TABLE_ONLY = /^(add|modify|drop|rename|clear)-column$|^modify-(order-by|ttl|setting)$|^reset-setting$/;

function isTableOnly(action: AlterAction | undefined): boolean {
  if (action?.kind === "add-element") return action.element.kind !== "constraint";
  if (action?.kind === "modify-column" && !action.column.type && !action.column.default) return false;
  return action !== undefined && TABLE_ONLY.test(action.kind);
}

function refusedAlter({ object, reference }: Touch, { file }: Step): Finding {
  const view = object as MaterializedView;
  const { to } = view;
  const remedy = to
    ? `Alter its target ${named({ name: to })}, and change the query with MODIFY QUERY.`
    : "Its inner table cannot be changed this way: move the rows to a table of their own, and write TO it.";
  const target = view.create.to && textAt(view.origin.file, view.create.to);
  return {
    at: reference.span,
    severity: "error",
    message: `${named(view)} is a materialized view, so ClickHouse refuses this ALTER. ${remedy}`,
    refused: "always",
    fixes: () =>
      target
        ? [{ title: `Alter ${target} instead`, safety: "unsafe", edits: [replace(file, reference.span, target)] }]
        : [],
  };
}

function* newColumns(step: Step, schema: Schema): Iterable<Finding> {
  const model = schema.flow.versionBegunBy(step)?.atBirth;
  if (!model?.view.inner || !model.isSound) return;
  // The inner table can be altered under its hidden name, which chmv cannot tie to a view.
  const isAltered = schema.steps
    .slice(0, step.index)
    .some(({ touches }) => touches.some(({ reference }) => reference.object.startsWith(".inner")));
  if (isAltered) return;
  for (const { output, column } of linkByName(model.resolution.query, model.view.inner).links) {
    if (column) continue;
    const { item } = output;
    yield {
      at: item.kind === "aliased" ? item.alias : item,
      severity: "error",
      message: `The inner table of ${named(model.view)} has no column ${code(output.name ?? textAt(step.file, item))} and cannot get one, so ClickHouse refuses this MODIFY QUERY. Keep the old names, or move the rows to a table of their own and write TO it.`,
      refused: "always",
    };
  }
}

function* erasure(change: Change, schema: Schema): Iterable<Finding> {
  const { step, before, cause, key } = change;
  if (before?.kind !== "materialized-view" || !before.inner || (before.refresh && !before.refresh.append)) return;
  if (cause !== "drop" && cause !== "create") return;
  // A view that is dropped for good is meant to take its rows along.
  const heir = schema.timeline.changesOf(key).find((later) => later.step.index >= step.index && later.after);
  if (!heir || heir.cause !== "create" || !mayHoldRows(before, step, schema) || isSaved(before, step, schema)) return;
  if (heir.after!.kind === "view" || (heir.after!.kind === "materialized-view" && heir.after!.refresh)) return;
  const model = schema.flow.versionOf(before)?.atBirth;
  const source = model && (sourceAt(model, step, schema) ?? model.source?.storage);
  const isLost = source !== undefined && discardsRows(source.engine.family);
  const isRebuilt = eventsOf(storageAt(heir.after, heir.step, schema), schema).some(loadsHistory);
  // Where the source's own rows go too, the whole pipeline is being reset.
  const isReset =
    source !== undefined &&
    !isSameObject(source, sourceAt(model!, heir.step, schema)) &&
    !isSaved(source, heir.step, schema);
  if ((isRebuilt || isReset) && !isLost) return;
  const history = isLost
    ? `, and ${named(source)} keeps none to rebuild them from`
    : source && keepsRows(source)
      ? ", and nothing loads them again"
      : "";
  yield {
    at: change.span,
    message: `${named(before)} has no TO, so its rows are erased with it${history}. Change its query with MODIFY QUERY, or copy the rows to a table first.`,
    related: heir.step === step ? [] : [relatedStep(heir.step, "It starts again here, empty.")],
  };
}

function isSaved(holder: SchemaObject, drop: Step, schema: Schema): boolean {
  return schema.steps.slice(0, drop.index).some((step) => {
    const { statement } = step;
    const copies = statement.kind === "insert" || (statement.kind === "create-table" && !statement.empty);
    return copies && tablesReadBy(step, schema).some((table) => isSameObject(table, holder));
  });
}
