import { by, groupBy } from '../../../src/base/collections.js';
import type { Slice } from './slices.js';

/**
 * Sorts each slice after those that create and then alter its tables, and otherwise in the files' order. If slices
 * depend on each other, the whole order is returned twice, so that each sees what the others defined.
 */
export function inOrder(slices: readonly Slice[]): Slice[] {
  const definitions = slices
    .flatMap((slice) => slice.defines.map((table) => ({ slice, table })))
    .sort(by(({ slice, table }) => Number(!slice.creates.includes(table))));
  const definers = groupBy(definitions, ({ table }) => table);
  const [started, done] = [new Set<Slice>(), new Set<Slice>()];
  let isCircular = false;

  function visit(slice: Slice): void {
    if (started.has(slice)) {
      isCircular ||= !done.has(slice);
      return;
    }
    started.add(slice);
    for (const table of [...slice.outputs, ...slice.reads]) {
      for (const definer of definers.get(table) ?? []) {
        if (definer.slice === slice) break;
        visit(definer.slice);
      }
    }
    done.add(slice);
  }

  for (const slice of slices) visit(slice);
  return isCircular ? [...done, ...done] : [...done];
}
