// An auditor's and an admin's day, from the shell.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { buildEstate } from '../features/proofs/estate.js';
import { startReceiver } from '../features/webhooks/receiver.js';
import { apiAt, eventually } from '../support/api.js';
import { cypher, startServer, stopServers } from '../support/server.js';
import { commandsFor, save, scratch, start } from './harness.js';

let t;
const cli = commandsFor(() => t.url);
const read = (name) => readFileSync(join(scratch, name), 'utf8');
/** With no server to ask. */
const offline = (command) => start(command.split(' '), { HEADWATER_URL: 'not a URL' }).finished();

beforeAll(async () => {
  t = apiAt((await startServer({ privateWebhooks: true })).url, 'db');
  await buildEstate(t);
  save('key.pem', await cli.output('journal key'));
  await cli.output('journal checkpoint --out kept.txt');
});

test('a proof is exported, and then verified and viewed with no server', async () => {
  expect(await cli.run('proof export c.x --upstream --out proof.json')).toMatchObject({
    code: 0,
    stderr: 'Wrote the signed proof to proof.json.\n',
  });
  const { code, stdout } = await offline('proof verify proof.json --key key.pem');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^The proof verifies: Upstream of c\.x\n.*\n {2}Stated +3 edges and 3 declarations/),
  ]);
  await offline('proof view proof.json --key key.pem --out report.html');
  expect(read('report.html')).toContain(/Digest +(\w+)/.exec(stdout)[1]);

  save(
    'mailed.json',
    Buffer.from(`\ufeff${JSON.stringify(JSON.parse(read('proof.json')), null, 2).replaceAll('\n', '\r\n')}`, 'utf16le'),
  );
  save('mailed.pem', `Here is the key:\r\n${read('key.pem').replaceAll('\n', '\r\n  ')}`);
  expect(await offline('proof verify mailed.json --key mailed.pem')).toMatchObject({ code: 0, stdout });
  save('damaged.json', read('proof.json').replace('"payload":"ey', '"payload":"ez'));
  expect(await offline('proof verify damaged.json --key key.pem')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('the file was changed'),
  });
  expect(await offline('proof verify report.html --key key.pem')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('This is a view'),
  });
});

test('the summary names the rules, and each possible tag with its reason and path', async () => {
  await cli.output('proof export --tag pii --out pii.json');
  expect((await offline('proof verify pii.json --key key.pem')).stdout).toMatch(
    /Rules +Version 2, the current one.*r\.x possibly has #pii\n +The job br sent no column lineage.*\n +a\.x → b\.x · b ⇢ r · r\.x/s,
  );
});

test('a job stands for its newest completed run, and the name of a file chooses its form', async () => {
  await cli.output('proof export bc --out run.prov.json');
  expect(Object.values(JSON.parse(read('run.prov.json')).activity).map((one) => one['prov:label'])).toEqual([
    'bc',
    'ab',
  ]);
  expect(await cli.output('report exposure --tag pii')).toMatch(
    /^status,namespace,dataset,column,owners,.*\r\nholds,db,a,x,team:red,/,
  );
  await cli.output('report access b --since 2025-01-01 --until 2025-01-02 --out access.html');
  expect(read('access.html')).toContain('<b>3</b>Reads');
});

test('watch resumes from its cursor file, even after it is killed', async () => {
  const watch = async () => {
    const running = start(['watch', '--json', '--change', 'command', '--cursor-file', 'cursor', '--url', t.url]);
    await running.printed('stderr', 'Watching');
    return running;
  };
  const linesOf = ({ stdout }) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const first = await watch();
  await t.define({ name: 'one' });
  const { cursor } = JSON.parse(await first.printed('stdout', '\n'));
  await eventually(() => read('cursor') === `${cursor}\n`);
  await first.stop('SIGKILL');
  await t.define({ name: 'two' });
  const second = await watch();
  await second.printed('stdout', 'two');
  expect(linesOf(await second.stop('SIGINT'))).toMatchObject([
    { summary: 'tagDefine two', endsCommit: true, fact: { position: expect.any(Number) } },
  ]);
  save('cursor', '');
  expect(await cli.run('watch --cursor-file cursor')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cursor must hold a cursor'),
  });
});

