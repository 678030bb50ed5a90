import { reassign } from '../../apply/derive/assigned-labels.js';
import type { Step } from '../../apply/graph/step.js';
import { changeMasks } from '../../apply/parsing/masks.js';
import { by, indexBy, uniqueBy } from '../../base/collections.js';
import type { Micros } from '../../base/parse-time.js';
import { PRESENT } from '../../base/time.js';
import { Content, canonical } from '../../model/facts/content.js';
import type { Cause } from '../../model/feed/cause.js';
import { defaultTag, type OwnerDefinition, respellTag, type TagDefinition } from '../../model/labels/definitions.js';
import { tagName } from '../../model/labels/labels.js';
import { type Assignment, assignmentsIn } from '../../model/policy/assignments.js';
import type { Policy } from '../../model/policy/format.js';
import { definitionsIn, entryIn } from '../../model/policy/vocabulary.js';
import { define, definitionsAt, hasRetained } from '../../query/labels/definitions.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import { policyOf, policyVersions, VERSIONS_KEY } from '../../query/policy/versions.js';
import { policySchema } from '../../rules/policy/schema.js';
import { reachOf } from '../../rules/policy/selection.js';
import { statement } from '../../store/neo4j/statements.js';
import type { ApplyContext, Definition } from '../definition.js';

const ONCE_FED = statement<{ key: string }>('query/policy/once-fed');

interface Applying {
  policy: Policy;
  commit?: string;
  author?: string;
  tags: TagDefinition[];
  owners: OwnerDefinition[];
  assignments: Assignment[];
}

/** The command holds the policy's meaning too, so a replay and the proof verifier need not know its format. */
export function policyCommand(
  policy: Policy,
  origin: Pick<Applying, 'commit' | 'author'>,
): { command: 'policyApply' } & Applying {
  const owners = Object.entries(policy.owners ?? {}).map(
    ([name, { description, contacts = {} }]): OwnerDefinition => ({
      name,
      description,
      contacts: Object.entries(contacts).map(([kind, value]) => ({ kind, value })),
      byPolicy: true,
    }),
  );
  return {
    command: 'policyApply',
    ...origin,
    policy,
    tags: definitionsIn(policy),
    owners,
    assignments: assignmentsIn(policy),
  };
}

/** The definitions that are new, and blank ones for those that only an earlier policy gave. */
function changesTo<D extends { name: string; byPolicy?: true }>(
  current: ReadonlyMap<string, D>,
  wanted: readonly D[],
  blank: (name: string) => D,
): D[] {
  const kept = indexBy(wanted, ({ name }) => name);
  const dropped = [...current.values()].filter(({ name, byPolicy }) => byPolicy && !kept.has(name));
  const changed = wanted.filter((one) => canonical(one) !== canonical(current.get(one.name) ?? null));
  return [...changed, ...dropped.map(({ name }) => blank(name))];
}

async function redefine(step: Step, { policy, owners, ...command }: Applying, at: Micros, cause: Cause): Promise<void> {
  const { records, cypher } = step;
  // A journal of format 1 has `retained: false` only in the policy itself.
  const tags = command.tags.map((tag) => ({ ...tag, retained: entryIn(policy.tags, tag.name)?.retained }));
  if (tags.some(({ retained }) => retained) && !(await hasRetained(records))) {
    for (const { key } of await cypher.run(ONCE_FED)) step.markStale('dataset', key, 'edges', cause);
  }
  for (const tag of changesTo(await definitionsAt(records, 'tag', PRESENT), tags, defaultTag)) {
    step.redefinedTags.set(tag.name, cause);
    await define(records, 'tag', tag, at);
  }
  const current = await definitionsAt(records, 'owner', PRESENT);
  for (const owner of changesTo(current, owners, (name) => ({ name, contacts: [] }))) {
    await define(records, 'owner', owner, at);
  }
}

/** A journalled policy may have a tag as both `#pii` and `pii`. Then the plain one counts. */
function respellPolicy(command: Applying): Applying {
  if (!JSON.stringify(command.policy).includes('"#')) return command;
  const plainFirst = command.tags.toSorted(by(({ name }) => Number(name !== tagName(name))));
  const assignments = command.assignments.map((one) =>
    one.kind === 'tag' ? { ...one, name: tagName(one.name) } : one,
  );
  return {
    ...command,
    policy: policySchema.safeParse(command.policy).data ?? command.policy,
    tags: uniqueBy(plainFirst.map(respellTag), ({ name }) => name),
    assignments: uniqueBy(assignments, (one) => JSON.stringify(one)),
  };
}

async function apply(command: Applying, { step, at, cause }: ApplyContext): Promise<void> {
  const { records, contents, cypher } = step;
  const [{ commit, author }, { fact, actor, reason }] = [command, cause];
  const versions = await policyVersions(step);
  const number = versions.length + 1;
  await changeMasks(step, await policyOf(step, versions.at(-1)), command.policy, cause);
  versions.push({
    number,
    content: contents.add(new Content(command.policy)),
    at,
    fact,
    actor,
    reason,
    commit,
    author,
  });
  records.put(VERSIONS_KEY, versions);

  await redefine(step, command, at, cause);
  const changed = await reassign(records, command.assignments, { source: 'POLICY', policy: number, actor, reason, at });
  const selections = uniqueBy(changed, ({ match, except }) => canonical([match, except]));
  const reached = selections.length > 0 ? await reachOf(cypher, await allSelectorTargets(cypher), selections) : [];
  for (const { kind, key } of reached.flat()) step.markStale(kind, key, 'labels', cause);
  step.touched.everything = true;
}

/** `applyPolicy` in `api/service` checks the policy, and works out the plan. */
export const policyApply: Definition<Applying> = {
  roles: ['STEWARD'],
  apply: (payload, context) => apply(respellPolicy(payload), context),
  audit: ({ commit, author }) => ({
    line: [commit && `at commit ${commit}`, author && `by ${author}`].filter(Boolean).join(' '),
  }),
};
