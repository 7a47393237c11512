import { loadBase } from "../../host/base";
import { markedGraphs } from "../../service/review/marks";
import { keepUntouchedFiles, reviewOf } from "../../service/review/review";
import { type ChoiceFlag, type Command, UsageError } from "../command";
import { reviewAsJson } from "../formats/review/json";
import { reviewAsMarkdown } from "../formats/review/markdown";
import type { ReviewReport } from "../formats/review/outline";
import { reviewAsText } from "../formats/review/text";
import { MIN_SEVERITY, severeEnough, statusOf } from "../report";
import { Selection } from "../selection";

const FORMATTERS = { text: reviewAsText, markdown: reviewAsMarkdown, json: reviewAsJson };

const FORMAT: ChoiceFlag<keyof typeof FORMATTERS> = {
  name: "format",
  help: "How to print the review",
  choices: ["text", "markdown", "json"],
  default: "text",
};

export const diff: Command = {
  name: "diff",
  operands: "GIT_REF [PATH...]",
  summary: "Say what a branch does to the tables, the views and their data",
  flags: [FORMAT, MIN_SEVERITY],
  notes: `It compares the working tree with the last commit that GIT_REF and HEAD share, as a pull request does.
Exit status: 0 with no new error or warning, 1 with some, 2 when chmv could not do its job.`,
  async run(args, terminal) {
    const [ref, ...paths] = args.operands;
    if (!ref) throw new UsageError('Name the branch or commit to compare with, as in "chmv diff origin/main".');
    const selection = new Selection(paths, terminal);
    const base = await loadBase(selection.workspace, ref, "refuse");
    keepUntouchedFiles(selection.workspace, base.snapshot);
    const snapshot = selection.workspace.snapshot();
    if (selection.clickHouseFilesIn(base.snapshot).length === 0 || selection.clickHouseFilesIn(snapshot).length > 0)
      selection.tellOfGaps(snapshot);
    const whole = reviewOf(base, snapshot, selection);
    const review = { ...whole, diagnostics: severeEnough(whole.diagnostics, args) };
    const report: ReviewReport = {
      review,
      ref,
      commits: base.commits,
      snapshot,
      graphs: () => markedGraphs(review, base.snapshot, snapshot),
      display: (path) => selection.display(path),
    };
    terminal.print(FORMATTERS[args.choice(FORMAT)](report, terminal.colors));
    return statusOf(review.diagnostics);
  },
};
