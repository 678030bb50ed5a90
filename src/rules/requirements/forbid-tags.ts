import { listOf, several, tagged } from '../../model/policy/fields.js';
import { isCoveredBy, valuesOf } from '../../model/policy/vocabulary.js';
import type { Requirement } from './requirement.js';
import { unwantedTagsOn } from './tagged-columns.js';

export const forbidTags: Requirement<string | string[]> = {
  schema: several(tagged, 'These tags must not reach it. A tier stands for the higher ones too.'),
  kind: 'FORBIDDEN_TAG',
  appliesToJobs: false,
  validate: (tags, check) => check.referToTiers(valuesOf('tier', listOf(tags))),
  staleOn: 'graph',
  evaluate: (context, dataset, tags) =>
    unwantedTagsOn(context, dataset, (tag) => isCoveredBy(context.policy, listOf(tags), tag), ''),
};
