import { partsOf } from "../../dialect/type-traits";
import type { DataType } from "../../dialect/types";
import { ALLOWANCES, isAtLeast, printVersion } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import { settingOf, type Step } from "../../replay/steps";
import type { Value } from "../../resolve/model";
import { isSameObject } from "../../schema/objects";
import { findSetting, switchOf } from "../../schema/settings";
import { textAt } from "../../sql/edits";
import type { Setting } from "../../syntax/query-tree";
import type { Span } from "../../text/span";
import { code } from "../../text/wording";
import type { Finding } from "../rule";

/** A finding on what every server refuses. `reason` starts the sentence. */
export function refusal(at: Span, reason: string, help?: string): Finding {
  return { at, message: `${reason}, so ClickHouse refuses the statement.`, help, refused: "always" };
}

/** A refusal that began in some version, and that a setting lifts. `settings` are the statement's own. */
export function* unlessAllowed(
  finding: Finding,
  setting: keyof typeof ALLOWANCES,
  settings: readonly Setting[],
  step: Step,
  schema: Schema,
): Iterable<Finding> {
  const { version } = schema.server;
  if (!isAtLeast(version, ALLOWANCES[setting]) || mayBeOn([setting, "compatibility"], settings, step, schema)) return;
  const older = version ? "" : ` Servers before ${printVersion(ALLOWANCES[setting])} accept it.`;
  yield onceAccepted({ ...finding, message: finding.message + older }, step, schema);
}

/** Older servers may have accepted it, so it is a hint in an applied migration whose object is gone. */
export function onceAccepted(finding: Finding, { changes }: Step, { objects }: Schema): Finding {
  const made = changes.at(-1)?.after;
  const isGone = made !== undefined && !objects.some((object) => isSameObject(object, made));
  return { ...finding, refused: "recently", onceApplied: isGone ? "hint" : undefined };
}

/** In the statement, by an earlier SET, or in a profile. A value that is no plain switch may mean on. */
export function mayBeOn(
  names: readonly string[],
  settings: readonly Setting[],
  step: Step,
  { steps }: Schema,
): boolean {
  const ofProfiles = steps.flatMap(({ statement }) =>
    statement.kind === "set" && statement.scope === "profile" ? statement.settings : [],
  );
  return names.some((name) => {
    const setting = findSetting(settings, name) ?? settingOf(step, name) ?? findSetting(ofProfiles, name);
    return setting !== undefined && switchOf(setting) !== false;
  });
}

export function labelOf({ file }: Step, value: Value): string {
  return code(value.kind === "column" ? value.column.name : textAt(file, value.node));
}

/** Whether a type is one that `matches`, or holds one. A state's arguments are not stored in it. */
export function holds(type: DataType, matches: (type: DataType) => boolean): boolean {
  return matches(type) || (type.kind !== "state" && partsOf(type).some((part) => holds(part, matches)));
}
