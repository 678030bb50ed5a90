// The outcome of evaluating the rules is journalled, so that a replay need not evaluate them again.

import { chunks } from '../../base/collections.js';
import type { FindingChanges } from '../../rules/findings/evaluate.js';
import { FindingWriter } from '../../rules/findings/write.js';
import type { Definition } from '../definition.js';

const FINDINGS_PER_FACT = 1000;

/** Splits the changes into commands of bounded size. There is no command if nothing has changed. */
export function commandsFor({
  opened,
  revised,
  resolved,
  expired,
}: FindingChanges): ({ command: 'findingsRecord' } & FindingChanges)[] {
  const [opening, revising] = [chunks(opened, FINDINGS_PER_FACT), chunks(revised, FINDINGS_PER_FACT)];
  const resolving = chunks(resolved, FINDINGS_PER_FACT);
  // Subscribers hear of all new findings before any closes, so they never see a false all-clear in between.
  const firstResolving = Math.max(opening.length, revising.length, 1) - 1;
  const parts = Math.max(
    opening.length,
    revising.length,
    firstResolving + resolving.length,
    Math.min(expired.length, 1),
  );
  return Array.from({ length: parts }, (_, index) => ({
    command: 'findingsRecord',
    opened: opening[index] ?? [],
    revised: revising[index] ?? [],
    resolved: resolving[index - firstResolving] ?? [],
    expired: index === parts - 1 ? expired : [],
  }));
}

export const findingsRecord: Definition<FindingChanges> = {
  roles: null,
  apply: (changes, { step, at, cause }) => new FindingWriter(step, at, cause).record(changes),
  audit: ({ opened, revised, expired, resolved }) => ({
    line: null,
    findings: {
      opened: opened.map(({ number }) => number),
      changed: [...revised.map(({ number }) => number), ...expired, ...resolved],
    },
  }),
};
