import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Log } from '../../../src/store/documents/log.js';
import { Records } from '../../../src/store/documents/records.js';
import { RECORDS } from '../../../src/store/documents/tables.js';
import { Database } from '../../../src/store/neo4j/database.js';
import { statement } from '../../../src/store/neo4j/statements.js';
import { connection, wipe } from '../../support/server.js';

const stampAt = (place) => String(place).padStart(4, '0');
const places = (count) => Array.from({ length: count }, (_, place) => place);
let [database, logs, loads] = [undefined, 0, 0];

beforeAll(async () => {
  database = new Database(connection(), () => {
    loads += 1;
  });
  await wipe();
});

afterAll(async () => {
  await database.close();
  await wipe();
});

/** Opens a log from the store and saves it again. Its pages are tiny, so that its directory has several levels. */
async function withLog(key, work) {
  const records = new Records(database, RECORDS);
  const head = await records.open(key, () => ({ recent: [] }));
  loads = 0;
  const result = await work(new Log(records, key, head, { mostRecent: 2, keptRecent: 1, reachOf: (e) => e.reach }));
  const cost = { loads, saved: records.takeUnsaved() };
  await database.run(statement('store/documents/save'), { contents: [], runs: [], findings: [], records: cost.saved });
  return { result, ...cost };
}

async function all(entries) {
  const found = [];
  for await (const entry of entries) found.push(entry);
  return found;
}

test('a log is a sorted list, in whatever order it is written', async () => {
  const place = fc.noBias(fc.nat(500));
  const change = fc.tuple(place, fc.option(place, { freq: 8, nil: undefined }));
  const commits = fc.array(fc.array(change, { minLength: 100, maxLength: 150 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(commits, fc.boolean(), place, async (lots, inOrder, asked) => {
    const [key, model, stamp] = [`log${logs++}`, new Map(), stampAt(asked)];
    if (inOrder) lots[0].sort(([a], [b]) => a - b);
    for (const lot of lots) {
      await withLog(key, async (log) => {
        for (const [at, length] of lot) {
          const entry = length === undefined ? undefined : { stamp: stampAt(at), reach: at + (length % 40) };
          expect(await log.set(stampAt(at), entry)).toEqual(model.get(at));
          model.set(at, entry);
        }
      });
    }
    const sorted = places(501).flatMap((at) => model.get(at) ?? []);
    await withLog(key, async (log) => {
      expect(await log.at(stamp)).toEqual(model.get(asked));
      expect(await all(log.from(stamp))).toEqual(sorted.filter((entry) => entry.stamp >= stamp));
      expect(await all(log.backFrom(stamp))).toEqual(sorted.filter((entry) => entry.stamp <= stamp).reverse());
      expect(await log.firstReaching(asked)).toEqual(sorted.find(({ reach }) => reach >= asked));
    });
  });
  await fc.assert(property, { seed: 5, numRuns: 20 });
});

test('an append reads no page and writes none twice, and a long log is read in few statements', async () => {
  const pages = [];
  for (const lot of places(40)) {
    const appended = await withLog('long', async (log) => {
      for (const at of places(25)) await log.set(stampAt(lot * 25 + at), { stamp: stampAt(lot * 25 + at), reach: at });
    });
    expect(appended.loads).toBe(0);
    expect(new Map(appended.saved).get('long').length).toBeLessThan(1000);
    pages.push(...appended.saved.map(([key]) => key).filter((key) => key !== 'long'));
  }
  expect(pages.length).toBeGreaterThan(500);
  expect(new Set(pages).size).toBe(pages.length);

  const read = await withLog('long', (log) => all(log.from('')));
  expect(read.result).toHaveLength(1000);
  expect(read.loads).toBeLessThan(25);
});
