import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { HTTP } from 'cloudevents';
import { Webhook } from 'standardwebhooks';
import { guardedLookup, problemWithUrl } from '../../../src/features/webhooks/destinations.js';
import { waitAfter } from '../../../src/features/webhooks/dispatcher.js';
import { apiAt, eventually } from '../../support/api.js';
import { startServer, stopServers } from '../../support/server.js';
import { exported } from '../backup/exports.js';
import { startReceiver } from './receiver.js';

const TAGS = 'filter: { kinds: [TAG_ADDED, TAG_REMOVED] }';
let t;

const open = async (options = {}) =>
  apiAt((await startServer({ fresh: false, privateWebhooks: true, ...options })).url, 'db');
const add = (url, rest = TAGS) => t.mutate(`webhookCreate(name: "hook", url: "${url}", ${rest})`, 'secret');
const hook = async (selection) => (await t.ask(`webhooks { ${selection} }`))[0];
const settled = () => eventually(async () => (await hook('backlog')).backlog === 0);
const feed = async () =>
  (await t.pages((page, nodes) => `audit(${TAGS}, ${page}) ${nodes}`, '{ cursor }', 5000)).map(({ cursor }) => cursor);
const cursorsAt = (receiver) => receiver.changes().map(({ cursor }) => cursor);

beforeEach(async () => {
  t = await open({ fresh: true });
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }));
});
afterEach(stopServers);

test('matching changes arrive as signed CloudEvents, a commit at a time', async () => {
  const receiver = await startReceiver();
  const { secret } = await add(receiver.url, `filter: { tags: ["pii"], kinds: [TAG_ADDED], asset: ${t.of('b.x')} }`);
  await t.tag('a.x', 'other');
  await t.tag('a.x', 'pii');
  await settled();
  const [{ headers, body }, ...rest] = receiver.requests;
  expect(() => new Webhook(secret).verify(body.replace('pii', 'fun'), headers)).toThrow('No matching signature');
  const event = HTTP.toEvent({ headers, body });
  expect([event.validate(), event.id, event.type, rest]).toEqual([
    true,
    headers['webhook-id'],
    'headwater.changes',
    [],
  ]);
  expect(new Webhook(secret).verify(body, headers).data).toMatchObject({
    endsCommit: true,
    changes: [
      {
        kind: 'TAG_ADDED',
        why: 'INHERITED',
        tag: 'pii',
        asset: { kind: 'COLUMN', dataset: 'b', name: 'x' },
        reason: 'test',
        fact: 4,
      },
    ],
  });
  const shown =
    JSON.stringify(await hook('destination filter deliveries { nodes { error } }')) + (await exported(t.url));
  expect([shown.includes('secret-path'), shown.includes(secret)]).toEqual([false, false]);
});

test('a large commit comes in pieces, in order and once, though three replicas could send it', async () => {
  const receiver = await startReceiver();
  await t.send(t.snapshot(1, { wide: Array.from({ length: 1100 }, (_, i) => `c${i}`).join(' ') }));
  await add(receiver.url);
  const replicas = [t, await open(), await open()];
  await t.tag('wide', 'pii');
  await Promise.all(Array.from({ length: 9 }, (_, i) => replicas[i % 3].tag('a.x', `tag${i}`)));
  const all = await feed();
  await settled();
  expect(cursorsAt(receiver)).toEqual(all);
  expect(receiver.requests.slice(0, 3).map(({ body }) => JSON.parse(body).data.endsCommit)).toEqual([
    false,
    false,
    true,
  ]);
});

test('a message that fails is tried again under the same id, across a restart, and none overtakes it', async () => {
  const receiver = await startReceiver(() => [500]);
  await add(receiver.url);
  await t.tag('a.x', 'one');
  await t.tag('a.x', 'two');
  await eventually(async () => (await hook('failures')).failures > 0);
  await stopServers();
  const failed = receiver.requests.length;
  receiver.answer = () => [200];
  t = await open();
  await settled();
  expect(cursorsAt(receiver)).toEqual(await feed());
  expect(
    new Set(receiver.requests.slice(0, failed + 1).map(({ headers, body }) => headers['webhook-id'] + body)).size,
  ).toBe(1);
  const { failures, deliveries } = await hook('failures deliveries { nodes { status } }');
  expect([failures, deliveries.nodes.map(({ status }) => status)]).toEqual([0, [200, 200, ...Array(failed).fill(500)]]);
});

test('waits double up to a quarter of an hour, and a receiver may ask for a longer one', () => {
  const power = (failures, asked = 0) => Math.floor(Math.log2(waitAfter(failures, asked) / 1000));
  expect([power(1), power(2), power(5), power(5000), power(1, 64), power(1, 1e9)]).toEqual([0, 1, 4, 9, 6, 9]);
});

