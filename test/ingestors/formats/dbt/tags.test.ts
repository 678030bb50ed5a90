import { expect, test } from '@jest/globals';
import { readEvent } from '../../../../ingestors/formats/openlineage/index.js';
import { read, target } from './target.js';

const POLICY_TAG = 'projects/p/locations/eu/taxonomies/3/policyTags/44';

test.each([
  [{ meta: { governance: { pii: true } } }, ['governance.pii', 'pii']],
  [{ meta: { governance: { pii: false } } }, []],
  [{ config: { meta: { a: { b: { level: ['high'] } } } } }, ['a.b.level:high']],
  [{ meta: { pii: { kind: 'email' } } }, ['pii.kind:email', 'pii']],
  [{ meta: { rules: [{ law: 'ccpa' }] } }, ['rules.law:ccpa']],
  [{ meta: { dimension: { type: 'string', hidden: true, tags: ['#pii'] } } }, ['pii']],
  [{ databricks_tags: { pii: '', level: 'high', old: 'false' } }, ['pii', 'level:high']],
  [{ config: { databricks_tags: { pii: null } } }, ['pii']],
  [{ policy_tags: [POLICY_TAG] }, [`policy_tag:${POLICY_TAG.toLowerCase()}`]],
  [{ config: { policy_tags: POLICY_TAG } }, [`policy_tag:${POLICY_TAG.toLowerCase()}`]],
])('a column with %j has the tags %j', async (settings, tags) => {
  const { job } = await read(
    target(({ manifest }) => {
      manifest.nodes['model.shop.dim_customers'].columns = { probe: { name: 'probe', ...settings } };
    }),
  );
  const stated = readEvent(job('dim_customers')).report.outputs[0].tags.value;
  expect(stated.filter(({ column }) => column === 'probe').map(({ name }) => name)).toEqual(tags);
});
