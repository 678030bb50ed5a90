import { getOrAdd } from '../common/collections.js';
import type { Cause } from '../graph/step.js';
import type { Label } from '../labels/labels.js';

export interface Flip {
  added: boolean;
  cause: Cause;
}

/** The net change of labels in a step: one that is taken and given back was never gone. */
export class Ledger {
  readonly flips = new Map<string, Map<Label, Flip>>();

  record(keys: readonly string[], label: Label, flip: Flip): void {
    for (const key of keys) {
      const flips = getOrAdd(this.flips, key, () => new Map<Label, Flip>());
      if (!flips.delete(label)) flips.set(label, flip);
      else if (flips.size === 0) this.flips.delete(key);
    }
  }
}
