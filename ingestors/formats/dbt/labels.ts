// The tags and owners that a project declares.
import { by, isDefined, unique, uniqueBy } from '../../../src/base/collections.js';
import { dig } from '../../../src/base/json.js';
import { LIMITS } from '../../../src/base/limits.js';
import type { Column, Manifest, Node } from './artifacts.js';
import { databricksPairs, type Pair, pairsIn, textsIn } from './meta.js';

/** An item of the `tags` facet. */
export interface Tag {
  key: string;
  value: string;
  source: 'DBT' | 'DBT_META';
  field?: string;
}

/** dbt 1.10 moved `meta` under `config`. A source's table inherits that of its source. */
function metaOf(holder: Node | Column): Record<string, unknown> {
  return { ...('source_meta' in holder && holder.source_meta), ...holder.meta, ...holder.config?.meta };
}

function ownTags(holder: Node | Column, field?: string): Tag[] {
  const { owner, ...others } = metaOf(holder);
  const places = [holder, holder.config];
  // A project may document many thousands of columns, and few of them have a label.
  const hasList = places.some((place) => place?.tags.length || place?.databricks_tags || place?.policy_tags);
  if (!hasList && owner === undefined && Object.keys(others).length === 0) return [];
  const from = (source: Tag['source'], pairs: Pair[]): Tag[] =>
    pairs.map(([key, value]) => ({ key, value, source, field }));
  const tags = textsIn(places.flatMap((place) => place?.tags)).map((key): Pair => [key, 'true']);
  const meta = pairsIn(field === undefined ? others : metaOf(holder));
  const databricks = places.flatMap((place) => databricksPairs(place?.databricks_tags));
  const policies = textsIn(places.flatMap((place) => place?.policy_tags)).map((name): Pair => ['policy_tag', name]);
  return [...from('DBT', tags), ...from('DBT_META', meta), ...from('DBT', [...databricks, ...policies])];
}

/** The tags of a node and of its columns. */
export function tagsOf(node: Node): Tag[] {
  const columns = Object.values(node.columns).sort(by(nameOf));
  const tags = [...ownTags(node), ...columns.flatMap((column) => ownTags(column, nameOf(column)))];
  return uniqueBy(tags, ({ key, value, field }) => JSON.stringify([key, value, field]));
}

/** The server would skip the whole `tags` facet if one tag were too long. */
export function isTooLong({ key, value }: Tag): boolean {
  return `${key}:${value}`.length > LIMITS.labelLength;
}

/** Projects write quotes into the name of a column that needs them. */
export function nameOf({ name }: Column): string {
  return name.replace(/^(["`])(.+)\1$/, '$2');
}

export function metaOwnersOf(node: Node): string[] {
  return unique(textsIn(metaOf(node).owner).concat(textsIn(dig(metaOf(node).owner, 'name'))));
}

/** `meta.owner`, else the owner of an exposure, else that of the node's group. */
export function ownersOf(node: Node, groups: Manifest['groups']): string[] {
  const own = metaOwnersOf(node);
  if (own.length > 0) return own;
  const groupName = node.group ?? node.config?.group;
  const group = Object.values(groups).find(({ name }) => name === groupName);
  const owner = [node.owner, group?.owner].find(isDefined);
  return textsIn(owner?.name ?? owner?.email);
}
