import type { Schema } from "../graph/analyze";
import { declarationOf } from "../graph/declarations";
import type { Subject } from "../graph/model";
import { isOperation } from "../graph/row-events";
import { timeInName } from "../project/migrations/names";
import type { FileGroup, SourceFile } from "../project/plan";
import type { Step } from "../replay/steps";
import type { Check, Checks, Finding, Fix, Rule, Subjects } from "../rules/rule";
import { groupBy } from "../text/collections";
import { lineEndOf } from "../text/edits";
import type { Severity } from "../text/findings";
import { NONE } from "../text/lists";
import { locate } from "../text/span";
import type { Work } from "../text/work";
import { isAtLeastAsSevere, type Diagnostic, type OfferedFix } from "./diagnostic";
import { causeOf, isApplied, isIdleFeed, isSetAside, severityOf } from "./loudness";
import { holdsDespitePrograms } from "./programs";

/** Of one rule. More would help nobody, and finding them can cost the square of their number. */
const MAX_FINDINGS_A_STATEMENT = 100;

export interface RuleRun {
  /** With each rule's own severities: configuration, suppressions and the baseline come later. */
  readonly diagnostics: readonly Diagnostic[];
  /** A rule that throws costs only its own findings on that subject. */
  readonly crashes: readonly { readonly rule: string; readonly step: Step; readonly error: unknown }[];
}

export interface RuleOptions {
  readonly rules: readonly Rule[];
  /** Files that git shows as new or changed: migrations among them are not yet applied. */
  readonly changedPaths: ReadonlySet<string>;
  readonly now: Date;
  fileAt(path: string): SourceFile | undefined;
}

/** The subjects of so many steps are checked together, while their trees are still in the processor's cache. */
const STEPS_A_TURN = 16;

export function* runRules(schema: Schema, options: RuleOptions): Work<RuleRun> {
  const run = new Run(schema, options);
  const { steps } = schema;
  const byTurn = <T extends Subject>(subjects: readonly T[]): Map<number, T[]> =>
    groupBy(subjects, ({ step }) => Math.floor(step.index / STEPS_A_TURN));
  const [tables, views, queries] = [byTurn(schema.tables), byTurn(schema.views), byTurn(schema.queries)];
  for (let turn = 0; turn * STEPS_A_TURN < steps.length; turn++) {
    for (const table of tables.get(turn) ?? NONE) run.check("table", table, table);
    for (const view of views.get(turn) ?? NONE) if (view.isSound) run.check("view", view, view);
    for (const query of queries.get(turn) ?? NONE) {
      run.check("query", query, query);
      if (query.feed) run.check("feed", query.feed, query.feed);
    }
    for (const step of steps.slice(turn * STEPS_A_TURN, (turn + 1) * STEPS_A_TURN)) {
      const subject: Subject = { step, lifetime: "step", endedBy: undefined };
      run.check("step", step, subject);
      if (isOperation(step)) run.check("operation", step, subject);
      run.checkDeclaration(subject);
    }
    yield;
  }
  return { diagnostics: [...run.found.values()], crashes: run.crashes };
}

type ChecksByKind = { [Kind in keyof Subjects]?: { rule: Rule; check: Check<Subjects[Kind]> }[] };

class Run {
  readonly found = new Map<string, Diagnostic>();
  readonly crashes: RuleRun["crashes"][number][] = [];
  private readonly newest: FileGroup | undefined;
  private readonly checks: ChecksByKind = {};

  constructor(
    private readonly schema: Schema,
    private readonly options: RuleOptions,
  ) {
    this.newest = schema.plan.groups.findLast((group) => group.role === "migration");
  }

  /** Runs every rule's check of one kind. */
  check<Kind extends keyof Subjects>(kind: Kind, item: Subjects[Kind], subject: Subject): void {
    const checks = (this.checks[kind] ??= this.checksOf(kind) as NonNullable<ChecksByKind[Kind]>);
    for (const { rule, check } of checks) this.checkOne(rule, check, item, subject);
  }

  checkDeclaration(subject: Subject): void {
    const { step } = subject;
    try {
      const declaration = declarationOf(step);
      if (declaration) this.check("declaration", declaration, subject);
    } catch (error) {
      this.crashes.push(...this.checksOf("declaration").map(({ rule }) => ({ rule: rule.name, step, error })));
    }
  }

