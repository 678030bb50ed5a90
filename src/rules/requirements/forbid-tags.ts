import { listOf, several, tagged } from '../../model/policy/fields.js';
import type { Policy } from '../../model/policy/format.js';
import { tierOf, valuesOf } from '../../model/policy/vocabulary.js';
import type { Requirement } from './requirement.js';
import { unwantedTagsOn } from './tagged-columns.js';

function isForbidden(policy: Policy, forbidden: readonly string[], tag: string): boolean {
  const rank = (tier: string | undefined): number => policy.tiers?.indexOf(tier ?? '') ?? -1;
  const own = rank(tierOf(policy, [tag]));
  return forbidden.includes(tag) || (own >= 0 && valuesOf('tier', forbidden).some((tier) => rank(tier) <= own));
}

export const forbidTags: Requirement<string | string[]> = {
  schema: several(tagged, 'These tags must not reach it. A tier stands for the higher ones too.'),
  kind: 'FORBIDDEN_TAG',
  appliesToJobs: false,
  validate: (tags, check) => check.referToTiers(valuesOf('tier', listOf(tags))),
  staleOn: 'graph',
  evaluate: (context, dataset, tags) =>
    unwantedTagsOn(context, dataset, (tag) => isForbidden(context.policy, listOf(tags), tag), ''),
};
