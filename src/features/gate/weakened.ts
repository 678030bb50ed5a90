// A change must not get past a rule by taking away the tag that the rule is about.
import { flatMapAll, uniqueBy } from '../../base/collections.js';
import { type Micros, PRESENT } from '../../base/time.js';
import type { Bundle } from '../../model/feed/entries.js';
import type { Target } from '../../model/graph/target.js';
import { declarationsAt } from '../../model/labels/labels.js';
import { listOf } from '../../model/policy/fields.js';
import type { Policy } from '../../model/policy/format.js';
import { isPersonal, retentionOf, tierOf } from '../../model/policy/vocabulary.js';
import { targetOf } from '../../query/lineage/path.js';
import { findPlace, isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Reader } from '../../query/reader/reader.js';
import type { Rule } from '../../rules/requirements/index.js';

export interface Weakening {
  key: string;
  target: Target;
  tag: string;
}

/** Most tags of a dbt project only select models, and may come and go. */
function isProtective(policy: Policy, tag: string): boolean {
  const isRuledOn = ({ match, forbidTags }: Rule): boolean =>
    [...listOf(match?.tag), ...listOf(forbidTags)].includes(tag);
  const isLimited = (tierOf(policy, [tag]) ?? retentionOf(policy, [tag])) !== undefined;
  return isPersonal(policy, tag) || isLimited || (policy.rules ?? []).some(isRuledOn);
}

/** The protective tags that assets lose because a declaration on them has ended since the time `start`. */
export async function weakeningsIn(
  reader: Reader,
  policy: Policy,
  entries: readonly Bundle[],
  start: Micros,
): Promise<Weakening[]> {
  const losses = entries.flatMap(({ kind, places: [place], labels: [tag = ''], columns = [''] }) =>
    kind === 'TAG_REMOVED' && place && isProtective(policy, tag)
      ? columns.map((column) => ({ place: { subject: place.subject, column }, tag }))
      : [],
  );
  const weakenings = await flatMapAll(losses, async ({ place, tag }) => {
    const asset = await findPlace(reader, place, NOW);
    if (!asset || !isLiveThen(asset)) return [];
    const isDeclared = (at: Micros): boolean => declarationsAt(asset.state, 'tag', at).some(({ name }) => name === tag);
    return isDeclared(start - 1) && !isDeclared(PRESENT) ? [{ key: asset.key, target: targetOf(asset), tag }] : [];
  });
  return uniqueBy(weakenings, ({ key, tag }) => `${key} ${tag}`);
}
