// The starter policy, and what is asked of a governed estate.

import { packagePath } from '../../dist/src/base/package-root.js';
import { readPolicyFiles } from '../../dist/src/rules/policy/files.js';
import { checkEqual } from '../checks.js';
import { HUB, NAMESPACE, startOfNight } from '../estate/events.js';
import { reportTables } from '../estate/questions.js';
import { capped, figure, repeat, timeFigures } from '../timing.js';
import { HubTag } from './hub-tag.js';

const APPLY = 'mutation ($policy: JSON!) { policyApply(policy: $policy) { errors { message } } }';
const PLAN = 'mutation { policyPlan(policy: {}) { plan { findingsClosed } } }';
const SCORECARD = '{ scorecard(weeks: 8) { datasets } }';
const WHY = 'query ($of: DatasetRef!) { rootCause(of: $of) { lastGoodRun { state } } }';
export const CHECK = `mutation ($record: JSON!) { checkRun(records: [{ record: $record }], dryRun: true) { check { verdict } } }`;
const TIMED = { times: 3, seconds: 60 };

export async function applyStarter({ server }) {
  const { policy } = await readPolicyFiles([packagePath('examples', 'starter-policy.yml')]);
  const { ms, data } = await server.graphql(APPLY, { policy });
  checkEqual('The errors of the policy', data.policyApply.errors, []);
  return { apply: figure('ms', [ms]) };
}

/** Gives the rules work: each table that the hub reaches becomes sensitive, and nearly all of them lack an owner. */
export async function classifyHub({ server, model }) {
  const { ms } = await server.command('tagsAdd', [{ column: HUB }], 'secret');
  const owned = new Set(reportTables(model));
  const { findings } = (await server.graphql('{ findings(first: 1) { totalCount } }')).data;
  const unowned = new HubTag(server, model).tables.filter((name) => !owned.has(name));
  checkEqual('Open findings', findings.totalCount, unowned.length);
  return { opening: figure('ms', [ms], `${unowned.length} findings`) };
}

export async function governance({ server, model, options }) {
  const [last] = reportTables(model);
  const { totalCount } = (await server.graphql('{ findings(first: 1) { totalCount } }')).data.findings;
  const datasets = [{ name: HUB.dataset, fields: [{ name: 'nothing_else', type: 'text' }] }];
  const record = { source: 'bench', takenAt: startOfNight(0), namespace: NAMESPACE, datasets };
  const rounds = await repeat(capped(TIMED, options), async () => {
    const [plan, check] = [await server.graphql(PLAN), await server.graphql(CHECK, { record })];
    const why = await server.graphql(WHY, { of: { namespace: NAMESPACE, name: last } });
    const scorecard = await server.graphql(SCORECARD);
    checkEqual('Findings that no policy would close', plan.data.policyPlan.plan.findingsClosed, totalCount);
    checkEqual("The verdict on dropping the hub's columns", check.data.checkRun.check.verdict, 'FAIL');
    checkEqual('The last good run', why.data.rootCause.lastGoodRun, { state: 'COMPLETED' });
    checkEqual('The scorecard has every table', scorecard.data.scorecard.at(-1).datasets >= model.tables.length, true);
    return { plan: plan.ms, check: check.ms, why: why.ms, scorecard: scorecard.ms };
  });
  return timeFigures(rounds);
}
