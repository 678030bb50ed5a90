// Chooses the rules for secrets that apply when an event or snapshot is read.
import { canonical } from '../content.js';
import { scrubFacet } from '../secrets.js';
import { redactMember } from './index.js';

/**
 * New facts get the `current` rules. The `former` ones, of format 1, give the digest that an older store knows a fact
 * by. Journalled facts get `none`, since their names, parses and approvals all depend on the stored text.
 */
export type RedactionRules = 'current' | 'former' | 'none';

export interface Cleaning {
  rules?: RedactionRules;
  /** Set once the former rules would have given another result than the current ones. */
  differs?: boolean;
}

/** Redacts a member under the current rules and, only if the result differs, under the former. */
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
