import { mayMerge, mergeReaderOf } from "../../plan/merge-tables";
import { escapePattern, mentions } from "../../plan/readers";
import { isProgramFile } from "../../project/programs/files";
import type { QualifiedName } from "../../schema/names";
import type { Origin } from "../../schema/objects";
import { textAt } from "../../sql/edits";
import type { Call } from "../../syntax/query-tree";
import { groupBy } from "../../text/collections";
import type { Span } from "../../text/span";
import type { Cascade } from "./cascade";
import type { Comparison } from "./comparison";
import type { Effects, Entry } from "./model";
import type { Pair } from "./pairs";
import { code, codes, tokensIn } from "./words";

/** What may read a changed table in a way that has no lineage: by a pattern, in a string, or in SQL that did not parse. */
export function hiddenReaders(comparison: Comparison, effects: Effects, cascade: Cascade): Entry[] {
  const { now, pairs } = comparison;
  const { objects, columns } = effects;
  const keys = new Set([...objects.filter(({ change }) => change !== "added"), ...columns].map(({ name }) => name));
  const isChanged = (pair: Pair): boolean =>
    keys.has(pair.name.key) || (pair.before !== undefined && cascade.touches(pair));
  const names = [
    ...new Map(pairs.all.flatMap((pair) => (isChanged(pair) ? [[pair.name.key, pair.name]] : []))).values(),
  ];
  const loading = effects.readers.flatMap(({ kind, name }) => (kind === "dictionary" ? name : []));
  const dictionaries = pairs.all.flatMap(({ name }) => (loading.includes(name.key) && !keys.has(name.key) ? name : []));
  const callers = callersOf(comparison, effects, [...names, ...dictionaries]);
  if (names.length === 0) return callers;
  const inSchemas = now.snapshot.schemas.flatMap((schema) => {
    const entry = ({ file, statement }: Origin, message: string): Entry => ({
      schema: schema.plan.name,
      place: now.lineOf({ path: file.path, start: statement.start }),
      message,
    });
    const byPattern = groupBy(names, ({ database, object }) => mergeReaderOf(database, object, schema));
    const merging = [...byPattern].flatMap(([reader, read]) => {
      const others = read.filter(({ key }) => key !== reader?.name.key).map(({ display }) => display);
      return reader && others.length > 0
        ? entry(
            reader.origin,
            `${code(reader.name.display)} may read ${codes(others)} by a pattern, which is not followed.`,
          )
        : [];
    });
    const live = new Set(schema.objects.map(({ origin }) => origin.statement));
    const unread = schema.steps.flatMap((step) => {
      const { file, statement, group } = step;
      const isInString =
        statement.kind === "create-dictionary" &&
        statement.source?.kind === "clickhouse" &&
        statement.source.options.has("query");
      if (!(isInString || statement.broken) || !(live.has(statement) || group.role !== "migration")) return [];
      const own = step.changes[0]?.key;
      const read = names.filter(({ key, object }) => key !== own && mentions(textAt(file, statement), object));
      const where = isInString ? "This dictionary's query" : "This statement is not understood, and";
      return read.length > 0 ? entry(step, `${where} may read ${codes(read.map(({ display }) => display))}.`) : [];
    });
    const calling = schema.queries.flatMap(({ step, lifetime, resolution, purpose }) => {
      if (lifetime === "past" || (lifetime === "step" && step.group.role === "migration")) return [];
      return resolution.selects.flatMap(({ relations }) =>
        relations.flatMap(({ item: { source }, query }) => {
          // A view that calls `merge` is among those above.
          if (source.kind !== "call" || query || (source.name === "merge" && lifetime !== "step")) return [];
          const read = names.filter((name) => mayRead(source, name, step)).map(({ display }) => display);
          const subject = purpose === "select" ? "This query" : "This statement";
          const through = code(`${source.name}(…)`);
          return read.length > 0
            ? entry(step, `${subject} may read ${codes(read)} through ${through}, which is not followed.`)
            : [];
        }),
      );
    });
    return [...merging, ...calling, ...unread];
  });
  return [...inSchemas, ...callers, ...inPrograms(comparison, effects, names)];
}

