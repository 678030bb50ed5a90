// The shop is ingested for several targets. Each has its own schemas, and all read the same sources.
import { beforeEach, expect, test } from '@jest/globals';
import { commandsFor } from '../../../cli/harness.js';
import { governed } from '../../../support/governance.js';
import { startServer, stopServers } from '../../../support/server.js';
import { ingest, targetOfDay, WAREHOUSE } from './target.js';

let server;
let t;
beforeEach(async () => {
  await stopServers();
  server = await startServer();
  t = governed(server.url, undefined, WAREHOUSE);
});

/** A build for a target. Unless `prefix` is empty, its schemas begin with that, and its sources have the tag `mine` alone. */
function build(day, target, prefix = `${target}_`) {
  return targetOfDay(day, 'build', ({ manifest, run_results }) => {
    run_results.args.target = target;
    if (!prefix) return;
    const built = Object.values(manifest.nodes).filter(({ resource_type }) => resource_type !== 'test');
    for (const schema of new Set(built.map((node) => node.schema))) {
      for (const node of Object.values(manifest.nodes)) {
        node.compiled_code &&= node.compiled_code.replaceAll(`"${schema}".`, `"${prefix}${schema}".`);
        if (node.schema === schema) node.schema = prefix + schema;
      }
    }
    for (const source of Object.values(manifest.sources)) {
      Object.assign(source, { tags: ['mine'], columns: {}, description: 'Mine.' });
    }
    manifest.exposures = {};
  });
}

async function load(folder, options = {}) {
  await ingest(server.url, folder, { jobNames: 'logs', ...options });
  await t.parsed();
}

const names = async (list, environment) =>
  (await t.ask(`${list}(filter: { environment: "${environment}" }, first: 500) { nodes { name } }`)).nodes.map(
    ({ name }) => name,
  );

async function production() {
  const filter = '(filter: { environment: "production" }, first: 500)';
  const labels = 'name description tags { name } owners { name }';
  return t.gql(`{
    datasets${filter} { nodes { ${labels} facets orphaned producers { name } columns { nodes { ${labels} type } } } }
    jobs${filter} { nodes { name facets inputs { name } outputs { name } } } }`);
}

test("a developer's run changes nothing of production, and its tables inherit production's tags", async () => {
  await load(build(10, 'prod', ''));
  const before = await production();
  await load(build(11, 'dev'));
  await load(build(12, 'ci'), { jobNamespace: 'a-namespace-of-its-own' });
  expect(await production()).toEqual(before);
  const tagged = async (environment) =>
    (
      await t.ask(`columns(filter: { environment: "${environment}", tag: "pii" }) { nodes { name dataset { name } } }`)
    ).nodes.map(({ name, dataset }) => `${dataset.name}.${name}`);
  const [own, theirs] = [await tagged('Dev'), await tagged('prod')];
  expect(own.length).toBeGreaterThan(3);
  expect(theirs).toEqual(expect.arrayContaining(own.map((name) => name.replace('.dev_', '.'))));
  expect(await names('jobs', 'dev')).toContain('dbt-run-shop@dev');
  await t.mutate('graphRebuild');
  expect(await production()).toEqual(before);
});

test('lineage, impact and search can leave another environment out', async () => {
  await load(build(10, 'prod', ''));
  const { output } = commandsFor(() => server.url);
  const commands = ['lineage raw.customers', 'impact raw.customers', 'search customers'];
  const before = await Promise.all(commands.slice(0, 2).map((command) => output(command)));
  await load(build(11, 'dev'));
  const showing = async (flag) => Promise.all(commands.map((command) => output(command + flag)));
  const [all, only] = [await showing(''), await showing(' --environment production')];
  expect(only.slice(0, 2)).toEqual(before);
  expect([all, only].map((texts) => texts.map((text) => text.includes('dev_')))).toEqual([
    [true, true, true],
    [false, false, false],
  ]);
});

test('the first target is production until `prod` comes, even if that was compiled earlier', async () => {
  await load(build(11, 'dev'));
  expect(await names('datasets', 'dev')).toEqual([]);
  await load(build(12, 'ci'));
  expect(await names('datasets', 'ci')).not.toEqual([]);
  await load(build(10, 'prod', ''));
  expect((await names('datasets', 'production')).filter((name) => /\.(?:dev|ci)_/.test(name))).toEqual([]);
  expect(await names('datasets', 'dev')).not.toEqual([]);
  expect((await t.ask('datasets(filter: { tag: "mine", prefix: "shop.raw" }) { totalCount }')).totalCount).toBe(0);
});

test('a run that names no target is production, and a named one with its schemas is the same', async () => {
  await load(build(10, undefined, ''));
  await load(build(11, 'dev'));
  await load(build(12, 'live', ''));
  expect([(await names('jobs', 'dev')).length > 0, await names('jobs', 'live')]).toEqual([true, []]);
});

test('the policy, or the sender, can say which target is production', async () => {
  await load(build(10, 'dev'));
  await load(build(11, 'live', ''));
  expect(await names('datasets', 'live')).not.toEqual([]);
  await t.apply({ productionTargets: { shop: 'live' } });
  await load(build(12, 'live', ''));
  expect([await names('datasets', 'live'), (await names('datasets', 'dev')).length > 0]).toEqual([[], true]);
  await load(build(13, 'eu'), { runEnvironment: 'production' });
  expect(await names('datasets', 'eu')).toEqual([]);
});

test("a target that builds in production's tables is left out, with a warning", async () => {
  await load(build(10, 'prod', ''));
  const before = await production();
  const { run } = commandsFor(() => server.url);
  const { code, stderr } = await run([
    'ingest',
    'dbt',
    build(11, 'dev', ''),
    '--namespace',
    WAREHOUSE,
    '--job-namespace',
    'shop-dbt',
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('left out what the target dev writes to')]);
  await t.parsed();
  expect(await production()).toEqual(before);
});
