// Finds the other datasets that a dataset's names may mean.
import { by, flatMapAll, mapAll, uniqueBy } from '../../base/collections.js';
import { formOf, type Likeness, likenessOf } from '../../model/identity/forms.js';
import { isLocal } from '../../model/identity/local-names.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';

export interface Candidate {
  /** The key of the other dataset. */
  dataset: string;
  /** `vague` is the name that may mean the other dataset, and `exact` the other's name that it fits. */
  vague: DatasetSubject;
  exact: DatasetSubject;
  likeness: Likeness | 'LOCAL';
}

type Load = (key: string) => Promise<DatasetSubject>;

async function candidatesOfName(load: Load, vague: DatasetSubject): Promise<Candidate[]> {
  const found = await mapAll(vague.kin?.candidates ?? [], async (key): Promise<Candidate> => {
    const exact = await load(key);
    const likeness = isLocal(vague) ? 'LOCAL' : (likenessOf(formOf(vague), formOf(exact)) as Likeness);
    return { dataset: exact.dataset as string, vague, exact, likeness };
  });
  // A short name that has been joined to a qualified one is known to mean that one.
  const isSettled = found.some(({ dataset, likeness }) => dataset === vague.dataset && likeness === 'SHORT');
  return found.filter(({ dataset, likeness }) => dataset !== vague.dataset && !(isSettled && likeness === 'SHORT'));
}

/** One candidate for each dataset, except those that a steward or a snapshot has told apart from these names. */
export async function candidatesOf(load: Load, names: readonly DatasetSubject[]): Promise<Candidate[]> {
  if (!names.some(({ kin }) => kin?.candidates)) return [];
  const parted = names.flatMap(({ unlinked, kin }) => [...unlinked, ...(kin?.listedBeside ?? [])]);
  const apart = new Set((await mapAll(parted, load)).map(({ dataset }) => dataset));
  const found = await flatMapAll(names, (name) => candidatesOfName(load, name));
  const open = found.filter(({ dataset }) => !apart.has(dataset));
  const order = by<Candidate>(
    ({ likeness }) => likeness,
    ({ exact }) => exact.key,
    ({ vague }) => vague.key,
  );
  return uniqueBy(open.sort(order), ({ dataset }) => dataset);
}
