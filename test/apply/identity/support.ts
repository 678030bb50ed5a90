import { randomBytes } from 'node:crypto';
import { apiAt } from '../../support/api.js';
import { facet, splitColumn } from '../../support/facts.js';

export const unique = () => `h${randomBytes(6).toString('hex')}`;
export const symlink = (namespace, name) => ({ symlinks: { identifiers: [{ namespace, name, type: 'TABLE' }] } });

export const from = (integration, event, processingType = 'BATCH') => ({
  ...event,
  job: { ...event.job, facets: { ...event.job.facets, jobType: facet({ integration, processingType }) } },
});

/** A client whose short names stand for real ones, as in `{ members: ['s3://lake', 'crm/members'] }`. */
export function withNames(url, given, isReversed = false) {
  const api = apiAt(url);
  const real = (short) =>
    given[short] ? { namespace: given[short][0], name: given[short][1] } : { namespace: api.namespace, name: short };
  const respelled = (fact) =>
    JSON.parse(JSON.stringify(fact), (_, item) =>
      item?.namespace === api.namespace && given[item.name] ? { ...item, ...real(item.name) } : item,
    );
  function ref(asset) {
    if (!asset.includes('.')) return { dataset: real(asset) };
    const [short, name] = splitColumn(asset);
    return { column: { namespace: real(short).namespace, dataset: real(short).name, name } };
  }
  const read = (asset, selection, minute?) => api.read(ref(asset), selection, minute);
  const pair = (mutation, second) => async (one, other) => {
    const query = `mutation($one: DatasetRef!, $other: DatasetRef!) { result: ${mutation}(dataset: $one, ${second}: $other) { errors { message } } }`;
    return (await api.gql(query, { one: real(one), other: real(other) })).result.errors.map(({ message }) => message);
  };
  return {
    ...api,
    api,
    real,
    ref,
    read,
    send: (...facts) => api.send(...(isReversed ? facts.toReversed() : facts).map(respelled)),
    tag: (asset, tag) => api.tag(ref(asset), tag),
    tags: (asset) => api.tags(ref(asset)),
    possibleTags: (asset) => api.possibleTags(ref(asset)),
    up: (asset) => api.up(ref(asset)),
    areOne: async (one, other) => (await read(one, 'id')).id === (await read(other, 'id')).id,
    unlink: pair('datasetsUnlink', 'from'),
    merge: pair('datasetsMerge', 'into'),
  };
}

/** One job writes a column under the name `written`, and a later one reads it under the name `read`. */
export const across = (t) => [
  t.done('fill', 1, 'a -> written', { cols: 'written.x <- a.x', schema: { written: 'x:text' } }),
  t.done('copy', 2, 'read -> b', { cols: 'b.x <- read.x', schema: { b: 'x:text' } }),
];
