import { difference, required } from '../../base/collections.js';
import { count, listed } from '../../base/text.js';
import { isLive, PRESENT } from '../../base/time.js';
import type { Entry } from '../../model/feed/entries.js';
import { columnPartOf, type DatasetView } from '../../model/graph/state.js';
import type { Drift, DriftKind } from '../../model/schemas/drift.js';
import { newDriftOf } from '../derive/new-drift.js';
import type { Revision } from '../derive/revise-datasets.js';
import { causeOf } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import type { EdgeChanges } from '../graph/write-edges.js';
import { namedAs } from './label-changes.js';

export async function lineageEntry(views: Views, { dataset, gained, lost, cause }: EdgeChanges): Promise<Entry> {
  const subject = namedAs(required(await views.current(dataset), `the dataset ${dataset}`).dataset);
  const parts = [gained > 0 && `gained ${count(gained, 'edge')}`, lost > 0 && `lost ${count(lost, 'edge')}`];
  const note = { summary: parts.filter(Boolean).join(', ') };
  return { kind: 'LINEAGE_CHANGED', cause, places: [{ subject, column: '' }], labels: [], note };
}

const SUMMARIES: Record<DriftKind, (column: string, drift: Drift) => string> = {
  COLUMN_ADDED: (column) => `column ${column} added`,
  COLUMN_REMOVED: (column) => `column ${column} removed`,
  TYPE_CHANGED: (column, { before, after }) => `column ${column} changed from ${before} to ${after}`,
  NULLABILITY_CHANGED: (column, { before, after }) => `column ${column} changed from ${before} to ${after}`,
  RENAME_SUSPECTED: (column, { after }) => `column ${column} may have been renamed to ${after}`,
  COLUMNS_REORDERED: () => 'columns reordered',
  DATASET_REMOVED: () => 'dataset removed',
  DATASET_RESTORED: () => 'dataset restored',
};

export function summaryOfDrift(drift: Drift, column: string): string {
  return SUMMARIES[drift.kind](column, drift);
}

function schemaColumns(views: readonly DatasetView[]): Map<string, string> {
  const columns = views
    .flatMap((view) => view.columns)
    .filter(({ shapes, life }) => shapes.length > 0 && isLive(life, PRESENT));
  return new Map(columns.map(({ key, name }) => [columnPartOf(key), name]));
}

/** Describes a change of schema that is no drift: a first report, or a late fact that takes a change back. */
function plainSummary({ after, predecessors }: Revision): string {
  const [was, is] = [schemaColumns(predecessors), schemaColumns([after])];
  const only = (these: Map<string, string>, those: Map<string, string>): string =>
    listed(difference([...these.keys()], [...those.keys()]).map((part) => these.get(part) as string));
  const [gained, lost] = [only(is, was), only(was, is)];
  const live = isLive(after.dataset.life, PRESENT);
  const flipped = predecessors.some(({ dataset }) => isLive(dataset.life, PRESENT) !== live);
  return [gained && `lists ${gained}`, lost && `no longer lists ${lost}`, flipped && (live ? 'is live' : 'is removed')]
    .filter(Boolean)
    .join('; ');
}

export function schemaEntries(revision: Revision): Entry[] {
  const { after, causes } = revision;
  const names = new Map(after.columns.map(({ key, name }) => [columnPartOf(key), name]));
  const notes: NonNullable<Entry['note']>[] = newDriftOf(revision).map((drift) => ({
    summary: summaryOfDrift(drift, names.get(drift.column ?? '') ?? ''),
    drift,
  }));
  const summary = notes.length === 0 && plainSummary(revision);
  if (summary) notes.push({ summary });
  const places = [{ subject: namedAs(after.dataset), column: '' }];
  return notes.map((note) => ({ kind: 'SCHEMA_CHANGED', cause: causeOf(causes, 'schema'), places, labels: [], note }));
}
