// What the server already has of a warehouse, and of the files' jobs.

import { dig } from '../../../src/base/json.js';
import { LIMITS } from '../../../src/base/limits.js';
import { askAll, type Call } from '../../../src/cli/bulk.js';
import { allNodes, type Client, PAGE_INFO, type Page } from '../../../src/client/client.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { Schema } from './trace.js';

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

export type Knowledge = Pick<Known, 'isReadable' | 'names' | 'schemas' | 'outputs'>;

/** To a producer's key, which cannot read, the server seems empty. */
export class Known {
  private constructor(
    private readonly client: Client,
    readonly isReadable: boolean,
  ) {}

  static async to(client: Client): Promise<Known> {
    const { viewer } = await client.graphql<{ viewer: { roles: string[] } }>('{ viewer { roles } }');
    return new Known(client, !viewer.roles.every((role) => role === 'PRODUCER'));
  }

  async names(kind: 'datasets' | 'jobs', namespace: string): Promise<string[]> {
    if (!this.isReadable) return [];
    const query = `query($namespace: String, $after: String) {
      page: ${kind}(filter: { namespace: $namespace }, first: 5000, after: $after) { nodes { name } ${PAGE_INFO} } }`;
    const assets = await allNodes(
      async (after) => (await this.client.graphql<{ page: Page<{ name: string }> }>(query, { namespace, after })).page,
    );
    return assets.map(({ name }) => name);
  }

  async schemas(namespace: string, tables: readonly string[]): Promise<Map<string, Schema>> {
    const selection = `columns(first: ${LIMITS.pageSize}) { nodes { name type inSchema } }`;
    const calls = this.isReadable ? tables.map((name) => callOf('dataset', namespace, name, selection)) : [];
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
