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
  /** For a dataset, this includes the labels of all its columns. */
  held: Label[];
}

/** The label changes of one dataset and its columns, or of one job. */
export interface AssetChanges {
  own: LabelChange[];
  /** Each change lists its columns by the end of their keys, without the dataset's part. */
  columns: { flip: LabelChange; parts: string[] }[];
  /** Set if propagation has the current labels at hand, which saves the feed a read. */
  current: LabelledSubject | undefined;
}

const noChanges = (): AssetChanges => ({ own: [], columns: [], current: undefined });

/** The net change of labels in a step. A label that is removed and then added again does not count as changed. */
export class LabelDiff {
  readonly byAsset = new Map<string, AssetChanges>();
  /** Only a label that is in both of these sets can have been removed and added again, so others skip that check. */
  private readonly gained = new Set<Label>();
  private readonly lost = new Set<Label>();

  record(keys: readonly string[], flip: LabelChange): void {
    const { gained, lost } = this;
    const [same, opposite] = flip.added ? [gained, lost] : [lost, gained];
    same.add(flip.label);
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
    for (const [key, { own, columns, current }] of later.byAsset) {
      for (const flip of own) this.recordOwn(key, flip);
      for (const { flip, parts } of columns) {
        const keys = parts.map((part) => key + part);
        this.record(keys, flip);
      }
      const byAsset = this.byAsset.get(key);
      if (byAsset) byAsset.current = current;
    }
  }

  recordOwn(key: string, flip: LabelChange): void {
    const byAsset = getOrAdd(this.byAsset, key, noChanges);
    const undone = byAsset.own.findIndex(({ label }) => label === flip.label);
    if (undone < 0) byAsset.own.push(flip);
    else byAsset.own.splice(undone, 1);
    byAsset.current = undefined;
    this.dropIfEmpty(key, byAsset);
  }

  /** Cancels earlier opposite changes, and returns the columns that had none. */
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
