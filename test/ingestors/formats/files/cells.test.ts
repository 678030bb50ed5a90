// What stewards type in a cell, and workbooks.
import { expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';
import { ownersIn, tagsIn } from '../../../../ingestors/formats/sheet/names.js';
import { readSheets } from '../../../../ingestors/formats/sheet/rows.js';
import { saved } from './saved.js';

test.each([
  ...[
    'PII / GDPR',
    'PII/GDPR',
    'PII - GDPR',
    'PII (GDPR)',
    '**PII / GDPR**',
    'TBD (PII? GDPR?)',
    '• PII • GDPR',
    '- pii\n- gdpr',
    '["pii", "gdpr"]',
    'PII，GDPR',
    'pii | gdpr',
    'PII & GDPR',
    'pii gdpr',
    'ＰＩＩ, GDPR.',
    '#PII #gdpr',
    'PII?, TBD; gdpr',
  ].map((cell) => [cell, ['pii', 'gdpr']]),
  ...['region:eu/west', 'r&d', 'not pii', 'finance/eu'].map((cell) => [cell, [cell]]),
  ['N/A', []],
] as [string, string[]][])('the tags in %s are %j', (cell, tags) => {
  expect(tagsIn(cell)).toEqual(tags);
});

test.each([
  ...[
    'Lee, Ann',
    'van der Berg, Jan',
    'Lee, Ann M.',
    'Lee, Ann <ann@example.com>',
    'Lee, Ann, Jr.',
    'Acme, Inc.',
    '@depot/crm',
  ].map((cell) => [cell, [cell]]),
  ...[
    'team:crm, team:web',
    'a@example.com, b@example.com',
    'Ann Lee, Bob Ray',
    'ann, bob',
    'Finance, Marketing',
    'Finance, Research & Development, HR',
    'Ann, Bob, Eve',
  ].map((cell) => [cell, cell.split(', ')]),
  ...['Lee, Ann; Ray, Bob', 'Lee, Ann & Ray, Bob', '"Lee, Ann", "Ray, Bob"'].map((cell) => [
    cell,
    ['Lee, Ann', 'Ray, Bob'],
  ]),
  ['Lee, Ann <a@example.com>, Ray, Bob <b@example.com>', ['Lee, Ann <a@example.com>', 'Ray, Bob <b@example.com>']],
  ['a@example.com b@example.com', ['a@example.com', 'b@example.com']],
  ['Research & Development', ['Research & Development']],
  ['Ann Lee, TBD', ['Ann Lee']],
  ...['None', 'TBD', 'TBD - ask Ann', '#N/A', 't.b.d.', 'n/a', '(unknown)', '???', 'To be confirmed'].map((cell) => [
    cell,
    [],
  ]),
] as [string, string[]][])('the owners in %s are %j', (cell, owners) => {
  expect(ownersIn(cell, () => {})).toEqual(owners);
});

test('owners that can be paired in several ways are refused', () => {
  expect(() => ownersIn('Lee, Ann, Ray, Bob', () => {})).toThrow('Put semicolons between the owners');
});

function workbook(sheets: Record<string, { rows: Record<number, string[]>; merged?: string }>): Buffer {
  const cell = (text: string, place: string) =>
    text.startsWith('#')
      ? `<c r="${place}" t="e"><f>X()</f><v>${text}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const all = Object.entries(sheets);
  const files = {
    'xl/workbook.xml': `<workbook xmlns:r="r"><sheets>${all.map(([name], i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="rId${i}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${all.map((_, i) => `<Relationship Id="rId${i}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/s${i}.xml"/>`).join('')}</Relationships>`,
    ...Object.fromEntries(
      all.map(([, { rows, merged }], i) => {
        const lines = Object.entries(rows).map(
          ([line, cells]) =>
            `<row r="${line}">${cells.map((text, at) => text && cell(text, 'ABCD'[at] + line)).join('')}</row>`,
        );
        const merges = merged ? `<mergeCells><mergeCell ref="${merged}"/></mergeCells>` : '';
        return [`xl/worksheets/s${i}.xml`, `<worksheet><sheetData>${lines.join('')}</sheetData>${merges}</worksheet>`];
      }),
    ),
  };
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)]))));
}

test('every sheet of a workbook is read, with its merged cells and failed formulas', async () => {
  const bytes = workbook({
    Notes: { rows: { 1: ['Read me'] } },
    CRM: {
      rows: {
        3: ['', 'Table', 'Column', 'Tags'],
        4: ['', 'members', 'email', 'PII'],
        5: ['', 'members', 'phone'],
        7: ['', 'members', 'id', '#N/A'],
      },
      merged: 'D4:D5',
    },
    Sales: { rows: { 1: ['Dataset', 'Tag'], 2: ['orders', 'core'] } },
  });
  const { rows, problems } = await readSheets([saved(bytes, 'tags.xlsx')]);
  const place = (where: string) => where.slice(where.indexOf('['));
  expect(rows.map(({ where, named, column, tags }) => [place(where), named.name, column, tags])).toEqual([
    ['[CRM]:4', 'members', 'email', ['pii']],
    ['[CRM]:5', 'members', 'phone', ['pii']],
    ['[Sales]:2', 'orders', undefined, ['core']],
  ]);
  expect(problems.map(({ kind, where }) => `${kind} ${place(where)}`)).toEqual(['warning [Notes]', 'error [CRM]:7']);
});
