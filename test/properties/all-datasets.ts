// The scorecard works out past labels for all datasets at once, by another way than a query about one asset.
import { connection } from '../support/server.js';
import { differences } from './checks.js';
import { graphAt } from './naive/index.js';

const { Naming, namingRulesSchema } = await importBuilt('src/model/identity/naming.js');
const { nameOf, sortOf } = await importBuilt('src/model/labels/labels.js');
const { labelsOfAllDatasets } = await importBuilt('src/query/labels/all-datasets.js');
const { Reader } = await importBuilt('src/query/reader/reader.js');
const { Database } = await importBuilt('src/store/neo4j/database.js');

const DATASETS = { name: 'test', text: 'MATCH (dataset:Dataset) RETURN dataset.detail AS detail' };
const isWanted = (label) => ['tag', 'owner'].includes(sortOf(label));

async function observed(namespace, world, times) {
  const cypher = new Database(connection());
  try {
    const all = (await cypher.run(DATASETS)).map(({ detail }) => JSON.parse(detail));
    const datasets = all.filter(({ names }) => names[0].namespace === namespace);
    const reader = new Reader({ cypher, naming: new Naming(namingRulesSchema.parse({})) });
    const questions = times.map((at) => ({ at, isWanted }));
    const answers = await Array.fromAsync(labelsOfAllDatasets(reader, datasets, questions));
    return answers.map((labels) =>
      datasets.flatMap(({ key, names }) =>
        (labels.get(key) ?? []).map((label) => [
          world.names.dataset(names[0].name),
          sortOf(label) === 'owner' ? 'owned' : `tagged ${nameOf(label)}`,
        ]),
      ),
    );
  } finally {
    await cypher.close();
  }
}

export async function againstAllDatasets(delivery, world, minutes) {
  const times = minutes.map(delivery.timeOf).toSorted((a, b) => a - b);
  const answers = await observed(delivery.namespace, world, times);
  return times.flatMap((time, index) => {
    const graph = graphAt(world, time);
    const live = graph.datasets.filter((dataset) => graph.isLive(dataset));
    const model = live.flatMap((dataset) => [
      ...graph.datasetTags(dataset).map((tag) => `tagged ${tag} ${dataset}`),
      ...(graph.datasetOwners(dataset).length > 0 ? [`owned ${dataset}`] : []),
    ]);
    const server = answers[index]
      .filter(([dataset]) => live.includes(dataset))
      .map(([dataset, label]) => `${label} ${dataset}`);
    return differences(`all datasets at ${delivery.minuteOf(time)}`, ['the model', model], ['the server', server]);
  });
}
