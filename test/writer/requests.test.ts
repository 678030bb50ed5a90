// A mutation that is sent twice is applied once, and work that only reads holds the writer for a limited time.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test } from '@jest/globals';
import { apiAt } from '../support/api.js';
import { startServer, stopServers } from '../support/server.js';

const { Database } = await importBuilt('src/store/neo4j/database.js');

afterEach(stopServers);

async function open(options) {
  const server = await startServer(options);
  const t = apiAt(server.url, 'db');
  await t.send(t.done('load', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  const post = async (fields, key?) => {
    const headers = { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
    const body = JSON.stringify({ query: `mutation { ${fields} }` });
    return (await fetch(`${server.url}/graphql`, { method: 'POST', headers, body })).json();
  };
  return { t, post };
}

describe('under one Idempotency-Key', () => {
  const call = (t, name, tag) => `${name}(assets: [${t.of('a.x')}], tags: ["${tag}"]) { errors { message } }`;

  test('a late retry does not undo what was done since', async () => {
    const { t, post } = await open();
    const first = await post(call(t, 'tagsAdd', 'pii'), 'one');
    await t.untag('a.x', 'pii');
    expect([await post(call(t, 'tagsAdd', 'pii'), 'one'), await t.tags('b.x')]).toEqual([first, []]);
    await post(call(t, 'tagsAdd', 'pii'), 'two');
    expect(await t.tags('b.x')).toEqual(['pii']);
  });

  test('each mutation of an operation is applied, and so is another request', async () => {
    const { t, post } = await open();
    await post(
      `a: ${call(t, 'tagsAdd', 'pii')} b: ${call(t, 'tagsRemove', 'pii')} c: ${call(t, 'tagsAdd', 'pii')}`,
      'one',
    );
    await post(`a: ${call(t, 'tagsAdd', 'gold')}`, 'one');
    expect(await t.tags('b.x')).toEqual(['gold', 'pii']);
  });

  test('a retry whose answer cannot be given again says that it was applied', async () => {
    const { t, post } = await open();
    const proof = `proofExport(of: { asset: ${t.of('b.x')} }) { errors { message } }`;
    await post(proof, 'one');
    const { size } = await t.ask('journal { size }');
    expect((await post(proof, 'one')).errors).toMatchObject([
      { message: expect.stringContaining('was applied'), extensions: { code: 'CONFLICT' } },
    ]);
    expect(await t.ask('journal { size }')).toEqual({ size });
  });
});

test.each([
  ['a proof', (t) => `proofExport(of: { asset: ${t.of('b.x')} })`],
  ['a plan', () => 'policyPlan(policy: { tiers: ["open"] })'],
  ['a check', () => 'checkRun(records: [], unread: [{ message: "unreadable" }], dryRun: true)'],
])('%s that takes too long is ended, and another server can write before it has noticed', async (_, callOf) => {
  const { t, post } = await open({ querySeconds: 2 });
  const other = apiAt((await startServer({ fresh: false })).url, 'db');
  const { transaction } = Database.prototype;
  // The work stalls once it has the lock, and goes on only when the other server has written.
  Database.prototype.transaction = function (work, timeout) {
    Database.prototype.transaction = transaction;
    let written;
    const stalling = (cypher) => ({
      async run(...statement) {
        const rows = await cypher.run(...statement);
        written ??= Promise.race([other.tag('a.x', 'pii'), sleep(30_000, undefined, { ref: false })]);
        await written;
        return rows;
      },
    });
    return transaction.call(this, (cypher) => work(stalling(cypher)), timeout);
  };
  const { errors } = await post(`${callOf(t)} { errors { message } }`);
  expect([errors?.[0].extensions.code, await t.tags('b.x')]).toEqual(['TIMED_OUT', ['pii']]);
});
