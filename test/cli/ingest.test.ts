import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { COPY, commandsFor, save, scratch, snapshot, write } from './harness.js';

const server = useServer();
const { json, output, transcript } = commandsFor(() => server.url);
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

test('however the same records are saved, the server knows them for the same', async () => {
  const records = [write('größe', { 客户: COPY }), write('next', { größe: COPY }), snapshot(1, { id: 'int' })];
  const pretty = JSON.stringify(records, null, '\t');
  mkdirSync(join(scratch, 'saved'));
  save('saved/array.json', pretty);
  save('saved/notepad.txt', `\ufeff${pretty.replaceAll('\n', '\r\n')}`);
  save('saved/powershell.json', Buffer.from(`\ufeff${lines(records)}`, 'utf16le'));
  save('saved/archive.ndjson.gz', gzipSync(lines(records)));
  save('saved/edited.json', `// by hand\n${pretty.replace(/(["\]}])(\n\t*[\]}])/g, '$1,$2')}`);
  save('saved/pasted.json', `\`\`\`json\n${pretty}\n\`\`\`\n`);

  expect(await output(['ingest', save('clean.ndjson', lines(records))])).toBe('Ingested 2 events and 1 snapshot.\n');
  expect(await output('ingest saved')).toBe('Ingested 12 events and 6 snapshots (18 already known).\n');
  expect(await output('ingest -', gzipSync(pretty))).toBe('Ingested 2 events and 1 snapshot (3 already known).\n');
  expect((await json('impact 客户')).datasets.map((hit) => hit.dataset.name)).toEqual(['größe', 'next']);
});

test('a bad record is reported by file and line, and the others are kept', async () => {
  save(
    'bad.ndjson',
    [
      lines([write('first', { source: COPY })]),
      '{"eventTime":"2026-01-01T00:00:00Z","job":{"namespace":"jobs",\n',
      lines([
        { ...write('undated', { source: COPY }), eventTime: '01/02/2026' },
        { ...write('odd', { source: COPY }), eventType: 'DONE' },
        { ...snapshot(1, {}), datasets: 'none' },
        write('last', { source: COPY }),
      ]),
    ].join(''),
  );
  expect(await transcript('ingest bad.ndjson missing.json')).toMatchInlineSnapshot(`
"
$ ingest bad.ndjson missing.json
! bad.ndjson:2: error: the record is cut short
! bad.ndjson:3: error: eventTime must be an ISO 8601 time after 1900, such as 2026-03-01T02:00:00Z, but it is "01/02/2026".
! bad.ndjson:4: warning: Read eventType "DONE" as OTHER: it is none of START, RUNNING, OTHER, COMPLETE, ABORT, FAIL.
! bad.ndjson:5: error: datasets must be a list, but it is "none".
! missing.json: error: no such file or folder
Ingested 3 events, with 4 errors and 1 warning.
exit 1
"
`);
  expect((await json('impact source')).datasets.map((hit) => hit.dataset.name)).toEqual(['first', 'last', 'odd']);
});

test('a complete snapshot with no datasets needs --force, and an empty input is an error', async () => {
  save('scan.json', lines([snapshot(1, { id: 'int' }, 'gone.table')]));
  save('failed.json', lines([{ ...snapshot(2, {}), complete: { prefix: 'gone.' }, datasets: [] }]));
  expect(
    await transcript('ingest scan.json failed.json', 'ingest failed.json --force', 'drift', 'ingest'),
  ).toMatchInlineSnapshot(`
"
$ ingest scan.json failed.json
! failed.json:1: error: A complete snapshot with no datasets would remove all in its scope, and is usually a failed scan. Send it with force if it is right.
Ingested 1 snapshot, with 1 error.
exit 1
$ ingest failed.json --force
Ingested 1 snapshot.
$ drift
gone.table  dataset removed  BREAKING
  seen     2026-01-02 00:00:00 UTC, in a snapshot by scan
  reached  nothing
$ ingest
! (stdin): warning: it holds no records
! Found no records to ingest.
exit 1
"
`);
});
