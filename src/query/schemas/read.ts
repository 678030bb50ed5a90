import { endOf, startOf } from '../../base/stamp.js';
import { type Dated, EARLIEST, isLive, type Micros, PRESENT, valueAt } from '../../base/time.js';
import type { ColumnShape, RenameStatus, SchemaSource } from '../../model/graph/state.js';
import { addressOf } from '../../model/identity/platforms.js';
import { stateOf } from '../../model/runs/run.js';
import type { Drift, DriftKind } from '../../model/schemas/drift.js';
import { type Statement, statement } from '../../store/neo4j/statements.js';
import { Impact } from '../impact/impact.js';
import { datasetKeysOf } from '../lineage/neighbours.js';
import { edgesOn } from '../reader/edges.js';
import { instant } from '../reader/moment.js';
import { countIn, type Listing, upperBound } from '../reader/pages.js';
import type { Column, Dataset, Job, Reader } from '../reader/reader.js';
import { closure } from '../reader/walk.js';
import { listRuns, startedAt } from '../runs/read.js';

const [ALL, OF_DATASETS] = [statementsFrom('query/schemas/all'), statementsFrom('query/schemas/of-datasets')];

function statementsFrom(start: string): {
  page: Statement<{ order: string; dataset: string; json: string }>;
  count: Statement<{ count: number }>;
} {
  return {
    page: statement(start, 'query/schemas/filter', 'query/schemas/page'),
    count: statement(start, 'query/schemas/filter', 'query/schemas/count'),
  };
}

/** A schema change, and the key of its dataset. */
export interface SchemaChange extends Drift {
  dataset: string;
}

export interface DriftChoice {
  datasets?: string[];
  namespace?: string | null;
  since?: Micros | null;
  until?: Micros | null;
  breaking?: boolean | null;
  kinds?: DriftKind[] | null;
}

export function listDrift(reader: Reader, choice: DriftChoice): Listing<SchemaChange> {
  const { datasets, namespace = null, since, until, breaking = null, kinds = null } = choice;
  const { page, count } = datasets ? OF_DATASETS : ALL;
  const before = endOf(until ?? PRESENT);
  const parameters = {
    datasets,
    namespace: namespace && addressOf(reader.naming.namespace(namespace)),
    breaking,
    kinds,
    from: startOf(since ?? EARLIEST),
    before,
  };
  return {
    name: 'drift',
    async read(after, limit) {
      const rows = await reader.cypher.run(page, { ...parameters, before: upperBound(after, before), limit });
      return rows.map(({ order, dataset, json }) => [order, { ...(JSON.parse(json) as Drift), dataset }]);
    },
    count: () => countIn(reader.cypher.run(count, parameters)),
  };
}

export async function lastSuccess(reader: Reader, { key, moment }: Job): Promise<Micros | undefined> {
  // A run's stored state is today's, so for the past each one is looked at.
  const runs = listRuns(reader, { jobs: [key], states: moment.at === PRESENT ? ['COMPLETED'] : null }, moment);
  for (let page = await runs.read(undefined, 1); page.length > 0; page = await runs.read(page.at(-1)?.[0], 100)) {
    const completed = page.find(([, { run }]) => stateOf(run, moment.at) === 'COMPLETED');
    if (completed) return startedAt(completed[1].run);
  }
  return undefined;
}

/** The datasets upstream of a job, and the time from which their drift is news to it. */
export async function upstreamOf(reader: Reader, job: Job): Promise<DriftChoice> {
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['FLOWS'], moment: job.moment });
  const [datasets, since] = await Promise.all([
    datasetKeysOf(reader, job, 'UPSTREAM').then((inputs) => closure(inputs, 'UPSTREAM', edgesOf)),
    lastSuccess(reader, job),
  ]);
  return { datasets, since, until: job.moment.at };
}

/** Impact is taken just before a breaking change, since the same fact may have ended the edges that it broke. */
export async function impactOfChange(
  reader: Reader,
  { kind, at, dataset, column = '' }: SchemaChange,
): Promise<Impact | undefined> {
  const moment = instant(kind === 'COLUMN_ADDED' || kind === 'DATASET_RESTORED' ? at : at - 1);
  const asset = await reader.find(dataset + column, moment);
  return asset && new Impact(reader, [asset], moment);
}

export interface ColumnRename {
  from: string;
  to: Column;
  at: Micros;
  status: RenameStatus;
}

export function renameOf(to: Column): ColumnRename | undefined {
  const { rename } = to.state;
  const status = rename && valueAt(rename.statuses, to.moment.at);
  return rename && status && { from: rename.from, to, at: rename.statuses[0].at, status };
}

export interface SchemaVersion extends Dated<SchemaSource> {
  number: number;
  dataset: Dataset;
}

/** The versions of a dataset's schema, newest first. */
export function versionsOf(dataset: Dataset): SchemaVersion[] {
  const versions = dataset.state.versions
    .flatMap(([value, times]) => times.map((at) => ({ at, value })))
    .filter(({ at }) => at <= dataset.moment.at);
  return versions.map((version, index) => ({ ...version, number: index + 1, dataset })).reverse();
}

export async function fieldsOf(
  reader: Reader,
  { dataset, at }: SchemaVersion,
): Promise<(ColumnShape & { name: string })[]> {
  const fields = (await reader.columnsOf(dataset)).flatMap(({ state: { name, life, shapes } }) => {
    const shape = valueAt(shapes, at);
    return shape && isLive(life, at) ? [{ ...shape, name }] : [];
  });
  return fields.sort((a, b) => a.position - b.position);
}
