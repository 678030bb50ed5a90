import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readNamingFile } from '../../src/model/identity/naming-file.js';

const RULES = {
  namespaceAliases: { 'postgres://replica:5432': 'postgres://db:5432' },
  foldCase: ['s3://läke'],
  rewrite: [{ kind: 'dataset', pattern: '_\\d+$', replacement: '007' }],
};
const JSON_TEXT = JSON.stringify(RULES, null, 2);
const YAML = `# Rules
namespaceAliases:
  postgres://replica:5432: postgres://db:5432
foldCase:
  - s3://läke
rewrite:
  - kind: dataset
    pattern: '_\\d+$'
    replacement: 007
`;

const folder = mkdtempSync(join(tmpdir(), 'headwater-naming-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, 'rules'), content);
  return readNamingFile(join(folder, 'rules'));
}

test.each([
  ['as it is', (text) => text],
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with CR', (text) => text.replaceAll('\n', '\r')],
  ['with a byte order mark', (text) => `\ufeff${text}`],
  ['in UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['in a code fence', (text) => `\`\`\`yaml\n${text}\n\`\`\`\n`],
  ['under a // comment', (text) => `// exported today\n${text}`],
  ['with no-break spaces', (text) => text.replaceAll(' ', '\u00a0')],
  ['with a kind in capitals', (text) => text.replace('dataset', 'Dataset')],
])('reads YAML and JSON %s', async (_name, change) => {
  expect(await read(change(YAML))).toEqual(RULES);
  expect(await read(change(JSON_TEXT))).toEqual(RULES);
});

test('reads JSON with tabs and trailing commas', async () => {
  expect(await read(JSON.stringify(RULES, null, '\t').replace('"007"', '"007",'))).toEqual(RULES);
});

test.each(['{}', '# None yet\n', 'rewrite:\n# - kind: job\n'])('%j means no rules', async (text) => {
  expect(await read(text)).toEqual({ namespaceAliases: {}, foldCase: [], rewrite: [] });
});

test.each([
  [YAML, ' \n', 'it is empty. To have no rules, write {} in it.'],
  [
    'foldCase',
    'fold_case',
    'line 4: Unknown key fold_case. The keys here are namespaceAliases, foldCase, rewrite, keepApart.',
  ],
  ['pattern', 'regex', 'line 8: Unknown key regex. The keys here are kind, namespace, pattern, replacement.'],
  ['\n  - s3', ' s3', 'line 4: foldCase must be a list.'],
  ['dataset', 'table', 'line 7: kind must be dataset or job, but it is "table".'],
  ['  - kind', '\t- kind', 'line 7: Tabs are not allowed as indentation.'],
  ["'_\\d+$'", '"_\\d+"', 'line 8: Invalid escape sequence \\d. In double quotes, write \\\\ for a backslash'],
  ["'_\\d+$'", '‘_x’', 'line 8: ‘_x’ is in curly quotes. Use straight ones.'],
  ["'_\\d+$'", '*_tmp', 'line 8: *_tmp needs quotes, since it starts with *.'],
  ["'_\\d+$'", '(', 'line 8: pattern: not a regular expression.'],
  ['007', '', 'line 9: replacement has no value. To delete what matches, give it "".'],
])('fault %# is refused with its line and cause', async (sound, faulty, message) => {
  await expect(read(YAML.replace(sound, faulty))).rejects.toThrow(message);
});

test('a file in another encoding is refused, not garbled', async () => {
  await expect(read(Buffer.from(YAML, 'latin1'))).rejects.toThrow('it is not valid UTF-8');
});
