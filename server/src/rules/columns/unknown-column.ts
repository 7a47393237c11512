import { identifier } from "../../dialect/identifiers";
import type { QueryModel } from "../../graph/model";
import { keepsRows } from "../../graph/row-events";
import type { UnknownColumn } from "../../resolve/model";
import { leftmostRelation } from "../../resolve/walk";
import { named } from "../../schema/names";
import type { Column } from "../../schema/objects";
import { ignoresValues } from "../../semantics/grouping";
import { nearMisses } from "../../text/spelling";
import { code, listOf } from "../../text/wording";
import { replace, textAt } from "../../sql/edits";
import { queryFix } from "../query-fixes";
import { defineRule, type Finding } from "../rule";
import { mayLackKeyColumns, unknownKeyColumns } from "./key-columns";

export const unknownColumn = defineRule({
  name: "unknown-column",
  severity: "error",
  awaits: "FROM",
  docs: {
    summary: "A query reads a column that its tables do not have.",
    why: `ClickHouse refuses the statement. Names are case-sensitive. The keys of a view's own table name its outputs, not the
source's columns.

An EPHEMERAL column of the source is worse: ClickHouse accepts the view, but the column never reaches it, so every
insert into the source fails. A SELECT of such a column works on an empty table, and fails once it has a row.`,
    example: {
      setup: `CREATE TABLE parcels (barcode String, weight_grams UInt32) ENGINE = MergeTree ORDER BY barcode;
CREATE TABLE heavy_parcels (barcode String) ENGINE = MergeTree ORDER BY barcode;`,
      wrong: `CREATE MATERIALIZED VIEW heavy_parcels_mv TO heavy_parcels AS
SELECT barcode FROM parcels WHERE weight_gram > 20000;`,
      right: `CREATE MATERIALIZED VIEW heavy_parcels_mv TO heavy_parcels AS
SELECT barcode FROM parcels WHERE weight_grams > 20000;`,
    },
    ignoreWhen: "Something outside the files adds the column.",
  },
  *table({ table, step }, { flow }) {
    if (!mayLackKeyColumns(table)) return;
    if (step.group.role !== "model") yield* unknownKeyColumns(table, flow.versionBegunBy(step)?.atBirth);
  },
  *query(query) {
    for (const column of query.unknownColumns) {
      // A name that is wrong in five places is one mistake.
      const places = query.unknownColumns.filter(
        ({ name, relations }) => name === column.name && relations === column.relations,
      );
      if (column.start === Math.min(...places.map(({ start }) => start))) yield ofMissing(query, column, places);
    }
    if (query.purpose !== "plain-view") yield* ephemeralReads(query);
  },
});

function ofMissing(query: QueryModel, column: UnknownColumn, places: readonly UnknownColumn[]): Finding {
  const { name, relations, aliases } = column;
  const dot = name.lastIndexOf(".");
  const qualified = relations.filter(({ label }) => label === name.slice(0, Math.max(dot, 0)).split(".").at(-1));
  const searched = qualified.length > 0 ? qualified : relations;
  const bare = qualified.length > 0 ? name.slice(dot + 1) : name;
  const meant = nearMisses(
    bare,
    new Set([
      ...searched.flatMap(({ columns }) => [...columns.keys()]),
      ...(qualified.length > 0 ? [] : aliases.filter((alias) => !isInsideAlias(query, column, alias))),
    ]),
  );
  const tables = searched.map(({ read, label }) =>
    read ? code(read.reference.display) : label ? code(label) : "the subquery",
  );
  const where =
    tables.length === 0 ? "There is" : `${listOf([...new Set(tables)])} ${new Set(tables).size > 1 ? "have" : "has"}`;
  const { file, group } = query.step;
  const effect = group.isDeployed ? "the view fails whenever it runs" : "ClickHouse refuses the statement";
  const corrected = (place: UnknownColumn, to: string): string => {
    const text = textAt(file, place);
    const start = text.lastIndexOf(bare);
    return start < 0
      ? text
      : text.slice(0, start) +
          (/[`"]/.test(text[start - 1] ?? "") ? to : identifier(to)) +
          text.slice(start + bare.length);
  };
  return {
    at: column,
    message: `${where[0]!.toUpperCase()}${where.slice(1)} no column ${code(bare)}, so ${effect}.`,
    help: meant.length > 0 ? `Did you mean ${meant.map(code).join(" or ")}?` : undefined,
    refused: "always",
    // A near miss is a slip of its own. Other names show a query that was written for another edition of the table.
    cause: searched.every(({ read }) => read) ? [...tables, meant.length > 0 ? bare : ""].join() : undefined,
    related: searched.flatMap(({ read }) =>
      read?.object ? [{ location: read.object.definition, message: `${named(read.object)} is defined here.` }] : [],
    ),
    fixes: () =>
      meant.map((to) =>
        queryFix(
          query,
          `Change it to ${code(to)}`,
          meant.length === 1 ? "unsafe" : "choice",
          places.map((place) => replace(file, place, corrected(place, to))),
        ),
      ),
  };
}

function isInsideAlias({ resolution }: QueryModel, { start, end }: UnknownColumn, alias: string): boolean {
  return resolution.selects.some(({ node }) =>
    node.items.some(
      (item) => item.kind === "aliased" && item.alias.text === alias && item.start <= start && end <= item.end,
    ),
  );
}

function* ephemeralReads({ resolution, purpose }: QueryModel): Iterable<Finding> {
  const seen = new Set<Column>();
  for (const { node, value, alias, select } of resolution.uses) {
    if (alias || value.kind !== "column") continue;
    const { stored } = value.column;
    const { read } = value.relation;
    if (stored?.default?.kind !== "ephemeral" || seen.has(stored) || !read) continue;
    const isTrigger = purpose === "view" && value.relation === leftmostRelation(resolution.query);
    // ClickHouse drops what a subquery gives in vain, and reads nothing of a Null table or for a type's name.
    const outermost = resolution.query.branches.find((branch) => branch.node === select);
    const isRead =
      outermost?.calls.some(ignoresValues) === false && read.storage !== undefined && keepsRows(read.storage);
    if (!isTrigger && (purpose === "view" || !isRead)) continue;
    seen.add(stored);
    const table = code(read.reference.display);
    yield {
      at: node,
      message: isTrigger
        ? `${code(stored.name)} is EPHEMERAL and never reaches a view, so every insert into ${table} fails.`
        : `${code(stored.name)} is EPHEMERAL and is not stored, so this query fails once ${table} has a row.`,
      help: `Read a column that is computed from it${isTrigger ? ", or insert into a Null table that has it as an ordinary column" : ""}.`,
      related: [{ location: stored.definition, message: "It is declared EPHEMERAL here." }],
    };
  }
}
