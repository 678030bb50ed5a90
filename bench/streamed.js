// The section that takes its events from Kafka, beside Data.Rentgen and beside Neo4j alone.
import { randomUUID } from 'node:crypto';
import { checkEqual } from './checks.js';
import { DataRentgen, DEEPEST } from './servers/data-rentgen.js';
import { Topic } from './servers/topic.js';
import { figure } from './timing.js';
import { Trial } from './trial.js';
import { nodeIds, readGraph, writeGraph } from './workloads/bare-copy.js';
import { labelReports, rateOf } from './workloads/ingest.js';
import { smallRead } from './workloads/reads.js';
import { streamedNights, warmUpStream } from './workloads/streams.js';

const LATER = {
  upstream: smallRead('upstream', { layer: DEEPEST }),
  table: smallRead('table'),
  search: smallRead('search'),
  'repeat-kafka': (trial) => streamedNights(trial, trial.options.rounds),
};

async function withPeer(plan, use) {
  const { dataRentgenUrl, brokers } = plan.options;
  if (!dataRentgenUrl) return use(undefined);
  const [peer, topic] = [new DataRentgen(dataRentgenUrl), new Topic(brokers, DataRentgen.TOPIC)];
  try {
    await peer.signIn();
    checkEqual('Runs in Data.Rentgen, which must be fresh', await peer.completedRuns(0), 0);
    return await use(Object.assign(new Trial(plan, { peer }), { topic }));
  } finally {
    peer.close();
    await topic.close();
  }
}

function onStream(plan, use) {
  const { brokers } = plan.options;
  const topic = new Topic(brokers, `headwater-bench-${randomUUID()}`);
  const settings = {
    HEADWATER_KAFKA_BROKERS: brokers,
    HEADWATER_KAFKA_TOPICS: topic.name,
    HEADWATER_KAFKA_GROUP: topic.name,
  };
  const run = () => Trial.onHeadwater({ ...plan, settings }, (trial) => use(Object.assign(trial, { topic })));
  return topic.temporarily(run).finally(() => topic.close());
}

/** The copy's Neo4j is as warm as Headwater's was: it first writes what the warm-up left. */
function bareCopy(plan, warmUp, night) {
  const copy = async ({ bare, model }) => {
    await writeGraph(bare, warmUp);
    const events = 2 * (model.tables.length - model.width);
    const note = `${night.nodes.length} nodes, ${night.relationships.length} relationships`;
    return { rate: figure('events/s', [rateOf({ events, ms: await writeGraph(bare, night) })], note) };
  };
  return Trial.onHeadwater(plan, (trial) => trial.measure('bare-copy', copy), 'bare-copy');
}

export async function streamed(plan) {
  if (!plan.options.brokers) return console.error('streamed: skipped, since there is no KAFKA_BROKERS');
  const isCopied = plan.options.workloads.includes('bare-copy');
  const graphs = [];
  const measure = (control) => async (trial) => {
    trial.control = control;
    const atStart = await nodeIds(trial.bare);
    for (const one of [trial, control].filter(Boolean)) await warmUpStream(one);
    if (isCopied) graphs.push(await readGraph(trial.bare, atStart));
    const warm = await nodeIds(trial.bare);
    await trial.measure('first-night', () => streamedNights(trial, 1));
    if (isCopied) graphs.push(await readGraph(trial.bare, warm));
    await labelReports(trial);
    await trial.measureChosen(LATER);
  };
  await withPeer(plan, (control) => onStream(plan, measure(control)));
  if (isCopied) await bareCopy(plan, ...graphs);
}
