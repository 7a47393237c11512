import { identifier } from "../../dialect/identifiers";
import { printType } from "../../dialect/type-printer";
import { isAtLeast, printVersion, SINCE } from "../../dialect/versions";
import type { Schema } from "../../graph/analyze";
import { END } from "../../replay/timeline";
import { named } from "../../schema/names";
import { isOrdinary, type Table } from "../../schema/objects";
import { textAt } from "../../sql/edits";
import { nearMisses } from "../../text/spelling";
import { code } from "../../text/wording";
import { dictionariesLoading, mentions, type ViewQuery, viewsReading } from "../readers";
import { type Definitions, exprsOfTtl } from "./definitions";
import { type Names, readingEdits } from "./view-edits";
import type { Stage } from "./views";

/** Why the names will not do for a table. */
export function whyNotTheseNames(table: Table, { from, to }: Names): string | undefined {
  const { byName, open } = table.columns;
  if (open) return `chmv does not know all the columns of ${named(table)}.`;
  if (from.includes(".") || [...byName.keys()].some((name) => name.startsWith(`${from}.`)))
    return `${code(from)} is a Nested column or part of one, which chmv does not rename.`;
  if (!byName.has(from)) {
    const [meant] = nearMisses(from, byName.keys());
    return `${named(table)} has no column ${code(from)}.${meant ? ` Did you mean ${code(meant)}?` : ""}`;
  }
  if (byName.has(to)) return `${named(table)} has a column ${code(to)} already.`;
  if (to === "" || /[.;\p{Cc}{}]|--/u.test(to))
    return "The new name cannot be empty, or hold a dot, a semicolon, two dashes, a brace or a control character.";
  return undefined;
}

/** What in a table's own definition keeps the column under its name. */
export function whyTableKeeps(definitions: Definitions, { from, to }: Names): string | undefined {
  const { table } = definitions;
  const { engine, sortingKey, partitionKey, samplingKey } = table;
  const column = definitions.column(from);
  const isFront = engine.family === "distributed";
  if (!engine.isMergeTree && !isFront && engine.family !== "null")
    return `${named(table)} is a ${engine.name} table, whose columns cannot be changed under inserts. Create a table with the new name beside it, and move its writers over.`;
  if (!printType(column.type)) return `chmv does not know the type of ${code(from)} in ${named(table)}. Write it out.`;
  if (column.default?.kind === "ephemeral")
    return `${code(from)} is EPHEMERAL, so only inserts know it. Add ${code(to)} beside it, and drop it once none names it.`;
  if (engine.isMergeTree && !sortingKey) return `chmv does not know the key of ${named(table)}.`;
  const role =
    (sortingKey?.mentioned.has(from) && "sorting key") ||
    (partitionKey.mentioned.has(from) && "partition key") ||
    (definitions.uses([samplingKey], from) && "sampling key") ||
    (definitions.uses(isFront ? engine.args.slice(3) : engine.args, from) && (isFront ? "sharding key" : "engine"));
  if (role)
    return `${code(from)} is in the ${role} of ${named(table)}, which ClickHouse cannot change. A column ${code(`${identifier(to)} ALIAS ${identifier(from)}`)} gives readers the new name. To store it under that name, the table has to be built again.`;
  const projection = table.elements.find(({ kind, exprs }) => kind === "projection" && definitions.uses(exprs, from));
  if (projection)
    return `The projection ${code(projection.name.text)} of ${named(table)} uses ${code(from)}. Drop it first, and add it again with the new name afterwards.`;
  const own = [
    ...Array.from(table.columns.byName.values(), (each) => each.default?.expr),
    ...table.elements.flatMap(({ exprs }) => exprs),
    ...table.ttl.flatMap(exprsOfTtl),
  ];
  if (own.some((expr) => expr && definitions.wouldCapture(expr, { from, to })))
    return `A lambda in the definition of ${named(table)} uses ${code(from)}, and has a parameter ${code(to)} that would hide the new name. Rename that parameter first.`;
  // These rewrite values, and would treat the column and its copy differently.
  const rollUps = table.ttl.filter(({ action }) => action === "group-by");
  const expiries = [...rollUps.flatMap(exprsOfTtl), ...[...table.columns.byName.values()].map(({ ttl }) => ttl)];
  const isAssigned = rollUps.some(({ assignments }) => assignments.some((each) => each.column.text === from));
  if (column.ttl || isAssigned || definitions.uses(expiries, from))
    return `A column's TTL or a TTL with GROUP BY in ${named(table)} concerns ${code(from)}. Remove it first, and set it again with the new name afterwards.`;
  return undefined;
}

/** What else would miss the old name, and cannot be changed along with the table. */
export function whyOthersKeep(
  tables: readonly Table[],
  writers: readonly ViewQuery[],
  names: Names,
  { schema, moment }: Stage,
  neighbours: readonly Schema[],
): string | undefined {
  const { from } = names;
  const table = tables[0]!;
  const isIn = ({ file, statement }: ViewQuery["step"] | Table["origin"]): boolean =>
    mentions(textAt(file, statement), from);
  const dictionary = [
    ...dictionariesLoading(tables, schema, moment),
    ...neighbours.flatMap((each) => dictionariesLoading(tables, each, END)),
  ].find(({ origin }) => isIn(origin));
  if (dictionary)
    return `The dictionary ${named(dictionary)} loads ${code(from)} by name. Have it load from a plain view of ${named(table)} first, which chmv then keeps in step.`;
  const merged = schema.timeline
    .objectsAt(moment)
    .find((each) => each.kind === "table" && each.engine.name === "Merge" && each.columns.byName.has(from));
  if (merged)
    return `The Merge table ${named(merged)} may read ${code(from)} of ${named(table)}. Replace it with a plain view first.`;
  const indirect = viewsReading(
    writers.map(({ view }) => view),
    schema,
    moment,
  ).find(
    ({ step, resolution }) =>
      isIn(step) || resolution.selects.some(({ node }) => node.items.some(({ kind }) => kind === "star")),
  );
  if (indirect)
    return `${named(indirect.view)} reads ${named(table)} under the name of a view that writes it. Have it name the table first.`;
  const foreign = neighbours.flatMap((each) => [
    ...viewsReading(tables, each, END).filter((query) => readingEdits(query, tables, names).length > 0),
    ...tables.flatMap((one) => each.flow.writersOf(one)).filter(({ view }) => each.owns(view)),
  ]);
  if (foreign[0])
    return `${named(foreign[0].view)} uses ${named(table)}, and other files define it, which one migration cannot change.`;
  if (writers.length === 0) return undefined;
  if (!isOrdinary(table.columns.byName.get(from)!)) {
    const writer = writers.find(({ resolution }) => resolution.query.outputs.some(({ name }) => name === from));
    return (
      writer &&
      `${named(writer.view)} selects ${code(from)}, which ${named(table)} computes itself. Take that out first.`
    );
  }
  if (!isAtLeast(schema.server.version, SINCE.viewFillsEphemeral))
    return `Before ClickHouse ${printVersion(SINCE.viewFillsEphemeral)}, a view cannot write a column under two names. Upgrade first.`;
  return undefined;
}
