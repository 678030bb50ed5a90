// Turns a history into requests and sends them. A plan is a list of requests, each a list of steps.
import { client } from '../support/client.js';
import { at, builders, facet } from '../support/facts.js';
import { NS } from './estate.js';
import { ERA } from './generate.js';
import { digestOf, instant, micros } from './naive/facts.js';
import { uniqueBy } from './naive/lists.js';
import { random } from './random.js';

const eraOf = (minute) => Math.floor(minute / ERA);

/** Shuffled and batched between its commands, with repeats. Some facts come only after later commands. */
export function planOf(steps, seed) {
  const r = random(`plan ${seed}`);
  const commands = steps.filter((step) => step.command);
  const stages = Array.from({ length: commands.length + 1 }, () => []);
  for (const step of steps.filter((one) => !one.command)) {
    const era = eraOf(step.minute);
    stages[r.chance(0.15) ? r.between(era, commands.length) : era].push(step);
  }
  return redelivered(
    stages.flatMap((facts, i) => [facts, commands.slice(i, i + 1)]),
    seed,
  );
}

/** Another plan, in which each command still meets the same facts, so that it is accepted or refused alike. */
export function redelivered(plan, seed) {
  const r = random(`delivery ${seed}`);
  const requests = [];
  let waiting = [];
  function flush() {
    const facts = uniqueBy(waiting, ({ id }) => id).flatMap((step) => (r.chance(0.08) ? [step, step] : [step]));
    // Nearly in order is how facts mostly come, and takes other ways through the server than a full shuffle.
    const spread = r.pick([0, 4, 1e6, 1e6]);
    const placed = facts.map((step) => ({ step, place: step.minute + r.between(0, spread) }));
    const queue = placed.toSorted((a, b) => a.place - b.place).map(({ step }) => step);
    const most = Math.ceil(queue.length / r.pick([2, 5, 12]));
    while (queue.length > 0) {
      const batch = queue.splice(0, r.between(1, most));
      const snapshots = batch.filter(({ type }) => type === 'snapshot');
      requests.push(
        batch.filter((step) => !snapshots.includes(step)),
        ...snapshots.map((step) => [step]),
      );
    }
    waiting = [];
  }
  for (const step of plan.flat()) {
    if (!step.command) {
      waiting.push(step);
      continue;
    }
    flush();
    requests.push([step]);
  }
  flush();
  return requests.filter((request) => request.length > 0);
}

function built({ type, job, name, flow = '', schema, source, complete, jobFacets = {}, ...options }, time) {
  const t = builders(NS);
  if (type === 'snapshot') {
    return { ...t.snapshot(0, schema, { source, ...(complete && { complete }) }), takenAt: time };
  }
  if (type === 'dataset') return { ...t.datasetEvent(name, 0, { schema, ...options }), eventTime: time };
  const event =
    type === 'job'
      ? t.jobEvent(job, 0, flow, { schema, ...options })
      : t.event(type, job, 0, flow, { schema, ...options });
  const facets = Object.fromEntries(Object.entries(jobFacets).map(([key, body]) => [key, facet(body)]));
  return { ...event, eventTime: time, job: { ...event.job, facets } };
}

/** Digests break ties and depend on the namespace. A salt makes them sort as their steps' ids do in every delivery. */
function salted(body, step, steps) {
  const tied = steps.filter(({ minute }) => minute === step.minute);
  const place = tied.filter(({ id }) => id < step.id).length;
  for (let salt = 0; ; salt++) {
    const share = Number.parseInt(digestOf({ ...body, salt }).slice(0, 8), 16) / 2 ** 32;
    if (Math.floor(share * tied.length) === place) return { ...body, salt };
  }
}

/** A policy holds for the whole server, so it has each delivery's newest part. */
const policies = new Map();

function policyWith({ tag, rule, dataset, column }, namespace) {
  policies.set(namespace, { tag, rule, match: { namespace, dataset, column } });
  const parts = [...policies.values()];
  return {
    tags: Object.fromEntries(parts.map((part) => [part.tag, part.rule])),
    assign: parts.map((part) => ({ match: part.match, tags: part.tag })),
  };
}

