// Generated histories, shuffled and batched at random, must give the naive model's answers.
// HEADWATER_MODEL_SEEDS=1-500 runs more of them, and HEADWATER_MODEL_SEEDS=37 one again.
import { expect, test } from '@jest/globals';
import { client } from '../support/client.js';
import { useServer } from '../support/server.js';
import { differences } from './checks.js';
import { trial } from './trial.js';

const [first, last = first] = (process.env.HEADWATER_MODEL_SEEDS ?? '13-16').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, i) => first + i);
const HOUR = 3_600_000;

const server = useServer();
const beforeRebuild = [];

test.each(seeds)('history %i gives the answers of the model', async (seed) => {
  const { failure, answers } = await trial(server.url, seed, { long: seed % 16 === 0, twice: seed % 4 === 1 });
  if (seed % 4 === 0 || seed === first) beforeRebuild.push({ seed, answers, before: await answers() });
  expect(failure).toBeUndefined();
});

test(
  'a rebuild changes no answer',
  async () => {
    const { graphRebuild } = await client(server.url, '').gql('mutation { graphRebuild { errors { message } } }');
    expect(graphRebuild.errors).toEqual([]);
    for (const { seed, answers, before } of beforeRebuild) {
      expect(differences(`seed ${seed}`, ['before', before], ['after', await answers()])).toEqual([]);
    }
  },
  HOUR,
);
