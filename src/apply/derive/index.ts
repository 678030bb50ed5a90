import { getOrAdd, groupBy, indexBy, mapAll, required } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import type { Cause } from '../../model/feed/cause.js';
import { columnOutlineOf } from '../../model/graph/outline.js';
import type { DatasetView, Edge, JobState } from '../../model/graph/state.js';
import { fold } from '../../model/schemas/spellings.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { type Causes, causeOf, type Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { type Group, groupOf } from '../identity/links.js';
import { assertionsOn } from './assertions.js';
import { deriveEdges } from './edges.js';
import { deriveJob } from './job.js';
import { LikelySame } from './likely-same.js';
import { retainingEdges } from './retention.js';
import { isRegrouped, type Revision, reviseDatasets } from './revise-datasets.js';

const CONSUMERS = statement<{ key: string; consumer: string; isJob: boolean }>('apply/graph/consumers');

/** All edges that have ever led into a job, or into a dataset and its columns. */
export interface IncomingEdges {
  key: string;
  isNew: boolean;
  edges: Edge[];
  causes: Causes;
}

/** What the graph must become after a step. */
export interface Derivation {
  datasets: Revision[];
  jobs: { job: JobState; isNew: boolean; causes: Causes }[];
  incoming: IncomingEdges[];
}

function outline(columns: DatasetView['columns']): string {
  return JSON.stringify(columns.map(columnOutlineOf));
}

/** Sums up the columns that an edge can reach without their exact name: struct fields, and twins in letter case. */
function unnamedReach({ columns }: DatasetView): string {
  const byFoldedName = groupBy(columns, ({ name }) => fold(name));
  return outline(
    columns.filter(({ name, parent }) => parent !== undefined || byFoldedName.get(fold(name))?.length !== 1),
  );
}

/** Sums up columns with the times when schemas listed them, which decide whether lineage left a column out. */
function listing({ columns }: DatasetView): string {
  return outline(columns) + JSON.stringify(columns.map(({ shapes, life }) => [shapes[0]?.at, life]));
}

function changesOwnEdges({ before, after, causes }: Revision): boolean {
  const concernsEdges = [...causes.keys()].some((concern) => concern === 'identity' || concern.startsWith('edges'));
  return concernsEdges || !before || listing(before) !== listing(after);
}

/** True if old rows must be worked out again, since they depend on later writes and on whether this is a view. */
function mayRetain({ group, before, after }: Revision): boolean {
  if (group[0].retention !== undefined) return true;
  return JSON.stringify(before?.dataset.kinds) !== JSON.stringify(after.dataset.kinds);
}

function changesConsumersEdges(revision: Revision): boolean {
  const { before, after } = revision;
  if (isRegrouped(revision)) return true;
  if (!before) return false;
  const kept = new Set(keysOf(after.columns));
  return before.columns.some(({ key }) => !kept.has(key)) || unnamedReach(before) !== unnamedReach(after);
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

async function incomingEdgesOf(step: Step, views: Views, revisions: readonly Revision[]): Promise<IncomingEdges[]> {
  const revised = indexBy(revisions, ({ key }) => key);
  const pending = new Map<string, { group: Group; causes: Causes }>();
  for (const revision of revisions) {
    if (changesOwnEdges(revision) || isRegrouped(revision) || mayRetain(revision)) pending.set(revision.key, revision);
  }
  const addPending = async ([name, cause]: [string, Cause]): Promise<void> => {
    const group = await groupOf(step, name);
    const [{ key }] = group;
    if (!pending.has(key)) {
      pending.set(key, { group, causes: new Map([['identity', cause], ...(revised.get(key)?.causes ?? [])]) });
    }
  };
  const derived = new Map<string, Promise<Edge[]>>();
  const statedInto = (group: Group): Promise<Edge[]> =>
    getOrAdd(derived, group[0].key, async () => {
      const view = required(await views.current(group[0].key), `the dataset ${group[0].key}`);
      const stated = await deriveEdges(views, view, await assertionsOn(step, views, group));
      return [...stated, ...(await retainingEdges(step, group, view, stated))];
    });
  const likely = new LikelySame(step, views, statedInto);
  await mapAll(await displacedConsumers(step, revisions, likely), addPending);
  await mapAll(await likely.around([...revisions, ...pending.values()]), addPending);
  return mapAll(pending, async ([key, { group, causes }]) => {
    const stated = await statedInto(group);
    const edges = stated.concat(await likely.edgesInto(group, stated));
    return { key, isNew: revised.has(key) && !revised.get(key)?.before, edges, causes };
  });
}

export async function derive(step: Step, views: Views): Promise<Derivation> {
  const datasets = await reviseDatasets(step, views);
  const incoming = await incomingEdgesOf(step, views, datasets);
  const jobs = await mapAll(step.stale.job, async ([key, causes]) => ({ ...(await deriveJob(step, key)), causes }));
  const ofJobs = jobs.map(({ job, isNew, edges, causes }) => ({ key: job.key, isNew, edges, causes }));
  return { datasets, jobs, incoming: [...incoming, ...ofJobs] };
}
