import { storageType } from "../../dialect/type-traits";
import { bareType } from "../../dialect/types";
import { varies } from "../../graph/arguments";
import type { Value } from "../../resolve/model";
import { findValue } from "../../resolve/walk";
import { named } from "../../schema/names";
import { columnDefinitionsOf } from "../../syntax/nodes";
import { code } from "../../text/wording";
import { typeLabel } from "../feed-wording";
import { defineRule } from "../rule";
import { labelOf, refusal, unlessAllowed } from "./refusal";

export const invalidTtl = defineRule({
  name: "invalid-ttl",
  severity: "error",
  standsAlone: true,
  docs: {
    summary: "ClickHouse refuses a TTL.",
    why: `A TTL says when each row expires, so it is a date or a time that is computed from the row's stored columns. A count of
seconds is not one, and neither is a Nullable time.

A String plus an interval is accepted, but each value is parsed as it arrives, and one that is no time fails its insert.
That is a warning.

A table has at most one TTL that deletes without a WHERE, and a column of its keys has no TTL of its own.`,
    example: {
      setup: "CREATE TABLE pings (host String, unix_time UInt32) ENGINE = MergeTree ORDER BY host;",
      wrong: "ALTER TABLE pings MODIFY TTL unix_time + 86400 * 30;",
      right: "ALTER TABLE pings MODIFY TTL toDateTime(unix_time) + INTERVAL 30 DAY;",
    },
    ignoreWhen: "Something outside the files has changed the column's type.",
  },
  *declaration(declaration, schema) {
    const { step, table, expiries, ttl } = declaration;
    if (!table.engine.isMergeTree || expiries.length === 0) return;
    for (const expiry of expiries) {
      // Virtual columns begin with an underscore.
      const missing = declaration.expressions
        .find(({ value }) => value === expiry)!
        .unknownColumns.find(({ name }) => !name.startsWith("_"));
      const unstored = findValue(
        expiry,
        (value) => value.kind === "column" && value.column.stored?.default?.kind === "alias",
      );
      const text = shiftedText(expiry);
      if (missing) yield refusal(missing, `${named(table)} has no column ${code(missing.name)} for its TTL`);
      else if (unstored)
        yield refusal(unstored.node, `${labelOf(step, unstored)} is not stored and cannot be in a TTL`);
      else if (!/^(unknown|date|date-time)$/.test(storageType(expiry.type).kind)) {
        const reason = `${labelOf(step, expiry)} is ${typeLabel(expiry.type)}, and a TTL must be a date or a time`;
        const isNullable = storageType(expiry.type).kind === "nullable";
        yield refusal(
          expiry.node,
          reason,
          isNullable ? "Say with `ifNull` when a row with no time expires." : "Convert it with `toDateTime`.",
        );
      } else if (text) {
        yield {
          at: text.node,
          severity: "warning",
          message: `${labelOf(step, text)} is text, which this TTL parses as a time, so the first value that does not parse fails its whole insert.`,
          help: "Count from a date or a time column, or parse it with `parseDateTimeBestEffortOrZero`.",
        };
      } else if (expiry.isConstant && !findValue(expiry, ({ kind }) => kind === "column")) {
        const finding = refusal(
          expiry.node,
          `${labelOf(step, expiry)} reads no column`,
          "Count from a time that the row holds.",
        );
        yield* unlessAllowed(finding, "allow_suspicious_ttl_expressions", [...table.settings.values()], step, schema);
      }
    }
    const [, second] = ttl?.rules.filter(({ action, where }) => action === "delete" && !where) ?? [];
    if (second)
      yield refusal(
        second,
        `${named(table)} has a second TTL that deletes without a WHERE`,
        "Keep the one that comes first in time.",
      );
    for (const { name, ttl: own } of columnDefinitionsOf(step.statement)) {
      if (own && (table.sortingKey?.mentioned.has(name.text) || table.partitionKey.mentioned.has(name.text)))
        yield refusal(own, `${code(name.text)} is in a key of ${named(table)} and cannot have a TTL`);
    }
  },
});

/** The text in `text + INTERVAL …`, which is parsed though nothing says so. */
function shiftedText(expiry: Value): Value | undefined {
  if (expiry.kind !== "call" || !/^(plus|minus)$/.test(expiry.name)) return undefined;
  const isShift = expiry.args.some(({ type }) => type.kind === "interval");
  return isShift ? expiry.args.find((arg) => bareType(arg.type).kind === "string" && varies(arg)) : undefined;
}
