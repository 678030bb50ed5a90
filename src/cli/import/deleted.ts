// Marquez only hides what is deleted there, and still gives its events.

import { z } from 'zod';
import { routeOf } from '../../../ingestors/connectors/marquez/catalog.js';
import {
  describe,
  jobFinder,
  keyOf,
  marquezNamespace,
  type Named,
  type Subject,
  subjectOf,
} from '../../../ingestors/connectors/marquez/names.js';
import { eventOf } from '../../../ingestors/connectors/marquez/rebuild.js';
import { indexBy } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { type Micros, parseTime } from '../../base/time.js';
import type { Call } from '../bulk.js';
import type { ImportContext } from './context.js';
import { command, lookUp } from './requests.js';

export interface Deleted {
  subject: Subject;
  /** The time of the asset's last event in Marquez, which does not record when it was deleted. */
  at: Micros;
}

const LAST_RUN = {
  dataset: `query LastWrite($namespace: String!, $name: String!) {
    result: dataset(namespace: $namespace, name: $name) { removedAt lastWrite { startedAt } } }`,
  job: `query LastRun($namespace: String!, $name: String!) {
    result: job(namespace: $namespace, name: $name) { removedAt runs(first: 1) { nodes { startedAt } } } }`,
} as const;
const RETIRE = `mutation JobRetire($job: JobRef!, $reason: String) {
  result: jobRetire(job: $job, reason: $reason) { errors { message } } }`;

/** Those of `named` that Marquez no longer lists, and that are live in Headwater with no newer run. */
export async function findDeleted({ api, client, catalog }: ImportContext, named: Named): Promise<Deleted[]> {
  const findJob = jobFinder(named);
  const listed = new Set(
    catalog.namespaces
      .flatMap(({ datasets, jobs }) => [
        ...datasets.items.map(({ namespace, name }): Subject => ({ kind: 'dataset', namespace, name })),
        ...jobs.items.flatMap(findJob),
      ])
      .map(keyOf),
  );
  const namespaces = indexBy(catalog.namespaces, ({ name }) => name);
  const isListedWhole = ({ kind, namespace }: Subject): boolean =>
    namespaces.get(kind === 'job' ? marquezNamespace(namespace) : namespace)?.[`${kind}s`].missing === 0;
  const unlisted = Object.entries(named)
    .filter(([key]) => !listed.has(key))
    .map(([key, at]) => ({ subject: subjectOf(key), at }))
    .filter(({ subject }) => isListedWhole(subject));

  const deleted: Deleted[] = [];
  for (const kind of ['dataset', 'job'] as const) {
    const ofKind = unlisted.filter(({ subject }) => subject.kind === kind);
    const found = await lookUp(
      client,
      ofKind,
      ({ subject: { namespace, name } }) =>
        [LAST_RUN[kind], { namespace, name }] as Call<(typeof LAST_RUN)[typeof kind]>,
    );
    for (const [item, asset] of found) {
      if (!asset || asset.removedAt) continue;
      const run = 'runs' in asset ? asset.runs.nodes[0] : asset.lastWrite;
      if (run && (parseTime(run.startedAt) ?? 0) > item.at) continue;
      // A list that shrinks while it is read can skip a dataset.
      if (kind === 'job' || !(await api.find(routeOf('dataset', item.subject), z.object({})))) deleted.push(item);
    }
  }
  return deleted;
}

export function dropOf({ subject: { namespace, name }, at }: Deleted): JsonObject {
  const facets = { lifecycleStateChange: { lifecycleStateChange: 'DROP' } };
  return eventOf({ at: at + 1, body: { dataset: { namespace, name, facets } } });
}

/** Retires a job, and returns whether the server accepted that. */
export async function retire({ client, fail }: ImportContext, { subject }: Deleted): Promise<boolean> {
  const refusal = await command(client, RETIRE, { job: { namespace: subject.namespace, name: subject.name } });
  if (refusal) fail(describe(subject), refusal);
  return !refusal;
}
