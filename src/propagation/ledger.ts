import { getOrAdd } from '../common/collections.js';
import type { Named } from '../feed/entries.js';
import { columnPartOf, datasetKeyOf } from '../graph/state.js';
import type { Cause } from '../graph/step.js';
import type { Label } from '../labels/labels.js';
import type { Notes } from '../store/notes.js';
import type { Tallied } from './standing.js';

export interface Flip {
  added: boolean;
  cause: Cause;
}

/** For one dataset or job: by label, then by the column part of a key, which is empty for the holder itself. */
export type Flips = Map<Label, Map<string, Flip>>;

/** A dataset or job, and the labels that it has now. */
export interface Holder {
  subject: Named;
  labels: Label[];
}

/** The net change of labels in a step: one that is taken and given back was never gone. */
export class Ledger {
  readonly flips = new Map<string, Flips>();
  /** Those that propagation has read, and not changed since. */
  readonly holders = new Map<string, Holder>();

  constructor(readonly tallied: Notes<Tallied>) {}

  record(keys: readonly string[], label: Label, flip: Flip): void {
    for (const key of keys) this.recordAt(datasetKeyOf(key), columnPartOf(key), label, flip);
  }

  recordAt(holder: string, part: string, label: Label, flip: Flip): void {
    const flips = getOrAdd(this.flips, holder, (): Flips => new Map());
    const parts = getOrAdd(flips, label, () => new Map<string, Flip>());
    if (!parts.delete(part)) parts.set(part, flip);
    if (parts.size === 0) flips.delete(label);
    if (flips.size === 0) this.flips.delete(holder);
    if (part !== '') return;
    this.holders.delete(holder);
    this.tallied.forget(holder);
  }
}
