// The findings of what `sync` saw in a warehouse. They last until a later sync no longer reports them.
import { subjectsOf } from '../../query/lineage/neighbours.js';
import type { Dataset } from '../../query/reader/reader.js';
import { BUILT_IN } from '../policy/validate.js';
import type { RuleContext, Violation } from './violation.js';

export async function unenforcedRestrictions({ reader }: RuleContext, asset: Dataset): Promise<Violation[]> {
  const reported = (await subjectsOf(reader, asset.state)).flatMap(({ unenforced = [] }) => unenforced);
  return reported.map(({ warehouse, role, message }) => ({
    rule: BUILT_IN.unenforced,
    kind: 'UNENFORCED',
    about: `${warehouse} ${role}`,
    severity: 'ERROR',
    asset,
    message,
  }));
}
