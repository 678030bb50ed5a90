// Runs, schemas and parses race each other. Once nothing is pending, the order must have left no trace.
// HEADWATER_ORDER_SEEDS=200 tries more histories.
import { expect, test } from '@jest/globals';
import { random } from '../../properties/random.js';
import { apiAt } from '../../support/api.js';
import { withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';

const server = useServer();
const seeds = Array.from({ length: Number(process.env.HEADWATER_ORDER_SEEDS ?? 4) }, (_, i) => i + 1);

const QUERIES = [
  (from) => `select * from ${from}`,
  (from) => `select md5(x) as x, y as z from ${from} where k > 0`,
  (from, to) => `insert into ${to} select x, y from ${from}`,
  (from, to) => `insert into ${to} (z, x) with cte as (select * from ${from}) select x, y from cte`,
  (from) => `select x, w from ${from} join extra using (k)`,
  (from) => `select lookup(k) as x, y, 1 as z from ${from}`,
  (from, to) => `insert into ${to} (x) select y from ${from} where is_wanted(k); update ${to} set z = x`,
  () => 'not sql at all',
];

function history(seed, t) {
  const r = random(`order ${seed}`);
  const schema = () =>
    r
      .some(['x', 'y', 'z', 'k', 'w'], 2, 4)
      .map((name) => `${name}:int`)
      .join(' ');
  const scans = r.times(2, 4, () => t.snapshot(r.between(0, 40), { [r.pick(['a', 'b', 'c', 'extra'])]: schema() }));
  const runs = r.times(4, 7, (index) => {
    const [from, to] = r.pick([
      ['a', 'b'],
      ['a', 'b'],
      ['b', 'c'],
    ]);
    const [start, sql] = [r.between(0, 38), r.pick(QUERIES)(from, to)];
    const cols = r.pick([
      undefined,
      `${to}.x <- ${from}.x:untyped`,
      `${to}.x <- ${from}.x:filter ${from}.y:filter`,
      `${to}.y <- ${from}.y:untyped; ${to}.z <- ${sql.includes('cte') ? 'cte' : from}.x`,
    ]);
    if (r.chance(0.2)) return [withSql(t.jobEvent(`make_${to}`, start, `${from} -> ${to}`, { cols }), sql)];
    return ['START', r.pick(['COMPLETE', 'COMPLETE', 'FAIL'])].map((type, step) => {
      const options = {
        run: `r${index}`,
        cols: r.chance(0.8) ? cols : undefined,
        schema: r.chance(0.3) ? { [r.pick([from, to])]: schema() } : {},
      };
      const event = t.event(
        type,
        `make_${to}`,
        start + index / 10 + step * r.between(1, 3),
        `${from} -> ${to}`,
        options,
      );
      return r.chance(0.85) ? withSql(event, sql) : event;
    });
  });
  // Facts of one instant are ordered by their digests, which differ between namespaces.
  const spread = (fact, index) => {
    const field = fact.takenAt ? 'takenAt' : 'eventTime';
    return { ...fact, [field]: new Date(Date.parse(fact[field]) + index).toISOString() };
  };
  return [
    t.datasetEvent('a', 0, { facets: { a: { tags: { tags: [{ key: 'pii', field: 'x' }] } } } }),
    ...scans,
    ...runs.flat(),
  ].map(spread);
}

async function answers(t) {
  const end = '{ name ... on Column { dataset { name } } }';
  const edges = `edges { from ${end} to ${end} firstSeenAt lastSeenAt endedAt blind parsed transformations { subtype masking } }`;
  const { datasets, runs } = await t.gql(`{
    datasets(filter: { namespace: ${t.ns} }) { nodes { name firstSeenAt confirmed possibleTags { name }
      columns { nodes { name firstSeenAt inSchema tags { name } possibleTags { name reason } } } } }
    runs(filter: { namespace: ${t.ns} }) { nodes { startedAt parse { gaps { kind } disagreements { kind } } } } }`);
  const names = datasets.nodes.flatMap(({ name, columns }) => [
    name,
    ...columns.nodes.map((column) => `${name}.${column.name}`),
  ]);
  const lineage = await Promise.all(
    names.map((name) =>
      t.ask(`lineage(of: ${t.of(name)}, direction: UPSTREAM, depth: 1, since: "2000-01-01") { ${edges} }`),
    ),
  );
  const lines: string[] = lineage.flatMap((graph) => graph.edges.map((edge) => JSON.stringify(edge)));
  return { datasets, runs, edges: lines.toSorted() };
}

test.each(seeds)('history %i gives the same graph in any order, and all of it has a proof', async (seed) => {
  const [batched, stepwise] = [apiAt(server.url), apiAt(server.url)];
  const facts = history(seed, batched);
  await batched.send(...facts.filter(({ takenAt }) => takenAt));
  await batched.sendBatch(facts.filter(({ eventTime }) => eventTime));
  const r = random(`delivery ${seed}`);
  for (const fact of r.shuffled(history(seed, stepwise))) {
    await stepwise.send(fact);
    if (r.chance(0.5)) await server.parsed();
  }
  await server.parsed();
  const expected = await answers(batched);
  expect(await answers(stepwise)).toEqual(expected);
  expect(expected.edges.length).toBeGreaterThan(0);
  for (const { name } of expected.datasets.nodes) {
    await prove(stepwise, name, { direction: 'UPSTREAM', since: '2000-01-01' });
  }
  await prove(stepwise, 'a.x', { direction: 'DOWNSTREAM' });
});
