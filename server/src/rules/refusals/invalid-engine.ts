import { kindOf } from "../../dialect/argument-kinds";
import { mergeTreeNameOf } from "../../dialect/engines";
import { storageType, withoutLowCardinality } from "../../dialect/type-traits";
import type { DataType } from "../../dialect/types";
import type { Schema } from "../../graph/analyze";
import type { Step } from "../../replay/steps";
import { named } from "../../schema/names";
import { type Column, holdsNoValues, type Table } from "../../schema/objects";
import { textAt } from "../../sql/edits";
import { nameOrString, tupleItems } from "../../syntax/nodes";
import type { Expr } from "../../syntax/query-tree";
import { code } from "../../text/wording";
import { typeLabel } from "../feed-wording";
import { defineRule, type Finding } from "../rule";
import { onceAccepted, refusal, unlessAllowed } from "./refusal";

interface Role {
  readonly name: string;
  /** With the words for it. */
  readonly type?: { readonly wanted: string; fits(type: DataType): boolean };
}

const byte = (signed: boolean) => (type: DataType) =>
  (type.kind === "integer" && type.bits === 8 && type.signed === signed) || (type.kind === "bool" && !signed);
const VERSION: Role = {
  name: "version",
  type: {
    wanted: "an integer or a time",
    fits: (type) =>
      /^(bool|integer|float|date|date-time|interval)$/.test(type.kind) ||
      (type.kind === "other" && !kindOf(type) && type.name.startsWith("Time")),
  },
};
const SIGN: Role = { name: "sign", type: { wanted: "`Int8`", fits: byte(true) } };
const DELETED: Role = { name: "mark of deletion", type: { wanted: "`UInt8`", fits: byte(false) } };
const LIST: Role = { name: "list of columns" };

/** What each engine's arguments are, and how many it needs. */
const ENGINES: Readonly<Record<string, { readonly roles: readonly Role[]; readonly least: number }>> = {
  MergeTree: { roles: [], least: 0 },
  AggregatingMergeTree: { roles: [], least: 0 },
  ReplacingMergeTree: { roles: [VERSION, DELETED], least: 0 },
  CollapsingMergeTree: { roles: [SIGN], least: 1 },
  VersionedCollapsingMergeTree: { roles: [SIGN, VERSION], least: 2 },
  SummingMergeTree: { roles: [LIST], least: 0 },
  CoalescingMergeTree: { roles: [LIST], least: 0 },
};

