// Governing a large estate. What each request reads is counted, since that is what fills the heap.
import { afterEach, expect, test } from '@jest/globals';
import { LIMITS } from '../../src/base/limits.js';
import { start } from '../cli/harness.js';
import { envFor } from '../faults/servers.js';
import { time } from '../support/api.js';
import { governed } from '../support/governance.js';
import { connection, cypher, keyFolders, startServer, stopServers, wipe } from '../support/server.js';

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const total = async (t, field) => (await t.ask(`${field} { totalCount }`)).totalCount;

afterEach(stopServers);

test('more findings and broken readers than one fact or one check lists', async () => {
  const readers = LIMITS.checkRemarks + 50;
  const first = governed((await startServer()).url);
  await first.send(first.snapshot(1, { a: 'x:int y:int' }));
  await first.sendBatch(many(readers, (i) => first.done(`job${i}`, 2, `a -> out${i}`, { cols: `out${i}.x <- a.x` })));
  await first.send(first.done('last', 3, 'out0 -> end', { cols: 'end.x <- out0.x' }));
  await first.apply({ rules: [{ name: 'owned', match: { tag: 'pii' }, requireOwner: true }] });
  await stopServers();

  const sent = [];
  const onStatement = ({ name }, { keys }) => sent.push({ name, keys });
  const t = governed((await startServer({ fresh: false, onStatement })).url);
  const sentAs = (part) => sent.filter(({ name }) => name.includes(part));
  const told = async (kind) => {
    const { nodes } = await t.ask(`audit(filter: { kinds: [${kind}] }, first: 5000) { nodes { asset { name } } }`);
    return nodes.map(({ asset }) => asset.name).toSorted();
  };
  const tables = ['a', 'end', ...many(readers, (i) => `out${i}`)].map(String).toSorted();

  await t.tag('a.x', 'pii');
  expect(sentAs('load-views').flatMap(({ keys }) => keys)).toHaveLength(1);
  expect([await total(t, 'findings'), await told('FINDING_OPENED')]).toEqual([tables.length, tables]);

  await t.own('end', 'red');
  sent.length = 0;
  const { checkRun } = await t.gql(
    `mutation ($record: JSON!) {
      checkRun(records: [{ record: $record }], dryRun: true) { check { omitted remarks { message owners downstream } } }
    }`,
    { record: t.snapshot(4, { a: 'y:int' }) },
  );
  expect([checkRun.check.omitted, checkRun.check.remarks[0]]).toEqual([
    50,
    { message: expect.stringMatching(/^out0.x would break/), owners: ['red'], downstream: ['end'] },
  ]);
  // One walk for each remark that is listed.
  expect([sentAs('query/impact/depths').length, sentAs('query/impact/summary').length]).toEqual([
    LIMITS.checkRemarks,
    0,
  ]);

  await t.untag('a.x', 'pii');
  expect([await total(t, 'findings'), await told('FINDING_CLOSED')]).toEqual([0, tables]);
}, 240_000);

test('what would not fit in the heap is refused whole, and a part of it is taken', async () => {
  await wipe();
  const env = { ...envFor(connection()), NODE_OPTIONS: '--max-old-space-size=160' };
  const server = start(['serve', '--port', '0', '--key-dir', keyFolders], env);
  const t = governed(/ready at (\S+)/.exec(await server.printed('stdout', 'Query it'))[1]);
  const columns = many(1000, (index) => `c${index}`).join(' ');
  const tables = many(48, (i) => `t${i % 6}_${i}`);
  for (const name of tables) await t.send(t.snapshot(1, { [name]: columns }));
  const assign = (...patterns) => patterns.map((dataset) => ({ match: { dataset }, tags: 'pii' }));
  const journalled = () => cypher('MATCH (fact:Fact) RETURN count(fact) AS facts');

  const before = await journalled();
  await expect(t.apply({ assign: assign('*') })).rejects.toThrow(
    /^This would change datasets that have 48,000 columns, and the limit is [\d,]+\. Do it in parts, or give/,
  );
  expect([await journalled(), await t.tags('t0_0')]).toEqual([before, []]);

  const parts = ['t0_*', 't1_*', 't2_*'];
  for (const count of [1, 2, 3]) await t.apply({ assign: assign(...parts.slice(0, count)) });
  await expect(t.apply({ assign: assign(...parts), rules: [{ name: 'none', forbidTags: 'pii' }] })).rejects.toThrow(
    /^This would open or revise more than [\d,]+ findings, where one with a path counts twice\./,
  );
  expect([await t.tags('t2_2.c999'), await total(t, 'findings')]).toEqual([['pii'], 0]);

  for (const name of tables.slice(0, 36)) await t.send(t.done(name, 2, `a -> ${name}`, { cols: `${name}.* <- a.x` }));
  const impact = (selection) => t.ask(`impact(of: ${t.of('a.x')}, asOf: ${time(3)}) { ${selection} }`);
  await expect(impact('owners')).rejects.toThrow(/The answer needs more than [\d,]+ assets and edges/);
  expect(await impact('columns { totalCount }')).toEqual({ columns: { totalCount: 36_000 } });
}, 240_000);
