// What a long commit lets go of, and what a reader may keep.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { edgesOn } from '../../../src/query/reader/edges.js';
import { NOW } from '../../../src/query/reader/moment.js';
import { Reader } from '../../../src/query/reader/reader.js';
import { Cache, TransactionCache } from '../../../src/store/documents/cache.js';
import { Records } from '../../../src/store/documents/records.js';
import { StagedMap } from '../../../src/store/documents/staged-map.js';
import { RECORDS } from '../../../src/store/documents/tables.js';
import { Database } from '../../../src/store/neo4j/database.js';
import { apiAt } from '../../support/api.js';
import { connection, cypher, startServer, wipe } from '../../support/server.js';

test('rows are not kept until their transaction ends', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const database = new Database(connection());
  const statement = { name: 'list', text: 'RETURN range(1, 3) AS list' };
  const left = await database.transaction(async (transaction) => {
    const list = await transaction.run(statement).then(([row]) => new WeakRef(row.list));
    await transaction.run(statement);
    collectGarbage();
    return list.deref();
  });
  await database.close();
  expect(left).toBeUndefined();
});

test('notes that are full forget an old value rather than give it', () => {
  const shared = new Map([['b', 'old']]);
  const notes = new StagedMap(shared, 1);
  notes.set('a', 'new');
  notes.set('b', 'new');
  notes.publish();
  expect([...shared]).toEqual([['a', 'new']]);
});

test('documents that were only read are let go, and changed ones are still saved', async () => {
  await wipe();
  await cypher("UNWIND ['read', 'changed'] AS key CREATE (:Record {key: key, json: '[1]'})");
  const database = new Database(connection());
  const draft = new TransactionCache(new Cache(10_000));
  const records = new Records(database, RECORDS, draft);
  const read = await records.get('read');
  records.put('changed', [...(await records.get('changed')), 2]);
  records.evictUnchanged();
  const isHeld = draft.has('read');
  const again = await records.get('read').finally(() => database.close());
  expect([isHeld, again === read, again, records.takeUnsaved()]).toEqual([false, false, [1], [['changed', '[1,2]']]]);
});

test('a reader counts each asset and edge once, and refuses one too many', async () => {
  const server = await startServer();
  const t = apiAt(server.url);
  await t.send(t.done('job', 1, 'a -> b c'));
  await server.stop();
  const keys = (await cypher('MATCH (dataset:Dataset) RETURN dataset.key AS key ORDER BY dataset.name')).map(
    ({ key }) => key,
  );
  const database = new Database(connection());
  const read = async (most) => {
    const reader = new Reader({ cypher: database, most });
    for (const some of [keys, keys]) await reader.all(some, NOW);
    return (await edgesOn(reader, { side: 'DOWNSTREAM', types: ['FLOWS'], moment: NOW })(keys[0])).length;
  };
  const outcomes = await Promise.all([5, 4, 2].map((most) => read(most).catch(({ message }) => message)));
  await database.close();
  expect(outcomes).toEqual([
    2,
    expect.stringContaining('more than 4 assets'),
    expect.stringContaining('more than 2 assets'),
  ]);
});
