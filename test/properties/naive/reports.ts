// What facts report about a dataset's columns, and about whether it is there.
import { flattened, listed, unquoted } from './facts.js';
import { latest } from './lists.js';
import { lifecycleOf, outputFacets, tableRenames } from './runs.js';

function runReports(run) {
  const seen = run.mentions.filter(({ side, fact }) => side === 'input' || fact.type !== 'COMPLETE');
  // An event that lists a dataset on both sides is one report of it, in which the output comes last.
  const sightings = seen
    .filter(({ facets }) => facets.schema?.fields.length > 0)
    .filter((one, i, all) => !all.slice(i + 1).some(({ fact, name }) => fact === one.fact && name === one.name))
    .map(({ fact, name, facets }) => ({ fact, name, kind: 'SIGHTING', fields: flattened(facets.schema.fields) }));

  const fact = run.events.findLast(({ type }) => type === 'COMPLETE');
  const writes = (fact ? run.outputs : []).flatMap((name) => {
    const fields = flattened(outputFacets(run, name, 'schema').findLast((schema) => schema.fields.length > 0)?.fields);
    if (!run.completed) return { fact, name, kind: 'SIGHTING', fields, ofRun: true };
    if (lifecycleOf(run, name) !== 'DROP') return { fact, name, kind: 'WRITE', fields, ofRun: true };
    if (run.parent && !run.parent.ended) return [];
    return { fact: latest([fact, run.parent?.ended]), name, kind: 'REMOVAL', asked: fact };
  });
  return [...sightings, ...writes].map((report) => Object.assign(report, { source: run.job }));
}

const snapshots = (facts) => facts.filter(({ kind }) => kind === 'snapshot');

export function reportsOf(facts, runs, names) {
  const scanned = snapshots(facts).flatMap((fact) =>
    fact.body.datasets.map(({ name, fields }) => {
      return { fact, name: unquoted(name), kind: 'SNAPSHOT', source: fact.body.source, fields: flattened(fields) };
    }),
  );
  const described = facts
    .flatMap(listed)
    .filter(({ side }) => side === 'dataset')
    .map(({ fact, name, facets }) => ({ fact, name, kind: 'DATASET_EVENT', fields: flattened(facets.schema?.fields) }));
  const renamedAway = tableRenames(runs, names).map(({ run, from }) => ({
    fact: run.completed,
    name: from,
    kind: 'REMOVAL',
  }));
  return [...runs.flatMap(runReports), ...scanned, ...described, ...renamedAway].map((report) =>
    Object.assign(report, { dataset: names.dataset(report.name) }),
  );
}

/** The removals of a dataset, known from a time, by complete snapshots that cover it and lack it. */
export function absencesOf(facts, names, dataset, since) {
  return snapshots(facts)
    .filter(({ time, body }) => body.complete && time >= since)
    .filter(({ body }) => names.namesOf(dataset).some((name) => name.startsWith(body.complete.prefix ?? '')))
    .filter(({ body }) => body.datasets.every(({ name }) => names.dataset(name) !== dataset))
    .map((fact) => ({ fact, dataset, kind: 'REMOVAL' }));
}
