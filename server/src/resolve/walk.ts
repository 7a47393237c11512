import { printType } from "../dialect/type-names";
import type { Constant } from "../dialect/types";
import { NONE } from "../text/lists";
import type { ColumnValue, Read, Relation, ResolvedQuery, ResolvedSelect, Value } from "./model";

const MAX_SIGNATURE_LENGTH = 300;
const signatures = new WeakMap<Value, string>();
let nextUniqueSignature = 0;

/** The first value that `matches`, in `root` or under it within its SELECT. */
export function findValue(root: Value, matches: (value: Value) => boolean): Value | undefined {
  return search(root, matches, argumentsOf);
}

function argumentsOf(value: Value): readonly Value[] {
  return value.kind === "call" ? value.args : NONE;
}

/** As `findValue`, but it goes on into the subqueries and CTEs that columns come from. */
export function findInLineage(root: Value, matches: (value: Value) => boolean): Value | undefined {
  return search(root, matches, inputsOf);
}

export function inputsOf(value: Value): readonly Value[] {
  if (value.kind === "call") return value.args;
  if (value.kind === "subquery") return value.query.outputs.map((output) => output.value);
  return value.kind === "column" ? (value.column.outputs?.map((output) => output.value) ?? NONE) : NONE;
}

function search(
  root: Value,
  matches: (value: Value) => boolean,
  next: (value: Value) => readonly Value[],
): Value | undefined {
  if (matches(root)) return root;
  const first = next(root);
  if (first.every((value) => next(value).length === 0)) return first.find(matches);
  const pending = first.toReversed();
  const seen = new Set<Value>();
  for (let value = pending.pop(); value; value = pending.pop()) {
    if (seen.has(value)) continue;
    seen.add(value);
    if (matches(value)) return value;
    const inputs = next(value);
    for (let index = inputs.length - 1; index >= 0; index--) pending.push(inputs[index]!);
  }
  return undefined;
}

/** The columns of tables that a value is computed from. */
export function tableColumnsOf(root: Value): ColumnValue[] {
  const columns: ColumnValue[] = [];
  findInLineage(root, (value) => {
    if (value.kind === "column" && value.relation.read) columns.push(value);
    return false;
  });
  return columns;
}

/** The expression behind a column of a subquery, through any number of them. */
export function underlying(value: Value): Value {
  while (value.kind === "column" && value.column.outputs?.length === 1) value = value.column.outputs[0]!.value;
  return value;
}

/** Equal for two values that compute the same from columns of the same names, however they are spelled or aliased. */
export function signatureOf(value: Value): string {
  let signature = signatures.get(value);
  if (signature === undefined) {
    signature = describe(value);
    if (signature.length > MAX_SIGNATURE_LENGTH) signature = digest(signature);
    signatures.set(value, signature);
  }
  return signature;
}

function describe(value: Value): string {
  switch (value.kind) {
    case "column": {
      const { outputs, name } = value.column;
      return outputs ? outputs.map((output) => signatureOf(output.value)).join("|") : `\`${name}\``;
    }
    case "call": {
      const parameters = value.name === "CAST" ? printType(value.type) : value.parameters.map(signatureOf).join();
      const args = value.name === "CAST" ? value.args.slice(0, 1) : value.args;
      return `${value.name}<${parameters}>(${args.map(signatureOf).join()})`;
    }
    case "literal":
      if (value.value !== undefined) return printConstant(value.value);
      return value.node.kind === "literal" ? `'${value.node.text}'` : "parameter";
    case "local":
      return "local";
    case "subquery":
      return `(${value.query.branches.map(describeSelect).join("|")})`;
    case "unknown":
      return value.node.kind === "name" ? `\`${value.node.parts.at(-1)!.text}\`` : `?${nextUniqueSignature++}`;
  }
}

function describeSelect({ outputs, relations, filters }: ResolvedSelect): string {
  const tables = relations.map((relation) => relation.read?.reference.object);
  return [...outputs.map((output) => signatureOf(output.value)), ...tables, ...filters.map(signatureOf)].join();
}

function printConstant(constant: Constant): string {
  if (Array.isArray(constant)) return `[${constant.map(printConstant).join()}]`;
  return typeof constant === "string" ? `'${constant}'` : String(constant);
}

/** Keeps the signatures of aliases that double at each step short. */
export function digest(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x01000193;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high + text.charCodeAt(index), 0x5bd1e995) ^ (high >>> 15);
  }
  return `#${low >>> 0}-${high >>> 0}`;
}

/** The SELECTs from the outermost down to the one that names the leftmost table. */
export function leftmostPath(query: ResolvedQuery): ResolvedSelect[] {
  const path: ResolvedSelect[] = [];
  for (let select = query.branches[0]; select; select = select.relations[0]?.query?.branches[0]) path.push(select);
  return path;
}

export function leftmostRelation(query: ResolvedQuery): Relation | undefined {
  let relation = query.branches[0]?.relations[0];
  for (let inner; (inner = relation?.query?.branches[0]);) relation = inner.relations[0];
  return relation;
}

export function leftmostRead(query: ResolvedQuery): Read | undefined {
  return leftmostRelation(query)?.read;
}

/** The operands of a chain of ANDs. */
export function conjunctsOf(values: readonly Value[]): Value[] {
  const conjuncts = new Set<Value>();
  const seen = new Set<Value>();
  const add = (value: Value): void => {
    if (seen.has(value)) return;
    seen.add(value);
    if (value.kind === "call" && value.name === "and") value.args.forEach(add);
    else conjuncts.add(value);
  };
  values.forEach(add);
  return [...conjuncts];
}
