// The commands that describe a tag or an owner itself.

import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { PRESENT } from '../../base/time.js';
import type { MutationOwnerDefineArgs, MutationTagDefineArgs } from '../../model/generated.js';
import type { LabelKind } from '../../model/graph/state.js';
import { type OwnerDefinition, respellTag, type TagDefinition } from '../../model/labels/definitions.js';
import { tagName } from '../../model/labels/labels.js';
import { ownerNamed, tagNamed } from '../../query/catalog/summaries.js';
import { define, definitionsAt } from '../../query/labels/definitions.js';
import type { Reader } from '../../query/reader/reader.js';
import { checkList, filledText, labelName, optionalText } from '../checks.js';
import type { MutationDefinition } from '../definition.js';
import { auditOf } from '../targets.js';

/** Each source replaces only what it said itself, so the API cannot change what the policy defines. */
async function checkNotByPolicy({ records }: Reader, kind: LabelKind, name: string): Promise<void> {
  if (!(await definitionsAt(records, kind, PRESENT)).get(name)?.byPolicy) return;
  throw Refusal.of('DECLARED_ELSEWHERE', [kind, 'name'], `The policy defines the ${kind} ${name}. Change it there.`);
}

export const tagDefine: MutationDefinition<MutationTagDefineArgs, { tag: TagDefinition }, { tag: TagDefinition }> = {
  roles: ['STEWARD'],
  async prepare(reader, { tag: { name, description, flow, crossesMasking, crossesIndirect } }) {
    const tag = {
      name: labelName('tag', name, ['tag', 'name']),
      description: optionalText(description, ['tag', 'description']),
      flow: flow ?? 'DOWNSTREAM',
      crossesMasking: crossesMasking ?? false,
      crossesIndirect: crossesIndirect ?? false,
    };
    await checkNotByPolicy(reader, 'tag', tag.name);
    return { tag };
  },
  apply({ tag }, { step, at, cause }) {
    step.redefinedTags.set(tagName(tag.name), cause);
    return define(step.records, 'tag', respellTag(tag), at);
  },
  audit: ({ tag }) => auditOf({ assets: [], names: [tag.name] }),
  result: async ({ tag }, reader) => ({ tag: await tagNamed(reader, tagName(tag.name)) }),
};

export const ownerDefine: MutationDefinition<
  MutationOwnerDefineArgs,
  { owner: OwnerDefinition },
  { owner: OwnerDefinition }
> = {
  roles: ['STEWARD'],
  async prepare(reader, { owner: input }) {
    const contacts = input.contacts?.length
      ? checkList(input.contacts, LIMITS.labelsPerCommand, ['owner', 'contacts'])
      : [];
    const owner = {
      name: labelName('owner', input.name, ['owner', 'name']),
      description: optionalText(input.description, ['owner', 'description']),
      contacts: contacts.map(({ kind, value }, index) => ({
        kind: filledText(kind, ['owner', 'contacts', String(index), 'kind'], LIMITS.labelLength),
        value: filledText(value, ['owner', 'contacts', String(index), 'value'], LIMITS.labelLength),
      })),
    };
    await checkNotByPolicy(reader, 'owner', owner.name);
    return { owner };
  },
  apply: ({ owner }, { step, at }) => define(step.records, 'owner', owner, at),
  audit: ({ owner }) => auditOf({ assets: [], names: [owner.name] }),
  result: async ({ owner }, reader) => ({ owner: await ownerNamed(reader, owner.name.trim()) }),
};
