// Headwater and sqlglot on the statements of the differential test. Usage: node bench/sql/markers.js LOG [PYTHON].
// Only statements of the kinds that sqlglot's lineage takes are compared. Each is judged alone, from the markers that its inputs really had.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { setUp } from '../../scripts/set-up.js';
import { addWarehouse, emptyScore, falseShare } from '../../test/interop/markers/score.js';
import { startSqlglot } from './sqlglot.js';

const ONE_QUERY = /^(?:CREATE (?:TABLE|VIEW)|INSERT INTO) (?!.*(?:; | ON CONFLICT | BY NAME SELECT id,))/s;

setUp();
// Only now, since it imports the build.
const { analyse } = await import('../../dist/ingestors/sql/analyse.js');

function shownByHeadwater({ engine, tables, routines }, { sql, target }) {
  const { outputs } = analyse({
    sql,
    dialect: engine,
    routines: Object.entries(routines).map(([name, definition]) => ({ name: `util.${name}`, definition })),
    tables: Object.entries(tables).map(([name, columns]) => ({
      namespace: engine,
      name,
      written: name === target,
      columns: Object.keys(columns).map((column) => ({ name: column })),
    })),
  });
  const { columns = [], blind = Object.keys(tables).map((name) => ({ name })) } = outputs[0] ?? {};
  const carries = ({ transformations }) => transformations.some(({ type, masking }) => type === 'DIRECT' && !masking);
  return (column) => ({
    certain: (columns.find(({ name }) => name === column)?.inputs ?? [])
      .filter(carries)
      .flatMap(({ name, field }) => tables[name]?.[field] ?? []),
    possible: blind
      .filter((table) => table.columns?.includes(column) ?? true)
      .flatMap(({ name }) => Object.values(tables[name]).flat()),
  });
}

/** sqlglot names a table without its schema. */
function markersOf(tables, source) {
  const [table, column] = source.split('.');
  return (tables[`raw.${table}`] ?? tables[`mart.${table}`])?.[column] ?? [];
}

const sqlglot = startSqlglot(process.argv[3]);
const [ours, theirs] = [emptyScore(), emptyScore()];
let unanswered = 0;
for await (const line of createInterface(createReadStream(process.argv[2]))) {
  const warehouse = JSON.parse(line);
  const { tables, engine } = warehouse;
  const statements = warehouse.statements.filter(({ sql }) => ONE_QUERY.test(sql));
  const answers = await sqlglot.ask('warehouse', { tables, statements, dialect: engine });
  statements.forEach((statement, index) => {
    const [one, shown, sources] = [
      { tables, statements: [statement] },
      shownByHeadwater(warehouse, statement),
      answers[index],
    ];
    // An error is no silent miss, so such a statement counts for neither.
    unanswered += Number(!sources);
    if (!sources) return;
    addWarehouse(ours, one, (_, column) => shown(column));
    addWarehouse(theirs, one, (_, column) => ({
      certain: (sources[column] ?? []).flatMap((source) => markersOf(tables, source)),
      possible: [],
    }));
  });
}
sqlglot.close();

console.log(
  '| Tool | Statements | Arrivals | Certain | Possible | Silent | False tags |\n| --- | --: | --: | --: | --: | --: | --: |',
);
for (const [name, score] of Object.entries({ Headwater: ours, sqlglot: theirs })) {
  const { statements, reached, certain, possible, silent } = score;
  console.log(
    `| ${[name, statements, reached, certain, possible, silent, `${score.false} (${(100 * falseShare(score)).toFixed(1)}%)`].join(' | ')} |`,
  );
}
console.log(`\nsqlglot gave an error on ${unanswered} more.`);
