import { z } from 'zod';
import { namesOf } from '../../model/labels/labels.js';
import { maybe } from '../../model/policy/fields.js';
import type { Asset } from '../../query/reader/reader.js';
import type { Requirement } from './requirement.js';

export const requireOwner: Requirement<boolean, Asset> = {
  schema: maybe(z.boolean(), 'It needs an owner.'),
  kind: 'NO_OWNER',
  appliesToJobs: true,
  staleOn: 'graph',
  evaluate: async (_, asset) =>
    namesOf(asset.presentLabels, 'owner').length > 0 ? [] : [{ asset, message: `${asset.state.name} has no owner.` }],
};
