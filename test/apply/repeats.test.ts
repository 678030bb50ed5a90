// A job's repeats are filed apart from its changes. No answer may show that.
import { expect, test } from '@jest/globals';
import { apiAt } from '../support/api.js';
import { useServer } from '../support/server.js';

const server = useServer();
const NIGHTS = Array.from({ length: 60 }, (_, i) => 10 * (i + 1));

function nightly(t, minute, { type = 'int', version = 'v1' } = {}) {
  const options = { run: `r${minute}`, schema: { b: `x:${type}` }, facets: { b: { storage: { version } } } };
  return [
    t.event('START', 'load', minute, 'a -> b', options),
    t.event('COMPLETE', 'load', minute + 1, 'a -> b', options),
  ];
}

async function estate() {
  const t = apiAt(server.url);
  await t.sendBatch(NIGHTS.flatMap((minute) => nightly(t, minute)));
  return t;
}

const lastWriteAt = async (t, minute) => (await t.read('b', 'lastWrite { runId }', minute)).lastWrite.runId;
const typeAt = async (t, minute) => (await t.read('b.x', 'type', minute)).type;

test('the last write is that of the night asked about', async () => {
  const t = await estate();
  const runId = (minute) => nightly(t, minute)[0].run.runId;
  for (const minute of [10, 20, 300, 600]) expect(await lastWriteAt(t, minute + 5)).toBe(runId(minute));
  await t.send(t.event('FAIL', 'load', 302, '', { run: 'r300' }));
  expect(await lastWriteAt(t, 305)).toBe(runId(290));
});

test('a late change among repeats lasts until the next of them', async () => {
  const t = await estate();
  await t.send(...nightly(t, 305, { type: 'text', version: 'v2' }));
  const versionAt = async (minute) => (await t.read('b', 'facets', minute)).facets.storage.version;
  expect([await typeAt(t, 304), await typeAt(t, 307), await typeAt(t, 312)]).toEqual(['int', 'text', 'int']);
  expect([await versionAt(304), await versionAt(307), await versionAt(312)]).toEqual(['v1', 'v2', 'v1']);
});

test('what was routine before a change is a change after it', async () => {
  const t = await estate();
  await t.send(...nightly(t, 610, { type: 'text' }), ...nightly(t, 620, { type: 'text' }), ...nightly(t, 630));
  expect([await typeAt(t, 625), await typeAt(t)]).toEqual(['text', 'int']);
});

test('a repeat restores a dropped table, whether it comes before the drop is known or after', async () => {
  const t = await estate();
  const drop = (minute) =>
    t.done('ddl', minute, '-> b', { facets: { b: { lifecycleStateChange: { lifecycleStateChange: 'DROP' } } } });
  const isLiveAt = async (minute) => (await t.read('b', 'removedAt', minute)).removedAt === null;
  await t.send(drop(305), drop(605));
  expect([await isLiveAt(307), await isLiveAt(312), await isLiveAt()]).toEqual([false, true, false]);
  await t.send(...nightly(t, 610));
  expect(await isLiveAt()).toBe(true);
});

test('a tag on thousands of columns of one table gives one change for each, without a gap', async () => {
  const t = apiAt(server.url);
  const names = Array.from({ length: 2100 }, (_, i) => `c${i}`);
  await t.send(t.snapshot(1, { wide: names.join(' ') }));
  await t.tag('wide', 'pii');
  const changes = await t.pages(
    (page, selection) => `audit(filter: { namespace: ${t.ns}, kinds: [TAG_ADDED] }, ${page}) ${selection}`,
    '{ asset { name } }',
    900,
  );
  expect(changes.map(({ asset }) => asset.name)).toEqual(['wide', ...names.toSorted()]);
});
