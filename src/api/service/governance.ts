// Policies and checks, the same for every front end.

import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { now } from '../../base/time.js';
import { checkList, filledText, optionalText } from '../../commands/checks.js';
import { policyCommand } from '../../commands/definitions/policy-apply.js';
import { checkChange, type Unread } from '../../features/gate/check.js';
import { type ProposedRecord, readProposal } from '../../features/gate/proposal.js';
import { type Effect, effectOf } from '../../model/feed/effect.js';
import type { FindingReport } from '../../model/findings/finding.js';
import { type Check, checkNumbered, countChecks } from '../../query/checks/checks.js';
import { policyAt } from '../../query/policy/versions.js';
import { type Difference, differencesOf, readPolicy, unmatchedIn } from '../../rules/policy/plan.js';
import type { Commit } from '../../writer/commit.js';
import { Confinement } from '../access/confinement.js';
import type { CommandRequest, Headwater } from './headwater.js';

const PARSE_WAIT_MILLISECONDS = 10_000;

interface Origin {
  commit?: string | null;
  author?: string | null;
}

export interface PolicyPlan {
  differences: Difference[];
  effect: Effect;
  opened: FindingReport[];
  resolved: number;
  unmatched: { path: string[]; selector: string }[];
}

function originOf({ commit, author }: Origin): { commit?: string; author?: string } {
  return {
    commit: optionalText(commit, ['commit'], LIMITS.labelLength),
    author: optionalText(author, ['author'], LIMITS.labelLength),
  };
}

/** A policy that says the same as the one that stands is not journalled again. */
export async function applyPolicy(
  headwater: Headwater,
  request: CommandRequest,
  sent: Origin & { policy: unknown },
): Promise<PolicyPlan> {
  const policy = readPolicy(sent.policy);
  const command = policyCommand(policy, originOf(sent));
  let outcome: Pick<PolicyPlan, 'opened' | 'resolved' | 'unmatched'> = { opened: [], resolved: 0, unmatched: [] };
  const inspect = async ({ cypher, findingChanges: { opened, resolved } }: Commit): Promise<void> => {
    const unmatched = (await unmatchedIn(cypher, policy)).map(({ path, selector }) => ({
      path: path.map(String),
      selector,
    }));
    outcome = { opened, resolved: resolved.length, unmatched };
  };
  const { entries, result: differences } = await headwater.commit(
    { ...request, inspect, seconds: request.dryRun ? headwater.querySeconds : undefined },
    async ({ naming }, reader) => {
      if (!request.dryRun) Confinement.of(request.caller, naming)?.checkCommand(command);
      const found = differencesOf(await policyAt(reader), policy);
      return [found.length > 0 ? [command] : [], found];
    },
  );
  return { differences, effect: effectOf(entries), ...outcome };
}

/** Writers wait while the change is simulated. Only the report is journalled, and with `dryRun` not even that. */
export async function runCheck(
  headwater: Headwater,
  request: CommandRequest,
  sent: Origin & { records: readonly ProposedRecord[]; unread?: readonly Unread[] | null; policy?: unknown },
): Promise<Check> {
  const unread = (sent.unread?.length ? checkList(sent.unread, LIMITS.checkRecords, ['unread']) : []).map(
    ({ file, message, ...rest }) => ({
      file: optionalText(file, ['unread', 'file'], LIMITS.labelLength),
      ...rest,
      message: filledText(message, ['unread', 'message']),
    }),
  );
  if (sent.records.length + unread.length === 0 && !sent.policy) {
    throw Refusal.of('INVALID', ['records'], 'There is nothing to check.');
  }
  const [proposal, origin] = [
    readProposal(sent.records, sent.policy, headwater.settings.stripSqlLiterals),
    originOf(sent),
  ];
  headwater.checkServing();
  // What is still to be applied or parsed would count as the change's doing, or be missed.
  await headwater.pending.applied();
  await headwater.backlog.settled(PARSE_WAIT_MILLISECONDS);
  const report = {
    ...(await headwater.writer.readLocked(
      (commit) => checkChange(commit, headwater.readers.parser, proposal, unread),
      headwater.querySeconds,
    )),
    ...origin,
  };
  if (request.dryRun) return { ...report, number: 0, actor: request.caller.actor, at: now(), approvals: [] };
  const { result: number } = await headwater.commit(request, async (_, { records }) => {
    const check = { ...report, number: (await countChecks(records)) + 1 };
    return [{ command: 'checkRecord', check }, check.number];
  });
  return (await checkNumbered(headwater.reader().records, number)) as Check;
}
