import type { Schema } from "../graph/analyze";
import type { Declaration } from "../graph/declarations";
import type { Feed, QueryModel, TableModel, ViewModel } from "../graph/model";
import type { Step } from "../replay/steps";
import type { Migration } from "../sql/changes";
import type { FileEdit } from "../text/edits";
import type { Related, RuleDescription, Severity } from "../text/findings";
import type { Location, Span } from "../text/span";

export type Findings = Generator<Finding, unknown, undefined>;

export type Check<T> = (subject: T, schema: Schema, now: Date) => Findings;

export interface Subjects {
  readonly table: TableModel;
  readonly view: ViewModel;
  readonly query: QueryModel;
  readonly feed: Feed;
  readonly step: Step;
  /** A step that does more than create an empty object under a free name. */
  readonly operation: Step;
  readonly declaration: Declaration;
}

export type Checks = { readonly [Kind in keyof Subjects]?: Check<Subjects[Kind]> };

/** `SELECT` is the list of outputs, or all of a statement that has no query. `FROM` includes the joins. */
export type AwaitedPart = "nothing" | "SELECT" | "FROM" | "WHERE" | "GROUP BY" | "HAVING";

/** A rule has one or more checks. Each is called once for every subject of its kind, and only reads the model. */
export interface Rule extends RuleDescription, Checks {
  /** In a statement that is being typed, its findings wait for the end of this part. By default that is `SELECT`. */
  readonly awaits?: AwaitedPart;
  /** Three or more of its findings on one statement are one misunderstanding, and are shown as one. */
  readonly repeats?: boolean;
  /** Its check of steps needs no statement before or after, and so holds in a worksheet too. */
  readonly standsAlone?: boolean;
  /** Its check of steps rests on when statements run, which the text of a program may not show. */
  readonly needsOrder?: "of statements" | "of files";
}

export interface Finding {
  /** The smallest text that the user would edit. A bare span is in the subject's file. */
  readonly at: Span | Location;
  /** What happens to the data, with the real names; then the remedy, if it is short. */
  readonly message: string;
  readonly help?: string;
  readonly related?: readonly Related[];
  readonly severity?: Severity;
  /** ClickHouse refuses the statement: `always`, or `recently` where older servers accepted it. */
  readonly refused?: "always" | "recently";
  /** For a step's finding that describes the final schema, and so is loud however old its file is. */
  readonly lasts?: boolean;
  /** Its severity in a migration that has presumably run. */
  readonly onceApplied?: Severity;
  /** The findings of a rule in one file that name the same cause are shown as one. */
  readonly cause?: string;
  /** Tells apart findings of one rule on one span, such as two views that one DROP breaks. */
  readonly variant?: string;
  /** Computed on request. */
  readonly fixes?: () => readonly (Fix | undefined)[];
}

export interface Fix {
  readonly title: string;
  /** A safe fix cannot change what is stored or returned. A choice is one guess of several, never applied in bulk. */
  readonly safety: "safe" | "unsafe" | "choice";
  /** Text with `\n` line ends; they become the file's own. */
  readonly edits: readonly FileEdit[];
  /** The same cure for a new migration, for when the files above are already applied. See `migration-fixes.ts`. */
  readonly asMigration?: (schema: Schema) => Migration | undefined;
}

export function defineRule(rule: Rule): Rule {
  return rule;
}

/** Whether it judges statements as they run, and not only the schema that they leave. */
export function checksSteps({ step, operation, declaration }: Rule): boolean {
  return (step ?? operation ?? declaration) !== undefined;
}

export function withoutStepChecks(rule: Rule): Rule {
  return { ...rule, step: undefined, operation: undefined, declaration: undefined };
}
