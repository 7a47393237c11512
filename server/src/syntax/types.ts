import { parseDottedName } from "./items";
import { literal, operatorCall } from "./nodes";
import type { Parser } from "./parser";
import type { Expr, TypeField, TypeNode } from "./query-tree";
import { isName, keywords } from "./token";

const NOT_A_TYPE = keywords("NOT NULL DEFAULT MATERIALIZED EPHEMERAL ALIAS AUTO PRIMARY COMMENT CODEC");
const CONSTANTS = keywords("NULL TRUE FALSE INF NAN");
const SIGNS = keywords("SIGNED UNSIGNED");
const CHARACTER_WORDS = keywords("CHAR CHARACTER VARYING LARGE OBJECT");
const SECOND_WORDS = new Map([
  ["DOUBLE", keywords("PRECISION")],
  ...["NATIONAL", "BINARY", "CHAR", "CHARACTER", "NCHAR"].map((word) => [word, CHARACTER_WORDS] as const),
]);
const TYPES_WITH_FIELDS = keywords("TUPLE NESTED JSON OBJECT");

export function parseType(p: Parser): TypeNode {
  const { token } = p;
  if (!isName(token) || NOT_A_TYPE.has(token.key)) p.expected("a type");
  p.enter();
  let name = p.advance().text;
  const secondWords = p.token.kind === "word" ? SECOND_WORDS.get(token.key) : undefined;
  while (secondWords?.has(p.token.key)) name += ` ${p.advance().text}`;
  const args = p.at("(") ? parseTypeArguments(p, token.key) : undefined;
  if (p.token.kind === "word" && SIGNS.has(p.token.key) && token.key.includes("INT")) name += ` ${p.advance().text}`;
  p.depth--;
  return { kind: "type", start: token.start, end: p.endFrom(token.start), name, args, templated: token.templated };
}

function parseTypeArguments(p: Parser, family: string): TypeNode["args"] {
  return p.parenthesized(() => parseTypeArgument(p, family), true);
}

function parseTypeArgument(p: Parser, family: string): TypeNode | TypeField | Expr {
  const { token } = p;
  const following = p.peek();
  const takesFields = TYPES_WITH_FIELDS.has(family);
  if (token.key === "(" && isName(following) && !following.templated && !CONSTANTS.has(following.key))
    p.expected("a type");
  if (family === "NESTED" && !token.templated) return parseField(p);
  if (!isName(token) || following.key === "=" || (token.key === "NULL" && !takesFields)) return p.parseExpression();
  if (!takesFields || !(isName(following) || following.key === ".") || SIGNS.has(following.key)) return parseType(p);
  if (SECOND_WORDS.get(token.key)?.has(following.key)) return parseType(p);
  return token.key === "SKIP" && family !== "TUPLE" ? parseSkippedPath(p) : parseField(p);
}

function parseField(p: Parser): TypeField {
  const { start, text: name } = parseDottedName(p);
  const type = parseType(p);
  return { kind: "field", start, end: p.endFrom(start), name, type };
}

/** JSON's `SKIP path` and `SKIP REGEXP '…'`, as calls of those names on a string. */
function parseSkippedPath(p: Parser): Expr {
  const keyword = p.advance();
  const isPattern = p.peek().kind === "string" && p.accept("REGEXP");
  const path = isPattern ? p.advance() : parseDottedName(p, "a path");
  const args = [literal("string", path.text, path, path.templated)];
  return operatorCall(isPattern ? "SKIP REGEXP" : "SKIP", keyword, args, p.spanFrom(keyword.start));
}
