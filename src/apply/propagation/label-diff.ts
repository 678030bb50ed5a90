import { difference, getOrAdd, groupBy } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Named } from '../../model/feed/entries.js';
import { columnPartOf, datasetKeyOf, isColumnKey, isNamedColumnKey } from '../../model/graph/state.js';
import type { Label } from '../../model/labels/labels.js';

export interface LabelChange {
  label: Label;
  added: boolean;
  cause: Cause;
}

/** A dataset or job, and the labels that it has now. */
export interface LabelledSubject {
  subject: Named;
  labels: Label[];
  /** Those of all its columns, among others. */
  held: Label[];
}

/** Those of one dataset or job. */
export interface AssetChanges {
  own: LabelChange[];
  /** Each with the column parts of the keys that it befell. */
  columns: { flip: LabelChange; parts: string[] }[];
  /** Set if propagation has read it, and not changed it since. */
  holder: LabelledSubject | undefined;
}

const noChanges = (): AssetChanges => ({ own: [], columns: [], holder: undefined });

/** The net change of labels in a step: one that is taken and given back was never gone. */
export class LabelDiff {
  readonly byAsset = new Map<string, AssetChanges>();
  /** The labels that anything has gained, and lost. Only one that is in both can have been given back. */
  private readonly gained = new Set<Label>();
  private readonly lost = new Set<Label>();

  record(keys: readonly string[], flip: LabelChange): void {
    const { gained, lost } = this;
    const [alike, opposite] = flip.added ? [gained, lost] : [lost, gained];
    alike.add(flip.label);
    for (const key of keys) if (!isColumnKey(key)) this.recordOwn(key, flip);
    const columns = keys.filter(isNamedColumnKey);
    for (const key of opposite.has(flip.label) ? this.cancel(columns, flip) : columns) {
      const byAsset = getOrAdd(this.byAsset, datasetKeyOf(key), noChanges);
      const last = byAsset.columns.at(-1);
      if (last?.flip === flip) last.parts.push(columnPartOf(key));
      else byAsset.columns.push({ flip, parts: [columnPartOf(key)] });
    }
  }

  /** Adds the changes of a later round of the same step. */
  absorb(later: LabelDiff): void {
    for (const [key, { own, columns, holder }] of later.byAsset) {
      for (const flip of own) this.recordOwn(key, flip);
      for (const { flip, parts } of columns) {
        this.record(
          parts.map((part) => key + part),
          flip,
        );
      }
      const byAsset = this.byAsset.get(key);
      if (byAsset) byAsset.holder = holder;
    }
  }

  recordOwn(key: string, flip: LabelChange): void {
    const byAsset = getOrAdd(this.byAsset, key, noChanges);
    const undone = byAsset.own.findIndex(({ label }) => label === flip.label);
    if (undone < 0) byAsset.own.push(flip);
    else byAsset.own.splice(undone, 1);
    byAsset.holder = undefined;
    this.dropIfEmpty(key, byAsset);
  }

  /** Strikes out what a flip undoes, and returns the columns where it undoes nothing. */
  private cancel(columns: readonly string[], { label, added }: LabelChange): string[] {
    return [...groupBy(columns, datasetKeyOf)].flatMap(([key, some]) => {
      const byAsset = this.byAsset.get(key);
      if (!byAsset) return some;
      let left = some.map(columnPartOf);
      for (const earlier of byAsset.columns.filter(({ flip }) => flip.label === label && flip.added !== added)) {
        [earlier.parts, left] = [difference(earlier.parts, left), difference(left, earlier.parts)];
      }
      byAsset.columns = byAsset.columns.filter(({ parts }) => parts.length > 0);
      this.dropIfEmpty(key, byAsset);
      return left.map((part) => key + part);
    });
  }

  private dropIfEmpty(key: string, { own, columns }: AssetChanges): void {
    if (own.length + columns.length === 0) this.byAsset.delete(key);
  }
}
