import { identifier } from "../../dialect/identifiers";
import { partition } from "../../text/collections";
import { code, listOf } from "../../text/wording";
import type { Gap } from "../cluster";
import { keyOfId, type ObjectId, quotedId } from "../names";
import { attempt, ErrorCode, ReadError, type Reader } from "../reader";

const MOST_NAMES = 400;
const AT_ONCE = 8;

export interface Unlisted {
  /** By the files. */
  readonly defined: readonly ObjectId[];
  /** By the server's views, which may be in databases that the user does not care about. */
  readonly used: readonly ObjectId[];
}

/**
 * system.tables leaves out what the user may not see, and says nothing of it. EXISTS needs the same grant and fails
 * without it, so only its answer shows that an object is missing.
 */
export async function readAbsence(
  reader: Reader,
  { defined, used }: Unlisted,
  user: string,
): Promise<{ absent: Set<string>; gaps: Gap[] }> {
  const ids = [...new Map([...used, ...defined].map((id) => [keyOfId(id), id])).values()];
  const absent = new Set<string>();
  const denied = new Set<ObjectId>();
  let failure: ReadError | undefined;
  for (let start = 0; start < Math.min(ids.length, MOST_NAMES) && !failure; start += AT_ONCE) {
    const probes = ids.slice(start, start + AT_ONCE).map(async (id) => {
      const answer = await attempt(reader.rows<"result">(`EXISTS TABLE ${quotedId(id)}`));
      if (!(answer instanceof ReadError)) {
        if (answer[0]?.result === "0") absent.add(keyOfId(id));
      } else if (answer.code === ErrorCode.accessDenied) denied.add(id);
      else failure = answer;
    });
    await Promise.all(probes);
  }
  const [hidden, unread] = partition(
    ids.filter((id) => !absent.has(keyOfId(id))),
    (id) => denied.has(id),
  );
  const namesOf = (some: readonly ObjectId[]): string => listOf(some.map((id) => code(keyOfId(id))));
  const gaps: Gap[] = [];
  if (hidden.length > 0) {
    const message = `${namesOf(hidden)} could not be checked, because this user may not see ${hidden.length > 1 ? "them" : "it"}. Run ${grantToSee(hidden[0]!.database, user)}.`;
    gaps.push({ message, isLoud: hidden.some((id) => defined.includes(id)) });
  }
  if (unread.length > 0) {
    const tooMany = `More than ${MOST_NAMES} names are not on the server. Name fewer paths.`;
    const reason = failure?.message ?? (ids.length > MOST_NAMES ? tooMany : "The server lists no definition.");
    gaps.push({
      message: `${namesOf(unread)} could not be checked. ${reason}`,
      isLoud: ids.length > MOST_NAMES || !!failure,
    });
  }
  return { absent, gaps };
}

export function grantToSee(database: string, user: string): string {
  return `GRANT SHOW TABLES, SHOW COLUMNS ON ${identifier(database)}.* TO ${identifier(user)}`;
}
