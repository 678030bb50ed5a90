import { memoised } from '../common/memo.js';
import type { Name } from '../facts/reports.js';
import type { SubjectKind } from '../identity/naming.js';
import { listOf, type NameSelector } from './format.js';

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

/** Without patterns, all fits. */
export function anyFits(patterns: string | readonly string[] | undefined, text: string): boolean {
  return patterns === undefined || listOf(patterns).some((pattern) => fits(pattern, text));
}

export function kindSelected({ job }: NameSelector = {}): SubjectKind {
  return job === undefined ? 'dataset' : 'job';
}

export function fitsNames(selector: NameSelector, kind: SubjectKind, names: readonly Name[]): boolean {
  if (selector[kind === 'job' ? 'dataset' : 'job'] !== undefined) return false;
  return names.some(({ namespace, name }) => anyFits(selector.namespace, namespace) && anyFits(selector[kind], name));
}
