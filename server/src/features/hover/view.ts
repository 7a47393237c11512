import { sameType } from "../../dialect/type-names";
import type { Schema } from "../../graph/analyze";
import type { Link, ViewModel } from "../../graph/model";
import type { Read } from "../../resolve/model";
import { textAt } from "../../rules/edits";
import { isSameObject } from "../../schema/objects";
import { withoutAlias } from "../../syntax/nodes";
import { listOf } from "../../text/wording";
import { bullets, code, excerpt, grid, namesOf, paragraphs, typeCode } from "../markdown";
import { describeOutputs } from "./value";

/** What runs a view, what it reads and writes, what runs after it, and which output fills which column. */
export function describeView(model: ViewModel, schema: Schema): string {
  const { view, source, resolution, isIncremental } = model;
  const others = resolution.reads.filter(({ reference }) => reference.key !== source?.reference.key);
  const reads = listOf([...new Set(others.map(({ reference }) => code(reference.display)))], 8);
  return paragraphs(
    bullets(
      isIncremental ? source && triggerOf(model, source) : "**Triggered by** its schedule, and by no insert",
      reads && (isIncremental ? `**Only reads** ${reads}, whose changes do not run it` : `**Reads** ${reads}`),
      `**Writes to** ${targetOf(model)}`,
      model.tense === "current" && successorsOf(model, schema),
    ),
    model.feed ? linksOf(model) : describeOutputs(resolution.query.outputs),
    !view.to && "Its rows go when it is dropped or replaced.",
  );
}

function triggerOf({ breakages }: ViewModel, { reference, object }: Read): string {
  const name = code(reference.display);
  if (breakages.some(({ kind }) => kind === "severed")) return `**Triggered by** nothing, since ${name} was renamed`;
  const takesNoInserts =
    object?.kind === "table" ? object.engine.family === "proxy" : object !== undefined && object.kind !== "opaque";
  if (takesNoInserts) return `**Triggered by** nothing: no rows are inserted into ${name} itself`;
  const isStream = object?.kind === "table" && object.engine.family === "stream";
  return `**Triggered by** ${isStream ? "each batch of messages from" : "each insert into"} ${name}`;
}

function targetOf({ view: { to, refresh }, storage, target }: ViewModel): string {
  const engine = storage?.engine.name && ` (${code(storage.engine.name)})`;
  const behind = storage && !isSameObject(storage, target) ? `, and so to ${code(storage.name.display)}` : "";
  const manner = !refresh ? "" : refresh.append ? ", adding to its rows" : ", replacing all its rows";
  return `${to ? code(to.display) : "a hidden table of its own"}${behind}${engine || ""}${manner}`;
}

function successorsOf(model: ViewModel, { flow }: Schema): string | undefined {
  if (flow.successorsOf(model).length === 0 || !model.target) return undefined;
  return `**Then runs** ${namesOf(flow.cascadeOf(model.target).map(({ view }) => view))}`;
}

function linksOf({ view, feed, resolution }: ViewModel): string | undefined {
  const links = new Map(feed!.links.map((link) => [link.output, link]));
  const outputs = resolution.query.branches[0]?.outputs ?? [];
  const filled = outputs.map((output) => {
    const { item, name, type } = output;
    const text = item.kind === "star" ? (name ?? "*") : textAt(view.queryOrigin.file, withoutAlias(item));
    return [code(excerpt(text)), typeCode(type), ...destinationOf(links.get(output))];
  });
  const unfilled = feed!.unfilled.map(({ name, type }) => ["its default", "", code(name), typeCode(type)]);
  return grid(["Output", "Type", "Fills", "Type"], [...filled, ...unfilled]);
}

function destinationOf(link: Link | undefined): string[] {
  if (!link) return ["not known", ""];
  const { column, output } = link;
  if (!column) return ["**nothing**", ""];
  // Two state types side by side are wider than a hover.
  const isLongTwice = column.type.kind === "state" && sameType(column.type, output.type);
  return [code(column.name), isLongTwice ? "the same" : typeCode(column.type)];
}
