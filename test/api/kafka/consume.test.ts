// Against a real broker, which all these tests share.
import { readFileSync } from 'node:fs';
import { describe, expect, jest, test } from '@jest/globals';
import { AclOperations, AclPermissionTypes, ResourcePatternTypes, ResourceTypes } from '@platformatic/kafka';
import { kafkaCommand } from '../../../src/cli/kafka.js';
import { Database } from '../../../src/store/neo4j/database.js';
import { commandsFor, start, steady } from '../../cli/harness.js';
import { connection, cypher, wipe } from '../../support/server.js';
import { KEY_PASSWORD, USER } from './broker.js';
import { eventually, messagesOf, runs, useKafka } from './harness.js';

const { SetupError, Unavailable } = await importBuilt('src/base/errors.js');

const kafka = useKafka();

const expectRuns = (server, amount) => eventually(async () => expect(await server.runCount()).toBe(amount));
const expectCommitted = (group, sum) => eventually(async () => expect(await kafka.committed(group)).toBe(sum));
const expectLogged = ({ lines }, text) => eventually(() => expect(lines.join('\n')).toContain(text));
const withFacets = (event, facets) => ({ ...event, job: { ...event.job, facets } });
const factCount = async () => (await cypher('MATCH (fact:Fact) RETURN count(fact) AS count'))[0].count;

test('reads messages as it reads requests, in groups, under the name of their topic', async () => {
  await Promise.all([kafka.create('events', 3), kafka.create('more')]);
  const sql = { query: "select 1 where name = 'Ada'" };
  const odd = withFacets(runs(1, 600)[0], { sql, link: { password: 'hunter2' }, ownership: 7 });
  await kafka.send('events', [...runs(600), ...runs(1), null], 3);
  await kafka.send('more', [odd]);
  let commits = 0;
  const onStatement = ({ name }) => name.includes('store/journal/add') && commits++;
  const server = await kafka.serve('events,more', { stripSqlLiterals: true, ignoreSql: true, onStatement });
  await expectCommitted('events', 603);

  const { nodes } = (await server.api.ask('journal { facts(first: 1000) { nodes { actor payload } } }')).facts;
  expect(nodes.filter(({ actor }) => actor === 'kafka:events')).toHaveLength(600);
  expect(nodes.filter(({ actor }) => actor === 'kafka:more').map(({ payload }) => payload.job.facets)).toEqual([
    { sql: { query: "select 1 where name = '?'" }, link: { password: '[redacted]' }, ownership: 7 },
  ]);
  expect(commits).toBeLessThan(20);
  expect((await server.api.lineage('b.x', 'UPSTREAM')).names).toEqual(['a.x']);
  expect((await server.api.ask('ingestWarnings { nodes { message } }')).nodes).toEqual([
    { message: 'Skipped job.facets.ownership: it must be an object, but it is 7.' },
  ]);
  const outcomes = ['accepted', 'duplicate', 'tombstone', 'set_aside', 'connected'];
  expect(await Promise.all(outcomes.map((name) => server.metric(name)))).toEqual([601, 1, 1, 0, 1]);
  await eventually(async () => expect(await server.metric('_lag')).toBe(0));
});

test('reads every compression, large messages, and of transactions only the committed', async () => {
  const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
  const padding = { text: Array.from({ length: 400_000 }, (_, index) => index).join(' ') };
  for (const [index, codec] of codecs.entries()) {
    // The broker compresses them, so they are framed as Java frames them.
    await kafka.create(codec, 1, [{ name: 'compression.type', value: codec }]);
    await kafka.send(codec, runs(9, 10 * index));
    await kafka.send(codec, [withFacets(runs(1, 10 * index + 9)[0], { padding })]);
    const batch = readFileSync(kafka.broker.path(`log/${codec}-0/${'0'.repeat(20)}.log`));
    expect(batch.readInt16BE(21) & 7).toBe(index + 1);
  }
  await kafka.create('ledger');
  // The broker aborts a transaction that is open for longer than this timeout.
  const producer = kafka.broker.producer({ idempotent: true, transactionalId: 'ledger', timeout: 180_000 });
  async function transact(...events) {
    const transaction = await producer.beginTransaction();
    for (const event of events) await transaction.send({ messages: messagesOf('ledger', [event]) });
    return transaction;
  }
  // Too long for one fetch, so that its marker comes in a later one.
  await (await transact(...runs(2, 100).map((event) => withFacets(event, { padding })))).abort();
  await (await transact(...runs(1, 40))).commit();
  await (await transact(...runs(1, 102))).abort();
  await (await transact(...runs(1, 103))).abort();
  const open = await transact(...runs(1, 41));

  const server = await kafka.serve([...codecs, 'ledger'].join());
  await expectCommitted('gzip', 40 + 9);
  expect(await server.runCount()).toBe(41);
  await open.commit();
  await expectCommitted('gzip', 40 + 11);
  expect(await server.runCount()).toBe(42);
  expect(await server.metric('messages_total')).toBe(42);
});

