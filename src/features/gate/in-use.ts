import { mapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { facetsOf } from '../../query/catalog/facets.js';
import { orphanedAt } from '../../query/catalog/orphans.js';
import { edgesOn } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../../query/reader/reader.js';

/** Whether production would miss an asset. Nobody misses a developer's copy, or an orphan that nothing in use reads. */
export async function isInUse(reader: Reader, asset: Asset, passed: readonly string[] = []): Promise<boolean> {
  const whole = await reader.get(asset.container.key, NOW);
  if (!isLiveThen(asset) || asset.container.environment !== undefined || passed.includes(whole.key)) return false;
  if (!isA('dataset', whole) || (await orphanedAt(reader, whole)) === undefined) return true;
  const edges = await edgesOn(reader, { side: 'DOWNSTREAM', types: ['FLOWS', 'READ_BY'], moment: NOW })(whole.key);
  const uses = await mapAll(edges, async (edge) => {
    const next = await reader.get(edge.to, NOW);
    return !(await isDbtJob(reader, next)) && isInUse(reader, next, [...passed, whole.key]);
  });
  return uses.includes(true);
}

/** dbt's tests and its project job read tables, and change along with its models. */
export async function isDbtJob(reader: Reader, asset: Asset): Promise<boolean> {
  return isA('job', asset) && textAt(await facetsOf(reader, asset), 'jobType', 'integration')?.toUpperCase() === 'DBT';
}
