// Work for a trial and for its control in turn, seconds each at most, so that the machine's drift bears on both alike.
import { night } from '../estate/events.js';
import { groups, sendRuns } from '../load.js';
import { figure, repeat, timeFigures } from '../timing.js';
import { beginNight, EIGHT_SENDERS, rateOf } from './ingest.js';

/** Beside the peer a turn takes seconds, since a shorter one would not keep its 8 senders busy. */
function runsPerTurn({ isPeer, control }, { senders, batches }) {
  if (isPeer) return senders === 1 ? 20 : 48;
  if (control?.isPeer) return senders === 1 ? 475 : 950;
  return batches ? 950 : 100;
}

/**
 * Times rounds on a trial, and on its control if it has one. `prepare` warms one up, and gives a `round` that returns
 * named times, and any `notes` on them. The control's figures are named `…Control`.
 */
export async function roundsInTurn(trial, prepare, { seconds = Infinity, ...limits }) {
  const sides = [];
  for (const one of [trial, trial.control].filter(Boolean)) sides.push({ ...(await prepare(one)), rounds: [] });
  await repeat({ ...limits, seconds: seconds * sides.length }, async (turn) => {
    for (const { round, rounds } of sides) rounds.push(await round(turn));
  });
  const [own, control = {}] = sides.map(({ rounds, notes }) => timeFigures(rounds, notes));
  return { ...own, ...Object.fromEntries(Object.entries(control).map(([name, one]) => [`${name}Control`, one])) };
}

/** Sends one server its nights, a turn at a time. */
class Sender {
  total = { events: 0, ms: 0 };
  /** Of the next night that it begins. */
  variant;
  #night;

  constructor(trial, manner) {
    Object.assign(this, { trial, manner });
  }

  get isMidNight() {
    return this.#night !== undefined;
  }

  async takeTurn() {
    this.#night ??= await this.#begin();
    const current = this.#night;
    const sent = await sendRuns(this.trial.server, current.next.value, this.manner);
    for (const count of ['runs', 'events']) current[count] += sent[count];
    for (const count of ['events', 'ms']) this.total[count] += sent[count];
    current.next = current.turns.next();
    if (current.next.done) await this.endNight();
  }

  async endNight() {
    await this.#night?.check(this.#night);
    this.#night = undefined;
  }

  async #begin() {
    const { trial, manner, variant } = this;
    const turns = groups(night(trial.tables, trial.nights, variant), runsPerTurn(trial, manner));
    return { turns, next: turns.next(), check: await beginNight(trial), runs: 0, events: 0 };
  }
}

/**
 * Nights for a trial, up to `rounds` and while it has had less than `seconds`, and as many turns for its control.
 * A rate is over all turns, since the two servers' medians could come from different nights.
 */
export async function nightsInTurn(trial, manner, { rounds, seconds }, { variantOf, afterNight } = {}) {
  const own = new Sender(trial, manner);
  const control = new Sender(
    trial.control,
    manner.batches && !trial.control.server.hasBatches ? EIGHT_SENDERS : manner,
  );
  const order = [own, control];
  const hasTime = () => own.total.ms < seconds * 1000;
  for (let round = 0; round < rounds && hasTime(); round += 1) {
    const number = trial.nights;
    own.variant = variantOf?.(round);
    do {
      for (const sender of order.reverse()) await sender.takeTurn();
    } while (own.isMidNight && hasTime());
    await own.endNight();
    await afterNight?.(number, own.variant);
  }
  await control.endNight();
  return { rate: figure('events/s', [rateOf(own.total)]), rateControl: figure('events/s', [rateOf(control.total)]) };
}
