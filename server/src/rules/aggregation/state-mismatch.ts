import { statesCompatible } from "../../dialect/aggregates";
import { castVerdict } from "../../dialect/casts";
import { withoutNullable } from "../../dialect/type-traits";
import { withoutAlias } from "../../syntax/nodes";
import { code } from "../../text/wording";
import { columnLabel, definitionOf, outputLabel, refusalOf, typeLabel } from "../feed-wording";
import { queryFix, retypeFix } from "../query-fixes";
import { defineRule } from "../rule";
import { rewriteToState, soleAggregateOf } from "./state-edits";
import { misreadsState } from "./state-uses";

const HELP = {
  function: "Use the same function on both sides.",
  parameters: "Write the same parameters on both sides.",
  arguments:
    "The types in AggregateFunction are those of the arguments, and they must match exactly, Nullable included.",
};

export const stateMismatch = defineRule({
  name: "state-mismatch",
  severity: "error",
  docs: {
    summary: "A state is of another function, parameters or argument types than its column.",
    why: `States are never converted. \`sumState\` of a UInt16 does not fit \`AggregateFunction(sum, UInt64)\`, nor does a
state over a Nullable argument fit one over a plain argument, nor \`topK\` fit \`topK(10)\`. ClickHouse refuses the view;
after MODIFY QUERY it fails every insert. It also refuses a MODIFY COLUMN from one state to another, or between a state and
a plain value: add a new column instead.

These do fit: -If and -Array with the bare function, any two counts, and \`quantile\`, \`quantiles\` and \`median\` of one
family at any level. LowCardinality and time zones make no difference.`,
    example: {
      setup: `CREATE TABLE picks (warehouse String, units UInt16) ENGINE = MergeTree ORDER BY warehouse;
CREATE TABLE totals (warehouse String, units AggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY warehouse;`,
      wrong: `CREATE MATERIALIZED VIEW totals_mv TO totals AS
SELECT warehouse, sumState(units) AS units FROM picks GROUP BY warehouse;`,
      right: `CREATE MATERIALIZED VIEW totals_mv TO totals AS
SELECT warehouse, sumState(toUInt64(units)) AS units FROM picks GROUP BY warehouse;`,
    },
    ignoreWhen: "Never: no row can be written.",
  },
  *operation({ changes }) {
    for (const { action, before, after } of changes) {
      if (action?.kind !== "modify-column" || !action.column.type || after?.kind !== "table") continue;
      const [old, column] = [before!, after].map(({ columns }) => columns.byName.get(action.column.name.text));
      if (!old || !column || !after.engine.isMergeTree || (old.type.kind !== "state" && column.type.kind !== "state"))
        continue;
      const verdict = castVerdict(old.type, column.type);
      // A String may hold the bytes of a state.
      const isRefused = verdict.outcome === "refused" || (verdict.outcome === "fails" && old.type.kind === "state");
      if (!isRefused) continue;
      yield {
        at: action.column.type,
        message: `${columnLabel(after, old)} is ${typeLabel(old.type)}, which cannot become ${typeLabel(column.type)}, so ClickHouse refuses this ALTER. Add a new column, and fill it from the source.`,
        refused: "recently",
      };
    }
  },
  *feed(feed, { flow }) {
    for (const { output, column, verdict: cast } of feed.links) {
      if (cast.outcome !== "refused") continue;
      if (column?.type.kind !== "state" || output.type.kind !== "state" || misreadsState(output.value)) continue;
      const state = column.type;
      const verdict = statesCompatible(output.type, state);
      if (typeof verdict !== "object") continue;
      const { effect, refused } = refusalOf(feed);
      // A Nullable argument wraps the function, so that -If or a level starts to count.
      const plain = { ...output.type, arguments: output.type.arguments.map(withoutNullable) };
      const differs = statesCompatible(plain, state) === "yes" ? "arguments" : verdict.differs;
      yield {
        at: withoutAlias(output.item),
        variant: column.name,
        message: `${outputLabel(feed, output)} gives ${typeLabel(output.type)} and ${columnLabel(feed.target, column)} is ${typeLabel(state)}, so ${effect}.`,
        help: HELP[differs],
        // Servers have grown stricter about which states are one type.
        refused: refused && "recently",
        related: definitionOf(feed.target, column),
        fixes: () => {
          const call = soleAggregateOf(feed, output);
          const rewrite = call && rewriteToState(feed, call, state);
          const title = {
            function: `Use ${code(rewrite?.name ?? "")}`,
            parameters: "Use the column's parameters",
            arguments: "Cast the argument to the column's type",
          };
          const isTargetAtFault =
            differs === "arguments" &&
            rewrite?.isGuess !== false &&
            feed.writer !== "insert" &&
            flow.feedersOf(feed.target).length <= 1;
          return [
            queryFix(feed, title[differs], rewrite?.isGuess ? "choice" : "unsafe", rewrite?.edits),
            retypeFix(feed, column, output.type, isTargetAtFault ? "unsafe" : "choice"),
          ];
        },
      };
    }
  },
});
