import type { Schema } from "../../graph/analyze";
import type { SourceFile } from "../../project/plan";
import { append, groupBy } from "../../text/collections";
import { type Location, locate } from "../../text/span";
import type { Occurrence } from "../at/occurrence";
import { occurrenceAt, occurrencesIn } from "../at/occurrences";
import { schemasAround, type Site, siteAt, type Sources } from "../sources";
import { columnsWithin, tiesOfColumn, tiesOfObject } from "./ties";

export interface Mention {
  readonly site: Site;
  readonly occurrence: Occurrence;
}

/** Each place that names the thing at an offset, once. */
export function referencesAt(sources: Sources, path: string, offset: number, withDefinitions: boolean): Location[] {
  const site = siteAt(sources, path, offset);
  const occurrence = site && occurrenceAt(site, offset);
  if (!site || !occurrence) return [];
  // An alias that fills a column refers to that column, though it also defines a name of its own.
  const isDeclaration = ({ role, meaning }: Occurrence): boolean =>
    role === "definition" && (meaning.kind !== "value" || occurrence.meaning.kind === "value");
  const found = mentionsOf({ site, occurrence }, schemasAround(sources, site))
    .map((mention) => mention.occurrence)
    .filter((each) => withDefinitions || !isDeclaration(each));
  return [...new Map(found.map((each) => [keyOf(each), each])).values()];
}

/** All that must be spelled as `first` is, for the schema to mean what it does. */
export function mentionsOf(first: Mention, schemas: readonly Schema[]): Mention[] {
  const { name, meaning } = first.occurrence;
  const all = schemas.flatMap((schema) => schema.steps.map((step) => ({ schema, step })));
  const sites = meaning.kind === "column" || meaning.kind === "value" ? sharingColumn(first.site, name, all) : all;
  const mentions = sites
    .filter(({ step }) => step.file === first.site.step.file || mayName(step.file, name))
    .flatMap((site) => occurrencesIn(site).map((occurrence) => ({ site, occurrence })))
    .filter(({ occurrence }) => occurrence.name === name);
  const ties = sites.flatMap((site) => (meaning.kind === "object" ? tiesOfObject : tiesOfColumn)(site, name));
  const written = mentions.filter(
    ({ occurrence }) => occurrence.role !== "implicit" && occurrence.start < occurrence.end,
  );
  const reached = reach(identityOf(first), [
    ...ties.map((tie) => tie.map(keyOf)),
    // One word with two meanings binds them.
    ...Array.from(groupBy(written, ({ occurrence }) => keyOf(occurrence)).values(), (same) => same.map(identityOf)),
  ]);
  return mentions.filter((mention) => reached.has(identityOf(mention)));
}

/** A name such as `id` stands in most files, and only the statements of one pipeline need to be read for it. */
function sharingColumn(first: Site, name: string, sites: readonly Site[]): Site[] {
  const keysOf = (site: Site): string[] => [
    `statement ${keyOf(locate(site.step.file.path, site.step.statement))}`,
    ...columnsWithin(site, name).map(keyOf),
  ];
  const groups = sites.map(keysOf);
  const reached = reach(keysOf(first)[0]!, groups);
  return sites.filter((_, index) => reached.has(groups[index]![0]!));
}

/** Spares reading the statements of most files. Another name may be written with escapes. */
function mayName({ expansion }: SourceFile, name: string): boolean {
  return !/^\w+$/.test(name) || expansion.text.includes(name);
}

function identityOf({ site, occurrence }: Mention): string {
  const { definition, meaning } = occurrence;
  if (definition) return keyOf(definition);
  return meaning.kind === "object" ? `${site.schema.plan.name} ${meaning.reference.key}` : `?${keyOf(occurrence)}`;
}

export function keyOf({ path, start }: Location): string {
  return `${start} ${path}`;
}

function reach(start: string, groups: readonly (readonly string[])[]): Set<string> {
  const groupsByMember = new Map<string, (readonly string[])[]>();
  for (const group of groups) for (const member of group) append(groupsByMember, member, group);
  const reached = new Set([start]);
  for (const member of reached) for (const other of groupsByMember.get(member)?.flat() ?? []) reached.add(other);
  return reached;
}
