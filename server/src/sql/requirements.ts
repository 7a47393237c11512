import { CODEC_SETTINGS, FLATTEN_NESTED, settingsForType } from "../dialect/gated";
import { printType } from "../dialect/type-printer";
import { EXPERIMENTS, isAtLeast, printVersion, SINCE, type Version } from "../dialect/versions";
import { code } from "../text/wording";
import type { Allowance, NewColumn, Schedule, SchemaChange } from "./changes";
import { Refusal } from "./refusal";

const WITHOUT_SESSION = "If your tool keeps no session, set it in the user's profile.";

interface Needed {
  readonly name: string;
  readonly why: string;
  /** It repeats a SET of the user's. Where that did not last, the setting is in the profile or is not needed. */
  readonly isOfSession?: boolean;
}

/** The settings to switch on before a server takes `changes`. It refuses those that no setting would help. */
export function settingsNeededBy(changes: readonly SchemaChange[], version: Version | undefined): Needed[] {
  for (const schedule of changes.map(scheduleOf)) {
    const obstacle = schedule && whyNoRefresh(version, schedule);
    if (obstacle) throw new Refusal(obstacle);
  }
  const used = [
    ...(changes.some(modifiesQuery) ? (["MODIFY QUERY"] as const) : []),
    ...(changes.some(scheduleOf) ? (["REFRESH"] as const) : []),
  ];
  const experiments = used
    .filter((what) => !isAtLeast(version, EXPERIMENTS[what].until))
    .map((what) => ({
      name: EXPERIMENTS[what].setting,
      why: `Before ClickHouse ${printVersion(EXPERIMENTS[what].until)}, ${what} needs this setting. ${WITHOUT_SESSION}`,
    }));
  const ofTypes = changes.flatMap(columnsMadeBy).flatMap(({ type }) =>
    settingsForType(type).map((name) => ({
      name,
      why: `A column of ${code(printType(type) ?? "this type")} needs this setting. ${WITHOUT_SESSION}`,
    })),
  );
  const allowances = changes.flatMap(allowancesUsedBy).map(({ name, isOfSession }) => ({
    name,
    why: `What is changed below was defined with this setting, and ClickHouse may check it again.${isOfSession ? "" : ` ${WITHOUT_SESSION}`}`,
    isOfSession,
  }));
  // Of two with one name the later counts, so one that is surely needed is still checked.
  const all = [...allowances.sort((a, b) => Number(b.isOfSession) - Number(a.isOfSession)), ...ofTypes];
  return [...experiments, ...new Map(all.map((setting) => [setting.name, setting])).values()];
}

function allowancesUsedBy(change: SchemaChange): readonly Allowance[] {
  const isView = change.kind === "create-materialized-view";
  if (!isView && change.kind !== "alter" && change.kind !== "create-table" && change.kind !== "create-table-as")
    return [];
  const { allowances = [] } = isView ? change.view : change.table;
  const definesTable = isView ? !("to" in change.target) : !modifiesQuery(change);
  const writesCodec =
    !change.unlisted &&
    columnsMadeBy(change).some(({ clauses }) => clauses?.some((clause) => clause.startsWith("CODEC")));
  return allowances.filter(({ name, isOfSession }) =>
    CODEC_SETTINGS.includes(name) ? writesCodec : definesTable || isOfSession,
  );
}

function columnsMadeBy(change: SchemaChange): readonly Pick<NewColumn, "type" | "clauses">[] {
  if (change.kind === "create-table" && !("query" in change.columns)) return change.columns;
  if (change.kind === "create-materialized-view" && "columns" in change.target) return change.target.columns ?? [];
  if (change.kind === "alter") return change.actions.flatMap((action) => ("column" in action ? action.column : []));
  return change.unlisted ?? [];
}

/** A statement that writes out a Nested column, with the setting that keeps it one column, as the views take it. */
export function keepingNested(change: SchemaChange): SchemaChange {
  const nested = columnsMadeBy({ ...change, unlisted: undefined }).find(({ type }) => type.kind === "nested");
  if (!nested) return change;
  const whole = { [FLATTEN_NESTED]: "0" };
  if (change.kind === "alter") return { ...change, settings: { ...change.settings, ...whole } };
  if (change.kind === "create-table")
    return { ...change, storage: { ...change.storage, settings: { ...change.storage.settings, ...whole } } };
  throw new Refusal(
    `ClickHouse would take the column of ${code(printType(nested.type) ?? "Nested")} apart in a new inner table. Give the view a TO table first.`,
  );
}

/** For a server of no known version, the changes say what they need. Where an older one could lose rows, they stop first. */
export function withVersionNeeds(
  changes: readonly SchemaChange[],
  version: Version | undefined,
  follows: readonly SchemaChange[] = [],
): readonly SchemaChange[] {
  if (version) return changes;
  const since = changes.map(sinceOf).find(Boolean);
  const refresh = `REFRESH needs ClickHouse ${printVersion(SINCE.refreshableViews)} or later.`;
  const noted = changes.map((change) =>
    scheduleOf(change) ? { ...change, notes: [...(change.notes ?? []), refresh] } : change,
  );
  return since && !follows.some(sinceOf) ? [stopBefore(since), ...noted] : noted;
}

/** What a migration's reader must know, if its server may be old. */
export function olderServerNotes(changes: readonly SchemaChange[], version: Version | undefined): string[] {
  if (version || changes.some(sinceOf) || !changes.some(modifiesQuery)) return [];
  const { setting, until } = EXPERIMENTS["MODIFY QUERY"];
  return [`Before ClickHouse ${printVersion(until)}, MODIFY QUERY needs the setting ${setting}.`];
}

function stopBefore(since: Version): SchemaChange {
  const isOlder = `arrayMap(part -> toUInt32OrZero(part), splitByChar('.', version())) < [${since.major}, ${since.minor}]`;
  const message = `This is written for ClickHouse ${printVersion(since)} or later. Set clickhouseVersion in chmv.json, and generate it again.`;
  return {
    kind: "select",
    query: `SELECT throwIf(${isOlder},\n    '${message}')`,
    notes: ["Stop on a server that is too old for the waits below."],
  };
}

/** Why a server can have no such refreshable view. */
export function whyNoRefresh(version: Version | undefined, schedule?: Pick<Schedule, "appends">): string | undefined {
  const [what, since] = schedule?.appends ? ["APPEND", SINCE.refreshAppend] : ["refreshable views", SINCE.refresh];
  if (!version || isAtLeast(version, since)) return undefined;
  return `The project is for ClickHouse ${printVersion(version)}, and ${what} came in ${printVersion(since)}.`;
}

function scheduleOf(change: SchemaChange): Schedule | undefined {
  return change.kind === "create-materialized-view" ? change.refresh : undefined;
}

function sinceOf(change: SchemaChange): Version | undefined {
  return change.kind === "select" ? change.since : undefined;
}

function modifiesQuery(change: SchemaChange): boolean {
  return change.kind === "alter" && change.actions.some(({ kind }) => kind === "modify-query");
}
