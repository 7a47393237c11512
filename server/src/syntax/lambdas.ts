import type { Span } from "../text/span";
import { tupleItems } from "./nodes";
import type { Expr, Identifier, Lambda } from "./query-tree";

/** In `arrayMap(x, y -> x + y, a, b)` the names before the arrow are parameters too. */
export function withWholeLambda(args: Expr[]): Expr[] {
  const index = args.findIndex(({ kind }) => kind === "lambda");
  const lambda = index > 0 ? args[index] : undefined;
  if (lambda?.kind !== "lambda" || lambda.parameters[0]?.start !== lambda.start) return args;
  const earlier = namesIn(args.slice(0, index));
  if (!earlier) return args;
  return [
    { ...lambda, start: args[0]!.start, parameters: [...earlier, ...lambda.parameters] },
    ...args.slice(index + 1),
  ];
}

/** `lambda(tuple(x), x + 1)`, as older servers print `x -> x + 1`. */
export function spelledOutLambda([first, body, ...rest]: readonly Expr[], { start, end }: Span): Lambda | undefined {
  const parameters = first && namesIn(tupleItems(first));
  return parameters && body && rest.length === 0 ? { kind: "lambda", start, end, parameters, body } : undefined;
}

function namesIn(exprs: readonly Expr[]): Identifier[] | undefined {
  const names = exprs.flatMap((expr) => (expr.kind === "name" && expr.parts.length === 1 ? expr.parts : []));
  return names.length === exprs.length ? names : undefined;
}
