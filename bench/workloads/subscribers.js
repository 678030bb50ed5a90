import { once } from 'node:events';
import { WebSocket } from 'ws';
import { checkSame, WrongAnswer } from '../checks.js';
import { NAMESPACE } from '../estate/events.js';
import { COLUMN_NAME, fullName } from '../servers/headwater.js';
import { capped, figure, repeat, timeFigures } from '../timing.js';

const SUBSCRIBERS = 200;
const TAG = 'watched';
const PATIENCE_MS = 30_000;
const WARM_UP = { times: 50, seconds: 5 };
const TIMED = { times: 25, seconds: 15 };
const SUBSCRIPTION = `subscription ($after: String) {
  tagChanged(tags: ["${TAG}"], after: $after) { cursor kind tag asset { name ${COLUMN_NAME} } }
}`;

/** Speaks graphql-transport-ws by hand, so that messages can be parsed after the clock has stopped. */
async function subscribe(socket, after) {
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init' }));
  await once(socket, 'message');
  socket.send(JSON.stringify({ type: 'subscribe', id: '1', payload: { query: SUBSCRIPTION, variables: { after } } }));
}

/** Resolves with the time at which every inbox held `count` messages. */
function whenHeard(audience, count) {
  return new Promise((resolve, reject) => {
    let waiting = audience.length;
    const giveUp = () => reject(new WrongAnswer(`${waiting} subscribers did not hear of a change.`));
    const timer = setTimeout(giveUp, PATIENCE_MS).unref();
    for (const listener of audience) {
      listener.onMessage = () => {
        if (listener.inbox.length !== count || --waiting > 0) return;
        clearTimeout(timer);
        resolve(performance.now());
      };
    }
  });
}

function describe(message) {
  const change = JSON.parse(message).payload?.data?.tagChanged;
  return change ? `${change.kind} ${change.tag} ${fullName(change.asset)}` : String(message);
}

/** A tag comes and goes on a last-layer column, which changes that column and its table. */
export async function subscribers({ server, model, options }) {
  const column = { namespace: NAMESPACE, dataset: model.tables.at(-model.width), name: 'c1' };
  const changed = [column.dataset, `${column.dataset}.${column.name}`];
  const flip = async (on) => (await server.command(on ? 'tagsAdd' : 'tagsRemove', [{ column }], TAG)).ms;
  const onAndOff = async (limits, step) =>
    (await repeat(capped(limits, options), async () => [await step(true), await step(false)])).flat();

  await onAndOff(WARM_UP, flip);
  const alone = figure('ms', await onAndOff(TIMED, flip));

  const after = await server.latestCursor();
  const audience = Array.from({ length: SUBSCRIBERS }, () => ({
    socket: new WebSocket(`${server.url.replace(/^http/, 'ws')}/graphql`, 'graphql-transport-ws'),
    inbox: [],
  }));
  const join = async (listener) => {
    // A broken socket shows as a subscriber that did not hear.
    listener.socket.on('error', () => {});
    await subscribe(listener.socket, after);
    listener.socket.on('message', (message) => {
      listener.inbox.push(message);
      listener.onMessage?.();
    });
  };
  const round = async (on) => {
    const heard = whenHeard(audience, changed.length);
    const began = performance.now();
    const [answered, heardAt] = await Promise.all([flip(on), heard]);
    const expected = changed.map((name) => `${on ? 'TAG_ADDED' : 'TAG_REMOVED'} ${TAG} ${name}`);
    for (const { inbox } of audience) checkSame('What a subscriber heard', inbox.splice(0).map(describe), expected);
    return { heard: heardAt - began, answered };
  };
  try {
    await Promise.all(audience.map(join));
    await onAndOff(WARM_UP, round);
    return { alone, ...timeFigures(await onAndOff(TIMED, round)) };
  } finally {
    for (const { socket } of audience) socket.terminate();
  }
}
