import { quote } from "../dialect/literals";
import { stopIfAny } from "../plan/guard";
import { type Layout, type NewFile, nextMigration } from "../project/project";
import type { Migration, Name, SchemaChange } from "../sql/changes";
import { printChanges, type PrintOptions } from "../sql/print";
import { olderServerNotes, settingsNeededBy } from "../sql/requirements";
import { tokenize } from "../syntax/lexer";
import { isName } from "../syntax/token";

interface Place {
  readonly layout: Layout;
  readonly schemaName: string;
  readonly printing: PrintOptions;
  readonly now: Date;
  readonly preface?: readonly string[];
}

const NO_WAY_BACK: SchemaChange = {
  kind: "select",
  query: "SELECT throwIf(1, 'This migration cannot be rolled back. Undo it with a new one.')",
  notes: ["No statement undoes this safely, and a tool would take an empty part for a rollback that worked."],
};
const NEEDS_SESSION = "This migration has a USE or a SET, which lasts only if its statements run in one session.";

/** A schema's next migration, and its down file if it has such. Nothing where the schema has no numbered migrations. */
export function migrationFiles({ up, down }: Migration, slug: string, place: Place): NewFile[] {
  const { layout, schemaName, printing, now, preface } = place;
  const next = nextMigration(layout, schemaName, slug, now);
  if (!next) return [];
  const use = up[0]?.kind === "use" ? [up[0]] : [];
  const print = (changes: readonly SchemaChange[]): string =>
    printChanges(checkingSession(changes, printing), printing);
  const needsSession = use.length + settingsToCheck(up, printing).length > 0;
  return next.files({
    up: print(up),
    down: print(down?.length ? [...use, ...down] : [NO_WAY_BACK]),
    isReversible: Boolean(down?.length),
    preface,
    notes: [...(needsSession ? [NEEDS_SESSION] : []), ...olderServerNotes(up, printing.version)],
  });
}

/** Most tools send each statement by itself. A USE or a SET then does nothing, and the rest must not run. */
function checkingSession(changes: readonly SchemaChange[], printing: PrintOptions): SchemaChange[] {
  const stopUnless = (condition: string, word: string, remedy: string): SchemaChange =>
    stopIfAny(
      `FROM system.one WHERE NOT (${condition})`,
      `${word} has had no effect, since the statements do not run in one session. ${remedy}`,
      `Stop if the ${word} has not lasted.`,
    );
  const settings = settingsToCheck(changes, printing).map((name) =>
    stopUnless(`getSetting(${quote(name)})`, "SET", `Set ${name} in the profile of this user.`),
  );
  return [
    ...settings,
    ...changes.flatMap((change) => {
      const database = change.kind === "use" ? plainName(change.database) : undefined;
      if (database === undefined) return change;
      return [change, stopUnless(`currentDatabase() = ${quote(database)}`, "USE", `Connect to ${database}.`)];
    }),
  ];
}

function settingsToCheck(changes: readonly SchemaChange[], { version }: PrintOptions): string[] {
  return settingsNeededBy(changes, version).flatMap(({ name, isOfSession }) => (isOfSession ? [] : name));
}

/** Nothing for a placeholder, which may not be filled in inside a string. */
function plainName(name: Name): string | undefined {
  const [token, other] = tokenize(typeof name === "string" ? quote(name, "`") : name.sql);
  return token && !other && isName(token) && !/[${?%]/.test(token.text) ? token.text : undefined;
}
