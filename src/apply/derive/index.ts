import { getOrAdd, indexBy, mapAll } from '../../base/collections.js';
import { EARLIEST, FOREVER, type Micros } from '../../base/time.js';
import type { Cause } from '../../model/feed/cause.js';
import type { JobState } from '../../model/graph/state.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { type Causes, causeOf, type Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { type Group, groupOf } from '../identity/links.js';
import { changesConsumersEdges, relistedAt } from './column-changes.js';
import { EdgeDeriver, type IncomingEdges } from './incoming-edges.js';
import { deriveJob } from './job.js';
import type { LikelySame } from './likely-same.js';
import { isRegrouped, type Revision, reviseDatasets } from './revise-datasets.js';

const CONSUMERS = statement<{ key: string; consumer: string; isJob: boolean }>('apply/graph/consumers');

/** What the graph must become after a step. */
export interface Derivation {
  datasets: Revision[];
  jobs: { job: JobState; isNew: boolean; causes: Causes }[];
  incoming: IncomingEdges[];
}

/** A dataset whose incoming edges must be derived again. */
interface Pending {
  group: Group;
  causes: Causes;
  /** From when they may differ for other reasons than the step's `edgeNews`. */
  since: Micros;
}

function edgesDifferAt(revision: Revision): Micros {
  const { before, after, causes } = revision;
  if (causes.has('identity') || causes.has('edges') || isRegrouped(revision)) return EARLIEST;
  // Old rows depend on whether this is a view.
  if (JSON.stringify(before?.dataset.kinds) !== JSON.stringify(after.dataset.kinds)) return EARLIEST;
  return relistedAt(revision);
}

/** Finds the datasets whose incoming edges now start at other nodes. Jobs with such edges are marked stale instead. */
async function displacedConsumers(
  step: Step,
  revisions: readonly Revision[],
  likely: LikelySame,
): Promise<Map<string, Cause>> {
  const moved = await likely.regroupedBy(revisions);
  for (const { predecessors, causes } of revisions.filter(changesConsumersEdges)) {
    for (const { dataset } of predecessors) moved.set(dataset.key, causeOf(causes, 'identity', 'schema'));
  }
  const datasets = new Map<string, Cause>();
  for (const { key, consumer, isJob } of await runRows(step.cypher, CONSUMERS, [...moved.keys()])) {
    const cause = moved.get(key) as Cause;
    if (isJob) step.markStale('job', consumer, 'edges', cause);
    else datasets.set(consumer, cause);
  }
  return datasets;
}

async function pendingEdges(step: Step, revisions: readonly Revision[], likely: LikelySame): Promise<Pending[]> {
  const revised = indexBy(revisions, ({ key }) => key);
  const pending = new Map<string, Pending>();
  const add = (group: Group, causes: Causes, since: Micros): void => {
    const [{ key }] = group;
    const known = getOrAdd(pending, key, () => ({ group, causes: new Map(revised.get(key)?.causes), since }));
    for (const [concern, cause] of causes) getOrAdd(known.causes, concern, () => cause);
    known.since = Math.min(known.since, since);
  };
  for (const revision of revisions) {
    const since = edgesDifferAt(revision);
    if (since < FOREVER) add(revision.group, revision.causes, since);
  }
  await mapAll(step.edgeNews.keys(), async (name) => {
    add(await groupOf(step, name), step.stale.dataset.get(name) as Causes, FOREVER);
  });
  const addDisplaced = async ([name, cause]: [string, Cause]): Promise<void> =>
    add(await groupOf(step, name), new Map([['identity', cause]]), EARLIEST);
  await mapAll(await displacedConsumers(step, revisions, likely), addDisplaced);
  await mapAll(await likely.around([...revisions, ...pending.values()]), addDisplaced);
  return [...pending.values()];
}

async function incomingEdgesOf(step: Step, views: Views, revisions: readonly Revision[]): Promise<IncomingEdges[]> {
  const created = new Set(revisions.filter(({ before }) => !before).map(({ key }) => key));
  const deriver = new EdgeDeriver(step, views);
  return mapAll(await pendingEdges(step, revisions, deriver.likely), async ({ group, causes, since }) => {
    const [{ key }] = group;
    const recent = since > EARLIEST ? await deriver.recent(group, since) : undefined;
    return { key, isNew: created.has(key), causes, ...(recent ?? (await deriver.all(group))) };
  });
}

export async function derive(step: Step, views: Views): Promise<Derivation> {
  const datasets = await reviseDatasets(step, views);
  const incoming = await incomingEdgesOf(step, views, datasets);
  const jobs = await mapAll(step.stale.job, ([key, causes]) => deriveJob(step, key, causes));
  return { datasets, jobs, incoming: [...incoming, ...jobs] };
}
