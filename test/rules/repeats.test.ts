import { expect, test } from "vitest";
import { parseAggregateName } from "../../server/src/dialect/aggregates";
import { isHarmedByRepeats } from "../../server/src/rules/repeats";
import { withEngine } from "../support/engine";

const CALLS = `count() sum(x) sumMap([x],[x]) avg(x) median(x) quantilesTDigest(0.5)(x) stddevPop(x) varSamp(x)
  covarPop(x,x) corr(x,x*x) skewPop(x) kurtPop(x) topK(1)(x) approx_top_k(1)(x) anyHeavy(x) histogram(2)(x) entropy(x)
  groupConcat(x) groupBitXor(x) groupBitmapXor(bitmapBuild([x])) groupArray(x) groupArrayArray([x])
  countDistinct(x) sumDistinct(x) avgDistinct(x) min(x) max(x) any(x) argMax(x,x) uniq(x) uniqExact(x) maxMap([x],[x])
  groupUniqArray(x) groupBitOr(x) groupBitmap(x) groupArrayIntersect([x]) groupArrayInsertAt(x,x) singleValueOrNull(x)`;

test("an aggregate is held to count repeats if a repeated row changes it on ClickHouse", () => {
  withEngine((query) => {
    for (const call of CALLS.split(/\s+/)) {
      const over = (rows: string): string => query(`SELECT ${call} FROM (SELECT arrayJoin([${rows}]) AS x)`);
      const isChanged = over("1, 2, 9") !== over("1, 2, 9, 2") || over("1, 2, 9") !== over("1, 2, 9, 1, 1, 1");
      expect(isHarmedByRepeats(parseAggregateName(call.split("(")[0]!)), call).toBe(isChanged);
    }
  });
});
