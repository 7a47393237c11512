import { ProgressLocation, window, workspace } from "vscode";
import type { ReconcilableView, ReconcileTerms } from "../../../server/src/protocol/live";
import type { Server } from "../server/server";
import { notify } from "../status/notify";
import type { LiveDocuments } from "./documents";
import type { LiveCheck } from "./live-check";
import { plain } from "./plain";

/** Asks for a view and a window, says what will be read, and reads only once the user agrees. */
export async function reconcileView(server: Server, live: LiveCheck, documents: LiveDocuments): Promise<void> {
  const isChecked = (await server.request("chmv/live/status", {}))?.kind === "checked" && live.chosen;
  if (!isChecked && !(await live.check())) return;
  const view = await pickView((await server.request("chmv/live/views", {})) ?? []);
  const terms = view && (await askWindow(server, view));
  const plan = terms && (await server.request("chmv/live/planReconcile", terms));
  if (!terms || !plan) return;
  if (plan.kind === "failed") return notify("error", plain(plan.text));

  const maxRows = workspace.getConfiguration("chmv.live").get<number>("reconcileMaxRows");
  const detail = `${plain(plan.text)}\n\nIt reads at most ${maxRows?.toLocaleString("en-US")} rows, and changes nothing.`;
  if (!(await window.showInformationMessage(plain(`Reconcile ${view.name}?`), { modal: true, detail }, "Reconcile")))
    return;
  const connection = live.chosen && (await live.termsOf(live.chosen));
  if (!connection) return;
  const progress = {
    location: ProgressLocation.Notification,
    title: plain(`Reconciling ${view.name}`),
    cancellable: true,
  };
  const outcome = await window.withProgress(progress, async (_, token) => {
    const answer = await server.request("chmv/live/reconcile", { ...terms, maxRows, connection }, token);
    return token.isCancellationRequested ? undefined : answer;
  });
  if (outcome?.kind === "failed") notify("error", plain(outcome.text));
  else if (outcome) await window.showTextDocument(documents.uriFor(`Reconcile ${view.name}.txt`, outcome.text));
}

async function pickView(views: readonly ReconcilableView[]): Promise<ReconcilableView | undefined> {
  if (views.length === 0) return void window.showInformationMessage("The live check saw no materialized view.");
  const items = views
    .toSorted((a, b) => Number(a.obstacle !== undefined) - Number(b.obstacle !== undefined))
    .map((view) => ({ label: view.name, detail: view.obstacle && plain(view.obstacle), view }));
  return (await window.showQuickPick(items, { placeHolder: "View to compare with its target" }))?.view;
}

async function askWindow(
  server: Server,
  { name, window: usual }: ReconcilableView,
): Promise<ReconcileTerms | undefined> {
  if (!usual) return { view: name };
  const termsOf = (text: string): ReconcileTerms => {
    const [from = "", to = ""] = text.split(/\s+to\s+/);
    return { view: name, from, to };
  };
  const text = await window.showInputBox({
    title: `Reconcile ${name}`,
    prompt: "The window, as START to END in the server's time zone. The end is left out",
    value: `${usual.from} to ${usual.to}`,
    ignoreFocusOut: true,
    async validateInput(typed) {
      const plan = await server.request("chmv/live/planReconcile", termsOf(typed));
      return plan?.kind === "failed" ? plain(plan.text) : undefined;
    },
  });
  return text === undefined ? undefined : termsOf(text);
}
