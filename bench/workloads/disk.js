import { figure } from '../timing.js';
import { BATCHES, EIGHT_SENDERS, firstNight, sendNight } from './ingest.js';

const HEADWATER_NIGHTS = 2;

function growth(before, after, events) {
  return { perEvent: figure('KB', [(after - before) / events / 1000], `over ${events} events`) };
}

/** On a store of its own, since records that other workloads had freed would be used again, and hide growth. */
export async function headwaterDisk(trial) {
  await firstNight(trial, false);
  const before = await trial.stack.storeBytes({ restart: true });
  let events = 0;
  while (trial.nights <= HEADWATER_NIGHTS) events += (await sendNight(trial, BATCHES)).events;
  return growth(before, await trial.stack.storeBytes({ restart: false }), events);
}

export async function peerDisk(trial) {
  const before = await trial.server.storeBytes();
  const { events } = await sendNight(trial, { ...EIGHT_SENDERS, seconds: trial.options.seconds });
  return growth(before, await trial.server.storeBytes(), events);
}
