import type { Schema } from "../../graph/analyze";
import { isSqlFile } from "../../project/paths";
import type { SourceFile } from "../../project/plan";
import type { Statement } from "../../syntax/statement-tree";
import { rememberLast } from "../../text/memoize";
import { defineRule } from "../rule";
import { refusedTypesIn } from "./refused-types";

export const syntaxError = defineRule({
  name: "syntax-error",
  severity: "error",
  awaits: "nothing",
  docs: {
    summary: "ClickHouse cannot parse the statement.",
    why: `The statement is refused, and a migration stops at it. chmv says nothing else about the statement, and treats
what it would create or change as unknown. The statements around it are still checked.

Most type names have one letter case: \`string\` and \`uint64\` are refused. There only that type is unknown.

It is an info in a file of queries that names no table of any view, as a program often rewrites those before it sends them.`,
    example: {
      setup: `CREATE TABLE orders (id UInt64, shop String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders_by_shop (id UInt64, shop String) ENGINE = MergeTree ORDER BY shop;`,
      wrong: "CREATE MATERIALIZED VIEW orders_by_shop_mv TO orders_by_shop SELECT id, shop FROM orders;",
      right: "CREATE MATERIALIZED VIEW orders_by_shop_mv TO orders_by_shop AS SELECT id, shop FROM orders;",
    },
    ignoreWhen: `A program rewrites the file before ClickHouse sees it, in a way that chmv does not know, or the syntax is
newer than chmv. If the file is for another database, exclude it in \`chmv.json\`.`,
  },
  *step(step, schema) {
    for (const { isForeign, finding } of refusedTypesIn(step)) if (!isForeign) yield finding;
    for (const problem of step.statement.problems) {
      if (problem.cause !== "syntax") continue;
      const severity = holdsOnlyQueries(step.file) && !namesPipeline(step.file, schema) ? "info" : "error";
      yield { at: problem, message: problem.message, refused: "always", severity };
    }
  },
});

const holdsOnlyQueries = rememberLast(({ path, text, script }: SourceFile): boolean => {
  const isQuery = ({ kind, start }: Statement): boolean =>
    /^(query|set|use)$/.test(kind) || (kind === "unparsed" && /^(SELECT|WITH)\b/i.test(text.slice(start, start + 7)));
  return (
    isSqlFile(path) && !/\.clickhouse\.sql$/i.test(path) && script.statements.every(isQuery) && /\bFROM\b/i.test(text)
  );
});

const wordsIn = rememberLast(({ text }: SourceFile) => new Set(text.match(/[\p{L}\d_]+/gu)));

function namesPipeline(file: SourceFile, schema: Schema): boolean {
  return [schema, ...schema.lenders].some(({ views }) =>
    views.some(({ view, source, target }) =>
      [view.name, source?.reference, target?.name].some((name) => name && wordsIn(file).has(name.object)),
    ),
  );
}