test('a webhook is added, tested, looked at and removed', async () => {
  const receiver = await startReceiver(() => [503]);
  expect(await cli.output(`webhook add hook ${receiver.url} b.x --tag pii`)).toMatch(/^whsec_/);
  expect(await cli.run('webhook test hook')).toMatchObject({ code: 1, stdout: 'failed  HTTP 503\n' });
  expect(await cli.json('webhook list')).toMatchObject([
    { name: 'hook', filter: { tags: ['pii'], asset: { id: expect.any(String) } } },
  ]);
  expect(await cli.output('webhook log hook')).toContain('0 changes  failed  HTTP 503');
  expect(await cli.output('webhook remove hook')).toBe('Removed the webhook hook.\n');
});

test('the journal is erased from, verified, backed up, found tampered with, and restored', async () => {
  expect(await cli.output('journal erase - --reason asked', 'k from a\r\n')).toBe('Erased the text from 1 fact.\n');
  const verified = await cli.output('journal verify --checkpoint kept.txt --key key.pem');
  expect(verified).toMatch(
    /^The journal verifies: .*\n {2}Text was erased from 1 fact.*\n {2}It begins with the 13 facts of your checkpoint/,
  );
  await cli.output('journal export --out backup.ndjson.gz');
  await cypher('MATCH (fact:Fact {position: 3}) DELETE fact');
  expect(await cli.run('journal verify')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Fact 4 stands where fact 3 should'),
  });
  expect(await offline('journal verify backup.ndjson.gz --checkpoint kept.txt --key key.pem')).toMatchObject({
    code: 0,
    stdout: verified,
  });

  await stopServers();
  t = apiAt((await startServer()).url, 'db');
  expect(await cli.output('journal import backup.ndjson.gz')).toContain(/with the root (\S+)/.exec(verified)[0]);
  expect(await t.tags('c.x')).toEqual(['pii', 'tier:gold']);
});

test('keys are made, used, listed and revoked', async () => {
  const root = (await cli.output('key create root --role admin')).trim();
  const as = (key, command) => start([...command.split(' '), '--url', t.url], { HEADWATER_API_KEY: key }).finished();
  const etl = (await as(root, 'key create etl --role producer --namespace db --expires 90d')).stdout.trim();
  expect((await as(etl, 'key whoami')).stdout).toMatch(/^key:etl {2}producer {2}writes in db {2}until 20/);
  expect(await as(etl, 'report exposure --tag pii')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs the role auditor or admin'),
  });
  await as(root, 'key revoke etl');
  expect((await as(root, 'key list')).stdout).toMatch(/^root {2}admin\netl +producer +writes in db +revoked/);

  // The refusal must be heard even though the body is far larger than a socket holds.
  save('large.ndjson', Buffer.alloc(30_000_000, 'x'));
  expect(await as(etl, 'journal import large.ndjson')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('was revoked'),
  });
  expect(await as(root, 'journal import large.ndjson')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs an empty store'),
  });
});

test.each([
  [{ HEADWATER_ADMIN_KEY: 'short' }, 'needs 24 or more'],
  [{ HEADWATER_OIDC_ISSUER: 'https://id.example.com' }, 'needs both'],
  [{ HEADWATER_OIDC_CLIENT_ID: 'console' }, 'needs both'],
  [{ HEADWATER_OIDC_ISSUER: 'http://id.example.com', HEADWATER_OIDC_AUDIENCE: 'a' }, 'must be an https URL'],
  [
    {
      HEADWATER_OIDC_ISSUER: 'https://id.example.com',
      HEADWATER_OIDC_AUDIENCE: 'a',
      HEADWATER_OIDC_ROLE_MAP: 'a=boss',
    },
    'VALUE=ROLE',
  ],
  [{ HEADWATER_PRIVATE_WEBHOOKS: 'perhaps' }, 'true or false'],
  [{ HEADWATER_CORS_ORIGINS: '*' }, 'An origin is'],
])('serve refuses %j before it starts anything', async (env, message) => {
  expect(await start(['serve', '--port', '0'], env).finished()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});
