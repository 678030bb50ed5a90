// A commit is computed in memory. A mutation that would fill the heap is refused, since it would end the server.

import type { Step } from '../apply/graph/step.js';
import { Refusal } from '../base/errors.js';
import { HEAP_BYTES } from '../base/heap.js';
import { LIMITS } from '../base/limits.js';
import { count } from '../base/text.js';
import type { Violation } from '../rules/findings/violation.js';
import { runRows } from '../store/neo4j/database.js';
import { statement } from '../store/neo4j/statements.js';

const COUNT_COLUMNS = statement<{ count: number }>('apply/graph/count-columns');

/** So few datasets cannot reach the limit, so their columns are not counted. */
const FEW_DATASETS = 20;

function checkHeap(amount: number, heapEach: number, excess: (most: string) => string): void {
  const most = Math.floor(HEAP_BYTES / heapEach);
  if (amount <= most) return;
  const remedy = 'Do it in parts, or give the server a larger heap.';
  throw Refusal.of('INVALID', [], `This would ${excess(most.toLocaleString('en'))}. ${remedy}`);
}

/** Refuses a command whose stale datasets have more columns than the heap can derive at once. */
export async function checkHeapToDerive({ cypher, stale }: Step): Promise<void> {
  if (stale.dataset.size <= FEW_DATASETS) return;
  const rows = await runRows(cypher, COUNT_COLUMNS, [...stale.dataset.keys()]);
  const columns = rows.reduce((sum, row) => sum + row.count, 0);
  checkHeap(
    columns,
    LIMITS.heapPerColumn,
    (most) => `change datasets that have ${count(columns, 'column')}, and the limit is ${most}`,
  );
}

/** Returns a check for one mutation, which adds up the batches of violations and refuses too many. */
export function findingsLimit(): (violations: readonly Violation[]) => void {
  let taken = 0;
  return (violations) => {
    taken += violations.length + violations.filter(({ evidence }) => evidence).length;
    checkHeap(
      taken,
      LIMITS.heapPerFinding,
      (most) => `open or revise more than ${most} findings, where one with a path counts twice`,
    );
  };
}
