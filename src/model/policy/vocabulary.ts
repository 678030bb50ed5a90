// What tags mean under a policy.
import { by, isDefined, unique } from '../../base/collections.js';
import { defaultTag, type TagDefinition, type TagFlow } from '../labels/definitions.js';
import { lengthOf } from './durations.js';
import type { Policy } from './format.js';
import type { TagPrefix } from './tag-prefixes.js';

const USUAL_PERSONAL_TAG = 'pii';

export function tagFor(prefix: TagPrefix, name: string): string {
  return `${prefix}:${name}`;
}

export function valuesOf(prefix: TagPrefix, tags: readonly string[]): string[] {
  return tags.filter((tag) => tag.startsWith(`${prefix}:`)).map((tag) => tag.slice(prefix.length + 1));
}

/** Keys are users' text, so `constructor` must not find what every object has. */
export function entryIn<T>(section: Record<string, T> | undefined, name: string): T | undefined {
  return section && Object.hasOwn(section, name) ? section[name] : undefined;
}

function implied(policy: Policy, prefix: 'tier' | 'retention', tags: readonly string[]): string[] {
  return [...valuesOf(prefix, tags), ...tags.map((tag) => entryIn(policy.tags, tag)?.[prefix]).filter(isDefined)];
}

/** The highest tier that the tags imply. */
export function tierOf(policy: Policy, tags: readonly string[]): string | undefined {
  const tiers = implied(policy, 'tier', tags);
  return policy.tiers?.findLast((tier) => tiers.includes(tier));
}

/** Whether a tag is one of some, or implies at least a tier that is among them. */
export function isCoveredBy(policy: Policy, tags: readonly string[], tag: string): boolean {
  const rank = (tier: string | undefined): number => policy.tiers?.indexOf(tier ?? '') ?? -1;
  const own = rank(tierOf(policy, [tag]));
  return tags.includes(tag) || (own >= 0 && valuesOf('tier', tags).some((tier) => rank(tier) <= own));
}

/** The shortest retention that the tags imply. */
export function retentionOf(policy: Policy, tags: readonly string[]): string | undefined {
  const periods = implied(policy, 'retention', tags).filter((period) => lengthOf(period) !== undefined);
  return periods.sort(by((period) => lengthOf(period) as number))[0];
}

/** The tag that accepting a review of personal data declares. */
export function personalTagOf({ reviews }: Policy): string {
  return reviews?.personalTag ?? USUAL_PERSONAL_TAG;
}

export function isPersonal(policy: Policy, tag: string): boolean {
  return entryIn(policy.tags, tag)?.personal ?? tag === personalTagOf(policy);
}

/** Every tag that a policy gives a rule or a description. */
export function definitionsIn({ tags = {}, terms = {}, purposes = {}, domains = {} }: Policy): TagDefinition[] {
  const base = (name: string): TagDefinition => ({ ...defaultTag(name), byPolicy: true });
  const forms = Object.values(tags).map(({ maskedAs }) => maskedAs);
  const own = unique([...Object.keys(tags), ...forms.filter(isDefined)]).map((name): TagDefinition => {
    const { description, flow = 'downstream', maskedAs, retained, ...crossing } = entryIn(tags, name) ?? {};
    const { crossesMasking = false, crossesIndirect = false } = crossing;
    const maskedFrom = Object.keys(tags).filter((tag) => tags[tag]?.maskedAs === name);
    return {
      ...base(name),
      description,
      flow: flow.toUpperCase() as TagFlow,
      crossesMasking,
      crossesIndirect,
      retained,
      maskedAs,
      maskedFrom: maskedFrom.length > 0 ? maskedFrom.sort() : undefined,
    };
  });
  const nonFlowing = (prefix: TagPrefix, section: Record<string, { description?: string }>): TagDefinition[] =>
    Object.entries(section).map(([name, { description }]) => ({
      ...base(tagFor(prefix, name)),
      description,
      flow: 'NONE',
    }));
  const glossary = Object.entries(terms).map(
    ([name, description]): TagDefinition => ({ ...base(tagFor('term', name)), description, copiesOnly: true }),
  );
  return [...own, ...glossary, ...nonFlowing('purpose', purposes), ...nonFlowing('domain', domains)];
}
