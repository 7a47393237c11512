import { memoize } from "../text/memoize";
import { isBlockDependent, volatilityOf } from "./functions";
import { printType } from "./type-printer";
import { isNullLiteralType, isOpenType, isText } from "./type-traits";
import { bareType, isNullable, type Constant, type DataType, type Operand } from "./types";
import { holdsValue } from "./values";

/** Larger constants decide no type, and `[a, a]` must not double for ever. */
const MOST_ITEMS = 1000;

/** Besides the random and the block-dependent ones, these give a column even for constant arguments. */
const NEVER_FOLDED =
  /^(materialize|identity|arrayJoin|ignore|nowInBlock(64)?|sleep(EachRow)?|throwIf|grouping|exists|transform|caseWithExpression|byteSize|sqidEncode|(left|right)Pad\w*)$/;
/** These give a constant even for a column. */
const ALWAYS_FOLDED =
  /^(toTypeName|toColumnTypeName|isNullable|defaultValueOfArgumentType|getSizeOfEnumType|timezoneOf)$/;

/** Tells, for a scalar function, whether ClickHouse folds a call of it to a constant. */
export const constantnessOf = memoize((name): ((args: readonly Operand[]) => boolean) => {
  if (ALWAYS_FOLDED.test(name)) return () => true;
  if (NEVER_FOLDED.test(name) || volatilityOf(name) === "random" || isBlockDependent(name)) return () => false;
  switch (name) {
    case "isNull":
    case "isNotNull":
      return (args) =>
        args.every(({ type, isConstant }) => isConstant || isNullLiteralType(type) || cannotBeNull(type));
    case "and":
    case "or":
      return (args) => allConstant(args) || args.some(({ value }) => truthOf(value) === (name === "or"));
    case "if":
      return (args) => {
        const truth = truthOf(args[0]?.value);
        return truth === undefined ? allConstant(args) : args[truth ? 1 : 2]?.isConstant === true;
      };
    case "concatWithSeparator":
      return (args) => args.every(({ type, isConstant }) => isConstant && isText(bareType(type)));
    default:
      return allConstant;
  }
});

/** Whether a call folds or not by what its operands do not show, such as the value of a constant condition. */
export function mayFold(name: string, args: readonly Operand[]): boolean {
  // An arrayJoin anywhere inside keeps these from folding.
  if (ALWAYS_FOLDED.test(name)) return !allConstant(args);
  if (name === "randConstant" || (args.length > 0 && isBlockDependent(name) && allConstant(args))) return true;
  if ((name !== "if" && name !== "and" && name !== "or") || constantnessOf(name)(args)) return false;
  const isUnread = ({ isConstant, value }: Operand): boolean => isConstant && value === undefined;
  if (name !== "if") return args.some(isUnread);
  return args.slice(0, 1).some(isUnread) && args.slice(1).some(({ isConstant }) => isConstant);
}

/** The value of a call over constants, for the few functions whose values later types and checks need. */
export function foldedValue(name: string, args: readonly Operand[], result: DataType): Constant | undefined {
  const value = args[0]?.value;
  switch (name) {
    case "array":
    case "tuple": {
      const items = args.map((argument) => argument.value);
      return items.every((item) => item !== undefined) && !isTooLarge(items) ? items : undefined;
    }
    case "negate":
      if (typeof value === "bigint") return holdsValue(result, -value) ? -value : undefined;
      return typeof value === "number" ? (result.kind === "float" ? -value : 0 - value) : undefined;
    case "toTypeName":
      return args[0] && printType(args[0].type);
    case "toNullable":
    case "toLowCardinality":
      return value;
    default:
      return /^(CAST|toString|toU?Int\d+)$/.test(name) && survives(value, result) ? value : undefined;
  }
}

function allConstant(args: readonly Operand[]): boolean {
  return args.every(({ isConstant }) => isConstant);
}

function cannotBeNull(type: DataType): boolean {
  return type.kind !== "unknown" && !isNullable(type) && !isOpenType(type);
}

function truthOf(value: Constant | undefined): boolean | undefined {
  return /^(number|bigint|boolean)$/.test(typeof value) ? Boolean(value) : undefined;
}

/** Whether a conversion leaves the value as it is. */
function survives(value: Constant | undefined, target: DataType): boolean {
  if (value === undefined) return false;
  const { kind } = bareType(target);
  const isAlike = typeof value === "string" ? kind === "string" : typeof value === "number" && kind === "integer";
  return (isAlike || value === null) && holdsValue(target, value) === true;
}

function isTooLarge(value: Constant): boolean {
  let remaining = MOST_ITEMS;
  const exceeds = (item: Constant): boolean => --remaining < 0 || (Array.isArray(item) && item.some(exceeds));
  return exceeds(value);
}
