import { required } from '../base/collections.js';
import { InvalidInput } from '../base/errors.js';
import type { Name } from '../model/openlineage/facets.js';
import type {
  AsOf,
  AssetFilter,
  AssetRef,
  Change,
  ChangeFilter,
  ColumnDetails,
  ColumnName,
  Connection,
  DatasetDetails,
  Impact,
  JobDetails,
  Lineage,
  LineageOptions,
} from './answers.js';
import { allNodes, Client } from './client.js';
import { type ConnectionOptions, withDefaults } from './connection.js';
import type { Result } from './operations.js';
import { bare } from './refs.js';
import * as SELECT from './selections.js';

export interface SubscribeOptions {
  /** The cursor of the last change that was dealt with. Without it, the feed starts when it is first read. */
  after?: string | undefined;
  /** Ends the feed, even while it waits. So does leaving the loop. */
  signal?: AbortSignal | undefined;
  /** Called when the connection is lost, and again when it is back. */
  onConnection?: ((connected: boolean) => void) | undefined;
}

function checkResumable(document: string): void {
  if (!/\bafter\s*:\s*\$after\b/.test(document)) throw new InvalidInput('The operation must pass `after: $after`.');
}

/** Asks a server, and follows its changes. A helper gives null for an asset that no fact names. */
export class Headwater {
  private readonly client: Client;

  constructor(options: ConnectionOptions = {}) {
    this.client = new Client(withDefaults(options));
  }

  /** Any query or mutation. It rejects if the answer has GraphQL errors. */
  query<Data>(document: string, variables: object = {}): Promise<Data> {
    return this.client.untypedGraphql(document, variables);
  }

  /** Every node of a connection, a page at a time. The query takes `$after`, and selects `nodes` and `pageInfo`. */
  async *paginate<Data, Node>(
    document: string,
    variables: object,
    connectionIn: (data: Data) => Connection<Node>,
  ): AsyncGenerator<Node> {
    checkResumable(document);
    for (let after: string | null = null; ; ) {
      const { nodes, pageInfo }: Connection<Node> = connectionIn(await this.query(document, { ...variables, after }));
      yield* nodes;
      if (!pageInfo.hasNextPage) return;
      if (!pageInfo.endCursor) throw new InvalidInput('The query must select `pageInfo { hasNextPage endCursor }`.');
      after = pageInfo.endCursor;
    }
  }

  /** Any subscription that takes `$after` and selects `cursor`. It outlasts lost connections: no gap, no repeat. */
  async *subscribe<Item extends { cursor: string }>(
    document: string,
    variables: object = {},
    { after, signal, onConnection }: SubscribeOptions = {},
  ): AsyncGenerator<Item> {
    checkResumable(document);
    // This request is made even when a cursor is given, so that a wrong address fails and is not retried for ever.
    const latest = await this.latestCursor();
    const { followFeed } = await import('./feed.js');
    yield* followFeed<Item>(this.client, { query: document, variables, after: after ?? latest, signal, onConnection });
  }

  changes({ filter, ...options }: SubscribeOptions & { filter?: ChangeFilter } = {}): AsyncGenerator<Change> {
    const variables = { filter: { ...filter, asset: filter?.asset && bare(filter.asset) } };
    return this.subscribe<Result<typeof SELECT.CHANGES>['changes']>(SELECT.CHANGES, variables, options);
  }

  async latestCursor(): Promise<string> {
    return (await this.client.graphql(SELECT.LATEST_CURSOR)).latestCursor;
  }

  async dataset({ namespace, name }: Name, { asOf }: AsOf = {}): Promise<DatasetDetails | null> {
    return (await this.client.graphql(SELECT.DATASET, { namespace, name, asOf })).dataset;
  }

  async job({ namespace, name }: Name, { asOf }: AsOf = {}): Promise<JobDetails | null> {
    return (await this.client.graphql(SELECT.JOB, { namespace, name, asOf })).job;
  }

  async column({ namespace, dataset, name }: ColumnName, { asOf }: AsOf = {}): Promise<ColumnDetails | null> {
    return (await this.client.graphql(SELECT.COLUMN, { namespace, dataset, name, asOf })).column;
  }

  datasets(filter: AssetFilter = {}): AsyncGenerator<DatasetDetails> {
    return this.paginate(SELECT.DATASETS, { filter }, (data: Result<typeof SELECT.DATASETS>) => data.datasets);
  }

  columns(filter: AssetFilter = {}): AsyncGenerator<ColumnDetails> {
    return this.paginate(SELECT.COLUMNS, { filter }, (data: Result<typeof SELECT.COLUMNS>) => data.columns);
  }

  jobs(filter: AssetFilter = {}): AsyncGenerator<JobDetails> {
    return this.paginate(SELECT.JOBS, { filter }, (data: Result<typeof SELECT.JOBS>) => data.jobs);
  }

  async lineage(of: AssetRef, options: LineageOptions): Promise<Lineage | null> {
    return (await this.client.graphql(SELECT.LINEAGE, { ...options, of: bare(of) })).lineage;
  }

  /** All that a change to an asset can reach, with no list cut short. */
  async impact(of: AssetRef, { asOf }: AsOf = {}): Promise<Impact | null> {
    const { client } = this;
    const given = { of: bare(of), asOf };
    const { impact } = await client.graphql(SELECT.IMPACT_OWNERS, given);
    const all = <Node>(
      read: (
        variables: typeof given & { after: string | null },
      ) => Promise<{ impact: { page: Connection<Node> } | null }>,
    ): Promise<Node[]> => allNodes(async (after) => required((await read({ ...given, after })).impact, 'impact').page);
    return (
      impact && {
        ...impact,
        columns: await all((variables) => client.graphql(SELECT.IMPACT_COLUMNS, variables)),
        datasets: await all((variables) => client.graphql(SELECT.IMPACT_DATASETS, variables)),
        jobs: await all((variables) => client.graphql(SELECT.IMPACT_JOBS, variables)),
      }
    );
  }
}
