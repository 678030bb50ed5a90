import { keyOf } from '../../base/digest.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { SchemaChangeKind } from '../generated.js';
import { jobOf, snapshotOf } from '../graph/sources.js';
import type { SchemaSource } from '../graph/state.js';

export type DriftKind = SchemaChangeKind;

/** Columns are given by the part of their key that follows the dataset's. */
export interface Drift {
  /** The key stays the same through a merge of datasets, so that the feed reports the change only once. */
  key: string;
  kind: DriftKind;
  at: Micros;
  source: SchemaSource;
  breaking: boolean;
  column?: string;
  before?: string;
  after?: string;
  /** The new column of the likely rename that this is part of. */
  renamed?: string;
}

export function sourceOf(source: string, sighting: boolean = false): SchemaSource {
  const [snapshot, job] = [snapshotOf(source), jobOf(source)];
  if (job !== undefined) return { kind: sighting ? 'SIGHTING' : 'WRITE', job };
  return snapshot === undefined ? { kind: 'DATASET_EVENT' } : { kind: 'SNAPSHOT', snapshot };
}

export type DriftDetail = Omit<Drift, 'key' | 'at' | 'source'>;

/** `origin` tells apart the datasets of one fact. */
export function driftOf(origin: string, stamp: Stamp, source: SchemaSource, detail: DriftDetail): Drift {
  return { key: keyOf(origin, stamp, detail.kind, detail.column), at: timeOf(stamp), source, ...detail };
}

/** The key already stands for the time, the source, the kind and the column. */
export function isSameDrift(a: Drift, b: Drift | undefined): boolean {
  if (a.key !== b?.key) return false;
  return a.breaking === b.breaking && a.before === b.before && a.after === b.after && a.renamed === b.renamed;
}
