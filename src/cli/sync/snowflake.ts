import { groupBy } from '../../base/collections.js';
import { noSteps, type Plan } from './plan.js';
import type { SyncRules } from './rules.js';
import type { TaggedTable } from './tables.js';

/** Snowflake keeps a plain name in capitals, and producers send it in either case. Quotes also guard reserved words. */
function identifier(name: string): string {
  const isPlain = /^(?:[a-z_][a-z\d_$]*|[A-Z_][A-Z\d_$]*)$/.test(name);
  return `"${(isPlain ? name.toUpperCase() : name).replaceAll('"', '""')}"`;
}

function literal(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
}

/** A column has one value under each Snowflake tag, so of rules that share one, the first that applies gives it. */
export function snowflakePlan({ rules }: SyncRules, tables: readonly TaggedTable[]): Plan {
  const plan: Plan = { restrict: noSteps(), lift: noSteps(), problems: [] };
  for (const { name, isView, columns } of tables) {
    for (const column of [...columns.values()].filter(({ removed }) => !removed)) {
      const alter = `ALTER ${isView ? 'VIEW' : 'TABLE'} ${name.split('.').map(identifier).join('.')} MODIFY COLUMN ${identifier(column.name)}`;
      for (const [target, alike] of groupBy(rules, ({ as }) => as?.toUpperCase())) {
        const rule = alike.find(({ tag }) => column.tags.has(tag));
        if (!rule && !alike.some(({ tag }) => column.former.has(tag))) continue;
        const steps = rule ? plan.restrict : plan.lift;
        steps.lines.push(
          rule ? `${alter} SET TAG ${target} = ${literal(rule.value ?? rule.tag)};` : `${alter} UNSET TAG ${target};`,
        );
        steps.columns += 1;
      }
    }
  }
  return plan;
}
