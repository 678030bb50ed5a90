// Times each operation that no other workload does, to find the slow ones. It checks only that none fails.
import { checkEqual } from '../checks.js';
import { HUB } from '../estate/events.js';
import { commandsOf, queriesOf, routesOf, SEARCHES } from '../estate/operations.js';
import { HUB_TAG } from '../estate/questions.js';
import { figure, repeat } from '../timing.js';

/** A first call has its statements planned, so it counts only if it is too slow to repeat. */
const CALLS = { times: 2, seconds: 5 };

export async function sweep({ server, model }) {
  await server.command('tagsAdd', [{ column: HUB }], HUB_TAG);
  const command = (errors) => async (call) => {
    const { ms, data } = await server.graphql(`mutation { payload: ${call} }`);
    checkEqual(`The errors of ${call}`, data.payload.errors.length, errors);
    return { ms };
  };
  const kinds = [
    [queriesOf(model), (query) => server.graphql(`{ ${query} }`)],
    [commandsOf(model), command(0)],
    [SEARCHES, command(1)],
    [routesOf(model), (path) => server.send('GET', path)],
  ];
  const figures = {};
  for (const [operations, call] of kinds) {
    for (const operation of operations) {
      const began = performance.now();
      try {
        figures[operation] = figure('ms', [(await repeat(CALLS, () => call(operation))).at(-1).ms]);
      } catch (error) {
        // A refusal for time or size is a result, and the others go on.
        if (!/limit|more than|too many/i.test(error.message)) throw error;
        figures[operation] = figure('ms', [performance.now() - began], `refused: ${error.message}`);
      }
    }
  }
  return figures;
}
