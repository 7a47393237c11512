import type { QueryModel } from "../../graph/model";
import type { Output, ResolvedSelect } from "../../resolve/model";
import { signatureOf } from "../../resolve/walk";
import { locate } from "../../text/span";
import { code } from "../../text/wording";
import { queryFix, removeItemEdits } from "../query-fixes";
import { defineRule, type Finding } from "../rule";

export const duplicateColumn = defineRule({
  name: "duplicate-column",
  severity: "error",
  docs: {
    summary: "Two outputs of a query have one name.",
    why: `A plain SELECT may return one column twice. A view or a table that is made from it may not, and no query may
give one alias to two different expressions. ClickHouse refuses the statement.`,
    example: {
      setup: `CREATE TABLE probes (site String, rack String) ENGINE = MergeTree ORDER BY site;
CREATE TABLE probes_by_rack (site String, rack String) ENGINE = MergeTree ORDER BY rack;`,
      wrong: "CREATE MATERIALIZED VIEW probes_by_rack_mv TO probes_by_rack AS SELECT site, rack, site FROM probes;",
      right: "CREATE MATERIALIZED VIEW probes_by_rack_mv TO probes_by_rack AS SELECT site, rack FROM probes;",
    },
    ignoreWhen: "Never: the statement does not run.",
  },
  *query(query) {
    const { selects, query: top } = query.resolution;
    for (const select of selects) {
      const makesColumns = select === top.branches[0] && takesColumnsFromQuery(query);
      const byName = new Map<string, Output>();
      for (const output of select.outputs) {
        if (output.name === undefined || output.naming === "uncertain") continue;
        const first = byName.get(output.name);
        if (!first) byName.set(output.name, output);
        else if (makesColumns || clashes(first, output, select)) yield describe(query, select, first, output);
      }
    }
  },
});

function takesColumnsFromQuery({ step: { statement }, purpose }: QueryModel): boolean {
  return purpose !== "select" && purpose !== "insert" && !("columnList" in statement && statement.columnList);
}

function clashes(first: Output, second: Output, select: ResolvedSelect): boolean {
  const areListed = [first, second].every(({ item }) => item.kind === "aliased" && select.node.items.includes(item));
  return areListed && !select.hasUnknowns && !isSame(first, second);
}

function isSame(first: Output, second: Output): boolean {
  return signatureOf(first.value) === signatureOf(second.value);
}

function describe(query: QueryModel, select: ResolvedSelect, first: Output, second: Output): Finding {
  const [kept, extra] = second.item.kind === "star" ? [second, first] : [first, second];
  const { item } = extra;
  const isRepeat = isSame(first, second);
  const countsPositions = [select.node.groupBy, select.node.orderBy].some((list) =>
    list?.items.some(({ kind }) => kind === "literal"),
  );
  const isRemovable = isRepeat && !countsPositions && query.resolution.query.branches.length === 1;
  return {
    at: item.kind === "aliased" ? item.alias : item,
    message: `${code(extra.name!)} ${isRepeat ? "is selected twice" : "names two different expressions"}, so ClickHouse refuses the statement.`,
    help: isRepeat ? "Leave one out." : "Give each a name of its own.",
    refused: "recently",
    related: [{ location: locate(query.step.file.path, kept.item), message: "This is the other one." }],
    fixes: () => [
      isRemovable
        ? queryFix(query, "Leave out the repeat", "safe", removeItemEdits(query, select.node, extra))
        : undefined,
    ],
  };
}
