import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import neo4j, { Neo4jError } from 'neo4j-driver';
import { Unavailable } from '../../../src/base/errors.js';
import { Database } from '../../../src/store/neo4j/database.js';
import { isTransient } from '../../../src/store/neo4j/transient.js';
import { eventually } from '../../support/api.js';
import { connection, cypher } from '../../support/server.js';

async function terminate(text) {
  const running = 'SHOW TRANSACTIONS YIELD transactionId AS id, currentQuery WHERE currentQuery = $text';
  const { id } = await eventually(async () => (await cypher(running, { text }))[0]);
  await cypher('TERMINATE TRANSACTIONS $id', { id });
}

test('a statement that Neo4j ends may be sent again', async () => {
  const text = 'UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b MATCH (n) RETURN sum(a % b) AS ended';
  await cypher('CREATE (:Passing)');
  const database = new Database(connection());
  const outcome = database.run({ name: 'long', text }).catch((error) => error);
  await terminate(text);
  await outcome.finally(() => database.close());
  await cypher('MATCH (node:Passing) DELETE node');
  expect(await outcome).toBeInstanceOf(Unavailable);
});

test('so may a transaction that is ended while it waits for a lock', async () => {
  const statement = { name: 'lock', text: 'MATCH (node:Passing) SET node.locked = true' };
  await cypher('CREATE (:Passing)');
  const database = new Database(connection());
  const lock = database.begin();
  await lock.run({ ...statement, text: `${statement.text} RETURN 1` });
  const outcome = database.transaction((transaction) => transaction.run(statement)).catch((error) => error);
  await terminate(statement.text);
  const error = await outcome;
  await lock.close();
  await database.close();
  await cypher('MATCH (node:Passing) DELETE node');
  expect(error).toBeInstanceOf(Unavailable);
});

test('so may one that gets no connection in time', async () => {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket)).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const driver = neo4j.driver(`bolt://127.0.0.1:${silent.address().port}`, undefined, {
    connectionAcquisitionTimeout: 50,
    telemetryDisabled: true,
  });
  const error = await driver
    .session()
    .run('RETURN 1')
    .catch((failure) => failure);
  silent.close();
  for (const socket of sockets) socket.destroy();
  await driver.close();
  expect([error.retryable, isTransient(error)]).toEqual([false, true]);
});

/** Works through a relay that breaks the first connection in place of its nth message, counting both ways. */
async function withBreakAt(nth, how, work) {
  let messages = 0;
  const sockets = [];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(connection().uri).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from.on('error', () => {}).on('close', () => to.destroy()));
      from.on('data', (bytes) => (++messages === nth ? near[how]() : to.write(bytes)));
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const database = new Database({ ...connection(), uri: `bolt://127.0.0.1:${relay.address().port}` });
  const error = await work(database).then(
    () => undefined,
    (failure) => (failure instanceof Unavailable ? undefined : `${nth}: ${failure.message}`),
  );
  const wasBroken = messages >= nth;
  await database.close();
  relay.close();
  for (const socket of sockets) socket.destroy();
  return { error, wasBroken };
}

const ONE = { name: 'one', text: 'RETURN 1' };
const WORK = {
  statement: (database) => database.run(ONE),
  transaction: (database) => database.transaction((open) => open.run(ONE).then(() => open.run(ONE))),
};

test.each(Object.keys(WORK).flatMap((kind) => ['destroy', 'resetAndDestroy'].map((how) => [kind, how])))(
  'so may a %s whose connection meets a %s at any point, logging in too',
  async (kind, how) => {
    const points = Array.from({ length: 30 }, (_, index) => withBreakAt(index + 1, how, WORK[kind]));
    const outcomes = await Promise.all(points);
    expect(outcomes.flatMap(({ error }) => error ?? [])).toEqual([]);
    expect([outcomes[0].wasBroken, outcomes.at(-1).wasBroken]).toEqual([true, false]);
  },
);

test.each([
  ['Cluster.NotALeader', true],
  ['General.ForbiddenOnReadOnlyDatabase', true],
  ['Statement.SyntaxError', false],
  ['Transaction.TransactionTimedOutClientConfiguration', false],
])('whether %s passes: %s', (code, passes) => {
  expect(isTransient(new Neo4jError('', `Neo.ClientError.${code}`, '50N42', ''))).toBe(passes);
});
