// What a target folder says of health.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { apiAt } from '../../../support/api.js';
import { useServer } from '../../../support/server.js';
import { ingest, read, target } from './target.js';

const server = useServer();
const [MODEL, SOURCE] = ['model.shop.dim_customers', 'source.shop.raw.customers'];
const [TABLE, RAW] = ['shop.marts.dim_customers', 'shop.raw.customers'];
const isUnique = (id) => id.includes('.unique_dim_customers');

function shop(namespace) {
  const t = apiAt(server.url, namespace);
  return {
    health: async (name) => (await t.read({ dataset: { namespace, name } }, 'health { status }')).health.status,
    async night(day, edit: (artifacts: any) => unknown = () => {}, freshness?, options = {}) {
      const generated_at = `2026-03-${day}T02:00:00Z`;
      const folder = target((artifacts) => {
        artifacts.manifest.metadata.generated_at = `2026-03-${day}T01:00:00Z`;
        artifacts.run_results.metadata.generated_at = generated_at;
        edit(artifacts);
      });
      const metadata = { dbt_schema_version: 'https://schemas.getdbt.com/dbt/sources/v3.json', generated_at };
      const results = [{ unique_id: SOURCE, status: freshness }];
      if (freshness) writeFileSync(join(folder, 'sources.json'), JSON.stringify({ metadata, results }));
      await ingest(server.url, folder, { namespace, jobNamespace: `${namespace}-jobs`, ...options });
    },
  };
}

const ending =
  (isMeant, status) =>
  ({ run_results }) => {
    for (const result of run_results.results) if (isMeant(result.unique_id)) result.status = status;
  };

test.each(['build', 'logs'])(
  'a failed test stands while it is not selected, and goes when it is deleted (%s)',
  async (jobNames) => {
    const t = shop(`deleted-${jobNames}`);
    await t.night(10, ending(isUnique, 'fail'), undefined, { jobNames });
    await t.night(11, ending(isUnique, 'skipped'));
    expect(await t.health(TABLE)).toBe('FAILING');
    await t.night(12, ({ manifest }) => delete manifest.nodes[Object.keys(manifest.nodes).find(isUnique)]);
    expect(await t.health(TABLE)).toBe('HEALTHY');
  },
);

test.each(['build', 'logs'])('results go with a deleted model or source, and only with that (%s)', async (jobNames) => {
  const t = shop(`gone-${jobNames}`);
  const night = (day, edit, freshness?) =>
    t.night(
      day,
      (artifacts) => {
        artifacts.manifest.sources[SOURCE].freshness = { error_after: { count: 1 } };
        ending(isUnique, day === 10 ? 'fail' : 'skipped')(artifacts);
        edit(artifacts.manifest);
      },
      freshness,
      { jobNames },
    );
  const withoutModel = ({ nodes }) => {
    for (const id of Object.keys(nodes)) if (id.includes('dim_customers')) delete nodes[id];
  };
  await night(10, () => {}, 'error');
  await night(11, () => {});
  expect([await t.health(TABLE), await t.health(RAW)]).toEqual(['FAILING', 'FAILING']);
  await night(12, withoutModel);
  expect([await t.health(TABLE), await t.health(RAW)]).toEqual(['HEALTHY', 'FAILING']);
  await night(13, (manifest) => {
    withoutModel(manifest);
    delete manifest.sources[SOURCE];
  });
  expect([await t.health(TABLE), await t.health(RAW)]).not.toContain('FAILING');
});

test('freshness counts until it passes, or is no longer checked', async () => {
  const t = shop('freshness');
  const checked = ({ manifest }) =>
    Object.assign(manifest.sources[SOURCE], { freshness: { error_after: { count: 1 } } });
  const states = [];
  for (const [index, status] of ['error', undefined, 'warn', 'runtime error', 'pass', 'error'].entries()) {
    await t.night(10 + index, checked, status);
    states.push(await t.health(RAW));
  }
  expect(states).toEqual(['FAILING', 'FAILING', 'HEALTHY', 'FAILING', 'HEALTHY', 'FAILING']);
  expect(await t.health(TABLE)).toBe('AT_RISK');
  await t.night(20);
  expect(await t.health(TABLE)).toBe('HEALTHY');
});

test('a model that failed to build is failing until it builds', async () => {
  const t = shop('build');
  await t.night(
    10,
    ending((id) => id === MODEL, 'error'),
  );
  await t.night(11, (artifacts) => delete artifacts.run_results);
  expect(await t.health(TABLE)).toBe('FAILING');
  await t.night(12);
  expect(await t.health(TABLE)).toBe('HEALTHY');
});

test.each([
  [{ materialized: 'table' }, false, 'success', true],
  [{ materialized: 'table' }, false, 'error', false],
  [{ materialized: 'incremental', incremental_strategy: 'insert_overwrite' }, false, 'success', false],
  [{ materialized: 'incremental' }, true, 'success', true],
  [{ materialized: 'incremental', full_refresh: false }, true, 'success', false],
  [{ materialized: 'snapshot' }, true, 'success', false],
])('%j, with --full-refresh %s and the status %s, overwrites: %s', async (config: any, flag, status, overwrites) => {
  const { job } = await read(
    target((artifacts) => {
      Object.assign(artifacts.manifest.nodes[MODEL].config, config);
      artifacts.run_results.args.full_refresh = flag;
      ending((id) => id === MODEL, status)(artifacts);
    }),
  );
  const { dbt_model, lifecycleStateChange } = job('dim_customers').outputs[0].facets;
  expect([dbt_model.config.materialized, dbt_model.config.incremental?.strategy]).toEqual([
    config.materialized,
    config.incremental_strategy,
  ]);
  expect(lifecycleStateChange?.lifecycleStateChange).toBe(overwrites ? 'OVERWRITE' : undefined);
});
