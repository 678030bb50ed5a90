import { certificationOf, certificationOfJob } from '../../../features/gate/certification.js';
import { remedyOf } from '../../../features/gate/remedies.js';
import { checkNumbered, listChecks } from '../../../query/checks/checks.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { runCheck } from '../../service/governance.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';
import { versionNumbered } from './policy.js';

export const gateResolvers = {
  Query: {
    check: (_, { number }, { reader }) => checkNumbered(reader.records, number),
    checks: (_, { commit, ...page }, context) => context.page(page, listChecks(context.reader.records, commit)),
  },
  Mutation: {
    checkRun: (_, { dryRun, ...sent }, context) =>
      answered(context, async () => ({
        check: await runCheck(context.headwater, { caller: context.caller, dryRun }, sent),
      })),
  },
  Check: {
    number: ({ number }) => number || null,
    remarks: ({ remarks }, _, context) => context.list(remarks),
    policy: ({ policy }, _, { reader }) => versionNumbered(reader, policy),
    fact: ({ fact }, _, { reader }) => (fact === undefined ? null : factAt(reader, fact)),
  },
  CheckRemark: { remedy: remedyOf, subject: ({ target }) => target, downstream: ({ downstream }) => downstream ?? [] },
  Approval: { fact: ({ fact }, _, { reader }) => factAt(reader, fact) },
  Certification: { jobs: ({ jobs }, _, context) => context.list(jobs) },
  Dataset: { certification: (dataset, { environment }, { reader }) => certificationOf(reader, dataset, environment) },
  Job: { certification: (job, { environment }, { reader }) => certificationOfJob(reader, job, environment) },
  Change: {
    check: ({ note }, _, { reader }) => (note?.check === undefined ? null : checkNumbered(reader.records, note.check)),
  },
} satisfies Resolvers;
