import { randomUUID } from "node:crypto";
import { type Disposable, Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";
import { rangeOf } from "./findings";
import { ACTIONS, renderPage, type Run } from "./page";

/** The one tab that shows the last rehearsal. */
export class Panel implements Disposable {
  run: Run | undefined;
  private panel: WebviewPanel | undefined;
  private isOutdated = false;

  show(run: Run): void {
    this.run = run;
    this.isOutdated = false;
    if (this.panel) this.panel.reveal(undefined, true);
    else {
      const options = { enableCommandUris: Object.values(ACTIONS), enableFindWidget: true, localResourceRoots: [] };
      // "Beside" counts from the focused tab, which may be the walkthrough with the SQL beside it.
      const column = columnOf(run.params.uri);
      this.panel = window.createWebviewPanel(
        "chmv.rehearsal",
        "Rehearsal",
        { viewColumn: column ? column + 1 : ViewColumn.Beside, preserveFocus: true },
        options,
      );
      this.panel.onDidDispose(() => (this.panel = this.run = undefined));
    }
    this.render();
  }

  markOutdated(): void {
    if (this.isOutdated) return;
    this.isOutdated = true;
    this.render();
  }

  async openScript(index: number): Promise<void> {
    const content = this.run?.views[index]?.script;
    if (content)
      await window.showTextDocument(await workspace.openTextDocument({ language: "sql", content }), ViewColumn.One);
  }

  async revealView(index: number): Promise<void> {
    const view = this.run?.views[index];
    if (!view) return;
    const viewColumn = columnOf(view.uri) ?? ViewColumn.One;
    await window.showTextDocument(Uri.parse(view.uri), { selection: rangeOf(view), viewColumn });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private render(): void {
    if (!this.panel || !this.run) return;
    this.panel.title = `Rehearsal: ${this.run.views[0]!.name}`;
    this.panel.webview.html = renderPage(this.run, this.isOutdated, randomUUID());
  }
}

function columnOf(uri: string): ViewColumn | undefined {
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.toString() === uri)?.viewColumn;
}
