import { parseText } from "../../syntax/parse";
import type { Expr, Query, TableItem, TypeNode } from "../../syntax/query-tree";
import { Obstacle } from "../outcome";

export type Node = Expr | Query | TableItem | TypeNode;

/** The one query that `sql` is. */
export function parseQuery(sql: string): Query {
  const [statement, ...others] = parseText(sql).statements;
  const isWhole = statement?.kind === "query" && !statement.broken && statement.problems.length === 0;
  if (!isWhole || others.length > 0 || /[^\s)]/.test(sql.slice(statement.query.end)))
    throw new Obstacle("does not parse");
  return statement.query;
}

/** Every node of a tree. It follows each field, so a kind of node that is added later is not missed. */
export function nodesOf(root: Query): Node[] {
  const nodes: Node[] = [];
  const seen = new Set<object>([root]);
  for (const item of seen) {
    if ("kind" in item && "start" in item) nodes.push(item as Node);
    for (const child of Object.values(item)) if (typeof child === "object" && child) seen.add(child);
  }
  return nodes;
}

export function lambdaNamesIn(nodes: readonly Node[]): Set<string> {
  return new Set(
    nodes.flatMap((node) => (node.kind === "aliased" && node.expr.kind === "lambda" ? node.alias.text : [])),
  );
}
