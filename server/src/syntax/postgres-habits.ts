import type { ParseFailure } from "./parser";
import type { SyntaxProblem } from "./statement-tree";
import { isName, type Token } from "./token";

interface Habit {
  /** The keys of its tokens. */
  readonly keys: readonly string[];
  readonly message: string;
  readonly fits?: (tokens: readonly Token[], first: number, failedAt: number) => boolean;
}

const followsTimestamp = (tokens: readonly Token[], first: number): boolean =>
  tokens[first - (tokens[first - 1]?.key === ")" ? 4 : 1)]?.key === "TIMESTAMP";

const HABITS: readonly Habit[] = [
  {
    keys: ["WITH", "TIME", "ZONE"],
    fits: followsTimestamp,
    message:
      "`timestamp with time zone` is PostgreSQL's. Write `DateTime64(6)`, or with a zone `DateTime64(6, 'UTC')`.",
  },
  {
    keys: ["WITHOUT", "TIME", "ZONE"],
    fits: followsTimestamp,
    message: "`timestamp without time zone` is PostgreSQL's. Write `DateTime64(6)`.",
  },
  {
    keys: ["[", "]"],
    // After a value, the bracket itself is accepted and only its index is missing.
    fits: (tokens, first, failedAt) => failedAt === first || followsCast(tokens, first),
    message: "`[]` after a type is PostgreSQL's. Put the type in `Array(…)`, as in `Array(String)` for `text[]`.",
  },
  {
    keys: ["REFERENCES"],
    fits: (tokens, first) => first + 1 < tokens.length && isName(tokens[first + 1]!),
    message: "`REFERENCES` is PostgreSQL's. ClickHouse checks no foreign key, so remove the clause.",
  },
  {
    keys: ["->", ">"],
    message:
      "`->>` is PostgreSQL's. Write `JSONExtractString(doc, 'key')` for JSON in a String, or `doc.key` for a JSON column.",
  },
  {
    keys: ["WITHIN", "GROUP", "("],
    message:
      "`WITHIN GROUP` is PostgreSQL's. A ClickHouse aggregate takes the value in a second bracket, as in `quantileExactInclusive(0.5)(x)` for `percentile_cont(0.5)`.",
  },
];

/** A failure's problem, reworded if the parser stopped inside a phrase of PostgreSQL. */
export function withHabitNamed({ problem, tokenIndex }: ParseFailure, tokens: readonly Token[]): SyntaxProblem {
  if (problem.cause !== "syntax") return problem;
  for (const { keys, message, fits } of HABITS) {
    for (let first = tokenIndex; first > tokenIndex - keys.length; first--) {
      if (
        !keys.every((key, index) => tokens[first + index]?.key === key) ||
        fits?.(tokens, first, tokenIndex) === false
      )
        continue;
      const { start } = tokens[first]!;
      const { end } = tokens[first + keys.findLastIndex((key) => key !== "(")]!;
      return { start, end: Math.max(start, end), message, cause: "syntax" };
    }
  }
  return problem;
}

function followsCast(tokens: readonly Token[], first: number): boolean {
  return tokens[first - 2]?.key === "::";
}
