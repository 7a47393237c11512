import type { Column, Table, Written } from "../../schema/objects";
import { textAt } from "../../sql/edits";
import type { TtlRule } from "../../syntax/statement-tree";
import { clauseFacet, definitionText, type Difference, type Facet, type Sides } from "./facet";
import { agree, ANYTHING, type NormalForm, Normalizer } from "./normal-form";

export function ttlFacet(own: Table, twin: Table, { hasPlaceholders }: Sides): Facet {
  const textOf = ({ ttl }: Table): string => ttl.map((rule) => definitionText(rule, rule)).join(", ");
  const mine = own.ttl.map((rule) => formOf(rule, new Normalizer()));
  const theirs = twin.ttl.map((rule) => formOf(rule, new Normalizer()));
  // A placeholder may stand for the whole clause, or for any number of its rules.
  const isUnknown =
    own.ttl.length === 0 ? own.hasTtl && hasPlaceholders : own.ttl.some(({ expr }) => expr.kind === "unknown");
  const isSame =
    mine.every((a) => theirs.some((b) => agree(a, b))) && theirs.every((b) => mine.some((a) => agree(a, b)));
  return clauseFacet("TTL", textOf(own), textOf(twin), isUnknown || isSame);
}

export function columnTtlDifference(own: Column, twin: Column): Difference | undefined {
  const mayHideTtl = !own.ttl && own.origin.statement.holes.length > 0;
  if (mayHideTtl || agree(new Normalizer().expr(own.ttl), new Normalizer().expr(twin.ttl))) return undefined;
  const [inFiles, onServer] = [columnTtlText(own), columnTtlText(twin)];
  return { kind: "other-column-ttl", name: own.name, inFiles, onServer };
}

export function columnTtlText({ ttl }: Column): string {
  return ttl ? definitionText(ttl, ttl) : "";
}

function formOf(rule: Written<TtlRule>, normalizer: Normalizer): NormalForm {
  const { expr, action, where, groupBy, assignments } = rule;
  const settings = assignments.map(({ value }): NormalForm => normalizer.expr(value));
  const clauses: NormalForm[] = [normalizer.expr(where), normalizer.list(groupBy), settings];
  return [normalizer.expr(expr), action, action === "move" ? placeOf(rule) : "", ...clauses];
}

/** The disk or the volume of a move. */
function placeOf(rule: Written<TtlRule>): NormalForm {
  const name = /'([\w-]+)'$/.exec(textAt(rule.file, rule));
  return name ? name[1]! : ANYTHING;
}
