import { settingsForType } from "../../dialect/gated";
import { bareType } from "../../dialect/types";
import type { Schema } from "../../graph/analyze";
import { named } from "../../schema/names";
import { isWritable, type SchemaObject, type Table } from "../../schema/objects";
import { code, listOf } from "../../text/wording";
import { isLocalSetting, TABLE_SETTINGS } from "../local/allowed";
import type { Pipeline } from "../local/pipeline";
import { localEngineOf } from "../local/tables";
import type { Needs } from "../rows/needs";
import type { SuppliedRows } from "../rows/supplied";
import { isAlwaysSet } from "../session";

/** Sentences on what a view's files have, and its rehearsal left out or could not judge. */
export function untestedOf(
  pipeline: Pipeline,
  schema: Schema,
  needs: Needs,
  supplied: ReadonlyMap<SchemaObject, SuppliedRows>,
): string[] {
  const { model, target, stage, entry, maxPartitions } = pipeline;
  const table = target.object as Table;
  const { links, unfilled } = model.feed!;
  const sentences: string[] = [];
  const say = (items: readonly string[], sentence: (list: string) => string): void =>
    void (items.length > 0 && sentences.push(sentence(listOf([...new Set(items)]))));

  for (const { object } of [...(entry ? [entry] : []), ...stage.sides]) {
    const own = supplied.get(object);
    const absent = [...object.columns.byName.values()].filter(
      (column) =>
        own && !own.columns.includes(column.name) && isWritable(column) && needs.columnNeeds.ofColumns.has(column),
    );
    const ignored = own?.ignored?.length ? ` The file's ${listOf(own.ignored.map(code))} went into no column.` : "";
    say(
      absent.map(({ name }) => code(name)),
      (list) => `Your rows for ${named(object)} lack ${list}, so the default was used.${ignored}`,
    );
  }
  const used = [entry, ...stage.sides].some((each) => each && supplied.has(each.object));
  if (supplied.size > 0 && entry && !supplied.has(entry.object))
    sentences.push(`The rows of ${named(entry.object)} were made up${used ? "" : ", and none of yours were used"}.`);
  say(
    [...links, ...model.breakages.flatMap((each) => (each.kind === "output-dropped" ? each.link : []))].flatMap(
      ({ output, column }) => (column ? [] : code(output.name ?? "a column")),
    ),
    (list) => `${named(table)} has no column for ${list}, which is thrown away.`,
  );
  say(
    unfilled.flatMap((column) => (column.default ? [] : code(column.name))),
    (list) => `The view does not fill ${list}.`,
  );
  say(
    schema.flow.feedersOf(table).flatMap((other) => (other.view === model.view ? [] : named(other.view))),
    (list) => `It ran alone, though ${named(table)} is also written by ${list}.`,
  );
  say(
    model.isIncremental ? stage.sides.map(({ object }) => named(object)) : [],
    (list) => `The rows of ${list} were there first, and did not change.`,
  );
  say(
    [
      ...table.elements.map(({ kind, name }) => `the ${kind} ${code(name.text)}`),
      ...(table.samplingKey ? ["SAMPLE BY"] : []),
      // Nearly every dump has the granularity.
      ...[...table.settings.keys()]
        .filter((name) => name !== "index_granularity" && !TABLE_SETTINGS.includes(name))
        .map((name) => `the setting ${code(name)}`),
    ],
    (list) => `Left out of ${named(table)}: ${list}.`,
  );
  say(
    model.resolution.selects.flatMap(({ node }) =>
      node.settings.flatMap(({ name }) => (isLocalSetting(name.text) ? [] : code(name.text))),
    ),
    (list) => `Left out of the query's settings: ${list}.`,
  );
  say(
    [...table.columns.byName.values()].flatMap(({ name, type }) =>
      settingsForType(type).some(isAlwaysSet) ? code(name) : [],
    ),
    (list) => `The type of ${list} may need an \`allow_suspicious_…\` setting, which was switched on.`,
  );
  // Made-up rows have a few values of each. How many real ones have, the files do not say.
  const isMadeOfTimes = (name: string): boolean => {
    const value = links.find(({ column }) => column?.name === name)?.output.value;
    return !value || needs.columnNeeds.under(value).every((needed) => needs.times.includes(needed));
  };
  const unbounded = [...table.partitionKey.mentioned]
    .flatMap((name) => table.columns.byName.get(name) ?? [])
    .filter(({ name, type }) => !/^(date|date-time|enum|bool)$/.test(bareType(type).kind) && !isMadeOfTimes(name));
  say(
    maxPartitions > 0 ? unbounded.map(({ name }) => code(name)) : [],
    (list) =>
      `An insert may write ${maxPartitions} partitions. Whether your values of ${list} make more is not tested.`,
  );
  if (table.origin.statement.holes.length > 0)
    sentences.push(`What the placeholders of ${named(table)} stand for, such as a TTL, is not tested.`);
  if (table.engine.name !== "Memory" && !(table.engine.isMergeTree && localEngineOf(table)))
    sentences.push(`A Memory table stood in for ${named(table)}, so its engine is not tested.`);
  if (table.engine.replicated || model.target !== table)
    sentences.push(`${named(table)} ran as one plain table, with no replicas, shards or buffers.`);
  return sentences;
}
