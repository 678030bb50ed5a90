// The journal may hold a tag as `#pii`, which is the tag `pii`.
import { by, unique, uniqueBy } from '../base/collections.js';
import type { TagDefinition } from '../model/labels/definitions.js';
import { tagName } from '../model/labels/labels.js';
import { policySchema } from '../rules/policy/schema.js';
import type { CommandNamed } from './command.js';

export function respellTag(tag: TagDefinition): TagDefinition {
  const { name, maskedAs, maskedFrom } = tag;
  return {
    ...tag,
    name: tagName(name),
    ...(maskedAs && { maskedAs: tagName(maskedAs) }),
    ...(maskedFrom && { maskedFrom: unique(maskedFrom.map(tagName)).sort() }),
  };
}

/** Where a policy defines both spellings, the plain one counts. */
export function respellPolicy(command: CommandNamed<'policyApply'>): CommandNamed<'policyApply'> {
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