test('sets bad messages aside once, keeps them through a rebuild, and erases from them', async () => {
  await kafka.create('mixed');
  const [first, last] = runs(2);
  const timeless = { job: { name: 'for "Zoë" Smith', facets: { link: { token: 'hunter2' } } } };
  const broken = Buffer.from(String.raw`{"job": "for \"Zo\u00eb\" Smith", "facets": {"token": hunter2`);
  await kafka.send('mixed', [first, timeless, broken, Buffer.from([0xc3, 0x28]), last]);
  const server = await kafka.serve('mixed');
  await expectCommitted('mixed', 5);
  const place = { topic: 'mixed', partition: 0 };
  expect(await server.setAside('topic partition offset reason text')).toEqual([
    {
      ...place,
      offset: '1',
      reason: expect.stringMatching(/^eventTime must be .* missing\.$/),
      text: String.raw`{"job":{"name":"for \"Zoë\" Smith","facets":{"link":{"token":"[redacted]"}}}}`,
    },
    {
      ...place,
      offset: '2',
      reason: 'The message is not JSON.',
      text: String.raw`{"job": "for \"Zo\u00eb\" Smith", "…`,
    },
    { ...place, offset: '3', reason: 'The message is not valid UTF-8.', text: null },
  ]);
  expect([await server.runCount(), await server.metric('set_aside')]).toEqual([2, 3]);
  await expectLogged(server, 'Set aside 3 Kafka messages: mixed-0 at 1, mixed-0 at 2, mixed-0 at 3.');
  const paged = await server.api.pages((page, fields) => `setAsideMessages(${page}) ${fields}`, '{ offset bytes }', 1);
  expect(paged.map(({ offset }) => offset)).toEqual(['3', '2', '1']);
  expect(paged[0].bytes).toBe(2);
  expect(await server.api.ask('setAsideMessages(topic: "other") { totalCount nodes { offset } }')).toEqual({
    totalCount: 0,
    nodes: [],
  });

  const erase = (dryRun) =>
    server.api.mutate(
      `textErase(texts: ["\\"zoë\\" smith"], reason: "asked", dryRun: ${dryRun})`,
      'facts setAsideMessages',
    );
  for (const dryRun of [true, false]) {
    expect(await erase(dryRun)).toEqual({ errors: [], facts: 0, setAsideMessages: 2 });
  }
  expect((await erase(false)).errors).toMatchObject([{ code: 'NOT_FOUND' }]);
  const erased = await server.setAside('setAsideAt text');
  expect(erased.map(({ text }) => text)).toEqual([
    '{"job":{"name":"for [erased 3]","facets":{"link":{"token":"[redacted]"}}}}',
    '{"job": "for [erased 3]", "…',
    null,
  ]);
  await server.api.gql('mutation { graphRebuild { __typename } }');
  expect((await commandsFor(() => server.url).run('journal verify')).code).toBe(0);

  // Another group is sent them all again.
  const again = await kafka.serve('mixed', { fresh: false, group: 'again' });
  await expectCommitted('again', 5);
  expect(await again.setAside('setAsideAt text')).toEqual(erased);

  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  await kafkaCommand().parseAsync(['set-aside', '--limit', '2', '--url', again.url], { from: 'user' });
  const printed = write.mock.calls.join('');
  write.mockRestore();
  expect(steady(printed)).toBe(`mixed, partition 0, offset 3  NOW
  The message is not valid UTF-8.

mixed, partition 0, offset 2  NOW
  The message is not JSON.
  {"job": "for [erased 3]", "…

… and 1 more (raise --limit)
`);
});

