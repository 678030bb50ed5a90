// A project from one night to the next: what counts as a write, and what becomes of a model that leaves.
import { expect, test } from '@jest/globals';
import { start } from '../../../cli/harness.js';
import { apiAt } from '../../../support/api.js';
import { useServer } from '../../../support/server.js';
import { ingest, targetOfDay } from './target.js';

const server = useServer();
const [MODEL, TABLE, JOB] = [
  'model.shop.mailing_list',
  'shop.marts.mailing_list',
  'shop.marts.shop.mailing_list.build.run',
];
const without = ({ manifest }) => delete manifest.nodes[MODEL];
const hashed = ({ manifest }) => {
  manifest.nodes[MODEL].compiled_code = manifest.nodes[MODEL].compiled_code.replace(/\w+_email as/g, "'none' as");
};

function shop(namespace: string, key?: string) {
  const api = apiAt(server.url, namespace, key);
  const column = (dataset, name) => ({ column: { namespace, dataset, name } });
  return {
    api,
    async night(day, edit?, command = 'build') {
      await ingest(server.url, targetOfDay(day, command, edit), {
        namespace,
        jobNamespace: namespace,
        jobNames: 'build',
      });
      await server.parsed();
    },
    table: (selection, name = TABLE) => api.read({ dataset: { namespace, name } }, selection),
    tags: async (dataset = TABLE, name = 'recipient') => ({
      certain: (await api.tags(column(dataset, name))).includes('pii'),
      possible: (await api.possibleTags(column(dataset, name))).includes('pii'),
    }),
    scan: (day, datasets) =>
      api.sendOne({
        source: 'scan',
        takenAt: `2026-03-${day}T12:00:00Z`,
        namespace,
        complete: { prefix: TABLE },
        datasets,
      }),
    async orphans() {
      const { nodes } = (await api.gql('{ diagnosis { orphans { nodes { namespace name } } } }')).diagnosis.orphans;
      return nodes.filter((node) => node.namespace === namespace).map(({ name }) => name);
    },
  };
}

test('only a build writes a table, clears its old rows or brings it back', async () => {
  const t = shop('writes');
  const written = async () => (await t.table('health { lastWrittenAt }')).health.lastWrittenAt;
  await t.night(10);
  const built = await written();
  expect(built).toMatch(/^2026-03-10T02:00/);
  // `dbt docs generate --no-compile` leaves the build's manifest and results beside a later catalog.
  await t.night(10, ({ catalog }) => Object.assign(catalog.metadata, { generated_at: '2026-03-11T00:00:00Z' }));
  await t.night(12, hashed, 'generate');
  // `dbt parse` and `dbt ls` write a manifest, and leave the results of the last build.
  await t.night(13, (artifacts) => {
    hashed(artifacts);
    artifacts.manifest.metadata.invocation_id = 'another';
  });
  expect([await written(), await t.tags()]).toEqual([built, { certain: false, possible: true }]);
  await t.night(14, hashed);
  expect([await written(), await t.tags()]).toEqual([
    expect.stringMatching(/^2026-03-14/),
    { certain: false, possible: false },
  ]);

  await t.scan(14, [{ name: `${TABLE}_other` }]);
  await t.night(15, ({ catalog }) => delete catalog.nodes[MODEL], 'generate');
  expect((await t.table('removedAt')).removedAt).not.toBeNull();
}, 60_000);

test.each([
  ['in order', [10, 11]],
  ['the later first', [11, 10]],
])(
  'a model that leaves ends its job, and its table keeps its tags until it is gone (%s)',
  async (order, days) => {
    const t = shop(order);
    const tagged = ({ manifest }) => manifest.nodes[MODEL].tags.push('own');
    for (const day of days) await t.night(day, day === 11 ? without : tagged);
    expect(await t.table('orphaned orphanedAt producers { name } tags { name }')).toEqual({
      orphaned: true,
      orphanedAt: expect.stringMatching(/^2026-03-11/),
      producers: [],
      tags: expect.arrayContaining([{ name: 'own' }, { name: 'pii' }]),
    });
    expect((await t.api.job(JOB, 'removedAt')).removedAt).toMatch(/^2026-03-11/);
    expect([await t.orphans(), await t.tags()]).toEqual([[TABLE], { certain: true, possible: false }]);
    const { stdout } = await start(['doctor', '--url', server.url]).finished();
    expect(stdout).toMatch(/Orphaned tables: 1\n.*\n.*shop\.marts\.mailing_list/);
    const drawn = await start(['lineage', TABLE, '--namespace', order, '--url', server.url]).finished();
    expect(drawn.stdout).toMatch(/mailing_list.*\[orphaned]/);
    await t.scan(12, [{ name: `${TABLE}_other` }]);
    expect([await t.orphans(), await t.table('orphaned')]).toEqual([[], { orphaned: false }]);
  },
  60_000,
);

test('no table is orphaned by a selection, another environment, a new name for its model, or once that is back', async () => {
  const t = shop('kept');
  await t.night(10);
  await t.night(11, ({ manifest, run_results }) => {
    run_results.results = [];
    delete manifest.nodes[MODEL].compiled_code;
  });
  await t.night(12, ({ manifest }) => {
    delete manifest.nodes[MODEL];
    for (const node of Object.values<any>(manifest.nodes)) node.schema = `dev_${node.schema}`;
  });
  expect([await t.orphans(), await t.api.job(JOB, 'removedAt')]).toEqual([[], { removedAt: null }]);
  await t.night(13, ({ manifest }) => {
    manifest.nodes[`${MODEL}_2`] = { ...manifest.nodes[MODEL], unique_id: `${MODEL}_2`, name: 'mailing_list_2' };
    delete manifest.nodes[MODEL];
  });
  expect([await t.orphans(), await t.table('producers { name }')]).toEqual([
    [],
    { producers: [{ name: JOB.replace('list', 'list_2') }] },
  ]);
  await t.night(14, without);
  expect(await t.orphans()).toEqual([TABLE]);
  await t.night(15, undefined, 'generate');
  expect([await t.orphans(), await t.api.job(JOB, 'removedAt')]).toEqual([[], { removedAt: null }]);
}, 60_000);

test("an orphaned view goes on showing its sources' rows, and a producer's key finds it", async () => {
  const VIEW = 'shop.staging.stg_customers';
  const create = async (role, key?) =>
    (
      await apiAt(server.url, '', key).gql(
        `mutation { keyCreate(name: "${role.toLowerCase()}", roles: [${role}]) { secret } }`,
      )
    ).keyCreate.secret;
  const admin = await create('ADMIN');
  const environment = { HEADWATER_API_KEY: await create('PRODUCER', admin) };
  const leaves = ({ manifest }) => delete manifest.nodes['model.shop.stg_customers'];
  for (const folder of [targetOfDay(10, 'build'), targetOfDay(11, 'build', leaves)]) {
    const command = ['ingest', 'dbt', folder, '--namespace', 'keyed', '--job-namespace', 'keyed', '--url', server.url];
    expect((await start(command, environment).finished()).code).toBe(0);
  }
  const t = shop('keyed', admin);
  expect([await t.orphans(), await t.tags(VIEW, 'email_address')]).toEqual([
    [VIEW],
    { certain: true, possible: false },
  ]);
}, 60_000);
