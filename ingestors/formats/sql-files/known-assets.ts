import type { Name } from '../../../src/model/facts/reports.js';
import type { Schema } from './trace.js';

/** What the server already has of a warehouse, and of the jobs of SQL files. */
export interface KnownAssets {
  /** False for a producer's key, to which the server seems empty. */
  canRead(): Promise<boolean>;
  names(kind: 'datasets' | 'jobs', namespace: string): Promise<string[]>;
  schemas(namespace: string, tables: readonly string[]): Promise<Map<string, Schema>>;
  /** For each of these jobs whose SQL came from a file, the datasets that the job writes. */
  outputs(namespace: string, jobs: readonly string[]): Promise<Map<string, Name[]>>;
}
