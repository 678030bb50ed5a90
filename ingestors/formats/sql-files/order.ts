import { by, groupBy } from '../../../src/base/collections.js';
import type { Part } from './parts.js';

/**
 * Each part after those that define its tables: first what creates one, then what alters it, in the files' order.
 * Where parts need each other the whole order comes twice, so that each sees what the others defined.
 */
export function inOrder(parts: readonly Part[]): Part[] {
  const definitions = parts
    .flatMap((part) => part.defines.map((table) => ({ part, table })))
    .sort(by(({ part, table }) => Number(!part.creates.includes(table))));
  const definers = groupBy(definitions, ({ table }) => table);
  const [started, done] = [new Set<Part>(), new Set<Part>()];
  let isCircular = false;

  function visit(part: Part): void {
    if (started.has(part)) {
      isCircular ||= !done.has(part);
      return;
    }
    started.add(part);
    for (const table of [...part.outputs, ...part.reads]) {
      for (const definer of definers.get(table) ?? []) {
        if (definer.part === part) break;
        visit(definer.part);
      }
    }
    done.add(part);
  }

  for (const part of parts) visit(part);
  return isCircular ? [...done, ...done] : [...done];
}
