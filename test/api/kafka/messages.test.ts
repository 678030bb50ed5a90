import { describe, expect, test } from '@jest/globals';
import { emptyAbortedBatches } from '../../../ingestors/connectors/kafka/consumer.js';
import { EXCERPT_LENGTH, excerptOf } from '../../../ingestors/connectors/kafka/excerpt.js';
import { readMessage } from '../../../ingestors/connectors/kafka/read-message.js';
import { LIMITS } from '../../../src/base/limits.js';

const EVENT = {
  eventTime: '2025-01-01T00:00:00Z',
  job: { namespace: 'postgres://me:hunter2@db', name: 'größe', facets: { sql: { query: "select 'hunter2'" } } },
  run: { runId: 'r', facets: { environmentVariables: { environmentVariables: [{ name: 'A', value: 'hunter2' }] } } },
};
const TEXT = JSON.stringify(EVENT);
const read = (value) => readMessage(Buffer.from(value), {});
const excerpt = (value) => excerptOf(Buffer.from(value), true);

describe('reading', () => {
  test('a mark, UTF-16 and a line end change nothing', () => {
    for (const value of [`\ufeff${TEXT}\r\n`, Buffer.from(`\ufeff${TEXT}`, 'utf16le')]) {
      expect(read(value).payload.digest).toBe(read(TEXT).payload.digest);
    }
  });

  test.each([
    ['', 'The message is empty.'],
    [`\0\0\0\0\x01${TEXT}`, /schema registry/],
    [`[${TEXT}]`, /a message of its own/],
    [JSON.stringify(TEXT), /encoded twice/],
    ['{"token": hunter2}', /^The message is not JSON\.$/],
    ['hunter2', /^The message is not JSON\.$/],
    [TEXT.slice(0, 20), /^The message is not JSON: Unterminated string/],
    [`${'{"a":'.repeat(600)}1${'}'.repeat(600)}`, /nested more than 500/],
  ])('says what is wrong: %#', (value, reason) => {
    expect(() => read(value)).toThrow(reason);
  });

  test('a message over the limit is neither read nor kept', () => {
    const value = new Uint8Array(LIMITS.ingestBodyBytes + 1).fill(32);
    expect(() => readMessage(value, {})).toThrow('The message has 67108865 bytes; the limit is 67108864.');
    expect(excerptOf(value)).toBeNull();
  });
});

describe('what is kept', () => {
  test.each([
    ['JSON', TEXT],
    ['a list', `[${TEXT}]`],
    ['two events', `${TEXT}\n${TEXT}`],
    ['JSON that was encoded twice', JSON.stringify(TEXT)],
    ['an envelope', JSON.stringify({ payload: TEXT })],
    ["Python's repr", TEXT.replaceAll('"', "'")],
  ])('of %s has names and no secret', (_, value) => {
    expect(excerpt(value)).toContain('größe');
    expect(excerpt(value)).not.toContain('hunter');
  });

  test('has no part of a secret, wherever the message was cut off', () => {
    for (let length = 0; length < TEXT.length; length += 1) expect(excerpt(TEXT.slice(0, length))).not.toContain('hun');
  });

  test('ends where binary data begins, and at the limit', () => {
    expect(excerpt('Obj\x01hunter2')).toBe('Obj…');
    expect(excerpt('x'.repeat(2 * EXCERPT_LENGTH))).toBe(`${'x'.repeat(EXCERPT_LENGTH)}…`);
  });
});

test('a fetch loses only what was aborted, where producers take turns', () => {
  const [PLAIN, DATA, MARKER] = [0, 16, 48];
  const kinds = [DATA, DATA, MARKER, PLAIN, DATA, MARKER, MARKER, DATA];
  const records = [1n, 2n, 1n, -1n, 1n, 1n, 2n, 1n].map((producerId, index) => ({
    firstOffset: BigInt(10 + index),
    attributes: kinds[index],
    producerId,
    records: [10 + index],
  }));
  const abortedTransactions = [5n, 17n].map((firstOffset) => ({ producerId: 1n, firstOffset }));
  emptyAbortedBatches({ records, abortedTransactions });
  const kept = records.filter(({ attributes }) => attributes !== MARKER).flatMap((batch) => batch.records);
  expect(kept).toEqual([11, 13, 14]);
});
