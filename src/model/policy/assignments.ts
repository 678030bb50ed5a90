// Labels by pattern. They are kept as patterns, and matched whenever an asset is derived.
import { uniqueBy } from '../../base/collections.js';
import { canonical } from '../facts/content.js';
import type { Name, OwnerRole } from '../facts/reports.js';
import type { LabelKind } from '../graph/state.js';
import type { SubjectKind } from '../identity/naming.js';
import { listOf } from './fields.js';
import type { NameSelector, Policy } from './format.js';
import { fitsColumn, fitsNames, kindSelected } from './patterns.js';
import type { TagPrefix } from './tag-prefixes.js';
import { tagFor } from './vocabulary.js';

export interface Selection {
  match: NameSelector;
  except?: NameSelector;
}

/** One label, for all that a pattern matches. */
export interface Assignment extends Selection {
  kind: LabelKind;
  name: string;
  role?: OwnerRole;
}

export function assignmentsIn({ assign = [] }: Policy): Assignment[] {
  const all = assign.flatMap(({ match, except, tags, tier, terms, retention, purposes, domain, owners, stewards }) => {
    const prefixed = Object.entries({ tier, term: terms, retention, purpose: purposes, domain }).flatMap(
      ([prefix, names]) => listOf(names).map((name) => tagFor(prefix as TagPrefix, name)),
    );
    return [
      ...[...listOf(tags), ...prefixed].map((name): Assignment => ({ match, except, kind: 'tag', name })),
      ...listOf(owners).map((name): Assignment => ({ match, except, kind: 'owner', name, role: 'OWNER' })),
      ...listOf(stewards).map((name): Assignment => ({ match, except, kind: 'owner', name, role: 'STEWARD' })),
    ];
  });
  return uniqueBy(all, (assignment) => canonical(assignment));
}

/** Undefined if the selection misses the dataset or job. Else a test for a column or, without one, for the whole. */
export function matcherFor(
  { match, except }: Selection,
  kind: SubjectKind,
  names: readonly Name[],
): ((column?: string) => boolean) | undefined {
  if (kindSelected(match) !== kind || !fitsNames(match, kind, names)) return undefined;
  const spared = except && fitsNames(except, kind, names, true) ? except : undefined;
  if (spared && spared.column === undefined) return undefined;
  return (column) =>
    column === undefined
      ? match.column === undefined
      : match.column !== undefined && fitsColumn(match, column) && !(spared && fitsColumn(spared, column));
}
