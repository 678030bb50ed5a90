// The part of the demo in which the policy has consequences.

import { packagePath } from '../../base/package-root.js';
import { words } from '../../base/text.js';
import type { Client } from '../../client/client.js';
import type { Check } from '../../client/generated.js';
import type { Result } from '../../client/operations.js';
import { findAsset } from '../assets.js';
import { runCheck } from '../gate/check.js';
import { describeVerdict } from '../gate/text.js';
import { readWhy, type Why } from '../health.js';
import { call } from '../mutation.js';
import { POLICY_APPLY } from '../policy/plan.js';
import { style } from '../terminal.js';
import { paragraphs, section, table } from '../text.js';

interface Governance {
  findings: Result<typeof BREACHES>['findings']['nodes'];
  whys: Why[];
  check: Check;
}

export const AFTER_NIGHT_3 = '2026-03-04T03:00';
const SHOP = packagePath('examples', 'shop');
const WAREHOUSE = { namespace: 'postgres://localhost:5432', database: 'shop', root: SHOP };
const TROUBLED = ['shop.marts.product_sales', 'shop.marts.mailing_list'];
const BREACHES =
  'query Breaches { findings(filter: { severities: [ERROR] }) { nodes { rule message owners { name } } } }';

export async function applyShopPolicy(client: Client): Promise<void> {
  const { readPolicyFiles } = await import('../../rules/policy/files.js');
  const { policy } = await readPolicyFiles([`${SHOP}/policy`]);
  const reason = "Protect customers' contact details";
  await call(client, POLICY_APPLY, { policy, reason });
}

export async function readGovernance(client: Client): Promise<Governance> {
  const { readChange } = await import('../gate/change/index.js');
  const { findings } = await client.graphql(BREACHES);
  const whys = TROUBLED.map(async (name) =>
    readWhy(client, await findAsset(client, name, { kind: 'dataset' }), { asOf: `${AFTER_NIGHT_3}:00Z` }),
  );
  const change = await readChange(client, [`${SHOP}/pull-request`], WAREHOUSE);
  const records = change.records.map((record) => ({ ...record, file: record.file?.slice(SHOP.length + 1) }));
  return {
    findings: findings.nodes.toReversed(),
    whys: await Promise.all(whys),
    check: await runCheck(client, { ...change, records }, {}),
  };
}

function whomToTell(names: readonly string[]): string {
  return names.length > 0 ? style.dim(`Tell ${names.join(', ')}.`) : '';
}

export function tellGovernance({ findings, whys, check }: Governance): string[] {
  const breaches = findings.map(({ rule, message, owners }) => [
    rule,
    `${message} ${whomToTell(owners.map(({ name }) => name))}`,
  ]);
  const causes = whys.flatMap(({ dataset, rootCause }) =>
    rootCause.causes.slice(0, 1).map(({ incident }) => {
      const cause = `${words(incident.kind)}${incident.dataset.name === dataset.name ? '' : ` at ${incident.dataset.name}`}`;
      return `${dataset.name} is ${words(dataset.health.status)}: ${cause}. ${whomToTell(incident.owners.map(({ name }) => name))}`;
    }),
  );
  const objections = check.remarks.filter(({ verdict }) => verdict === 'FAIL');
  return paragraphs(
    section('What the policy found', table(breaches)),
    section('What went wrong on night 3', causes),
    section(
      `What the gate says of a pull request: ${describeVerdict(check.verdict)}`,
      objections.map(({ message, owners }) => `${message} ${whomToTell(owners)}`),
    ),
  );
}
