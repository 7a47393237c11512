import type { SchemaObject } from "../../schema/objects";
import type { Location } from "../../text/span";
import { code } from "../../text/wording";

/** One part of a definition, on both sides. */
export interface Facet {
  /** As lines of a diff; empty on a side that lacks it. */
  readonly inFiles: string;
  readonly onServer: string;
  /** A clause, if the two differ in meaning: "it has no column `hits`". What is unknown on either side does not differ. */
  readonly difference: string | undefined;
}

/** What a comparison needs to know beyond the two objects. */
export interface Sides {
  /** On one line. */
  textAt(location: Location): string;
  /** Whether an object that the files use is certainly not the one that the server uses in its place. */
  isAnother(inFiles: SchemaObject | undefined, onServer: SchemaObject | undefined): boolean;
}

export function clauseFacet(what: string, keyword: string, inFiles: string, onServer: string, isSame: boolean): Facet {
  const show = (text: string): string => (text ? code(text) : "none");
  return {
    inFiles: inFiles && `${keyword} ${inFiles}`.trimStart(),
    onServer: onServer && `${keyword} ${onServer}`.trimStart(),
    difference: isSame ? undefined : `its ${what} is ${show(onServer)}, not ${show(inFiles)}`,
  };
}
