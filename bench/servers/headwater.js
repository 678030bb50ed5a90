// Headwater's API. The ingest and small reads have the same form as the peer's, so that one workload drives both.
import { checkEqual } from '../checks.js';
import { labelEvent, NAMESPACE, startOfNight } from '../estate/events.js';
import { Http } from './http.js';

export const COLUMN_NAME = '... on Column { name dataset { name } }';
export const fullName = ({ dataset, name }) => (dataset ? `${dataset.name}.${name}` : name);
const names = (items) => items.map(({ name }) => name);

const UPSTREAM = `query ($column: ColumnRef!, $asOf: DateTime) {
  lineage(of: { column: $column }, direction: UPSTREAM, limit: 10000, asOf: $asOf) {
    truncated
    nodes { asset { id ${COLUMN_NAME} } }
    edges { from { id } to { id } }
  }
}`;
const TABLE = `query ($namespace: String!, $name: String!, $asOf: DateTime) {
  dataset(namespace: $namespace, name: $name, asOf: $asOf) {
    name tags { name } owners { name }
    columns { nodes { name type tags { name } owners { name } } }
  }
}`;
const SEARCH = `query ($text: String!, $first: Int) {
  search(text: $text, first: $first) { nodes { asset { __typename namespace name } } }
}`;
const RUNS = 'query ($filter: RunFilter) { runs(filter: $filter, first: 1) { totalCount } }';
const FEED = `query ($after: String) {
  audit(after: $after, first: 10000) {
    nodes { kind tag asset { name ${COLUMN_NAME} } }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** An event counts when reads show it, and not when it is only stored. */
const UNTIL_APPLIED = { prefer: 'wait=240' };

export class Headwater extends Http {
  hasBatches = true;
  hasTags = true;
  hasOwners = true;
  hasIndirectEdges = true;
  searchesJobs = true;

  async graphql(query, variables) {
    const { ms, text } = await this.send('POST', '/graphql', JSON.stringify({ query, variables }));
    const { data, errors } = JSON.parse(text);
    if (errors) throw new Error(errors[0].message);
    return { ms, data };
  }

  sendEvent(body) {
    return this.send('POST', '/api/v1/lineage', body, UNTIL_APPLIED);
  }

  async sendBatch(body) {
    const { failed_events } = JSON.parse((await this.send('POST', '/api/v1/lineage/batch', body, UNTIL_APPLIED)).text);
    checkEqual('Events of a batch that failed', failed_events, []);
  }

  async metric(name) {
    const { text } = await this.send('GET', '/metrics');
    const value = new RegExp(`^${name} (\\S+)$`, 'm').exec(text)?.[1];
    if (value === undefined) throw new Error(`/metrics has no ${name}.`);
    return Number(value);
  }

  /** Commands count too. */
  storedFacts() {
    return this.metric('headwater_journal_facts');
  }

  async completedRuns(night) {
    const filter = { since: startOfNight(night), until: startOfNight(night + 1), states: ['COMPLETED'] };
    return (await this.graphql(RUNS, { filter })).data.runs.totalCount;
  }

  async labelTable(name, labels) {
    await this.sendEvent(JSON.stringify(labelEvent(name, labels)));
  }

  async upstream(column, asOf) {
    const { ms, data } = await this.graphql(UPSTREAM, { column, asOf });
    const { truncated, nodes, edges } = data.lineage;
    checkEqual('The lineage is truncated', truncated, false);
    const byId = new Map(nodes.map(({ asset }) => [asset.id, fullName(asset)]));
    return {
      ms,
      columns: nodes.map(({ asset }) => fullName(asset)),
      edges: edges.map(({ from, to }) => [byId.get(from.id), byId.get(to.id)]),
    };
  }

  async table(name, asOf) {
    const { ms, data } = await this.graphql(TABLE, { namespace: NAMESPACE, name, asOf });
    const labelled = (asset) => ({ ...asset, tags: names(asset.tags), owners: names(asset.owners) });
    return { ms, ...labelled(data.dataset), columns: data.dataset.columns.nodes.map(labelled) };
  }

  async search(text, first) {
    const { ms, data } = await this.graphql(SEARCH, { text, first });
    return { ms, hits: data.search.nodes.map(({ asset }) => asset) };
  }

  /** `tagsAdd`, `ownersRemove` and the like. `effect` holds the numbers of assets by kind of change. */
  async command(name, assets, label) {
    const argument = name.startsWith('tags') ? 'tags' : 'owners';
    const { ms, data } = await this.graphql(
      `mutation ($assets: [AssetRef!]!, $label: String!) {
        payload: ${name}(assets: $assets, ${argument}: [$label]) {
          errors { message }
          effect { changes { kind assets { datasets columns } } }
        }
      }`,
      { assets, label },
    );
    checkEqual(`The errors of ${name}`, data.payload.errors, []);
    return { ms, effect: Object.fromEntries(data.payload.effect.changes.map(({ kind, assets }) => [kind, assets])) };
  }

  async latestCursor() {
    return (await this.graphql('{ latestCursor }')).data.latestCursor;
  }

  async changesAfter(after) {
    const { nodes, pageInfo } = (await this.graphql(FEED, { after })).data.audit;
    return pageInfo.hasNextPage ? nodes.concat(await this.changesAfter(pageInfo.endCursor)) : nodes;
  }
}
