import { window } from "vscode";

/** About what a toast shows on its one line. */
const LINE_LENGTH = 50;

/** VS Code cuts a toast to one line unless it has a button, so a long message gets one. */
export function notify(severity: "error" | "warning" | "info", message: string): void {
  const buttons = message.length > LINE_LENGTH ? ["Close"] : [];
  if (severity === "error") void window.showErrorMessage(message, ...buttons);
  else if (severity === "warning") void window.showWarningMessage(message, ...buttons);
  else void window.showInformationMessage(message, ...buttons);
}
