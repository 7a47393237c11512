import { FLATTEN_NESTED, TTL_SETTING } from "../dialect/gated";
import { printLiteral, quote } from "../dialect/literals";
import { isAtLeast, printVersion, SINCE } from "../dialect/versions";
import type { Schema } from "../graph/analyze";
import type { ViewModel } from "../graph/model";
import { isSwitchedOn } from "../schema/settings";
import { type Engine, rowsOf } from "./engine";
import { isLocalSetting } from "./local/allowed";

/** What an engine is, and which settings it has. */
export interface Abilities {
  readonly version: string;
  readonly settings: ReadonlySet<string>;
}

export const PARTITION_LIMIT = "max_partitions_per_insert_block";
const DEFAULT_MAX_PARTITIONS = 100;

/** One thread and no buffering, so that blocks and their order are the ones given. */
const SETTINGS: Readonly<Record<string, string>> = {
  max_threads: "1",
  max_insert_threads: "1",
  async_insert: "0",
  insert_deduplicate: "0",
  insert_allow_materialized_columns: "1",
  insert_null_as_default: "0",
  // The model has already taken apart those that the files do not keep whole.
  [FLATTEN_NESTED]: "0",
  // Lifted for chmv's own inserts. A trial sets it for those that stand for the user's.
  [PARTITION_LIMIT]: "0",
  max_query_size: "16777216",
  max_memory_usage: "1073741824",
  max_execution_time: "20",
  session_timezone: "'UTC'",
  output_format_json_quote_64bit_integers: "1",
  output_format_json_quote_decimals: "1",
  output_format_json_quote_denormals: "1",
  // A server's profile may switch these on, which the files would not show.
  allow_suspicious_low_cardinality_types: "1",
  allow_suspicious_fixed_string_types: "1",
  allow_experimental_refreshable_materialized_view: "1",
  // Switched off while the table on trial is created.
  allow_suspicious_primary_key: "1",
};

export function isAlwaysSet(setting: string): boolean {
  return setting in SETTINGS;
}

export async function abilitiesOf(engine: Engine): Promise<Abilities | { readonly error: string }> {
  const names = "SELECT name FROM system.settings UNION ALL SELECT name FROM system.merge_tree_settings";
  const { outputs, error } = await engine.run([`SELECT version(), groupArray(name) FROM (${names})`]);
  const [version, settings] = rowsOf(outputs[0])[0] ?? [];
  if (typeof version !== "string" || !Array.isArray(settings)) return { error: error ?? "It gave no answer." };
  return { version, settings: new Set(settings as string[]) };
}

/** How many partitions one insert may write, or 0 for any number. A SET in the files stands for the writers' profile. */
export function maxPartitionsFor(chain: readonly ViewModel[]): number {
  const value = chain.flatMap(({ step }) => step.session.get(PARTITION_LIMIT)?.value ?? []).at(-1);
  if (!value) return DEFAULT_MAX_PARTITIONS;
  return value.kind === "literal" && /^\d{1,9}$/.test(value.text) ? Number(value.text) : 0;
}

/** The SET that a pipeline runs under. */
export function settingsFor(chain: readonly ViewModel[], schema: Schema, { settings }: Abilities): string {
  const { version } = schema.server;
  const wanted = new Map<string, string>(version ? [["compatibility", quote(printVersion(version))]] : []);
  // It may stand in another file than the view's.
  if (schema.steps.some(({ statement }) => isSwitchedOn(statement.allSettings, TTL_SETTING)))
    wanted.set(TTL_SETTING, "1");
  for (const [name, { value }] of chain.flatMap(({ step }) => [...step.session])) {
    if (isLocalSetting(name) && value?.kind === "literal" && !value.templated) wanted.set(name, printLiteral(value));
  }
  // Only CREATE checks a view's columns against its target. MODIFY QUERY and later changes of the target do not.
  const escapedTheCheck = (model: ViewModel): boolean =>
    model.step.statement.kind === "alter" || schema.flow.versionOf(model.view)?.atBirth !== model;
  if (chain.some(escapedTheCheck) || !isAtLeast(version, SINCE.strictViewSelect))
    wanted.set("allow_materialized_view_with_bad_select", "1");
  const known = [...wanted, ...Object.entries(SETTINGS)].filter(([name]) => settings.has(name));
  return `SET ${Array.from(new Map(known), ([name, value]) => `${name} = ${value}`).join(",\n    ")}`;
}
