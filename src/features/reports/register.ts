// A draft of the record of processing activities that Article 30 of the GDPR asks of a controller.
import { difference, getOrAdd, isDefined, mapAll, unique } from '../../base/collections.js';
import type { DatasetState } from '../../model/graph/state.js';
import { type Label, labelOf, namesOf, shownLabels } from '../../model/labels/labels.js';
import { lengthOf } from '../../model/policy/durations.js';
import type { Policy } from '../../model/policy/format.js';
import { entryIn, isPersonal, retentionOf, valuesOf } from '../../model/policy/vocabulary.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import { policyAt } from '../../query/policy/versions.js';
import { inNameOrder } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Asset, Dataset, Reader } from '../../query/reader/reader.js';
import { statement } from '../../store/neo4j/statements.js';

const COLUMN_NAMES = statement<{ label: Label; names: string[] }>('features/reports/column-names');

/** The fields that the register must have, with their headings. The policy may leave some of them blank. */
export const REGISTER_FIELDS = {
  controller: 'Controller',
  contact: 'Contact',
  dataProtectionOfficer: 'Data protection officer',
  purpose: 'Purpose',
  description: 'Description',
  lawfulBasis: 'Lawful basis',
  subjects: 'Data subjects',
  categories: 'Categories of data',
  recipients: 'Recipients',
  transfers: 'Transfers to third countries',
  retention: 'Retention',
  security: 'Security measures',
  owners: 'Owners',
} as const;

export type RegisterField = keyof typeof REGISTER_FIELDS;

export interface Activity extends Partial<Record<RegisterField, string>> {
  datasets: Dataset[];
  /** The datasets that only possibly hold personal data. */
  possibleDatasets: Dataset[];
  blanks: RegisterField[];
}

function personalIn(policy: Policy, { presentLabels }: Asset, sort: 'tag' | 'possible'): string[] {
  return namesOf(shownLabels(presentLabels), sort).filter((tag) => isPersonal(policy, tag));
}

async function activityOf(reader: Reader, policy: Policy, purpose: string, all: readonly Dataset[]): Promise<Activity> {
  const datasets = all.filter((dataset) => personalIn(policy, dataset, 'tag').length > 0);
  const tags = unique(
    all.flatMap((dataset) => [...personalIn(policy, dataset, 'tag'), ...personalIn(policy, dataset, 'possible')]),
  );
  const columns = await reader.cypher.run(COLUMN_NAMES, {
    keys: datasets.map(({ key }) => key),
    labels: tags.map((tag) => labelOf('tag', tag)),
  });
  const categories = tags.sort().map((tag) => {
    const names = columns.find(({ label }) => label === labelOf('tag', tag))?.names ?? [];
    return names.length > 0 ? `${tag}: ${names.sort().join(', ')}` : tag;
  });
  // If one dataset has no retention period, the whole activity has none.
  const periods = datasets.map(({ presentLabels }) => retentionOf(policy, namesOf(presentLabels, 'tag')));
  const known = unique(periods.filter(isDefined)).sort((a, b) => (lengthOf(a) ?? 0) - (lengthOf(b) ?? 0));
  const labels = all.flatMap(({ presentLabels }) => presentLabels);
  const { name: controller, ...contacts } = policy.controller ?? {};
  const fields: Partial<Record<RegisterField, string>> = {
    controller,
    ...contacts,
    purpose,
    ...entryIn(policy.purposes, purpose),
    categories: categories.join('; '),
    retention: periods.includes(undefined) ? undefined : known.join(', '),
    owners: namesOf(labels, 'owner').join(', '),
  };
  const names = Object.keys(REGISTER_FIELDS) as RegisterField[];
  return {
    ...Object.fromEntries(names.map((name) => [name, fields[name] || undefined])),
    datasets,
    possibleDatasets: difference(all, datasets),
    blanks: names.filter((name) => !fields[name]),
  };
}

/** One activity for each purpose that personal data is used for, and a last one for data with no purpose. */
export async function registerOf(reader: Reader): Promise<Activity[]> {
  const policy = await policyAt(reader);
  const holding = (await allSelectorTargets(reader.cypher)).filter(
    ({ kind, live, tags, possibleTags }) =>
      kind === 'dataset' && live && [...tags, ...possibleTags].some((tag) => isPersonal(policy, tag)),
  );
  const byPurpose = new Map<string, Dataset[]>();
  const keys = holding.map(({ key }) => key);
  for (const dataset of inNameOrder(await reader.all<DatasetState>(keys, NOW))) {
    const purposes = valuesOf('purpose', namesOf(dataset.presentLabels, 'tag'));
    for (const purpose of purposes.length > 0 ? purposes : ['']) getOrAdd(byPurpose, purpose, () => []).push(dataset);
  }
  const purposes = [...byPurpose.keys()].sort((a, b) => Number(!a) - Number(!b) || (a < b ? -1 : 1));
  return mapAll(purposes, (purpose) => activityOf(reader, policy, purpose, byPurpose.get(purpose) ?? []));
}
