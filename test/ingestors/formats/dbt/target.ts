// Copies of the shop's target folder, changed as a test needs.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from '@jest/globals';
import { readDbt } from '../../../../ingestors/formats/dbt/index.js';
import { packagePath } from '../../../../src/base/package-root.js';
import { sendEntries } from '../../../../src/cli/ingest/send.js';
import { dbtLookups } from '../../../../src/cli/ingest/server-catalog.js';
import { Client } from '../../../../src/client/client.js';
import { isRecord } from '../../../../src/model/files/entries.js';

export const WAREHOUSE = 'postgres://localhost:5432';
export const SAMPLE = packagePath('examples', 'shop', 'dbt-target');
export const PROJECT = packagePath('examples', 'shop', 'dbt');

const scratch = mkdtempSync(join(tmpdir(), 'headwater-dbt-'));
afterAll(() => rmSync(scratch, { recursive: true }));

export const newFolder = () => mkdtempSync(join(scratch, 'project-'));

/** `edit` changes the parsed artifacts in place, or deletes them. `files` are written in the project's folder. */
export function target(edit: (artifacts: any) => unknown = () => {}, files: Record<string, string | Buffer> = {}) {
  const project = newFolder();
  const folder = join(project, 'target');
  cpSync(SAMPLE, folder, { recursive: true });
  const names = ['manifest', 'catalog', 'run_results'];
  const pathOf = (name) => join(folder, `${name}.json`);
  const artifacts = Object.fromEntries(names.map((name) => [name, JSON.parse(readFileSync(pathOf(name), 'utf8'))]));
  edit(artifacts);
  for (const name of names) {
    if (artifacts[name]) writeFileSync(pathOf(name), JSON.stringify(artifacts[name]));
    else rmSync(pathOf(name));
  }
  for (const [name, content] of Object.entries(files)) writeFileSync(join(project, name), content);
  return folder;
}

const USUAL = { namespace: WAREHOUSE, environment: { OPENLINEAGE_NAMESPACE: 'shop-dbt' } };

/** What would be sent, parsed. */
export async function read(folder, options = {}) {
  const { schemas, definitions } = await readDbt(folder, { ...USUAL, ...options });
  const entries = [...schemas, ...definitions];
  const records = entries.filter(isRecord).map(({ json }) => JSON.parse(json.toString()));
  return {
    records,
    warnings: entries.flatMap((entry) => (isRecord(entry) ? [] : [entry.message])),
    jobs: records.flatMap(({ job }) => job?.name ?? []),
    job: (part) => records.find(({ job }) => job?.name.includes(part)),
  };
}

/** Sends a target folder to a server, without its warnings. Any problem that the server finds fails the test. */
export async function ingest(url, folder, options = {}) {
  const client = new Client({ url });
  const { schemas, definitions } = await readDbt(folder, { ...USUAL, ...dbtLookups(client), ...options });
  for (const entries of [schemas, definitions]) {
    expect(await sendEntries(client, entries.filter(isRecord), { force: true })).toMatchObject({
      errors: 0,
      warnings: 0,
    });
  }
}

/** As a manifest has them. */
export function macrosOf(...sources: string[]) {
  return Object.fromEntries(
    sources.map((macro_sql) => {
      const name = /macro (\w+)/.exec(macro_sql)?.[1];
      return [`macro.shop.${name}`, { name, package_name: 'shop', macro_sql }];
    }),
  );
}

/** The folder that a command leaves on a day of March 2026. */
export function targetOfDay(day: number, command: string, edit: (artifacts: any) => unknown = () => {}) {
  return target((artifacts) => {
    for (const [hour, name] of ['manifest', 'run_results', 'catalog'].entries()) {
      artifacts[name].metadata.generated_at = `2026-03-${day}T0${hour + 1}:00:00Z`;
    }
    artifacts.run_results.args.which = command;
    edit(artifacts);
  });
}
