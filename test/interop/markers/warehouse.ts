// Builds one random warehouse in a real engine. Each source column holds a marker of its own, such as `zq3x`, and the
// engine alone says where those arrive.
import { random } from '../../properties/random.js';
import { NAMES } from './queries.js';
import { routinesOf, statementOf } from './statements.js';

const SCHEMAS = ['raw', 'mart', 'util'];
const IDS = Array.from({ length: 12 }, (_, index) => index + 1);
/** A table with more is judged and then left alone, since joins and concatenations would grow without end. */
const MOST_ROWS = 30;
const MOST_CHARACTERS = 6000;

async function createSources(engine, draw) {
  let markers = 0;
  const sources = ['customers', 'orders', 'tickets'].map((name) => {
    const columns = draw.some(NAMES, 3, 5);
    return { name: `raw.${name}`, columns, markers: columns.map(() => `zq${markers++}x`) };
  });
  for (const { name, columns, markers: own } of sources) {
    const rows = IDS.map((id) => `(${id}, ${own.map((marker) => `'${marker}${id}'`).join(', ')})`);
    await engine.run(`CREATE TABLE ${name} (id int, ${columns.map((column) => `${column} text`).join(', ')});
      INSERT INTO ${name} VALUES ${rows.join(', ')}`);
  }
  return sources;
}

function markersIn(rows, index) {
  return [
    ...new Set(
      rows.flatMap(
        (row) =>
          String(row[index])
            .toLowerCase()
            .match(/zq\d+x/g) ?? [],
      ),
    ),
  ];
}

/** `tables` has each table's columns with the markers found in them. A statement that the engine refuses is left out. */
export async function buildWarehouse(engine, seed, size) {
  const draw = random(`${engine.name} ${seed}`);
  for (const schema of SCHEMAS) await engine.run(`DROP SCHEMA IF EXISTS ${schema} CASCADE; CREATE SCHEMA ${schema}`);
  const sources = await createSources(engine, draw);
  const routines = routinesOf(engine.name, sources[0]);
  for (const definition of Object.values(routines)) await engine.run(definition);

  const tables = Object.fromEntries(
    sources.map(({ name, columns, markers }) => [
      name,
      { id: [], ...Object.fromEntries(columns.map((c, i) => [c, [markers[i]]])) },
    ]),
  );
  const [readable, statements, refused] = [[...sources], [], []];
  while (statements.length < size) {
    if (refused.length > 10 + size) throw new Error(`Most statements are refused:\n${refused.join('\n')}`);
    const target = `mart.t${statements.length + refused.length}`;
    const { setup, sql, isView } = statementOf(draw, engine.name, readable, target);
    const result = await engine
      .run([setup, sql, `SELECT * FROM ${target}`].filter(Boolean).join(';\n'))
      .catch((error) => {
        refused.push(`${error.message.split('\n')[0]}: ${sql}`);
      });
    if (!result) continue;
    const { columns, rows } = result;
    tables[target] = Object.fromEntries(columns.map((column, index) => [column, markersIn(rows, index)]));
    statements.push({
      sql,
      target,
      inputs: readable.map(({ name }) => name).filter((name) => new RegExp(`${name}\\b`).test(sql)),
    });
    const isHandy = rows.length >= IDS.length - 1 && rows.length <= MOST_ROWS && String(rows).length <= MOST_CHARACTERS;
    if (isHandy && (!isView || sql.length < 400)) readable.push({ name: target, columns: columns.slice(1) });
  }
  return { engine: engine.name, seed, routines, tables, statements, refused };
}
