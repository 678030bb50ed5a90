import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { constants, gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { readEntries } from '../../../../ingestors/formats/files/read-entries.js';
import { findSources } from '../../../../ingestors/formats/files/sources.js';
import { isRecord } from '../../../../src/model/files/entries.js';

// Hashes do not compress, so that the gzipped form spans several reads.
const event = (n) => `{"eventTime":"${createHash('sha512').update(`${n}`).digest('hex')}","name":"größe 客户 😀"}`;
const EVENTS = Array.from({ length: 1500 }, (_, n) => event(n));
const TEXT = `${EVENTS.join('\n')}\n`;

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'headwater-files-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

function save(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

async function read(...paths) {
  const records = [];
  const problems = [];
  for await (const entry of readEntries(await findSources(paths))) {
    if (isRecord(entry)) records.push(entry.json.toString());
    else problems.push(`${entry.where.slice(folder.length + 1)}: ${entry.kind}: ${entry.message}`);
  }
  return { records, problems };
}

const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8 with a byte order mark', `\ufeff${TEXT}`],
  ['UTF-16LE', utf16(`\ufeff${TEXT}`)],
  ['UTF-16BE', utf16(`\ufeff${TEXT}`).swap16()],
  ['UTF-16LE with no mark', utf16(TEXT)],
  ['UTF-16BE with no mark', utf16(TEXT).swap16()],
  ['gzip', gzipSync(TEXT)],
  ['gzip of UTF-16', gzipSync(utf16(`\ufeff${TEXT}`))],
  ['gzip twice over', gzipSync(gzipSync(TEXT))],
  ['gzip files joined', Buffer.concat([gzipSync(TEXT.slice(0, 1000)), gzipSync(TEXT.slice(1000))])],
  ['gzip padded with zeros', Buffer.concat([gzipSync(TEXT), Buffer.alloc(100_000)])],
])('reads %s, whatever the file is called', async (_name, content) => {
  expect(await read(save('events.txt', content))).toEqual({ records: EVENTS, problems: [] });
});

const unended = gzipSync(TEXT, { finishFlush: constants.Z_FULL_FLUSH });

const damaged = (cause) => `a.gz: error: the gzip data is damaged (${cause}), so it was not read to its end`;

test('keeps every record of a gzip that is cut off', async () => {
  expect(await read(save('a.gz', unended), save('b.json', event('next')))).toEqual({
    records: [...EVENTS, event('next')],
    problems: [damaged('unexpected end of file')],
  });
});

test.each([1, 90, 700])('keeps the %d records of a cut-off gzip, however slowly they are taken', async (amount) => {
  const path = save('a.gz', gzipSync(EVENTS.slice(0, amount).join('\n'), { finishFlush: constants.Z_FULL_FLUSH }));
  let records = 0;
  for await (const entry of readEntries(await findSources([path]))) {
    if (isRecord(entry) && records++ % 50 === 0) await sleep(5);
  }
  expect(records).toBe(amount);
});

test.each([
  ['turns to garbage', Buffer.concat([unended, Buffer.alloc(50, 0xff)]), 'invalid block type'],
  ['has a wrong checksum', Buffer.concat([gzipSync(TEXT).subarray(0, -8), Buffer.alloc(8)]), 'incorrect data check'],
  ['has text after it', Buffer.concat([gzipSync(TEXT), Buffer.from('done\n')]), 'incorrect header check'],
])('reports a gzip that %s, and keeps its records up to the last 16 KB', async (_name, content, cause) => {
  const { records, problems } = await read(save('a.gz', content), save('b.json', event('next')));
  expect(records).toEqual([...EVENTS.slice(0, records.length - 1), event('next')]);
  expect(records.length).toBeGreaterThan(EVENTS.length - 16_384 / Buffer.byteLength(EVENTS[0]) - 1);
  expect(problems.at(-1)).toBe(damaged(cause));
});

test('reads a folder to any depth, in order, and says what it skips', async () => {
  save('night-10.NDJSON', event(3));
  save('night-2/b.jsonl.gz', gzipSync(event(2)));
  save('night-2/a-20260302.000001', event(1));
  save('README.md', '[Notes](notes.md)');
  save('model.sql', '{{ config(materialized="view") }}');
  save('report.xlsx', 'PK\x03\x04');
  save('.hidden/c.json', event(4));
  symlinkSync(folder, join(folder, 'night-2', 'loop'));
  expect(await read(folder)).toEqual({
    records: [event(1), event(2), event(3)],
    problems: [
      'model.sql: warning: skipped, since it does not look like JSON',
      'README.md: warning: skipped, since it does not look like JSON',
      'report.xlsx: warning: skipped, since it does not look like JSON',
    ],
  });
});

test('says why a file cannot be read, and goes on to the next', async () => {
  const paths = [
    join(folder, 'missing.json'),
    save('empty.json', ''),
    save('events.zip', 'PK\x03\x04'),
    save('wide.json', Buffer.from('fffe00007b000000', 'hex')),
    save('good.json', event(1)),
  ];
  expect(await read(...paths)).toEqual({
    records: [event(1)],
    problems: [
      'missing.json: error: no such file or folder',
      'empty.json: warning: it holds no records',
      'events.zip: error: it is a zip archive: unpack it first',
      'wide.json: error: it is in UTF-32: save it as UTF-8',
    ],
  });
});

test('streams an array that never ends', async () => {
  let chunksRead = 0;
  async function* open() {
    yield Buffer.from('[');
    for (; ; chunksRead++) yield Buffer.from(`${event(chunksRead)},`);
  }
  let records = 0;
  for await (const entry of readEntries([{ name: 'endless', open }])) if (isRecord(entry) && ++records === 100) break;
  expect(chunksRead).toBe(99);
});
