// A client for one namespace of a running server. Assets are named 'dataset' or 'dataset.column'.
import { at, splitColumn } from './facts.js';

const ASSET = '{ name ... on Column { dataset { name } } }';
const label = (asset) => (asset.dataset ? `${asset.dataset.name}.${asset.name}` : asset.name);
const instant = (minute) => (minute === undefined ? null : at(minute));
const sorted = (items: string[]) => items.toSorted();

export function client(url, namespace, key = process.env.HEADWATER_API_KEY, split = splitColumn) {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };

  async function post(path, body) {
    const signal = AbortSignal.timeout(60_000);
    const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body), signal });
    return { status: response.status, text: await response.text() };
  }

  async function accept(path, body) {
    const { status, text } = await post(path, body);
    if (status >= 300 || text.includes('partial_success')) throw new Error(`${path}: ${status} ${text.slice(0, 300)}`);
  }

  async function gql(query, variables) {
    const { data, errors } = JSON.parse((await post('/graphql', { query, variables })).text);
    if (errors) throw new Error(`GraphQL: ${errors[0].message}`);
    return data;
  }

  function ref(name) {
    if (typeof name !== 'string') return name;
    if (!name.includes('.')) return { dataset: { namespace, name } };
    const [dataset, column] = split(name);
    return { column: { namespace, dataset, name: column } };
  }

  async function read(name, selection, minute) {
    const { dataset, column } = ref(name);
    const query = column
      ? `query($namespace: String!, $dataset: String!, $name: String!, $asOf: DateTime) {
           found: column(namespace: $namespace, dataset: $dataset, name: $name, asOf: $asOf) { ${selection} } }`
      : `query($namespace: String!, $name: String!, $asOf: DateTime) {
           found: dataset(namespace: $namespace, name: $name, asOf: $asOf) { ${selection} } }`;
    return (await gql(query, { ...(column ?? dataset), asOf: instant(minute) })).found;
  }

  async function lineage(name, direction, { minute, since, depth, limit = 1000 } = {}) {
    const { lineage: graph } = await gql(
      `query($of: AssetRef!, $direction: Direction!, $asOf: DateTime, $since: DateTime, $depth: Int, $limit: Int) {
         lineage(of: $of, direction: $direction, asOf: $asOf, since: $since, depth: $depth, limit: $limit) {
           truncated nodes { depth asset ${ASSET} } edges { from ${ASSET} to ${ASSET} job { name } } } }`,
      { of: ref(name), direction, asOf: instant(minute), since: instant(since), depth, limit },
    );
    if (!graph) return null;
    const others = graph.nodes.filter((node) => node.depth > 0);
    return {
      truncated: graph.truncated,
      names: sorted(others.map((node) => label(node.asset))),
      depths: Object.fromEntries(others.map((node) => [label(node.asset), node.depth])),
      edges: sorted(graph.edges.map((edge) => `${label(edge.from)}>${label(edge.to)} ${edge.job?.name}`)),
    };
  }

  async function mutate(signature, call, variables) {
    const { result } = await gql(`mutation(${signature}) { result: ${call} { errors { message } } }`, variables);
    if (result.errors.length > 0) throw new Error(`UserError: ${result.errors[0].message}`);
  }

  const labelling = (mutation, argument) => (assets, value) =>
    mutate(
      '$assets: [AssetRef!]!, $values: [String!]!',
      `${mutation}(assets: $assets, ${argument}: $values, reason: "test")`,
      {
        assets: [assets].flat().map(ref),
        values: [value],
      },
    );
  const names = (field) => async (name, minute) =>
    sorted((await read(name, `${field} { name }`, minute))[field].map((item) => item.name));

  return {
    post,
    gql,
    read,
    ref,
    lineage,
    sendOne: (fact) => accept(fact.takenAt ? '/api/v1/snapshots' : '/api/v1/lineage', fact),
    sendBatch: (events) => accept('/api/v1/lineage/batch', events),
    up: async (name, minute) => (await lineage(name, 'UPSTREAM', { minute }))?.names,
    down: async (name, minute) => (await lineage(name, 'DOWNSTREAM', { minute }))?.names,
    tags: names('tags'),
    possibleTags: names('possibleTags'),
    owners: names('owners'),
    tag: labelling('tagsAdd', 'tags'),
    untag: labelling('tagsRemove', 'tags'),
    block: labelling('tagsBlock', 'tags'),
    unblock: labelling('tagsUnblock', 'tags'),
    own: labelling('ownersAdd', 'owners'),
    disown: labelling('ownersRemove', 'owners'),
    define: (tag) => mutate('$tag: TagInput!', 'tagDefine(tag: $tag)', { tag }),
    retire: (name) => mutate('$job: JobRef!', 'jobRetire(job: $job)', { job: { namespace, name } }),

    async why(name, tagName) {
      const { tags } = await read(
        name,
        `tags { name inherited origins { nodes ${ASSET} } path { from ${ASSET} to ${ASSET} } }`,
      );
      const tag = tags.find((item) => item.name === tagName);
      const path = tag.path.map((edge) => `${label(edge.from)}>${label(edge.to)}`);
      return { inherited: tag.inherited, origins: sorted(tag.origins.nodes.map(label)), path };
    },

    async columns(name, minute) {
      const { columns } = await read(name, 'columns { nodes { name type } }', minute);
      return columns.nodes.map((column) => (column.type ? `${column.name}:${column.type}` : column.name));
    },

    async list(field, filter = {}) {
      const selection = field === 'columns' ? '{ name dataset { name } }' : '{ name }';
      const data = await gql(
        `query($filter: AssetFilter) { ${field}(filter: $filter, first: 100) { nodes ${selection} } }`,
        {
          filter: { namespace, ...filter },
        },
      );
      return sorted(data[field].nodes.map(label));
    },

    async runs(name) {
      const { job } = await gql(
        `query($namespace: String!, $name: String!) { job(namespace: $namespace, name: $name) {
           runs(first: 100) { nodes { state } } } }`,
        { namespace, name },
      );
      return job.runs.nodes.map((run) => run.state);
    },

    async impact(name) {
      const { impact } = await gql(
        `query($of: AssetRef!) { impact(of: $of) { owners jobs { nodes { name } }
           columns { nodes { column { name dataset { name } } } } datasets { nodes { certain dataset { name } } } } }`,
        { of: ref(name) },
      );
      return {
        columns: sorted(impact.columns.nodes.map((node) => label(node.column))),
        datasets: sorted(impact.datasets.nodes.map((node) => node.dataset.name + (node.certain ? '' : '?'))),
        jobs: sorted(impact.jobs.nodes.map(label)),
        owners: sorted(impact.owners),
      };
    },

    /** Entries such as '3 COLUMN_REMOVED a.x!': the minute, the kind, the asset, and '!' if it is breaking. */
    async drift() {
      const { drift } = await gql(
        `query($filter: DriftFilter) { drift(filter: $filter, first: 100) {
           nodes { at kind breaking dataset { name } column { name } } } }`,
        { filter: { namespace } },
      );
      return sorted(
        drift.nodes.map((change) => {
          const minute = (Date.parse(change.at) - Date.parse(at(0))) / 60_000;
          const asset = change.dataset.name + (change.column ? `.${change.column.name}` : '');
          return `${minute} ${change.kind} ${asset}${change.breaking ? '!' : ''}`;
        }),
      );
    },

    /** The changes after a cursor, such as 'TAG_ADDED b.y pii', and the cursor to go on from. */
    async changes(after, kinds) {
      const entries = [];
      for (let more = true; more; ) {
        const { audit } = await gql(
          `query($filter: ChangeFilter, $after: String) { audit(filter: $filter, after: $after, first: 100) {
             pageInfo { hasNextPage } nodes { cursor kind tag owner asset ${ASSET} } } }`,
          { filter: { namespace, kinds }, after },
        );
        entries.push(
          ...audit.nodes.map((item) =>
            `${item.kind} ${item.asset ? label(item.asset) : ''} ${item.tag ?? item.owner ?? ''}`.trim(),
          ),
        );
        after = audit.nodes.at(-1)?.cursor ?? after;
        more = audit.pageInfo.hasNextPage;
      }
      return { entries: sorted(entries), cursor: after };
    },
  };
}
