import { named } from "../../schema/names";
import { defineRule } from "../rule";
import { relatedStep } from "../statements";

export const alreadyExists = defineRule({
  name: "already-exists",
  severity: "error",
  needsOrder: "of statements",
  docs: {
    summary: "A migration creates an object under a name that is taken.",
    why: `ClickHouse refuses a plain CREATE of a name that exists, so the migration stops there and the old definition stays.
IF NOT EXISTS would only hide that.

Change a view with \`ALTER TABLE … MODIFY QUERY\` and a table with ALTER TABLE, or give the new object a name of its own.
In a migration that later ones follow, this is a hint: something outside the files has presumably dropped the object.`,
    example: {
      setup: `-- @file migrations/001_logins.sql
CREATE TABLE logins (account UInt64) ENGINE = MergeTree ORDER BY account;`,
      wrong: `-- @file migrations/002_device.sql
CREATE TABLE logins (account UInt64, device String) ENGINE = MergeTree ORDER BY account;`,
      right: `-- @file migrations/002_device.sql
ALTER TABLE logins ADD COLUMN device String;`,
    },
    ignoreWhen: "Something outside the files drops the object first.",
  },
  *operation({ statement, group, changes }, schema) {
    const { cause, before } = changes[0] ?? {};
    if (cause !== "create" || !before || before.kind === "opaque" || group.role !== "migration") return;
    if (!("orReplace" in statement) || statement.broken || statement.orReplace || statement.temporary) return;
    const first = before.origin.statement;
    if (statement.name.name.templated || schema.stepOf(first)?.group.role !== "migration") return;
    if ("temporary" in first && first.temporary) return;
    yield {
      at: statement.name,
      message: `${named(before)} already exists, so ClickHouse refuses the statement and the migration stops here.`,
      help:
        before.kind === "materialized-view"
          ? "Change its query with MODIFY QUERY, or choose another name."
          : "Change the one that exists, or choose another name.",
      related: [relatedStep(before.origin, "It is created here.")],
    };
  },
});
