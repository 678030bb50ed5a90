import { by, flatMapAll, indexBy } from '../../base/collections.js';
import { ColumnIndex } from '../../model/graph/outline.js';
import type { DatasetState } from '../../model/graph/state.js';
import { datasetKeysOf } from '../lineage/neighbours.js';
import { type Asset, isA, type Reader } from '../reader/reader.js';

/** A column, or a dataset with all its columns. */
export interface ImpactStart {
  key: string;
  depth: number;
  /** Set if the start is an output of a changed job, and so is itself impacted. */
  job?: string;
}

async function startsFor(reader: Reader, asset: Asset): Promise<ImpactStart[]> {
  if (isA('job', asset)) {
    return (await datasetKeysOf(reader, asset, 'DOWNSTREAM')).map((key) => ({ key, depth: 1, job: asset.key }));
  }
  if (!isA('column', asset)) return [{ key: asset.key, depth: 0 }];
  // A change to a struct is one to its fields.
  const dataset = asset.container as DatasetState;
  const columns = (await reader.columnsOf({ ...asset, key: dataset.key })).map(({ state }) => state);
  const fields = new ColumnIndex({ key: dataset.key, columns }).fieldsOf(asset.state);
  return [asset, ...fields].map(({ key }) => ({ key, depth: 0 }));
}

/** Where a change to these assets begins, by key. */
export async function startsOf(reader: Reader, assets: readonly Asset[]): Promise<Map<string, ImpactStart>> {
  const starts = await flatMapAll(assets, (asset) => startsFor(reader, asset));
  return indexBy(starts.sort(by(({ depth }) => -depth)), ({ key }) => key);
}
