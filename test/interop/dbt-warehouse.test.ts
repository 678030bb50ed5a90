// The warehouse in `warehouse/` is built twice by real dbt on a real PostgreSQL, and then scanned and ingested.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client as Postgres } from 'pg';
import { findSettings } from '../../ingestors/formats/dbt/profile.js';
import { Project } from '../../ingestors/formats/dbt/project.js';
import { readTarget } from '../../ingestors/formats/dbt/read-target.js';
import { rendered } from '../../ingestors/formats/dbt/sql.js';
import { Renderer } from '../../ingestors/formats/dbt/templates/renderer.js';
import { packagePath } from '../../src/base/package-root.js';
import { ingest } from '../ingestors/formats/dbt/target.js';
import { apiAt } from '../support/api.js';
import { compareWithMarkers } from './marker-search.js';
import { startPostgres } from './postgres.js';
import { useProducers } from './producer.js';
import { scan, server } from './scanning.js';

const producers = useProducers();
let postgres;
let database;

beforeAll(async () => {
  postgres = await startPostgres('analytics', 'clinic');
  const { home } = producers;
  cpSync(packagePath('test', 'interop', 'warehouse'), home, { recursive: true });
  postgres.runFile(join(home, 'setup', 'raw.sql'));
  for (const night of ['first', 'second']) {
    postgres.runFile(join(home, 'setup', `${night}.sql`));
    await producers.run('dbt', ['build'], postgres.env);
  }
  cpSync(join(home, 'target'), join(home, 'built'), { recursive: true });
  await producers.run('dbt', ['docs', 'generate'], postgres.env);
  const { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password } = postgres.env;
  database = new Postgres({ host, port, user, password, database: 'clinic' });
  await database.connect();
}, 200_000);

afterAll(async () => {
  await database?.end();
  await postgres?.stop();
});

test.each([
  ['the folder of `dbt docs generate`', 'target', []],
  ['the folder of `dbt build`, which has no catalog', 'built', ['clinic.audit.archive.notes mark_notes']],
])(
  'with %s, the tags are where the markers are',
  async (_, folder, onlyPossible) => {
    const { PGHOST, PGPORT, PGUSER, PGPASSWORD } = postgres.env;
    const namespace = `postgres://${folder}:5432`;
    const api = apiAt(server.url, namespace);
    await scan(api, `postgres://${PGUSER}:${PGPASSWORD}@${PGHOST}:${PGPORT}/clinic`);
    await ingest(server.url, join(producers.home, folder), {
      namespace,
      jobNamespace: folder,
      environment: postgres.env,
    });
    await server.parsed();
    expect(await compareWithMarkers(database, api, namespace)).toEqual({
      reached: 53,
      silent: [],
      onlyPossible,
      false: [],
      falselyPossible: [],
    });
  },
  120_000,
);

test("each of dbt's own macros can be read, and each model renders as dbt compiled it", async () => {
  const project = new Project(await readTarget(join(producers.home, 'target')));
  const renderer = new Renderer(project, await findSettings(project, {}, postgres.env));
  const macros = Object.values(project.target.manifest.macros).filter(
    ({ name }) => !name.startsWith('materialization_'),
  );
  expect(macros.length).toBeGreaterThan(400);
  expect(macros.filter((macro) => renderer.shared.macros.definition(macro)?.name !== macro.name)).toEqual([]);
  const nodes = [...project.built, ...project.testsStoringFailures].filter((node) => node.extra_ctes.length === 0);
  expect(nodes.map((node) => rendered(renderer, node)?.trim())).toEqual(
    nodes.map((node) => node.compiled_code?.trim()),
  );
});
