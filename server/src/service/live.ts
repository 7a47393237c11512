import type { Schema } from "../graph/analyze";
import type { Diagnostic } from "../lint/diagnostic";
import { internalErrorAt } from "../lint/notices";
import { runRules } from "../lint/run-rules";
import type { Cluster } from "../live/cluster";
import type { SchemaPlan } from "../project/plan";
import { RULES } from "../rules/registry";
import { withoutStepChecks } from "../rules/rule";
import { locate } from "../text/span";
import { finish } from "../text/work";

const borrowers = new WeakMap<SchemaPlan, { cluster: Cluster; plan: SchemaPlan }>();

/** The plan with the server as its last lender. It is the same object for as long as both are. */
export function borrowingFrom(cluster: Cluster | undefined, plan: SchemaPlan): SchemaPlan {
  if (!cluster) return plan;
  let known = borrowers.get(plan);
  if (known?.cluster !== cluster) {
    const neighbours = [...plan.neighbours, ...cluster.lenders.map(({ name }) => name)];
    borrowers.set(plan, (known = { cluster, plan: { ...plan, neighbours } }));
  }
  return known.plan;
}

/** A server has a state and no history, so the checks of what a statement does as it runs are left out. */
export function checkServerSchema(schema: Schema): Diagnostic[] {
  const rules = RULES.map(withoutStepChecks);
  const run = finish(runRules(schema, { rules, changedPaths: new Set(), now: new Date(), fileAt: () => undefined }));
  const crashes = run.crashes.map(({ rule, step, error }) =>
    internalErrorAt(locate(step.file.path, step.statement), `This definition is not checked for ${rule}`, error),
  );
  return [...run.diagnostics, ...crashes];
}
