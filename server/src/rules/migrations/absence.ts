// Why a name is not there: the evidence that makes a missing table a mistake, and not one from outside the files.
import { identifier } from "../../dialect/identifiers";
import type { Schema } from "../../graph/analyze";
import type { Change, Step } from "../../replay/steps";
import { END } from "../../replay/timeline";
import { named, type Reference } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import { locate } from "../../text/span";
import { nearMisses } from "../../text/spelling";
import { code } from "../../text/wording";
import { replace, textAt } from "../edits";
import type { Finding, Fix, Related } from "../rule";

export function explainAbsence(
  reference: Reference,
  step: Step,
  effect: string,
  taken: readonly (SchemaObject | undefined)[],
  schema: Schema,
): Finding | undefined {
  if (schema.timeline.changesOfName(reference).length > 0) return explainByHistory(reference, step, effect, schema);
  const takenNames = new Set(taken.map((object) => object?.name.object));
  const names = schema.timeline.objectsAt(step.index).map(({ name }) => name);
  // The files lay out the database that it names, and have the table in another one.
  const namesake = names.find((name) => name.object === reference.object && !takenNames.has(name.object));
  if (namesake && names.some((name) => name.database === reference.database && name.hasDatabase)) {
    const message = `No file defines ${named({ name: reference })}, ${effect}. Did you mean ${code(namesake.key)}?`;
    return { at: reference.span, severity: "warning", message };
  }
  const candidates = names.filter(
    (name) =>
      !takenNames.has(name.object) &&
      (name.database === reference.database || !name.hasDatabase || !reference.hasDatabase),
  );
  const meant = nearMisses(reference.object, new Set(candidates.map((name) => name.object))).filter(
    (name) => !isSibling(name, reference.object),
  );
  if (meant.length === 0 || isUsedElsewhere(reference, step, schema)) return undefined;
  return {
    at: reference.span,
    severity: "warning",
    message: `No file defines ${named({ name: reference })}, ${effect}. Did you mean ${code(meant[0]!)}?`,
    fixes: () => meant.map((name) => respell(reference, name, step, meant.length > 1)),
  };
}

export function explainByHistory(
  reference: Reference,
  step: Step,
  effect: string,
  schema: Schema,
): Finding | undefined {
  const changes = schema.timeline.changesOfName(reference);
  // A bare name that two databases have is not missing.
  if (changes.some(({ key }) => schema.timeline.objectAt(key, step.index))) return undefined;
  // Loose files have no order to go by.
  const isOrdered = (change: Change | undefined): change is Change =>
    change !== undefined &&
    (change.step.file === step.file || (change.step.group !== step.group && step.group.role === "migration"));
  const relate = ({ step: { file }, span }: Change, message: string): Related[] => [
    { location: locate(file.path, span), message },
  ];
  const name = named({ name: reference });
  const removal = changes.findLast((change) => change.step.index < step.index);
  if (isOrdered(removal)) {
    const fate = removal.movedTo
      ? `renamed to ${named(removal.movedTo)}`
      : removal.cause === "detach"
        ? "detached"
        : "dropped";
    return {
      at: reference.span,
      message: `${name} was ${fate} by an earlier statement, ${effect}. ${removal.movedTo ? "Use the new name." : "Create it again first, or name another table."}`,
      related: relate(removal, `It is ${fate} here.`),
    };
  }
  const creation = changes.find((change) => change.step.index > step.index);
  if (removal || !isOrdered(creation) || creation.cause !== "create") return undefined;
  if (isUsedElsewhere(reference, step, schema, creation.step.index)) return undefined;
  return {
    at: reference.span,
    message: `${name} is created only by a later statement, ${effect} on a fresh database. Create it first.`,
    related: relate(creation, "It is created here."),
  };
}

/** `totals_1h` beside `totals_1d`, or `log_v2` beside `log_v3`, is another table and no slip. */
function isSibling(a: string, b: string): boolean {
  const stem = (name: string): string => name.replace(/\d+[a-z]?(?![a-z])/gi, "").replace(/_[a-z]$/i, "_");
  return stem(a) === stem(b);
}

/** A name that other statements alter or fill is a table from outside the files, and no slip. */
function isUsedElsewhere({ object }: Reference, step: Step, { steps }: Schema, before = END): boolean {
  return steps.some(
    (other) =>
      other !== step &&
      other.index < before &&
      other.statement.kind !== "insert" &&
      other.touches.some((touch) => touch.reference.object === object && !touch.object),
  );
}

function respell({ span, object }: Reference, name: string, { file }: Step, isGuess: boolean): Fix | undefined {
  const offset = textAt(file, span).lastIndexOf(object);
  if (offset < 0 || identifier(name) !== name) return undefined;
  const start = span.start + offset;
  const edits = [replace(file, { start, end: start + object.length }, name)];
  return { title: `Change it to ${name}`, safety: isGuess ? "choice" : "unsafe", edits };
}
