import { z } from 'zod';
import { maybe } from '../../model/policy/fields.js';
import { tierOf } from '../../model/policy/vocabulary.js';
import type { Requirement } from './requirement.js';
import { tagsOn } from './tagged-columns.js';

export const requireTier: Requirement<boolean> = {
  schema: maybe(z.boolean(), 'It needs a tier.'),
  kind: 'NO_TIER',
  appliesToJobs: false,
  validate(_, check) {
    if (!check.policy.tiers?.length) check.report('The policy has no tiers.');
  },
  staleOn: 'graph',
  evaluate: async ({ policy }, asset) =>
    tierOf(policy, tagsOn(asset)) === undefined ? [{ asset, message: `${asset.state.name} has no tier.` }] : [],
};
