import { printType } from "../../dialect/type-names";
import { isFullyKnown } from "../../dialect/type-traits";
import type { Schema } from "../../graph/analyze";
import { defineObject, resolveInStep } from "../../replay/create";
import type { Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import type { Resolution } from "../../resolve/model";
import { signatureOf } from "../../resolve/walk";
import { named } from "../../schema/names";
import { isSameObject, type MaterializedView, type Origin, type Table } from "../../schema/objects";
import { writtenQuery } from "../../sql/placeholders";
import { tokenize } from "../../syntax/lexer";
import type { CreateTable, CreateView } from "../../syntax/statement-tree";
import type { Span } from "../../text/span";
import { code, listOf } from "../../text/wording";
import { textAt } from "../../sql/edits";
import { modifyQueryInstead, queryMigration } from "../migration-fixes";
import { defineRule, type Finding, type Fix } from "../rule";
import { relatedStep, relatedView, restated } from "../statements";

export const ifNotExistsIgnored = defineRule({
  name: "if-not-exists-ignored",
  severity: "warning",
  needsOrder: "of statements",
  docs: {
    summary: "CREATE … IF NOT EXISTS holds a new definition of something that already exists, so it changes nothing.",
    why: `ClickHouse looks only at the name. The statement succeeds, the migration counts as applied, and the old view or
table stays as it was. The rule covers views, and the tables that they read or write. It is silent when the two
definitions agree, or when a later statement makes the change.`,
    example: {
      setup: `CREATE TABLE orders (day Date, is_test UInt8) ENGINE = MergeTree ORDER BY day;
CREATE TABLE order_counts (day Date, total UInt64) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW order_counts_mv TO order_counts AS SELECT day, count() AS total FROM orders GROUP BY day;`,
      wrong: `CREATE MATERIALIZED VIEW IF NOT EXISTS order_counts_mv TO order_counts AS
SELECT day, count() AS total FROM orders WHERE is_test = 0 GROUP BY day;`,
      right: `ALTER TABLE order_counts_mv MODIFY QUERY
SELECT day, count() AS total FROM orders WHERE is_test = 0 GROUP BY day;`,
    },
    ignoreWhen: "The statement is there only for databases that never ran the earlier one.",
  },
  *operation(step, schema) {
    const { statement } = step;
    const existing = step.touches.find((touch) => touch.kind === "kept")?.object;
    if (!existing || statement.broken || step.group.role === "model") return;
    const namesake = schema.timeline.objectAt(existing.name.key, END);
    const final = isSameObject(namesake, existing) ? namesake : schema.objects.find((it) => isSameObject(it, existing));
    // One that was moved aside for a successor is only a backup.
    if (!final || (namesake && namesake !== final)) return;
    if (statement.kind === "create-table" && final?.kind === "table") yield* checkTable(statement, final, step, schema);
    if (statement.kind !== "create-view" || statement.flavor !== "materialized") return;
    if (existing.kind !== "materialized-view") {
      const message = `${named(existing)} already exists and is not a materialized view, so this statement creates nothing and no row is ever written. Give the view a name of its own.`;
      yield {
        at: statement.name,
        message,
        related: [relatedStep(existing.origin, "The name is taken here.")],
        lasts: true,
      };
    } else if (final?.kind === "materialized-view" && final.query === existing.query) {
      yield* checkView(statement, final, step, schema);
    }
  },
});

function* checkView(statement: CreateView, existing: MaterializedView, step: Step, schema: Schema): Iterable<Finding> {
  const lookup = schema.timeline.lookupAt(step.index);
  const oldStep = schema.stepOf(existing.queryOrigin.statement) ?? step;
  const isSameQuery =
    spelling(step, statement.query) === spelling(existing.queryOrigin, existing.query) ||
    meaning(resolveInStep(statement.query, step, lookup)) === meaning(resolveInStep(existing.query, oldStep, lookup));
  const isSameTarget = statement.to?.name.text === existing.to?.object;
  const isSameSchedule = spelling(step, statement.refresh) === spelling(existing.refreshOrigin, existing.refresh);
  if (isSameQuery && isSameTarget && isSameSchedule) return;
  const canModify = isSameTarget && isSameSchedule;
  const remedy = canModify ? "Change it with `ALTER TABLE … MODIFY QUERY`." : "Drop the old view first.";
  const part = !isSameTarget ? "target" : isSameQuery ? "schedule" : "query";
  yield {
    at: statement.ifNotExists ?? statement.name,
    message: `${named(existing)} already exists, so this statement does nothing and the view keeps its old ${part}. ${remedy}`,
    related: [relatedView(existing)],
    lasts: true,
    fixes: () => [canModify ? modifyInstead(statement, existing, step, schema) : undefined],
  };
}

function spelling({ file }: Origin, span: Span | undefined): string {
  return JSON.stringify(
    Array.from(tokenize(span ? textAt(file, span) : ""), ({ kind, text }) => [kind === "string", text]),
  );
}

/** Equal for two spellings of one query. */
function meaning({ query, selects, reads, uses }: Resolution): string {
  const outputs = query.outputs.map(({ name, value }) => `${name}=${signatureOf(value)}`).sort();
  const clauses = selects.map(({ filters, groupKeys, having, relations, node }) => [
    [...filters, ...(having ? [having] : [])].map(signatureOf),
    groupKeys.map(signatureOf).sort(),
    relations.map(({ item }) => `${item.join?.side} ${item.join?.strictness}`),
    [node.distinct, node.limit, node.limitBy].map(Boolean),
  ]);
  const columns = new Set(
    uses.flatMap(({ value }) => (value.kind === "column" && value.column.stored ? value.column.name : [])),
  );
  return JSON.stringify([outputs, clauses, reads.map((read) => read.reference.object), [...columns].sort()]);
}

function modifyInstead(create: CreateView, existing: MaterializedView, step: Step, schema: Schema): Fix {
  const model = schema.flow.versionOf(existing)?.current;
  const subject = restated(create.name, step, existing);
  return {
    title: "Change the view with MODIFY QUERY",
    safety: "unsafe",
    edits: modifyQueryInstead(create, model, step, schema),
    asMigration: () => model && queryMigration(model, subject, writtenQuery(step, create.query), step, schema),
  };
}

function* checkTable(statement: CreateTable, final: Table, step: Step, schema: Schema): Iterable<Finding> {
  if (schema.flow.readersOf(final).length === 0 && schema.flow.writersOf(final).length === 0) return;
  const wanted = defineObject(statement, step, schema.timeline.lookupAt(step.index));
  const existing = step.touches[0]!.object!;
  if (wanted.kind !== "table" || final.columns.open) return;
  const differences: string[] = [];
  for (const { name, type } of statement.columnList ? wanted.columns.byName.values() : []) {
    const [before, after] = [existing, final].map((table) => table.columns.byName.get(name));
    if (!before && !after) differences.push(`gets no column ${code(name)}`);
    else if (
      after &&
      before?.type === after.type &&
      isFullyKnown(type) &&
      isFullyKnown(after.type) &&
      printType(type) !== printType(after.type)
    )
      differences.push(`keeps ${code(name)} as ${code(printType(after.type)!)}`);
  }
  const families = [wanted.engine.family, final.engine.family];
  if (families[0] !== families[1] && !families.includes("unknown"))
    differences.push(`stays a ${code(final.engine.name)}`);
  const [wantedKey, finalKey] = [wanted, final].map(({ sortingKey }) => sortingKey && [...sortingKey.mentioned].join());
  if (
    wantedKey !== undefined &&
    finalKey !== undefined &&
    wantedKey !== finalKey &&
    existing.kind === "table" &&
    existing.sortingKey === final.sortingKey
  )
    differences.push("keeps its old sorting key");
  if (differences.length === 0) return;
  yield {
    at: statement.ifNotExists ?? statement.name,
    message: `${named(existing)} already exists, so this statement does nothing: the table ${listOf(differences, 3)}. Change it with ALTER TABLE, or build a new table and EXCHANGE the two.`,
    related: [relatedStep(final.origin, "The definition that stays is here.")],
    lasts: true,
  };
}
