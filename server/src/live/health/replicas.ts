import { replicaDrift } from "../../lint/live-notices";
import { groupBy } from "../../text/collections";
import { code, listOf } from "../../text/wording";
import type { Cluster } from "../cluster";
import type { ViewFault } from "../finding";

/** How the nodes disagree about a view, which the node that chmv asked may itself lack. */
export function faultOnReplicas(key: string, { replicas, schema }: Cluster): ViewFault | undefined {
  const copies = replicas?.views.get(key);
  if (!replicas || !copies) return undefined;
  const object = schema.objectAt(key);
  const lacking = replicas.nodes.filter((node) => !copies.has(node));
  if (lacking.length > 0) {
    const isRefreshable = object?.kind === "materialized-view" && object.refresh !== undefined;
    const effect = isRefreshable ? "It refreshes only on the others." : "Rows inserted there never reach its target.";
    return {
      kind: replicaDrift,
      // One refresh for all replicas is a common choice.
      severity: isRefreshable ? "info" : "warning",
      object,
      brief: `it is missing on ${listOf(lacking)}`,
      message: `${code(key)} is missing on ${lacking.length} of ${replicas.nodes.length} nodes: ${listOf(lacking)}. ${effect}`,
      help: "Create it ON CLUSTER.",
    };
  }
  const camps = [...groupBy(copies.keys(), (node) => copies.get(node)).values()];
  if (camps.length < 2) return undefined;
  const message = `The query of ${code(key)} differs between nodes: one on ${camps.map((nodes) => listOf(nodes)).join(", another on ")}. What its target gets depends on the node that takes the insert.`;
  return { kind: replicaDrift, object, brief: "its query differs between nodes", message };
}
