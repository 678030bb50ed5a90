// The commands that put a tag, an owner, a block or a rule-out on assets.

import { mapAll } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { FOREVER } from '../../base/time.js';
import type { OwnerRole } from '../../model/facts/reports.js';
import type { MutationOwnersAddArgs, MutationTagsAddArgs } from '../../model/generated.js';
import type { Declaration } from '../../model/graph/state.js';
import type { Target } from '../../model/graph/target.js';
import { labelOf, tagName } from '../../model/labels/labels.js';
import { dottedName } from '../../query/catalog/lookup.js';
import type { AssetRef, FoundAsset } from '../../query/reader/find.js';
import { isA, type Reader } from '../../query/reader/reader.js';
import { allKnown, filledText, labelNames } from '../checks.js';
import type { ApplyContext, AssetsMutation } from '../definition.js';
import { explainElsewhere } from '../explain-label.js';
import { auditOf, authorshipOf, distinct, subjectAt } from '../targets.js';

export interface Declaring {
  assets: Target[];
  names: string[];
  role?: OwnerRole;
}

type Kind = Declaration['kind'];
type Input = { assets: readonly AssetRef[]; reason?: string | null };

/** A rule-out removes only possible tags. On a certain tag it would do nothing, so it is refused. */
async function checkNotCertain(
  reader: Reader,
  found: readonly (FoundAsset & { field: string[] })[],
  tags: readonly string[],
): Promise<void> {
  for (const { asset, field } of found) {
    if (isA('job', asset)) {
      throw Refusal.of('INVALID', field, `${dottedName(asset)} is a job, and has no possible tags.`);
    }
    const certain = isA('column', asset) && tags.find((tag) => asset.presentLabels.includes(labelOf('tag', tag)));
    if (certain) throw Refusal.of('DECLARED_ELSEWHERE', field, await explainElsewhere(reader, asset, 'tag', certain));
  }
}

async function prepare(
  reader: Reader,
  kind: Kind,
  { assets, reason }: Input,
  given: readonly string[],
): Promise<Declaring> {
  const names = labelNames(kind === 'owner' ? 'owner' : 'tag', given);
  const found = await allKnown(reader, assets);
  if (kind === 'block' || kind === 'ruleOut') filledText(reason ?? '', ['reason']);
  if (kind === 'ruleOut') await checkNotCertain(reader, found, names);
  const other = kind === 'block' && found.find(({ asset }) => !isA('column', asset));
  if (other) {
    throw Refusal.of('INVALID', other.field, `Only a column can block a tag, and ${dottedName(other.asset)} is none.`);
  }
  return { assets: distinct(found.map(({ target }) => target)), names };
}

async function declare(kind: Kind, { assets, names, role }: Declaring, context: ApplyContext): Promise<void> {
  const { step, at, cause } = context;
  const subjects = await mapAll(assets, async (target) => [await subjectAt(context, target), target.column] as const);
  for (const [subject, column] of subjects) {
    const open = subject.declarations.filter(
      (other) => other.until === FOREVER && other.kind === kind && other.column === column,
    );
    for (const given of names) {
      const name = kind === 'owner' ? given : tagName(given);
      const spelling = given === name ? undefined : given;
      const current = open.findLast((other) => other.name === name);
      if (current?.spelling && !spelling) {
        current.spelling = undefined;
        step.records.put(subject.key, subject);
      }
      // An earlier rule-out may have lapsed, so a new one always counts.
      if (current && current.role === role && kind !== 'ruleOut') continue;
      if (current) current.until = at;
      const declaration = { ...authorshipOf(context), kind, name, spelling, role, column, since: at, until: FOREVER };
      open.push(declaration);
      subject.declarations.push(declaration);
      step.changed(subject, 'labels', cause);
    }
  }
}

function ofTags(kind: Kind): AssetsMutation<MutationTagsAddArgs, Declaring> {
  return {
    roles: ['STEWARD'],
    prepare: (reader, input) => prepare(reader, kind, input, input.tags),
    apply: (payload, context) => declare(kind, payload, context),
    audit: auditOf,
    result: ({ assets }) => ({ named: assets }),
  };
}

export const tagsAdd = ofTags('tag');
export const tagsBlock = ofTags('block');
export const tagsRuleOut = ofTags('ruleOut');

export const ownersAdd: AssetsMutation<MutationOwnersAddArgs, Declaring> = {
  roles: ['STEWARD'],
  prepare: async (reader, input) => ({
    ...(await prepare(reader, 'owner', input, input.owners)),
    role: input.role ?? 'OWNER',
  }),
  apply: (payload, context) => declare('owner', payload, context),
  audit: auditOf,
  result: ({ assets }) => ({ named: assets }),
};
