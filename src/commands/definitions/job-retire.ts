import { ClaimLog } from '../../apply/lineage/claim-log.js';
import { mapAll } from '../../base/collections.js';
import type { MutationJobRetireArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { statement } from '../../store/neo4j/statements.js';
import { known } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf } from '../targets.js';

const DATASETS_OF_JOB = statement<{ key: string }>('query/runs/datasets-of-job');

export const jobRetire: AssetsMutation<MutationJobRetireArgs, { assets: [Target] }> = {
  roles: ['STEWARD'],
  prepare: async (reader, { job }) => ({ assets: [(await known(reader, { job }, ['job'])).target] }),
  async apply({ assets: [target] }, { step, at, cause }) {
    const job = await step.subjectNamed('job', target, at, cause);
    job.retirements.push(at);
    step.changed(job, 'edges', cause);
    await mapAll(await step.cypher.run(DATASETS_OF_JOB, { job: job.key }), async ({ key }) => {
      await mapAll((await step.dataset(key)).scopes, async (scope) =>
        (await ClaimLog.open(step, scope, key)).retire(at),
      );
      step.markStale('dataset', key, 'edges', cause);
    });
  },
  audit: auditOf,
  result: ({ job }) => ({ named: [{ job }] }),
};
