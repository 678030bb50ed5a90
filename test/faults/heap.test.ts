// The largest real input works, and what is past a limit is refused, by a server with a 512 MB heap.
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from '@jest/globals';
import { LIMITS } from '../../src/base/limits.js';
import { apiAt } from '../support/api.js';
import { facet } from '../support/facts.js';
import { connection, keyFolders, wipe } from '../support/server.js';
import { envFor, serving } from './servers.js';

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
let t;

async function send(body, path = '/api/v1/lineage') {
  const sent = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const response = await fetch(t.url + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: sent,
  });
  return `${response.status} ${await response.text()}`;
}

function sparkEvent(minute) {
  const plan = many(100_000, (id) => ({
    class: 'org.apache.spark.sql.catalyst.expressions.AttributeReference',
    'num-children': 0,
    name: `column_${minute}_${id}`,
    dataType: 'string',
    nullable: true,
    metadata: {},
    exprId: { id },
    qualifier: [],
  }));
  return t.done('spark', minute, 'a -> b', { runFacets: { 'spark.logicalPlan': facet({ plan }) } });
}

beforeAll(async () => {
  await wipe();
  t = apiAt((await serving(['--key-dir', keyFolders], envFor(connection()))).url);
});

test('a table of 5,000 columns works, with its lineage and tags', async () => {
  const names = many(5000, (index) => `c${index}`);
  const cols = names.map((name) => `wide.${name} <- source.${name}`).join(';');
  const schema = { source: names.join(' '), wide: names.join(' ') };
  await t.send(t.done('wide', 1, 'source -> wide', { schema, cols: `${cols}; wide.* <- source.c0 source.c1` }));
  await t.tag('source', 'pii');
  const { columns } = await t.read('wide', 'columns(first: 5000) { nodes { tags { name } } }');
  expect(columns.nodes.filter(({ tags }) => tags.length === 1)).toHaveLength(5000);
});

test('Spark events of 20 MB work, and too many at once get 503', async () => {
  const bodies = many(6, (minute) => JSON.stringify(sparkEvent(minute)));
  expect(bodies[0].length).toBeGreaterThan(20e6);
  const answers = await Promise.all(bodies.map((body) => send(body)));
  expect(new Set(answers.map((answer) => answer.slice(0, 3)))).toEqual(new Set(['201', '503']));
  expect(await send(bodies[answers.findIndex((answer) => answer.startsWith('503'))])).toMatch(
    /^201 .*"duplicate":false/,
  );
});

test.each([
  ['a gzip bomb', /^413 .*64 MB/, () => [gzipSync(Buffer.alloc(300e6, ' '))]],
  ['millions of values', /^400 .*JSON values/, () => [`[${'{},'.repeat(20e6)}{}]`, '/api/v1/lineage/batch']],
  [
    'millions of variables',
    /^400 .*JSON values/,
    () => [`{"query":"{viewer{actor}}","variables":{"a":[${'{},'.repeat(5e6)}{}]}}`, '/graphql'],
  ],
  ['deep nesting', /^400 .*500 levels/, () => [`{"a":${'['.repeat(1e6)}${']'.repeat(1e6)}}`]],
  ['a long name', /^400 .*32,?768/, () => [t.done('j'.repeat(40_000), 1, 'a -> b')]],
  [
    'a dataset with a long name',
    /^201 .*Skipped outputs\[0\].*32,?768/,
    () => [t.done('job', 1, `a -> ${'b'.repeat(40_000)}`)],
  ],
  [
    'too many columns',
    /^400 .*columns; the limit/,
    () => [
      t.snapshot(1, { a: many(LIMITS.columnsPerFact + 1, (index) => ({ name: `c${index}` })) }),
      '/api/v1/snapshots',
    ],
  ],
  [
    'too many edges',
    /^400 .*edges; the limit/,
    () => [t.done('job', 1, `${many(500, (i) => `i${i}`).join(' ')} -> ${many(500, (i) => `o${i}`).join(' ')}`)],
  ],
])('%s is refused', async (_, answer, make) => {
  expect(await send(...make())).toMatch(answer);
});
