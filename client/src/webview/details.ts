import { cascadeOf } from "../../../server/src/diagram/cascade";
import { captionOf, describeCascade, describeEdge } from "../../../server/src/diagram/wording";
import type { GraphNode, NodeChange } from "../../../server/src/protocol/graph";
import { counted, printable } from "../../../server/src/text/printable";
import { splitAtCode } from "../../../server/src/text/wording";
import type { Controller, Model } from "./controller";
import { button, element } from "./dom";
import { drawLineage } from "./lineage";

const CHANGE_WORDS: Readonly<Record<NodeChange["state"], string>> = {
  added: "The change adds it.",
  changed: "The change edits it:",
  removed: "The change removes it.",
  affected: "The change leaves its definition alone, but:",
};

/** What is known of the selection, in words: a node's cascade and findings, or a column's lineage. */
export class Details {
  readonly element = element(
    "section",
    { class: "details", "aria-label": "Details", "aria-live": "polite" },
    "Reading the SQL files…",
  );
  private shown = "";
  private subject = "";

  constructor(private readonly controller: Controller) {}

  render(model: Model): void {
    const { network, choices, lineage } = model;
    const node = network.node(choices.selection?.node) ?? network.node(choices.centre);
    const parts = lineage
      ? drawLineage(lineage, network, this.controller)
      : node
        ? this.ofNode(node, model)
        : [summaryOf(model)];
    // Left alone when nothing differs, so that its scroll position and focus stay as the user types.
    const shown = JSON.stringify([node?.name, ...parts.map((part) => part.outerHTML)]);
    if (shown !== this.shown) this.replace(parts);
    const subject = JSON.stringify([node?.name, lineage?.origin.column?.name]);
    if (subject !== this.subject) this.element.scrollTo(0, 0);
    [this.shown, this.subject] = [shown, subject];
  }

  /** The focus goes to the button that takes the place of the one that had it. */
  private replace(parts: readonly HTMLElement[]): void {
    const buttons = (): HTMLElement[] => [...this.element.querySelectorAll("button")];
    const focused = document.hasFocus() ? buttons().findIndex((each) => each === document.activeElement) : -1;
    this.element.replaceChildren(...parts);
    buttons()[focused]?.focus({ preventScroll: true });
  }

  private ofNode(node: GraphNode, { network }: Model): HTMLElement[] {
    const { name, label, comment, health, findings, change } = node;
    const cascade = change?.state === "removed" ? undefined : describeCascade(node, cascadeOf(network, name));
    const broken = [...network.incoming(name), ...network.outgoing(name)].filter(
      (edge) => edge.broken && !edge.isRemoved,
    );
    const labelOf = (each: string): string => network.node(each)!.label;
    return [
      element("h2", {}, element("code", {}, printable(label)), element("small", {}, printable(captionOf(node)))),
      ...(change ? [element("p", {}, CHANGE_WORDS[change.state])] : []),
      ...(change?.details ?? []).map((text) => element("p", {}, withCode(text))),
      ...[cascade, health?.summary, ...(health?.details ?? [])].flatMap((text) =>
        text ? element("p", {}, printable(text)) : [],
      ),
      ...(comment ? [element("p", { class: "quiet" }, printable(comment))] : []),
      ...broken.map((edge) => {
        const text = describeEdge({ ...edge, from: labelOf(edge.from), to: labelOf(edge.to) });
        return element("p", { class: "finding error" }, printable(text));
      }),
      ...findings.map(({ severity, message }, finding) =>
        button(
          { class: `finding ${severity}` },
          () => this.controller.open({ node: name, finding }),
          withCode(message),
        ),
      ),
    ];
  }
}

function summaryOf({ network: { graph } }: Model): HTMLElement {
  const views = graph.nodes.filter(({ kind }) => kind.endsWith("-view")).length;
  const text = `${counted(graph.nodes.length, "object")}, ${counted(views, "materialized view")}. Select a table to see what an INSERT runs.`;
  const marked = graph.nodes.filter(({ change }) => change).length;
  if (graph.comparedWith !== undefined) {
    const compared = `Compared with ${printable(graph.comparedWith)}: ${counted(marked, "object")} marked.`;
    return element("p", { class: "quiet" }, marked > 0 ? `${compared} Select one to see why.` : compared);
  }
  const none = "No schema to draw. Open a SQL file that creates ClickHouse tables or views.";
  return element("p", { class: "quiet" }, graph.nodes.length > 0 ? text : none);
}

/** Messages put names between backquotes. */
function withCode(message: string): Node[] {
  return splitAtCode(printable(message)).map((text, index) =>
    index % 2 === 1 ? element("code", {}, text) : document.createTextNode(text),
  );
}
