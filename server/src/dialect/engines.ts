import { memoize } from "./memoize";

export type EngineFamily =
  /** Keeps every row: MergeTree, the Log family, Memory. */
  | "plain"
  | "replacing"
  | "summing"
  | "aggregating"
  | "collapsing"
  | "coalescing"
  | "graphite"
  | "null"
  | "distributed"
  | "buffer"
  /** Hands each message to its views once, and stores nothing. */
  | "stream"
  /** Reads other tables, and takes no inserts. */
  | "proxy"
  /** Keeps one row a key, outside the MergeTree family. */
  | "keyed"
  /** Another system's data. */
  | "external"
  | "unknown";

export interface EngineKind {
  readonly family: EngineFamily;
  readonly isMergeTree: boolean;
  /** Undefined when a placeholder decides it. */
  readonly replicated: boolean | undefined;
}

const MERGE_TREES = new Map<string, EngineFamily>([
  ["", "plain"],
  ["Replacing", "replacing"],
  ["Summing", "summing"],
  ["Aggregating", "aggregating"],
  ["VersionedCollapsing", "collapsing"],
  ["Collapsing", "collapsing"],
  ["Coalescing", "coalescing"],
  ["Graphite", "graphite"],
]);

const MERGE_TREE_FAMILIES = new Set(MERGE_TREES.values());

const OTHERS = new Map<string, EngineFamily>(
  Object.entries({
    plain: "Memory Log TinyLog StripeLog",
    null: "Null",
    distributed: "Distributed",
    buffer: "Buffer",
    stream: "Kafka RabbitMQ NATS S3Queue AzureQueue FileLog",
    proxy: "Merge Dictionary GenerateRandom",
    keyed: "Join Set EmbeddedRocksDB KeeperMap Redis",
    external: "URL S3 File HDFS MySQL PostgreSQL MongoDB SQLite ODBC JDBC AzureBlobStorage Iceberg DeltaLake Hudi",
  }).flatMap(([family, names]) => names.split(" ").map((name) => [name, family as EngineFamily] as const)),
);

/** The table engines outside the MergeTree family. */
export const OTHER_ENGINE_NAMES: readonly string[] = [...OTHERS.keys()];

export function classifyEngine(name: string, templated: boolean): EngineKind {
  return templated ? readEngineName(name, true) : classifyPlainEngine(name);
}

const classifyPlainEngine = memoize((name) => readEngineName(name, false));

function readEngineName(name: string, templated: boolean): EngineKind {
  const match = /^(.*?)(Replacing|Summing|Aggregating|(?:Versioned)?Collapsing|Coalescing|Graphite|)MergeTree$/.exec(
    name,
  );
  if (!match)
    return { family: OTHERS.get(name) ?? "unknown", isMergeTree: false, replicated: templated ? undefined : false };
  const [, prefix = "", variant = ""] = match;
  const replicated = prefix === "Replicated" || prefix === "Shared";
  // Before a bare MergeTree, a placeholder may stand for `Replacing` as well as for `Replicated`.
  const isKnown = templated ? variant !== "" || /replicat/i.test(prefix) : replicated || prefix === "";
  return {
    family: isKnown ? MERGE_TREES.get(variant)! : "unknown",
    isMergeTree: true,
    replicated: templated ? undefined : replicated,
  };
}

/** Whether rows with equal sorting keys become one. */
export function collapsesRows(family: EngineFamily): boolean {
  return family !== "plain" && family !== "graphite" && MERGE_TREE_FAMILIES.has(family);
}
