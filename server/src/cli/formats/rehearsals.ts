import { viewNameOf } from "../../features/view-name";
import type { Outcome } from "../../rehearse/outcome";
import type { Rehearsal } from "../../service/rehearsal";
import { counted, printable } from "../printable";
import type { Colors } from "../terminal";
import { evidenceLines } from "./evidence";
import { placeOf } from "./places";
import type { Report } from "./report";

const TALLIES: Readonly<Record<Outcome["kind"], string>> = {
  passed: "passed",
  differs: "differed",
  fails: "failed",
  "not-rehearsed": "not rehearsed",
};

/** What a report of rehearsals has beyond its findings. */
export function appendixOf(
  rehearsals: readonly Rehearsal[],
  run: { readonly version: string; readonly seed: number },
  places: Pick<Report, "snapshot" | "display">,
  colors: Colors,
): NonNullable<Report["appendix"]> {
  const tallies = Object.entries(TALLIES).flatMap(([kind, word]) => {
    const { length } = rehearsals.filter(({ outcome }) => outcome.kind === kind);
    return length > 0 ? `${length} ${word}` : [];
  });
  const passes = rehearsals.flatMap(({ model, outcome }) => {
    if (outcome.kind !== "passed") return [];
    const { inputs, actual } = outcome.evidence;
    const rows = `${counted(inputs[0]?.rows.length ?? 0, "row")} in, ${actual!.rows.length} in ${actual!.table}`;
    const allowances = outcome.allowances.map((sentence) => colors.dim(`       ${printable(sentence)}`));
    return [`${colors.green("passed")} ${printable(`${model.view.name.display}: ${rows}`)}`, ...allowances];
  });
  return {
    linesUnder: (diagnostic) => {
      const outcome = rehearsals.find((each) => each.diagnostic === diagnostic)?.outcome;
      return outcome && "evidence" in outcome ? evidenceLines(outcome.evidence, colors) : [];
    },
    summary: [
      ...passes,
      `${counted(rehearsals.length, "view")} on ClickHouse ${run.version}: ${tallies.join(", ") || "nothing to rehearse"}.`,
    ],
    fields: {
      engine: run.version,
      seed: run.seed,
      views: rehearsals.map(({ model, schema, outcome }) => {
        const { file, line } = placeOf(viewNameOf(model.view), places);
        const { inputs, expected, actual } =
          "evidence" in outcome ? outcome.evidence : { inputs: undefined, expected: undefined, actual: undefined };
        const said =
          outcome.kind === "passed"
            ? { allowances: outcome.allowances }
            : { message: "reason" in outcome ? outcome.reason : outcome.message };
        return {
          name: model.view.name.key,
          schema: schema.plan.name,
          file,
          line,
          outcome: outcome.kind,
          ...said,
          inputs,
          expected,
          actual,
        };
      }),
    },
  };
}
