import type { Loss } from "../../dialect/casts";
import { printType } from "../../dialect/type-names";
import type { DataType } from "../../dialect/types";
import type { Breakage, Link, ViewModel } from "../../graph/model";
import type { Change } from "../../replay/steps";
import { named } from "../../schema/names";
import { isSameObject } from "../../schema/objects";
import type { Severity } from "../../text/findings";
import { code, listOf } from "../../text/wording";

interface Harm {
  readonly severity: Severity;
  readonly message: string;
}

export const LOSSES: Readonly<Record<Loss, string>> = {
  range: "large values wrap around",
  sign: "negative values turn into large positive ones",
  fraction: "fractions are cut off",
  precision: "digits are lost",
  "sub-second": "fractions of a second are cut off",
  "time-of-day": "the time of day is cut off",
  "to-text": "values are stored as text",
  "unparsable-to-null": "values that do not parse become NULL",
  "enum-member": "some members are lost",
  "state-as-bytes": "states are stored as raw bytes",
  "tuple-element": "elements of the tuple are dropped",
  meaning: "values come to mean something else",
};

/** What a change does to `model`. `models` are all the views that it harms in the same way. */
export function describeBreakage(breakage: Breakage, model: ViewModel, models: readonly ViewModel[]): Harm | undefined {
  const views = listOf(models.map(({ view }) => named(view)));
  const [s, them] = models.length > 1 ? ["", "the views"] : ["s", "the view"];
  const { change } = breakage;
  const table = named((change.before ?? change.after)!);
  const gone = `${table} is ${change.cause === "rename" ? "renamed" : change.cause === "detach" ? "detached" : "dropped"}`;
  const fails = failureOf(model);
  switch (breakage.kind) {
    case "severed": {
      const targets = new Set(
        models.map(({ view }) => (view.to ? named({ name: view.to }) : models.length > 1 ? named(view) : "it")),
      );
      const effect = `After this RENAME, ${views} run${s} for neither ${named(change.movedTo!)} nor a new ${table}, so no more rows reach ${listOf([...targets])}, with no error.`;
      const remedy = model.source?.object
        ? `Swap with EXCHANGE TABLES, or give ${them} the same query again`
        : `Drop ${them}, or name the new table`;
      return {
        severity: model.source?.object ? "error" : "warning",
        message: `${effect} ${remedy} with MODIFY QUERY.`,
      };
    }
    case "target-missing":
      return {
        severity: "error",
        message: `${gone} while ${views} still write${s} to it, so ${fails}. Drop ${them} first, or put a table under this name.`,
      };
    case "read-missing":
      return breakage.read === model.source
        ? {
            severity: "warning",
            message: `${gone} while ${views} still read${s} from it, so ${them} stay${s} behind and write${s} no more rows. Drop ${them} too, or name another source with MODIFY QUERY.`,
          }
        : {
            severity: "error",
            message: `${gone} while ${views} still read${s} it, so ${fails}. Change ${them} with MODIFY QUERY first.`,
          };
    case "column-missing":
      return {
        severity: "error",
        message: `${views} still read${s} ${code(breakage.column.name)}, which ${table} no longer has, so ${fails}. Update ${them} with MODIFY QUERY.`,
      };
    case "argument": {
      const { argument, call } = breakage;
      return {
        severity: "error",
        message: `${code(argument.column.name)} is now ${typeName(argument.type)}, which ${code(call.name)} in ${views} does not take, so ${fails}. Convert it with MODIFY QUERY.`,
      };
    }
    case "attribute": {
      const { call, name, type } = breakage;
      const fault = type
        ? `with ${code(call.name)}, and ${table} now has it as ${typeName(type)}`
        : `which ${table} no longer has`;
      return {
        severity: "error",
        message: `${views} still read${s} ${code(name)}${type ? "" : ","} ${fault}, so ${fails}. Update ${them} with MODIFY QUERY first.`,
      };
    }
    case "no-longer-filled":
      return {
        severity: "error",
        message: `After this change to ${table}, ${views} no longer fill${s} ${columnOf(model, breakage.unfilled.name)}, so new rows get its default value. List the columns with MODIFY QUERY.`,
      };
    case "output-dropped":
      return describeDroppedOutput(breakage.link, change, model, `${views} still write${s}`);
    case "cast":
      return describeCast(breakage.link, change, model, `${views} write${s}`);
    case "not-propagated":
      return undefined;
  }
}

