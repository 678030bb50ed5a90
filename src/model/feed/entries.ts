// The feed's entries.

import type { Micros } from '../../base/time.js';
import type { Name } from '../facts/reports.js';
import type { ChangeKind } from '../generated.js';
import type { SubjectKind } from '../identity/naming.js';
import type { Drift } from '../schemas/drift.js';
import type { Cause } from './cause.js';

export type { ChangeKind };

export interface Named extends Name {
  kind: SubjectKind;
}

/** An asset, by a name and not by a key, since the feed outlives merges and rebuilds. */
export interface Place {
  subject: Named;
  /** For a column, the part of its key that follows its dataset's. Else empty. */
  column: string;
}

export interface Entry {
  kind: ChangeKind;
  cause: Cause;
  /** The assets that changed. Only a command has none, or several. */
  places: Place[];
  /** The tags or owners that it is about. Only a command has several. */
  labels: string[];
  note?: { summary: string; drift?: Drift; aboutTags?: boolean; finding?: number; check?: number };
}

/** With `columns`, stands for one equal entry at each of those columns, since a tag may reach millions. */
export interface Bundle extends Entry {
  columns?: string[];
}

export function sizeOf({ columns }: Bundle): number {
  return columns?.length ?? 1;
}

export interface Change extends Entry {
  /** Counted from 1, without gaps. */
  sequence: number;
  /** The same for all changes of one commit, and for no others. */
  recordedAt: Micros;
  /** No later change of its commit matches the filter that it was read with. */
  endsCommit?: boolean;
}

export function tagsOf({ kind, labels, note }: Entry): string[] {
  return kind.includes('TAG') || note?.aboutTags ? labels : [];
}
