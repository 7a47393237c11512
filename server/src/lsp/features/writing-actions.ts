import { type CodeAction, CodeActionKind, LSPErrorCodes, MessageType, ResponseError } from "vscode-languageserver/node";
import { Refusal } from "../../generate/refusal";
import { postgresParser } from "../../host/postgres";
import type { Diagnostic } from "../../lint/diagnostic";
import type { Snapshot } from "../../service/snapshot";
import type { Offer } from "../../service/writing/offer";
import { offersAt } from "../../service/writing/offers";
import { Placement } from "../../service/writing/placement";
import type { Location } from "../../text/span";
import { toDiagnostic } from "../convert";
import type { ActionContext } from "../new-files";
import { toWorkspaceEdit } from "../workspace-edit";

/** What an unresolved action carries, so that its offer can be found again. */
interface Ticket {
  readonly path: string;
  readonly offset: number;
  readonly version: number | undefined;
}

export const WRITE_SQL = `${CodeActionKind.RefactorRewrite}.chmv`;

/** The actions that write SQL. One that cures a finding is a quick fix. Edits wait for `resolve` where the client can. */
export async function writingActions(
  { path, start }: Location,
  touched: readonly Diagnostic[],
  isWanted: (kind: string) => boolean,
  snapshot: Snapshot,
  context: ActionContext,
): Promise<CodeAction[]> {
  const support = context.client.textDocument?.codeAction;
  const isLazy = support?.dataSupport && support.resolveSupport?.properties.includes("edit");
  const data: Ticket = { path, offset: start, version: context.documents.open.get(path)?.version };
  const actions: CodeAction[] = [];
  for (const offer of guardedOffers(data, snapshot, context)) {
    const cured = touched.filter(({ rule }) => offer.cures?.includes(rule));
    const kind = cured.length > 0 ? CodeActionKind.QuickFix : WRITE_SQL;
    if (!isWanted(kind)) continue;
    const diagnostics = cured.map((diagnostic) => toDiagnostic(diagnostic, snapshot, context.documents));
    const action = { title: offer.title, kind, ...(cured.length > 0 && { diagnostics }) };
    if (offer.obstacle) {
      if (support?.disabledSupport) actions.push({ ...action, disabled: { reason: offer.obstacle } });
    } else if (isLazy) actions.push({ ...action, data });
    else {
      const whole = await withEdit(action, data, context);
      if (!(whole instanceof Refusal)) actions.push(whole);
    }
  }
  return actions;
}

export async function resolveWritingAction(action: CodeAction, context: ActionContext): Promise<CodeAction> {
  const ticket: Ticket | undefined = action.data;
  if (action.edit || !ticket) return action;
  if (context.documents.open.get(ticket.path)?.version !== ticket.version)
    throw new ResponseError(LSPErrorCodes.ContentModified, "The file has changed since the action was offered.");
  const whole = await withEdit(action, ticket, context);
  if (!(whole instanceof Refusal)) return whole;
  void context.connection.sendNotification("window/showMessage", { type: MessageType.Warning, message: whole.message });
  return action;
}

/** A fault here must not cost the quick fixes that are listed with these. */
function guardedOffers({ path, offset }: Ticket, snapshot: Snapshot, { connection }: ActionContext): Offer[] {
  try {
    return offersAt(path, offset, new Placement(snapshot, new Date()));
  } catch (error) {
    connection.console.error(`Listing the actions in ${path} failed. ${stackOf(error)}`);
    return [];
  }
}

/** Actions may be listed from a part of a large schema, but SQL is written from all of it. */
async function withEdit(action: CodeAction, ticket: Ticket, context: ActionContext): Promise<CodeAction | Refusal> {
  const snapshot = context.analyzer.snapshot();
  const offer = snapshot && guardedOffers(ticket, snapshot, context).find(({ title }) => title === action.title);
  if (!offer) return new Refusal("The schema has changed, and this action no longer applies.");
  try {
    const writing = await offer.write(postgresParser());
    const edit = toWorkspaceEdit(writing, snapshot, context);
    if (!edit) return new Refusal('This editor cannot create files. Run "chmv generate" instead.');
    return { ...action, edit, command: context.newFiles.commandFor(writing) };
  } catch (error) {
    if (error instanceof Refusal) return error;
    context.connection.console.error(`"${offer.title}" failed. ${stackOf(error)}`);
    return new Refusal("chmv failed to write this SQL. Its log says more.");
  }
}

function stackOf(error: unknown): string | undefined {
  return error instanceof Error ? error.stack : String(error);
}
