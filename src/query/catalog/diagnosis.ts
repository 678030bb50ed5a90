import { by, flatMapAll, groupBy } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { LAST_STAMP, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { DatasetState, JobState } from '../../model/graph/state.js';
import type { KeyedName, SubjectKind } from '../../model/identity/naming.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { statement } from '../../store/neo4j/statements.js';
import { edgesOfJob, type ReadEdge } from '../reader/edges.js';
import { NOW } from '../reader/moment.js';
import { countIn, type Listing, wholeListing } from '../reader/pages.js';
import type { Dataset, Job, Reader } from '../reader/reader.js';
import { nameConditions } from './filters.js';
import { lookalikesAmong } from './lookalikes.js';

const NAMES = statement<KeyedName>('query/catalog/assets', 'query/catalog/names');
const BLIND_JOBS = statement<{ key: string }>('query/catalog/blind-jobs');
const WARNINGS = statement<IngestWarning & { order: string }>('store/journal/warnings');
const COUNT_WARNINGS = statement<{ count: number }>('store/journal/count-warnings');

export interface ProducerSummary {
  producer: string | null;
  namespace: string;
  jobCount: number;
  lastEventAt: Micros;
}

export interface IngestWarning {
  message: string;
  subject: string;
  /** A position in the journal. */
  fact: number;
}

export function liveNames(reader: Reader, kind: SubjectKind): Promise<KeyedName[]> {
  return reader.cypher.run(NAMES, { ...nameConditions(reader.naming, kind, {}) });
}

export async function producersOf(reader: Reader): Promise<ProducerSummary[]> {
  const jobs = await flatMapAll(await liveNames(reader, 'job'), async ({ key, namespace }) => {
    const newest = await (await Timeline.open(reader, key, key)).last(ASPECT.producer, LAST_STAMP);
    return newest ? [{ namespace, producer: newest.value || null, lastEventAt: timeOf(newest.stamp) }] : [];
  });
  const groups = groupBy(jobs.sort(by(({ lastEventAt }) => -lastEventAt)), ({ producer, namespace }) =>
    JSON.stringify([producer, namespace]),
  );
  return [...groups.values()].map((group) => ({ ...group[0], jobCount: group.length }));
}

export function listBlindJobs(reader: Reader): Listing<{ job: Job; edges: ReadEdge[] }> {
  return wholeListing(
    'blind jobs',
    () => reader.cypher.run(BLIND_JOBS),
    async ({ key }) => {
      const [job, edges] = await Promise.all([reader.get<JobState>(key, NOW), edgesOfJob(reader, key, NOW)]);
      return { job, edges: edges.filter(({ blind }) => blind) };
    },
  );
}

export function listLookalikes(reader: Reader): Listing<{ datasets: Dataset[]; reason: string }> {
  return wholeListing(
    'lookalikes',
    async () => lookalikesAmong(await liveNames(reader, 'dataset')),
    async ({ names, reason }) => ({ datasets: await reader.all<DatasetState>(keysOf(names), NOW), reason }),
  );
}

export function listWarnings({ cypher }: Reader): Listing<IngestWarning> {
  return {
    name: 'warnings',
    read: async (after, limit) =>
      (await cypher.run(WARNINGS, { before: after ?? LAST_STAMP, limit })).map((row) => [row.order, row]),
    count: () => countIn(cypher.run(COUNT_WARNINGS)),
  };
}
