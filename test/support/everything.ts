import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.js';
import { ASSET, EDGE } from './api.js';

/** The events of the shop example, in the order that they happened. */
export function shopEvents() {
  const folder = packagePath('examples', 'shop', 'events');
  return readdirSync(folder)
    .toSorted()
    .flatMap((file) => readFileSync(`${folder}/${file}`, 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));
}

const LABEL = `{ name inherited awaitingReview origins { nodes ${ASSET} } path ${EDGE} declarations { source at reason } }`;
const COMMON = `id namespace name description firstSeenAt removedAt tags ${LABEL} owners ${LABEL}`;

/** Nearly all that the API can say of a small store, but for the feed. */
export async function everything(t) {
  const all = await t.gql(`{
    datasets(first: 1000) { nodes { ${COMMON} kind facets possibleTags ${LABEL} otherNames { name } lastWrite { id }
      schemaVersions { nodes { at fields { name type } } }
      columns { nodes { ${COMMON} type inSchema blocks { tag } rename { status } } } } }
    jobs(first: 1000) { nodes { ${COMMON} facets inputs { id } outputs { id } } }
    runs(first: 1000) { nodes { id state startedAt endedAt parent { id } facets sql
      parse { pending gaps { kind } disagreements { kind from { name column } to { column } } } } }
    drift(first: 1000) { nodes { kind at before after dataset { id } column { id } } }
    tags { name flow counts { datasets columns } } owners { name contacts { value } counts { datasets columns } }
    search(text: "cust", first: 1000) { nodes { score asset { id } } }
    ingestWarnings { totalCount }
  }`);
  const edges =
    'edges { from { id } to { id } job { id } firstSeenAt lastSeenAt endedAt blind assumed parsed columnEdges { from { id } to { id } firstSeenAt endedAt parsed transformations { subtype masking } } }';
  const lineage = await Promise.all(
    all.datasets.nodes.map(({ id }) =>
      t.ask(`lineage(of: { id: "${id}" }, direction: UPSTREAM, depth: 1, since: "2000-01-01") { ${edges} }`),
    ),
  );
  return { ...all, lineage };
}
