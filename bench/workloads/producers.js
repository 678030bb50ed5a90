// A steady producer's slowest reply, while the server does each kind of long work.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkEqual } from '../checks.js';
import { HUB, NAMESPACE, night, startOfNight } from '../estate/events.js';
import { HUB_TAG } from '../estate/questions.js';
import { formatNumber } from '../report/format.js';
import { figure } from '../timing.js';
import { applyStarter, CHECK } from './governance.js';
import { HubTag } from './hub-tag.js';

const EVERY_MS = 200;
const LINEAGE = `query ($column: ColumnRef!) {
  lineage(of: { column: $column }, direction: DOWNSTREAM, limit: 20000) {
    nodes { asset { name tags { name } } } edges { from { id } to { id } }
  }
}`;

function* eventsOf(trial) {
  for (;;) for (const run of night(trial.tables, trial.nights++)) yield* run;
}

const runCount = async (server) => (await server.graphql('{ runs(first: 1) { totalCount } }')).data.runs.totalCount;

/** Sends whole runs, as OpenLineage's clients do: with no `Prefer` header, and without waiting for the last reply. */
async function beside(server, events, work) {
  const [before, began] = [await runCount(server), performance.now()];
  const replies = [];
  const state = { took: 0 };
  const working = Promise.resolve(work()).finally(() => (state.took = performance.now() - began));
  working.catch(() => undefined);
  while (state.took === 0 || replies.length % 2 === 1) {
    replies.push(server.exchange('POST', '/api/v1/lineage', JSON.stringify(events.next().value)));
    await sleep(EVERY_MS);
  }
  const answers = await Promise.all(replies);
  await working;
  checkEqual('Events that were refused', answers.filter(({ status }) => status !== 201).length, 0);
  checkEqual('Runs that were applied', (await runCount(server)) - before, answers.length / 2);
  const note = `of ${answers.length}, in ${formatNumber(state.took / 1000)} s`;
  return figure('ms', [Math.max(...answers.map(({ ms }) => ms))], note);
}

export async function producers(trial) {
  const { server, model } = trial;
  const datasets = [{ name: HUB.dataset, fields: [{ name: 'nothing_else', type: 'text' }] }];
  const record = { source: 'bench', takenAt: startOfNight(0), namespace: NAMESPACE, datasets };
  const times = (count, work) => Promise.all(Array.from({ length: count }, work));
  const works = {
    tag: () => new HubTag(server, model).set(true),
    queries: () => times(2, () => server.graphql(LINEAGE, { column: HUB })),
    // In a large estate the proof is refused for its size, after work that producers must not notice either.
    proof: () => server.exchange('GET', `/api/v1/proof?tag=${HUB_TAG}&depth=2`),
    checks: () => times(3, () => server.graphql(CHECK, { record })),
    policy: () => applyStarter(trial),
    rebuild: () => server.graphql('mutation { graphRebuild { facts } }'),
  };
  const [events, figures] = [eventsOf(trial), {}];
  for (const [name, work] of Object.entries(works)) figures[name] = await beside(server, events, work);
  return figures;
}
