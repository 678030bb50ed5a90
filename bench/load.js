// The load generator. Bodies are serialised a chunk at a time, while the clock stands still.

/** A whole night at 100,000 columns: about 100 MB. */
const RUNS_PER_CHUNK = 4000;
const RUNS_PER_BATCH = 100;

export function* groups(items, size) {
  let group = [];
  for (const item of items) {
    if (group.push(item) < size) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

/** A parcel is what one sender takes at a time and sends in order: a run's two events, or one batch. */
export function* parcels(runs, batches) {
  const bodyOf = (value) => Buffer.from(JSON.stringify(value));
  for (const group of groups(runs, batches ? RUNS_PER_BATCH : 1)) {
    const events = group.flat();
    yield { runs: group.length, events: events.length, bodies: batches ? [bodyOf(events)] : events.map(bodyOf) };
  }
}

/** Each sender waits for its answer before it sends again. After `seconds`, none takes another parcel. */
export async function sendRuns(server, runs, { senders, batches = false, seconds = Infinity }) {
  const sent = { runs: 0, events: 0, ms: 0 };
  for (const chunk of groups(parcels(runs, batches), batches ? RUNS_PER_CHUNK / RUNS_PER_BATCH : RUNS_PER_CHUNK)) {
    const began = performance.now();
    const deadline = began + seconds * 1000 - sent.ms;
    const sender = async () => {
      while (chunk.length > 0 && performance.now() < deadline) {
        const parcel = chunk.shift();
        for (const body of parcel.bodies) await (batches ? server.sendBatch(body) : server.sendEvent(body));
        sent.runs += parcel.runs;
        sent.events += parcel.events;
      }
    };
    // No sender may still be at work when a failure is passed on to whatever is measured next.
    const failure = (await Promise.allSettled(Array.from({ length: senders }, sender))).find(({ reason }) => reason);
    if (failure) throw failure.reason;
    sent.ms += performance.now() - began;
    if (sent.ms >= seconds * 1000) break;
  }
  return sent;
}
