// What the requirements about unwanted tags share.

import { flatMapAll } from '../../base/collections.js';
import { columnPartOf } from '../../model/graph/state.js';
import { labelOf, namesOf, shownLabels } from '../../model/labels/labels.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { liveColumnsOf } from '../../query/reader/find.js';
import type { Asset, Dataset } from '../../query/reader/reader.js';
import { pathOfTag, type RuleContext } from '../findings/violation.js';
import type { Breach } from './requirement.js';

export function tagsOn({ presentLabels }: Asset): string[] {
  return namesOf(presentLabels, 'tag');
}

/** A breach for each column with such a tag, so that waiving one leak hides no other. `ending` ends the message. */
export async function unwantedTagsOn(
  { reader }: RuleContext,
  dataset: Dataset,
  isUnwanted: (tag: string) => boolean,
  ending: string,
): Promise<Breach[]> {
  const found = (asset: Asset, tag: string, sort: 'tag' | 'possible'): Breach => ({
    asset,
    about: `${labelOf(sort, tag)} ${columnPartOf(asset.key)}`,
    message: `${tag} ${sort === 'tag' ? 'reaches' : 'may reach'} ${dottedName(asset)}${ending}.`,
    uncertain: sort === 'possible' || undefined,
    evidence: () => pathOfTag(reader, asset, labelOf(sort, tag)),
  });
  const certain = await flatMapAll(tagsOn(dataset).filter(isUnwanted), async (tag) => {
    const columns = (await liveColumnsOf(reader, dataset)).filter((column) => tagsOn(column).includes(tag));
    return (columns.length > 0 ? columns : [dataset]).map((asset) => found(asset, tag, 'tag'));
  });
  const possible = await flatMapAll(namesOf(dataset.presentLabels, 'possible').filter(isUnwanted), async (tag) => {
    const label = labelOf('possible', tag);
    const mayHave = ({ presentLabels }: Asset): boolean => shownLabels(presentLabels).includes(label);
    const columns = (await liveColumnsOf(reader, dataset)).filter(mayHave);
    // A doubt about the whole dataset is one finding, and not one for each of its columns.
    const isWhole = dataset.presentLabels.includes(label) && (columns.length > 0 || mayHave(dataset));
    return (isWhole ? [dataset] : columns).map((asset) => found(asset, tag, 'possible'));
  });
  return [...certain, ...possible];
}
