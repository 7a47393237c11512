import type { Span } from "../text/span";
import { parseOnCluster } from "./definitions";
import { parseOrderItem } from "./items";
import type { Parser } from "./parser";
import type { Expr } from "./query-tree";
import type { Alter, TableElement } from "./statement-tree";
import { isName } from "./token";

/**
 * CREATE INDEX and DROP INDEX, which ClickHouse runs as an ALTER. Undefined for any other statement, and for the forms of
 * other databases, which name no TYPE or no table and change nothing here.
 */
export function parseIndexStatement(p: Parser): Alter | undefined {
  if (p.at("DROP", "INDEX")) return hasClause(p, "ON") ? parseDropIndex(p) : undefined;
  const creates = p.at("CREATE", "INDEX") || p.at("CREATE", "UNIQUE", "INDEX");
  return creates && hasClause(p, "TYPE") ? parseCreateIndex(p) : undefined;
}

function hasClause(p: Parser, keyword: string): boolean {
  const { index } = p;
  p.skipUntil(() => p.at(keyword) && isName(p.peek()) && p.peek().key !== "ON");
  const found = p.at(keyword);
  p.moveTo(index);
  return found;
}

function parseCreateIndex(p: Parser): Alter {
  const { start } = p.advance();
  p.accept("UNIQUE");
  p.advance();
  p.accept("IF", "NOT", "EXISTS");
  const name = p.identifier("an index's name");
  const table = parseOnTable(p);
  const omitted: Span[] = [{ start: name.end, end: p.token.start }];
  const parseKeyPart = (): Expr => {
    const { expr, direction } = parseOrderItem(p);
    if (direction.end > direction.start) omitted.push(direction);
    return expr;
  };
  const exprs = p.at("(") ? p.parenthesized(parseKeyPart) : [p.parseExpression()];
  p.expect("TYPE");
  const type = p.parseExpression();
  if (p.accept("GRANULARITY")) p.parseExpression();
  const element: TableElement = { kind: "index", ...p.spanFrom(name.start), name, exprs, type, omitted };
  return { kind: "alter", ...table, actions: [{ kind: "add-element", element, ...p.spanFrom(start) }] };
}

function parseDropIndex(p: Parser): Alter {
  const { start } = p.advance();
  p.advance();
  p.accept("IF", "EXISTS");
  const element = { kind: "index", name: p.identifier("an index's name") } as const;
  return { kind: "alter", ...parseOnTable(p), actions: [{ kind: "drop-element", element, ...p.spanFrom(start) }] };
}

function parseOnTable(p: Parser): Pick<Alter, "name" | "cluster"> {
  p.expect("ON");
  return { name: p.subjectName(), cluster: parseOnCluster(p) };
}
