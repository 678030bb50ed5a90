// Works out the labels that a subscriber would have after applying the whole feed.
import { getOrAdd } from '../../base/collections.js';
import type { Named } from '../../model/feed/entries.js';
import { fullName } from '../../model/graph/sort-keys.js';
import { type Label, type LabelSort, labelOf } from '../../model/labels/labels.js';
import { chunksUpTo } from '../../query/feed/read.js';
import { bundlesIn } from '../../store/feed/chunks.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { KINDS, type Labelling } from './label-changes.js';

const EFFECTS = new Map<string, { sort: LabelSort; adds: boolean }>(
  Object.entries(KINDS).flatMap(([sort, kinds]) =>
    kinds.map((kind, index) => [kind, { sort: sort as LabelSort, adds: index === 1 }] as const),
  ),
);

export async function summedLabellings(cypher: Cypher, upTo: number): Promise<Labelling[]> {
  const assets = new Map<string, { subject: Named; columns: Map<string, Set<Label>> }>();
  for await (const chunk of chunksUpTo(cypher, upTo)) {
    for (const { kind, places, labels, columns: several } of bundlesIn(chunk)) {
      const [effect, [place], [name = '']] = [EFFECTS.get(kind), places, labels];
      if (!effect || !place) continue;
      const { subject } = place;
      const key = `${subject.kind} ${fullName(subject)}`;
      const { columns } = getOrAdd(assets, key, () => ({ subject, columns: new Map() }));
      for (const column of several ?? [place.column]) {
        getOrAdd(columns, column, () => new Set<Label>())[effect.adds ? 'add' : 'delete'](labelOf(effect.sort, name));
      }
    }
  }
  return [...assets].map(([key, { subject, columns }]) => ({
    key,
    subject,
    names: [subject],
    labels: [...columns].map(([column, held]) => [column, [...held]]),
  }));
}
