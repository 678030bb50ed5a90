import { flatMapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { fingerprintOf } from '../../model/checks/fingerprint.js';
import { maybe, name } from '../../model/policy/fields.js';
import { isCertified } from '../../query/checks/checks.js';
import { jobsOf } from '../../query/lineage/neighbours.js';
import { type Asset, isA } from '../../query/reader/reader.js';
import { sqlAt } from '../../query/runs/record.js';
import type { Requirement } from './requirement.js';

export const certifiedFor: Requirement<string, Asset> = {
  schema: maybe(name, 'Its jobs run only SQL that was approved for this environment.'),
  kind: 'UNCERTIFIED_SQL',
  appliesToJobs: true,
  staleOn: 'runs',
  suspectsIn: ({ contents, records }, { runs }, environment) =>
    flatMapAll(runs, async ({ sql, job, outputs }) => {
      if (!sql) return [];
      const fingerprint = await contents.derived(sql[1], 'fingerprint', (facet) =>
        fingerprintOf(textAt(facet, 'query') ?? ''),
      );
      return (await isCertified(records, fingerprint, environment)) ? [] : [job, ...outputs].map(({ key }) => key);
    }),
  evaluate: async ({ reader }, asset, environment) =>
    flatMapAll(isA('dataset', asset) ? await jobsOf(reader, asset, 'UPSTREAM') : [asset], async (job) => {
      const ran = await sqlAt(reader, job, job.moment.at);
      const fingerprint = ran && fingerprintOf(ran.sql);
      if (!fingerprint || (await isCertified(reader.records, fingerprint, environment))) return [];
      const message = `${job.state.name} runs SQL that is not certified for ${environment}.`;
      return [{ asset, about: `${job.state.name} ${fingerprint}`, message, causedAt: ran.at }];
    }),
};
