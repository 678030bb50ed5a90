// Each check gives the lines on which two accounts of a delivery differ.

import { NS } from './estate.js';
import { expected } from './expected.js';
import { datasetOf } from './naive/identity.js';
import { graphAt, worldOf } from './naive/index.js';
import { namer, observed } from './observed.js';
import { random } from './random.js';

export function differences(label, [leftName, left], [rightName, right]) {
  const only = (name, lines, others) =>
    lines.filter((line) => !others.has(line)).map((line) => `${label}, only ${name}: ${line}`);
  return [...only(leftName, left, new Set(right)), ...only(rightName, right, new Set(left))];
}

/** Without a minute: now. */
export async function againstModel(delivery, world, minute) {
  const time = minute === undefined ? Infinity : delivery.timeOf(minute);
  const graph = graphAt(world, time);
  // Chosen by name, so that the same assets are asked about while a failure is shrunk.
  const starts = [...graph.datasets, ...graph.columns].filter((asset) => random(`${asset} ${minute}`).chance(0.25));
  const question = { time, starts, minuteOf: delivery.minuteOf };
  const [model, server] = [expected(world, graph, question), await observed(delivery, world, question)];
  const lines = differences(
    minute === undefined ? 'now' : `at ${minute}`,
    ['the model', model],
    ['the server', server],
  );
  return lines.map((line) => line.replaceAll(delivery.namespace, NS));
}

const KINDS = { TAG: 'tag', POSSIBLE_TAG: 'possible', OWNER: 'owner' };
const FEED = `query($filter: ChangeFilter, $after: String) { audit(filter: $filter, after: $after, first: 10000) {
  nodes { kind tag owner asset { __typename name ... on Column { dataset { name } } } } } }`;

function presentLabels(world) {
  const lines = expected(world, graphAt(world, Infinity), { time: Infinity, starts: [], minuteOf: String });
  return lines.filter((line) => Object.values(KINDS).includes(line.split(' ')[0]));
}

/**
 * What a subscriber would believe who applied every change in turn. A change shows its asset as it is now, so those from
 * before an unlink cannot be told apart: the subscriber then starts there, with the joint labels under each name.
 */
export async function againstFeed({ api, namespace, lastSplit }, world) {
  const [before, after] = [lastSplit.known.slice(0, -1), lastSplit.known].map(worldOf);
  const believed = new Set(
    presentLabels(before).flatMap((line) => {
      const [kind, asset, label] = line.split(' ');
      const names = before.names.namesOf(datasetOf(asset)).map((name) => asset.replace(datasetOf(asset), name));
      return names
        .filter((name) => after.names.assets(name).some((one) => after.named.has(one)))
        .flatMap(world.names.assets)
        .filter((one) => world.named.has(one))
        .map((one) => `${kind} ${one} ${label}`);
    }),
  );
  const kinds = Object.keys(KINDS).flatMap((kind) => [`${kind}_ADDED`, `${kind}_REMOVED`]);
  const { audit } = await api.gql(FEED, { filter: { namespace, kinds }, after: lastSplit.cursor });
  // An asset is null once no fact names it under that dataset any more.
  for (const { kind, tag, owner, asset } of audit.nodes.filter((one) => one.asset && one.asset.__typename !== 'Job')) {
    const [, what, how] = /^(.*)_(ADDED|REMOVED)$/.exec(kind);
    const line = `${KINDS[what]} ${namer(world.names)(asset)} ${tag ?? owner}`;
    if (how === 'ADDED') believed.add(line);
    else believed.delete(line);
  }
  const lines = differences('feed', ['the model', presentLabels(world)], ['the feed', [...believed]]);
  return lines.map((line) => line.replaceAll(namespace, NS));
}
