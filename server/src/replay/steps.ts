import type { Version } from "../dialect/versions";
import type { FileGroup } from "../project/plan";
import type { Reference } from "../schema/names";
import type { Origin, SchemaObject } from "../schema/objects";
import { findSetting } from "../schema/settings";
import type { Setting } from "../syntax/query-tree";
import type { AlterAction } from "../syntax/statement-tree";
import type { Span } from "../text/span";
import type { Memory } from "./reuse";

/** One statement as it runs. */
export interface Step extends Origin {
  /** Its place among all the schema's steps. */
  readonly index: number;
  readonly group: FileGroup;
  /** Whose default settings it runs under. */
  readonly version: Version | undefined;
  /** What SET has changed earlier in its file. */
  readonly session: ReadonlyMap<string, Setting>;
  readonly memory: Memory;
  readonly changes: Change[];
  /** The objects that it acts on without changing their definitions, or names and does not find. */
  readonly touches: Touch[];
}

/** What became of one name. */
export interface Change {
  readonly step: Step;
  readonly key: string;
  readonly cause: "create" | "alter" | "drop" | "detach" | "restore" | "rename" | "exchange" | "unreadable";
  readonly before: SchemaObject | undefined;
  readonly after: SchemaObject | undefined;
  /** The name or the action that did it. */
  readonly span: Span;
  readonly action?: AlterAction;
  /** For the name that RENAME or EXCHANGE takes an object from: that object under its new name. */
  readonly movedTo?: SchemaObject;
}

export interface Touch {
  /** `kept` is a CREATE … IF NOT EXISTS of an object that exists. */
  readonly kind: "insert" | "mutate" | "truncate" | "optimize" | "kept" | "missing";
  readonly reference: Reference;
  readonly object: SchemaObject | undefined;
  readonly action?: AlterAction;
  /** The other table of a partition's move or copy. */
  readonly other?: SchemaObject;
}

/** As the statement gives it, or else its session. */
export function settingOf({ statement, session }: Step, name: string): Setting | undefined {
  return findSetting(statement.allSettings, name) ?? session.get(name);
}
