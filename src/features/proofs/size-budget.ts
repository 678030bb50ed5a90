import { Refusal } from '../../base/errors.js';
import { HEAP_BYTES } from '../../base/heap.js';
import { LIMITS } from '../../base/limits.js';

/** The rough size of an asset, edge, label or change in a proof's JSON. */
const ITEM_BYTES = 200;
/** A proof is in memory several times over while it is built, signed and checked, beside the server's caches. */
const HEAP_PER_BYTE = 24;

/** Counts a proof's size as it grows, so that one that is too large is refused before it fills the heap. */
export class SizeBudget {
  private spent = 0;
  private readonly parts = new Map<string, number>();

  constructor(private readonly bytes: number = Math.min(LIMITS.proofBytes, HEAP_BYTES / HEAP_PER_BYTE)) {}

  get itemsLeft(): number {
    return Math.floor((this.bytes - this.spent) / ITEM_BYTES);
  }

  spendItems(count: number): void {
    this.spend(count * ITEM_BYTES);
  }

  /** Sets the size of a part that is built several times, so that it counts only once. */
  resize(part: string, items: number): void {
    this.spendItems(items - (this.parts.get(part) ?? 0));
    this.parts.set(part, items);
  }

  spend(bytes: number): void {
    this.spent += bytes;
    if (this.spent <= this.bytes) return;
    const orHeap = this.bytes < LIMITS.proofBytes ? ', or give the server a larger heap' : '';
    const problem = `The proof would be larger than ${Math.floor(this.bytes / 2 ** 20)} MB.`;
    const remedy = `Give it a depth, a shorter period or a narrower subject${orHeap}.`;
    throw Refusal.of('INVALID', ['depth'], `${problem} ${remedy}`);
  }
}
