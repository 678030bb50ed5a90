// The differential test. Random SQL runs on real PostgreSQL and DuckDB with a marker in each source column, and the
// server's tags must be where the markers arrived. docs/reference/accuracy.md says how to run more of it.
import { appendFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { chunks, groupBy } from '../../src/base/collections.js';
import { apiAt } from '../support/api.js';
import { withSql } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { connectToPostgres, openDuckdb } from './markers/engines.js';
import { addWarehouse, emptyScore, falseShare } from './markers/score.js';
import { buildWarehouse } from './markers/warehouse.js';
import { startPostgres } from './postgres.js';

const STATEMENTS = Number(process.env.HEADWATER_MARKER_STATEMENTS ?? 1000);
const FIRST_SEED = Number(process.env.HEADWATER_MARKER_SEED ?? 1);
const LOG = process.env.HEADWATER_MARKER_LOG;
const STATEMENTS_PER_WAREHOUSE = 25;
const WAREHOUSES_AT_ONCE = 10;

const server = useServer();
let postgres;
beforeAll(async () => {
  postgres = await startPostgres('markers', 'shop');
});
afterAll(() => postgres?.stop());

const apiOf = ({ engine, seed }) => apiAt(server.url, `${engine}://warehouse-${seed}`);

/** As a scan and the runs would report it. A run lists the tables that its text names, and has no column lineage. */
async function report(warehouse) {
  const api = apiOf(warehouse);
  const schemas = Object.entries(warehouse.tables).map(([name, columns]) => [
    `shop.${name}`,
    Object.keys(columns)
      .map((column) => `${column}:text`)
      .join(' '),
  ]);
  const routines = Object.entries(warehouse.routines).map(([name, definition]) => ({
    name: `shop.util.${name}`,
    definition,
  }));
  await api.sendOne(api.snapshot(0, Object.fromEntries(schemas), { routines }));
  await api.sendBatch(
    warehouse.statements.map(({ sql, inputs, target }, index) =>
      withSql(api.done(target, index + 1, `${inputs.map((name) => `shop.${name}`).join(' ')} -> shop.${target}`), sql),
    ),
  );
}

async function tagSources(warehouses) {
  const sources = warehouses.flatMap((warehouse) =>
    Object.entries(warehouse.tables)
      .filter(([table]) => table.startsWith('raw.'))
      .flatMap(([table, columns]) =>
        Object.entries(columns).flatMap(([name, markers]) =>
          markers.map((marker) => ({
            marker,
            column: { namespace: apiOf(warehouse).namespace, dataset: `shop.${table}`, name },
          })),
        ),
      ),
  );
  for (const [marker, own] of groupBy(sources, (source) => source.marker)) {
    await apiAt(server.url).tag(
      own.map(({ column }) => ({ column })),
      marker,
    );
  }
}

async function tagsOf(warehouse) {
  const api = apiOf(warehouse);
  const { nodes } = await api.ask(
    `columns(filter: { namespace: ${api.ns} }, first: 300) { nodes { name dataset { name } tags { name } possibleTags { name } } }`,
  );
  const names = (tags) => tags.map(({ name }) => name);
  return (table, column) => {
    const found = nodes.find(({ name, dataset }) => name === column && dataset.name === `shop.${table}`);
    return { certain: names(found.tags), possible: names(found.possibleTags) };
  };
}

test.each([
  ['PostgreSQL', () => connectToPostgres(postgres.env)],
  ['DuckDB', openDuckdb],
])(
  'tags are where the markers arrive in %s',
  async (title, connect) => {
    const [engine, score, silent] = [await connect(), emptyScore(), []];
    const seeds = Array.from({ length: STATEMENTS / STATEMENTS_PER_WAREHOUSE / 2 }, (_, index) => FIRST_SEED + index);
    for (const some of chunks(seeds, WAREHOUSES_AT_ONCE)) {
      const warehouses = [];
      for (const seed of some) {
        warehouses.push(await buildWarehouse(engine, seed, STATEMENTS_PER_WAREHOUSE));
        await report(warehouses.at(-1));
      }
      await server.parsed();
      await tagSources(warehouses);
      for (const warehouse of warehouses) {
        const faults = addWarehouse(score, warehouse, await tagsOf(warehouse));
        silent.push(
          ...faults.filter(({ verdict }) => verdict === 'silent').map((fault) => ({ ...fault, seed: warehouse.seed })),
        );
        if (LOG) {
          appendFileSync(LOG, `${JSON.stringify({ ...warehouse, refused: warehouse.refused.length, faults })}\n`);
        }
      }
    }
    await engine.close();
    if (LOG) console.log(title, score);

    expect(silent.slice(0, 5)).toEqual([]);
    expect(score.reached).toBeGreaterThan(score.statements);
    expect(falseShare(score)).toBeLessThan(0.02);
    expect(score.possible / score.reached).toBeLessThanOrEqual(0.2);
    expect(score.needless / score.reached).toBeLessThan(0.05);
  },
  180_000 + 100 * STATEMENTS,
);
