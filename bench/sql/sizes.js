// How the time for one statement grows with its size. Usage: node bench/sql/sizes.js.
import { setUp } from '../../scripts/set-up.js';

const SIZES = [250, 1000, 4000];

setUp();
// Only now, since it imports the build.
const { analyse } = await import('../../dist/ingestors/sql/analyse.js');

const list = (size, make, between = ', ') => Array.from({ length: size }, (_, index) => make(index)).join(between);

const SHAPES = {
  'Select list': (size) => `SELECT ${list(size, (i) => `trim(c${i}) AS d${i}`)} FROM wide`,
  '`* REPLACE`': (size) => `SELECT * REPLACE (${list(size, (i) => `nullif(trim(c${i}), '') AS c${i}`)}) FROM wide`,
  '`* EXCEPT`': (size) => `SELECT * EXCEPT (${list(size - 1, (i) => `c${i}`)}) FROM wide`,
  '`CASE`': (size) => `SELECT CASE ${list(size, (i) => `WHEN c${i} > 0 THEN c${i}`, ' ')} END AS x FROM wide`,
  Union: (size) => list(size, (i) => `SELECT c${i} AS x FROM wide`, ' UNION ALL '),
  'Chain of CTEs': (size) =>
    `WITH t0 AS (SELECT c0 FROM wide), ${list(size, (i) => `t${i + 1} AS (SELECT c0 + 1 AS c0 FROM t${i})`)} SELECT * FROM t${size}`,
  Joins: (size) => `SELECT t.a FROM narrow t ${list(size, (i) => `JOIN narrow j${i} ON j${i}.a = t.b`, ' ')}`,
  Script: (size) => list(size, (i) => `INSERT INTO result (x) SELECT c${i} FROM wide`, '; '),
};

function milliseconds(sql, size) {
  const table = (name, columns) => ({
    namespace: 'sizes',
    name,
    columns: columns.split(', ').map((each) => ({ name: each })),
  });
  const tables = [
    table(
      'wide',
      list(size, (i) => `c${i}`),
    ),
    table('narrow', 'a, b'),
    { namespace: 'sizes', name: 'result', written: true },
  ];
  const times = Array.from({ length: 3 }, () => {
    const start = performance.now();
    const { gaps } = analyse({ sql, dialect: 'bigquery', tables });
    return gaps.length > 0 ? Number.NaN : performance.now() - start;
  });
  return times.includes(Number.NaN) ? 'a gap' : `${Math.min(...times).toFixed(0)} ms`;
}

console.log(`| Shape | ${SIZES.join(' | ')} |\n| --- |${' --: |'.repeat(SIZES.length)}`);
for (const [name, make] of Object.entries(SHAPES)) {
  console.log(`| ${name} | ${SIZES.map((size) => milliseconds(make(size), size)).join(' | ')} |`);
}
