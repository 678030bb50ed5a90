// What one more run costs after a history, and after one eight times as long.
import { checkEqual } from '../checks.js';
import { HISTORIES, runOf } from '../estate/histories.js';
import { groups } from '../load.js';
import { figure } from '../timing.js';

const [SHORT, GROWTH] = [150, 8];
const [WARM_UP, TIMED] = [10, 15];
const RUNS =
  'query ($namespace: String!) { runs(filter: { namespace: $namespace, states: [COMPLETED] }, first: 1) { totalCount } }';

/** Sends so many runs. Returns a function that sends the next, an event at a time, and gives its time. */
async function historyOf(server, history, length) {
  const namespace = `${history} ${length}`.replace(/\W+/g, '-');
  const earlier = Array.from({ length }, (_, run) => runOf(namespace, history, run));
  for (const runs of groups(earlier, 100)) await server.sendBatch(JSON.stringify(runs.flat()));
  let sent = length;
  const next = async () => {
    let ms = 0;
    for (const event of runOf(namespace, history, sent++)) ms += (await server.sendEvent(JSON.stringify(event))).ms;
    return ms;
  };
  const check = async () => {
    const { totalCount } = (await server.graphql(RUNS, { namespace })).data.runs;
    checkEqual(`Completed runs of "${history}"`, totalCount, (sent * earlier[0].length) / 2);
  };
  return { next, check, times: [] };
}

export async function histories({ server }, names = Object.keys(HISTORIES)) {
  const figures = {};
  for (const name of names) {
    const both = [await historyOf(server, name, SHORT), await historyOf(server, name, SHORT * GROWTH)];
    for (let turn = 0; turn < WARM_UP + TIMED; turn += 1) {
      for (const { next, times } of both) times.push(await next());
    }
    for (const { check } of both) await check();
    const [short, long] = both.map(({ times }) => figure('ms', times.slice(WARM_UP)));
    Object.assign(figures, { [name]: long, [`${name}Control`]: short });
  }
  return figures;
}
