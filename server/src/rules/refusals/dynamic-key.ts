import { isOpenType } from "../../dialect/type-traits";
import type { DataType } from "../../dialect/types";
import type { Step } from "../../replay/steps";
import type { ResolvedSelect, Value } from "../../resolve/model";
import { tableColumnsOf } from "../../resolve/walk";
import type { Expr } from "../../syntax/query-tree";
import { typeLabel } from "../feed-wording";
import { defineRule, type Finding } from "../rule";
import { holds, labelOf, onceAccepted, refusal, unlessAllowed } from "./refusal";

export const dynamicKey = defineRule({
  name: "dynamic-key",
  severity: "error",
  awaits: "GROUP BY",
  standsAlone: true,
  docs: {
    summary: "A key is Dynamic or a Variant, as an untyped path of a JSON column is.",
    why: `Each row of such a value has a type of its own, so \`1\` and \`'1'\` would be two keys. ClickHouse refuses it in GROUP BY,
in ORDER BY and in a table's keys, and refuses a Dynamic in a join's. A table's key cannot be a whole JSON value either.

Cast the path, read one type of it as in \`body.step.:Int64\`, or declare its type in the column: \`JSON(step UInt8)\`.`,
    example: {
      setup: `CREATE TABLE webhooks (payload JSON) ENGINE = MergeTree ORDER BY tuple();
CREATE TABLE webhook_topics (topic String, calls UInt64) ENGINE = SummingMergeTree ORDER BY topic;`,
      wrong: `CREATE MATERIALIZED VIEW webhook_topics_mv TO webhook_topics AS
SELECT payload.topic AS topic, count() AS calls FROM webhooks GROUP BY topic;`,
      right: `CREATE MATERIALIZED VIEW webhook_topics_mv TO webhook_topics AS
SELECT payload.topic::String AS topic, count() AS calls FROM webhooks GROUP BY topic;`,
    },
    ignoreWhen: "The server's profile sets `allow_suspicious_types_in_group_by` or its like.",
  },
  *query({ resolution, step }, schema) {
    for (const select of resolution.selects) {
      const { settings } = select.node;
      for (const key of select.groupKeys.filter(isOpen))
        yield* unlessAllowed(
          describe(step, key, "GROUP BY"),
          "allow_suspicious_types_in_group_by",
          settings,
          step,
          schema,
        );
      for (const key of select.orderBy.filter(isOpen))
        yield* unlessAllowed(
          describe(step, key, "ORDER BY"),
          "allow_suspicious_types_in_order_by",
          settings,
          step,
          schema,
        );
      for (const key of dynamicJoinKeys(select))
        yield* unlessAllowed(describe(step, key, "a join"), "allow_dynamic_type_in_join_keys", settings, step, schema);
    }
  },
  *declaration({ step, table, keys }, schema) {
    if (!table.engine.isMergeTree) return;
    for (const { name, items } of keys) {
      for (const item of items) {
        if (holds(item.type, (type) => isOpenType(type) || isOf("JSON", type)))
          yield onceAccepted(describe(step, item, `a table's ${name}`), step, schema);
      }
    }
  },
});

function isOpen({ type }: Value): boolean {
  return holds(type, (part) => isOf("Dynamic", part) || isOf("Variant", part));
}

function isOf(family: string, type: DataType): boolean {
  return type.kind === "other" && type.name === family;
}

/** One side of each equality that a join's condition needs to hold between two tables. */
function dynamicJoinKeys({ relations, calls }: ResolvedSelect): Value[] {
  if (relations.length < 2) return [];
  const partsOf = (expr: Expr): Expr[] =>
    expr.kind === "call" && expr.name === "and" ? expr.args.flatMap(partsOf) : [expr];
  const conditions = relations.flatMap(({ item }) => (item.join?.on ? partsOf(item.join.on) : []));
  if (conditions.length === 0) return [];
  return calls.flatMap(({ name, node, args }) => {
    if (name !== "equals" || !conditions.includes(node)) return [];
    const [left, right] = args.map((arg) => tableColumnsOf(arg)[0]?.relation);
    return (left && right && left !== right && args.find(({ type }) => isOf("Dynamic", type))) || [];
  });
}

function describe(step: Step, key: Value, place: string): Finding {
  return refusal(
    key.node,
    `${labelOf(step, key)} is ${typeLabel(key.type)}, which cannot be a key of ${place}`,
    "Cast it to one type.",
  );
}
