import { timeOf } from '../common/stamp.js';
import { Content } from '../facts/content.js';
import type { Snapshot } from '../facts/reports.js';
import { fullName } from '../graph/rows.js';
import type { Cause, Step } from '../graph/step.js';
import { ASPECT, snapshotSource } from '../graph/subjects.js';
import { statement } from '../neo4j/statements.js';
import { addScope, scopeTimeline } from '../schemas/scopes.js';
import { timelineKey } from '../store/timeline.js';
import { say } from './say.js';
import { storeAspects } from './statements.js';

const LIVE_IN_SCOPE = statement<{ key: string }>('schemas/live-in-scope');

export async function takeSnapshot(step: Step, snapshot: Snapshot, cause: Cause): Promise<void> {
  const { stamp, namespace, completePrefix } = snapshot;
  const source = snapshotSource(snapshot.source);
  const datasets = snapshot.datasets.map(({ name, ...said }) => ({
    ...said,
    name: step.naming.resolve('dataset', { namespace, name }),
  }));
  await step.records.preload(datasets.flatMap(({ name }) => [name.key, timelineKey(source, name.key)]));
  for (const { name, schema, description, kind } of datasets) {
    const aspects = storeAspects(step, {
      [ASPECT.schema]: schema,
      [ASPECT.description]: description,
      [ASPECT.kind]: kind,
    });
    aspects[ASPECT.alive] = '';
    await say(step, { source, stamp }, [[await step.mentionDataset(name, timeOf(stamp), cause), aspects]], cause);
  }
  if (completePrefix === undefined) return;

  const start = step.naming.spell('dataset', { namespace, name: completePrefix });
  const scope = { source, prefix: start.name };
  const listed = new Set(datasets.map(({ name }) => name.key));
  await addScope(step, start.namespace, scope);
  const timeline = await scopeTimeline(step, start.namespace, scope);
  await timeline.set(stamp, storeAspects(step, { [ASPECT.lists]: new Content([...listed].sort()) }));
  for (const { key } of await step.cypher.run(LIVE_IN_SCOPE, { prefix: fullName(start), at: timeOf(stamp) })) {
    if (!listed.has(key)) step.markStale('dataset', key, 'schema', cause);
  }
}