test('a 410 stops it, a replay starts it again, and one from a cursor sends all again under new ids', async () => {
  const receiver = await startReceiver(() => [410]);
  await add(receiver.url);
  const { cursor } = await hook('cursor');
  await t.tag('a.x', 'pii');
  await eventually(async () => (await hook('stopped')).stopped);
  receiver.answer = () => [200];
  await t.mutate('webhookReplay(name: "hook")');
  await settled();
  await t.mutate(`webhookReplay(name: "hook", after: "${cursor}")`);
  const ids = (await receiver.received(3)).map(({ headers }) => headers['webhook-id']);
  expect([ids[1] === ids[0], ids[2] === ids[0], cursorsAt(receiver)]).toEqual([
    true,
    false,
    [...(await feed()), ...(await feed())],
  ]);

  await settled();
  await t.mutate('webhookDelete(name: "hook")');
  await add(receiver.url, 'filter: { kinds: [OWNER_ADDED] }');
  await t.tag('a.x', 'more');
  await settled();
  expect([receiver.requests.length, (await hook('deliveries { totalCount }')).deliveries.totalCount]).toEqual([3, 0]);
});

test('a Slack message sums up one commit, and no name in it can mention anybody', async () => {
  const receiver = await startReceiver();
  await t.send(t.snapshot(1, { '<!channel>': 'a b c d e' }));
  await add(receiver.url, 'format: SLACK');
  await t.tag('<!channel>', 'pii');
  const { text, blocks } = JSON.parse((await receiver.received(1))[0].body);
  expect(blocks[0].text).toEqual({
    type: 'plain_text',
    emoji: false,
    text: 'Headwater: 7 changes by anonymous (test)\n• command — tagsAdd pii on <!channel>\n• tag added: pii — <!channel>, <!channel>.a, <!channel>.b and 3 more',
  });
  expect(text).not.toContain('<');
});

test('a test is sent at once and logged, and a redirect is not followed', async () => {
  const elsewhere = await startReceiver();
  const receiver = await startReceiver((number) => (number === 0 ? [200] : [307, { location: elsewhere.url }]));
  await add(receiver.url);
  const attempt = async () =>
    (await t.mutate('webhookTest(name: "hook")', 'delivery { delivered status error }')).delivery;
  expect([await attempt(), await attempt()]).toEqual([
    { delivered: true, status: 200, error: null },
    { delivered: false, status: 307, error: 'Redirects are not followed.' },
  ]);
  expect([
    JSON.parse(receiver.requests[0].body).type,
    elsewhere.requests,
    await hook('deliveries { totalCount }'),
  ]).toEqual(['headwater.test', [], { deliveries: { totalCount: 2 } }]);
});

test('without the setting nothing goes to a private address, even for a webhook that was made with it', async () => {
  const receiver = await startReceiver();
  await add(receiver.url);
  await stopServers();
  t = await open({ privateWebhooks: false });
  expect((await t.mutate('webhookTest(name: "hook")', 'delivery { error }')).delivery.error).toContain(
    '--private-webhooks',
  );
  expect((await add(receiver.url.replace('127.0.0.1', 'localhost'))).errors).toMatchObject([{ field: ['url'] }]);
  expect(receiver.requests).toEqual([]);
  const lookUp = (allowed) =>
    new Promise((resolve) => guardedLookup(allowed)('localhost', {}, (error) => resolve(error?.message)));
  expect([await lookUp(false), await lookUp(true)]).toEqual([expect.stringContaining('private address'), undefined]);
});

// These only read the address. Nothing is sent.
test('a private address is known however it is spelled', () => {
  const refused = (allowed) => (host) => problemWithUrl(`http://${host}/`, allowed) !== undefined;
  const inside =
    '127.0.0.1 127.1 2130706433 0x7f.1 [::1] [::ffff:127.0.0.1] 10.1.2.3 172.31.0.1 192.168.0.1 100.64.0.1 [fd12::1] [64:ff9b::a00:1]'.split(
      ' ',
    );
  const [never, outside] = [
    '169.254.1.1 [::ffff:169.254.1.1] [fe80::1] 0.0.0.0 224.0.0.1'.split(' '),
    ['203.0.113.9', '172.32.0.1', '[2001:db8::1]', 'example.com'],
  ];
  const all = [...inside, ...never, ...outside];
  expect([all.filter(refused(false)), all.filter(refused(true))]).toEqual([[...inside, ...never], never]);
  expect(problemWithUrl('file:///etc/hosts', true)).toContain('http or https');
});
