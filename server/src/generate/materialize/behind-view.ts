import type { SchemaChange, Subject } from "../../sql/changes";
import type { Draft } from "../../sql/draft";
import { plainName } from "../names";
import { storable } from "../../sql/storable";
import { materialize, type MaterializeOptions } from "./materialize";

/** The name under which a view's readers know it. */
interface ViewName {
  readonly bare: string;
  readonly view: Subject;
}

const NOTE = "Read this view. It returns what the query would, whether or not parts have been merged.";

/** A query's pipeline, and its reader as a plain view, so that whoever selects from `name` needs no change. */
export function rollupBehindView(draft: Draft, name: ViewName, options: MaterializeOptions): SchemaChange[] {
  const { setup, reader, differences } = materialize(draft, options, plainName(`${name.bare}_data`));
  return [
    ...setup,
    {
      kind: "create-view",
      view: name.view,
      query: storable(reader, draft),
      unlisted: draft.resolution.query.outputs,
      notes: differences.length > 0 ? ["Read this view.", ...differences] : [NOTE],
    },
  ];
}
