// The same events for two servers in turn, a second or two each, so that the machine's drift bears on both alike.
import { night } from '../estate/events.js';
import { groups, sendRuns } from '../load.js';
import { figure } from '../timing.js';
import { beginNight, rateOf } from './ingest.js';

const RUNS_PER_TURN = { single: 100, batched: 950 };

/** Stops early once the first server has had `seconds`. */
async function nightInTurn(trials, manner, seconds) {
  const runs = night(trials[0].tables, trials[0].nights);
  const sides = [];
  for (const trial of trials) sides.push({ trial, check: await beginNight(trial), runs: 0, events: 0, ms: 0 });
  const order = [...sides];
  for (const some of groups(runs, RUNS_PER_TURN[manner.batches ? 'batched' : 'single'])) {
    for (const side of order.reverse()) {
      const sent = await sendRuns(side.trial.server, some, manner);
      for (const count of ['runs', 'events', 'ms']) side[count] += sent[count];
    }
    if (sides[0].ms >= seconds * 1000) break;
  }
  for (const side of sides) await side.check(side);
  return sides;
}

const total = (nights, count) => nights.reduce((sum, sent) => sum + sent[count], 0);
/** Over all nights, since the two servers' medians could come from different ones. */
const overall = (nights) => figure('events/s', [rateOf({ events: total(nights, 'events'), ms: total(nights, 'ms') })]);

/** Nights for a trial and for `control`, up to `rounds`, while the trial has had less than `seconds`. */
export function beside(control, manner, { rounds, seconds }) {
  return async (trial) => {
    const [tried, controlled] = [[], []];
    const secondsLeft = () => seconds - total(tried, 'ms') / 1000;
    while (tried.length < rounds && secondsLeft() > 0) {
      const [own, other] = await nightInTurn([trial, control], manner, secondsLeft());
      tried.push(own);
      controlled.push(other);
    }
    return { rate: overall(tried), control: overall(controlled) };
  };
}
