// The edges from what a job reads while it writes nothing.
import { flatMapAll, mapAll, required, unique } from '../../base/collections.js';
import { timeOf } from '../../base/stamp.js';
import { FOREVER, type Micros, mergePeriods, overlap, type Period } from '../../base/time.js';
import type { Edge } from '../../model/graph/state.js';
import { EARLIER_READS } from '../../model/runs/run.js';
import type { Watch } from '../../store/documents/replay.js';
import { ASPECT, type JobSubject } from '../../store/documents/subjects.js';
import type { Timeline } from '../../store/documents/timeline.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Causes, Step } from '../graph/step.js';
import type { IncomingEdges } from './incoming-edges.js';
import { identityOf } from './pieces.js';
import { spliced } from './recent-edges.js';
import { type ValuePeriod, valuePeriods } from './value-periods.js';

const LOAD_READS = statement<{
  recent: [from: string, since: Micros, until: Micros, first: Micros][];
  earlier: [from: string, first: Micros][];
}>('apply/graph/load-reads');

/** With no more changes than this, all edges are derived, since their loads are batched with those of other jobs. */
const SHORT_HISTORY = 12;

type Reads = Pick<IncomingEdges, 'edges' | 'replaced'>;

function edgeOf(job: string, from: string, { since, until }: Period, firstSince: Micros = since): Edge {
  return { type: 'READ_BY', from, to: job, job, since, until, firstSince, carries: 0, transformations: [], scopes: [] };
}

async function edgesOf(step: Step, job: string, periods: readonly ValuePeriod[]): Promise<Edge[]> {
  const listed: (Period & { names: string[] })[] = [];
  for (const { value, since, until } of periods) {
    const before = listed.at(-1)?.until === since ? listed.at(-1)?.names : undefined;
    const keys = await step.contents.get<string[]>(value);
    const names = unique(keys.flatMap((name) => (name === EARLIER_READS ? (before ?? []) : name)));
    listed.push({ since, until, names });
  }
  const reads = await flatMapAll(listed, ({ names, since, until }) =>
    mapAll(names, async (name) => ({ from: required((await step.dataset(name)).dataset, 'a dataset'), since, until })),
  );
  const merged = mergePeriods(reads, ({ from }) => from);
  const firstSince = new Map(merged.toReversed().map(({ from, since }) => [from, since]));
  return merged.map((period) => edgeOf(job, period.from, period, firstSince.get(period.from)));
}

/** The periods from a time on, and those before it whose reads they take over. The job was never retired. */
async function periodsFrom(step: Step, timeline: Timeline, since: Micros): Promise<ValuePeriod[]> {
  const changes = timeline.changes(ASPECT.reads);
  const periods: ValuePeriod[] = [];
  for (const { stamp, value } of changes.toReversed()) {
    const period = { value, since: timeOf(stamp), until: periods.at(-1)?.since ?? FOREVER };
    if (period.since === period.until) continue;
    periods.push(period);
    if (period.since <= since && !(await step.contents.get<string[]>(value)).includes(EARLIER_READS)) break;
  }
  return periods.reverse();
}

async function readsFrom(step: Step, job: string, timeline: Timeline, since: Micros): Promise<Reads> {
  const fresh = (await edgesOf(step, job, await periodsFrom(step, timeline, since)))
    .filter(({ until }) => until > since)
    .map((edge) => overlap(edge, { since, until: FOREVER }));
  const rows = [{ key: job, since, sources: unique(fresh.map(({ from }) => from)) }];
  const { recent, earlier } = required((await step.cypher.run(LOAD_READS, { rows }))[0], `the job ${job}`);
  const stated = recent.map(([from, start, until, first]) => edgeOf(job, from, { since: start, until }, first));
  const firsts = earlier.map(([from, first]) => [identityOf(edgeOf(job, from, { since: first, until: since })), first]);
  return { edges: spliced([{ stated, firsts: Object.fromEntries(firsts) }], fresh, since), replaced: stated };
}

export async function deriveReads(
  step: Step,
  { key, derived, retirements }: JobSubject,
  timeline: Timeline,
  { causes, watches }: { causes: Causes; watches: Watch[] },
): Promise<Reads> {
  const isLong = derived && timeline.changes(ASPECT.reads).length > SHORT_HISTORY;
  if (!isLong || causes.has('edges') || retirements.length > 0) {
    return { edges: await edgesOf(step, key, await valuePeriods(step, timeline, ASPECT.reads, watches)) };
  }
  const since = step.readsChangedAt.get(key);
  return since === undefined ? { edges: [], replaced: [] } : readsFrom(step, key, timeline, since);
}
