import type { ViewModel } from "../../graph/model";
import { hiddenViewErrors } from "../../lint/live-notices";
import type { Health } from "../../protocol/graph";
import { listOf } from "../../text/wording";
import type { Cluster } from "../cluster";
import type { LiveFinding, ViewFault } from "../finding";
import { quantity, timeText, windowText } from "../wording";
import { faultOfView, tinyInsertsInto } from "./incremental";
import { faultOfRefresh } from "./refreshable";
import { faultOnReplicas } from "./replicas";

/** What the server's logs and states show, for the views given. */
export function healthFindings(views: readonly ViewModel[], cluster: Cluster): LiveFinding[] {
  const sources = new Set(views.flatMap(({ source }) => source?.object ?? []));
  const findings = [
    ...views.flatMap((view) => faultsOf(view, cluster)),
    ...[...sources].flatMap((table) => tinyInsertsInto(table, cluster) ?? []),
  ];
  if (cluster.unloggedIgnorers.length === 0 || sources.size === 0) return findings;
  const message = `Inserts under ${listOf(cluster.unloggedIgnorers)} ignore the errors of views, and system.query_views_log does not record them. A view that fails loses rows unseen.`;
  const help = "Add <query_views_log> to the server's configuration, and leave `log_query_views` on.";
  return [...findings, { kind: hiddenViewErrors, object: undefined, message, help }];
}

/** A view is healthy only on evidence: a run that succeeded, and every node asked. */
export function healthOfView(model: ViewModel, cluster: Cluster): Health {
  const fault = faultsOf(model, cluster).find(({ severity }) => severity !== "info");
  const work = model.isIncremental ? runsOf(model, cluster) : refreshOf(model, cluster);
  if (fault) return { state: "failing", summary: `Failing: ${fault.brief}.${work.isEvidence ? ` ${work.text}` : ""}` };
  if (!work.isEvidence) return { state: "unchecked", summary: `Not checked: ${work.text}` };
  return cluster.isComplete
    ? { state: "healthy", summary: `Healthy. ${work.text}` }
    : { state: "unchecked", summary: `Checked on one node only. ${work.text}` };
}

function faultsOf(model: ViewModel, cluster: Cluster): ViewFault[] {
  const own = model.isIncremental ? faultOfView(model, cluster) : faultOfRefresh(model.view, cluster);
  return [own, faultOnReplicas(model.view.name.key, cluster)].filter((fault) => fault !== undefined);
}

interface Work {
  readonly isEvidence: boolean;
  readonly text: string;
}

function runsOf({ view }: ViewModel, { log, scope }: Cluster): Work {
  if (!log) return { isEvidence: false, text: "system.query_views_log could not be read." };
  const runs = log.runs.get(view.name.key);
  if (!runs) return { isEvidence: false, text: `the log has no successful run in ${windowText(scope.hours)}.` };
  const time = runs.averageMilliseconds < 1 ? "under 1" : Math.round(runs.averageMilliseconds).toLocaleString("en-US");
  const text = `Wrote ${quantity(runs.rowsWritten, "row")} in ${windowText(scope.hours)}; adds ${time} ms to an insert.`;
  return { isEvidence: true, text };
}

function refreshOf({ view }: ViewModel, { refreshes }: Cluster): Work {
  const [state] = refreshes.filter((each) => each.view === view.name.key).sort((a, b) => b.lastSuccess - a.lastSuccess);
  if (!state) return { isEvidence: false, text: "system.view_refreshes could not be read." };
  if (!state.lastSuccess) return { isEvidence: false, text: "it has not refreshed yet." };
  // The count is that of the latest attempt, which may be running or have failed.
  const rows =
    state.exception || state.status.startsWith("Running") ? "" : `, and wrote ${quantity(state.rowsWritten, "row")}`;
  return { isEvidence: true, text: `Refreshed at ${timeText(state.lastSuccess)}${rows}.` };
}
