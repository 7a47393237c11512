import type { Column, SchemaObject, Written } from "../../schema/objects";
import type { NewColumn } from "../../sql/changes";
import { presentText } from "../../sql/edits";
import type { Location, Span } from "../../text/span";

/** One part of a definition, on both sides. */
export interface Facet {
  /** As lines of a diff; empty on a side that lacks it. */
  readonly inFiles: string;
  readonly onServer: string;
  /** If the two differ in meaning. What is unknown on either side does not differ. */
  readonly difference: Difference | undefined;
}

/** Where an ALTER would give the server what the files have, the difference is that `TableChange`. */
export type Difference =
  | { readonly kind: "add-column"; readonly column: NewColumn }
  | { readonly kind: "drop-column"; readonly name: string }
  | {
      readonly kind: "modify-column";
      readonly column: NewColumn;
      readonly onServer: NewColumn;
      readonly differsIn: "type" | "role" | "default";
    }
  | { readonly kind: "other-column-ttl"; readonly name: string; readonly inFiles: string; readonly onServer: string }
  /** A plain view has no ALTER, and is replaced. */
  | { readonly kind: "modify-query" | "replace-query"; readonly query: string }
  | { readonly kind: "other-kind"; readonly inFiles: SchemaObject["kind"]; readonly onServer: SchemaObject["kind"] }
  | { readonly kind: "other-clause"; readonly clause: Clause; readonly inFiles: string; readonly onServer: string };

const KEYWORDS = {
  engine: "ENGINE =",
  "partition key": "PARTITION BY",
  "sorting key": "ORDER BY",
  TTL: "TTL",
  schedule: "",
  target: "TO",
  source: "FROM",
};

export type Clause = keyof typeof KEYWORDS;

/** What a comparison needs to know beyond the two objects. */
export interface Sides {
  /** Whether a template decides a clause anywhere in the files. */
  readonly hasPlaceholders: boolean;
  /** On one line. */
  textAt(location: Location): string;
  /** Whether an object that the files use is certainly not the one that the server uses in its place. */
  isAnother(inFiles: SchemaObject | undefined, onServer: SchemaObject | undefined): boolean;
}

export function clauseFacet(clause: Clause, inFiles: string, onServer: string, isSame: boolean): Facet {
  const lineOf = (text: string): string => text && `${KEYWORDS[clause]} ${text}`.trimStart();
  return {
    inFiles: lineOf(inFiles),
    onServer: lineOf(onServer),
    difference: isSame ? undefined : { kind: "other-clause", clause, inFiles, onServer },
  };
}

/** MATERIALIZED, ALIAS or EPHEMERAL; nothing for an ordinary column. */
export function roleOf(column: Column | NewColumn): string {
  return column.default && column.default.kind !== "default" ? column.default.kind.toUpperCase() : "";
}

/** A default or a TTL, on one line. */
export function definitionText(definition: Written<unknown>, span: Span): string {
  return presentText(definition, span).replace(/\s+/g, " ");
}
