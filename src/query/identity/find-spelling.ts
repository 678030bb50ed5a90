// Finds a dataset by a spelling or a partition that no fact has used.

import { isDefined, mapAll } from '../../base/collections.js';
import type { Name } from '../../model/facts/reports.js';
import { formOf, type Index, indexKeysOf } from '../../model/identity/forms.js';
import { keyed } from '../../model/identity/naming.js';
import { tableOf } from '../../model/identity/parts.js';
import type { Records } from '../../store/documents/records.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { homeOf, sortSpellings } from './spelling-links.js';

export async function findSpelling(records: Records, name: Name): Promise<DatasetSubject | undefined> {
  const index = (await records.get<Index>(indexKeysOf(name)[0] as string)) ?? [];
  const matches = index
    .map(([namespace, known]) => ({ namespace, name: known }))
    .filter((known) => formOf(known).text === formOf(name).text);
  const spellings = await mapAll(matches, (known) => records.get<DatasetSubject>(keyed('dataset', known).key));
  const table = tableOf(name);
  return homeOf(name, sortSpellings(spellings.filter(isDefined)))?.[0] ?? (table && findSpelling(records, table));
}
