import { difference, getOrAdd, groupBy } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Named } from '../../model/feed/entries.js';
import { columnPartOf, datasetKeyOf, isColumnKey, isNamedColumnKey } from '../../model/graph/state.js';
import type { Label } from '../../model/labels/labels.js';

export interface Flip {
  label: Label;
  added: boolean;
  cause: Cause;
}

/** A dataset or job, and the labels that it has now. */
export interface Holder {
  subject: Named;
  labels: Label[];
  /** Those of all its columns, among others. */
  held: Label[];
}

/** Those of one dataset or job. */
export interface Flips {
  own: Flip[];
  /** Each with the column parts of the keys that it befell. */
  columns: { flip: Flip; parts: string[] }[];
  /** Set if propagation has read it, and not changed it since. */
  holder: Holder | undefined;
}

const noFlips = (): Flips => ({ own: [], columns: [], holder: undefined });

/** The net change of labels in a step: one that is taken and given back was never gone. */
export class Ledger {
  readonly flips = new Map<string, Flips>();
  /** The labels that anything has gained, and lost. Only one that is in both can have been given back. */
  private readonly gained = new Set<Label>();
  private readonly lost = new Set<Label>();

  record(keys: readonly string[], flip: Flip): void {
    const { gained, lost } = this;
    const [alike, opposite] = flip.added ? [gained, lost] : [lost, gained];
    alike.add(flip.label);
    for (const key of keys) if (!isColumnKey(key)) this.recordOwn(key, flip);
    const columns = keys.filter(isNamedColumnKey);
    for (const key of opposite.has(flip.label) ? this.cancel(columns, flip) : columns) {
      const flips = getOrAdd(this.flips, datasetKeyOf(key), noFlips);
      const last = flips.columns.at(-1);
      if (last?.flip === flip) last.parts.push(columnPartOf(key));
      else flips.columns.push({ flip, parts: [columnPartOf(key)] });
    }
  }

  /** Adds the changes of a later round of the same step. */
  absorb(later: Ledger): void {
    for (const [key, { own, columns, holder }] of later.flips) {
      for (const flip of own) this.recordOwn(key, flip);
      for (const { flip, parts } of columns) {
        this.record(
          parts.map((part) => key + part),
          flip,
        );
      }
      const flips = this.flips.get(key);
      if (flips) flips.holder = holder;
    }
  }

  recordOwn(key: string, flip: Flip): void {
    const flips = getOrAdd(this.flips, key, noFlips);
    const undone = flips.own.findIndex(({ label }) => label === flip.label);
    if (undone < 0) flips.own.push(flip);
    else flips.own.splice(undone, 1);
    flips.holder = undefined;
    this.dropIfEmpty(key, flips);
  }

  /** Strikes out what a flip undoes, and returns the columns where it undoes nothing. */
  private cancel(columns: readonly string[], { label, added }: Flip): string[] {
    return [...groupBy(columns, datasetKeyOf)].flatMap(([key, some]) => {
      const flips = this.flips.get(key);
      if (!flips) return some;
      let left = some.map(columnPartOf);
      for (const earlier of flips.columns.filter(({ flip }) => flip.label === label && flip.added !== added)) {
        [earlier.parts, left] = [difference(earlier.parts, left), difference(left, earlier.parts)];
      }
      flips.columns = flips.columns.filter(({ parts }) => parts.length > 0);
      this.dropIfEmpty(key, flips);
      return left.map((part) => key + part);
    });
  }

  private dropIfEmpty(key: string, { own, columns }: Flips): void {
    if (own.length + columns.length === 0) this.flips.delete(key);
  }
}
