import { refreshFailing } from "../../lint/live-notices";
import { named } from "../../schema/names";
import type { MaterializedView } from "../../schema/objects";
import type { Cluster, RefreshState } from "../cluster";
import type { ViewFault } from "../finding";
import { gistOf } from "../reader";
import { timeText } from "../wording";

const LEAST_SECONDS_LATE = 300;

export function faultOfRefresh(view: MaterializedView, cluster: Cluster): ViewFault | undefined {
  const states = cluster.refreshes.filter((state) => state.view === view.name.key);
  const faults = states.flatMap((state) => faultOn(state, view, cluster) ?? []);
  return faults.find(({ severity }) => severity === "error") ?? faults[0];
}

function faultOn(state: RefreshState, view: MaterializedView, cluster: Cluster): ViewFault | undefined {
  const { status, exception, lastSuccess, next, node } = state;
  const subject = `${named(view)}${cluster.replicas ? ` on ${node}` : ""}`;
  const age = lastSuccess
    ? `Its rows date from ${timeText(lastSuccess)}.`
    : "No refresh has succeeded since it was loaded.";
  const warning = (brief: string, message: string, help: string): ViewFault => {
    return { kind: refreshFailing, severity: "warning", object: view, brief, message: `${message} ${age}`, help };
  };
  if (status === "Disabled") return warning("it is stopped", `${subject} is stopped.`, "SYSTEM START VIEW starts it.");
  if (exception) {
    const message = `The last refresh of ${subject} failed. ${age} The exception: ${gistOf(exception)}`;
    return { kind: refreshFailing, severity: "error", object: view, brief: "its last refresh failed", message };
  }
  if (status === "MissingDependencies") {
    const help = "Correct its DEPENDS ON, which must name refreshable views.";
    return warning(
      "it waits for a missing view",
      `${subject} waits for a view that does not exist, so it never refreshes.`,
      help,
    );
  }
  // A view that has never run may show a time in 1970.
  const due = Math.max(next, cluster.schema.storedAs(view)?.modifiedAt ?? 0);
  const patience = Math.max(view.refresh?.periodSeconds ?? Infinity, LEAST_SECONDS_LATE);
  if (next === 0 || cluster.server.now - due <= patience) return undefined;
  const help = status.startsWith("Running")
    ? "Its refresh takes longer than its period."
    : "Check the views that it depends on.";
  return warning(
    "its refresh is overdue",
    `The refresh of ${subject} is overdue since ${timeText(due)}; its status is ${status}.`,
    help,
  );
}