test('waits for a store that fails, and sets aside only an event that fails alone', async () => {
  await kafka.create('patient');
  let fault;
  const onStatement = ({ name }, parameters) => {
    if (fault && name.includes('store/journal/lock-head')) throw fault;
    if (name.includes('store/journal/add') && JSON.stringify(parameters).includes('poison')) {
      throw new Error('It is poison.');
    }
  };
  const server = await kafka.serve('patient', { onStatement });
  const rebuild = (state) => cypher('MATCH (head:Head) SET head.rebuild = $state', { state });
  const outages = [
    ['Neo4j is away.', async () => (fault = new Unavailable('Neo4j is away.'))],
    ['The password has changed.', async () => (fault = new SetupError('The password has changed.'))],
    // An import by another server keeps this one from finishing the rebuild itself.
    ['Headwater is rebuilding', () => rebuild(JSON.stringify({ phase: 'import', done: Date.now() * 1000 }))],
  ];
  for (const [index, [reason, begin]] of outages.entries()) {
    await begin();
    await kafka.send('patient', runs(2, 2 * index));
    await expectLogged(server, `Kafka messages wait for the store. ${reason}`);
    expect([await kafka.committed('patient'), await server.metric('_lag')]).toEqual([2 * index, 2]);
    fault = undefined;
    await rebuild(null);
    await expectCommitted('patient', 2 * index + 2);
  }
  await kafka.send('patient', [{ ...runs(1, 6)[0], producer: 'poison' }, ...runs(1, 7)]);
  await expectCommitted('patient', 8);
  expect(await server.runCount()).toBe(7);
  expect(await server.setAside('offset reason')).toEqual([
    { offset: '6', reason: "The event could not be written. The cause is in the server's log." },
  ]);

  fault = new Unavailable('Neo4j is away again.');
  await kafka.send('patient', runs(1, 8));
  await expectLogged(server, 'away again');
  await kafka.send('patient', runs(2, 9));
  await eventually(async () => expect(await server.metric('_lag')).toBe(3));
  await server.stop();
  expect(await kafka.committed('patient')).toBe(8);
});

test('serves HTTP while Kafka is away, and catches up', async () => {
  const { relay } = kafka.broker;
  await kafka.create('away');
  await kafka.send('away', runs(1));
  // Longer than the test waits, so it must come back as the member that it was.
  const server = await kafka.serve('away', { port: relay.port, variables: { SESSION_SECONDS: '120' } });
  await expectLogged(
    server,
    `Cannot read from Kafka, and will keep trying. Connection to 127.0.0.1:${relay.port} failed.`,
  );
  await server.api.send(...runs(1, 1));
  await relay.open();
  await expectCommitted('away', 1);

  relay.cut();
  await eventually(async () => expect(await server.metric('connected')).toBe(0));
  await kafka.send('away', runs(1, 2));
  await server.api.send(...runs(1, 3));
  await relay.open();
  await expectRuns(server, 4);
});

test('starts at the latest or where Kafka still has messages, and takes up new topics and partitions', async () => {
  await kafka.create('old');
  await kafka.send('old', runs(5));
  const server = await kafka.serve('old,new', { start: 'latest' });
  await expectLogged(server, 'Kafka has no topic new. It will be read once it exists.');
  await expectCommitted('old', 5);
  await kafka.create('new');
  await kafka.send('new', runs(1, 10));
  await kafka.broker.admin.createPartitions({ topics: [{ name: 'old', count: 2, assignments: null }] });
  await expectLogged(server, 'old-1');
  await kafka.send('old', runs(2, 11), 2);
  await expectCommitted('old', 8);
  expect(await server.runCount()).toBe(3);
  await server.stop();

  await kafka.send('new', runs(3, 20));
  await kafka.broker.admin.deleteRecords({ topics: [{ name: 'new', partitions: [{ partition: 0, offset: 3n }] }] });
  const later = await kafka.serve('old,new', { start: 'latest', fresh: false });
  await expectLogged(later, 'Kafka deleted offsets 1 to 2 of new-0 before they were read. Going on from 3.');
  await expectRuns(later, 4);
});

test('goes on from an offset in the middle of a batch', async () => {
  await kafka.create('middle');
  await kafka.send('middle', runs(4));
  await kafka.broker.admin.deleteRecords({ topics: [{ name: 'middle', partitions: [{ partition: 0, offset: 2n }] }] });
  const server = await kafka.serve('middle');
  await expectCommitted('middle', 4);
  expect(await server.metric('messages_total')).toBe(2);
});

test('shares partitions with another server, and hands them back when it stops', async () => {
  await kafka.create('shared', 2);
  const one = await kafka.serve('shared');
  await expectLogged(one, 'In the Kafka group shared, reading shared-0, shared-1.');
  const other = await kafka.serve('shared', { fresh: false });
  for (const { lines } of [one, other]) await eventually(() => expect(lines.at(-1)).toMatch(/reading shared-\d\.$/));
  await kafka.send('shared', runs(20), 2);
  await expectCommitted('shared', 20);
  expect([await one.metric('accepted'), await other.metric('accepted')]).toEqual([10, 10]);

  await kafka.send('shared', runs(400, 20), 2);
  await other.stop();
  const { members } = (await kafka.broker.admin.describeGroups({ groups: ['shared'] })).get('shared');
  expect(members.size).toBe(1);
  await expectCommitted('shared', 420);
  expect([await one.runCount(), await one.metric('duplicate')]).toEqual([420, 0]);
});

