import { expect, test } from "vitest";
import { diagnosticsOf } from "../support/workspace";

const view = (name: string, kind: string, value = kind) =>
  `CREATE MATERIALIZED VIEW ${name} TO labels AS SELECT '${kind}' AS kind, ${value} AS label FROM logs;\n`;
const FIRST = `CREATE TABLE logs (host String, app String, zone String) ENGINE = MergeTree ORDER BY host;
CREATE TABLE labels (kind String, label String) ENGINE = ReplacingMergeTree ORDER BY (kind, label);
${view("hosts_mv", "host")}${view("apps_mv", "app")}`;
const DROPS = "DROP VIEW hosts_mv;\nDROP VIEW apps_mv;\n";

function takingOver(sql: string): string[] {
  const found = diagnosticsOf({ "db/001_start.up.sql": FIRST, "db/002_change.up.sql": sql });
  return found
    .filter(({ rule }) => rule === "view-gap" || rule === "modify-query-keeps-history")
    .map(({ rule, location }) => `${rule} ${sql.slice(0, location.start).split("\n").length}`)
    .toSorted();
}

test("each of several renamed views takes over from the one with its query", () => {
  expect(takingOver(DROPS + view("h_mv", "host") + view("a_mv", "app"))).toEqual(["view-gap 3", "view-gap 4"]);
});

test("the one that also changes is compared with the one that is left", () => {
  expect(takingOver(DROPS + view("a_mv", "app") + view("h_mv", "host", "lower(host)"))).toEqual([
    "modify-query-keeps-history 4",
    "view-gap 3",
    "view-gap 4",
  ]);
});

test("one more view beside them takes over from none", () => {
  const zones = view("zones_mv", "zone");
  expect(takingOver(DROPS + view("h_mv", "host") + view("a_mv", "app") + zones)).toEqual(["view-gap 3", "view-gap 4"]);
  const modify = "ALTER TABLE apps_mv MODIFY QUERY SELECT 'app' AS kind, lower(app) AS label FROM logs;\n";
  expect(takingOver(modify + zones)).toEqual(["modify-query-keeps-history 1"]);
});
