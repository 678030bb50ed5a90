// A refused command changes nothing: not the store, the head, the feed or what the server remembers of them.
import { beforeAll, expect, test } from '@jest/globals';
import { isNonNullType } from 'graphql';
import { schema } from '../../../src/api/graphql/schema.js';
import { dumpStore } from '../../promises/store.js';
import { argumentsOf } from '../../support/arguments.js';
import { everything } from '../../support/everything.js';
import { facet } from '../../support/facts.js';
import { governed } from '../../support/governance.js';
import { cypher, useServer } from '../../support/server.js';
import { exported, problemsIn } from '../backup/exports.js';

const { Refusal } = await importBuilt('src/base/errors.js');

const ADMIN_KEY = 'an-admin-key-that-is-long-enough';
const LONG = JSON.stringify('x'.repeat(100_000));
/** While this is set, the statement that ends a commit is refused, after that many have passed. */
let passing;
const server = useServer({
  adminKey: ADMIN_KEY,
  onStatement(_, parameters) {
    if (passing !== undefined && parameters.head && passing-- === 0) {
      throw Refusal.of('INVALID', [], 'At the last moment.');
    }
  },
});
let t;
let reader;

/** Calls that are refused late, or that the least arguments would not get refused. Any other mutation gets those. */
const calls = () => ({
  textErase: 'texts: ["2025-02-03"], reason: "asked"',
  runsPrune: `before: "2100-01-01", reason: ${LONG}`,
  secretsErase: 'reason: "there are none"',
  journalRepair: 'reason: "nothing is wrong"',
  journalKeyRotate: `reason: ${LONG}`,
  tagsAdd: `assets: [${t.of('a.x')}, ${t.of('a.missing')}], tags: ["new"]`,
  tagsRemove: `assets: [${t.of('a.x')}, ${t.of('missing')}], tags: ["pii"]`,
  snapshotRecord: 'snapshot: { source: "scan", takenAt: "2025-01-01", namespace: "db", datasets: [], complete: {} }',
  keyCreate: 'name: "reader", roles: [READER]',
  edgeDeclare: `from: ${t.of('made.x')}, to: ${t.of('b')}, create: true`,
});
/** Only the caller's role can refuse these. */
const NEVER_REFUSED = ['graphRebuild'];

const state = async () => [await dumpStore(), await t.ask('latestCursor')];
const edit = (from, to) =>
  cypher('MATCH (f:Fact {position: 210}) SET f.payload = replace(f.payload, $from, $to)', { from, to });

beforeAll(async () => {
  t = governed(server.url, ADMIN_KEY);
  const runFacets = { note: facet({ day: '2025-02-03' }), plan: facet({ text: 'a long plan '.repeat(50) }) };
  await t.sendBatch(
    Array.from({ length: 210 }, (_, i) => t.done('ab', i, 'a -> b', { cols: 'b.x <- a.x', runFacets })),
  );
  await t.send({ ...t.done('late', 1, 'a -> d'), eventTime: '2025-02-03T00:00:00Z' });
  await t.tag('a.x', 'pii');
  reader = governed(server.url, (await t.mutate('keyCreate(name: "reader", roles: [READER])', 'secret')).secret);
});

test.each(Object.values(schema.getMutationType().getFields()))(
  'a refused $name commits nothing',
  async ({ name, args }) => {
    const given = calls()[name] ?? argumentsOf(args.filter(({ type }) => isNonNullType(type)));
    const call = given ? `${name}(${given})` : name;
    const before = await state();
    const errors = NEVER_REFUSED.includes(name)
      ? await reader.mutate(call).then(
          () => [],
          (error) => [error],
        )
      : (await t.mutate(call)).errors;
    expect(errors).not.toEqual([]);
    expect(await state()).toEqual(before);
  },
);

test('a pruning that a late fact refuses has not pruned the early ones', async () => {
  await edit('COMPLETE', 'ABORT');
  const before = await state();
  expect((await t.mutate('runsPrune(before: "2100-01-01")')).errors[0].message).toContain('Fact 210 does not match');
  expect(await state()).toEqual(before);
  await edit('ABORT', 'COMPLETE');
});

test('a refusal after all the work undoes it, in the cache too', async () => {
  const before = await state();
  for (const call of [
    `tagsAdd(assets: [${t.of('a.x')}], tags: ["new"])`,
    `datasetsMerge(dataset: ${t.named('b')}, into: ${t.named('d')})`,
    'textErase(texts: ["a long plan"], reason: "asked")',
    'runsPrune(before: "2100-01-01")',
    'keyRevoke(name: "reader")',
  ]) {
    passing = 0;
    expect((await t.mutate(call)).errors[0].message).toBe('At the last moment.');
  }
  passing = undefined;
  expect(await state()).toEqual(before);

  // These commits start from the cache, and a rebuild does not.
  await t.send(t.event('FAIL', 'ab', 0, 'a -> b'), t.done('be', 300, 'b -> e', { cols: 'e.x <- b.x' }));
  await t.own('a.x', 'red');
  const answers = await everything(t);
  await t.mutate('graphRebuild');
  expect([await everything(t), await reader.tags('e.x')]).toEqual([answers, ['pii']]);
  expect(await problemsIn(await exported(t.url, ADMIN_KEY))).toEqual([]);
});

test('work in several commits that is stopped after the first is not called refused', async () => {
  passing = 1;
  await expect(t.mutate('runsPrune(before: "2100-01-01")')).rejects.toThrow('It stopped part of the way');
  passing = undefined;
  expect(await problemsIn(await exported(t.url, ADMIN_KEY))).toEqual([]);
});
