import type { MutationDescriptionSetArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { known, optionalText } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf, subjectAt } from '../targets.js';
export const descriptionSet: AssetsMutation<
  MutationDescriptionSetArgs,
  { assets: [Target]; description: string | null }
> = {
  roles: ['STEWARD'],
  prepare: async (reader, { asset, description }) => ({
    description: optionalText(description, ['description']) ?? null,
    assets: [(await known(reader, asset, ['asset'])).target],
  }),
  async apply({ assets: [target], description }, context) {
    const subject = await subjectAt(context, target);
    subject.descriptions.push({ at: context.at, value: description, column: target.column });
    context.step.changed(subject, 'mention', context.cause);
  },
  audit: auditOf,
  result: ({ asset }) => ({ named: [asset] }),
};