export function failureOf({ source, isIncremental }: ViewModel): string {
  if (!isIncremental) return "every refresh fails";
  return source ? `every insert into ${named({ name: source.reference })} fails` : "inserts fail";
}

function typeName(type: DataType): string {
  const printed = printType(type);
  return printed ? code(printed) : "another type";
}

function columnOf({ target }: ViewModel, name: string): string {
  return code(`${target?.name.display}.${name}`);
}

/** The target columns that came with or after a change and that the view does not fill: the output's likely heirs. */
export function heirsOf({ action, before }: Change, model: ViewModel): string[] {
  const { target, resolution } = model;
  const isTarget = before?.name.key === target?.name.key;
  if (action?.kind === "rename-column") return [isTarget ? action.to.text : action.column.text];
  const outputs = new Set(resolution.query.outputs.map((output) => output.name));
  const isNew = (name: string): boolean => before?.columns.byName.has(name) === !isTarget;
  return [...(target?.columns.byName.values() ?? [])]
    .filter((column) => !outputs.has(column.name) && !column.default && isNew(column.name))
    .map((column) => column.name);
}

function describeDroppedOutput({ output }: Link, change: Change, model: ViewModel, writes: string): Harm {
  const heirs = heirsOf(change, model);
  const lost = `${writes} ${code(output.name ?? "a value")}, which ${named(model.target!)} does not take after this change, so the value is thrown away`;
  if (heirs.length === 0) {
    const isDeliberate = change.action !== undefined;
    return {
      severity: isDeliberate ? "info" : "warning",
      message: `${lost}. Take it out of the query with MODIFY QUERY, or keep the column.`,
    };
  }
  const isRename = change.action?.kind === "rename-column";
  return {
    severity: isRename || !change.action ? "error" : "warning",
    message: `${lost} and ${listOf(heirs.map(code))} ${heirs.length > 1 ? "get default values" : "gets its default value"} in every new row. Make the names agree with MODIFY QUERY.`,
  };
}

function describeCast({ output, column, verdict }: Link, change: Change, model: ViewModel, writes: string): Harm {
  const types = `After this change, ${writes} ${typeName(output.type)} into ${columnOf(model, column!.name)}, which is ${typeName(column!.type)}`;
  const remedy = "Make the types agree, or convert the value with MODIFY QUERY.";
  if (verdict.outcome === "lossy") {
    // Whoever narrows a target column means to round, and knows the range of what is computed for it.
    const isRounding = ["precision", "sub-second", "time-of-day"].includes(verdict.loss);
    const isComputedRange = output.value.kind !== "column" && ["range", "sign"].includes(verdict.loss);
    const isMeant =
      verdict.loss === "to-text" || (isSameObject(change.after, model.target) && (isRounding || isComputedRange));
    return { severity: isMeant ? "info" : "warning", message: `${types}, so ${LOSSES[verdict.loss]}. ${remedy}` };
  }
  if (verdict.outcome !== "fails" || verdict.when === "always")
    return { severity: "error", message: `${types}, so ${failureOf(model)}. ${remedy}` };
  const value = verdict.cause === "null" ? "a NULL" : "one value that does not convert";
  const work = model.isIncremental ? "insert" : "refresh";
  return {
    severity: verdict.cause === "unparsable" ? "error" : "warning",
    message: `${types}, so ${value} fails the whole ${work}. ${remedy}`,
  };
}
