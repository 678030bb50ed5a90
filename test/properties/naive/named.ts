// When facts first name each dataset and column.
import { columnLineageOf } from './claims.js';
import { declarationsIn } from './declarations.js';
import { commands, listed } from './facts.js';
import { datasetOf } from './identity.js';

const namedIn = ({ name, facets }) => [
  name,
  ...(facets.symlinks?.identifiers ?? []).map((link) => link.name),
  ...[facets.lifecycleStateChange?.previousIdentifier?.name ?? []].flat(),
];
const ends = (edges) => edges.flatMap(({ from, to }) => [from, to]);

/** A map from each asset to a time. An edge holds from its run's start, so its ends are there from then too. */
export function firstNamed({ facts, names, runs, reports, claims }) {
  const times = new Map();
  function note({ time }, texts) {
    for (const asset of texts.flatMap(names.assets)) {
      for (const one of [asset, datasetOf(asset)]) times.set(one, Math.min(time, times.get(one) ?? Infinity));
    }
  }
  for (const fact of facts) note(fact, listed(fact).flatMap(namedIn));
  for (const { fact, name, fields = [] } of reports) {
    note(fact, [name, ...fields.map((field) => `${name}.${field.name}`)]);
  }
  for (const run of runs) {
    note(run.started, [
      ...run.inputs,
      ...run.outputs,
      ...ends(run.outputs.flatMap((name) => columnLineageOf(run, name, names))),
    ]);
  }
  for (const { began, edges } of claims) note(began, ends(edges));
  for (const fact of commands(facts, 'edgeDeclare')) note(fact, ends([fact.body]));
  for (const fact of facts.filter((one) => one.kind === 'command' || listed(one).some(({ facets }) => facets.tags))) {
    const past = facts.filter(({ time }) => time <= fact.time);
    note(
      fact,
      declarationsIn(past, { names, claims }, []).map(({ asset }) => asset),
    );
  }
  return times;
}
