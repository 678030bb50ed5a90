// The catalog is a scan of the warehouse, and is sent as one. Under a model's job, its schemas would be compared with
// those of dbt-ol, which are partial on a night that has no catalog.
import { chunks } from '../../../src/base/collections.js';
import { formatTime, type Micros } from '../../../src/base/time.js';
import { type FileRecord, recordOf } from '../../../src/model/files/entries.js';
import { cataloguedFields } from './columns.js';
import type { RunEnvironment } from './environment.js';
import type { Project } from './project.js';
import type { Target } from './read-target.js';

const TABLES_PER_SNAPSHOT = 200;
const SECOND: Micros = 1_000_000;

/**
 * The time of the catalog's snapshot. An old catalog must not outrank a later scan, so it keeps its own time. But the
 * snapshot also carries the manifest's descriptions, and newer ones must win, so the time moves by a microsecond for
 * each second by which the manifest is newer.
 */
export function catalogTime({ manifest, catalog }: Target): Micros | undefined {
  if (!catalog) return undefined;
  const scanned = catalog.metadata.generated_at;
  return scanned + Math.max(0, Math.ceil((manifest.metadata.generated_at - scanned) / SECOND));
}

export function catalogSnapshots(project: Project, namespace: string, environment: RunEnvironment): FileRecord[] {
  const time = catalogTime(project.target);
  if (time === undefined) return [];
  const tables = [...project.tables].flatMap(([name, nodes]) => {
    const entry = project.cataloguedTable(name);
    return entry && environment.owns(name) ? [{ name, fields: cataloguedFields(nodes, entry) }] : [];
  });
  const snapshot = { source: environment.named(`dbt:${project.name}`), takenAt: formatTime(time), namespace };
  return chunks(tables, TABLES_PER_SNAPSHOT).map((datasets) =>
    recordOf('snapshot', 'catalog.json', { ...snapshot, datasets }),
  );
}
