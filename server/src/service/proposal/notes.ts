import { isSystemDatabase } from "../../dialect/identifiers";
import type { Schema } from "../../graph/analyze";
import { LEVEL_WORDS } from "../../protocol/coverage";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import { counted } from "../../text/printable";
import { code, listOf } from "../../text/wording";
import { Comparison } from "../review/comparison";
import { dataSteps } from "../review/data-steps";
import type { Entry } from "../review/model";
import { uncheckedStatements } from "../review/unchecked";
import { codes, mostVariedFirst } from "../review/words";
import type { Proposal } from "./proposal";

const MOST_OF_A_KIND = 10;
const NOT_ALL =
  "chmv does not find all that ClickHouse refuses, such as an unknown function or type, or a wrong column in VALUES or a mutation.";

/** Sentences on what a text was checked against, and on what was left unchecked. */
export function notesOn(proposal: Proposal, display: (path: string) => string): string[] {
  const { path, snapshot } = proposal;
  const file = snapshot.layout.files.get(path);
  if (file && file.kind !== "clickhouse") return [`${display(path)} is not checked, because ${file.reason}.`];
  const [schema] = snapshot.schemasOf(path);
  const steps = schema?.steps.filter((step) => step.file.path === path) ?? [];
  const unknown = new Set(steps.flatMap((step) => unknownTablesOf(step, schema!)));
  return [
    ...placementOf(proposal),
    ...(steps.every(({ statement }) => statement.kind === "skipped") ? ["It has no statement that chmv checks."] : []),
    ...(proposal.choice ? steps.flatMap((step) => redefinitionBy(step, schema!, display)) : []),
    ...(unknown.size > 0 ? [`Nothing is checked against ${listOf([...unknown], 8)}, which the schema lacks.`] : []),
    ...proposal.coverage.views.flatMap(({ name, level, reasons }) =>
      reasons.map(({ reason, remedy }) => `${code(name)} is ${LEVEL_WORDS[level]}: ${reason} ${remedy}`),
    ),
    ...effectsOf(proposal),
    NOT_ALL,
  ];
}

/** What `chmv diff` would say of its statements. A loss that may be meant is no finding, and must not pass in silence. */
function effectsOf({ before, snapshot, path }: Proposal): string[] {
  const comparison = new Comparison(before, snapshot, new Map(), () => true);
  const linesOf = (entries: readonly Entry[], verb: string): string[] => {
    const own = entries.filter(({ place }) => place.path === path);
    const lineOf = ({ place, message }: Entry): string => `Line ${place.line} ${verb}. ${message}`;
    const lines = [...new Set(own.map(lineOf))];
    const kept = new Set(
      [...new Set(mostVariedFirst(own, ({ message }) => message).map(lineOf))].slice(0, MOST_OF_A_KIND),
    );
    const rest = lines.length - kept.size;
    return rest > 0
      ? [...lines.filter((line) => kept.has(line)), `And ${counted(rest, "more statement")} of that kind.`]
      : lines;
  };
  const losses = dataSteps(comparison).filter(({ effect }) => effect === "destroys");
  const removed = comparison.pairs.all.flatMap((pair) =>
    !pair.after && pair.before!.object.definition.path === path ? pair.name.display : [],
  );
  return [
    ...(removed.length > 0 ? [`It no longer defines ${codes(removed)}.`] : []),
    ...linesOf(losses, "destroys data"),
    ...linesOf(uncheckedStatements(comparison), "is not checked in full"),
  ];
}

function placementOf({ choice }: Proposal): string[] {
  if (!choice) return [];
  const { schema, isNamed, rivals } = choice;
  const nameOf = ({ plan }: Schema): string => code(plan.name);
  const why = isNamed ? "" : ", of which it names no table or view";
  const others = `It also fits ${listOf(rivals.map(nameOf))}. To choose, give that schema's path.`;
  return [
    `The input is checked as the next change to the schema ${nameOf(schema)}${why}.`,
    ...(rivals.length > 0 ? [others] : []),
  ];
}

function unknownTablesOf(step: Step, { flow }: Schema): string[] {
  const view = flow.versionBegunBy(step)?.atBirth;
  const reads = (view ?? flow.queryOf(step))?.resolution.reads ?? [];
  const touches = step.statement.kind === "drop" ? [] : step.touches;
  return [...reads, ...touches].flatMap(({ object, reference }) =>
    object || isSystemDatabase(reference.database) ? [] : code(reference.display),
  );
}

/** Between migrations `already-exists` says so. A script is more often edited than run again. */
function redefinitionBy({ changes, statement }: Step, schema: Schema, display: (path: string) => string): string[] {
  const { cause, before } = changes[0] ?? {};
  if (cause !== "create" || !before || !("orReplace" in statement) || statement.orReplace) return [];
  if (schema.stepOf(before.origin.statement)?.group.role === "migration") return [];
  return [
    `${named(before)} is taken to replace its definition in ${display(before.definition.path)}. A database that has it refuses this CREATE.`,
  ];
}
