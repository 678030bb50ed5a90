// Nights through Kafka. An event counts once the server's own API shows its run as completed.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkEqual } from '../checks.js';
import { night } from '../estate/events.js';
import { figure, repeat } from '../timing.js';
import { rateOf, warmUpNights } from './ingest.js';

const LONGEST_SILENCE_MS = 120_000;

/** Asks seldom while the end is far off, since counting runs takes time from the server. */
async function untilCompleted(server, number, runs, began) {
  let [completed, movedAt] = [0, began];
  while (completed < runs && performance.now() - movedAt < LONGEST_SILENCE_MS) {
    const expected = completed > 0 ? ((performance.now() - began) * (runs - completed)) / completed : 1000;
    await sleep(Math.min(Math.max(expected / 2, 50), 2000));
    const count = await server.completedRuns(number);
    if (count > completed) [completed, movedAt] = [count, performance.now()];
  }
  checkEqual(`Runs completed on night ${number}`, completed, runs);
}

async function stream({ server, topic }, number, pairs) {
  const runs = [...pairs];
  const publish = topic.prepare(runs.flat());
  const began = performance.now();
  await publish();
  await untilCompleted(server, number, runs.length, began);
  return rateOf({ events: runs.length * 2, ms: performance.now() - began });
}

export async function warmUpStream(trial) {
  for (const [number, runs] of warmUpNights(trial.options)) await stream(trial, number, runs);
}

/** The next nights, for a trial and for its control in turn. */
export async function streamedNights(trial, times) {
  const sides = [trial, trial.control].filter(Boolean);
  const rounds = await repeat({ times }, async () => {
    const rates = [];
    for (const side of sides) rates.push(await stream(side, side.nights, night(side.tables, side.nights++)));
    return rates;
  });
  const names = ['rate', 'rateControl'].slice(0, sides.length);
  const samplesOf = (side) => rounds.map((rates) => rates[side]);
  return Object.fromEntries(names.map((name, side) => [name, figure('events/s', samplesOf(side))]));
}
