import { expect, test } from "vitest";
import { inferCall } from "../../server/src/dialect/infer";
import { FLOAT64, STRING, UINT8 } from "../../server/src/dialect/type-builders";
import { printType, typeFromText } from "../../server/src/dialect/type-names";
import type { Constant, DataType } from "../../server/src/dialect/types";

const constant = (type: DataType, value: Constant) => ({ type, isConstant: true, value });
const column = (type: DataType) => ({ type, isConstant: false });

test("types that are spelled with the same words in the same order stay apart", () => {
  const types = [
    "Tuple(Tuple(UInt8), String)",
    "Tuple(Tuple(UInt8, String))",
    "AggregateFunction(uniqUpTo(1), UInt8)",
    "AggregateFunction(uniqUpTo('1'), UInt8)",
    "DateTime64(3, 'America/Toronto')",
    "DateTime64(3, 'America/Tortola')",
  ];
  expect(types.map((text) => printType(typeFromText(text)))).toEqual(types);
});

test("calls that differ only in a constant, or in what is a parameter, stay apart", () => {
  const typeOf = (
    name: string,
    parameters: ReturnType<typeof constant>[] | undefined,
    ...args: ReturnType<typeof column>[]
  ) => printType(inferCall({ name, parameters, args }).type);
  expect([2, 3].map((length) => typeOf("toFixedString", undefined, column(STRING), constant(UINT8, length)))).toEqual([
    "FixedString(2)",
    "FixedString(3)",
  ]);
  expect([0, -0].map((level) => typeOf("quantileState", [constant(FLOAT64, level)], column(UINT8)))).toEqual([
    "AggregateFunction(quantile(0.), UInt8)",
    "AggregateFunction(quantile(-0.), UInt8)",
  ]);
  expect(typeOf("uniqUpToState", [constant(UINT8, 3)], column(UINT8))).toBe("AggregateFunction(uniqUpTo(3), UInt8)");
  expect(typeOf("uniqUpToState", undefined, constant(UINT8, 3), column(UINT8))).toBe(
    "AggregateFunction(uniqUpTo, UInt8, UInt8)",
  );
});
