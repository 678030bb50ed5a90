// Nights on which lineage changes, and reads of the past that they leave.
import { checkEqual } from '../checks.js';
import { startOfNight } from '../estate/events.js';
import { Model } from '../estate/model.js';
import { HubTag } from './hub-tag.js';
import { BATCHES, EIGHT_SENDERS, rateOf, sendNight } from './ingest.js';
import { checkOwners } from './ownership.js';
import { nightsInTurn } from './paired.js';
import { SMALL_READS, smallRead, timeReads } from './reads.js';

/** On one night 1% of the jobs change their edges, and on the next they change back. The labels must follow. */
export function rewiredNights(trial) {
  const { server, tables, tablesByOwner, options } = trial;
  const variantOf = (round) => ({ rewired: round % 2 === 0 });
  const afterNight = async (number, variant) => {
    const model = new Model(tables, number, variant);
    await new HubTag(server, model).checkColumns(true);
    await checkOwners(server, model, model.owned(tablesByOwner));
  };
  return nightsInTurn(trial, EIGHT_SENDERS, { rounds: options.rounds, seconds: Infinity }, { variantOf, afterNight });
}

/** Rewires on every other night, so that there are ended edges to step over, and ends on the plain estate. */
export async function age(trial) {
  const { nights } = trial.options;
  while (trial.nights < nights) {
    const rewired = trial.nights % 2 === 1 && trial.nights < nights - 1;
    const sent = await sendNight(trial, BATCHES, { rewired });
    console.error(`  night ${trial.nights} of ${nights}: ${Math.round(rateOf(sent))} events/s`);
  }
}

/** As of the end of a rewired night in the middle of the history. */
export function pastRead(name) {
  const othersOf = (trial) => {
    const number = 2 * Math.floor((trial.options.nights - 1) / 4) + 1;
    const past = { asOf: startOfNight(number + 1), modelThen: new Model(trial.tables, number, { rewired: true }) };
    return { past: SMALL_READS[name](trial, past) };
  };
  return smallRead(name, { othersOf });
}

/** As of a moment ago, so that the labels which came from upstream are worked out, and must be today's. */
export async function labelledPastTable(trial) {
  const { server, options } = trial;
  const asOf = new Date().toISOString();
  const read = (variant) => SMALL_READS.table(trial, { hubInFlux: true, ...variant });
  for (const name of read().questions) {
    const [now, then] = [await server.table(name), await server.table(name, asOf)];
    checkEqual(`The past columns of ${name}`, then.columns, now.columns);
  }
  return timeReads({ time: read(), past: read({ asOf }) }, options);
}
