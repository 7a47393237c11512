import { isNumber } from "../../dialect/type-traits";
import { bareType } from "../../dialect/types";
import { leavesBehind, viewsOnTheWay, whyCannotGrow } from "../../generate/carry/carry";
import type { Schema } from "../../graph/analyze";
import type { ViewModel } from "../../graph/model";
import { named } from "../../schema/names";
import type { SchemaObject } from "../../schema/objects";
import { code } from "../../text/wording";
import { writeCarry } from "./objects";
import type { Offer } from "./offer";
import type { Placement } from "./placement";

/** Through every view, and where a table feeds several targets, into each of them alone. */
export function carryOffers(table: SchemaObject, column: string, schema: Schema, placement: Placement): Offer[] {
  const where = placement.hasMigrations(schema) ? ", in a new migration" : "";
  const isNumeric = isNumber(bareType(table.columns.byName.get(column)!.type));
  const offersOf = (way: string, into: SchemaObject | undefined, isCure: boolean): Offer[] => {
    const views = viewsOnTheWay(table, schema, into);
    if (!views.some((view) => leavesBehind(view, column))) return [];
    const offer = (manner: string, as: "key" | "sum"): Offer => ({
      title: `Carry ${code(column)} ${way}${manner}${where}`,
      cures: isCure ? ["column-not-propagated"] : [],
      obstacle: views.map(whyCannotGrow).find(Boolean),
      write: () => writeCarry(table, schema, placement, { column, as, into }),
    });
    return isNumeric && views.some(groups)
      ? [offer(" as a key", "key"), offer(" as a sum", "sum")]
      : [offer("", "key")];
  };
  const everywhere = offersOf("through every view", undefined, true);
  const first = schema.flow.routeOf(table).flatMap((each) => schema.flow.triggeredBy(each));
  const targets = new Set(first.flatMap(({ target }) => target ?? []));
  if (targets.size < 2) return everywhere;
  const isBlocked = everywhere.some(({ obstacle }) => obstacle);
  const single = [...targets].flatMap((target) => offersOf(`into ${named(target)}`, target, isBlocked));
  return [...everywhere, ...single.filter(({ obstacle }) => !obstacle)];
}

function groups({ resolution }: ViewModel): boolean {
  return resolution.selects.some(({ aggregates }) => aggregates);
}
