import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { zipSync } from 'fflate';
import { readTables } from '../../../../ingestors/formats/csv/table.js';
import { linesOf, saved } from './saved.js';

const LAYOUT = { headings: { table: ['tablename'], note: ['note'] }, needs: [['table'], ['note']], described: 'both' };
const TEXT = 'table_name,note\norders,"größe €, ""big""\nor not"\npeople,\n';
const ROWS = [{ table: 'orders', note: 'größe €, "big"\nor not' }, { table: 'people' }];

async function read(content, name?) {
  const { tables, problems } = await readTables([saved(content, name)], LAYOUT);
  return { rows: tables.flatMap(({ rows }) => rows.map(({ cells }) => cells)), problems: linesOf(problems) };
}

const delimited = (delimiter) => TEXT.replace(/,(?! )/g, delimiter);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['a byte order mark and CRLF', `\ufeff${TEXT.replaceAll('\n', '\r\n')}`],
  ['CR alone', TEXT.replaceAll('\n', '\r')],
  ['UTF-16 with tabs', utf16(delimited('\t'))],
  ['UTF-16BE', utf16(TEXT).swap16()],
  ['gzip', gzipSync(TEXT)],
  ['semicolons', delimited(';')],
  ['spaces around cells', delimited(' , ')],
  ['a sep= line', `sep=^\n${delimited('^')}`],
  ['a title', `Tables of the "shop, 2026\n,\n\n${TEXT}`],
  ['other headings', TEXT.replace('table_name,note', '"Table Name", NOTE')],
  ['blank rows and rules', TEXT.replace('people', '\n,\n-----+----\npeople')],
  ['a second header, as files that were joined have', TEXT.replace('people', '\ufefftable_name,note\npeople')],
  ['a delimiter at the end of each row', TEXT.replace('not"', 'not",').replace('people,', 'people,,')],
])('reads a file with %s', async (_name, content) => {
  expect(await read(content)).toEqual({ rows: ROWS, problems: [] });
});

test('reads Windows-1252, and says so', async () => {
  expect(await read(Buffer.from(TEXT.replace('€', '\x80'), 'latin1'))).toEqual({
    rows: ROWS,
    problems: ['a.csv: warning: this is not UTF-8, so it was read as Windows-1252'],
  });
});

test('a bad row costs only itself, and is named by its line', async () => {
  const text = `Title\n${TEXT}a,"never closed\nb,5" disk\nc,"fine"\nd,one,two\ne,"open`;
  expect(await read(text.replaceAll('\n', '\r\n'))).toEqual({
    rows: [...ROWS, { table: 'b', note: '5" disk' }, { table: 'c', note: 'fine' }],
    problems: [
      'a.csv:6: error: a quote is not closed, or text follows it',
      'a.csv:9: error: it has 3 cells, and the header has 2. Put quotes around a cell that holds ","',
      'a.csv:10: error: a quote is not closed, or text follows it',
    ],
  });
});

test.each([
  ['a.xlsx', 'PK\x03\x04', 'it is a damaged workbook'],
  ['a.xls', Buffer.from('d0cf11e0a1b1', 'hex'), 'it is a workbook'],
  ['a.zip', Buffer.from(zipSync({ 'a.csv': new Uint8Array() })), 'it is a zip archive'],
  ['a.csv', '\n', 'it is empty'],
  ['a.csv', 'orders,big\n', 'found no header with both'],
  ['a.csv', Buffer.from('table_name,note\n\xea\xeb\xe8\xe5\xed\xf2,x', 'latin1'), 'it is not in UTF-8'],
])('says why %s cannot be read (%#)', async (name, content, cause) => {
  expect(await read(content, name)).toEqual({
    rows: [],
    problems: [expect.stringContaining(`${name}: error: ${cause}`)],
  });
});
