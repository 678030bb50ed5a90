// Which spellings of one name are linked. It follows from the set of them, so their order of arrival cannot matter.
import { by } from '../common/collections.js';
import type { DatasetSubject } from '../graph/subjects.js';
import { tidied } from './forms.js';
import { platformOf } from './platforms.js';

/** A steward has said that they are two, or one snapshot has listed both. */
export function areApart(one: DatasetSubject, other: DatasetSubject): boolean {
  return one.unlinked.includes(other.key) || Boolean(one.kin?.listedBeside?.includes(other.key));
}

/** True of the spelling that SQL without quotes means. */
function isFolded(subject: DatasetSubject): boolean {
  const name = tidied(subject);
  return name === (platformOf(subject.namespace).folds === 'upper' ? name.toUpperCase() : name.toLowerCase());
}

/** The spellings, dataset by dataset. Where some are apart, a further one goes with its own letter case, else the platform's. */
export function sortSpellings(spellings: readonly DatasetSubject[]): DatasetSubject[][] {
  const ordered = spellings.toSorted(
    by(
      (subject) => Number(!spellings.some((other) => areApart(subject, other))),
      (subject) => Number(!isFolded(subject)),
      ({ namespace }) => namespace,
      ({ name }) => name,
    ),
  );
  const datasets: DatasetSubject[][] = [];
  for (const subject of ordered) {
    const open = datasets.filter((names) => !names.some((other) => areApart(subject, other)));
    const home = open.find((names) => names.some((other) => tidied(other) === tidied(subject))) ?? open[0];
    if (home) home.push(subject);
    else datasets.push([subject]);
  }
  return datasets;
}
