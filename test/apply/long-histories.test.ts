// A long history is derived piece by piece, from checkpoints. A rebuild derives it all at once, and must agree.
import { expect, test } from '@jest/globals';
import { HISTORIES, runOf } from '../../bench/estate/histories.js';
import { random } from '../properties/random.js';
import { client } from '../support/client.js';
import { cypher, useServer } from '../support/server.js';

const RUNS = 22;
const NAMES = Object.keys(HISTORIES);

const GRAPH = `MATCH (asset:Asset)
  RETURN asset.key AS key, asset.detail AS detail, asset.labels AS labels,
    COLLECT { MATCH (source)-[edge]->(asset) RETURN [type(edge), source.key, properties(edge)] } AS edges,
    COLLECT { MATCH (drift:Drift {dataset: asset.key}) RETURN drift.json ORDER BY drift.index } AS drift
  ORDER BY key`;
const EDGES_READ = 'apply/graph/load-edges-into';

let sent = [];
const server = useServer({ onStatement: ({ name }) => sent.push(name) });

async function graph() {
  const sorted = (value) => JSON.stringify(value, value && Object.keys(value).sort());
  return (await cypher(GRAPH)).map(({ edges, labels, ...asset }) => ({
    ...asset,
    labels: labels.toSorted(),
    edges: edges.map(([type, source, properties]) => `${type} ${source} ${sorted(properties)}`).sort(),
  }));
}

/** Most events come in order, some a run or two late, and one long after the others. */
function delivered(events, seed) {
  const r = random(seed);
  const placed = events.map((event, index) => ({ event, place: index + (r.chance(0.15) ? r.between(1, 5) : 0) }));
  r.pick(placed.slice(0, 10)).place = events.length - 6;
  return placed.sort((a, b) => a.place - b.place).map(({ event }) => event);
}

test('a rebuild gives the graph that events gave one at a time', async () => {
  const api = client(server.url, '');
  // Two kinds of run take turns in each history, so that one kind of change meets what another left.
  for (const [index, name] of NAMES.entries()) {
    const other = NAMES[(index * 5 + 3) % NAMES.length];
    const runs = Array.from({ length: RUNS }, (_, run) => runOf(`mixed${index}`, run % 7 < 5 ? name : other, run));
    for (const event of delivered(runs.flat(), name)) await api.sendOne(event);
  }
  const before = await graph();
  expect((await api.gql('mutation { graphRebuild { errors { message } } }')).graphRebuild.errors).toEqual([]);
  expect(before.flatMap(({ edges }) => edges).length).toBeGreaterThan(RUNS * NAMES.length);
  expect(before).toEqual(await graph());
});

test.each(NAMES)('with %s in each run, a further run reads back no stored edges', async (name) => {
  const api = client(server.url, '');
  const runs = Array.from({ length: 32 }, (_, run) => runOf(name, name, run));
  await api.sendBatch(runs.slice(0, -2).flat());
  sent = [];
  for (const event of runs.slice(-2).flat()) await api.sendOne(event);
  expect(sent.length).toBeGreaterThan(0);
  expect(sent.filter((statement) => statement.includes(EDGES_READ))).toEqual([]);
});
