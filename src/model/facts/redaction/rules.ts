// Which rules a reading of an event or snapshot applies.
import { canonical } from '../content.js';
import { scrubFacet } from '../secrets.js';
import { redactMember } from './index.js';

/**
 * What arrives gets the `current` rules. The `former` ones, of format 1, give the digest that an older store knows it by.
 * What the journal holds gets `none`, since its names, parses and approvals all go by the text that it has.
 */
export type RedactionRules = 'current' | 'former' | 'none';

export interface Cleaning {
  rules?: RedactionRules;
  /** Set once the former rules would have left something else than the current ones. */
  differs?: boolean;
}

/** A member under the current rules and, only if that is something else, under the former. */
export function underBothRules(value: unknown, key: string): { current: unknown; former?: unknown } {
  const [current, former] = [redactMember(value, key), scrubFacet(value, key)];
  return current === former || canonical(current) === canonical(former) ? { current } : { current, former };
}

export function cleanMember(value: unknown, key: string, cleaning: Cleaning): unknown {
  if (cleaning.rules === 'none') return value;
  const { current, former } = underBothRules(value, key);
  if (former === undefined) return current;
  cleaning.differs = true;
  return cleaning.rules === 'former' ? former : current;
}
