// Makes blind jobs for hooks that cannot be rendered or followed, from each table they may read to each they may write.
import { groupBy, unique } from '../../../../src/base/collections.js';
import { count, listed } from '../../../../src/base/text.js';
import { copiesAmong } from '../../jobs/unfollowed.js';
import { isTable, tableName } from '../project.js';
import { mentions, wordsIn } from '../../../sql/syntax/mentions.js';
import { compactSql } from '../sql-text.js';
import type { Shared } from '../templates/context.js';
import type { Warehouse } from '../warehouse.js';
import { type HookJob, type RepairedHooks, statementsIn, tablesOfHooks } from './job.js';

const MOST_DOUBTED_TABLES = 200;

/**
 * The job for unrendered statements. A wholly unknown one may write the hook's own table, or any outside the project.
 */
export function ofUnrendered(
  { project, macros }: Shared,
  warehouse: Warehouse,
  hooks: RepairedHooks,
  warnings: string[],
): HookJob[] {
  const { node, path, templates, repaired } = hooks;
  const unresolved = Object.values(repaired).flatMap((part) => part.unresolved);
  if (unresolved.length === 0) return [];
  const lost = unresolved.filter(({ targets }) => !targets);
  const behind = lost.length > 0 ? templates.flatMap((template) => macros.sourcesBehind(template)) : [];
  const words = wordsIn([...unresolved.map(({ sql }) => sql), ...behind].join(' '));
  const named = warehouse.tables.filter((table) => mentions(words, table.split('.').slice(-2).join(' ')));
  const isOutside = (table: string): boolean => !project.tables.has(table) && table.startsWith(node.database ?? '');
  const targets = unique([
    ...unresolved.flatMap((statement) => statement.targets ?? []),
    ...(isTable(node) && lost.some(({ sql }) => !/^insert\b/i.test(sql)) ? [tableName(node)] : []),
    ...(lost.length > 0 ? [...named, ...warehouse.tables].filter(isOutside) : []),
  ]);
  const sources = [...tablesOfHooks(project, hooks), ...named];
  const doubted = targets.slice(0, MOST_DOUBTED_TABLES);
  const start = `a statement in ${path} could not be rendered`;
  if (sources.length === 0 || doubted.length === 0) {
    warnings.push(`${start}, and no known table fits it. Run \`headwater scan\` first, and use a key that can read`);
    return [];
  }
  const more = targets.length > doubted.length ? `. It may write ${targets.length - doubted.length} more` : '';
  warnings.push(`${start}, so tags are possible on ${count(doubted.length, 'table')} (${listed(doubted)})${more}`);
  return [
    { node, name: `${path}.unrendered`, inputs: warehouse.datasets(sources), outputs: warehouse.datasets(doubted) },
  ];
}

/** The blind jobs for calls that are given the names of several tables, and so may copy one into another. */
export function ofNamingCalls(warehouse: Warehouse, hooks: RepairedHooks): HookJob[] {
  const doubts = statementsIn(hooks)
    .map(compactSql)
    .filter((sql) => /^(?:call|exec|execute|select)\b/i.test(sql))
    .flatMap((sql) => copiesAmong(sql, warehouse.names));
  return [...groupBy(doubts, ({ output }) => output)].map(([output, own]) => ({
    node: hooks.node,
    name: `${output}:${hooks.path}.unfollowed`,
    inputs: warehouse.datasets(own.flatMap(({ inputs }) => inputs)),
    outputs: warehouse.datasets([output]),
  }));
}
