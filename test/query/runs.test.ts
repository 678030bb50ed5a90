import { beforeAll, expect, test } from '@jest/globals';
import { apiAt, arrows, EDGE, namesOf, time } from '../support/api.js';
import { at, facet } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
let load;

beforeAll(async () => {
  t = apiAt(server.url, 'db');
  load = t.done('load', 3, 'a -> b', { parent: ['dag', 'p'], cols: 'b.x <- a.x' });
  load.outputs[0].outputFacets = { outputStatistics: facet({ rowCount: 5_000_000_000 }) };
  load.job.facets = { sql: facet({ query: 'select 1' }) };
  const stream = t.event('RUNNING', 'stream', 6, 'c -> D');
  stream.job.facets = { jobType: facet({ processingType: 'STREAMING' }) };
  const planned = t.done('planned', 8);
  planned.job.facets = {
    lineage: facet({
      entries: [
        { namespace: 'db', name: 'planned', type: 'JOB', inputs: [{ namespace: 'db', name: 'e', type: 'DATASET' }] },
      ],
    }),
  };
  await t.send(t.event('START', 'dag', 1, '', { run: 'p' }), load);
  // The parse is a fact too, and would otherwise fall anywhere among the next ones.
  await server.parsed();
  await t.send(
    t.event('FAIL', 'check', 4, 'b ->', {
      parent: ['dag', 'p'],
      runFacets: { errorMessage: facet({ message: 'Boom', stackTrace: 'at line 1' }) },
    }),
    t.done('orphan', 5, 'c -> d', { parent: ['silent', 's'] }),
    { ...stream, producer: 'flink' },
    t.datasetEvent('c', 7, { facets: { c: { schema: { fields: 'oops' }, tags: { tags: 7 } } } }),
    planned,
  );
});

const jobsOf = (runs) => namesOf((runs.nodes ?? runs).map(({ job }) => job));

test.each([
  [() => '', ['planned', 'stream', 'orphan', 'check', 'load', 'dag']],
  [() => `runId: "${load.run.runId}"`, ['load']],
  [() => 'states: [FAILED, RUNNING]', ['stream', 'check', 'dag']],
  [() => `since: ${time(3)}, until: ${time(4)}`, ['check', 'load']],
  [() => `dataset: ${t.named('b')}`, ['check', 'load']],
  [() => `dataset: ${t.named('e')}`, ['planned']],
  [() => `dataset: ${t.named('b')}, job: ${t.named('load')}`, ['load']],
  [() => `job: ${t.named('typo')}`, []],
  [() => 'namespace: "elsewhere"', []],
])('runs are filtered, counted and paged, newest first (%#)', async (filter, expected) => {
  expect(
    jobsOf(await t.pages((page, body) => `runs(filter: { ${filter()} }, ${page}) ${body}`, '{ job { name } }', 2)),
  ).toEqual(expected);
  expect(await t.ask(`runs(filter: { ${filter()} }) { totalCount }`)).toEqual({ totalCount: expected.length });
});

test('a run has its parent, children, rows, SQL and error', async () => {
  const [{ id, children }] = (
    await t.job(
      'dag',
      'runs { nodes { id children { nodes { error { message stackTrace } sql writes { rowCount dataset { name } } parent { id } } } } }',
    )
  ).runs.nodes;
  expect(children.nodes).toEqual([
    { error: { message: 'Boom', stackTrace: 'at line 1' }, sql: null, writes: [], parent: { id } },
    { error: null, sql: 'select 1', writes: [{ rowCount: 5_000_000_000, dataset: { name: 'b' } }], parent: { id } },
  ]);
  expect(jobsOf(await t.ask(`runs(filter: { parent: "${id}" }) { nodes { job { name } } }`))).toEqual([
    'check',
    'load',
  ]);
  expect(await t.ask(`node(id: "${id}") { ... on Run { startedAt } }`)).toEqual({ startedAt: at(1) });
});

test('a parent that never reported is shown from its child, and not listed', async () => {
  expect((await t.job('orphan', 'runs { nodes { parent { reported startedAt job { name } } } }')).runs.nodes).toEqual([
    { parent: { reported: false, startedAt: at(5), job: { name: 'silent' } } },
  ]);
  expect(await t.list('jobs')).not.toContain('silent');
});

test('the diagnosis names producers, blind jobs, lookalikes and runs that never ended', async () => {
  const { producers, blindJobs, lookalikes, unfinishedRuns } =
    await t.ask(`diagnosis { producers { producer jobCount lastEventAt }
    blindJobs { nodes { job { name } edges ${EDGE} } } lookalikes { nodes { datasets { name } } } unfinishedRuns { nodes { job { name } } } }`);
  expect(producers).toEqual([
    { producer: 'urn:headwater:conformance', jobCount: 5, lastEventAt: at(8) },
    { producer: 'flink', jobCount: 1, lastEventAt: at(6) },
  ]);
  expect(blindJobs.nodes.map(({ job, edges }) => [job.name, ...arrows(edges)])).toEqual([
    ['orphan', 'c>d'],
    ['stream', 'c>D'],
  ]);
  expect(lookalikes.nodes.map(({ datasets }) => namesOf(datasets))).toEqual([['D', 'd']]);
  expect(jobsOf(unfinishedRuns)).toEqual(['dag']);
});

test('warnings are listed with their fact, which is kept whole', async () => {
  const warnings = await t.pages(
    (page, body) => `ingestWarnings(${page}) ${body}`,
    '{ message subject fact { position kind payload } }',
    1,
  );
  expect(warnings.map(({ message }) => message.split(':')[0])).toEqual([
    'Skipped dataset.facets.schema',
    'Skipped dataset.facets.tags',
  ]);
  expect(warnings[0]).toMatchObject({
    subject: 'c',
    fact: { position: 7, kind: 'EVENT', payload: { dataset: { facets: { schema: { fields: 'oops' } } } } },
  });
});
