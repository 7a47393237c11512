import type { Schema } from "../../graph/analyze";
import { code } from "../../text/wording";
import { bind, type Binding } from "../binding";
import type { Cluster, Gap } from "../cluster";
import { type Drift, driftOf, type FileAt } from "./compare";

/** A schema of the workspace that this server runs, and how the server differs from it. */
export interface Deployment {
  readonly binding: Binding;
  readonly drifts: readonly Drift[];
}

/**
 * A workspace can hold schemas for other servers, and copies of one schema, such as a clustered and a single-node one.
 * Only the copy that fits best is compared.
 */
export function findDeployments(
  schemas: readonly Schema[],
  cluster: Cluster,
  fileAt: FileAt,
): { deployments: Deployment[]; gaps: Gap[] } {
  const candidates = bind(schemas, cluster).map((binding) => {
    const twins = binding.objects.flatMap((object) => binding.twinOf(object) ?? []);
    const drifts = driftOf(binding, cluster, fileAt);
    return { binding, drifts, twins, fit: twins.length - 2 * drifts.length };
  });
  const hasAnyMatch = candidates.some(({ twins }) => twins.length > 0);
  const claimed = new Set<unknown>();
  const deployments: Deployment[] = [];
  const gaps: Gap[] = [];
  for (const candidate of candidates.sort((a, b) => b.fit - a.fit)) {
    const { binding, twins } = candidate;
    const { plan, versions } = binding.schema;
    const buildsOnOthers = versions.some(
      ({ current }) => current?.source?.object && !binding.schema.owns(current.source.object),
    );
    const isElsewhere = hasAnyMatch && twins.length === 0 && !buildsOnOthers;
    const isCopy = twins.filter((twin) => claimed.has(twin)).length * 2 > twins.length;
    if (isElsewhere || isCopy) {
      const reason = isCopy ? "another copy of it fits the server better" : "the server has none of its objects";
      gaps.push({ message: `The schema ${code(plan.name)} is not compared, because ${reason}.`, isLoud: false });
      continue;
    }
    for (const twin of twins) claimed.add(twin);
    deployments.push(candidate);
    if (plan.groups.some(({ role }) => role === "model")) {
      const message = `The models of ${code(plan.name)} are not compared with the server, because dbt writes their DDL.`;
      gaps.push({ message, isLoud: false });
    }
  }
  return { deployments, gaps };
}
