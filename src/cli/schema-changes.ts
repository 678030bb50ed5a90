import { words } from '../base/text.js';
import type { SchemaChange, SchemaChangeKind } from '../client/generated.js';
import { ASSET } from './assets.js';

export const SCHEMA_CHANGE = `... on SchemaChange { kind at dataset { ${ASSET} } column { name } before after breaking
  source { kind name } rename { from { name } to { id name tags { name } } status } }`;

export const SCHEMA_CHANGE_KINDS: SchemaChangeKind[] = [
  'COLUMN_ADDED',
  'COLUMN_REMOVED',
  'TYPE_CHANGED',
  'NULLABILITY_CHANGED',
  'COLUMNS_REORDERED',
  'DATASET_REMOVED',
  'DATASET_RESTORED',
  'RENAME_SUSPECTED',
];

const SOURCES: Record<string, string> = {
  SNAPSHOT: 'a snapshot by',
  DATASET_EVENT: 'a dataset event',
  WRITE: 'a write by',
  SIGHTING: 'a run of',
};

const RENAMES: Record<string, string> = {
  AWAITING_REVIEW: 'likely renamed',
  CONFIRMED: 'renamed',
  REJECTED: 'replaced, not renamed',
};

/** `type changed: amount, integer → text`. */
export function describeSchemaChange({ kind, column, before, after, rename }: SchemaChange): string {
  const values = before !== null && after !== null ? `${before} → ${after}` : (before ?? after);
  const details = kind === 'RENAME_SUSPECTED' ? [values] : [column?.name, values];
  const what = kind === 'RENAME_SUSPECTED' && rename ? RENAMES[rename.status] : undefined;
  return [what ?? words(kind), details.filter(Boolean).join(', ')].filter(Boolean).join(': ');
}

export function describeSource({ source }: SchemaChange): string {
  return [SOURCES[source.kind] ?? words(source.kind), source.name].filter(Boolean).join(' ');
}
