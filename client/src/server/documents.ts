import { languages, type TextDocument, window } from "vscode";
import { SQL_LANGUAGES } from "../../../server/src/protocol/languages";

/** SQL by its name, for templates such as `a.sql.j2` and files that another extension has claimed. */
export const SQL_FILES =
  "**/*.{sql,SQL,sql.tmpl,sql.tpl,sql.gotmpl,sql.template,sql.j2,sql.jinja,sql.jinja2,sql.hbs,sql.in}";

/** Naming the schemes leaves out `git:` and other read-only copies of a file. */
export const SQL_DOCUMENTS = [
  ...SQL_LANGUAGES.flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
  { scheme: "file", pattern: SQL_FILES },
];

export const SERVED_DOCUMENTS = [...SQL_DOCUMENTS, { scheme: "file", pattern: "**/chmv.json" }];

export function isServed(document: TextDocument): boolean {
  return languages.match(SERVED_DOCUMENTS, document) > 0;
}

/** The active editor's, or else one in sight: a click in a walkthrough or in the graph leaves no text editor active. */
export function sqlInSight(): TextDocument | undefined {
  const editors = window.activeTextEditor ? [window.activeTextEditor] : window.visibleTextEditors;
  return editors.find(({ document }) => languages.match(SQL_DOCUMENTS, document) > 0)?.document;
}
