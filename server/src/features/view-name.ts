import type { MaterializedView } from "../schema/objects";
import { type Location, locate } from "../text/span";

/** A view's name in the statement that set its query. */
export function viewNameOf({ queryOrigin: { file, statement }, definition }: MaterializedView): Location {
  return statement.kind === "alter" ? locate(file.path, statement.name) : definition;
}
