import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readDbt } from '../../../../ingestors/formats/dbt/index.js';
import { CONNECTIONS } from './connections.js';
import { newFolder, PROJECT, SAMPLE, target } from './target.js';

const profile = (output) => JSON.stringify({ shop: { target: 'prod', outputs: { prod: output } } });
const postgres = (settings) => profile({ type: 'postgres', host: 'db', port: 5432, ...settings });

async function namespaceWith(profiles, { adapter = 'postgres', args = {}, environment = {}, ...options }: any = {}) {
  const edit = ({ manifest, run_results }) => {
    manifest.metadata.adapter_type = adapter;
    Object.assign(run_results.args, args);
  };
  const folder = target(edit, { 'dbt_project.yml': 'name: shop\nprofile: shop\n', 'profiles.yml': profiles });
  return (await readDbt(folder, { environment, ...options })).namespace;
}

test.each(CONNECTIONS)('%j is %s', async (output, namespace) => {
  expect(await namespaceWith(profile(output), { adapter: output.type })).toBe(namespace);
});

test("the shop's profile takes its port from the environment, else from its default", async () => {
  const namespace = async (environment) => (await readDbt(SAMPLE, { projectDir: PROJECT, environment })).namespace;
  expect(await namespace({})).toBe('postgres://localhost:5432');
  expect(await namespace({ PGPORT: '6000' })).toBe('postgres://localhost:6000');
});

test.each([
  ['{{env_var("HOST")}}', 'Db'],
  ["{{- env_var('HOST') | lower | as_text -}}.{{ env_var('ZONE', default='eu') }}.internal", 'db.eu.internal'],
  ["db{{ env_var('N', 2) | int }}{{ env_var('SUFFIX', '') }}", 'db2'],
])('the host %s is %s, and the password is not asked for', async (host, expected) => {
  const profiles = postgres({ host, password: "{{ env_var('UNSET') }}" });
  expect(await namespaceWith(profiles, { environment: { HOST: 'Db' } })).toBe(`postgres://${expected}:5432`);
});

const SEVERAL = `
shop:
  target: "{{ env_var('STAGE', 'dev') }}"
  outputs:
    dev: &usual { type: postgres, host: dev, port: 1 }
    ci: { <<: *usual, host: ci }
    prod: { <<: *usual, host: old, host: prod }
other:
  outputs:
    default: { <<: *usual, host: other }
`;

test.each([
  [{}, 'dev'],
  [{ environment: { STAGE: 'ci' } }, 'ci'],
  [{ environment: { DBT_TARGET: 'ci' } }, 'ci'],
  [{ environment: { DBT_TARGET: 'ci' }, args: { target: 'prod' } }, 'prod'],
  [{ args: { target: 'prod' }, target: 'ci' }, 'ci'],
  [{ args: { profile: 'other' } }, 'other'],
  [{ profile: 'other' }, 'other'],
])('with %j, the target is %s', async (options, host) => {
  expect(await namespaceWith(SEVERAL, options)).toBe(`postgres://${host}:1`);
});

test('profiles.yml is where the flag, the run or the environment says, in that order', async () => {
  const [flag, run, variable] = ['flag', 'run', 'variable'].map((host) => {
    const folder = newFolder();
    writeFileSync(join(folder, 'profiles.yml'), postgres({ host }));
    return folder;
  });
  const [environment, args] = [{ DBT_PROFILES_DIR: variable }, { profiles_dir: run }];
  expect(await namespaceWith(postgres({}), { environment })).toBe('postgres://variable:5432');
  expect(await namespaceWith(postgres({}), { environment, args })).toBe('postgres://run:5432');
  expect(await namespaceWith(postgres({}), { environment, args, profilesDir: flag })).toBe('postgres://flag:5432');
});

test('a project whose hook is not indented, which dbt allows, still names its profile', async () => {
  const project = 'name: shop\non-run-end:\n  - "grant usage\nto reader"\nprofile: shop\n';
  const folder = target(undefined, { 'dbt_project.yml': project, 'profiles.yml': postgres({}) });
  expect((await readDbt(folder, { environment: {} })).namespace).toBe('postgres://db:5432');
});

test('a profile in UTF-16, or with other line ends, reads the same', async () => {
  expect(await namespaceWith(SEVERAL.replaceAll('\n', '\r'))).toBe('postgres://dev:1');
  const saved = Buffer.from(`\ufeff${SEVERAL.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await namespaceWith(saved)).toBe('postgres://dev:1');
});

test("a token in DuckDB's path is not part of the namespace", async () => {
  const profiles = profile({ type: 'duckdb', path: 'md:shop?motherduck_token=hunter2' });
  expect(await namespaceWith(profiles, { adapter: 'duckdb' })).toBe('duckdb://md:shop?motherduck_token=[redacted]');
});

test.each([
  [postgres({ host: "{{ env_var('HOST') }}" }), {}, /prod\.host in .* needs the environment variable HOST/],
  [postgres({ host: "{{ 'hunter2' if x else 'b' }}" }), {}, /prod\.host in .* uses Jinja other than env_var/],
  [postgres({ host: "{{ 'hunter2' | reverse }}" }), {}, /uses Jinja other than env_var/],
  [postgres({ port: null }), {}, /prod\.port in .* has no value/],
  [postgres({}), { target: 'qa' }, /has no target qa\. It has prod\./],
  [postgres({}), { profile: 'store' }, /has no profile store\. It has shop\./],
  [postgres({}), { adapter: 'snowflake' }, /is for postgres, and the manifest for snowflake/],
  [profile({ type: 'oracle' }), { adapter: 'oracle' }, /no namespace for the adapter oracle/],
  ['shop:\n  password: hunter2: x\n', {}, /is not valid YAML at line 2/],
  ['shop:\n  password: *hunter2\n', {}, /is not valid YAML/],
  ['', { profilesDir: SAMPLE }, /There is no profiles\.yml in .*dbt-target\. --profiles-dir/],
  ['', { projectDir: SAMPLE }, /There is no dbt_project\.yml in .*dbt-target\. --project-dir/],
])('%s with %j is refused with its cause, no password, and the way out', async (profiles, options, cause) => {
  const message = await namespaceWith(profiles, options).catch((error) => error.message);
  expect(message).toMatch(cause);
  expect(message).toContain('--namespace');
  expect(message).not.toContain('hunter2');
  expect(await namespaceWith(profiles, { ...options, namespace: 'mine' })).toBe('mine');
});
