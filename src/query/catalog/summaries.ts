import { by, indexBy, unique } from '../../base/collections.js';
import { PRESENT } from '../../base/time.js';
import type { AssetCounts } from '../../model/feed/effect.js';
import { defaultTag, type OwnerDefinition, type TagDefinition } from '../../model/labels/definitions.js';
import { type Label, labelOf, namesOf } from '../../model/labels/labels.js';
import { statement } from '../../store/neo4j/statements.js';
import { definitionsAt } from '../labels/definitions.js';
import type { Reader } from '../reader/reader.js';
import { nameConditions } from './filters.js';

export interface BrowseEntry {
  name: string;
  prefix: string | null;
  /** The key of a dataset. Null for a folder. */
  key: string | null;
  datasetCount: number;
}

const NAMESPACES = statement<AssetCounts & { name: string }>('query/catalog/namespaces');
const ENVIRONMENTS = statement<{ name: string }>('query/catalog/environments');
const LABEL_COUNTS = statement<AssetCounts & { label: Label }>('query/catalog/label-counts');
const BROWSE = statement<BrowseEntry>('query/catalog/assets', 'query/catalog/browse');

export async function namespacesOf(reader: Reader): Promise<{ name: string; counts: AssetCounts }[]> {
  return (await reader.cypher.run(NAMESPACES))
    .map(({ name, ...counts }) => ({ name, counts }))
    .sort(by(({ name }) => name));
}

export async function environmentsOf(reader: Reader): Promise<string[]> {
  return (await reader.cypher.run(ENVIRONMENTS)).map(({ name }) => name).sort();
}

function labelCounts(reader: Reader): Promise<Map<Label, AssetCounts>> {
  return reader.memo('label counts', async () => {
    const used = (await reader.cypher.run(LABEL_COUNTS)).filter(
      ({ datasets, columns, jobs }) => datasets + columns + jobs > 0,
    );
    return indexBy(used, ({ label }) => label);
  });
}

export async function countsOf(reader: Reader, sort: 'tag' | 'owner', name: string): Promise<AssetCounts> {
  return (await labelCounts(reader)).get(labelOf(sort, name)) ?? { datasets: 0, columns: 0, jobs: 0 };
}

export async function tagNamed(reader: Reader, name: string): Promise<TagDefinition> {
  return (await reader.memo('tags', () => definitionsAt(reader.records, 'tag', PRESENT))).get(name) ?? defaultTag(name);
}

export async function ownerNamed(reader: Reader, name: string): Promise<OwnerDefinition> {
  const owners = await reader.memo('owners', () => definitionsAt(reader.records, 'owner', PRESENT));
  return owners.get(name) ?? { name, contacts: [] };
}

/** The names of all tags or owners that are in use or defined. */
export async function allNames(reader: Reader, sort: 'tag' | 'owner'): Promise<string[]> {
  const [counts, defined] = await Promise.all([labelCounts(reader), definitionsAt(reader.records, sort, PRESENT)]);
  return unique([...namesOf(counts.keys(), sort), ...defined.keys()]).sort();
}

/** Lists the folders and datasets under a prefix, folders first. */
export async function browse(reader: Reader, namespace: string, prefix: string): Promise<BrowseEntry[]> {
  const conditions = nameConditions(reader.naming, 'dataset', { namespace, prefix });
  const entries = await reader.cypher.run(BROWSE, { ...conditions });
  return entries.sort(
    by(
      ({ key }) => (key === null ? 0 : 1),
      ({ name }) => name,
      (entry) => entry.prefix ?? entry.key ?? '',
    ),
  );
}
