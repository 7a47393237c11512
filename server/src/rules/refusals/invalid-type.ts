import { callRefusal } from "../../dialect/arguments";
import { NULLABLE_TUPLE_SETTINGS } from "../../dialect/gated";
import { sumType } from "../../dialect/signatures/aggregate-results";
import { typeFromNode } from "../../dialect/type-names";
import {
  areEquivalent,
  canBeLowCardinality,
  canBeNullable,
  isFullyKnown,
  partsOf,
  storageType,
} from "../../dialect/type-traits";
import { bareType, type DataType, isNullable, type SimpleAggregateType, type StateType } from "../../dialect/types";
import { columnDefinitionsOf } from "../../syntax/nodes";
import { code } from "../../text/wording";
import { typeLabel } from "../feed-wording";
import { defineRule } from "../rule";
import { mayBeOn, onceAccepted, refusal } from "./refusal";

interface Fault {
  readonly reason: string;
  readonly help?: string;
  /** Any of these lifts the refusal. */
  readonly settings?: readonly string[];
}

export const invalidType = defineRule({
  name: "invalid-type",
  severity: "error",
  standsAlone: true,
  docs: {
    summary: "A column's type is put together from parts that do not fit.",
    why: `Nullable cannot hold an array, a map, a state or LowCardinality, and holds a tuple only with a setting. LowCardinality
cannot hold an array, an Enum, a Decimal or a DateTime64. A map's keys cannot be Nullable.

The types in an AggregateFunction are those of the function's arguments, so they must be ones that it takes. \`argMax\` has
two, and an -If function has its condition last.`,
    example: {
      setup: "CREATE TABLE visits (page String, at DateTime) ENGINE = MergeTree ORDER BY at;",
      wrong: "ALTER TABLE visits ADD COLUMN country Nullable(LowCardinality(String));",
      right: "ALTER TABLE visits ADD COLUMN country LowCardinality(Nullable(String));",
    },
    ignoreWhen: "For a Nullable tuple: the server's profile sets `enable_nullable_tuple_type`.",
  },
  *step(step, schema) {
    const { statement, group, changes } = step;
    if (statement.broken || statement.kind === "create-dictionary" || group.isDeployed || changes.length === 0) return;
    for (const { type: node, nullable } of columnDefinitionsOf(statement)) {
      if (!node?.args || node.templated) continue;
      const written = typeFromNode(node);
      const fault = faultIn(nullable && !isNullable(written) ? { kind: "nullable", inner: written } : written);
      if (!fault || (fault.settings && mayBeOn(fault.settings, [], step, schema))) continue;
      yield onceAccepted(refusal(node, fault.reason, fault.help), step, schema);
    }
  },
});

const soundTypes = new WeakSet<DataType>();

function faultIn(type: DataType): Fault | undefined {
  if (soundTypes.has(type)) return undefined;
  const fault = partsOf(type).map(faultIn).find(Boolean) ?? ownFault(type);
  if (!fault) soundTypes.add(type);
  return fault;
}

function ownFault(type: DataType): Fault | undefined {
  switch (type.kind) {
    case "nullable": {
      const inner = storageType(type.inner);
      const reason = `Nullable cannot hold ${typeLabel(type.inner)}`;
      if (inner.kind === "tuple")
        return {
          reason,
          help: "Make its elements Nullable.",
          settings: NULLABLE_TUPLE_SETTINGS,
        };
      if (inner.kind === "unknown" || canBeNullable(inner)) return undefined;
      return { reason, help: inner.kind === "low-cardinality" ? "Write `LowCardinality(Nullable(…))`." : undefined };
    }
    case "low-cardinality":
      return bareType(type).kind === "unknown" || canBeLowCardinality(type.inner)
        ? undefined
        : { reason: `LowCardinality cannot hold ${typeLabel(type.inner)}` };
    case "map":
      return isNullable(type.key) ? { reason: `A map's key cannot be ${typeLabel(type.key)}` } : undefined;
    case "state":
    case "simple-aggregate":
      return functionFault(type);
    default:
      return undefined;
  }
}

function functionFault(type: StateType | SimpleAggregateType): Fault | undefined {
  const types = partsOf(type);
  const name = code(type.function);
  const fault = callRefusal(
    type.function,
    types.map((each) => ({ type: each, varies: true })),
    type.parameters.length > 0,
  );
  if (fault?.kind === "type") {
    const given = typeLabel(types[fault.places[0]!]!);
    return {
      reason: fault.wanted
        ? `${name} takes ${fault.wanted} where it is given ${given}`
        : `${name} does not take ${given}`,
    };
  }
  if (fault?.kind === "parameters")
    return { reason: `${name} ${fault.areNeeded ? "lacks its" : "takes no"} parameters` };
  // A function of several arguments is no simple one, which has a finding of its own.
  if (fault?.kind === "count" && type.kind === "state") {
    const reason = `${name} takes ${types.length < fault.least ? "more" : "fewer"} arguments than the ${types.length} listed`;
    return { reason, help: "List the type of each argument, an -If function's condition included." };
  }
  const map = type.kind === "simple-aggregate" && type.function === "sumMap" ? storageType(type.inner) : undefined;
  if (map?.kind === "map" && map.key.kind === "low-cardinality")
    return { reason: `${name} gives keys without LowCardinality, and the column is not declared so` };
  const sum = map?.kind === "map" ? sumType(map.value) : undefined;
  if (map?.kind !== "map" || !sum || !isFullyKnown(sum) || areEquivalent(sum, map.value)) return undefined;
  return { reason: `${name} makes ${typeLabel(sum)} of ${typeLabel(map.value)}, and the column is not declared so` };
}
