import { checkEqual } from '../checks.js';
import { night } from '../estate/events.js';
import { REPORT_LABELS, reportTables } from '../estate/questions.js';
import { sendRuns } from '../load.js';
import { figure } from '../timing.js';

export const ONE_SENDER = { senders: 1 };
export const EIGHT_SENDERS = { senders: 8 };
/** Two, so that the server need not wait for the next batch to arrive. */
export const BATCHES = { senders: 2, batches: true };
const WARM_UP_TABLES = 200;

export const rateOf = ({ events, ms }) => (events / ms) * 1000;

/** A first and a repeated night of a small estate, in another namespace and before the real one begins. */
export function warmUpNights(options) {
  const tables = Math.min(options.tables, WARM_UP_TABLES);
  return [-3, -2].map((number) => [number, night(tables, number, { namespace: 'warehouse://warm-up' })]);
}

export async function warmUp({ server, options }, manner = EIGHT_SENDERS) {
  for (const [, runs] of warmUpNights(options)) await sendRuns(server, runs, manner);
}

/** Takes the next night. Returns the check that all that was sent on it is stored. */
export async function beginNight(trial) {
  const { server } = trial;
  const number = trial.nights++;
  const before = await server.storedFacts();
  return async (sent) => {
    checkEqual(`Events stored on night ${number}`, (await server.storedFacts()) - before, sent.events);
    if (server.completedRuns) {
      checkEqual(`Runs completed on night ${number}`, await server.completedRuns(number), sent.runs);
    }
  };
}

export async function sendNight(trial, manner, variant) {
  const runs = night(trial.tables, trial.nights, variant);
  const check = await beginNight(trial);
  const sent = await sendRuns(trial.server, runs, manner);
  await check(sent);
  return sent;
}

export async function labelReports({ server, model }) {
  for (const name of reportTables(model)) await server.labelTable(name, REPORT_LABELS);
}

/** Loads the estate. Gives the rate, which is that of 8 senders only if `timed`; else it goes the quickest way. */
export async function firstNight(trial, timed) {
  const { server } = trial;
  const sent = await sendNight(trial, timed || !server.hasBatches ? EIGHT_SENDERS : BATCHES);
  await labelReports(trial);
  await server.tidy?.();
  return rateOf(sent);
}

/** As many whole nights as fit in the time allowed, up to `rounds`; or the part of one that fits. */
export function repeatedNights(manner) {
  return async (trial) => {
    const { rounds, seconds } = trial.options;
    const nights = [];
    let left = seconds * 1000;
    do {
      nights.push(await sendNight(trial, { ...manner, seconds }));
      left -= nights.at(-1).ms;
    } while (nights.length < rounds && nights.at(-1).ms < left);
    return { rate: figure('events/s', nights.map(rateOf)) };
  };
}
