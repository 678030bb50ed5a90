// Where a proposed policy protects less than the one that stands. What cannot be told to be stricter counts as weaker.
import { canonical } from '../../model/facts/content.js';
import { listOf } from '../../model/policy/fields.js';
import type { Policy } from '../../model/policy/format.js';
import { describeSelector } from '../../rules/policy/plan.js';

type Tag = NonNullable<Policy['tags']>[string];

const SEVERITIES = ['info', 'warning', 'error'];

const differ = (a: unknown, b: unknown): boolean => canonical(a ?? null) !== canonical(b ?? null);
const lacksAny = (had: readonly unknown[], has: readonly unknown[]): boolean => had.some((one) => !has.includes(one));

function ofRules(before: Policy, after: Policy): string[] {
  return (before.rules ?? []).flatMap(
    ({ name, severity = 'error', description: _, runbook: _link, except, ...rule }) => {
      const now = after.rules?.find((other) => other.name === name);
      if (!now) return [`removes the rule ${name}`];
      if (SEVERITIES.indexOf(now.severity ?? 'error') < SEVERITIES.indexOf(severity)) {
        return [`lowers the severity of the rule ${name}`];
      }
      const keeps = ([key, value]: [string, unknown]): boolean => {
        const other: unknown = now[key as keyof typeof now];
        return key === 'forbidTags' ? !lacksAny([value].flat(), [other].flat()) : !differ(value, other);
      };
      const isNarrower = differ(rule.match, now.match) || (now.except !== undefined && differ(except, now.except));
      return isNarrower || !Object.entries(rule).every(keeps)
        ? [`changes what the rule ${name} requires, or of what`]
        : [];
    },
  );
}

/** A limit may be added to a tag. Any change in how it travels may keep it from somewhere. */
function isWeaker(before: Tag = {}, after: Tag = {}): boolean {
  const limits = ['personal', 'tier', 'retention', 'purposes'] as const;
  const travel = ['flow', 'maskedAs', 'retained', 'crossesMasking', 'crossesIndirect'] as const;
  return (
    limits.some((key) => before[key] !== undefined && differ(before[key], after[key])) ||
    travel.some(
      (key) => differ(before[key], after[key]) && after[key] !== true && !(key === 'maskedAs' && !before[key]),
    )
  );
}

function ofAssignments(before: Policy, after: Policy): string[] {
  const labelsOf = ({ assign = [] }: Policy): [selector: string, id: string][] =>
    assign.flatMap(({ match, except, tags, tier, retention, purposes, domain }) =>
      [listOf(tags), tier, retention, listOf(purposes), domain]
        .flatMap((labels, sort) =>
          [labels ?? []].flat().map((label) => canonical([match, except ?? null, sort, label])),
        )
        .map((id): [string, string] => [describeSelector(match), id]),
    );
  const kept = new Set(labelsOf(after).map(([, id]) => id));
  return labelsOf(before).flatMap(([selector, id]) => (kept.has(id) ? [] : `changes what is assigned to ${selector}`));
}

/** Each is the end of a sentence about the proposed policy. */
export function weakeningsOf(before: Policy, after: Policy): string[] {
  const [oldTiers = [], newTiers = []] = [before.tiers, after.tiers];
  const isOff = (policy: Policy): boolean => policy.reviews?.personalData === false;
  return [
    ...ofRules(before, after),
    ...Object.keys({ ...before.tags, ...after.tags })
      .filter((tag) => isWeaker(before.tags?.[tag], after.tags?.[tag]))
      .map((tag) => `changes what the tag ${tag} implies, or how it travels`),
    ...ofAssignments(before, after),
    ...(differ(
      oldTiers,
      newTiers.filter((tier) => oldTiers.includes(tier)),
    )
      ? ['removes or reorders tiers']
      : []),
    ...listOf(after.maskingFunctions)
      .filter((name) => !before.maskingFunctions?.includes(name))
      .map((name) => `trusts ${name} to mask`),
    ...(isOff(after) && !isOff(before) ? ['turns off the review of personal data'] : []),
    ...(differ(before.productionTargets, after.productionTargets) ? ['changes which targets are production'] : []),
  ];
}
