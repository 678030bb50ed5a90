import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { RecordSplitter } from '../../../../ingestors/formats/files/record-splitter.js';
import { isRecord } from '../../../../src/model/files/entries.js';

const event = (n) => `{"eventTime":"t${n}","inputs":[{"name":"é \\" } ] {"}]}`;
const [A, B, C] = [event(1), event(2), event(3)];
const pretty = (text) => JSON.stringify(JSON.parse(text), null, 2);

function split(text, { chunkSize = Infinity, maxMegabytes = 64 } = {}) {
  const bytes = Buffer.from(text);
  const splitter = new RecordSplitter('f', maxMegabytes);
  const entries = [];
  for (let at = 0; at < bytes.length; at += chunkSize) {
    entries.push(...splitter.push(bytes.subarray(at, at + chunkSize)));
  }
  return [...entries, ...splitter.end()];
}

/** Each entry as `place text`. The text is also split a byte at a time, which must make no difference. */
function read(text) {
  expect(split(text, { chunkSize: 1 })).toEqual(split(text));
  return split(text).map((entry) => `${entry.where} ${isRecord(entry) ? entry.json.toString() : entry.message}`);
}

const recordsOf = (text, options = {}) =>
  split(text, options)
    .filter(isRecord)
    .map((entry) => entry.json.toString());

describe('sound files', () => {
  test.each([
    ['NDJSON', `${A}\n${B}\n`, ['1', '2']],
    ['CRLF and blank lines', `${A}\r\n\r\n   \r\n${B}`, ['1', '4']],
    ['CR', `${A}\r${B}\r`, ['1', '2']],
    ['objects on one line', `${A}${B}`, ['1', `1:${A.length + 1}`]],
    ['an array', `[\n  ${A},\n  ${B},\n]\n`, ['2', '3']],
    ['an array on one line', `[${A},${B}]`, ['1:2', `1:${A.length + 3}`]],
    ['an array on each line', `[${A}]\n[]\n[${B}]`, ['1:2', '3:2']],
    ['files with byte order marks, joined', `\ufeff${A}\n\ufeff${B}`, ['1', '2']],
    ['comments and code fences', `\`\`\`json\n// saved\n${A}\n# ${C}\n${B}\n\`\`\`\n`, ['3', '5']],
    ['a JSON text sequence', `\x1e${A}\n\x1e${B}\n\x1a`, ['1', '2']],
  ])('%s', (_name, text, [first, second]) => {
    expect(read(text)).toEqual([`f:${first} ${A}`, `f:${second} ${B}`]);
  });

  test('numbers and escapes stay as they were written', () => {
    const text = '{"n": [9007199254740993, NaN, Infinity, -Infinity, 1.0E+400, -0], "s": "\\u00e9\\ud800"}';
    expect(read(text)).toEqual([`f:1 ${text}`]);
  });

  test('trailing commas are dropped, except in text', () => {
    expect(read(`${A}\n{"é":[1,],"b":",}",\n}`)).toEqual([`f:1 ${A}`, 'f:2 {"é":[1 ],"b":",}" \n}']);
  });

  test('a snapshot is told by its own keys', () => {
    const text = `{"takenAt":1} {"datasets":[]} {"datasets":[],"eventTime":1} {"job":{"takenAt":1}}`;
    expect(split(text).map((entry) => entry.kind)).toEqual(['snapshot', 'snapshot', 'event', 'event']);
  });

  test('any JSON objects come back whole, however they are laid out and cut into chunks', () => {
    const objects = fc.array(fc.record({ value: fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }) }), {
      maxLength: 4,
    });
    fc.assert(
      fc.property(
        objects,
        fc.nat(3),
        fc.boolean(),
        fc.integer({ min: 5, max: 99 }),
        (all, indent, array, chunkSize) => {
          const texts = all.map((object) => JSON.stringify(object, null, indent));
          expect(recordsOf(array ? `[${texts.join(',')}]` : texts.join('\n'), { chunkSize })).toEqual(texts);
        },
      ),
    );
  });

  test('a record of an array is handed over before the array ends', () => {
    expect(new RecordSplitter('f').push(Buffer.from(`[${A},{"eventT`))).toHaveLength(1);
  });
});

