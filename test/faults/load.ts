// Steady ingest, tagging and subscribing, by clients that behave as the manual says: and what they must find afterwards.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect } from '@jest/globals';
import { commandsFor } from '../cli/harness.js';
import { startReceiver } from '../features/webhooks/receiver.js';
import { apiAt, subscribe } from '../support/api.js';
import { everything } from '../support/everything.js';

export const ROUNDS = Number(process.env.HEADWATER_FAULT_ROUNDS ?? 1);
const SEED = Number(process.env.HEADWATER_FAULT_SEED ?? 1);
const byText = (a, b) => a.localeCompare(b);
const TABLES = 12;
const SENDERS = 3;

export function randomFrom(offset) {
  let state = SEED * 1000 + offset;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Unlike `eventually`, it outlasts a restart of Neo4j, and a dead replica's claim on a webhook. */
export async function until(isSo) {
  for (let attempt = 0; !(await isSo()); attempt++) {
    if (attempt > 3000) throw new Error(`Never true: ${isSo}`);
    await sleep(100);
  }
}

/** On a connection of its own. Nothing if that failed. */
export function post(url, body) {
  return new Promise((resolve) => {
    const options = { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } };
    const sent = request(
      url,
      options,
      (response) =>
        void text(response).then(
          (reply) => resolve({ status: response.statusCode, retryAfter: response.headers['retry-after'], reply }),
          () => resolve(undefined),
        ),
    );
    sent.on('error', () => resolve(undefined)).end(JSON.stringify(body));
  });
}

// Or the load of a test that failed would go on, and keep Jest from ending.
const loads = [];
afterEach(() => Promise.all(loads.splice(0).map((load) => load.end())));

export class Load {
  events = [];
  /** By its reason: whether a command was acknowledged. */
  commands = new Map();
  heard = [];
  /** Answers that are neither a success nor a 503 with Retry-After. */
  wrong = [];
  counts = { unavailable: 0, lost: 0, resumed: 0 };
  isRunning = true;
  isListening = true;

  constructor(url) {
    this.url = url;
    this.t = apiAt(url, 'faults');
    loads.push(this);
  }

  async end() {
    this.isRunning = false;
    this.isListening = false;
    await this.socket?.close().catch(() => {});
  }

  async begin() {
    const { t } = this;
    this.receiver = await startReceiver();
    this.cursor = await t.ask('latestCursor');
    await t.mutate(`webhookCreate(name: "all", url: "${this.receiver.url}", after: "${this.cursor}")`);
    await t.send(t.snapshot(0, { t0: 'x:int y:int' }));
    this.listening = this.listen();
    this.working = Promise.all([this.tag(), ...Array.from({ length: SENDERS }, (_, sender) => this.send(sender))]);
    await this.progress();
  }

  /** Waits until more events and commands have been acknowledged. */
  async progress() {
    const acknowledged = () => [this.events.length / 10, [...this.commands.values()].filter(Boolean).length];
    const before = acknowledged();
    await until(() => acknowledged().every((count, index) => count >= before[index] + 1));
  }

  /** Waits until clients are told to come back, by a server that is alive but not ready. */
  async outage(url) {
    const { unavailable } = this.counts;
    const status = async (path) => (await fetch(url + path)).status;
    await until(async () => this.counts.unavailable > unavailable && (await status('/readyz')) === 503);
    if ((await status('/healthz')) !== 200) this.wrong.push('/healthz');
  }

  async attempt(path, body, isDone) {
    const answer = await post(this.url + path, body);
    if (answer && isDone(answer)) return true;
    if (!answer) this.counts.lost += 1;
    else if (answer.status === 503 && answer.retryAfter) this.counts.unavailable += 1;
    else this.wrong.push(answer);
    await sleep(200);
    return false;
  }