describe('TLS with SASL', () => {
  const secure = (variables, fresh = true) => {
    const { path, securePort: port } = kafka.broker;
    const usual = {
      TLS_CA_FILE: path('ca.crt'),
      TLS_CERT_FILE: path('client.crt'),
      TLS_KEY_FILE: path('client.key'),
      TLS_KEY_PASSWORD: KEY_PASSWORD,
      SASL_MECHANISM: 'PLAIN',
      SASL_USERNAME: USER.username,
      SASL_PASSWORD: USER.password,
    };
    const all = { ...usual, ...variables };
    return kafka.serve('secure,denied', { port, fresh, group: `secure-${all.SASL_MECHANISM}`, variables: all });
  };

  test('reads with each mechanism, and with no more rights than the manual asks for', async () => {
    await Promise.all([kafka.create('secure'), kafka.create('denied')]);
    await kafka.send('secure', runs(2));
    const creations = [ResourceTypes.TOPIC, ResourceTypes.GROUP].map((resourceType) => ({
      resourceType,
      resourceName: 'secure',
      resourcePatternType: ResourcePatternTypes.PREFIXED,
      principal: `User:${USER.username}`,
      host: '*',
      operation: AclOperations.READ,
      permissionType: AclPermissionTypes.ALLOW,
    }));
    await kafka.broker.admin.createAcls({ creations });
    const servers = [];
    for (const mechanism of ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']) {
      servers.push(await secure({ SASL_MECHANISM: mechanism }, servers.length === 0));
    }
    for (const server of servers) {
      await eventually(async () => expect(await server.metric('messages_total')).toBe(2));
      await expectLogged(server, 'Kafka denies this user the topic denied.');
    }
  });

  test('says why it is refused, and shows no password', async () => {
    const refusals = [
      [{ SASL_PASSWORD: 'not-the-password' }, 'SASL authentication failed.'],
      [{ TLS_CA_FILE: '' }, 'self-signed certificate'],
      // The broker may or may not get to say so before it hangs up.
      [{ TLS_CERT_FILE: '', TLS_KEY_FILE: '' }, 'certificate'],
    ];
    const servers = [];
    for (const [variables] of refusals) servers.push(await secure(variables, false));
    for (const [index, server] of servers.entries()) {
      await expectLogged(server, refusals[index][1]);
      expect(server.lines.join()).not.toMatch(/not-the-password|correct-horse/);
    }
  });
});

test('loses and doubles nothing when it is killed midway', async () => {
  await wipe();
  await kafka.create('killed', 2);
  const { uri, username, password } = connection();
  const serve = () =>
    start(['serve', '--port', '0', '--data-dir', 'data', '--kafka-topics', 'killed', '--kafka-group', 'killed'], {
      NEO4J_URI: uri,
      NEO4J_USERNAME: username,
      NEO4J_PASSWORD: password,
      HEADWATER_KAFKA_BROKERS: `127.0.0.1:${kafka.broker.port}`,
      HEADWATER_KAFKA_SESSION_SECONDS: '2',
    });
  const victim = serve();
  await kafka.send('killed', [{}, ...runs(300)], 2);
  await expectCommitted('killed', 301);

  // With the head locked, the server is caught with messages in hand and a commit under way.
  const database = new Database(connection());
  const lock = database.begin();
  try {
    await lock.run({ name: 'lock', text: 'MATCH (head:Head) SET head.held = true' });
    await kafka.send('killed', [{}, ...runs(900, 300)], 2);
    const blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'";
    await eventually(async () => expect(await cypher(blocked)).not.toEqual([]));
    await victim.stop('SIGKILL');
  } finally {
    await lock.close();
    await database.close();
  }
  expect(await kafka.committed('killed')).toBe(301);
  expect(await factCount()).toBeLessThan(1200);

  const heir = serve();
  await expectCommitted('killed', 1202);
  const counts = await cypher('RETURN COUNT { (:Run) } AS runs, COUNT { (:SetAside) } AS setAside');
  expect([await factCount(), counts]).toEqual([1200, [{ runs: 1200, setAside: 2 }]]);
  expect((await heir.stop('SIGTERM')).code).toBe(0);
  expect((await kafka.broker.admin.describeGroups({ groups: ['killed'] })).get('killed').members.size).toBe(0);
});
