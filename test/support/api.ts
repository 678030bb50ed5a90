import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { client } from './client.js';
import { at, builders } from './facts.js';

/** Selects what `nameOf` needs. */
export const ASSET = '{ name ... on Column { dataset { name } } }';
export const EDGE = `{ from ${ASSET} to ${ASSET} }`;

export const nameOf = (asset) => (asset.dataset ? `${asset.dataset.name}.${asset.name}` : asset.name);
export const namesOf = (assets) => (assets.nodes ?? assets).map(nameOf);
export const arrows = (edges) => edges.map(({ from, to }) => `${nameOf(from)}>${nameOf(to)}`);
/** A minute as a GraphQL literal. */
export const time = (minute) => JSON.stringify(at(minute));

/** A value as a GraphQL literal. */
export function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, member]) => `${key}: ${literal(member)}`)
    .join(', ')}}`;
}

/** For an estate whose datasets have dots in their names. */
export const atLastDot = (text) => text.split(/\.(?=[^.]*$)/);

/** The client and the builders for a namespace of its own, with helpers for writing queries out. */
export function apiAt(url, namespace = `test-${randomBytes(6).toString('hex')}`, key?, split?) {
  const api = client(url, namespace, key, split);
  const ask = async (field) => Object.values(await api.gql(`{ ${field} }`))[0];
  return {
    ...api,
    ...builders(namespace),
    url,
    namespace,
    ns: JSON.stringify(namespace),
    ask,
    /** An AssetRef. */
    of: (name) => literal(api.ref(name)),
    /** A DatasetRef or JobRef. */
    named: (name) => literal({ namespace, name }),
    job: (name, selection) =>
      ask(`job(namespace: ${JSON.stringify(namespace)}, name: ${JSON.stringify(name)}) { ${selection} }`),
    async send(...facts) {
      for (const fact of facts) await api.sendOne(fact);
    },
    mutate: async (call, selection = '') =>
      Object.values(await api.gql(`mutation { ${call} { errors { code field message } ${selection} } }`))[0],
    /** Every item of a connection, read in pages. `field` gives the field for its paging arguments. */
    async pages(field, selection, size, pick = (answer) => answer) {
      const items = [];
      for (let after = null, more = true; more; ) {
        const paged = `first: ${size}, after: ${JSON.stringify(after)}`;
        const { nodes, pageInfo } = pick(
          await ask(field(paged, `{ nodes ${selection} pageInfo { hasNextPage endCursor } }`)),
        );
        items.push(...nodes);
        [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
      }
      return items;
    },
  };
}

/** Subscribes over a socket of its own. */
export function subscribe(url, query, key?) {
  const socket = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    retryAttempts: 0,
    connectionParams: key && { authorization: `Bearer ${key}` },
  });
  const results = socket.iterate({ query });
  return {
    /** The next result as it came. */
    raw: async () => (await results.next()).value,
    async take(count) {
      const items = [];
      while (items.length < count) {
        const { data, errors } = (await results.next()).value;
        if (errors) throw new Error(errors[0].message);
        items.push(Object.values(data)[0]);
      }
      return items;
    },
    close: async () => socket.dispose(),
  };
}

/** Asks until the answer is truthy, and returns it. */
export async function eventually(ask) {
  for (let attempt = 0; attempt < 1200; attempt++) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(50);
  }
  throw new Error(`Never true: ${ask}`);
}
