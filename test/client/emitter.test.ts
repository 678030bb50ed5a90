import { once } from 'node:events';
import { afterEach, expect, jest, test } from '@jest/globals';
import { EmitError, Emitter } from '../../src/client/index.js';
import { accepted, emitterTo, PRODUCER } from './stub.js';

const event = (name) => ({ dataset: { namespace: 'db', name: String(name) } });
const events = (length) => Array.from({ length }, (_, index) => event(index));
const namesIn = (batch) => batch.map(({ dataset }) => dataset.name);
const job = { namespace: 'jobs', name: 'load' };
const hearWarnings = () => jest.spyOn(process, 'emitWarning').mockImplementation(() => {});

afterEach(() => jest.restoreAllMocks());

test('sends in order, in batches, and gives each event a time of its own', async () => {
  const { emitter, batches } = await emitterTo();
  for (const each of events(1100)) emitter.emit(each);
  await emitter.flush();
  emitter.emit(event('last'));
  await emitter.close();
  expect(batches.map((batch) => batch.length)).toEqual([500, 500, 100, 1]);
  expect(namesIn(batches.flat())).toEqual([...namesIn(events(1100)), 'last']);
  expect(new Set(batches.flat().map(({ eventTime }) => eventTime)).size).toBe(1101);
  expect(() => emitter.emit(event('late'))).toThrow('The emitter is closed.');
});

test('sends without a flush, and sends an event as it was when emitted', async () => {
  const { promise, resolve } = signalled();
  const { emitter } = await emitterTo((batch) => resolve(batch) ?? accepted());
  const changing = event('before');
  emitter.emit(changing);
  changing.dataset.name = 'after';
  expect(namesIn(await promise)).toEqual(['before']);
  await emitter.close();
});

function signalled() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

test('sends the same batch again after a lost connection, a bad gateway or a busy server', async () => {
  const replies = [undefined, [502, 'Bad Gateway'], [500, {}], [429, {}], [503, { error: 'rebuilding' }], accepted()];
  const reasons = [];
  const { emitter, batches } = await emitterTo((_, number) => replies[number - 1], {
    onRetry: (reason) => reasons.push(reason),
  });
  emitter.emit(event('a'));
  await emitter.close();
  expect(batches).toEqual(Array(6).fill(batches[0]));
  expect(reasons).toEqual([expect.stringContaining('was lost'), 'HTTP 502', 'HTTP 500', 'HTTP 429', 'rebuilding']);
});

test('waits for a server that is not yet listening', async () => {
  const { server, url, batches } = await emitterTo();
  await once(server.close(), 'close');
  const onRetry = () => server.listen(Number(url.split(':')[1]), '127.0.0.1');
  const emitter = new Emitter({ url, producer: PRODUCER, onRetry });
  emitter.emit(event('a'));
  await emitter.close();
  expect(batches.map(namesIn)).toEqual([['a']]);
});

test('gives up on a server that never answers', async () => {
  const { emitter } = await emitterTo(() => new Promise(() => {}), { attempts: 1, timeoutSeconds: 1 });
  emitter.emit(event('a'));
  await expect(emitter.close()).rejects.toThrow('did not answer within 1 second.');
});

test('a flush tells of every lost event once, after the attempts of one batch', async () => {
  const { emitter, batches } = await emitterTo((_, number) => (number <= 2 ? [503, {}] : accepted()), { attempts: 2 });
  for (const each of events(1200)) emitter.emit(each);
  const error = await emitter.flush().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(EmitError);
  expect(error.message).toMatch(/^1,200 lineage events did not reach Headwater: .* after 2 attempts: HTTP 503$/);
  expect([error.total, error.failures.length, error.failures[0].kind, batches.length]).toEqual([
    1200,
    100,
    'undelivered',
    2,
  ]);

  emitter.emit(error.failures[0].event);
  await emitter.flush();
  expect(batches[2]).toEqual([batches[0][0]]);
});

