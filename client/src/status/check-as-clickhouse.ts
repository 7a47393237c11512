import { languages, window } from "vscode";
import { sqlInSight } from "../server/documents";

export const CHECK_AS_CLICKHOUSE = "chmv.checkAsClickHouse";

/** For a file that looks like another dialect, as a newcomer's first one does. */
export async function checkAsClickHouse(): Promise<void> {
  const document = sqlInSight();
  if (!document) return void window.showInformationMessage("Open a SQL file to check it.");
  await languages.setTextDocumentLanguage(document, "clickhouse");
  if (!document.isUntitled) void window.showInformationMessage("To make this last, name the file *.clickhouse.sql.");
}
