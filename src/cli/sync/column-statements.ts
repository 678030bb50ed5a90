// Plans for the warehouses in which one statement sets a tag or a mask on one column.
import { groupBy } from '../../base/collections.js';
import { noSteps, type Plan } from './plan.js';
import type { SyncRule, SyncRules } from './rules.js';
import type { TaggedColumn, TaggedTable } from './tables.js';

/** How a warehouse spells the statements. Each ending follows `alter`. */
export interface ColumnSyntax {
  alter(table: TaggedTable, column: string): string;
  tag?: { set(name: string, value: string): string; unset(name: string): string };
  mask: { set(name: string): string; unset: string };
  /** A mask cannot be set on a view, whose readers get the masks of its tables. */
  masksViews: boolean;
}

/** Of rules that compete for one place on a column, the first that applies wins. With none, an earlier one is lifted. */
function endingFor(
  column: TaggedColumn,
  rules: readonly SyncRule[],
  set: (rule: SyncRule) => string,
  unset: string,
): { text: string; lifts: boolean }[] {
  const rule = rules.find(({ tag }) => column.tags.has(tag));
  if (rule) return [{ text: set(rule), lifts: false }];
  return rules.some(({ tag }) => column.former.has(tag)) ? [{ text: unset, lifts: true }] : [];
}

export function columnPlan(syntax: ColumnSyntax, { rules }: SyncRules, tables: readonly TaggedTable[]): Plan {
  const plan: Plan = { restrict: noSteps(), lift: noSteps(), problems: [] };
  const byTag = [
    ...groupBy(
      rules.filter(({ as }) => as),
      ({ as }) => as?.toUpperCase(),
    ).values(),
  ];
  const masking = rules.filter(({ maskWith }) => maskWith);
  for (const table of tables) {
    const takesMasks = syntax.masksViews || table.kind !== 'VIEW';
    for (const column of [...table.columns.values()].filter(({ removed }) => !removed)) {
      const { tag, mask } = syntax;
      const endings = [
        ...byTag.flatMap((alike) => {
          const { as: name = '' } = alike[0];
          return tag ? endingFor(column, alike, (rule) => tag.set(name, rule.value ?? rule.tag), tag.unset(name)) : [];
        }),
        ...endingFor(column, takesMasks ? masking : [], ({ maskWith = '' }) => mask.set(maskWith), mask.unset),
      ];
      for (const { text, lifts } of endings) {
        (lifts ? plan.lift : plan.restrict).lines.push(`${syntax.alter(table, column.name)} ${text};`);
      }
      for (const lifts of new Set(endings.map((ending) => ending.lifts))) {
        (lifts ? plan.lift : plan.restrict).columns += 1;
      }
      if (!takesMasks && masking.some((rule) => column.declared.has(rule.tag) || table.whole.includes(rule.tag))) {
        plan.problems.push(
          `${table.name}.${column.name} is in a view, which takes no mask. Tag the column that it is made from.`,
        );
      }
    }
  }
  return plan;
}

/** For engines in which a backslash escapes, in strings as in quoted names. */
export function escaped(text: string, quote: string): string {
  return (
    quote +
    text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n').replaceAll('\r', '\\r') +
    quote
  );
}
