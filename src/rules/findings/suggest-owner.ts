// Who is most likely to own an asset that nobody does.

import { by, groupBy } from '../../base/collections.js';
import { sortPrefix } from '../../model/graph/sort-keys.js';
import { type Label, namesOf } from '../../model/labels/labels.js';
import { entryIn, valuesOf } from '../../model/policy/vocabulary.js';
import { datasetsOf, jobsOf } from '../../query/lineage/neighbours.js';
import { policyAt } from '../../query/policy/versions.js';
import { edgesOn, endOn, type Side } from '../../query/reader/edges.js';
import { isNow } from '../../query/reader/moment.js';
import { type Asset, type Dataset, isA, type Reader } from '../../query/reader/reader.js';
import { statement } from '../../store/neo4j/statements.js';

const SIBLINGS = statement<{ labels: Label[] }>('rules/findings/siblings');
const MOST_SIBLINGS = 500;

export interface SuggestedOwner {
  name: string;
  reason: string;
}

type Clue = [reason: string, owners: () => Promise<string[]>];

function ownersOf(assets: readonly Pick<Asset, 'presentLabels'>[]): string[] {
  return assets.flatMap(({ presentLabels }) => namesOf(presentLabels, 'owner'));
}

function cluesOf(reader: Reader, dataset: Dataset): Clue[] {
  const { key, moment, state } = dataset;
  const beside = async (side: Side): Promise<string[]> => {
    const edges = await edgesOn(reader, { side, types: ['FLOWS', 'READ_BY'], moment })(key);
    return ownersOf(
      await reader.all(
        edges.map((edge) => endOn(side, edge)),
        moment,
      ),
    );
  };
  const prefix = /^.*[./]/s.exec(state.name)?.[0];
  const siblings = async (): Promise<string[]> => {
    if (prefix === undefined) return [];
    const from = sortPrefix('dataset', state.namespace, prefix);
    const rows = await reader.memo(`siblings ${from}`, () =>
      reader.cypher.run(SIBLINGS, { from, limit: MOST_SIBLINGS }),
    );
    return rows.flatMap(({ labels }) => namesOf(labels, 'owner'));
  };
  return [
    ['owns the job that writes it', async () => ownersOf(await jobsOf(reader, dataset, 'UPSTREAM'))],
    [`owns the most datasets under ${prefix}`, siblings],
    ['owns what it is made from', () => beside('UPSTREAM')],
    ['owns what reads it', () => beside('DOWNSTREAM')],
  ];
}

export async function suggestedOwnerOf(reader: Reader, asset: Asset): Promise<SuggestedOwner | undefined> {
  if (!isNow(asset.moment) || ownersOf([asset]).length > 0) return undefined;
  const { domains } = await policyAt(reader);
  const ofDomains = valuesOf('domain', namesOf(asset.presentLabels, 'tag')).flatMap(
    (name) => entryIn(domains, name)?.owner ?? [],
  );
  const clues: Clue[] = [['owns its domain', async () => ofDomains]];
  if (isA('dataset', asset)) clues.push(...cluesOf(reader, asset));
  if (isA('job', asset)) {
    clues.push(['owns what it writes', async () => ownersOf(await datasetsOf(reader, asset, 'DOWNSTREAM'))]);
  }
  for (const [reason, owners] of clues) {
    const [name] =
      [...groupBy(await owners(), (owner) => owner)].sort(
        by(
          ([, { length }]) => -length,
          ([owner]) => owner,
        ),
      )[0] ?? [];
    if (name !== undefined) return { name, reason };
  }
  return undefined;
}
