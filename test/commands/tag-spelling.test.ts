import { expect, test } from '@jest/globals';
import { chain, tagsFacet } from '../conformance/scenario.js';
import { apiAt } from '../support/api.js';
import { connection, keyFolders, startServer } from '../support/server.js';

const { pino } = await importBuilt('pino');
const { reread } = await importBuilt('src/apply/fact-kinds/index.js');
const { Database } = await importBuilt('src/store/neo4j/database.js');
const { policyCommand } = await importBuilt('src/commands/definitions/policy-apply.js');
const { readPolicy } = await importBuilt('src/rules/policy/plan.js');
const { Headwater } = await importBuilt('src/api/service/headwater.js');

/** Journals commands as they are, past the checks that would respell their tags. */
async function afterCommands(...commands) {
  const first = await startServer();
  const t = apiAt(first.url, 'db');
  await t.send(...chain(t));
  await first.stop();
  const [database, parser] = [new Database(connection()), { version: 'none', close: async () => {} }];
  const settings = { keyDir: `${keyFolders}/usual`, clockSeconds: 86_400 };
  const headwater = await Headwater.open(database, { reread, parser }, settings, pino({ level: 'error' }));
  try {
    for (const command of commands) await headwater.writer.command(async () => [command], { actor: 'steward' });
  } finally {
    await headwater.close();
    await database.close();
  }
  const server = await startServer({ fresh: false });
  return { t: apiAt(server.url, 'db'), stop: server.stop };
}

const on = (command, name, tag) => ({
  command,
  assets: [{ kind: 'dataset', namespace: 'db', name, column: 'x' }],
  names: [tag],
});

test('#pii is pii in commands, facets and filters', async () => {
  const server = await startServer();
  const t = apiAt(server.url, 'db');
  await t.send(
    ...chain(t),
    t.done('load', 1, '-> d', { facets: { d: tagsFacet(['#PII', 'true'], ['#pii', 'pii'], ['tint', '#fff']) } }),
  );
  await t.tag('a.x', ' #PII');
  await t.block('c.x', '#pii');
  expect([await t.tags('b.x'), await t.tags('c.x'), await t.tags('d')]).toEqual([['pii'], [], ['pii', 'tint:#fff']]);
  expect(await t.list('datasets', { tag: '#pii' })).toEqual(['a', 'b', 'd']);
  await t.untag('a.x', '#pii');
  expect(await t.tags('b.x')).toEqual([]);
  await server.stop();
});

test('#pii is pii all through a policy', () => {
  const policy = (mark: string) => ({
    tags: { [`${mark}pii`]: { maskedAs: `${mark}pseudonym` } },
    reviews: { personalTag: `${mark}pii` },
    assign: [{ match: { column: 'email' }, tags: [`${mark}pii`] }],
    rules: [{ name: 'clean', match: { tag: `${mark}public` }, forbidTags: `${mark}pii` }],
  });
  expect(readPolicy(policy('#'))).toEqual(policy(''));
});

test('a journalled #pii is pii, and withdrawing that spelling spares a plain one', async () => {
  const { t, stop } = await afterCommands(
    on('tagsAdd', 'a', '#pii'),
    on('tagsAdd', 'a', 'pii'),
    on('tagsRemove', 'a', '#pii'),
    on('tagsAdd', 'a', '#gone'),
    on('tagsRemove', 'a', '#gone'),
    on('tagsAdd', 'a', '#local'),
    { command: 'tagDefine', tag: { name: '#local', flow: 'NONE', crossesMasking: false, crossesIndirect: false } },
    policyCommand({ tags: { '#core': { flow: 'none' } }, assign: [{ match: { dataset: 'b' }, tags: '#core' }] }, {}),
  );
  expect([await t.tags('a.x'), await t.tags('b.x'), await t.tags('c.x')]).toEqual([
    ['local', 'pii'],
    ['core', 'pii'],
    ['pii'],
  ]);
  await t.untag('a.x', 'local');
  expect(await t.tags('a.x')).toEqual(['pii']);
  await stop();
});