  async send(sender) {
    const random = randomFrom(sender);
    for (let minute = 1 + sender; this.isRunning; minute += SENDERS) {
      // Mostly a repeat; at times the edge moves, and tags move with it.
      const [to, column] = [1 + random(TABLES), random(5) === 0 ? 'y' : 'x'];
      const event = this.t.done(`job${to}`, minute, `t${to - 1} -> t${to}`, {
        cols: `t${to}.x <- t${to - 1}.${column}`,
      });
      while (!(await this.attempt('/api/v1/lineage', event, ({ status }) => status === 201))) {
        if (!this.isListening) return;
      }
      this.events.push(event.run.runId);
      await sleep(30);
    }
  }

  /** A command that got no answer is not sent again, so it may be there once or not at all. */
  async tag() {
    const random = randomFrom(SENDERS);
    while (this.isRunning) {
      const reason = `command ${this.commands.size}`;
      const call = `${random(2) ? 'tagsAdd' : 'tagsRemove'}(assets: [${this.t.of('t0.x')}], tags: ["tag${random(3)}"], reason: "${reason}")`;
      this.commands.set(reason, false);
      const isDone = ({ reply }) => reply.trim() === '{"data":{"done":{"errors":[]}}}';
      this.commands.set(
        reason,
        await this.attempt('/graphql', { query: `mutation { done: ${call} { errors { message } } }` }, isDone),
      );
      await sleep(200);
    }
  }

  async listen() {
    while (this.isListening) {
      this.socket = subscribe(
        this.url,
        `subscription { changes(after: "${this.heard.at(-1) ?? this.cursor}") { cursor asset { name } } }`,
      );
      try {
        for (;;) this.heard.push((await this.socket.take(1))[0].cursor);
      } catch {
        if (this.isListening) this.counts.resumed += 1;
      }
      await this.socket.close().catch(() => {});
      await sleep(100);
    }
  }
}

/** Ends the load, and checks all that was promised. `url` is that of one server. */
export async function expectNothingLost(load, url, faults) {
  load.isRunning = false;
  await load.working;
  const t = apiAt(url, 'faults');
  const facts = await t.pages(
    (page, nodes) => `journal { facts(${page}) ${nodes} }`,
    '{ kind payload }',
    1000,
    (journal) => journal.facts,
  );
  const journalled = (kind, pick) => facts.filter((fact) => fact.kind === kind).map(({ payload }) => pick(payload));
  expect(load.wrong).toEqual([]);
  expect(journalled('EVENT', ({ run }) => run.runId).sort(byText)).toEqual(load.events.toSorted(byText));
  const reasons = journalled('COMMAND', ({ reason }) => reason).filter(Boolean);
  const acknowledged = [...load.commands.keys()].filter((reason) => load.commands.get(reason));
  expect(reasons.filter((reason) => load.commands.get(reason))).toEqual(acknowledged);
  expect(new Set(reasons).size).toBe(reasons.length);

  const feed = (await t.pages((page, nodes) => `audit(${page}) ${nodes}`, '{ cursor }', 5000)).map(
    ({ cursor }) => cursor,
  );
  // A message whose delivery was not noted comes again, under its id.
  const messages = () =>
    new Map(load.receiver.requests.map(({ headers, body }) => [headers['webhook-id'], JSON.parse(body)]));
  const hooked = () => [...messages().values()].flatMap(({ data }) => data.changes.map(({ cursor }) => cursor));
  await until(() => load.heard.at(-1) === feed.at(-1) && hooked().at(-1) === feed.at(-1));
  await load.end();
  await load.listening;
  expect(load.heard).toEqual(feed);
  expect(hooked()).toEqual(feed);

  await commandsFor(() => url).output('journal verify');
  const graph = await everything(t);
  expect((await t.mutate('graphRebuild')).errors).toEqual([]);
  expect(await everything(t)).toEqual(graph);
  const repeated = load.receiver.requests.length - messages().size;
  const totals = { events: load.events.length, commands: acknowledged.length, changes: feed.length, repeated };
  process.stderr.write(`${JSON.stringify({ seed: SEED, ...faults, ...totals, ...load.counts })}\n`);
}
