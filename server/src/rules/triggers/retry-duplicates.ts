import { defaultsOf, isAtLeast, printVersion, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import type { Table } from "../../schema/objects";
import { findSetting, switchOf } from "../../schema/settings";
import { deduplicates, PLAIN_WINDOW, windowOf } from "../../semantics/deduplication";
import { insert, keywords } from "../../sql/edits";
import { settingMigration } from "../migration-fixes";
import { keepsRepeats } from "../../semantics/repeats";
import { defineRule, type Fix } from "../rule";
import { sourceName, targetName } from "./block";
import { settingsOf } from "./statement-settings";

const IN_VIEWS = "deduplicate_blocks_in_dependent_materialized_views";

export const retryDuplicates = defineRule({
  name: "retry-duplicates",
  severity: "info",
  docs: {
    summary: "The source drops a retried insert, and the view's target keeps it.",
    why: `Each table deduplicates on its own. When a client sends a batch again and the source discards it, the view still
runs, and a target with no deduplication window counts the batch twice.

The target needs a window: a Replicated engine has one, and others take \`${PLAIN_WINDOW}\`. The insert also needs
\`${IN_VIEWS} = 1\`, which is the default from 26.2.`,
    example: {
      setup: `CREATE TABLE fees (plan String, cents UInt64) ENGINE = MergeTree ORDER BY plan
SETTINGS ${PLAIN_WINDOW} = 1000;`,
      wrong: `CREATE TABLE income (plan String, total UInt64) ENGINE = SummingMergeTree ORDER BY plan;
CREATE MATERIALIZED VIEW income_mv TO income AS SELECT plan, sum(cents) AS total FROM fees GROUP BY plan;`,
      right: `CREATE TABLE income (plan String, total UInt64) ENGINE = SummingMergeTree ORDER BY plan
SETTINGS ${PLAIN_WINDOW} = 1000;
CREATE MATERIALIZED VIEW income_mv TO income AS SELECT plan, sum(cents) AS total FROM fees GROUP BY plan;`,
    },
    ignoreWhen:
      "No client ever sends a batch twice, or the server's configuration sets these for every table and user.",
  },
  *view(model, schema) {
    const { storage } = model;
    const source = model.source?.storage;
    if (!source || !storage || !keepsRepeats(model.feed) || !deduplicates(source, schema)) return;
    const window = windowOf(storage, schema);
    if (deduplicates(storage, schema) === false) {
      // A target that is not replicated like its source has a graver fault, with the same cure.
      if (source.engine.replicated && window === PLAIN_WINDOW) return;
      yield {
        at: storage.engine.location,
        message: `${sourceName(model)} drops a batch that is sent twice, but ${named(model.view)} still runs, and ${targetName(model)} has no deduplication window, so it takes the batch twice. Set \`${window}\` on it too.`,
        related: [{ location: model.view.definition, message: `${named(model.view)} is defined here.` }],
        fixes: () => [copyWindow(source, storage, model.step)],
      };
    } else if (!isAtLeast(defaultsOf(schema.server), SINCE.viewDeduplication) && !isEverSet(schema)) {
      yield {
        at: source.engine.location,
        message: `${sourceName(model)} drops a batch that is sent twice, but before ${printVersion(SINCE.viewDeduplication)} its views' targets do not check, so a retry can leave them out of step with it. Insert with \`${IN_VIEWS} = 1\`.`,
      };
    }
  },
  *operation(step, schema) {
    const setting = findSetting(settingsOf(step.statement), IN_VIEWS);
    if (!setting || switchOf(setting) !== false) return;
    const table = step.touches[0]?.object;
    const views = table ? schema.flow.cascadeOf(table, step.index) : schema.views;
    const harmed = views.find(
      ({ source, feed }) => source?.storage && deduplicates(source.storage, schema) && keepsRepeats(feed),
    );
    if (!harmed) return;
    yield {
      at: setting,
      message: `With this off, a retried batch that ${sourceName(harmed)} drops is not checked in ${targetName(harmed)}, which can take it twice. Set it to 1.`,
    };
  },
});

function isEverSet({ steps }: Schema): boolean {
  return steps.some(({ statement }) => findSetting(settingsOf(statement), IN_VIEWS));
}

function copyWindow(source: Table, target: Table, step: Step): Fix | undefined {
  const { file, statement } = target.origin;
  const size = source.settings.get(PLAIN_WINDOW)?.value;
  const storage = "storage" in statement ? statement.storage : undefined;
  if (size?.kind !== "literal" || !storage?.engine || target.settings.has(PLAIN_WINDOW)) return undefined;
  const last = storage.settings.at(-1);
  const text = `${last ? "," : ` ${keywords(file, statement, "SETTINGS")}`} ${PLAIN_WINDOW} = ${size.text}`;
  return {
    title: "Give the target a deduplication window",
    safety: "unsafe",
    edits: [insert(file, (last ?? storage).end, text)],
    asMigration: (schema) =>
      settingMigration(target, { name: PLAIN_WINDOW, value: size.text, fallback: "0" }, step, schema),
  };
}
