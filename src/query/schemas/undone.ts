import { isLive, PRESENT, valueAt } from '../../base/time.js';
import type { ColumnState } from '../../model/graph/state.js';
import { isWidening, typesDiffer } from '../../model/schemas/types.js';
import { NOW } from '../reader/moment.js';
import type { Reader } from '../reader/reader.js';
import type { SchemaChange } from './read.js';

/** True if the schema is again as it was before a breaking change. */
export async function isUndone(reader: Reader, change: SchemaChange): Promise<boolean> {
  const { kind, at, dataset, column = '', renamed } = change;
  const asset = await reader.find(dataset + column, NOW);
  if (!asset) return true;
  const { state } = asset;
  if (state.kind !== 'column' || kind === 'COLUMN_REMOVED') return isLive(state.life, PRESENT);
  if (kind === 'RENAME_SUSPECTED') {
    const successor = (await reader.find<ColumnState>(dataset + (renamed ?? ''), NOW))?.state;
    return !successor || !isLive(successor.life, PRESENT) || successor.rename?.statuses.at(-1)?.value === 'REJECTED';
  }
  const [was, is] = [valueAt(state.shapes, at - 1), valueAt(state.shapes, PRESENT)];
  if (kind === 'NULLABILITY_CHANGED') return was?.nullable === is?.nullable;
  return !typesDiffer(change.before, is?.type) || isWidening(change.before ?? '', is?.type ?? '');
}
