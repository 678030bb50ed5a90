import { expect, test } from '@jest/globals';
import { commandsFor, save } from '../../cli/harness.js';
import { apiAt } from '../../support/api.js';
import { everything } from '../../support/everything.js';
import { facet, withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { cypher, startServer } from '../../support/server.js';
import { exported } from '../backup/exports.js';

const plan = (word) => facet({ plan: `${word} `.repeat(200) });
const stored = async (word) =>
  (await cypher('MATCH (content:Content) WHERE content.text CONTAINS $word RETURN content.digest', { word })).length;

test('pruning frees old run detail, and leaves lineage, history, proofs and the journal valid', async () => {
  let server = await startServer();
  let t = apiAt(server.url, 'db');
  const { output } = commandsFor(() => server.url);
  const run = (minute, column, runFacets) =>
    withSql(
      t.done('ab', minute, 'a -> b', { cols: `b.y <- a.${column}`, parent: ['dag', `night${minute}`], runFacets }),
      `insert into b (y) select ${column} from a`,
    );
  const errorMessage = facet({ message: 'kept '.repeat(200) });
  const first = run(1, 'x', { logical: plan('onlyold'), shared: plan('common'), small: facet({ n: 1 }), errorMessage });
  // More than one commit's worth.
  await t.sendBatch([
    first,
    ...Array.from({ length: 210 }, (_, index) =>
      t.done('other', index, 'c -> d', { runFacets: { logical: plan(`bulk${index}`) } }),
    ),
  ]);
  await t.tag('a.x', 'pii');
  await server.parsed();
  const before = new Date(Date.now() + 1).toISOString();
  await output('journal key');
  await t.send(run(2, 'z', { shared: plan('common') }));
  await server.parsed();
  const checkpoint = save('checkpoint', await output('journal checkpoint'));

  expect(await output(`journal prune --before ${before}`)).toBe('Pruned 211 events.\n');
  expect(await Promise.all(['onlyold', 'bulk', 'common'].map(stored))).toEqual([0, 0, 1]);
  const { runs } = await t.job('ab', 'runs { nodes { facets sql } }');
  expect(runs.nodes.map(({ facets, sql }) => [Object.keys(facets), sql])).toEqual([
    [['parent', 'shared'], expect.stringContaining('select z')],
    [['errorMessage', 'parent', 'small'], expect.stringContaining('select x')],
  ]);
  expect([await t.up('b.y', 1), await t.up('b.y')]).toEqual([['a.x'], ['a.z']]);
  expect((await prove(t, 'b.y', { direction: 'UPSTREAM', since: '2000-01-01' })).edges).toEqual(['a.x>b.y', 'a.z>b.y']);
  await output(`journal verify --checkpoint ${checkpoint}`);
  expect(JSON.parse((await t.post('/api/v1/lineage', first)).text).duplicate).toBe(true);

  // A content that was deleted can come again.
  await t.send(t.done('other', 500, 'c -> d', { runFacets: { logical: plan('onlyold') } }));
  const [graph, backup] = [await everything(t), await exported(server.url)];
  await server.stop();
  server = await startServer();
  t = apiAt(server.url, 'db');
  await output(`journal import ${save('backup.ndjson', backup)}`);
  expect([await everything(t), await output(`journal prune --before ${before}`)]).toEqual([
    graph,
    'Pruned 0 events.\n',
  ]);
});