function mayRead(call: Call, { database, object }: QualifiedName, { file }: Origin): boolean {
  if (call.name === "merge") return mayMerge(call.args, database, object);
  return /^(?:cluster|remote|loop|dictionary|mergeTree)/i.test(call.name) && mentions(textAt(file, call), object);
}

/** A column's default that looks a changed object up, and a default or a query that calls a changed function. */
function callersOf({ now, steps }: Comparison, { objects }: Effects, names: readonly QualifiedName[]): Entry[] {
  const functions = objects.flatMap(({ kind, change, name }) =>
    kind === "function" && change !== "added" ? name : [],
  );
  if (functions.length + names.length === 0) return [];
  return now.snapshot.schemas.flatMap((schema) => {
    const entries: Entry[] = [];
    const add = (
      { file }: Pick<Origin, "file">,
      span: Span,
      subject: string,
      callable: readonly string[],
      tables: readonly QualifiedName[],
    ): void => {
      const tokens = tokensIn(file, span);
      const argumentsOfLookups = tokens.flatMap(({ text }, index) =>
        /^(?:dict|joinGet)/.test(text) && tokens[index + 1]?.key === "("
          ? tokens.slice(index + 2, index + (tokens[index + 3]?.key === "." ? 5 : 3))
          : [],
      );
      const used = [
        ...callable.filter((name) => tokens.some(({ text }, index) => text === name && tokens[index + 1]?.key === "(")),
        ...tables.flatMap(({ object, display }) =>
          argumentsOfLookups.some(({ text }) => mentions(text, object)) ? display : [],
        ),
      ];
      if (used.length === 0) return;
      const place = now.lineOf({ path: file.path, start: span.start });
      entries.push({
        schema: schema.plan.name,
        place,
        message: `${subject} uses ${codes(used)}, whose change is not followed there.`,
      });
    };
    for (const { name: table, columns, origin } of schema.objects) {
      // ClickHouse writes a function's body into the table, so a later migration of it changes no default.
      const callable = schema.stepOf(origin.statement)?.group.role === "migration" ? [] : functions;
      for (const { name, default: value } of columns.byName.values())
        if (value?.expr)
          add(value, value.expr, `The default of ${code(name)} in ${code(table.display)}`, callable, names);
    }
    for (const { step, lifetime } of functions.length > 0 ? schema.queries : [])
      if (lifetime === "step" && step.group.role !== "migration" && !steps.added.has(step))
        add(step, step.statement, "This query", functions, []);
    return entries;
  });
}

/** SQL that a program puts together, so that no statement, or none with known columns, comes of it. */
function inPrograms(comparison: Comparison, { columns, readers }: Effects, names: readonly QualifiedName[]): Entry[] {
  const { snapshot } = comparison.now;
  const losing = comparison.pairs.all.filter(
    (pair) =>
      !pair.after || pair.renamedColumns.size > 0 || comparison.definitionDifferenceOf(pair)?.droppedColumns.length,
  );
  const keys = new Set([...columns.map(({ name }) => name), ...losing.map(({ name }) => name.key)]);
  const stored = names.filter(({ key }) => keys.has(key));
  if (stored.length === 0) return [];
  const pattern = new RegExp(
    `\\b(?:FROM|JOIN)\\s+(?:\\S+\\.)?(${stored.map(({ object }) => escapePattern(object)).join("|")})(?![\\w.])`,
    "g",
  );
  return snapshot.savedPaths.filter(isProgramFile).flatMap((path) => {
    const text = snapshot.savedTextOf(path) ?? "";
    const file = snapshot.fileAt(path);
    if (file ? file.program?.isMigration : !/clickhouse/i.test(text)) return [];
    if (readers.some(({ place }) => place.path === path)) return [];
    const traced = snapshot
      .schemasOf(path)
      .flatMap(({ steps, flow }) =>
        steps.flatMap((step) =>
          step.file === file && flow.queryOf(step)?.resolution.query.complete !== false
            ? textAt(file, step.statement)
            : [],
        ),
      );
    const found = [...text.matchAll(pattern)];
    if (found.length <= [...traced.join("\n").matchAll(pattern)].length) return [];
    return {
      schema: undefined,
      place: { path, line: snapshot.savedLineIndexOf(path).positionAt(found[0]!.index).line + 1 },
      message: `This program may read ${codes([...new Set(found.map((match) => match[1]!))])} in SQL that chmv cannot trace.`,
    };
  });
}
