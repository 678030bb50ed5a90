// The server gives out no proof that its verifier refuses, so each one asked for here checks the graph against the facts.
import { prove } from '../support/proofs.js';
import { differences } from './checks.js';
import { instant } from './naive/facts.js';
import { unique } from './naive/lists.js';
import { random } from './random.js';

const EVER = '2000-01-01';

/** The server checks that a proof lacks no label of the graph's. This checks that it has none beside them. */
async function againstLabels(api, { proof, name }, subject) {
  const lines = [];
  for (const [asset, { depth, possibleTags = [] }] of proof.assets.entries()) {
    const tags = proof.labels.flatMap((label) => (label.asset === asset && label.kind === 'tag' ? label.name : []));
    if (depth === undefined && possibleTags.length === 0) continue;
    const [certain, possible] = [await api.tags(name(asset)), await api.possibleTags(name(asset))];
    const extra = [
      ...tags.filter((tag) => !certain.includes(tag)),
      ...possibleTags.filter((tag) => !possible.includes(tag)).map((tag) => `possibly ${tag}`),
    ];
    lines.push(...extra.map((tag) => `proof: that of ${subject} alone gives ${name(asset)} ${tag}`));
  }
  return lines;
}

/** Every dataset's whole history must have a proof, and a column's must have the edges that `lineage` gives. */
export async function againstProofs({ api, namespace, timeOf }, minute) {
  const r = random(`proofs ${minute}`);
  const { datasets, runs } = await api.gql(
    `query($namespace: String) { runs(filter: { namespace: $namespace }) { nodes { id } }
      datasets(filter: { namespace: $namespace }) { nodes { name columns { nodes { name } } } } }`,
    { namespace },
  );
  const lines = [];
  const attempt = (of, options) =>
    prove(api, of, options).catch((error) => {
      if (!error.message.startsWith('NOT_FOUND')) {
        lines.push(`proof: fails for ${JSON.stringify([of, options])}: ${error.message}`);
      }
    });
  const asOf = instant(timeOf(minute));
  for (const { name } of datasets.nodes) await attempt(name, { direction: 'UPSTREAM', since: EVER, depth: 1 });
  for (const { name } of datasets.nodes.slice(0, 1)) await attempt(name, { asOf });
  for (const { id } of runs.nodes.filter((_, index) => index % 8 === 0)) await attempt({ run: id });
  await attempt({ tag: `${namespace}-p` }, { since: EVER });

  const columns = datasets.nodes.flatMap(({ name, columns: { nodes } }) =>
    nodes.map((column) => `${name}.${column.name}`),
  );
  for (const column of columns.length > 1 ? r.some(columns, 2, 2) : []) {
    const direction = r.pick(['UPSTREAM', 'DOWNSTREAM']);
    const [proved, graph] = [await attempt(column, { direction }), await api.lineage(column, direction)];
    if (proved) lines.push(...(await againstLabels(api, proved, column)));
    const edges = proved?.edges.filter((edge) => edge.includes('.')) ?? [];
    lines.push(
      ...differences(
        `${direction} ${column}`,
        ['the proof', unique(edges)],
        ['lineage', graph.edges.map((edge) => edge.split(' ')[0])],
      ),
    );
  }
  return lines;
}
