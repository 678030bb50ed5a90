import { memoised } from '../../base/memo.js';
import type { Name } from '../facts/reports.js';
import type { SubjectKind } from '../identity/naming.js';
import { isSeries, SHARD_DATE } from '../identity/parts.js';
import { addressOf } from '../identity/platforms.js';
import { unquoted } from '../schemas/spellings.js';
import { listOf } from './fields.js';
import type { NameSelector } from './format.js';

const partsOf = memoised((pattern) => {
  const [first = '', ...parts] = pattern.toLowerCase().split('*');
  return { first, parts: parts.slice(0, -1), last: parts.at(-1) };
});

/** `*` stands for any text, and letter case does not count. It never backtracks, so no pattern is slow. */
export function fits(pattern: string, text: string): boolean {
  const { first, parts, last } = partsOf(pattern);
  const whole = text.toLowerCase();
  if (last === undefined) return whole === first;
  if (!whole.startsWith(first) || !whole.endsWith(last)) return false;
  let reached = first.length;
  for (const part of parts) {
    const found = whole.indexOf(part, reached);
    if (found < 0) return false;
    reached = found + part.length;
  }
  return reached <= whole.length - last.length;
}

/** True if any pattern fits the text, or if no patterns are given. */
export function anyFits(patterns: string | readonly string[] | undefined, text: string): boolean {
  return patterns === undefined || listOf(patterns).some((pattern) => fits(pattern, text));
}

export function fitsColumn({ column: patterns }: NameSelector, column: string): boolean {
  return anyFits(patterns, column) || anyFits(listOf(patterns).map(unquoted), column);
}

export function kindSelected({ job }: NameSelector = {}): SubjectKind {
  return job === undefined ? 'dataset' : 'job';
}

function fitsAddress(patterns: NameSelector['namespace'], namespace: string): boolean {
  const address = addressOf(namespace);
  return listOf(patterns).some((one) => fits(one.includes('*') ? one : addressOf(one), address));
}

/** Turns a pattern for some partitions or shards into one for their series. */
function forSeries(pattern: string): string {
  return pattern
    .replace(/=[^/]+/g, '=*')
    .replace(/(?<=[/$])(?:19|20)\d\d[\d/-]*/, '*')
    .replace(/(?<!\d)(?:19|20)\d{2,6}(?=\*?$)/, SHARD_DATE);
}

/** A pattern for some of a table's partitions selects the table, but as an exception it must not spare the others. */
export function fitsNames(
  selector: NameSelector,
  kind: SubjectKind,
  names: readonly Name[],
  isException: boolean = false,
): boolean {
  if (selector[kind === 'job' ? 'dataset' : 'job'] !== undefined) return false;
  return names.some((one) => {
    const { namespace, name } = one;
    if (kind === 'job') return anyFits(selector.namespace, namespace) && anyFits(selector.job, name);
    if (!anyFits(selector.namespace, namespace) && !fitsAddress(selector.namespace, namespace)) return false;
    return (
      anyFits(selector.dataset, name) ||
      (!isException && isSeries(one) && anyFits(listOf(selector.dataset).map(forSeries), name))
    );
  });
}
