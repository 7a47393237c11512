import { identifier } from "../dialect/identifiers";
import { groupBy } from "../text/collections";
import type { Cluster } from "./cluster";
import { fileNameOf } from "./names";

/** The first line of every dump, by which a later dump knows that it may replace the file. */
export const DUMP_MARK = "-- Written by chmv live --dump.";

/** The server's schema as SQL: a text for each database, by file name, with each object after those that it uses. */
export function dumpOf({ schema, scope }: Cluster): Map<string, string> {
  const objects = schema.model.steps
    .flatMap(({ changes }) => changes[0]?.after ?? [])
    .filter(({ name }) => name.database === (scope.database ?? name.database));
  const files = new Map<string, string>();
  const taken = new Set<string>();
  for (const [database, own] of groupBy(objects, ({ name }) => name.database)) {
    let stem = fileNameOf(database);
    // Some file systems do not tell `Sales` from `sales`.
    while (taken.has(stem.toLowerCase())) stem += "~";
    taken.add(stem.toLowerCase());
    const head = `${DUMP_MARK}\n\nCREATE DATABASE IF NOT EXISTS ${identifier(database)};\n`;
    files.set(`${stem}.clickhouse.sql`, [head, ...own.map(({ origin }) => origin.file.text)].join("\n"));
  }
  return files;
}