  private checksOf<Kind extends keyof Subjects>(kind: Kind): { rule: Rule; check: Check<Subjects[Kind]> }[] {
    return this.options.rules.flatMap((rule) => {
      const check = (rule as Checks)[kind];
      return check ? { rule, check } : [];
    });
  }

  private checkOne<T>(rule: Rule, check: Check<T>, item: T, subject: Subject): void {
    let count = 0;
    try {
      for (const finding of check(item, this.schema, this.options.now)) {
        if (holdsDespitePrograms(finding, rule, subject, this.schema)) this.report(finding, rule, subject);
        if (++count === MAX_FINDINGS_A_STATEMENT) break;
      }
    } catch (error) {
      this.crashes.push({ rule: rule.name, step: subject.step, error });
    }
  }

  private report(finding: Finding, rule: Rule, subject: Subject): void {
    const { schema, options } = this;
    const own = severityOf(finding, rule, subject, isApplied(subject.step, this.newest, options.changedPaths));
    if (!own || (finding.refused ? leansOnNeighbour(subject, schema) : isIdleFeed(subject))) return;
    // A query that dbt pastes into others is checked in its own file.
    if ("purpose" in subject && subject.step.group.role === "model" && subject.step.file.expansion.isPasted(finding.at))
      return;
    const isAside = isSetAside(finding, rule, subject);
    const severity = isAside && isAtLeastAsSevere(own, "warning") ? "info" : own;
    const cause = isAside ? { key: "", least: 2 } : causeOf(finding, rule, subject);
    const diagnostic = { ...toDiagnostic(finding, rule.name, severity, subject.step, schema, options), cause };
    const { path, start, end } = diagnostic.location;
    // One view is checked as it was written and as it ends up, and several views can meet one column.
    const key = `${rule.name} ${start} ${end} ${path} ${finding.variant ?? ""}`;
    const known = this.found.get(key);
    if (!known || !isAtLeastAsSevere(known.severity, severity)) this.found.set(key, diagnostic);
  }
}

/** A neighbour lends its tables as they end up, which need not be how a migration or a dated script found them. */
export function leansOnNeighbour({ step, lifetime }: Pick<Subject, "step" | "lifetime">, schema: Schema): boolean {
  if (lifetime === "current" || step.group.isNext || schema.plan.neighbours.length === 0) return false;
  if (step.group.role !== "migration" && !timeInName(step.file.path)) return false;
  const model = schema.flow.versionBegunBy(step)?.atBirth;
  const reads = (model ?? schema.flow.queryOf(step))?.resolution.reads ?? [];
  const objects = [model?.target, ...reads.map((read) => read.object), ...step.touches.map((touch) => touch.object)];
  return objects.some((object) => object && !schema.owns(object));
}

function toDiagnostic(
  finding: Finding,
  rule: string,
  severity: Severity,
  step: Step,
  schema: Schema,
  options: RuleOptions,
): Diagnostic {
  const { at, message, help, related = [], fixes } = finding;
  return {
    rule,
    severity,
    location: locate("path" in at ? at.path : step.file.path, at),
    message,
    help,
    related,
    schema: schema.plan.name,
    fixes: () => (fixes?.() ?? []).flatMap((fix) => (fix && fitToFiles(fix, schema, options)) ?? []),
  };
}

function fitToFiles(fix: Fix, schema: Schema, { fileAt }: RuleOptions): OfferedFix | undefined {
  const edits = fix.edits.flatMap((edit) => {
    const file = fileAt(edit.path);
    return file?.expansion.isEditable(edit)
      ? [{ ...edit, text: edit.text.replace(/\r\n?|\n/g, () => lineEndOf(file.text)) }]
      : [];
  });
  const changesText = edits.some(({ path, start, end, text }) => fileAt(path)!.text.slice(start, end) !== text);
  if (edits.length < fix.edits.length || (edits.length > 0 && !changesText)) return undefined;
  const asMigration = fix.asMigration?.(schema);
  return changesText || asMigration ? { ...fix, edits, asMigration } : undefined;
}
