// How a policy differs from the one that stands, and which of its selectors match nothing.

import { unique } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { canonical } from '../../model/facts/content.js';
import { redactProse } from '../../model/facts/redaction/prose.js';
import { scrubText } from '../../model/facts/secrets.js';
import { listOf } from '../../model/policy/fields.js';
import { type NameSelector, type Policy, policyOutline } from '../../model/policy/format.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { policySchema } from './schema.js';
import { applies, reachOf } from './selection.js';
import { type Path, problemsOf } from './validate.js';

export interface Difference {
  kind: 'ADDED' | 'CHANGED' | 'REMOVED';
  section: string;
  name?: string;
}

export function readPolicy(sent: unknown): Policy {
  // Names lose their secrets on the way in, so patterns must too.
  const clean: unknown = JSON.parse(JSON.stringify(sent), (_, value: unknown) =>
    typeof value === 'string' ? scrubText(value) : value,
  );
  const { data, error } = policySchema.safeParse(redactProse(clean));
  const problems = data ? problemsOf(data) : error.issues;
  if (data && problems.length === 0) return data;
  throw new Refusal(
    problems.map(({ path, message }) => {
      const field = ['policy', ...path.map(String)];
      return { code: 'INVALID', field, message: `${field.join('.')}: ${message}` };
    }),
  );
}

export function describeSelector(selector: NameSelector): string {
  const conditions = Object.entries(selector).toSorted(([a], [b]) => b.localeCompare(a, 'en'));
  return conditions.map(([key, patterns]) => `${key} ${listOf(patterns).join(' or ')}`).join(', ');
}

function itemsOf(policy: Policy, section: keyof Policy): [name: string, value: unknown][] {
  if (section === 'rules') return (policy.rules ?? []).map((rule) => [rule.name, rule]);
  if (section === 'assign') return (policy.assign ?? []).map((one) => [describeSelector(one.match), one]);
  if (section === 'maskingFunctions') return unique(policy.maskingFunctions ?? []).map((name) => [name, true]);
  const value = policy[section];
  if (value === undefined) return [];
  return section === 'tiers' || section === 'controller' || section === 'reviews'
    ? [['', value]]
    : Object.entries(value);
}

/** The order of rules and assignments means nothing. */
export function differencesOf(before: Policy, after: Policy): Difference[] {
  return (Object.keys(policyOutline.shape) as (keyof Policy)[]).flatMap((section) => {
    const [was, is] = [before, after].map((policy) => {
      const texts = new Map<string, string[]>();
      for (const [name, value] of itemsOf(policy, section)) {
        texts.set(name, [...(texts.get(name) ?? []), canonical(value)].sort());
      }
      return texts;
    }) as [Map<string, string[]>, Map<string, string[]>];
    return unique([...is.keys(), ...was.keys()])
      .filter((name) => was.get(name)?.join() !== is.get(name)?.join())
      .map((name): Difference => {
        const kind = was.has(name) ? (is.has(name) ? 'CHANGED' : 'REMOVED') : 'ADDED';
        return { kind, section, name: name || undefined };
      });
  });
}

/** The graph must have the policy's labels already, since rules select by them. */
export async function unmatchedIn(cypher: Cypher, policy: Policy): Promise<{ path: Path; selector: string }[]> {
  const { assign = [], rules = [] } = policy;
  const holders = (await allSelectorTargets(cypher)).filter(({ live }) => live);
  const reached = await reachOf(cypher, holders, assign);
  return [
    ...assign.flatMap(({ match }, index) =>
      reached[index]?.length ? [] : { path: ['assign', index, 'match'], selector: describeSelector(match) },
    ),
    ...rules.flatMap((rule, index) =>
      holders.some((holder) => applies(policy, rule, holder))
        ? []
        : { path: ['rules', index, 'match'], selector: describeSelector(rule.match ?? { dataset: '*' }) },
    ),
  ];
}
