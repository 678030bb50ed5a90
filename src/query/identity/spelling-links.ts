// Decides which spellings of one name are linked. That depends only on the set of them, and not on their order.
import { by } from '../../base/collections.js';
import type { Name } from '../../model/facts/reports.js';
import { tidied } from '../../model/identity/forms.js';
import { platformOf } from '../../model/identity/platforms.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';

/** True if a steward has said that two names are separate datasets, or one snapshot has listed both. */
export function areApart(one: DatasetSubject, other: DatasetSubject): boolean {
  return one.unlinked.includes(other.key) || Boolean(one.kin?.listedBeside?.includes(other.key));
}

/** True of the spelling that SQL without quotes means. */
function isFolded(subject: DatasetSubject): boolean {
  const name = tidied(subject);
  return name === (platformOf(subject.namespace).folds === 'upper' ? name.toUpperCase() : name.toLowerCase());
}

/** Picks a dataset for a spelling: the one with the same letter case, or else the first. */
export function homeOf(name: Name, datasets: readonly DatasetSubject[][]): DatasetSubject[] | undefined {
  return datasets.find((names) => names.some((other) => tidied(other) === tidied(name))) ?? datasets[0];
}

/** Groups spellings into datasets. The first has the platform's own letter case, if any has. */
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
    const home = homeOf(subject, open);
    if (home) home.push(subject);
    else datasets.push([subject]);
  }
  return datasets;
}
