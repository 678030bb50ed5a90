import { z } from 'zod';
import { flatMapAll } from '../../base/collections.js';
import { listOf, maybe } from '../../model/policy/fields.js';
import { entryIn, valuesOf } from '../../model/policy/vocabulary.js';
import type { Requirement } from './requirement.js';
import { tagsOn, unwantedTagsOn } from './tagged-columns.js';

export const limitPurposes: Requirement<boolean> = {
  schema: maybe(z.boolean(), 'It must hold no tag that does not allow one of its purposes.'),
  kind: 'PURPOSE',
  appliesToJobs: false,
  staleOn: 'graph',
  evaluate: (context, dataset) =>
    flatMapAll(valuesOf('purpose', tagsOn(dataset)), async (purpose) => {
      const isUnwanted = (tag: string): boolean => {
        const allowed = entryIn(context.policy.tags, tag)?.purposes;
        return allowed !== undefined && !listOf(allowed).includes(purpose);
      };
      const breaches = await unwantedTagsOn(context, dataset, isUnwanted, `, and may not be used for ${purpose}`);
      return breaches.map((breach) => ({ ...breach, about: `${breach.about} ${purpose}` }));
    }),
};
