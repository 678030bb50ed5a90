// The facts of one `send` may be delivered in any order, and the answers must be the same. Numbers are minutes of
// event time; ../support/facts.ts explains the notation.
import { beforeEach } from '@jest/globals';
import { client } from '../support/client.js';
import { builders } from '../support/facts.js';

async function oneByOne(api, facts) {
  for (const fact of facts) await api.sendOne(fact);
}

const DELIVER = {
  'in order': oneByOne,
  reversed: (api, facts) => oneByOne(api, facts.toReversed()),
  'at once, twice': (api, facts) => {
    const events = facts.filter((fact) => !fact.takenAt);
    return Promise.all([...facts.map(api.sendOne), events.length > 0 && api.sendBatch(events)]);
  },
};

export const DELIVERIES = Object.keys(DELIVER);

let scenarios = 0;

/** A client, builders and `send` in one object, which moves to a fresh namespace before each test. */
export function useScenario(server, delivery) {
  const t: any = {};
  beforeEach(() => {
    scenarios += 1;
    const namespace = `conformance-${scenarios}`;
    const api = client(server.url, namespace);
    Object.assign(t, api, builders(namespace), { namespace, send: (...facts) => DELIVER[delivery](api, facts) });
  });
  return t;
}

export const tagsFacet = (...tags) => ({ tags: { tags: tags.map(([key, value, field]) => ({ key, value, field })) } });
export const ownersFacet = (...names) => ({ ownership: { owners: names.map((name) => ({ name })) } });
export const lifecycle = (lifecycleStateChange, more = {}) => ({
  lifecycleStateChange: { lifecycleStateChange, ...more },
});

/** Two jobs that copy a.x to b.x to c.x. */
export const chain = (t, minute = 1) => [
  t.done('ab', minute, 'a -> b', { cols: 'b.x <- a.x' }),
  t.done('bc', minute, 'b -> c', { cols: 'c.x <- b.x' }),
];