export const invalidEngine = defineRule({
  name: "invalid-engine",
  severity: "error",
  standsAlone: true,
  docs: {
    summary: "A table's engine does not take the arguments or the clauses that it is given.",
    why: `The arguments of a MergeTree engine name stored columns of its own table. For a view with its own engine, those are
the outputs of its SELECT.

| engine | arguments |
| --- | --- |
| MergeTree, AggregatingMergeTree | None. |
| ReplacingMergeTree | Optionally a version, which is an integer or a time and not Nullable, and then a \`UInt8\` that marks deletion. |
| CollapsingMergeTree | A sign of type \`Int8\`. VersionedCollapsingMergeTree also needs a version. |
| SummingMergeTree, CoalescingMergeTree | Optionally one column, or one list in parentheses, outside the keys. |

Memory, Null, Log, Join and Set tables have no keys and no TTL.`,
    example: {
      setup:
        "CREATE TABLE edits (page UInt32, title String, saved Nullable(DateTime)) ENGINE = MergeTree ORDER BY page;",
      wrong: `CREATE MATERIALIZED VIEW titles ENGINE = ReplacingMergeTree(version) ORDER BY page AS
SELECT page, title, saved AS version FROM edits;`,
      right: `CREATE MATERIALIZED VIEW titles ENGINE = ReplacingMergeTree(version) ORDER BY page AS
SELECT page, title, ifNull(saved, toDateTime(0)) AS version FROM edits;`,
    },
    ignoreWhen: "Never: the statement does not run.",
  },
  *declaration({ step, table, storage, keys, ttl }, schema) {
    const written = storage?.engine;
    if (!written || written.name.templated) return;
    const { name, args, family } = table.engine;
    if (/^(Memory|Null|(Tiny|Stripe)?Log|Join|Set)$/.test(name)) {
      const clause = keys.find((key) => key.name !== "PRIMARY KEY")?.clause ?? ttl;
      if (clause)
        yield refusal(
          clause,
          `A ${name} table has no ${clause === ttl ? "TTL" : "keys"}`,
          "Remove the clause, or use a MergeTree engine.",
        );
    }
    const engine = family === "unknown" ? undefined : ENGINES[mergeTreeNameOf(name)?.base ?? ""];
    // With no key clause, the arguments may be the old syntax's.
    if (!engine || keys.length === 0) return;
    const other = args.flatMap(tupleItems).find((item) => !isPlainName(item));
    if (other) {
      // A replicated engine's may be part of its path.
      if (name in ENGINES && engine.roles.length > 0 && isArrayOrLiteral(other))
        yield onceAccepted(
          refusal(
            other,
            `${name} takes the names of columns, and ${code(textAt(step.file, other))} is none`,
            "Write a name without quotes, and a list in round brackets.",
          ),
          step,
          schema,
        );
      return;
    }
    const { roles, least } = engine;
    if (args.length > roles.length) {
      const most =
        roles.length === 0 ? "no arguments" : `at most ${roles.length} argument${roles.length > 1 ? "s" : ""}`;
      return yield refusal(
        args[roles.length]!,
        `${name} takes ${most}`,
        roles[0] === LIST ? "Put the columns in a second pair of brackets." : undefined,
      );
    }
    if (args.length < least) return yield refusal(written, `${name} lacks its ${roles[args.length]!.name} column`);
    if (args.length === 0) return;
    const names = args.flatMap(tupleItems);
    const repeated = names.find((each, place) =>
      names.slice(0, place).some((it) => nameOrString(it) === nameOrString(each)),
    );
    if (repeated)
      return yield onceAccepted(
        refusal(repeated, `${name} is given ${code(nameOrString(repeated)!)} twice`),
        step,
        schema,
      );
    for (const [place, arg] of args.entries()) {
      const role = roles[place]!;
      if (role !== LIST && arg.kind !== "name")
        yield refusal(arg, `The ${role.name} is one column, and ${code(textAt(step.file, arg))} is a list`);
      else for (const item of tupleItems(arg)) yield* ofColumn(item, role, table, step, schema);
    }
  },
});

function isPlainName(expr: Expr): boolean {
  return expr.kind === "name" && expr.parts.every(({ templated }) => !templated);
}

function isArrayOrLiteral(expr: Expr): boolean {
  return expr.kind === "literal" ? !expr.templated : expr.kind === "call" && expr.name === "array";
}

function* ofColumn(at: Expr, role: Role, table: Table, step: Step, schema: Schema): Iterable<Finding> {
  const name = nameOrString(at)!;
  const { byName, open } = table.columns;
  const column = byName.get(name);
  if (!column || !isStored(column)) {
    const isNested = role === LIST && [...byName.keys()].some((each) => each.startsWith(`${name}.`));
    if (!open && !isNested)
      yield refusal(
        at,
        `${named(table)} ${column ? "does not store" : "has no column"} ${code(name)} for its engine's ${role.name}`,
      );
  } else if (role.type) {
    const type = storageType(role === VERSION ? withoutLowCardinality(column.type) : column.type);
    if (type.kind !== "unknown" && !role.type.fits(type))
      yield refusal(at, `${code(name)} is ${typeLabel(column.type)}, and a ${role.name} must be ${role.type.wanted}`);
  } else if (table.sortingKey?.mentioned.has(name) || table.partitionKey.mentioned.has(name)) {
    const finding = refusal(
      at,
      `${code(name)} is both in a key of ${named(table)} and in its engine's list`,
      "Take it out of one of them.",
    );
    yield* unlessAllowed(
      finding,
      "allow_summing_columns_in_partition_or_order_key",
      [...table.settings.values()],
      step,
      schema,
    );
  }
}

function isStored(column: Column): boolean {
  return !holdsNoValues(column);
}
