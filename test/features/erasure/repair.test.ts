import { readdirSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { scratch, start } from '../../cli/harness.js';
import { everything } from '../../support/everything.js';
import { facet } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { cypher } from '../../support/server.js';
import { exported, problemsIn, unchecked } from '../backup/exports.js';
import { ADMIN_KEY, openReleased, reopened } from './released.js';

const plan = facet({ plan: 'a long plan '.repeat(50) });
const note = (index) => facet({ day: '2025-02-03', again: `2025-02-03/${index}` });

/** Facts 1 and 2 lose a facet of their runs to the pruning, and facts 3 to 202 are rewritten by the erasure. */
async function damage(t) {
  await t.send(...[1, 2].map((minute) => t.done('early', minute, 'a -> b', { runFacets: { plan } })));
  await t.send(t.done('mail', 3, 'b -> jane_doe', { cols: 'jane_doe.x <- b.x', runFacets: { plan } }));
  await t.send(t.done('of 2025-02-03', 3, 'b -> c'));
  for (let index = 0; index < 210; index++) {
    await t.send(t.done('load', 4 + index, 'a -> c', { runFacets: { note: note(index) } }));
  }
  await t.send({ ...t.done('late', 1, 'a -> d'), eventTime: '2025-02-03T00:00:00Z' });
  await t.tag('b.x', 'pii');
  const erasure = await t.mutate('textErase(texts: ["2025-02-03", "jane_doe"], reason: "asked")');
  const pruning = await t.mutate('runsPrune(before: "2100-01-01")');
  expect([erasure.errors[0].message, pruning.errors[0].message]).toEqual([
    expect.stringContaining('part of the structure'),
    expect.stringContaining('Fact 3 does not match'),
  ]);
}

let t;
const cli = (command) => start([...command.split(' '), '--url', t.url], { HEADWATER_API_KEY: ADMIN_KEY }).finished();
const repair = () => t.mutate('journalRepair(reason: "Ticket 7")', 'restored accepted resumesPruning');
const edit = (position, from, to) =>
  cypher('MATCH (f:Fact {position: $position}) SET f.payload = replace(f.payload, $from, $to)', { position, from, to });

beforeEach(async () => {
  t = await openReleased('damaged', damage);
});

test('a damaged journal gives no backup, and verify says what to do', async () => {
  await expect(exported(t.url, ADMIN_KEY)).rejects.toThrow('409 This export could not be imported. Fact 3 was edited');
  for (const name of ['backup.ndjson', 'backup.ndjson.gz']) {
    expect(await cli(`journal export --out ${name}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('could not be imported'),
    });
  }
  expect(readdirSync(scratch)).toEqual([]);
  expect(await cli('journal verify')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/may have changed 200 facts.*headwater journal repair/),
  });
});

test('a repair restores what digests prove, accepts the rest on the record, and the journal can be backed up', async () => {
  expect((await cli('journal repair --reason Look --dry-run')).stdout).toContain('would restore 199 facts');
  expect(await problemsIn(await unchecked(t.url, ADMIN_KEY))).toHaveLength(200);

  expect(await repair()).toEqual({ errors: [], restored: 199, accepted: [3], resumesPruning: true });
  const verified = await cli('journal verify');
  expect([verified.code, verified.stdout]).toEqual([
    0,
    expect.stringMatching(
      /is a repair by \S+ at \S+: Ticket 7\n.*restored 199 facts.*\n.*accepted 1 altered fact \(3\)/,
    ),
  ]);
  expect((await t.ask('journal { fact(position: 5) { payload } }')).fact.payload.run.facets.note).toEqual(note(0));
  expect((await t.job('early', 'runs { nodes { facets } }')).runs.nodes).toEqual([
    { facets: { plan } },
    { facets: { plan } },
  ]);
  expect([await t.tags('[erased 217].x'), (await prove(t, 'b.x')).edges]).toEqual([
    ['pii'],
    ['b.x>[erased 217].x', 'b>c blind'],
  ]);
  expect((await repair()).errors[0].code).toBe('NOT_FOUND');
  expect(await t.mutate('runsPrune(before: "2100-01-01")', 'facts')).toEqual({ errors: [], facts: 3 });

  const answers = await everything(t);
  t = await reopened(await exported(t.url, ADMIN_KEY));
  expect(await everything(t)).toEqual(answers);
  expect(JSON.parse((await cli('journal verify --json')).stdout).repairs).toMatchObject([
    { reason: 'Ticket 7', accepted: [3] },
  ]);
});

test('an edit is refused a repair or named by it, and one that comes later is found', async () => {
  await edit(210, 'COMPLETE', 'ABORT');
  expect((await repair()).errors[0].message).toContain('Fact 210 was changed, and not by a refused erasure');
  expect(await problemsIn(await unchecked(t.url, ADMIN_KEY))).toHaveLength(201);
  await edit(210, 'ABORT', 'COMPLETE');

  await edit(10, 'COMPLETE', 'ABORT');
  expect(await repair()).toMatchObject({ restored: 198, accepted: [3, 10] });
  await edit(10, 'ABORT', 'FAIL');
  expect(await problemsIn(await unchecked(t.url, ADMIN_KEY))).toEqual([expect.stringContaining('Fact 10 was edited')]);
  expect((await repair()).errors[0].message).toContain('Fact 10 was changed');
});
