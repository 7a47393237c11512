import type { ViewModel } from "../../graph/model";
import { viewFailing, viewNotRunning } from "../../lint/live-notices";
import { named, type Reference } from "../../schema/names";
import { code } from "../../text/wording";
import type { Cluster } from "../cluster";
import type { ViewFault } from "../finding";

/** A view's target, and what it reads under a full name. The server stores every table's name in full. */
export function tablesUsedBy({ view, resolution }: ViewModel): Reference[] {
  const reads = resolution.reads.map(({ reference }) => reference).filter(({ hasDatabase }) => hasDatabase);
  return view.to ? [view.to, ...reads] : reads;
}

/** Faults that leave nothing in the views' log, since the view never starts. */
export function faultOfWiring(model: ViewModel, { schema, absent }: Cluster): ViewFault | undefined {
  const { view, source } = model;
  const missing = tablesUsedBy(model).find(({ key }) => absent.has(key));
  if (missing && missing.key !== source?.reference.key) {
    return {
      kind: viewFailing,
      object: view,
      brief: `${missing.key} is missing`,
      message: `${named(view)} ${missing === view.to ? "writes to" : "reads"} ${code(missing.key)}, which the server does not have, so every insert into its source fails or loses the view's rows.`,
      help: "Create it, or drop the view.",
    };
  }
  const dependents = source?.object?.kind === "table" ? schema.storedAs(source.object)?.dependents : undefined;
  if (!missing && (!dependents || dependents.includes(view.name.key))) return undefined;
  const table = code(source!.reference.key);
  return {
    kind: viewNotRunning,
    object: view,
    brief: "it is parted from its source",
    message: missing
      ? `${named(view)} never runs, because the server does not have its source ${table}.`
      : `Inserts into ${table} do not run ${named(view)}: the server no longer ties the two, as happens after a RENAME of the source.`,
    help: "Create the view again on the table that takes the inserts, and backfill.",
  };
}
