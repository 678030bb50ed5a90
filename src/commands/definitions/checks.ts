// The commands that keep the gate's reports, and approvals of them.

import { isDefined, mapAll, required } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import type { MutationCheckApproveArgs } from '../../model/generated.js';
import {
  type Check,
  type CheckReport,
  COUNT_KEY,
  carriedApprovals,
  checkKey,
  checkNumbered,
  commitKey,
  type SqlApprovals,
  sqlKey,
} from '../../query/checks/checks.js';
import { handle } from '../checks.js';
import type { Definition, MutationDefinition } from '../definition.js';

/** `user:ann@example.com` and `Ann <ann@example.com>` are one person. */
function personOf(name: string): string {
  return (/<([^<>]+)>\s*$/.exec(name)?.[1] ?? name.replace(/^(?:user|key):/, '')).trim().toLowerCase();
}

/** `checkRun` issues it, once the gate has simulated the change. */
export const checkRecord: Definition<{ check: CheckReport }> = {
  roles: null,
  async apply({ check: report }, { step: { records }, at, cause: { actor, fact } }) {
    const { number, commit, fingerprints } = report;
    records.put(checkKey(number), { ...report, actor, at, fact, approvals: [] } satisfies Check);
    records.put(COUNT_KEY, number);
    if (commit !== undefined) {
      records.put(commitKey(commit), [number, ...((await records.get<number[]>(commitKey(commit))) ?? [])]);
    }
    await mapAll(fingerprints, async (fingerprint) => {
      const { approved = [] } = (await records.get<SqlApprovals>(sqlKey(fingerprint))) ?? {};
      records.put(sqlKey(fingerprint), { check: number, approved } satisfies SqlApprovals);
    });
  },
  audit: ({ check: { number, verdict } }) => ({ line: `${number}: ${verdict.toLowerCase()}`, check: number }),
};

export const checkApprove: MutationDefinition<
  MutationCheckApproveArgs,
  { number: number; environment: string },
  { check?: Check }
> = {
  roles: ['APPROVER'],
  async prepare({ records }, asked, { actor: approver }) {
    const [{ check: number, reason }, environment] = [asked, handle(asked.environment, ['environment']).toLowerCase()];
    const check = await checkNumbered(records, number);
    if (!check) throw Refusal.of('NOT_FOUND', ['check'], `There is no check ${number}.`);
    const refuse = (message: string, field: string = 'check'): never => {
      throw Refusal.of('INVALID', [field], message);
    };
    if (check.verdict === 'FAIL') {
      refuse(`Check ${number} failed. Mend the change, or change the policy, and check again.`);
    }
    if ([check.actor, check.author].filter(isDefined).some((name) => personOf(name) === personOf(approver))) {
      refuse(`${approver} wrote or ran check ${number}, so somebody else must approve it.`);
    }
    if (check.verdict === 'UNKNOWN' && !reason?.trim()) {
      refuse(`The verdict of check ${number} is unknown, so an approval needs a reason.`, 'reason');
    }
    return { number, environment };
  },
  async apply({ number, environment }, { step, at, cause }) {
    const [{ records }, { actor, reason, fact }] = [step, cause];
    const check = required(await checkNumbered(records, number), `the check ${number}`);
    check.approvals.push({ environment, actor, at, reason, fact });
    records.put(checkKey(number), check);
    await mapAll(check.fingerprints, async (fingerprint) => {
      const approvals = required(await records.get<SqlApprovals>(sqlKey(fingerprint)), 'checked SQL');
      approvals.approved = [...approvals.approved.filter(([other]) => other !== environment), [environment, number]];
      records.put(sqlKey(fingerprint), approvals);
    });
    step.touched.certifies = true;
  },
  audit: ({ number, environment }) => ({ line: `${number} for ${environment}`, check: number }),
  result: async ({ check }, { records }) => ({ check: await checkNumbered(records, check) }),
};

/** Keeps approvals for SQL whose fingerprint changed with the rules for secrets. `writer/carry-over.ts` says when. */
export const checksCarryOver: Definition<{ fingerprints: [from: string, to: string][] }> = {
  roles: null,
  async apply({ fingerprints }, { step }) {
    for (const pair of fingerprints) {
      const approvals = await carriedApprovals(step.records, pair);
      if (approvals) step.records.put(sqlKey(pair[1]), approvals);
    }
    step.touched.certifies = true;
  },
  audit: () => ({ line: '' }),
};
