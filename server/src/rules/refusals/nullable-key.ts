import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import { switchOf } from "../../schema/settings";
import { gapBefore, insert, keywords } from "../../sql/edits";
import type { Storage } from "../../syntax/statement-tree";
import { code } from "../../text/wording";
import { typeLabel } from "../feed-wording";
import { defineRule, type Fix } from "../rule";
import { holds, labelOf, refusal } from "./refusal";

const SETTING = "allow_nullable_key";

export const nullableKey = defineRule({
  name: "nullable-key",
  severity: "error",
  standsAlone: true,
  docs: {
    summary: "A table's sorting key or partition key can be NULL.",
    why: `ClickHouse refuses such a table, unless it sets \`allow_nullable_key\`. An expression over a Nullable column is Nullable
too, and an array or a tuple may hold one.

A view with its own engine takes its columns' types from its SELECT, so a Nullable column of the source ends up in the
key though nobody declared it so.`,
    example: {
      setup: "CREATE TABLE tickets (opened DateTime, team Nullable(String)) ENGINE = MergeTree ORDER BY opened;",
      wrong: `CREATE MATERIALIZED VIEW team_tickets ENGINE = SummingMergeTree ORDER BY owner AS
SELECT team AS owner, count() AS tickets FROM tickets GROUP BY owner;`,
      right: `CREATE MATERIALIZED VIEW team_tickets ENGINE = SummingMergeTree ORDER BY owner AS
SELECT ifNull(team, '') AS owner, count() AS tickets FROM tickets GROUP BY owner;`,
    },
    ignoreWhen: "The server's configuration sets `allow_nullable_key` for all tables.",
  },
  *declaration({ step, table, keys, storage }) {
    if (!table.engine.isMergeTree) return;
    const setting = table.settings.get(SETTING);
    if (setting && switchOf(setting) !== false) return;
    const isSorted = keys.some(({ name }) => name === "ORDER BY");
    for (const { name, items } of keys) {
      if (name === "SAMPLE BY" || (name === "PRIMARY KEY" && isSorted)) continue;
      for (const item of items) {
        if (!holds(item.type, ({ kind }) => kind === "nullable")) continue;
        const reason = `${labelOf(step, item)} is ${typeLabel(item.type)} and stands in the ${name} of ${named(table)}`;
        yield {
          ...refusal(item.node, reason, `Replace NULL with \`ifNull\`, or set ${code(`${SETTING} = 1`)}.`),
          cause: table.name.key,
          fixes: () => [storage && !setting ? allowingFix(step, storage) : undefined],
        };
      }
    }
  },
});

function allowingFix({ file, statement }: Step, storage: Storage): Fix {
  const last = storage.settings.at(-1);
  const edit = last
    ? insert(file, last.end, `,${gapBefore(file, last)}${SETTING} = 1`)
    : insert(
        file,
        storage.end,
        `${gapBefore(file, storage.orderBy ?? storage)}${keywords(file, statement, "SETTINGS")} ${SETTING} = 1`,
      );
  return { title: `Set ${code(SETTING)}`, safety: "unsafe", edits: [edit] };
}
