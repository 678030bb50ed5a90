// `serve` on the tests' Neo4j. demo.test.ts runs it on an embedded one.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../../src/store/neo4j/embedded/free-port.js';
import { connection, wipe } from '../support/server.js';
import { COPY, commandsFor, save, start, steady, write } from './harness.js';

const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const { json, output, send, transcript } = commandsFor(() => url);

const { uri, username, password } = connection();
const NEO4J = { NEO4J_URI: uri, NEO4J_USERNAME: username, NEO4J_PASSWORD: password };
const serve = (flags = [], env = {}) => start(['serve', '--port', `${port}`, ...flags], { ...NEO4J, ...env });
const namesReached = async (name) => (await json(['impact', name])).datasets.map((hit) => hit.dataset.name);

async function serving() {
  const server = serve();
  await server.printed('stdout', 'Query it');
  return server;
}

beforeAll(wipe);

test('prints its addresses, holds its port, and stops cleanly on Ctrl-C', async () => {
  const server = await serving();
  expect(await serve().finished()).toEqual({
    code: 1,
    stdout: '',
    stderr: `Port ${port} is taken. Choose another with --port.\n`,
  });
  expect(await server.stop('SIGINT')).toEqual({
    code: 0,
    stderr: 'Stopping\n',
    stdout: `Headwater is ready at ${url}
  See it at        ${url}/
  Send events to   ${url}/api/v1/lineage   (OPENLINEAGE_URL=${url})
  Query it at      ${url}/graphql
`,
  });
  expect(await transcript('doctor')).toMatchInlineSnapshot(`
"
$ doctor
! No server is listening at URL.
! Start one with \`headwater serve\`, or name another with --url or HEADWATER_URL.
exit 1
"
`);
});

test('/readyz answers only once new naming rules apply to what is stored, and the store keeps them', async () => {
  const first = await serving();
  await send(write('out_1', { source: COPY }), write('out_2', { source: COPY }));
  expect(await namesReached('source')).toEqual(['out_1', 'out_2']);
  await first.stop('SIGKILL');

  const rules = save('naming.yaml', 'rewrite:\n  - { kind: dataset, pattern: _\\d+$, replacement: "" }\n');
  const second = serve(['--naming', rules]);
  while (second.child.exitCode === null && !(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) await sleep(10);
  const answer = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query: '{ datasets { nodes { name } } }' }),
  });
  expect(await answer.json()).toEqual({ data: { datasets: { nodes: [{ name: 'out' }, { name: 'source' }] } } });
  await second.stop('SIGTERM');

  const third = await serving();
  expect(await namesReached('source')).toEqual(['out']);
  await third.stop('SIGTERM');
});

test('watch goes on across a crash of the server, and from its cursor, with no gap and no repeat', async () => {
  const watch = (...flags) => start(['watch', 'watched', '--change', 'tag-added', '--url', url, ...flags]);
  const first = await serving();
  await send(write('watched', {}));
  const watcher = watch();
  await watcher.printed('stderr', 'Watching');
  await output('tag add one watched.x');
  await watcher.printed('stdout', 'watched.x  #one');

  await first.stop('SIGKILL');
  await watcher.printed('stderr', 'Connection lost');
  // Held, so that the next change is certain to happen while it is away.
  watcher.child.kill('SIGSTOP');
  const second = await serving();
  await output('tag add two watched.x').finally(() => watcher.child.kill('SIGCONT'));
  await watcher.printed('stdout', 'watched.x  #two');

  const { code, stdout, stderr } = await watcher.stop('SIGINT');
  const [, cursor] = /--after (\S+)/.exec(stderr);
  expect(code).toBe(0);
  expect(steady(`\n${stdout}${stderr.replace(cursor, 'CURSOR')}`)).toMatchInlineSnapshot(`
"
NOW  tag added             watched  #one  inherited
NOW  tag added             watched.x  #one  declared
NOW  tag added             watched  #two  inherited
NOW  tag added             watched.x  #two  declared
Watching watched. Ctrl-C stops.
Connection lost. Trying again…
Connected again.
To go on from here, add: --after CURSOR
"
`);

  await output('tag add three watched.x');
  const resumed = watch('--after', cursor, '--json');
  await resumed.printed('stdout', '"Column"');
  const changes = (await resumed.stop('SIGINT')).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(changes.map(({ asset, tag }) => `${asset.name} ${tag}`)).toEqual(['watched three', 'x three']);
  expect(await transcript('watch --after yesterday')).toMatchInlineSnapshot(`
"
$ watch --after yesterday
! --after takes a cursor that \`watch\` printed for this store, when stopped or with --json.
exit 1
"
`);
  await second.stop('SIGTERM');
});

test.each([
  ['a wrong password', { NEO4J_PASSWORD: 'wrong' }, `it refused the user ${username} with this password.`],
  ['an unknown database', { NEO4J_DATABASE: 'absent' }, 'it has no database named absent. Check NEO4J_DATABASE.'],
  ['an HTTP address', { NEO4J_URI: url }, 'NEO4J_URI must start with bolt:// or neo4j://'],
  [
    'a missing naming file',
    { HEADWATER_NAMING: 'absent.yaml' },
    'Cannot read the naming file absent.yaml: no such file.',
  ],
])('names the cause in one line, given %s', async (_name, env, cause) => {
  const { code, stdout, stderr } = await serve([], env).finished();
  expect({ code, stdout, lines: stderr.trim().split('\n') }).toEqual({
    code: 1,
    stdout: '',
    lines: [expect.stringContaining(cause)],
  });
});
