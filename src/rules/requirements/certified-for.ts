import { flatMapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { certifiedAs } from '../../model/checks/fingerprint.js';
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
      const fingerprints = await contents.derived(sql[1], 'fingerprints', (facet) =>
        certifiedAs(textAt(facet, 'query') ?? ''),
      );
      return (await isCertified(records, fingerprints, environment)) ? [] : [job, ...outputs].map(({ key }) => key);
    }),
  evaluate: async ({ reader }, asset, environment) =>
    flatMapAll(isA('dataset', asset) ? await jobsOf(reader, asset, 'UPSTREAM') : [asset], async (job) => {
      const ran = await sqlAt(reader, job, job.moment.at);
      if (!ran) return [];
      const fingerprints = certifiedAs(ran.sql);
      if (await isCertified(reader.records, fingerprints, environment)) return [];
      const message = `${job.state.name} runs SQL that is not certified for ${environment}.`;
      return [{ asset, about: `${job.state.name} ${fingerprints.at(-1)}`, message, causedAt: ran.at }];
    }),
};
