import { lookupFunction } from "../../dialect/functions";
import { AGGREGATES, FUNCTIONS } from "./counterparts";
import type { PostgresView } from "./header";

/** Whether a view's query has syntax or a function that ClickHouse lacks and the conversion knows. */
export function hasPostgresQuery({ body }: PostgresView): boolean {
  const code = body.replace(/'[^']*'/g, "''");
  const calls = Array.from(code.matchAll(/\b(\w+)\(/g), ([, name]) => name!);
  return (
    /->>|\bwithin\s+group\s*\(/.test(code) ||
    calls.some((name) => (FUNCTIONS.has(name) || AGGREGATES.has(name)) && !lookupFunction(name))
  );
}
