import { utimesSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readExport } from '../../../../ingestors/formats/columns/index.js';
import { readSnapshot } from '../../../../ingestors/formats/snapshot/index.js';
import { snapshotRecords } from '../../../../ingestors/formats/snapshot/write.js';
import { isRecord } from '../../../../src/model/files/entries.js';
import { linesOf, saved } from './saved.js';

async function read(texts, options = {}) {
  const paths = [texts].flat().map((text, index) => saved(text, `${'ab'[index]}.csv`));
  for (const path of paths) utimesSync(path, 0, new Date('2026-03-01T02:00:00Z'));
  const entries = await readExport(paths, { namespace: 'postgres://db:5432', ...options });
  const snapshots = entries.filter(isRecord).map(({ json }) => JSON.parse(json));
  // As the server reads them.
  const columns = snapshots
    .flatMap((snapshot) => readSnapshot(snapshot).report.datasets)
    .flatMap(({ name, schema }) =>
      schema.value.map((field) =>
        [`${name}.${field.name}`, field.type, field.nullable, field.description]
          .filter((part) => part !== undefined)
          .join(' '),
      ),
    );
  return { snapshots, columns, problems: linesOf(entries.filter((entry) => !isRecord(entry))) };
}

const HEADER = 'table_catalog,table_schema,table_name,column_name,ordinal_position,is_nullable,data_type';
const [ID, EMAIL] = ['shop,raw,people,id,1,NO,integer', 'shop,raw,people,email,2,YES,text'];

test.each([
  [
    'Snowflake',
    { namespace: 'snowflake://org-account' },
    `${HEADER.toUpperCase()},CHARACTER_MAXIMUM_LENGTH,NUMERIC_PRECISION,NUMERIC_SCALE,COMMENT,DELETED
     SHOP,RAW,PEOPLE,EMAIL,10,YES,TEXT,"16,777,216",,,Login,
     SHOP,RAW,PEOPLE,ID,2,NO,NUMBER,\\N,38.0,0,\\N,\\N
     SHOP,RAW,PEOPLE,ID,1,NO,TEXT,5,,,,2026-01-01 10:00:00
     SHOP,INFORMATION_SCHEMA,TABLES,TABLE_NAME,1,NO,TEXT,5,,,,`,
    ['SHOP.RAW.PEOPLE.ID NUMBER(38,0) false', 'SHOP.RAW.PEOPLE.EMAIL TEXT(16777216) true Login'],
  ],
  [
    "BigQuery's COLUMNS",
    { namespace: 'bigquery' },
    `${HEADER},is_system_defined
     p-1,raw,people,homes,1,NO,"ARRAY<STRUCT<\`at\` STRUCT<lat NUMERIC(9, 6) NOT NULL>, zips ARRAY<STRING>>>",NO
     p-1,raw,people,_PARTITIONTIME,null,YES,TIMESTAMP,YES`,
    [
      'p-1.raw.people.homes ARRAY<STRUCT> false',
      'p-1.raw.people.homes.at STRUCT',
      'p-1.raw.people.homes.at.lat NUMERIC(9, 6)',
      'p-1.raw.people.homes.zips ARRAY<STRING>',
    ],
  ],
  [
    "BigQuery's COLUMN_FIELD_PATHS",
    { namespace: 'bigquery' },
    `table_catalog,table_schema,table_name,column_name,field_path,data_type,description
     p,raw,people,home,home.zip,STRING,Postal code
     p,raw,people,home,home,STRUCT<zip STRING>,Address`,
    ['p.raw.people.home STRUCT Address', 'p.raw.people.home.zip STRING Postal code'],
  ],
  [
    "Redshift's svv_all_columns",
    { namespace: 'redshift://c.eu-west-1:5439' },
    `database_name,schema_name,table_name,column_name,is_nullable,data_type,character_maximum_length,numeric_precision,remarks
     dev,raw,people,id,no,integer,,32,
     dev,raw,people,email,,character varying,256,,Login`,
    ['dev.raw.people.id integer false', 'dev.raw.people.email character varying(256) Login'],
  ],
  [
    "Redshift's pg_table_def",
    { namespace: 'redshift://c.eu-west-1:5439', database: 'dev' },
    'schemaname,tablename,column,type,notnull\nraw,people,id,"numeric(8,2)",t',
    ['dev.raw.people.id numeric(8,2) false'],
  ],
  [
    'psql',
    {},
    ` table_catalog | table_schema | table_name | column_name |  data_type   | udt_name
     ---------------+--------------+------------+-------------+--------------+----------
      shop          | raw          | people     | phones      | ARRAY        | _text
      shop          | raw          | people     | mood        | USER-DEFINED | mood
     (2 rows)`,
    ['shop.raw.people.phones text[]', 'shop.raw.people.mood mood'],
  ],
  [
    'MySQL',
    { namespace: 'db' },
    `${HEADER},COLUMN_TYPE,COLUMN_COMMENT\ndef,shop,people,id,1,NO,int,int unsigned,Key\ndef,mysql,user,Host,1,NO,char,char(255),`,
    ['shop.people.id int unsigned false Key'],
  ],
])('reads the export of %s', async (_name, options, text, columns) => {
  expect(await read(text, options)).toMatchObject({ columns, problems: [] });
});

