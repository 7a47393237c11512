import { kindOf } from "../../dialect/argument-kinds";
import { volatilityOf } from "../../dialect/functions";
import { storageType } from "../../dialect/type-traits";
import type { Schema } from "../../graph/analyze";
import type { Declaration, DeclaredKey } from "../../graph/declarations";
import type { Step } from "../../replay/steps";
import type { Value } from "../../resolve/model";
import { findValue, signatureOf } from "../../resolve/walk";
import { switchOf } from "../../schema/settings";
import { code } from "../../text/wording";
import { typeLabel } from "../feed-wording";
import { defineRule, type Finding } from "../rule";
import { holds, labelOf, mayBeOn, onceAccepted, refusal, unlessAllowed } from "./refusal";

export const invalidKey = defineRule({
  name: "invalid-key",
  severity: "error",
  standsAlone: true,
  docs: {
    summary: "ClickHouse refuses a table's ORDER BY, PRIMARY KEY, PARTITION BY or SAMPLE BY.",
    why: `- A key is computed from a row's stored columns. It holds no aggregate, \`now()\`, \`rand()\` or ALIAS column.
- States cannot be compared. A sorting key holds no SimpleAggregateFunction, whose value a merge changes.
- A sorting key holds no constant, and nothing twice. A partition key holds no float.
- PRIMARY KEY must be the start of ORDER BY.
- SAMPLE BY must be an unsigned integer, and part of the primary key.`,
    example: {
      setup: "CREATE TABLE calls (caller UInt64, at DateTime) ENGINE = MergeTree ORDER BY at;",
      wrong: `CREATE MATERIALIZED VIEW calls_by_caller ENGINE = MergeTree PRIMARY KEY at ORDER BY (caller, at) AS
SELECT caller, at FROM calls;`,
      right: `CREATE MATERIALIZED VIEW calls_by_caller ENGINE = MergeTree PRIMARY KEY caller ORDER BY (caller, at) AS
SELECT caller, at FROM calls;`,
    },
    ignoreWhen: "The server's configuration lifts the check, as with `allow_suspicious_primary_key`.",
  },
  *declaration(declaration, schema) {
    const { step, table } = declaration;
    if (!table.engine.isMergeTree) return;
    const keyNamed = (name: DeclaredKey["name"]): DeclaredKey | undefined =>
      declaration.keys.find((key) => key.name === name);
    const primary = keyNamed("PRIMARY KEY") ?? keyNamed("ORDER BY");
    const sorting = keyNamed("ORDER BY") ?? primary;
    const partition = keyNamed("PARTITION BY");
    const sample = keyNamed("SAMPLE BY");
    for (const item of [...(sorting?.items ?? []), ...(partition?.items ?? [])]) {
      const finding = ofAnyKey(item, step);
      if (finding) yield finding;
    }
    if (sorting) yield* ofSortingKey(sorting, declaration, step, schema);
    if (partition) yield* ofPartitionKey(partition, declaration, step, schema);
    if (primary && sorting && primary !== sorting) yield* ofPrimaryKey(primary, sorting, declaration, step);
    if (sample && primary) yield* ofSample(sample, primary, declaration, step, schema);
  },
});

function ofAnyKey(item: Value, step: Step): Finding | undefined {
  if (holds(item.type, ({ kind }) => kind === "state"))
    return refusal(item.node, `${labelOf(step, item)} holds states, which cannot be compared and are no key`);
  const part = findValue(item, (value) => unfitness(value) !== undefined);
  return part && refusal(part.node, `${labelOf(step, part)} ${unfitness(part)} and cannot be in a key`);
}

function unfitness(value: Value): string | undefined {
  if (value.kind === "call")
    return value.role === "aggregate" ? "is an aggregate" : volatilityOf(value.name) && "changes from call to call";
  const kind = value.kind === "column" ? value.column.stored?.default?.kind : undefined;
  return kind === "alias" || kind === "ephemeral" ? "is not stored" : undefined;
}

