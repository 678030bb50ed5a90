// Events that real producers sent, kept beside the checkout since they are not ours to ship.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { packagePath } from '../../src/base/package-root.js';

function filesOf(folder: string, ending: string) {
  const root = packagePath('..', 'shared', folder);
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith(ending));
  if (names.length === 0) throw new Error(`${root} holds no ${ending} file.`);
  return names.toSorted().map((name) => join(root, name));
}

/** Each event's text, as it was sent. */
export const CAPTURED = [...filesOf('corpus', '.ndjson'), ...filesOf('samples', '.ndjson')].flatMap((path) =>
  readFileSync(path, 'utf8').trim().split('\n'),
);

/** The specification's example of each facet, in an event, at the place that its schema names. */
export const FACET_EXAMPLES = filesOf('corpus/spec-facet-examples', '.json').map((path) => {
  const facets = JSON.parse(readFileSync(path, 'utf8'));
  const kind = basename(dirname(path));
  const name = `${kind}/${basename(path)}`;
  const subject = { namespace: 'facet-examples', name };
  const event = { eventTime: '2025-01-01T00:00:00Z', eventType: 'COMPLETE', run: { runId: name }, job: subject };
  if (kind.endsWith('RunFacet')) return { ...event, run: { runId: name, facets } };
  if (kind.endsWith('JobFacet') || facets.lineage?.entries) return { ...event, job: { ...subject, facets } };
  if (kind.endsWith('InputDatasetFacet')) return { ...event, inputs: [{ ...subject, inputFacets: facets }] };
  return {
    ...event,
    outputs: [{ ...subject, [kind.endsWith('OutputDatasetFacet') ? 'outputFacets' : 'facets']: facets }],
  };
});
