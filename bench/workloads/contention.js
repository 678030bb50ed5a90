// Small reads and ingest while the hub is being tagged.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkEqual } from '../checks.js';
import { night } from '../estate/events.js';
import { parcels } from '../load.js';
import { figure, repeat } from '../timing.js';
import { HubTag } from './hub-tag.js';
import { SMALL_READS, timeReads } from './reads.js';

/** The share of the time that reads take at rest. Much more, and they would be waiting for each other. */
const READING_SHARE = 1 / 4;
const READS_PER_ROUND = 30;
const RUNS_PER_ROUND = 50;

/**
 * Starts reads at a steady pace until `work` is done. They do not wait for each other: if they did, a stall would
 * delay one read instead of all that were due, and the median would not show it.
 */
async function readDuring(work, { reads, everyMs }, samples) {
  const pending = [];
  const readNext = () => {
    const turn = samples.push(undefined) - 1;
    const { name, questions, ask } = reads[turn % reads.length];
    const read = ask(questions[Math.floor(turn / reads.length) % questions.length]);
    pending.push(
      read.then(
        (ms) => (samples[turn] = { name, ms }),
        (error) => (samples[turn] = { error }),
      ),
    );
  };
  const pace = setInterval(readNext, everyMs);
  readNext();
  await work.finally(() => clearInterval(pace));
  await Promise.all(pending);
  const failed = samples.find(({ error }) => error);
  if (failed) throw failed.error;
}

/** One sender, which stops with `work` or when its runs are out. */
async function sendDuring(work, server, runs, sent) {
  const state = { done: false };
  const stop = () => (state.done = true);
  work.then(stop, stop);
  for (const { bodies } of runs) {
    for (const body of bodies) sent.push((await server.sendEvent(body)).ms);
    if (state.done) return;
  }
}

export async function contention(trial) {
  const { server, model, tables, options } = trial;
  const hub = new HubTag(server, model);
  const reads = Object.entries(SMALL_READS).map(([name, read]) => ({ name, ...read(trial, { hubInFlux: true }) }));
  const atRest = await timeReads(Object.fromEntries(reads.map((read) => [read.name, read])), options);
  const allReadsMs = Object.values(atRest).reduce((sum, { value }) => sum + value, 0);
  const pace = { reads, everyMs: allReadsMs / reads.length / READING_SHARE };
  const leastReads = options.rounds * READS_PER_ROUND;
  await repeat({ times: 4 }, (turn) => hub.set(turn % 2 === 0));

  const [quiet, busy, waits] = [[], [], []];
  await readDuring(sleep(leastReads * pace.everyMs), pace, quiet);
  let lost = 0;
  for (let round = 0; round < options.rounds || busy.length < leastReads; round += 1) {
    const number = trial.nights++;
    const upcoming = parcels(night(tables, number), false);
    const runs = Array.from({ length: RUNS_PER_ROUND }, () => upcoming.next().value).filter(Boolean);
    const [before, sent] = [await server.storedFacts(), []];

    const tagging = hub.set(true);
    await Promise.all([readDuring(tagging, pace, busy), sendDuring(tagging, server, runs, sent)]);
    // The journal also holds the command.
    lost += sent.length - ((await server.storedFacts()) - before - 1);
    checkEqual('Runs completed while the hub was tagged', await server.completedRuns(number), sent.length / 2);
    waits.push(...sent);
    await hub.set(false);
  }

  const timesOf = (samples, name) => samples.filter((sample) => sample.name === name).map(({ ms }) => ms);
  const slowest = (times) => `slowest ${Math.round(Math.max(...times))} ms`;
  const figures = reads.flatMap(({ name }) => [
    [name, figure('ms', timesOf(busy, name), slowest(timesOf(busy, name)))],
    [`${name}Quiet`, figure('ms', timesOf(quiet, name))],
  ]);
  return { ...Object.fromEntries(figures), lost: figure('events', [lost], `of ${waits.length}; ${slowest(waits)}`) };
}
