// When facts first name each dataset and column.
import { commands, listed, schemasIn } from './facts.js';
import { datasetOf } from './identity.js';

function namedBy(fact) {
  const inFacets = listed(fact).flatMap(({ name, facets }) => [
    name,
    ...(facets.symlinks?.identifiers ?? []).map((link) => link.name),
    ...(facets.tags?.tags ?? []).flatMap(({ field }) => (field ? `${name}.${field}` : [])),
    ...[facets.lifecycleStateChange?.previousIdentifier?.name ?? []].flat(),
  ]);
  const inSchemas = schemasIn(fact).flatMap(({ name, fields }) => [
    name,
    ...fields.map((field) => `${name}.${field.name}`),
  ]);
  return [...inFacets, ...inSchemas];
}

/** A map from each asset to a time. An edge holds from its run's start, so its ends are there from then too. */
export function firstNamed(facts, names, claims) {
  const times = new Map();
  function note(asset, { time }) {
    for (const one of [asset, datasetOf(asset)]) times.set(one, Math.min(time, times.get(one) ?? Infinity));
  }
  for (const fact of facts) for (const asset of namedBy(fact).flatMap(names.assets)) note(asset, fact);
  for (const { began, output, edges } of claims) {
    for (const asset of [output, ...edges.flatMap(({ from, to }) => [from, to])]) note(asset, began);
  }
  for (const fact of commands(facts, 'edgeDeclare')) {
    for (const asset of [fact.body.from, fact.body.to].flatMap(names.assets)) note(asset, fact);
  }
  return times;
}
