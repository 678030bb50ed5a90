// Usage: node bench/sql/compare.js [PYTHON]. That Python needs the packages of requirements.txt.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { setUp } from '../../scripts/set-up.js';

const TARGET = 0.99;

setUp();
// Only now, since it imports the build.
const { analyse } = await import('../../dist/ingestors/sql/analyse.js');

/** An INSERT with a column list gives every column a name of its own. */
function ourSources({ sql, names }, tables) {
  const list = names.map((_, index) => `c${index}`);
  const known = Object.entries(tables).map(([name, columns]) => ({
    namespace: 'tpc',
    name,
    columns: columns.map((column) => ({ name: column })),
  }));
  const { outputs, gaps } = analyse({
    sql: `INSERT INTO result (${list.join()}) ${sql}`,
    dialect: 'duckdb',
    tables: [...known, { namespace: 'tpc', name: 'result', written: true }],
  });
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

const script = fileURLToPath(new URL('reference.py', import.meta.url));
const printed = execFileSync(process.argv[2] ?? 'python3', [script], { stdio: ['ignore', 'pipe', 'inherit'] });
const { version, suites } = JSON.parse(printed);
const tallies = suites.map(compare);
const sum = (key) => tallies.reduce((total, tally) => total + tally[key], 0);
const all = { name: 'both', queries: sum('queries'), columns: sum('columns'), same: sum('same'), gaps: sum('gaps') };

console.log(
  `\n| Suite | Queries | Output columns | Same as sqlglot ${version} | Rate | Gaps |\n| --- | --- | --- | --- | --- | --- |`,
);
for (const { name, queries, columns, same, gaps } of [...tallies, all]) {
  console.log(`| ${name} | ${queries} | ${columns} | ${same} | ${((100 * same) / columns).toFixed(1)}% | ${gaps} |`);
}
process.exitCode = all.same / all.columns >= TARGET ? 0 : 1;