describe('damaged files', () => {
  test.each([
    ['NDJSON', B, (cut) => `${A}\n${cut}\n${C}\n${A}\n`],
    ['a line that its writer never ended', B, (cut) => `${A}\n${cut}${C}\n${A}\n`],
    ['an array with a record on each line', B, (cut) => `[\n${A},\n${cut}\n${C},\n${A}\n]`],
    ['an array on one line', B, (cut) => `[${A},${cut},${C},${A}]`],
    ['pretty-printed objects', pretty(B), (cut) => `${A}\n${cut}\n${C}\n${A}`],
  ])('in %s, a record cut at any point costs only itself', (_name, whole, layOut) => {
    for (let length = 1; length < whole.length; length++) {
      const text = layOut(whole.slice(0, length));
      expect(recordsOf(text)).toEqual([A, C, A]);
      expect(split(text).map((entry) => entry.kind)).toEqual(['event', 'error', 'event', 'event']);
    }
  });

  test.each([
    ['{"a":1,', 'the record is cut short'],
    ['{"a":"x', 'not valid JSON: Unterminated string at column 8'],
    ['{"a":[1,,]}', "not valid JSON: Unexpected token ']'"],
    ["{'a':1}", "not valid JSON: Expected property name or '}' at column 2"],
    ['{"é":None}', "not valid JSON: Unexpected token 'N'"],
    ['{"a":01}', 'not valid JSON: Unexpected number at column 7'],
    ['{"a" 1}', "not valid JSON: Expected ':' after property name at column 6"],
    ['{"a":[{} {}]}', "not valid JSON: Expected ',' or ']' after array element at column 10"],
    ['{"a":[1}', 'the record is cut short'],
    ['{"a":"C:\\data"}', 'not valid JSON: Bad escaped character at column 10'],
    ['{"a":"\t"}', 'not valid JSON: Bad control character in string literal at column 7'],
    [`{"a":${'['.repeat(1001)}`, 'it is nested more than 1000 deep'],
    ['null', 'expected a JSON object'],
  ])('line %# is refused with its cause', (line, message) => {
    expect(read(`${A}\n${line}\n${C}`)).toEqual([`f:1 ${A}`, expect.stringContaining(`f:2 ${message}`), `f:3 ${C}`]);
  });

  test('each of several broken lines is reported', () => {
    expect(read(`{"a":\n{"b":\n${A}\n{"c"`)).toEqual([
      'f:1 the record is cut short',
      'f:2 the record is cut short',
      `f:3 ${A}`,
      'f:4 the record is cut short',
    ]);
  });

  test('the objects inside a broken pretty-printed record are not taken for records', () => {
    const text = pretty(`[${A},${B}]`).replace('"t1",', '"t1"');
    expect(split(text)).toMatchObject([
      {
        where: 'f:2',
        message: "not valid JSON: Expected ',' or '}' after property value at line 4 (skipped to the end of line 9)",
      },
      { where: 'f:10', kind: 'event' },
    ]);
  });

  test('an array that is never closed is reported', () => {
    expect(read(`[\n${A},\n`)).toEqual([`f:2 ${A}`, 'f:3 the array is never closed, so the file may be cut short']);
  });

  test('records in Windows-1252 are read, with one warning', () => {
    const text = Buffer.from('{"a":"gr\xf6\xdfe \x80"}\n{"a":"\x93x\x94"}', 'latin1');
    expect(read(text)).toEqual([
      'f:1 this is not UTF-8, so it was read as Windows-1252',
      'f:1 {"a":"größe €"}',
      'f:2 {"a":"“x”"}',
    ]);
  });

  test.each([
    ['in Windows-1251', '\xea\xeb\xe8\xe5\xed\xf2'],
    ['in damaged UTF-8', 'caf\xc3\xa9 \xe9'],
  ])('a record %s is refused, not garbled', (_name, bytes) => {
    const text = Buffer.concat([Buffer.from(`{"a":"${bytes}"}\n`, 'latin1'), Buffer.from(B)]);
    expect(read(text)).toEqual(['f:1 the record is not in UTF-8: save the file as UTF-8', `f:2 ${B}`]);
  });

  test('a record over the size limit is skipped, and one just under it is kept', () => {
    const sized = (megabytes) => `{"sql":"${'x'.repeat(megabytes * 2 ** 20 - 20)}"}`;
    const entries = split(`${sized(5)}\n${sized(2)}\n${A}`, { chunkSize: 65_536, maxMegabytes: 2 });
    expect(entries.map((entry) => [entry.where, isRecord(entry) ? entry.json.length : entry.message])).toEqual([
      ['f:1', 'the record is larger than 2 MB, or is never closed'],
      ['f:2', sized(2).length],
      ['f:3', Buffer.byteLength(A)],
    ]);
  });
});
