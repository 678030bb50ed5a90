import { mapAll } from '../../base/collections.js';
import { byFields } from '../../base/fields.js';
import type { Stamp } from '../../base/stamp.js';
import type { Cause } from '../../model/feed/cause.js';
import { BY_NAME } from '../../model/graph/sort-keys.js';
import type { DatasetState } from '../../model/graph/state.js';
import { formOf, lacksDatabase } from '../../model/identity/forms.js';
import { isLocal } from '../../model/identity/local-names.js';
import type { DatasetSubject, Link } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';

export const MERGE = 'MERGE';
/** The types of the links that names imply: between spellings, and from a series of parts to its table. */
export const [SPELLING, PART] = ['SPELLING', 'PART'];
/** The stamp of an implied link, which no fact states. */
export const UNDATED: Stamp = '0';
const SHOWN_TYPES = ['TABLE', MERGE];
const BY_STAMP = byFields<{ incoming: Stamp }>('incoming');

/** States that two names are one dataset. */
export function link(
  step: Step,
  from: DatasetSubject,
  to: DatasetSubject,
  type: string,
  stamp: Stamp,
  cause: Cause,
): void {
  if (from.key === to.key) return;
  const known = to.links.find(
    (other) => other.other === from.key && other.type === type && other.incoming && !other.implied,
  );
  if (!known) {
    from.links.push({ other: to.key, type });
    to.links.push({ other: from.key, type, incoming: stamp });
    step.changed(from, 'identity', cause);
    step.changed(to, 'identity', cause);
  } else if (!known.shared && stamp > (known.incoming ?? '')) {
    known.incoming = stamp;
    step.records.put(to.key, to);
    if (!(to.preferred ?? to.shown) && SHOWN_TYPES.includes(type)) step.markStale('dataset', to.key, 'identity', cause);
  }
}

/** Cuts or restores the links between two names. A cut lasts even if a producer goes on sending its symlink. */
export function setLinked(step: Step, pair: [DatasetSubject, DatasetSubject], linked: boolean, cause: Cause): void {
  for (const [subject, { key }] of [pair, pair.toReversed()] as [DatasetSubject, DatasetSubject][]) {
    subject.unlinked = [...subject.unlinked.filter((other) => other !== key), ...(linked ? [] : [key])];
    subject.links = subject.links.filter(({ other, type }) => other !== key || type !== MERGE);
    step.changed(subject, 'identity', cause);
  }
}

function linksOf(subject: DatasetSubject): Link[] {
  return subject.links.filter(({ other, shared }) => !shared && !subject.unlinked.includes(other));
}

/** The names of one dataset, oldest first. */
export type Group = [DatasetSubject, ...DatasetSubject[]];

const OLDEST_FIRST = byFields<DatasetSubject>('since', 'confirmedAt', 'namespace', 'name');

export async function groupOf(step: Step, key: string): Promise<Group> {
  const members = new Map<string, DatasetSubject>();
  for (let frontier = [key]; frontier.length > 0; ) {
    const found = await mapAll(new Set(frontier), (name) => step.dataset(name));
    for (const subject of found) members.set(subject.key, subject);
    frontier = found
      .flatMap(linksOf)
      .map(({ other }) => other)
      .filter((other) => !members.has(other));
  }
  return [...members.values()].sort(OLDEST_FIRST) as Group;
}

/** The name to show: a part's table, in its oldest spelling that has a database and is no wildcard. */
function bestSpelling(group: Group, subject: DatasetSubject): DatasetSubject {
  const spellings = new Set([subject.key]);
  const linksAt = (key: string): Link[] =>
    group.filter((one) => one.key === key).flatMap((one) => one.links.filter(({ implied }) => implied));
  for (const key of spellings) {
    for (const { other, type, incoming } of linksAt(key)) {
      if (type === SPELLING) spellings.add(other);
      const table = type === PART && !incoming && group.find((one) => one.key === other);
      if (table) return bestSpelling(group, table);
    }
  }
  const named = group.filter(({ key }) => spellings.has(key));
  return named.find((one) => !lacksDatabase(one) && !formOf(one).isWildcard) ?? (named[0] as DatasetSubject);
}

/** The name that a steward last merged the dataset into, else the newest TABLE name, else the oldest. */
export function preferredName(group: Group): { subject: DatasetSubject; isChosen: boolean } {
  const candidates = group.flatMap((subject) =>
    linksOf(subject)
      .filter(({ type, incoming }) => incoming && SHOWN_TYPES.includes(type))
      .map(({ type, incoming = '' }) => ({ subject, rank: SHOWN_TYPES.indexOf(type), incoming })),
  );
  candidates.sort((a, b) => a.rank - b.rank || BY_STAMP(a, b) || BY_NAME(a.subject, b.subject));
  const { subject = group.find((one) => !isLocal(one)) ?? group[0], rank } = candidates.at(-1) ?? {};
  return { subject, isChosen: rank === SHOWN_TYPES.indexOf(MERGE) };
}

export function shownName(group: Group): DatasetSubject {
  if (group.length === 1) return group[0];
  const { subject, isChosen } = preferredName(group);
  return isChosen ? subject : bestSpelling(group, subject);
}

export function linksWithin(group: Group): DatasetState['links'] {
  return group
    .flatMap((subject) =>
      linksOf(subject)
        .filter(({ incoming }) => incoming)
        .map(({ other, type }) => ({ from: other, to: subject.key, type })),
    )
    .sort(byFields('from', 'to', 'type'));
}
