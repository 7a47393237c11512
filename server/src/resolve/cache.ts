import type { Lookup } from "../schema/lookup";
import type { Reference } from "../schema/names";
import type { SchemaObject, SqlFunction } from "../schema/objects";
import type { Query } from "../syntax/query-tree";
import type { Resolution } from "./model";
import { resolve } from "./resolve";
import type { Environment } from "./scope";

/** What a resolution asked of the schema: an object, or a function by its name. */
interface Question {
  readonly about: Reference | string;
  readonly answer: SchemaObject | SqlFunction | undefined;
}

interface Entry {
  readonly database: string;
  readonly prefersColumnsToAliases: boolean;
  readonly hasOldNames: boolean | undefined;
  readonly questions: readonly Question[];
  readonly resolution: Resolution;
  older: Entry | undefined;
}

/** The latest resolutions of a statement's queries, newest first. */
export interface ResolutionCache {
  resolved: Entry | undefined;
}

/** A view's query is resolved as it was created, as it ends up, and at the changes between. */
const MOST_ENTRIES = 4;

/** Resolves a query again only if an object that it read has changed. */
export function resolveCached(query: Query, environment: Environment, cache: ResolutionCache): Resolution {
  const { lookup, database, holes, prefersColumnsToAliases, hasOldNames } = environment;
  let count = 0;
  for (let entry = cache.resolved; entry; entry = entry.older) {
    const { resolution, questions } = entry;
    const isSameSession =
      entry.database === database &&
      entry.prefersColumnsToAliases === prefersColumnsToAliases &&
      entry.hasOldNames === hasOldNames;
    if (resolution.query.node === query && isSameSession && answersAlike(lookup, questions)) return resolution;
    if (++count === MOST_ENTRIES) entry.older = undefined;
  }
  const recorder = new Recorder(lookup);
  const resolution = resolve(query, { lookup: recorder, database, holes, prefersColumnsToAliases, hasOldNames });
  const { questions } = recorder;
  cache.resolved = { database, prefersColumnsToAliases, hasOldNames, questions, resolution, older: cache.resolved };
  return resolution;
}

function answersAlike(lookup: Lookup, questions: readonly Question[]): boolean {
  for (const { about, answer } of questions) {
    if ((typeof about === "string" ? lookup.function(about) : lookup.object(about)) !== answer) return false;
  }
  return true;
}

class Recorder implements Lookup {
  readonly questions: Question[] = [];

  constructor(private readonly lookup: Lookup) {}

  object(about: Reference): SchemaObject | undefined {
    const answer = this.lookup.object(about);
    this.questions.push({ about, answer });
    return answer;
  }

  function(about: string): SqlFunction | undefined {
    const answer = this.lookup.function(about);
    this.questions.push({ about, answer });
    return answer;
  }
}
