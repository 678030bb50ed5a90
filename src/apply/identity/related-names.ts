// Finds the known names that a new name is, or may be, the same dataset as. A repeated name costs nothing here. The
// results are stored in the subject's `kin`.
import { difference, mapAll, unique } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import { formOf, type Index, indexKeysOf, likenessOf } from '../../model/identity/forms.js';
import { isLocal } from '../../model/identity/local-names.js';
import { keyed } from '../../model/identity/naming.js';
import { tableOf } from '../../model/identity/parts.js';
import { areApart, sortSpellings } from '../../query/identity/spelling-links.js';
import type { DatasetSubject, Link, RelatedNames } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import { MERGE, PART, SPELLING, UNDATED } from './links.js';

function note(
  step: Step,
  subject: DatasetSubject,
  list: keyof RelatedNames,
  { key }: DatasetSubject,
  cause: Cause,
): void {
  subject.kin ??= {};
  const keys = subject.kin[list] ?? [];
  if (keys.includes(key)) return;
  subject.kin[list] = [...keys, key].sort();
  step.changed(subject, 'identity', cause);
}

function setLinks(
  step: Step,
  subject: DatasetSubject,
  isReplaced: (link: Link) => boolean,
  links: Link[],
  cause: Cause,
): void {
  if (JSON.stringify(subject.links.filter(isReplaced)) === JSON.stringify(links)) return;
  subject.links = [...subject.links.filter((link) => !isReplaced(link)), ...links];
  step.changed(subject, 'identity', cause);
}

/** Links a name's spellings anew, and a series to its table. */
export async function relink(step: Step, subject: DatasetSubject, cause: Cause): Promise<void> {
  const spellings = [subject, ...(await mapAll(subject.kin?.spellings ?? [], (key) => step.dataset(key)))];
  const isSpelling = ({ type, implied }: Link): boolean => type === SPELLING && implied === true;
  for (const [first, ...others] of sortSpellings(spellings) as [DatasetSubject, ...DatasetSubject[]][]) {
    const inward = others.map(({ key }) => ({ other: key, type: SPELLING, implied: true, incoming: UNDATED }));
    setLinks(step, first, isSpelling, inward, cause);
    for (const other of others) {
      setLinks(step, other, isSpelling, [{ other: first.key, type: SPELLING, implied: true }], cause);
    }
  }
  const name = tableOf(subject);
  if (!name) return;
  const table = await step.dataset(keyed('dataset', name).key);
  const ends: [DatasetSubject, Link][] = [
    [subject, { other: table.key, type: PART, implied: true }],
    [table, { other: subject.key, type: PART, implied: true, incoming: UNDATED }],
  ];
  for (const [end, link] of ends) {
    const isSame = ({ other, type, implied }: Link): boolean =>
      other === link.other && type === PART && implied === true;
    setLinks(step, end, isSame, areApart(subject, table) ? [] : [link], cause);
  }
}

async function enter(step: Step, subject: DatasetSubject, cause: Cause): Promise<void> {
  const form = formOf(subject);
  for (const key of indexKeysOf(subject)) {
    const index = await step.records.open<Index>(key, () => []);
    for (const [namespace, name] of index) {
      const known = formOf({ namespace, name });
      const [isSpelling, means] = [known.text === form.text, likenessOf(form, known)];
      if (!isSpelling && !means && !likenessOf(known, form)) continue;
      const other = await step.dataset(keyed('dataset', { namespace, name }).key);
      note(step, subject, isSpelling ? 'spellings' : means ? 'candidates' : 'candidateOf', other, cause);
      note(step, other, isSpelling ? 'spellings' : means ? 'candidateOf' : 'candidates', subject, cause);
    }
    index.push([subject.namespace, subject.name]);
    step.records.put(key, index);
  }
  if (subject.kin?.spellings || tableOf(subject)) await relink(step, subject, cause);
}

/** A local name is an alias while one dataset links to it. Once two do, it becomes only a candidate for each. */
export async function checkLocal(step: Step, local: DatasetSubject, cause: Cause): Promise<void> {
  const links = local.links.filter(({ incoming, type }) => incoming && type !== MERGE);
  if (links.every(({ other }) => other === links[0]?.other)) return;
  for (const link of links.filter(({ shared }) => !shared)) {
    const dataset = await step.dataset(link.other);
    const outward = dataset.links.filter(
      ({ other, type, incoming }) => other === local.key && type === link.type && !incoming,
    );
    for (const end of [link, ...outward]) end.shared = true;
    note(step, local, 'candidates', dataset, cause);
    note(step, dataset, 'candidateOf', local, cause);
    for (const subject of [local, dataset]) step.changed(subject, 'identity', cause);
  }
}

/** Links the step's new names, before they are grouped into datasets. True if any was linked to another name. */
export async function joinNewNames(step: Step): Promise<boolean> {
  if (step.newNames.size === 0) return false;
  const names = [...step.newNames];
  step.newNames.clear();
  await step.records.preload(names.flatMap(([subject]) => indexKeysOf(subject)));
  for (const [subject, cause] of names) if (!isLocal(subject)) await enter(step, subject, cause);
  return names.some(([{ links }]) => links.length > 0);
}

/** Notes that one snapshot lists all these names, which shows that they are separate tables. */
export async function listApart(step: Step, subjects: readonly DatasetSubject[], cause: Cause): Promise<void> {
  await joinNewNames(step);
  const listed = new Map(subjects.map((subject) => [subject.key, subject]));
  const parted: DatasetSubject[] = [];
  for (const subject of subjects.filter(({ kin, links }) => kin || links.length > 0)) {
    const { spellings = [], candidates = [], listedBeside = [] } = subject.kin ?? {};
    const parts = subject.links.filter(({ type }) => type === PART).map(({ other }) => other);
    for (const key of difference([...spellings, ...candidates, ...parts], listedBeside)) {
      const other = listed.get(key);
      // Events about a listed part are still filed under its table, so the two must go on sharing their tags.
      if (!other || likenessOf(formOf(subject), formOf(other)) === 'WHOLE') continue;
      note(step, subject, 'listedBeside', other, cause);
      note(step, other, 'listedBeside', subject, cause);
      parted.push(subject, other);
    }
  }
  for (const subject of unique(parted)) await relink(step, subject, cause);
}
