// What facts report about a dataset's columns, and about whether it is there.
import { flattened, listed, schemasIn, unquoted } from './facts.js';
import { outputFacet, renamedFrom } from './runs.js';

function runReports(run, names) {
  const sightings = run.mentions
    .filter(({ side }) => side === 'input' || !run.completed)
    .map(({ fact, dataset, facets }) => {
      return { fact, dataset, kind: 'SIGHTING', source: run.job, fields: flattened(facets.schema?.fields) };
    });
  if (!run.completed) return sightings;
  const writes = run.outputs.flatMap((dataset) => {
    const fact = run.completed;
    if (outputFacet(run, dataset, 'lifecycleStateChange')?.lifecycleStateChange === 'DROP') {
      if (!run.parent) return [{ fact, dataset, kind: 'REMOVAL' }];
      if (!run.parent.ended) return [];
      return [
        { fact: run.parent.ended.order > fact.order ? run.parent.ended : fact, dataset, kind: 'REMOVAL', asked: fact },
      ];
    }
    const given = run.mentions.filter((one) => one.side === 'output' && one.dataset === dataset);
    const fields =
      given.map(({ facets }) => flattened(facets.schema?.fields)).findLast((list) => list.length > 0) ?? [];
    const old = renamedFrom(run, dataset, names);
    return [
      { fact, dataset, kind: 'WRITE', source: run.job, fields },
      ...(old ? [{ fact, dataset: old, kind: 'REMOVAL' }] : []),
    ];
  });
  return [...sightings, ...writes];
}

function snapshotReports(fact, names, firstNamed) {
  const found = schemasIn(fact).map(({ name, fields }) => {
    return { fact, dataset: names.dataset(name), kind: 'SNAPSHOT', source: fact.body.source, fields };
  });
  const { complete } = fact.body;
  const missed = [...firstNamed]
    .filter(([dataset, since]) => complete && since <= fact.time && !found.some((one) => one.dataset === dataset))
    .filter(([dataset]) => names.namesOf(dataset).some((name) => name.startsWith(unquoted(complete.prefix ?? ''))));
  return [...found, ...missed.map(([dataset]) => ({ fact, dataset, kind: 'REMOVAL' }))];
}

export function reportsOf(facts, runs, names, firstNamed) {
  const events = facts.flatMap(listed).filter(({ side }) => side === 'dataset');
  return [
    ...runs.flatMap((run) => runReports(run, names)),
    ...facts.filter(({ kind }) => kind === 'snapshot').flatMap((fact) => snapshotReports(fact, names, firstNamed)),
    ...events.map(({ fact, name, facets }) => {
      return { fact, dataset: names.dataset(name), kind: 'DATASET_EVENT', fields: flattened(facets.schema?.fields) };
    }),
  ].toSorted((a, b) => a.fact.order - b.fact.order);
}
