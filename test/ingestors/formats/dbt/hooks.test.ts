// The jobs for what a model's compiled SQL does not show.
import { describe, expect, test } from '@jest/globals';
import { compactSql } from '../../../../ingestors/formats/dbt/sql-text.js';
import { macrosOf, read, target } from './target.js';

const MODEL = 'model.shop.vip_customers';
const [THIS, SPELLED] = ['shop.marts.vip_customers', '"shop"."marts"."vip_customers"'];
const OTHERS = ['shop.audit.copy_20260101', 'shop.audit.log'];

/** The model's jobs other than its own, each as what it reads, what it writes and its SQL. */
async function furtherJobs(change: (node: any) => unknown) {
  const folder = target(({ manifest }) => {
    manifest.macros = macrosOf('{% macro newer() %}{% if is_incremental() %}where a > 1{% endif %}{% endmacro %}');
    change(manifest.nodes[MODEL]);
  });
  const { records, warnings } = await read(folder, { known: async (kind) => (kind === 'datasets' ? OTHERS : []) });
  const names = (datasets) => datasets.map(({ name }) => name);
  const jobs = records
    .filter(({ job }) => /vip_customers\.(?:hooks|branch)/.test(job?.name))
    .map(({ job, inputs, outputs }) => [
      names(inputs),
      names(outputs),
      job.facets.sql.query && compactSql(job.facets.sql.query),
    ]);
  return { jobs, warnings };
}

describe('a hook', () => {
  const hooked = (sql) => furtherJobs(({ config }) => Object.assign(config, { 'post-hook': [{ sql }] }));

  test.each([
    "grant select on {{ this }} to {{ env_var('UNSET') }}; analyze {{ this }}",
    'create index if not exists {{ unknown() }} on {{ this }} ({{ unknown() }})',
    'alter table {{ this }} owner to {{ unknown() }}',
    'delete from {{ this }} where {{ unknown() }}',
    "insert into audit.log values ('{{ invocation_id }}', {{ results | length }})",
    '{% for row in run_query("select \'grant select on \' || tablename from pg_tables") %}{{ row[0] }};{% endfor %}',
  ])('that moves no values has no job and no warning: %s', async (sql) => {
    expect(await hooked(sql)).toEqual({ jobs: [], warnings: [] });
  });

  test.each([
    [
      'insert into audit.log select a from {{ this }} limit {{ unknown() }}',
      [[[THIS], ['shop.audit.log'], `insert into audit.log select a from ${SPELLED} limit 0;`]],
    ],
    [
      "insert into audit.log values ('{{ run_query('select a from ' ~ this)[0][0] }}')",
      [[[THIS], ['shop.audit.log'], `insert into audit.log values ('' || (select a from ${SPELLED} ) || '');`]],
    ],
    [
      "create table audit.copy_{{ run_started_at.strftime('%Y%m%d') }} as table {{ this }}",
      [[[THIS], [OTHERS[0]], `create table "shop"."audit"."copy_20260101" as table ${SPELLED};`]],
    ],
    [
      'insert into audit.log select a from {{ unknown() }}',
      [[[THIS], ['shop.audit.log'], 'insert into audit.log select a from {{ unrendered }};']],
    ],
    [
      '{% for r in results if r.node.name == this.name %}insert into audit.log table {{ r.node.relation_name }}{% endfor %}',
      [[[THIS], ['shop.audit.log'], `insert into audit.log table ${SPELLED};`]],
    ],
    [
      'insert into audit.log select a from audit."x_{{ invocation_id }}"',
      [[[THIS], ['shop.audit.log'], 'insert into audit.log select a from audit. {{ unrendered }};']],
    ],
    ['insert into audit.copy_{{ unknown() }} select a from {{ this }}', [[[THIS], [OTHERS[0]], undefined]]],
    [
      "{% if env_var('UNSET', '') %}insert into audit.log select a from {{ this }}{% endif %}",
      [[[THIS], ['shop.audit.log'], undefined]],
    ],
  ])('%s', async (sql, jobs) => {
    expect((await hooked(sql)).jobs).toEqual(jobs);
  });

  test('of which nothing can be rendered may write its own table, and any that the project does not have', async () => {
    expect(await hooked('{{ unknown() }}')).toEqual({
      jobs: [[[THIS], [THIS, ...OTHERS], undefined]],
      warnings: [expect.stringContaining('could not be rendered, so tags are possible on 3 tables')],
    });
  });
});

describe('the branch of is_incremental() that was not compiled', () => {
  const [FROM, DIM] = ["from {{ ref('dim_customers') }}", '"shop"."marts"."dim_customers"'];
  const branch = async (raw_code, compiled_code) => {
    const { jobs } = await furtherJobs((node) => {
      Object.assign(node, { raw_code, compiled_code }).config.materialized = 'incremental';
    });
    return jobs.map(([, , sql]) => sql);
  };

  test.each([
    ['only filters', `select a ${FROM} {{ newer() }}`, `select a from ${DIM}`, []],
    ['only filters, beside what is unknown', `select {{ unknown() }} ${FROM} {{ newer() }}`, 'select other', []],
    [
      'gets what is unknown from the compiled SQL',
      `select {{ unknown() }}, {{ 'a' if is_incremental() else 'b' }} as c ${FROM}`,
      `select x, y, a as c from ${DIM}`,
      [`select x, y, b as c from ${DIM}`],
    ],
    [
      'leaves one column in doubt',
      `select x, {{ unknown() if is_incremental() else 'b' }} as c ${FROM} {{ newer() }}`,
      `select x, b as c from ${DIM}`,
      [`select x, unrendered_jinja as c from ${DIM} where a > 1`],
    ],
    [
      'is blind where its columns cannot be told',
      `select {{ unknown() if is_incremental() else 'b' }} ${FROM} {{ newer() }}`,
      `select b from ${DIM}`,
      [undefined],
    ],
  ])('%s', async (_, raw, compiled, expected) => {
    expect(await branch(raw, compiled)).toEqual(expected);
  });
});
