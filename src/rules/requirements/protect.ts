import { z } from 'zod';
import { maybe } from '../../model/policy/fields.js';
import type { Requirement } from './requirement.js';

export const protect: Requirement<boolean> = {
  schema: maybe(z.boolean(), 'No breaking change to it, or to what it is made from.'),
  kind: 'BREAKING_CHANGE',
  appliesToJobs: false,
  staleOn: 'drift',
  message: ({ changed, reached, certain, summary }) =>
    reached.key === changed.key
      ? `${changed.state.name} is protected: ${summary}.`
      : `${reached.state.name} ${certain ? 'depends' : 'may depend'} on ${changed.state.name}: ${summary}.`,
};
