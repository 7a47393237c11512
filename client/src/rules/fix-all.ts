import { window } from "vscode";
import { APPLY_ALL_FIXES } from "../../../server/src/protocol/messages";
import { sqlInSight } from "../server/documents";
import type { Server } from "../server/server";

export async function fixAll(server: Server): Promise<void> {
  const document = sqlInSight();
  if (document) await server.execute(APPLY_ALL_FIXES, document.uri.toString());
  else void window.showInformationMessage("Open a SQL file to fix it.");
}
