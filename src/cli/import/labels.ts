// Moves tags and owners. Each is declared once: not if it stands already, and not again after a steward removed it.

import { describe, keyOf, type Subject } from '../../../ingestors/connectors/marquez/names.js';
import { chunks, groupBy } from '../../base/collections.js';
import { scrubText } from '../../model/facts/secrets.js';
import { tagName } from '../../model/labels/labels.js';
import { command, lookUp, refOf } from './requests.js';
import type { Session } from './session.js';

type Sort = 'tags' | 'owners';

interface Label {
  subject: Subject;
  name: string;
}

interface Labelled {
  id: string;
  labels: { name: string; inherited: boolean; declarations: { source: string }[] }[];
}

/** The owner of a namespace that an event made. */
const NOBODY = 'anonymous';
const ASSETS_PER_COMMAND = 1000;

/** Columns come first: once its dataset has a tag, a column seems to have it already. */
function labelsIn({ catalog, subjectOfJob }: Session, sort: Sort): Label[] {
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
export async function moveLabels(session: Session, sort: Sort): Promise<number> {
  const { client, state, warn, fail } = session;
  const idOf = ({ subject, name }: Label): string => JSON.stringify([sort, name, keyOf(subject)]);
  const noun = sort.slice(0, -1);
  const fresh = labelsIn(session, sort).filter((label) => !(idOf(label) in state.declared));
  const selection = `id labels: ${sort} { name inherited declarations { source } }`;

  const wanted: (Label & { asset: string })[] = [];
  for (const [label, asset] of await lookUp<Label, Labelled>(client, fresh, selection)) {
    const held = asset?.labels.find(({ name, inherited }) => name === label.name && !inherited);
    if (!asset) warn(describe(label.subject), `No event names it, so its ${noun} ${label.name} is not moved.`);
    else if (held?.declarations.some(({ source }) => source === 'API')) state.declared[idOf(label)] = '';
    else wanted.push({ ...label, asset: asset.id });
  }

  let made = 0;
  for (const [name, labels] of groupBy(wanted, (label) => label.name)) {
    // Marquez lists a dataset under each of its symlinks.
    for (const chunk of chunks([...groupBy(labels, ({ asset }) => asset).values()], ASSETS_PER_COMMAND)) {
      const assets = chunk.map(([{ subject }]) => refOf(subject));
      const refusal = await command(client, `${sort}Add`, {
        assets: ['[AssetRef!]!', assets],
        [sort]: ['[String!]!', [name]],
      });
      if (refusal) fail(`${noun} ${name}`, refusal);
      else {
        for (const label of chunk.flat()) state.declared[idOf(label)] = '';
        made += chunk.length;
      }
    }
  }
  return made;
}
