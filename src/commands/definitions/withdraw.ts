// The commands that take back a tag, an owner or a block that a steward declared.

import { isDefined, mapAll } from '../../base/collections.js';
import { Refusal, type UserError } from '../../base/errors.js';
import { FOREVER } from '../../base/time.js';
import type {
  MutationOwnersRemoveArgs,
  MutationTagsRemoveArgs,
  MutationTagsUnblockArgs,
} from '../../model/generated.js';
import type { Declaration } from '../../model/graph/state.js';
import type { Target } from '../../model/graph/target.js';
import { labelOf } from '../../model/labels/labels.js';
import { labelsOf } from '../../query/labels/labelling.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import type { AssetRef, FoundAsset } from '../../query/reader/find.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import type { Subject } from '../../store/documents/subjects.js';
import { allKnown, labelNames } from '../checks.js';
import type { ApplyContext, AssetsMutation } from '../definition.js';
import { explainElsewhere } from '../explain-label.js';
import { auditOf, distinct, spellingTest, subjectAt } from '../targets.js';

interface Withdrawal {
  assets: Target[];
  names: string[];
}

type Kind = 'tag' | 'block' | 'owner';

/** Lifting a block lifts a rule-out too, which is a block of possible tags alone. */
function isOpenOfKind(kind: Kind, declaration: Declaration): boolean {
  return declaration.until === FOREVER && kind === (declaration.kind === 'ruleOut' ? 'block' : declaration.kind);
}

/** What stewards have declared on an asset, under whichever of its names and spellings. */
async function declaredByApi(reader: Reader, asset: Asset, kind: Kind): Promise<{ name: string; target: Target }[]> {
  const { container } = asset;
  const subjects =
    container.kind === 'dataset'
      ? await subjectsOf(reader, container)
      : [await reader.records.get<Subject>(container.key)];
  const means = await spellingTest(reader, asset);
  return subjects.filter(isDefined).flatMap(({ namespace, name, declarations }) =>
    declarations
      .filter((declaration) => isOpenOfKind(kind, declaration) && means(declaration.column))
      .map((declaration) => ({
        name: declaration.name,
        target: { kind: container.kind, namespace, name, column: declaration.column },
      })),
  );
}

async function prepare(
  reader: Reader,
  kind: Kind,
  assets: readonly AssetRef[],
  names: readonly string[],
): Promise<Withdrawal> {
  const sort = kind === 'owner' ? 'owner' : 'tag';
  const labels = labelNames(sort, names);
  const examine = async ({
    asset,
    target,
    field,
  }: FoundAsset & { field: string[] }): Promise<{ targets: Target[]; errors: UserError[] }> => {
    const own = (await declaredByApi(reader, asset, kind)).filter(({ name }) => labels.includes(name));
    const has = kind === 'block' ? [] : await labelsOf(reader, asset);
    const elsewhere = labels.filter(
      (name) => has.includes(labelOf(sort, name)) && !own.some((declared) => declared.name === name),
    );
    return {
      targets: [target, ...own.map((declared) => declared.target)],
      errors: await mapAll(elsewhere, async (name) => ({
        code: 'DECLARED_ELSEWHERE',
        field,
        message: await explainElsewhere(reader, asset, sort, name),
      })),
    };
  };
  const outcomes = await mapAll(await allKnown(reader, assets), examine);
  const errors = outcomes.flatMap((outcome) => outcome.errors);
  if (errors.length > 0) throw new Refusal(errors);
  return { assets: distinct(outcomes.flatMap(({ targets }) => targets)), names: labels };
}

async function withdraw(kind: Kind, { assets, names }: Withdrawal, context: ApplyContext): Promise<void> {
  const subjects = await mapAll(assets, async (target) => [await subjectAt(context, target), target.column] as const);
  for (const [subject, column] of subjects) {
    for (const declaration of subject.declarations) {
      const isNamed = names.some((given) => given === declaration.name || given === declaration.spelling);
      if (!isNamed || !isOpenOfKind(kind, declaration) || declaration.column !== column) continue;
      declaration.until = context.at;
      context.step.changed(subject, 'labels', context.cause);
    }
  }
}

function withdrawing<Input extends { assets: readonly AssetRef[] }>(
  kind: Kind,
  namesIn: (input: Input) => readonly string[],
): AssetsMutation<Input, Withdrawal> {
  return {
    roles: ['STEWARD'],
    prepare: (reader, input) => prepare(reader, kind, input.assets, namesIn(input)),
    apply: (payload, context) => withdraw(kind, payload, context),
    audit: auditOf,
    result: ({ assets }) => ({ named: assets }),
  };
}

export const tagsRemove = withdrawing<MutationTagsRemoveArgs>('tag', ({ tags }) => tags);
export const tagsUnblock = withdrawing<MutationTagsUnblockArgs>('block', ({ tags }) => tags);
export const ownersRemove = withdrawing<MutationOwnersRemoveArgs>('owner', ({ owners }) => owners);
