import { describe, expect, test } from '@jest/globals';
import { facet } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { chain, DELIVERIES, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('a run is the union of its events', async () => {
    await t.send(
      t.event('START', 'load', 1, 'a -> b', { run: 'r', cols: 'b.y <- a.x' }),
      t.event('RUNNING', 'load', 2, 'c ->', { run: 'r' }),
      t.event('COMPLETE', 'load', 3, '', { run: 'r' }),
      t.event('OTHER', 'load', 4, '', { run: 'r' }),
    );
    expect(await t.runs('load')).toEqual(['COMPLETED']);
    expect(await t.up('b')).toEqual(['a', 'c']);
    expect(await t.up('b.y')).toEqual(['a.x']);
  });

  test('a later successful run replaces edges', async () => {
    await t.send(
      t.done('build', 1, 'a b -> out', { cols: 'out.v <- a.x b.x' }),
      t.done('build', 2, 'a c -> out', { cols: 'out.v <- a.x c.x' }),
    );
    expect(await t.up('out')).toEqual(['a', 'c']);
    expect(await t.up('out.v')).toEqual(['a.x', 'c.x']);
    expect(await t.down('b')).toEqual([]);
  });

  test('failed and unfinished runs add edges and end none', async () => {
    await t.send(
      t.done('load', 1, 'a -> b', { cols: 'b.y <- a.x' }),
      t.event('FAIL', 'load', 2, 'c -> b', { cols: 'b.y <- c.x' }),
      t.event('ABORT', 'load', 3),
      t.event('RUNNING', 'stream', 4, 'b -> d', { cols: 'd.z <- b.y' }),
    );
    expect(await t.runs('load')).toEqual(['ABORTED', 'FAILED', 'COMPLETED']);
    expect(await t.up('d.z')).toEqual(['a.x', 'b.y', 'c.x']);
    await t.send(t.done('load', 5, 'a -> b', { cols: 'b.y <- a.x' }));
    expect(await t.up('d.z')).toEqual(['a.x', 'b.y']);
  });

  test('edges are replaced for each job and output', async () => {
    await t.send(
      t.done('split', 1, 'in1 -> out1 shared'),
      t.done('split', 2, 'in2 -> out2 shared'),
      t.done('patch', 1, 'fix -> shared'),
    );
    expect(await t.up('out1')).toEqual(['in1']);
    expect(await t.up('shared')).toEqual(['fix', 'in2']);
  });

  test('two jobs keep their own edge between the same columns', async () => {
    await t.send(
      t.done('copy', 1, 'a -> b', { cols: 'b.y <- a.x' }),
      t.done('patch', 2, 'a -> b', { cols: 'b.y <- a.x:sum' }),
    );
    expect((await t.lineage('b.y', 'UPSTREAM')).edges).toEqual(['a.x>b.y copy', 'a.x>b.y patch']);
    await t.retire('patch');
    expect((await t.lineage('b.y', 'UPSTREAM')).edges).toEqual(['a.x>b.y copy']);
  });

  test('a run that reports less is not a change', async () => {
    const failure = { extractionError: facet({ totalTasks: 2, failedTasks: 1, errors: [] }) };
    await t.send(
      t.done('load', 1, 'a c -> b', { cols: 'b.y <- a.x c.x' }),
      t.done('load', 2, '-> b'),
      t.done('load', 3, 'a c -> b'),
      t.done('load', 4, 'a -> b', { cols: 'b.y <- a.x', runFacets: failure }),
    );
    expect(await t.up('b.y')).toEqual(['a.x', 'c.x']);
    await t.send(t.done('load', 5, 'a -> b'));
    expect(await t.up('b.y')).toEqual(['a.x']);
  });

  test('runs of one parent add up, and end older edges only when the parent completes', async () => {
    const insert = (minute, source, run) =>
      t.done('insert', minute, `${source} -> b`, { cols: `b.y <- ${source}.x`, parent: ['app', run] });
    await t.send(
      t.event('START', 'app', 1, '', { run: 'p1' }),
      insert(2, 'a', 'p1'),
      insert(3, 'c', 'p1'),
      t.done('app', 4, '', { run: 'p1' }),
      t.event('START', 'app', 11, '', { run: 'p2' }),
      insert(12, 'a', 'p2'),
    );
    expect(await t.up('b.y')).toEqual(['a.x', 'c.x']);
    await t.send(insert(13, 'd', 'p2'), t.done('app', 14, '', { run: 'p2' }));
    expect(await t.up('b.y')).toEqual(['a.x', 'd.x']);
  });

  test('a failed parent does not freeze the edges of a lone child', async () => {
    const model = (minute, source, run) => t.done('model', minute, `${source} -> b`, { parent: ['dbt', run] });
    await t.send(
      model(1, 'a', 'p1'),
      t.done('dbt', 2, '', { run: 'p1' }),
      model(3, 'c', 'p2'),
      t.event('FAIL', 'dbt', 4, '', { run: 'p2' }),
    );
    expect(await t.up('b')).toEqual(['c']);
  });

  test('a restarted stream replaces its edges', async () => {
    const facets = { jobType: facet({ processingType: 'STREAMING', integration: 'FLINK' }) };
    const stream = (minute, source) => ({
      ...t.event('RUNNING', 'feed', minute, `${source} -> b`),
      job: { namespace: t.namespace, name: 'feed', facets },
    });
    await t.send(stream(1, 'a'), stream(2, 'c'));
    expect(await t.up('b')).toEqual(['c']);
  });

  test('events of one instant have a fixed order', async () => {
    await t.send(...['START', 'COMPLETE', 'FAIL'].map((type) => t.event(type, 'load', 1, 'a -> b', { run: 'r' })));
    expect(await t.runs('load')).toEqual(['FAILED']);
  });

  test('a parent facet on only some events does not split a job', async () => {
    await t.send(
      t.event('START', 'flow', 1, '', { run: 'p' }),
      t.event('START', 'step', 2, 'a -> b', { run: 'r', parent: ['flow', 'p'] }),
      t.done('step', 3, '', { run: 'r' }),
      t.done('other', 4, 'c -> d', { run: 'r' }),
    );
    expect(await t.list('jobs')).toEqual(['flow', 'other', 'step']);
    expect([await t.runs('flow'), await t.runs('step')]).toEqual([['RUNNING'], ['COMPLETED']]);
    expect(await t.down('a')).toEqual(['b']);
  });

  test('job events, dataset events and one-sided runs', async () => {
    await t.send(
      t.done('make', 1, '-> a'),
      t.jobEvent('plan', 2, 'a -> b', { cols: 'b.y <- a.x' }),
      t.datasetEvent('lone', 3, { schema: { lone: 'k:int' } }),
    );
    expect(await t.runs('plan')).toEqual([]);
    expect(await t.up('b.y')).toEqual(['a.x']);
    expect([await t.down('lone'), await t.columns('lone')]).toEqual([[], ['k:int']]);
    expect(await t.lineage('unknown', 'UPSTREAM')).toBeNull();
  });

  test('column lineage may name what no list or schema does', async () => {
    await t.send(t.done('load', 1, '-> b', { cols: 'b.y <- a.x' }));
    expect(await t.up('b')).toEqual(['a']);
    expect(await t.read('a.x', 'inSchema type')).toEqual({ inSchema: false, type: null });
    await t.send(t.datasetEvent('a', 2, { schema: { a: 'x:text' } }));
    expect(await t.read('a.x', 'inSchema type')).toEqual({ inSchema: true, type: 'text' });
  });

  test('the explicit lineage facet wins', async () => {
    const source = (name, field) => ({ namespace: t.namespace, name, type: 'DATASET', ...(field && { field }) });
    const entries = [
      { ...source('c'), inputs: [source('a')], fields: { x: { inputs: [source('a', 'x')] } } },
      { ...source('d'), inputs: [source('b')] },
    ];
    const event = t.done('bulk', 1, 'a b -> c d');
    await t.send({ ...event, job: { ...event.job, facets: { lineage: facet({ entries }) } } });
    expect([await t.up('c'), await t.up('d'), await t.up('c.x')]).toEqual([['a'], ['b'], ['a.x']]);
  });

  test('a cut answer says so', async () => {
    await t.send(...chain(t), t.done('ad', 1, 'a -> d', { cols: 'd.x <- a.x' }));
    const whole = await t.lineage('a.x', 'DOWNSTREAM', { limit: 3 });
    expect([whole.depths, whole.truncated]).toEqual([{ 'b.x': 1, 'c.x': 2, 'd.x': 1 }, false]);
    for (const bound of [{ depth: 1 }, { limit: 2 }]) {
      const cut = await t.lineage('a.x', 'DOWNSTREAM', bound);
      expect([cut.names, cut.truncated]).toEqual([['b.x', 'd.x'], true]);
    }
  });

  test('a billion paths over eighty columns', async () => {
    const layer = (n) => `l${n}.p <- l${n - 1}.p l${n - 1}.q; l${n}.q <- l${n - 1}.p l${n - 1}.q`;
    const steps = Array.from({ length: 40 }, (_, i) =>
      t.done(`j${i}`, 1, `l${i} -> l${i + 1}`, { cols: layer(i + 1) }),
    );
    await t.send(...steps);
    await t.tag('l0.p', 'pii');
    expect(await t.down('l0.p')).toHaveLength(80);
    expect((await t.why('l40.q', 'pii')).path).toHaveLength(40);
  });

  test('impact follows every edge and names whom to tell', async () => {
    await t.send(
      t.done('ab', 1, 'a -> b', { cols: 'b.hash <- a.x:masked; b.kept <- a.x:filter; b.other <- a.k' }),
      t.done('ac', 1, 'a -> c', { cols: 'c.p <- a.k; c.* <- a.x:filter' }),
      t.done('ae', 1, 'a -> e', { cols: 'e.k <- a.k' }),
      t.done('blind', 1, 'b -> d'),
      t.done('mail', 1, 'c ->'),
      t.event('START', 'mail', 2),
    );
    await t.own('d', 'team:red');
    await t.own('e', 'team:blue');
    expect(await t.impact('a.x')).toEqual({
      columns: ['b.hash', 'b.kept', 'c.p'],
      datasets: ['b', 'c', 'd?'],
      jobs: ['ab', 'ac', 'blind', 'mail'],
      owners: ['team:red'],
    });
  });
});
