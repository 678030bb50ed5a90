import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { apiAt, eventually } from '../support/api.js';
import { leavePending, rebuilding } from '../support/pending.js';
import { cypher, useServer } from '../support/server.js';
import { commandsFor, save } from './harness.js';

const server = useServer();
const cli = commandsFor(() => server.url);
afterEach(() => cypher('MATCH (batch:Pending) DELETE batch'));

test('ingest during a rebuild stores its records, and says that they are yet to be applied', async () => {
  const t = apiAt(server.url, 'db');
  const finish = await rebuilding(server.url);
  const outcome = await cli.run('ingest', JSON.stringify(t.done('load', 1, 'a -> b')));
  await finish();
  expect(outcome).toEqual({
    code: 0,
    stdout: 'Ingested 1 event.\n',
    stderr: expect.stringContaining('will apply them'),
  });
  await eventually(async () => (await fetch(`${server.url}/readyz`)).ok);
  expect(await t.down('a')).toEqual(['b']);
});

test("doctor tells of somebody else's pending facts, and sync waits for them", async () => {
  const t = apiAt(server.url, 'snowflake://org-account');
  await t.send(t.snapshot(1, { people: 'mail:text' }));
  await t.mutate('tagDefine(tag: { name: "pii" })');
  const remove = await leavePending(3);
  const rules = save('rules.yaml', `warehouse: snowflake\nnamespace: ${t.namespace}\nrules: [{ tag: pii, as: level }]`);
  const plan = cli.run(`sync plan --rules ${rules}`);
  expect(await cli.output('doctor')).toMatch(/^3 facts stored since .* must still be applied/m);
  expect(await Promise.race([plan, sleep(2000, 'waiting')])).toBe('waiting');
  await remove();
  expect((await plan).stderr).toContain('Restricts 0 columns');
});