test('listeners hear of refusals and warnings, and one that throws stops nothing', async () => {
  const [heard, warned] = [[], hearWarnings()];
  const reply = { failed_events: [{ index: 1, reason: 'no' }], warnings: [{ index: 2, message: 'odd' }] };
  const { emitter } = await emitterTo(() => accepted(reply), {
    onFailure({ kind, reason, event }) {
      heard.push(`${kind} ${event.dataset.name} ${reason}`);
      throw new Error('oops');
    },
    onWarning: (message, event) => heard.push(`warning ${event.dataset.name} ${message}`),
  });
  await emitter.emitAll(events(3));
  await emitter.close();
  expect(heard).toEqual(['refused 1 no', 'warning 2 odd']);
  expect(warned.mock.calls).toEqual([['A listener of the emitter threw: oops', 'HeadwaterWarning']]);
});

test('a full queue drops what is emitted, says so even without a flush, and empties again', async () => {
  const warned = hearWarnings();
  const { emitter, batches } = await emitterTo(undefined, { maxQueueBytes: 500 });
  expect(events(4).map((each) => emitter.emit(each))).toEqual([true, true, false, false]);
  expect(warned.mock.calls).toEqual([[expect.stringContaining('maxQueueBytes is 500'), 'HeadwaterWarning']]);
  await expect(emitter.flush()).rejects.toMatchObject({
    total: 2,
    failures: [{ kind: 'dropped' }, { kind: 'dropped' }],
  });
  expect(emitter.emit(event('later'))).toBe(true);
  await emitter.close();
  expect(batches.map(namesIn)).toEqual([['0', '1'], ['later']]);
});

test('emitAll waits for room, and drops only an event that can never fit', async () => {
  const dropped = [];
  const { emitter, batches } = await emitterTo(undefined, {
    maxQueueBytes: 500,
    onFailure: ({ kind }) => dropped.push(kind),
  });
  await emitter.emitAll([...events(5), event('x'.repeat(500))]);
  await emitter.close();
  expect([batches.map(namesIn), dropped]).toEqual([[['0', '1'], ['2', '3'], ['4']], ['dropped']]);
});

test('each event of a run names its parent and the root', async () => {
  const { emitter, batches } = await emitterTo();
  const root = emitter.startRun({ job });
  const child = emitter.startRun({ job: { ...job, name: 'child' }, parent: root });
  emitter.startRun({ job: { ...job, name: 'leaf' }, parent: child }).fail(new Error('disk full'));
  await emitter.close();
  const [, , start, fail] = batches[0];
  const parent = { run: { runId: child.runId }, job: { name: 'child' }, root: { run: { runId: root.runId }, job } };
  expect(start).toMatchObject({ eventType: 'START', run: { facets: { parent } } });
  expect(fail).toMatchObject({
    eventType: 'FAIL',
    run: { runId: start.run.runId, facets: { parent, errorMessage: { message: 'disk full' } } },
  });
});

test.each([
  [{ eventType: 'START', job, run: { runId: '7' } }, 'run.runId must be a UUID, but it is "7".'],
  [{ ...event('a'), eventTime: 'yesterday' }, 'eventTime must be a Date or ISO 8601 text'],
  [{ ...event('a'), eventTime: new Date(Number.NaN) }, 'eventTime must be a Date or ISO 8601 text'],
  [{ ...event('a'), producer: 'my loader' }, 'producer must be a URI'],
  [{ ...event('a'), job }, 'An event needs either a job or a dataset.'],
  [{}, 'An event needs either a job or a dataset.'],
])('refuses %j at once', (given, message) => {
  expect(() => new Emitter({ producer: PRODUCER }).emit(given)).toThrow(message);
});

test.each([{ producer: undefined }, { attempts: 0 }, { timeoutSeconds: 1e9 }, { maxQueueBytes: Number.NaN }])(
  'refuses the option %p',
  (option) => {
    expect(() => new Emitter({ producer: PRODUCER, ...option })).toThrow(`${Object.keys(option)[0]} must be`);
  },
);
