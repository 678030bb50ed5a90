// W3C PROV-JSON: datasets and columns are entities, runs are activities, and owners are agents.
import { keyOf } from '../../../base/digest.js';
import type { Proof } from '../../../verifier/format.js';
import { describeEffect, factsOf, ProofIndex, titleOf, witnessName } from './words.js';

type Attributes = Record<string, unknown>;

/** The same thing has the same identifier in every proof, so that PROV documents can be merged. */
function idOf(kind: string, ...parts: unknown[]): string {
  return `hw:${kind}-${keyOf(...parts)}`;
}

function typed(name: string): Attributes {
  return { 'prov:type': { $: `hw:${name}`, type: 'prov:QUALIFIED_NAME' } };
}

function some<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}

export function proofProv(proof: Proof): string {
  const index = new ProofIndex(proof);
  const document: Record<string, Attributes> = { prefix: { hw: 'urn:headwater:' } };
  const add = (kind: string, id: string, attributes: Attributes): string => {
    document[kind] = Object.assign(document[kind] ?? {}, { [id]: attributes });
    return id;
  };
  const relate = (kind: string, attributes: Attributes): string =>
    add(kind, `_:r${keyOf(kind, attributes)}`, attributes);

  const datasets = proof.datasets.map(({ namespace, name }) =>
    add('entity', idOf('dataset', namespace, name), {
      ...typed('Dataset'),
      'prov:label': name,
      'hw:namespace': namespace,
    }),
  );
  const entities = proof.assets.map(({ dataset, column, removedAt, possibleTags }, asset) => {
    const id = column === undefined ? (datasets[dataset] as string) : idOf('column', datasets[dataset], column);
    if (column !== undefined) relate('hadMember', { 'prov:collection': datasets[dataset], 'prov:entity': id });
    for (const { name } of index.labelsOn(asset, 'owner')) {
      relate('wasAttributedTo', {
        'prov:entity': id,
        'prov:agent': add('agent', idOf('owner', name), { 'prov:label': name }),
      });
    }
    return add('entity', id, {
      ...typed(column === undefined ? 'Dataset' : 'Column'),
      'prov:label': index.name(asset),
      'hw:namespace': index.dataset(asset).namespace,
      'hw:tag': some(index.labelsOn(asset, 'tag').map(({ name }) => name)),
      'hw:possibleTag': possibleTags,
      'hw:removedAt': removedAt,
    });
  });
  const activities = proof.witnesses.map((witness) => {
    const { kind, job, runId, sql, facts } = witness;
    const id = runId === undefined ? idOf('fact', proof.checkpoint.split('\n')[0], facts) : idOf('run', job, runId);
    const attributes = {
      'hw:namespace': job?.namespace,
      'hw:runId': runId,
      'hw:sql': sql,
      'hw:fact': factsOf(witness),
    };
    return add('activity', id, { ...typed(kind), 'prov:label': witnessName(witness), ...attributes });
  });
  const use = (kind: 'used' | 'wasGeneratedBy', witness: number, asset: number): string =>
    relate(kind, { 'prov:activity': activities[witness], 'prov:entity': entities[asset] });

  for (const edge of proof.edges) {
    use('used', edge.witness, edge.from);
    use('wasGeneratedBy', edge.witness, edge.to);
    relate('wasDerivedFrom', {
      'prov:generatedEntity': entities[edge.to],
      'prov:usedEntity': entities[edge.from],
      'prov:activity': activities[edge.witness],
      'hw:transformation': describeEffect(edge) || undefined,
      'hw:blind': edge.blind,
      'hw:since': edge.since,
      'hw:until': edge.until,
    });
  }
  // A doubt is not a derivation, so it gets PROV's weakest relation.
  for (const { kind, from, to, reason } of proof.doubts ?? []) {
    const ends = { 'prov:influencee': entities[to], 'prov:influencer': entities[from] };
    relate('wasInfluencedBy', { ...ends, ...typed('Doubt'), 'hw:doubt': kind, 'hw:reason': reason });
  }
  for (const tag of proof.possible ?? []) {
    relate('wasInfluencedBy', {
      'prov:influencee': entities[tag.asset],
      'prov:influencer': entities[proof.declarations[tag.declaration]?.asset ?? tag.asset],
      ...typed('PossibleTag'),
      'hw:possibleTag': tag.name,
      'hw:reason': index.doubtOf(tag).reason,
      'hw:path': index.pathOf(tag),
    });
  }
  const { witness = 0, inputs = [], outputs = [] } = proof.run ?? {};
  for (const asset of inputs) use('used', witness, asset);
  for (const asset of outputs) use('wasGeneratedBy', witness, asset);
  add('entity', idOf('proof', proof.checkpoint, proof.question), {
    ...typed('Proof'),
    'prov:label': titleOf(proof.question),
    'hw:checkpoint': proof.checkpoint,
    'hw:truncated': proof.truncated,
  });
  return `${JSON.stringify(document, null, 2)}\n`;
}
