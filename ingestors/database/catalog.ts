// What a scan finds, in the same shape for every engine. Names are OpenLineage's.
import type { FileProblem } from '../files/entries.js';
import type { SnapshotDataset } from '../snapshot/write.js';

/** The tables and views whose names start with a prefix. */
export interface Listing {
  prefix: string;
  /** Nothing under the prefix was hidden from the scan. */
  complete: boolean;
  datasets: SnapshotDataset[];
}

export interface View {
  name: string;
  sql: string;
  /** All that it reads, but for the system's own tables. */
  inputs: string[];
}

/** A partition holds rows that were put in its parent. An inheriting table shows its rows in its parent. */
export interface Kinship {
  kind: 'partition' | 'inheritance';
  child: string;
  parent: string;
  /** The parent's, which the child has too. */
  columns: string[];
}

export interface Catalog {
  listings: Listing[];
  views: View[];
  kinships: Kinship[];
  problems: FileProblem[];
}

export const CONNECT_SECONDS = 10;
export const QUERY_SECONDS = 300;
