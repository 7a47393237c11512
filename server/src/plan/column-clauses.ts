import type { NewColumn, TableChange } from "../sql/changes";
import { spellingOf } from "./queries";

/**
 * What must follow the ADD or MODIFY COLUMN that writes `wanted`, each in an ALTER of its own. MODIFY keeps the clauses
 * that it does not mention, both pass over STATISTICS, and ADD passes over SETTINGS.
 */
export function clauseActions(own: NewColumn | undefined, wanted: NewColumn): TableChange[] {
  const { name } = wanted;
  const [before, after] = [clausesOf(own), clausesOf(wanted)];
  const removals = [...before.keys()].filter((keyword) => !after.has(keyword));
  const listIn = (keyword: string): string | undefined =>
    spellingOf(before.get(keyword)) === spellingOf(after.get(keyword))
      ? undefined
      : after.get(keyword)?.replace(/^\w+ ?\(|\)$/g, "");
  const [types, settings] = [listIn("STATISTICS"), own ? undefined : listIn("SETTINGS")];
  return [
    ...removals.map((clause): TableChange => ({ kind: "remove-clause", name, clause })),
    ...(types ? [{ kind: "modify-statistics", name, list: types } as const] : []),
    ...(settings ? [{ kind: "modify-column-settings", name, list: settings } as const] : []),
  ];
}

function clausesOf(column: NewColumn | undefined): Map<string, string> {
  return new Map(column?.clauses?.map((clause) => [clause.split(/[ (]/, 1)[0]!, clause]));
}