test('is dated by its files, and complete only when asked, for the schemas that it has', async () => {
  const parts = [`${HEADER}\n${ID}`, `${HEADER}\n${EMAIL}\nshop,marts,sales,id,1,NO,integer`];
  const header = { source: 'columns export', namespace: 'postgres://db:5432', takenAt: '2026-03-01T02:00:00.000Z' };
  const plain = await read(parts);
  expect(plain.snapshots.map(({ datasets, ...rest }) => rest)).toEqual([header, header]);
  expect(plain.columns).toHaveLength(3);
  const { snapshots } = await read(parts, { complete: true, takenAt: '2026-01-01T00:00:00Z' });
  expect(snapshots.map(({ takenAt, complete }) => `${takenAt} ${complete.prefix}`)).toEqual([
    '2026-01-01T00:00:00Z shop.marts.',
    '2026-01-01T00:00:00Z shop.raw.',
  ]);
});

test('skips notes and totals, and says so', async () => {
  expect(await read(`${HEADER}\n${ID}\nCustomers\n${EMAIL}\nTotal,,,,3,,\nExported by Ann`)).toMatchObject({
    columns: ['shop.raw.people.id integer false', 'shop.raw.people.email text true'],
    problems: [3, 5, 6].map((line) => `a.csv:${line}: warning: skipped, since it names no column`),
  });
});

test.each([
  [`${HEADER}\nshop,raw,,x,1,NO,text\n${ID}`, 'a.csv:2: error: it names no table'],
  [`${HEADER}\n${ID}\nshop,raw,,x,1,NO,text`, 'a.csv:3: error: it names no table'],
  [`${HEADER}\n${ID}\n,raw,people,x,1,NO,text`, 'a.csv:3: error: it names no database'],
  [`${HEADER}\n${ID}\nshop,raw,people,x,1,maybe,text`, 'a.csv:3: error: is_nullable must be YES or NO'],
  [`${HEADER}\n${ID}\nshop,raw,people,x,1E+3,NO,text`, 'a.csv:3: error: ordinal_position must be a whole number'],
  [`${HEADER}\n${ID}\nshop,raw,people,ema`, 'a.csv:3: error: the last row is cut short'],
  [`${HEADER}\n${ID}\nshop,r`, 'a.csv:3: error: the last row is cut short'],
  [`${HEADER}\n${ID}\nsh`, 'a.csv:3: error: the last row is cut short'],
  [[`${HEADER}\n${ID}\n${EMAIL}`, `${HEADER}\n${ID}`], 'b.csv:2: error: shop.raw.people.id is at a.csv:2 too'],
  [[`${HEADER}\n${ID}`, ''], 'b.csv: error: it is empty'],
  ['table_schema,table_name,column_name\nraw,people,id', 'Give it with --database'],
])('sends nothing of an export that may lack a column (%#)', async (texts, problem) => {
  expect(await read(texts)).toEqual({ snapshots: [], columns: [], problems: [expect.stringContaining(problem)] });
});

test('a large snapshot goes in parts, and only the last, which names everything, is complete', () => {
  const datasets = ['a', 'b', 'c'].map((name) => ({ name, fields: [{ name: 'x' }] }));
  const complete = { prefix: '' };
  expect(snapshotRecords('db', { complete, datasets }, 80).map(({ json }) => JSON.parse(json))).toEqual([
    { datasets: datasets.slice(0, 2) },
    { datasets: datasets.slice(2) },
    { complete, datasets: [{ name: 'a' }, { name: 'b' }, { name: 'c' }] },
  ]);
});

test('routines go in parts too, with the overloads of a name together', () => {
  const routines = ['f', 'g', 'f'].map((name, index) => ({ name, definition: `create function ${index}` }));
  const [complete, datasets] = [{ prefix: '' }, [{ name: 'a' }]];
  expect(snapshotRecords('db', { complete, datasets, routines }, 80).map(({ json }) => JSON.parse(json))).toEqual([
    { datasets: [], routines: [routines[0], routines[2]] },
    { datasets: [], routines: [routines[1]] },
    { datasets },
    { complete, datasets, routines: [{ name: 'f' }, { name: 'g' }] },
  ]);
});
