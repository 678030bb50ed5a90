// Moves tags and owners. Each is declared at most once, so that a later import does not undo a steward's removal.

import { describe, keyOf, type Subject } from '../../../ingestors/connectors/marquez/names.js';
import { chunks, groupBy } from '../../base/collections.js';
import { scrubText } from '../../model/facts/secrets.js';
import { tagName } from '../../model/labels/labels.js';
import type { Call } from '../bulk.js';
import { DECLARE_OWNERS, DECLARE_TAGS } from '../declarations.js';
import type { ImportContext } from './context.js';
import { command, lookUp, refOf } from './requests.js';

type Sort = 'tags' | 'owners';

interface Label {
  subject: Subject;
  name: string;
}

const DECLARED = `... on Asset { id
  tags @include(if: $tags) { name inherited declarations { source } }
  owners @skip(if: $tags) { name inherited declarations { source } } }`;
const OF_DATASET = `query DatasetLabels($namespace: String!, $name: String!, $tags: Boolean!) {
  result: dataset(namespace: $namespace, name: $name) { ${DECLARED} } }`;
const OF_JOB = `query JobLabels($namespace: String!, $name: String!, $tags: Boolean!) {
  result: job(namespace: $namespace, name: $name) { ${DECLARED} } }`;
const OF_COLUMN = `query ColumnLabels($namespace: String!, $name: String!, $column: String!, $tags: Boolean!) {
  result: column(namespace: $namespace, dataset: $name, name: $column) { ${DECLARED} } }`;

/** Marquez gives this owner to a namespace that an event created. */
const NOBODY = 'anonymous';
const ASSETS_PER_COMMAND = 1000;

/** Columns come first: once its dataset has a tag, a column seems to have it already. */
function labelsIn({ catalog, subjectOfJob }: ImportContext, sort: Sort): Label[] {
  return catalog.namespaces.flatMap(({ ownerName, datasets, jobs }) => {
    const assets: { subject: Subject; tags?: string[] | null | undefined }[] = [];
    for (const { namespace, name, tags, fields } of datasets.items) {
      const subject: Subject = { kind: 'dataset', namespace, name };
      for (const field of (sort === 'tags' && fields) || []) {
        assets.push({ subject: { ...subject, column: field.name }, tags: field.tags });
      }
      assets.push({ subject, tags });
    }
    for (const job of jobs.items) assets.push({ subject: subjectOfJob(job), tags: job.tags });
    const owners = ownerName && ownerName !== NOBODY ? [ownerName.trim()] : [];
    return assets.flatMap(({ subject, tags }) =>
      (sort === 'owners' ? owners : (tags ?? []).map(tagName)).map((name) => ({
        subject,
        name: scrubText(name),
      })),
    );
  });
}

/** Returns how many declarations it made. */
export async function moveLabels(context: ImportContext, sort: Sort): Promise<number> {
  const { client, state, warn, fail } = context;
  const idOf = ({ subject, name }: Label): string => JSON.stringify([sort, name, keyOf(subject)]);
  const noun = sort.slice(0, -1);
  const fresh = labelsIn(context, sort).filter((label) => !(idOf(label) in state.declared));
  const callOf = ({
    subject: { kind, namespace, name, column },
  }: Label): Call<typeof OF_DATASET | typeof OF_JOB | typeof OF_COLUMN> => {
    const variables = { namespace, name, tags: sort === 'tags' };
    if (column !== undefined) return [OF_COLUMN, { ...variables, column }];
    return kind === 'job' ? [OF_JOB, variables] : [OF_DATASET, variables];
  };

  const wanted: (Label & { asset: string })[] = [];
  for (const [label, asset] of await lookUp(client, fresh, callOf)) {
    const held = asset?.[sort]?.find(({ name, inherited }) => name === label.name && !inherited);
    if (!asset) warn(describe(label.subject), `No event names it, so its ${noun} ${label.name} is not moved.`);
    else if (held?.declarations.some(({ source }) => source === 'API')) state.declared[idOf(label)] = '';
    else wanted.push({ ...label, asset: asset.id });
  }

  let made = 0;
  for (const [name, labels] of groupBy(wanted, (label) => label.name)) {
    // Marquez lists a dataset under each of its symlinks.
    for (const chunk of chunks([...groupBy(labels, ({ asset }) => asset).values()], ASSETS_PER_COMMAND)) {
      const assets = chunk.map(([{ subject }]) => refOf(subject));
      const refusal = await command(client, sort === 'tags' ? DECLARE_TAGS : DECLARE_OWNERS, { assets, names: [name] });
      if (refusal) fail(`${noun} ${name}`, refusal);
      else {
        for (const label of chunk.flat()) state.declared[idOf(label)] = '';
        made += chunk.length;
      }
    }
  }
  return made;
}
