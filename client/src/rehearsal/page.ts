import type { RehearsedView, RehearseParams, RowTable } from "../../../server/src/protocol/rehearsal";
import { splitAtCode } from "../../../server/src/text/wording";
import { STYLE } from "./style";

export interface Run {
  readonly params: RehearseParams;
  readonly version: string;
  readonly views: readonly RehearsedView[];
  /** Why this may not be the engine that the user named. */
  readonly engineNote?: string;
}

/** The page has no script. Its links run these commands, and no others. */
export const ACTIONS = {
  repeat: "chmv.rehearsal.repeat",
  otherRows: "chmv.rehearsal.otherRows",
  ownRows: "chmv.rehearsal.ownRows",
  setEngine: "chmv.rehearsal.setEngine",
  script: "chmv.rehearsal.script",
  saveAsTest: "chmv.saveRehearsalAsTest",
  reveal: "chmv.rehearsal.reveal",
};

const VERDICTS = { passed: "Passed", differs: "Differs", fails: "Fails", "not-rehearsed": "Not rehearsed" };
const MAX_ROWS = 200;

export function renderPage({ params, version, views, engineNote }: Run, isOutdated: boolean, nonce: string): string {
  const rows = params.rowsFile
    ? `rows from ${params.rowsFile.split(/[/\\]/).at(-1)}`
    : `made-up rows, seed ${params.seed ?? 1}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
<title>Rehearsal</title>
<style nonce="${nonce}">${STYLE}</style>
</head>
<body>
<nav>${link("Run Again", ACTIONS.repeat)}${link("Other Rows", ACTIONS.otherRows)}${link("Rows from a File…", ACTIONS.ownRows)}${link("Save as a Test…", ACTIONS.saveAsTest)}</nav>
<p class="quiet">ClickHouse ${escape(version)}, ${escape(rows)}</p>
${isOutdated ? '<p class="outdated" role="status">The SQL has changed since this rehearsal.</p>' : ""}
${views.map((view, index) => sectionOf(view, index, views.length === 1)).join("\n")}
${engineNote ? `<p class="quiet">chmv found this engine by itself. ${escape(engineNote)} ${link("Set Its Path", ACTIONS.setEngine)}</p>` : ""}
</body>
</html>`;
}

function sectionOf(view: RehearsedView, index: number, isAlone: boolean): string {
  const { name, outcome, message, allowances, inputs = [], expected, actual, script } = view;
  const tables = [
    ...inputs.map((input) =>
      tableOf(`${input.rows[0]?.insert ? "Inserted into" : "Already in"} \`${input.table}\``, input),
    ),
    expected ? tableOf("The query, run once over all rows, gives", expected, "expected") : "",
    actual ? tableOf(`After the merges, \`${actual.table}\` holds`, actual, "actual") : "",
  ].join("");
  const isOpen = isAlone || outcome !== "passed";
  return `<section class="${outcome}">
<h2><span class="verdict">${VERDICTS[outcome]}</span> ${link(name, ACTIONS.reveal, index)}</h2>
<p class="message">${withCode(message)}</p>
${allowances.length > 0 ? `<ul class="quiet">${allowances.map((sentence) => `<li>${withCode(sentence)}</li>`).join("")}</ul>` : ""}
${isOpen ? tables : `<details><summary>Rows</summary>${tables}</details>`}
${script ? `<p>${link("Open as a SQL script", ACTIONS.script, index)}</p>` : ""}
</section>`;
}

function tableOf(caption: string, { columns, rows }: RowTable, kind = "input"): string {
  const isInserted = rows[0]?.insert !== undefined;
  const isNumeric = columns.map((_, index) =>
    rows.every(({ cells }) => /^(-?[\d.]+(e[-+]?\d+)?|NULL)$/.test(cells[index]!)),
  );
  const classOf = (index: number): string => (isNumeric[index] ? ' class="number"' : "");
  const head = columns.map((name, index) => `<th scope="col"${classOf(index)}>${escape(name)}</th>`);
  const body = rows.slice(0, MAX_ROWS).map(({ cells, insert, differing }, position) => {
    const opens = insert !== rows[position - 1]?.insert;
    const texts = cells.map(
      (cell, index) =>
        `<td${classOf(index)}>${differing?.includes(index) ? `<mark>${escape(cell || "''")}</mark>` : escape(cell || "''")}</td>`,
    );
    const label = isInserted ? `<th scope="row">${opens ? `Insert ${insert}` : ""}</th>` : "";
    return `<tr${opens ? ' class="opens"' : ""}>${label}${texts.join("")}</tr>`;
  });
  const rest =
    rows.length > MAX_ROWS
      ? `${rows.length - MAX_ROWS} more rows are in the script.`
      : rows.length === 0
        ? "No rows."
        : "";
  return `<h3>${withCode(caption)}</h3>
<div class="rows ${kind}" tabindex="0"><table><thead><tr>${isInserted ? "<td></td>" : ""}${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table></div>
${rest ? `<p class="quiet">${rest}</p>` : ""}`;
}

function link(text: string, command: string, index?: number): string {
  return `<a href="command:${command}${index === undefined ? "" : `?%5B${index}%5D`}">${escape(text)}</a>`;
}

function withCode(text: string): string {
  return splitAtCode(text)
    .map((part, index) => (index % 2 === 1 ? `<code>${escape(part)}</code>` : escape(part)))
    .join("");
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
