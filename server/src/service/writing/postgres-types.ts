import { columnDefinitionsOf } from "../../features/at/statement-names";
import { textOf } from "../../generate/draft";
import { counterpartOf } from "../../generate/postgres/column-types";
import { comment } from "../../generate/sql";
import type { Step } from "../../replay/steps";
import { code, listOf } from "../../rules/wording";
import type { Offer } from "./offer";
import type { Placement } from "./placement";

/** For columns whose types only PostgreSQL has. What is lost is said above the statement. */
export function typeOffers({ file, statement }: Step, placement: Placement): Offer[] {
  const changes = columnDefinitionsOf(statement).flatMap(({ name, type }) => {
    if (!type || type.templated || !file.expansion.isEditable(type)) return [];
    const counterpart = counterpartOf(type.name, type.args?.[0] && textOf({ file }, type.args[0]));
    return counterpart ? [{ column: name.text, written: type, ...counterpart }] : [];
  });
  if (changes.length === 0) return [];
  const notes = changes.flatMap(({ column, written, loss }) =>
    loss ? `${comment(`${code(column)} was ${written.name}. ${loss}`)}\n` : [],
  );
  const edits = [
    { start: statement.start, end: statement.start, text: notes.join("") },
    ...changes.map(({ written: { start, end }, type }) => ({ start, end, text: type })),
  ];
  const names = [...new Set(changes.map(({ written }) => code(written.name)))];
  const sql = (): string => `${textOf({ file }, statement, edits)};`;
  return [
    {
      title: `Replace ${listOf(names)}, which ClickHouse does not have`,
      cures: ["foreign-dialect"],
      write: () => ({ sql: sql(), edits: placement.editsIn(file.path, edits), newFiles: [] }),
    },
  ];
}