function mutationOf({ command, ...step }, { ref }, namespace) {
  const named = (name) => ({ namespace, name });
  const labels = (key) => ({ assets: ['[AssetRef!]!', [ref(step.asset)]], [key]: ['[String!]!', [step.label]] });
  const { name, flow, crossesMasking, crossesIndirect } = step;
  const ends = () => ({ from: ['AssetRef!', ref(step.from)], to: ['AssetRef!', ref(step.to)] });
  const argumentsOf = {
    policyApply: () => ({ policy: ['JSON!', policyWith(step, namespace)] }),
    tagsRelease: () => ({ assets: ['[AssetRef!]!', [ref(step.asset)]] }),
    tags: () => labels('tags'),
    owners: () => labels('owners'),
    rename: () => ({ column: ['AssetRef!', ref(step.column)] }),
    tagDefine: () => ({ tag: ['TagInput!', { name, flow, crossesMasking, crossesIndirect }] }),
    jobRetire: () => ({ job: ['JobRef!', named(step.job)] }),
    datasetsMerge: () => ({ dataset: ['DatasetRef!', named(step.dataset)], into: ['DatasetRef!', named(step.into)] }),
    datasetsUnlink: () => ({ dataset: ['DatasetRef!', named(step.dataset)], from: ['DatasetRef!', named(step.from)] }),
    edgeDeclare: () => ({ ...ends(), transformations: ['[TransformationInput!]', step.transformations] }),
    edgeWithdraw: ends,
  };
  const given = Object.entries(argumentsOf[Object.keys(argumentsOf).find((start) => command.startsWith(start))]());
  const signature = given.map(([key, [type]]) => `$${key}: ${type}`);
  const call = `${command}(${given.map(([key]) => `${key}: $${key}`).join()}, reason: "test")`;
  return [
    `mutation(${signature.join()}) { result: ${call} { errors { code } } }`,
    Object.fromEntries(given.map(([key, [, value]]) => [key, value])),
  ];
}

const NEWEST_COMMAND = `{ audit(filter: { kinds: [COMMAND] }, newestFirst: true, first: 1) { nodes { fact { receivedAt } } } }`;
let deliveries = 0;

/** Sends a plan to a namespace of its own. Gives the facts that were accepted, and the time that a minute stood for. */
export async function deliver(url, plan) {
  const scheme = plan[0]?.[0].scheme;
  const namespace = `${scheme ? `${scheme}://` : ''}model${++deliveries}ns`;
  const api = client(url, namespace);
  const placed = (value) => JSON.parse(JSON.stringify(value).replaceAll(NS, namespace));
  const steps = uniqueBy(plan.flat(), ({ id }) => id);
  const [facts, receipts] = [[], []];
  let lastSplit = { known: [], cursor: null };

  // After a command the minutes are microseconds, so that they are over before the next command comes.
  function timeOf(minute) {
    const receipt = receipts.findLast((one) => one.minute <= minute);
    if (!receipt) return micros(at(minute));
    return receipt.time + (eraOf(minute) - eraOf(receipt.minute)) * 50 + (minute % ERA);
  }

  for (const request of plan) {
    if (request[0].command) {
      const command = placed(request[0]);
      const split = command.command === 'datasetsUnlink' && (await api.gql('{ latestCursor }'));
      const { result } = await api.gql(...mutationOf(command, api, namespace));
      if (result.errors.length > 0) continue;
      const { receivedAt } = (await api.gql(NEWEST_COMMAND)).audit.nodes[0].fact;
      receipts.push({ minute: command.minute, time: micros(receivedAt) });
      facts.push({ ...command, receivedAt });
      if (split) lastSplit = { known: [...facts], cursor: split.latestCursor };
    } else {
      const bodies = request.map((step) => salted(placed(built(step, instant(timeOf(step.minute)))), step, steps));
      await (bodies.length === 1 ? api.sendOne(bodies[0]) : api.sendBatch(bodies));
      facts.push(...bodies);
    }
  }
  const minutes = new Map(steps.map(({ minute }) => [timeOf(minute), minute]));
  const minuteOf = (time) => minutes.get(time);
  return { api, namespace, facts, lastSplit, timeOf, minuteOf };
}
