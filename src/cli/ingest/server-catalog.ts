// What the server already has, for the ingestors that compare their input with it.

import { z } from 'zod';
import type { FindWritten } from '../../../ingestors/connectors/database/lineage.js';
import type { DbtOptions } from '../../../ingestors/formats/dbt/index.js';
import { listedJob, type ReadListing } from '../../../ingestors/formats/jobs/listing.js';
import type { Knowledge } from '../../../ingestors/formats/sql-files/known.js';
import type { Schema } from '../../../ingestors/formats/sql-files/trace.js';
import { dig, textAt } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';
import { once } from '../../base/loader.js';
import { formatTime, parseTime } from '../../base/time.js';
import { allNodes, type Client, PAGE_INFO, type Page } from '../../client/client.js';
import type { Name } from '../../model/facts/reports.js';
import { effectsOn, writesIn } from '../../model/facts/sql-writes.js';
import { askAll, type Call } from '../bulk.js';

interface Column {
  name: string;
  type: string | null;
  inSchema: boolean;
}

const JOBS_PER_REQUEST = 250;
const TABLES_PER_REQUEST = LIMITS.itemsPerAnswer / LIMITS.pageSize - 1;

function callOf(field: 'dataset' | 'job', namespace: string, name: string, selection: string): Call {
  return { field, arguments: { namespace: ['String!', namespace], name: ['String!', name] }, selection };
}

/** By the rule of the server's own parses: a schema with no type may lack columns. */
function schemaOf(columns: readonly Column[]): Schema | undefined {
  const listed = columns.filter(({ inSchema }) => inSchema);
  const names = new Set(listed.map(({ name }) => name));
  const fields = listed.map(({ name, type }) => {
    const parent = /^(.+)\./s.exec(name)?.[1];
    return { name, type: type ?? undefined, parent: parent !== undefined && names.has(parent) ? parent : undefined };
  });
  return fields.length > 0 ? { fields, partial: fields.every(({ type }) => type === undefined) } : undefined;
}

/** To a producer's key, which cannot read, the server seems empty. */
export class Known implements Knowledge {
  // The server is asked late, so that input which cannot be read is reported whether or not the server is there.
  readonly canRead = once(async (): Promise<boolean> => {
    const { viewer } = await this.client.graphql<{ viewer: { roles: string[] } }>('{ viewer { roles } }');
    return !viewer.roles.every((role) => role === 'PRODUCER');
  });

  constructor(private readonly client: Client) {}

  async names(kind: 'datasets' | 'jobs', namespace: string): Promise<string[]> {
    if (!(await this.canRead())) return [];
    const query = `query($namespace: String, $after: String) {
      page: ${kind}(filter: { namespace: $namespace }, first: 5000, after: $after) { nodes { name } ${PAGE_INFO} } }`;
    const assets = await allNodes(
      async (after) => (await this.client.graphql<{ page: Page<{ name: string }> }>(query, { namespace, after })).page,
    );
    return assets.map(({ name }) => name);
  }

  async schemas(namespace: string, tables: readonly string[]): Promise<Map<string, Schema>> {
    const selection = `columns(first: ${LIMITS.pageSize}) { nodes { name type inSchema } }`;
    const calls = (await this.canRead()) ? tables.map((name) => callOf('dataset', namespace, name, selection)) : [];
    const answers = await askAll<{ columns: { nodes: Column[] } } | null>(this.client, calls, TABLES_PER_REQUEST);
    return new Map(
      tables.flatMap((name, index) => {
        const schema = schemaOf(answers[index]?.columns.nodes ?? []);
        return schema ? [[name, schema] as const] : [];
      }),
    );
  }

  /** For each of these jobs that has SQL from a file, the datasets that it writes. */
  async outputs(namespace: string, jobs: readonly string[]): Promise<Map<string, Name[]>> {
    const calls = jobs.map((name) => callOf('job', namespace, name, 'facets outputs { namespace name }'));
    const answers = await askAll<{ facets: unknown; outputs: Name[] } | null>(this.client, calls, JOBS_PER_REQUEST);
    return new Map(
      jobs.flatMap((name, index) => {
        const job = answers[index];
        return job && dig(job.facets, 'sql', 'headwater') ? [[name, job.outputs] as const] : [];
      }),
    );
  }
}

const QUERY = `query($namespace: String!, $name: String!, $at: DateTime!, $later: Boolean) {
  jobListing(namespace: $namespace, name: $name, at: $at, later: $later) { at jobs } }`;

export function listingsOn(client: Client): ReadListing {
  return async (job, time, later) => {
    const variables = { ...job, at: formatTime(time), later };
    const { jobListing } = await client.graphql<{ jobListing: { at: string; jobs: unknown } | null }>(QUERY, variables);
    const at = parseTime(jobListing?.at ?? '');
    return at === null ? undefined : { at, jobs: z.array(listedJob).safeParse(jobListing?.jobs).data ?? [] };
  };
}

const FACETS = 'query($namespace: String!, $name: String!) { job(namespace: $namespace, name: $name) { facets } }';

export function askingServer(client: Client): Pick<DbtOptions, 'known' | 'scannedView' | 'listings'> {
  const known = new Known(client);
  return {
    known: (kind, namespace) => known.names(kind, namespace),
    scannedView: async ({ namespace, name }) => {
      if (!(await known.canRead())) return undefined;
      return textAt(await client.graphql(FACETS, { namespace, name: `${name}:view` }), 'job', 'facets', 'sql', 'query');
    },
    listings: listingsOn(client),
  };
}

const VIEWS_PER_REQUEST = 100;

export function writtenViewsOn(client: Client): FindWritten {
  return async (namespace, views) => {
    if (views.length === 0 || !(await new Known(client).canRead())) return [];
    const calls = views.map((name) => ({
      field: 'dataset',
      arguments: { namespace: ['String!', namespace], name: ['String!', name] } satisfies Record<
        string,
        [string, string]
      >,
      selection: 'producers { name facets }',
    }));
    const answers = await askAll<{ producers: { name: string; facets: unknown }[] } | null>(
      client,
      calls,
      VIEWS_PER_REQUEST,
    );
    return views.filter((view, at) =>
      answers[at]?.producers.some(({ name, facets }) => {
        const effects = effectsOn(writesIn(textAt(facets, 'sql', 'query') ?? ''), view);
        // A scan's own job for a view above it must not outlast the reason for that.
        return !name.includes(':through:') && (effects.has('ADDS') || effects.has('PART'));
      }),
    );
  };
}
