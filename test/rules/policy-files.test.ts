import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package-root.js';
import { fingerprintOf } from '../../src/model/checks/fingerprint.js';
import { signOfPersonalData } from '../../src/model/findings/personal.js';
import { fits } from '../../src/model/policy/patterns.js';
import { usualIfFar } from '../../src/query/runs/volumes.js';
import { readPolicyFiles } from '../../src/rules/policy/files.js';
import { jsonSchema } from '../../src/rules/policy/schema.js';
import { scratch } from '../cli/harness.js';

const STARTER = readFileSync(packagePath('examples', 'starter-policy.yml'), 'utf8');
let folders = 0;

async function read(files) {
  const folder = join(scratch, String(folders++));
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return readPolicyFiles([folder]).then(
    ({ policy }) => policy,
    ({ message }) => message.replaceAll(`${folder}/`, ''),
  );
}

test('the published schema is current, takes the starter and refuses a misspelt key', () => {
  const published = readFileSync(packagePath('policy.schema.json'), 'utf8');
  expect(published).toBe(jsonSchema());
  const isValid = new Ajv2020().compile(JSON.parse(published));
  expect([isValid(parse(STARTER)), isValid({ rules: [{ name: 'a', requireOwners: true }] })]).toEqual([true, false]);
});

test('the starter is valid with all its examples turned on', async () => {
  const all = STARTER.replace(/^( *)# (?= *(?:- )?[\w-]+:(?: |$))(?!yaml-)/gm, '$1');
  expect(await read({ 'a.yml': all })).toMatchObject({
    terms: { 'net-revenue': expect.any(String) },
    rules: { length: 4 },
  });
});

test.each([
  ['CRLF and a byte order mark', `\ufeff${STARTER.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${STARTER}`, 'utf16le')],
  ['JSON', JSON.stringify(parse(STARTER))],
])('a file saved with %s says the same', async (_, content) => {
  expect(await read({ 'a.yml': content })).toEqual(await read({ 'a.yml': STARTER }));
});

test('files are joined, and other files are left alone', async () => {
  const rule = (name) => `rules:\n  - { name: ${name}, requireOwner: true }\n`;
  const policy = await read({ 'a.yml': rule('a'), 'b.yaml': `tags: { PII: {} }\n${rule('b')}`, 'notes.md': '*' });
  expect(policy).toMatchObject({ tags: { pii: {} }, rules: [{ name: 'a' }, { name: 'b' }] });
});

test.each([
  [
    { 'a.yml': 'rules:\n  - name: a\n    requireOwners: true' },
    /a\.yml is not valid.\n {2}line 3: Unknown key requireOwners/,
  ],
  [{ 'a.yml': 'rules:\n  - name: a\n    freshness: daily' }, /line 3: freshness: write it as 30m/],
  [{ 'a.yml': 'assign:\n  - match: { column: *_id }\n    tags: a' }, /line 2: \*_id needs quotes/],
  [
    { 'a.yml': 'tiers: [public]\nassign:\n  - match: { column: a }\n    tier: publik' },
    /a\.yml:4: publik is not among the tiers. Did you mean public\?/,
  ],
  [{ 'a.yml': 'rules:\n  - name: idle' }, /a\.yml:2: idle requires nothing/],
  [{ 'a.yml': 'tags:\n  pii: {}', 'b.yml': '\ntags:\n  pii: {}' }, /b\.yml:3: pii is also given at a\.yml:2/],
  [{ 'a.yml': 'tags:\n  pii: { personal: true }\n  PII: {}' }, /line 3: PII is given twice/],
  [{ 'a.yml': '' }, /it is empty/],
])('%j is refused by line', async (files, message) => {
  expect(await read(files)).toMatch(message);
});

test.each([
  ['*_id', 'Customer_ID', true],
  ['a*a', 'a', false],
  ['shop.*.orders', 'shop.raw.orders', true],
  ['shop.raw', 'shopxraw', false],
  ['*a*b*', 'ba', false],
])('the pattern %s on %s', (pattern, text, expected) => {
  expect(fits(pattern, text)).toBe(expected);
});

test('names and types that suggest personal data', () => {
  const isSuspect = (column) => {
    const [path, type] = column.split(':');
    const [name, table = 'orders'] = path.split('.').toReversed();
    return signOfPersonalData({ name, shapes: [{ value: { type } }] }, table) !== undefined;
  };
  const suspects = `email E_MAIL customerEmail phone_number billing_address dob tax_id last_name visitor:inet
    zip latitude longitude ip address_1 shipping_address_line2 Email__c browser_ip users.name crm_contact_data.name`.split(
    /\s+/,
  );
  const others = `email_hash is_email_valid email_id product_name microphone adobe email:boolean table_name
    email_campaign_name email_event_open count_customer_emails verified_email billing_address_country ship
    name customer_tag.name`.split(/\s+/);
  expect([...suspects, ...others].filter(isSuspect)).toEqual(suspects);
});

test('a volume is odd only if it is far from a long enough history, and unlike its weekends', () => {
  const steady = [1000, 1010, 990, 1005, 995, 1000, 1020];
  expect([usualIfFar(100, steady), usualIfFar(5000, steady)]).toEqual([1000, 1000]);
  expect([usualIfFar(1200, steady), usualIfFar(100, steady.slice(1)), usualIfFar(100, [...steady, 95, 110])]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test('SQL keeps its fingerprint through layout and comments, and through nothing else', () => {
  const same = (sql) => fingerprintOf(sql) === fingerprintOf("select a from t where b = 'x y'");
  expect(["/* run 7 */ select a\r\n  from t -- all\n where b='x y';"].map(same)).toEqual([true]);
  const others = [
    "select a from t where b = 'x  y'",
    "select a /*! , secret */ from t where b = 'x y'",
    'select a from t',
  ];
  expect(others.filter(same)).toEqual([]);
});
