import { env, Uri, window, workspace } from "vscode";
import type { ExportFormat } from "../../../server/src/protocol/graph-panel";
import { notify } from "../status/notify";
import type { Panel } from "./panel";

const CHOICES: readonly { label: string; description: string; format: ExportFormat; extension?: string }[] = [
  { label: "Save as SVG…", description: "a picture", format: "svg", extension: "svg" },
  { label: "Copy as Mermaid", description: "for Markdown on GitHub and GitLab", format: "mermaid" },
  { label: "Save as Mermaid…", description: "a .mmd file", format: "mermaid", extension: "mmd" },
  { label: "Copy as DOT", description: "for Graphviz", format: "dot" },
  { label: "Save as DOT…", description: "a .dot file", format: "dot", extension: "dot" },
];

/** Asks for a format, and saves or copies what the panel shows. */
export async function exportGraph(panel: Panel): Promise<void> {
  const choice = await window.showQuickPick(CHOICES, { placeHolder: "Export what the graph shows" });
  if (!choice) return;
  const text = await panel.exportAs(choice.format);
  if (text === undefined) return void window.showInformationMessage("There is no graph to export.");
  if (!choice.extension) {
    await env.clipboard.writeText(text);
    return void window.setStatusBarMessage("The graph is on the clipboard.", 4000);
  }
  const folder = workspace.workspaceFolders?.[0]?.uri;
  const file = await window.showSaveDialog({
    defaultUri: folder && Uri.joinPath(folder, `graph.${choice.extension}`),
    filters: { [choice.format.toUpperCase()]: [choice.extension] },
  });
  if (!file) return;
  try {
    await workspace.fs.writeFile(file, new TextEncoder().encode(text));
    window.setStatusBarMessage("The graph is saved.", 4000);
  } catch (error) {
    notify("error", `The graph was not saved. ${error instanceof Error ? error.message : String(error)}`);
  }
}
