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
import { allNodes, Client, PAGE_INFO } from './client.js';
import { type ConnectionOptions, withDefaults } from './connection.js';
import { bare } from './refs.js';
import { CHANGE, COLUMN, DATASET, IMPACTED, JOB, LINEAGE } from './selections.js';

export interface SubscribeOptions {
  /** The cursor of the last change that was dealt with. Without it, the feed starts when it is first read. */
  after?: string | undefined;
  /** Ends the feed, even while it waits. So does leaving the loop. */
  signal?: AbortSignal | undefined;
  /** Called when the connection is lost, and again when it is back. */
  onConnection?: ((connected: boolean) => void) | undefined;
}

const PAGE = 'first: 500, after: $after';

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
    return this.client.graphql(document, variables);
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
      if (!pageInfo.endCursor) throw new InvalidInput(`The query must select \`${PAGE_INFO}\`.`);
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
    // Asked for even with a cursor, so that a wrong address is an error and not a wait without end.
    const latest = await this.latestCursor();
    const { followFeed } = await import('./feed.js');
    yield* followFeed<Item>(this.client, { query: document, variables, after: after ?? latest, signal, onConnection });
  }

  changes({ filter, ...options }: SubscribeOptions & { filter?: ChangeFilter } = {}): AsyncGenerator<Change> {
    const document = `subscription ($filter: ChangeFilter, $after: String) {
      changes(filter: $filter, after: $after) { ${CHANGE} } }`;
    return this.subscribe(document, { filter: { ...filter, asset: filter?.asset && bare(filter.asset) } }, options);
  }

  latestCursor(): Promise<string> {
    return this.answer('{ answer: latestCursor }');
  }

  dataset(name: Name, { asOf }: AsOf = {}): Promise<DatasetDetails | null> {
    return this.named('dataset', DATASET, name, asOf);
  }

  job(name: Name, { asOf }: AsOf = {}): Promise<JobDetails | null> {
    return this.named('job', JOB, name, asOf);
  }

  column({ namespace, dataset, name }: ColumnName, { asOf }: AsOf = {}): Promise<ColumnDetails | null> {
    const document = `query ($namespace: String!, $dataset: String!, $name: String!, $asOf: DateTime) {
      answer: column(namespace: $namespace, dataset: $dataset, name: $name, asOf: $asOf) { ${COLUMN} } }`;
    return this.answer(document, { namespace, dataset, name, asOf });
  }

  datasets(filter: AssetFilter = {}): AsyncGenerator<DatasetDetails> {
    return this.listed('datasets', DATASET, filter);
  }

  columns(filter: AssetFilter = {}): AsyncGenerator<ColumnDetails> {
    return this.listed('columns', COLUMN, filter);
  }

  jobs(filter: AssetFilter = {}): AsyncGenerator<JobDetails> {
    return this.listed('jobs', JOB, filter);
  }

  lineage(of: AssetRef, options: LineageOptions): Promise<Lineage | null> {
    const document = `query ($of: AssetRef!, $direction: Direction!, $depth: Int, $limit: Int, $asOf: DateTime) {
      answer: lineage(of: $of, direction: $direction, depth: $depth, limit: $limit, asOf: $asOf) { ${LINEAGE} } }`;
    return this.answer(document, { ...options, of: bare(of) });
  }

  /** All that a change to an asset can reach, with no list cut short. */
  async impact(of: AssetRef, { asOf }: AsOf = {}): Promise<Impact | null> {
    const ask = <Part>(selection: string, paging: string = '', after?: string | null): Promise<Part> =>
      this.answer(
        `query ($of: AssetRef!, $asOf: DateTime ${paging}) { answer: impact(of: $of, asOf: $asOf) { ${selection} } }`,
        { of: bare(of), asOf, after },
      );
    const all = <List extends keyof typeof IMPACTED>(list: List): Promise<Impact[List][number][]> =>
      allNodes(async (after) => {
        const selection = `page: ${list}(first: 10000, after: $after) { nodes { ${IMPACTED[list]} } ${PAGE_INFO} }`;
        return (await ask<{ page: Connection<Impact[List][number]> }>(selection, '$after: String', after)).page;
      });
    const found = await ask<Pick<Impact, 'owners'> | null>('owners');
    return (
      found && { ...found, columns: await all('columns'), datasets: await all('datasets'), jobs: await all('jobs') }
    );
  }

  private async answer<Answer>(document: string, variables: object = {}): Promise<Answer> {
    return (await this.query<{ answer: Answer }>(document, variables)).answer;
  }

  private named<Answer>(
    field: string,
    selection: string,
    { namespace, name }: Name,
    asOf: AsOf['asOf'],
  ): Promise<Answer> {
    const document = `query ($namespace: String!, $name: String!, $asOf: DateTime) {
      answer: ${field}(namespace: $namespace, name: $name, asOf: $asOf) { ${selection} } }`;
    return this.answer(document, { namespace, name, asOf });
  }

  private listed<Node>(field: string, selection: string, filter: AssetFilter): AsyncGenerator<Node> {
    const document = `query ($filter: AssetFilter, $after: String) {
      answer: ${field}(filter: $filter, ${PAGE}) { nodes { ${selection} } ${PAGE_INFO} } }`;
    return this.paginate(document, { filter }, (data: { answer: Connection<Node> }) => data.answer);
  }
}
