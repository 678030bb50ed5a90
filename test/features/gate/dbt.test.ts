// The shop's dbt project as a pull request. `interop/gate` compares the gate with real builds.
import { beforeAll, expect, test } from '@jest/globals';
import { readChange } from '../../../src/cli/gate/change/index.js';
import { runCheck } from '../../../src/cli/gate/check.js';
import { Client } from '../../../src/client/client.js';
import { ingest, read, targetOfDay } from '../../ingestors/formats/dbt/target.js';
import { apiAt } from '../../support/api.js';
import { useServer } from '../../support/server.js';

const server = useServer();
const LISTED = { namespace: 'postgres://listed:5432', jobNamespace: 'listed' };
const BY_EVENTS = { namespace: 'postgres://by-events:5432', jobNamespace: 'by-events' };
const BROKEN = /^models\/staging\/stg_customers.sql: shop.marts.dim_customers.phone would break/;

const nodesOf = ({ manifest }) => Object.values(manifest.nodes);
const model = ({ manifest }, name) => manifest.nodes[`model.shop.${name}`];

function withoutPhone(artifacts) {
  const node = model(artifacts, 'stg_customers');
  for (const key of ['raw_code', 'compiled_code']) node[key] = node[key].replace('    phone,\n', '');
}

/** No rule that can be rendered gives these schemas. */
function inOtherSchemas(artifacts) {
  for (const node of nodesOf(artifacts)) {
    node.schema = `pr_7_${node.schema}`;
    for (const key of ['relation_name', 'compiled_code']) {
      node[key] &&= node[key].replace(/"(marts|staging|snapshots)"\./g, '"pr_7_$1".');
    }
  }
}

const forDev = (artifacts) => (artifacts.run_results.args.target = 'dev');

async function check(names, ...edits) {
  const folder = targetOfDay(12, 'compile', (artifacts) => edits.forEach((edit) => edit(artifacts)));
  const client = new Client({ url: server.url });
  const change = await readChange(client, [folder], { ...names, projectDir: '.' });
  const { verdict, remarks, fingerprints } = await runCheck(client, change, { dryRun: true });
  const worst = remarks.filter((remark) => remark.verdict !== 'PASS').map(({ message, file }) => `${file}: ${message}`);
  return { verdict, worst, fingerprints };
}

beforeAll(async () => {
  const production = targetOfDay(10, 'build', ({ run_results }) => (run_results.args.target = 'prod'));
  await ingest(server.url, production, LISTED);
  const { records } = await read(production, BY_EVENTS);
  const t = apiAt(server.url);
  await t.send(...records.filter(({ job }) => !job?.facets.headwater_jobs).filter(({ complete }) => !complete));
  await server.parsed();
});

test.each([
  ['`ingest dbt`', LISTED],
  ['events alone', BY_EVENTS],
])('with production from %s, the project passes as it is, and fails without a column', async (_, names) => {
  expect(await check(names)).toMatchObject({ verdict: 'PASS' });
  expect(await check(names, withoutPhone)).toMatchObject({ verdict: 'FAIL', worst: [expect.stringMatching(BROKEN)] });
});

test('an approval would certify the unchanged models too', async () => {
  const [{ fingerprints }, whole] = [await check(LISTED), await check(BY_EVENTS)];
  expect([fingerprints.length > 5, fingerprints]).toEqual([true, whole.fingerprints]);
});

test("another target's tables are taken for production's, however they were named", async () => {
  expect(await check(LISTED, forDev, inOtherSchemas)).toMatchObject({ verdict: 'PASS' });
  expect((await check(LISTED, forDev, inOtherSchemas, withoutPhone)).worst).toEqual([expect.stringMatching(BROKEN)]);
});

test('a model with a hook that writes its own table is still a reader', async () => {
  const hooked = (artifacts) =>
    (model(artifacts, 'dim_customers').config['post-hook'] = [
      { sql: 'update {{ this }} set country = upper(country)' },
    ]);
  const names = { namespace: 'postgres://hooked:5432', jobNamespace: 'hooked' };
  await ingest(server.url, targetOfDay(10, 'build', hooked), names);
  expect((await check(names, hooked, withoutPhone)).worst).toEqual([expect.stringMatching(BROKEN)]);
});

test('a warehouse that the server does not know is unknown, and the remark says what to do', async () => {
  const { verdict, worst } = await check({ ...LISTED, namespace: 'postgres://misspelt:5432' });
  expect([verdict, worst]).toEqual(['UNKNOWN', expect.arrayContaining([expect.stringContaining('--namespace')])]);
});
