// Delivers one generated history, checks it, and on a disagreement explains it with as few facts as it can.
import { againstAllDatasets } from './all-datasets.js';
import { againstFeed, againstModel, differences } from './checks.js';
import { deliver, planOf, redelivered } from './deliver.js';
import { fullAnswers } from './full-answers.js';
import { history } from './generate.js';
import { worldOf } from './naive/index.js';
import { unique } from './naive/lists.js';
import { againstProofs } from './proofs.js';
import { random } from './random.js';
import { shrink } from './shrink.js';

const SHRINK_TRIES = Number(process.env.HEADWATER_MODEL_SHRINKS ?? 120);

async function delivered(url, plan) {
  const delivery = await deliver(url, plan);
  return { delivery, world: worldOf(delivery.facts) };
}

/** The same words in the same place, such as "now, only the server: edge". */
const sortOf = (line) => /^.*?: \w+/.exec(line)[0];

async function explained(url, name, plan, check, found) {
  let shown = found;
  async function fails(candidate) {
    const lines = await check(await delivered(url, candidate), candidate);
    if (!lines.some((line) => sortOf(line) === sortOf(found[0]))) return false;
    shown = lines;
    return true;
  }
  const small = await shrink(plan, fails, SHRINK_TRIES);
  const requests = small.map((request) => request.map((step) => JSON.stringify(step)).join('\n  + '));
  return [
    `${name} fails:`,
    ...shown.slice(0, 12),
    'after these requests:',
    ...requests.map((text) => `  ${text}`),
  ].join('\n');
}

/** `failure` is undefined if all agrees. `answers` asks for the delivery's full answers again. */
export async function trial(url, seed, { long = false, twice = false } = {}) {
  const steps = history(seed, { long });
  const plan = planOf(steps, seed);
  const minutes = random(`past ${seed}`).some(unique(steps.map(({ minute }) => minute)), 3, 3);
  const answersOf = ({ delivery, world }) => fullAnswers(delivery, world, minutes[0]);

  async function againstAnotherDelivery(first, firstPlan) {
    const second = await delivered(url, redelivered(firstPlan, `again ${seed}`));
    return differences('deliveries', ['the first', await answersOf(first)], ['the second', await answersOf(second)]);
  }
  const checks = [
    ...[undefined, ...minutes].map(
      (minute) =>
        ({ delivery, world }) =>
          againstModel(delivery, world, minute),
    ),
    ({ delivery, world }) => againstAllDatasets(delivery, world, minutes),
    ({ delivery, world }) => againstFeed(delivery, world),
    ({ delivery }) => againstProofs(delivery, minutes[0]),
    ...(twice ? [againstAnotherDelivery] : []),
  ];

  const result = await delivered(url, plan);
  const answers = () => answersOf(result);
  for (const check of checks) {
    const found = await check(result, plan);
    if (found.length > 0) {
      return { answers, failure: await explained(url, `${long ? 'Long seed' : 'Seed'} ${seed}`, plan, check, found) };
    }
  }
  return { answers, failure: undefined };
}
