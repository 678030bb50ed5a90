// Agreement and speed beside sqlglot, on TPC-H and TPC-DS. Usage: node bench/sql/compare.js [PYTHON].
import { setUp } from '../../scripts/set-up.js';
import { startSqlglot } from './sqlglot.js';

const TARGET = 0.99;
const ROUNDS = 15;

setUp();
// Only now, since it imports the build.
const { analyse } = await import('../../dist/ingestors/sql/analyse.js');

/** An INSERT with a column list gives every column a name of its own. */
function questionOf({ sql, names }, tables) {
  const known = Object.entries(tables).map(([name, columns]) => ({
    namespace: 'tpc',
    name,
    columns: columns.map((column) => ({ name: column })),
  }));
  return {
    sql: `INSERT INTO result (${names.map((_, index) => `c${index}`).join()}) ${sql}`,
    dialect: 'duckdb',
    tables: [...known, { namespace: 'tpc', name: 'result', written: true }],
  };
}

function ourSources(query, tables) {
  const list = query.names.map((_, index) => `c${index}`);
  const { outputs, gaps } = analyse(questionOf(query, tables));
  const inputsOf = (name) => outputs[0]?.columns.find((column) => column.name === name)?.inputs;
  return { gaps, sources: list.map((name) => inputsOf(name)?.map((input) => `${input.name}.${input.field}`)) };
}

function compare({ name, tables, queries }) {
  const tally = { name, queries: queries.length, columns: 0, same: 0, gaps: 0 };
  for (const query of queries) {
    const { gaps, sources } = ourSources(query, tables);
    tally.gaps += gaps.length;
    for (const gap of gaps) console.log(`${name} ${query.number}: ${gap.message}`);
    query.names.forEach((column, index) => {
      const [ours, theirs] = [sources[index], query.sources[index]];
      const onlyIn = (a = [], b = []) => a.filter((source) => !b.includes(source)).join(', ');
      const [extra, missing] = [onlyIn(ours, theirs), onlyIn(theirs, ours)];
      tally.columns++;
      if (ours && theirs && !extra && !missing) tally.same++;
      else console.log(`${name} ${query.number}, ${column}: only ours [${extra}], only sqlglot's [${missing}]`);
    });
  }
  return tally;
}

/** The median time for one query, of rounds in which the two take turns. */
async function speeds(sqlglot, suites) {
  const questions = suites.flatMap(({ queries, tables }) => queries.map((query) => questionOf(query, tables)));
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (const question of questions) analyse(question);
    ours.push(performance.now() - start);
    let total = 0;
    for (const { tables, queries } of suites) {
      total += await sqlglot.ask('milliseconds', { tables, queries: queries.map(({ sql }) => sql) });
    }
    theirs.push(total);
  }
  return [ours, theirs].map((times) => times.sort((a, b) => a - b)[ROUNDS >> 1] / questions.length);
}

const sqlglot = startSqlglot(process.argv[2]);
const { version, compiled, suites } = await sqlglot.ask('suites');
const tallies = suites.map(compare);
const sum = (key) => tallies.reduce((total, tally) => total + tally[key], 0);
const all = { name: 'both', queries: sum('queries'), columns: sum('columns'), same: sum('same'), gaps: sum('gaps') };

console.log(
  `\n| Suite | Queries | Output columns | Same as sqlglot ${version} | Rate | Gaps |\n| --- | --- | --- | --- | --- | --- |`,
);
for (const { name, queries, columns, same, gaps } of [...tallies, all]) {
  console.log(`| ${name} | ${queries} | ${columns} | ${same} | ${((100 * same) / columns).toFixed(1)}% | ${gaps} |`);
}
const [ours, theirs] = await speeds(sqlglot, suites);
sqlglot.close();
console.log(
  `\nOne query: ${ours.toFixed(2)} ms, and ${theirs.toFixed(2)} ms for sqlglot's ${compiled ? 'compiled' : 'pure Python'} build (${(theirs / ours).toFixed(2)}×).`,
);
process.exitCode = all.same / all.columns >= TARGET ? 0 : 1;
