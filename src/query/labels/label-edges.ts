// The edges that a possible tag can cross: lineage edges, and the edges within one dataset.
import { anyColumnKey, datasetKeyOf, isAnyColumnKey, isColumnKey } from '../../model/graph/state.js';
import { edgesOn, type ReadEdge, type Side } from '../reader/edges.js';
import type { Moment } from '../reader/moment.js';
import type { Reader } from '../reader/reader.js';
import { WITHIN_DATASET } from './definitions.js';

/** HAS leads from a dataset to each column. AMONG leads from the dataset and each column to its `anyColumnKey`. */
export type LabelEdge = ReadEdge | { type: 'HAS' | 'AMONG'; from: string; to: string; carries: number };

export function isLineageEdge(edge: LabelEdge): edge is ReadEdge {
  return edge.type !== 'HAS' && edge.type !== 'AMONG';
}

async function edgesWithinDataset(reader: Reader, key: string, side: Side, moment: Moment): Promise<LabelEdge[]> {
  const dataset = datasetKeyOf(key);
  const carries = WITHIN_DATASET;
  const has = (to: string): LabelEdge => ({ type: 'HAS', from: dataset, to, carries });
  const among = (from: string): LabelEdge => ({ type: 'AMONG', from, to: anyColumnKey(dataset), carries });
  const columns = async (): Promise<string[]> =>
    (await reader.columnsOf(await reader.get(dataset, moment))).map((column) => column.key);
  if (isAnyColumnKey(key)) return side === 'UPSTREAM' ? [dataset, ...(await columns())].map(among) : [];
  if (isColumnKey(key)) return [side === 'UPSTREAM' ? has(key) : among(key)];
  return side === 'UPSTREAM' ? [] : [among(key), ...(await columns()).map(has)];
}

/** Returns a function that gives the edges on one side of a dataset, a column or an `anyColumnKey`. */
export function labelEdgesOn(reader: Reader, side: Side, moment: Moment): (key: string) => Promise<LabelEdge[]> {
  const edgesOf = edgesOn(reader, { side, types: ['FEEDS', 'RETAINS', 'MAY_FEED'], moment });
  return async (key) => (await Promise.all([edgesOf(key), edgesWithinDataset(reader, key, side, moment)])).flat();
}
