import type { Lookup } from "../schema/lookup";
import type { Aliased, Cte, Select } from "../syntax/query-tree";
import { NONE } from "../text/lists";
import type { Span } from "../text/span";
import type { CallValue, NameUse, Read, Relation, ResolvedQuery, ResolvedSelect, UnknownColumn, Value } from "./model";
import type { Query } from "../syntax/query-tree";

/** What one statement's query is resolved against. */
export interface Environment {
  readonly lookup: Lookup;
  readonly database: string;
  /** Placeholders that stand for whole clauses. */
  readonly holes: readonly Span[];
  readonly prefersColumnsToAliases: boolean;
  /** Before the analyzer, qualified columns were named by other rules. */
  readonly hasOldNames?: boolean;
}

/** The state of one resolution. */
export interface Context extends Environment {
  readonly selects: ResolvedSelect[];
  readonly reads: Read[];
  readonly uses: NameUse[];
  readonly unknownColumns: UnknownColumn[];
  /** Passed in, as expressions hold queries and queries hold expressions. */
  resolveQuery(query: Query, parent: Scope | undefined, context: Context): ResolvedQuery;
  /** Above zero inside an expression that is written elsewhere, whose names are not this SELECT's to report. */
  muted: number;
  depth: number;
  /** How many more expressions may be resolved before the rest counts as unknown. */
  budget: number;
}

export interface CteEntry {
  readonly node: Cte;
  readonly scope: Scope;
  state: ResolvedQuery | "resolving" | undefined;
}

const NO_ENTRIES: ReadonlyMap<string, never> = new Map<string, never>();
const NO_NAMES: ReadonlySet<string> = new Set();

/** The names of one SELECT. */
export class Scope {
  relations: readonly Relation[] = NONE;
  readonly aliases = new Map<string, Aliased>();
  ctes: ReadonlyMap<string, CteEntry> = NO_ENTRIES;
  /** Names that ARRAY JOIN brings or changes. */
  arrayJoined: ReadonlyMap<string, Value> = NO_ENTRIES;
  /** The columns of USING, which belong to both sides. */
  shared: ReadonlySet<string> = NO_NAMES;
  readonly aliasValues = new Map<Aliased, Value | "resolving">();
  readonly calls: CallValue[] = [];
  /** Lambda parameters, innermost last. */
  locals: ReadonlyMap<string, Value>[] = [];
  hasUnknowns = false;
  hasCasts = false;
  /** Something that is not known may bring names: a placeholder, or ARRAY JOIN of an unknown value. */
  isOpen = false;
  prefersColumns = false;

  constructor(
    readonly select: Select,
    readonly parent: Scope | undefined,
    readonly context: Context,
  ) {}

  findCte(name: string): CteEntry | undefined {
    const entry = this.ctes.get(name);
    // In its own body a CTE's name means the table, unless WITH is RECURSIVE.
    if (entry && (entry.state !== "resolving" || this.select.recursive)) return entry;
    return this.parent?.findCte(name);
  }
}