function* ofSortingKey({ items }: DeclaredKey, { table }: Declaration, step: Step, schema: Schema): Iterable<Finding> {
  const settings = [...table.settings.values()];
  for (const [place, item] of items.entries()) {
    if (item.kind === "literal" && item.node.kind === "literal" && !item.node.templated)
      yield onceAccepted(
        refusal(
          item.node,
          `${labelOf(step, item)} is a constant and cannot be in a sorting key`,
          "Write a column's name without quotes, or `tuple()` for no key.",
        ),
        step,
        schema,
      );
    else if (item.type.kind === "simple-aggregate" && item.kind === "column") {
      const finding = refusal(
        item.node,
        `${labelOf(step, item)} is ${typeLabel(item.type)} and cannot be in a sorting key`,
        "Take it out of the key, or give it a plain type.",
      );
      yield* unlessAllowed(finding, "allow_suspicious_primary_key", settings, step, schema);
    } else if (
      step.statement.kind !== "alter" &&
      items.slice(0, place).some((earlier) => areSame(earlier, item) === true)
    ) {
      const finding = refusal(item.node, `${labelOf(step, item)} is in the sorting key twice`);
      yield* unlessAllowed(finding, "allow_suspicious_indices", settings, step, schema);
    }
  }
}

function* ofPartitionKey(
  { items }: DeclaredKey,
  { table }: Declaration,
  step: Step,
  schema: Schema,
): Iterable<Finding> {
  const float = items.find(({ type }) => storageType(type).kind === "float");
  if (!float || mayBeOn(["allow_floating_point_partition_key"], [...table.settings.values()], step, schema)) return;
  const reason = `${labelOf(step, float)} is ${typeLabel(float.type)} and cannot be a partition key`;
  yield onceAccepted(refusal(float.node, reason, "Partition by a whole number or a date."), step, schema);
}

function* ofPrimaryKey(
  primary: DeclaredKey,
  sorting: DeclaredKey,
  { table }: Declaration,
  step: Step,
): Iterable<Finding> {
  // VersionedCollapsingMergeTree adds its version to the sorting key.
  const mayBeLonger = table.engine.family === "collapsing" || table.engine.family === "unknown";
  const place = primary.items.findIndex((item, index) => !sorting.items[index] || !areSame(item, sorting.items[index]));
  const [stray, rival] = [primary.items[place], sorting.items[place]];
  if (!stray || isOpaque(stray) || (rival ? isOpaque(rival) : mayBeLonger)) return;
  const reason = `PRIMARY KEY has ${labelOf(step, stray)} where ORDER BY ${rival ? `has ${labelOf(step, rival)}` : "has ended"}`;
  yield refusal(stray.node, reason, "PRIMARY KEY must be the start of ORDER BY.");
}

function* ofSample(
  { items }: DeclaredKey,
  primary: DeclaredKey,
  { table }: Declaration,
  step: Step,
  schema: Schema,
): Iterable<Finding> {
  const [item] = items;
  if (!item || items.length > 1) return;
  const check = table.settings.get("check_sample_column_is_correct");
  if (primary.items.every((each) => areSame(each, item) === false))
    yield refusal(
      item.node,
      `${labelOf(step, item)} is not in the primary key`,
      `Add it to ${primary.name}, as it is written here.`,
    );
  else if (!/^(uint8|unsigned)$/.test(kindOf(item.type) ?? "unsigned") && (!check || switchOf(check))) {
    const reason = `${labelOf(step, item)} is ${typeLabel(item.type)}, and SAMPLE BY takes an unsigned integer`;
    yield onceAccepted(refusal(item.node, reason, `Sample by a hash, such as ${code("cityHash64(…)")}.`), step, schema);
  }
}

/** Undefined where a placeholder or an unknown function hides the answer. */
function areSame(a: Value, b: Value): boolean | undefined {
  if (a.kind === "column" && b.kind === "column") return a.column.name === b.column.name;
  return isOpaque(a) || isOpaque(b) ? undefined : signatureOf(a) === signatureOf(b);
}

function isOpaque(item: Value): boolean {
  const isUnknown = (value: Value): boolean =>
    value.kind === "unknown" || (value.kind === "call" && (value.role === "unknown" || value.name === "getSubcolumn"));
  return findValue(item, isUnknown) !== undefined;
}
