// Whether a job's inputs are fit to be read.
import { flatMapAll, indexBy } from '../../base/collections.js';
import { formatTime, type Micros, now } from '../../base/time.js';
import { datasetKeyOf } from '../../model/graph/state.js';
import { datasetsOf } from '../../query/lineage/neighbours.js';
import { policyAt } from '../../query/policy/versions.js';
import { edgesOn } from '../../query/reader/edges.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { lastWrittenAt } from '../../query/runs/record.js';
import { lastSuccess, type SchemaChange } from '../../query/schemas/read.js';
import { isUndone } from '../../query/schemas/undone.js';
import { deadlinesOf } from '../../rules/findings/breaches.js';
import { unresolvedFindingsOn } from '../../rules/findings/read.js';
import { holderOf, rulesFor } from '../../rules/policy/selection.js';
import { driftIn, driftIncident } from './changes.js';
import { type Incident, problemsOf } from './health.js';

/** Compares deadlines with the clock, since a finding may open a minute late. A waived rule lets the job run. */
async function staleness(reader: Reader, dataset: Dataset, maxAge: Micros | undefined): Promise<Incident[]> {
  const waived = (await unresolvedFindingsOn(reader, dataset)).filter(
    ({ kind, status }) => kind === 'STALE' && status === 'WAIVED',
  );
  const rules = rulesFor(await policyAt(reader), holderOf(dataset)).filter(({ name }) =>
    waived.every(({ rule }) => rule !== name),
  );
  const deadlines = await flatMapAll(rules, (rule) => deadlinesOf(reader, dataset, rule));
  const breach = deadlines.find(({ kind, due }) => kind === 'STALE' && due < now());
  if (breach) return [{ kind: 'LATE', dataset, at: breach.due, message: breach.message }];
  const written = await lastWrittenAt(reader, dataset);
  if (maxAge === undefined || written === undefined || written + maxAge >= now()) return [];
  return [{ kind: 'LATE', dataset, at: written + maxAge, message: `Last written at ${formatTime(written)}.` }];
}

/** A job may read a changed column unless its column lineage shows that it does not. */
async function mayRead(reader: Reader, job: Job, { dataset, column }: SchemaChange): Promise<boolean> {
  if (column === undefined) return true;
  const { moment } = job;
  const edgesOf = edgesOn(reader, { side: 'DOWNSTREAM', types: ['FEEDS', 'SHAPES', 'FLOWS', 'READ_BY'], moment });
  const edges = (await flatMapAll([dataset, dataset + column], edgesOf)).filter((edge) => edge.job === job.key);
  return edges.some(({ from, type, blind }) => from !== datasetKeyOf(from) || type === 'READ_BY' || blind);
}

export async function preflight(reader: Reader, job: Job, maxAge?: Micros): Promise<Incident[]> {
  // A job that reads its own output must not be halted by its own last failure.
  const outputs = new Set((await datasetsOf(reader, job, 'DOWNSTREAM')).map(({ key }) => key));
  const inputs = (await datasetsOf(reader, job, 'UPSTREAM')).filter(({ key }) => !outputs.has(key));
  const problems = await flatMapAll(inputs, async (input) => [
    ...(await problemsOf(reader, input)).filter(({ kind }) => kind !== 'LATE'),
    ...(await staleness(reader, input, maxAge)),
  ]);
  const byKey = indexBy(inputs, ({ key }) => key);
  const changes = await driftIn(reader, [...byKey.keys()], await lastSuccess(reader, job));
  const drifted = await flatMapAll(changes, async (change) => {
    const harms = change.breaking && !(await isUndone(reader, change)) && (await mayRead(reader, job, change));
    return harms ? [await driftIncident(reader, byKey.get(change.dataset) as Dataset, change)] : [];
  });
  return [...problems, ...drifted];
}
