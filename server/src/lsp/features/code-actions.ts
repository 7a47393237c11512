import { type CodeAction, CodeActionKind, MessageType } from "vscode-languageserver/node";
import type { Diagnostic } from "../../lint/diagnostic";
import { APPLY_ALL_FIXES } from "../../protocol/messages";
import type { Action, Snapshot } from "../../service/snapshot";
import type { Feature } from "../context";
import { fromRange, toDiagnostic } from "../convert";
import { keyOf } from "../documents";
import { type ActionContext, NewFiles } from "../new-files";
import { toWorkspaceEdit } from "../workspace-edit";
import { acceptAction } from "./baseline";
import { editFixingAll } from "./fix-all";
import { resolveWritingAction, WRITE_SQL, writingActions } from "./writing-actions";

const FIX_ALL = `${CodeActionKind.SourceFixAll}.chmv`;

export const codeActions: Feature = (context) => {
  const { connection, analyzer, commands } = context;
  const acting: ActionContext = { ...context, newFiles: new NewFiles(context) };

  connection.onCodeAction(async ({ textDocument, range, context: { only } }) => {
    const key = keyOf(textDocument.uri);
    const snapshot = key && analyzer.snapshotFor(key);
    if (!snapshot || !key) return [];
    const isAskedFor = (kind: string): boolean => only?.some((asked) => `${kind}.`.startsWith(`${asked}.`)) === true;
    const { start, end } = fromRange(key, range, snapshot);
    const touched = snapshot
      .diagnosticsIn(key)
      .filter(({ location }) => location.start <= end && start <= location.end);
    const isWanted = (kind: string): boolean => !only?.length || isAskedFor(kind);
    const { cures, suppressions } = quickFixes(isWanted(CodeActionKind.QuickFix) ? touched : [], snapshot, acting);
    // It analyses the schema several times over, so it is not worked out on each move of the cursor.
    const edit = isAskedFor(FIX_ALL) && editFixingAll(key, "safe", context);
    const mayWrite = isWanted(CodeActionKind.QuickFix) || isWanted(WRITE_SQL);
    const writing = mayWrite
      ? await writingActions({ path: key, start, end }, touched, isWanted, snapshot, acting)
      : [];
    // The cures of all the findings come before any comment that only hides one.
    const actions = [...cures, ...writing, ...suppressions];
    return edit ? [...actions, { title: "Apply all of chmv's safe fixes", kind: FIX_ALL, edit }] : actions;
  });

  connection.onCodeActionResolve((action) => resolveWritingAction(action, acting));

  commands.register(APPLY_ALL_FIXES, async (uri) => {
    const key = keyOf(uri);
    const edit = key && editFixingAll(key, "unsafe", context);
    if (edit) await connection.workspace.applyEdit({ label: "Apply all of chmv's fixes", edit });
    else
      void connection.sendNotification("window/showMessage", {
        type: MessageType.Info,
        message: "chmv has nothing to fix by itself in this file.",
      });
  });

  return {
    codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, WRITE_SQL, FIX_ALL], resolveProvider: true },
  };
};

function quickFixes(
  diagnostics: readonly Diagnostic[],
  snapshot: Snapshot,
  context: ActionContext,
): { cures: CodeAction[]; suppressions: CodeAction[] } {
  const { documents } = context;
  const cures: CodeAction[] = [];
  const suppressions: CodeAction[] = [];
  for (const diagnostic of diagnostics) {
    const offered = snapshot.actionsFor(diagnostic).flatMap((action) => {
      const edit = toWorkspaceEdit(action, snapshot, context);
      return edit ? { action, edit } : [];
    });
    // Editing an applied migration changes no database, so the same cure in a new one comes first.
    offered.sort((a, b) => Number(b.action.kind === "migration") - Number(a.action.kind === "migration"));
    const preferred = preferredOf(offered.map(({ action }) => action));
    const accepting = acceptAction(diagnostic, snapshot, context);
    if (accepting) suppressions.push(accepting);
    for (const { action, edit } of offered) {
      (action.kind === "suppression" ? suppressions : cures).push({
        title: action.title,
        kind: CodeActionKind.QuickFix,
        diagnostics: [toDiagnostic(diagnostic, snapshot, documents)],
        isPreferred: action === preferred,
        edit,
        command: context.newFiles.commandFor(action),
      });
    }
  }
  return { cures: distinct(cures), suppressions: distinct(suppressions) };
}

function preferredOf(actions: readonly Action[]): Action | undefined {
  const fix = actions.find(({ safety }) => safety === "safe") ?? actions.find(({ safety }) => safety === "unsafe");
  return actions.find(({ kind, title }) => fix && kind === "migration" && title.startsWith(fix.title)) ?? fix;
}

function distinct(actions: readonly CodeAction[]): CodeAction[] {
  return [
    ...new Map(actions.map((action) => [JSON.stringify([action.title, action.edit, action.command]), action])).values(),
  ];
}
