import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SetupError } from '../../../src/base/errors.js';
import { save, scratch } from '../../cli/harness.js';
import { selfSigned } from './certificates.js';
import { settingsWith } from './settings.js';

const FLAGS = { kafkaBrokers: 'kafka', kafkaTopics: 'events' };
const SASL = { SASL_MECHANISM: 'scram-sha-512', SASL_USERNAME: 'me' };
const file = (name, content) => join(scratch, save(name, content));
const [own, other] = [selfSigned('own', 'hunter2'), selfSigned('other')];
const PAIR = { TLS_CERT_FILE: file('own.crt', own.cert), TLS_KEY_FILE: file('own.key', own.key) };

test('Kafka is off unless it is named, and has defaults', async () => {
  expect(await settingsWith({ kafkaBrokers: '' })).toBeUndefined();
  expect(await settingsWith({ kafkaBrokers: 'kafka, 10.0.0.1:9093,[::1]:9094,', kafkaTopics: 'a.b, c,a.b' })).toEqual({
    brokers: [
      { host: 'kafka', port: 9092 },
      { host: '10.0.0.1', port: 9093 },
      { host: '::1', port: 9094 },
    ],
    topics: ['a.b', 'c'],
    group: 'headwater',
    start: 'earliest',
    sessionSeconds: 30,
  });
});

test('TLS is on by its setting or by a file, unless it is turned off', async () => {
  const ca = { TLS_CA_FILE: file('ca.crt', `Bag Attributes\n${other.cert}`) };
  expect((await settingsWith(FLAGS, { TLS: 'true' })).tls).toEqual({});
  expect((await settingsWith(FLAGS, ca)).tls.ca).toContain(other.cert);
  expect((await settingsWith(FLAGS, { ...ca, TLS: 'false' })).tls).toBeUndefined();
});

test.each([
  ['a line end', ' pass word \n'],
  ['a mark and CRLF', '\ufeff pass word \r\n'],
  ['UTF-16', Buffer.from('\ufeff pass word \r\n', 'utf16le')],
])('a password is read from a file with %s', async (_, content) => {
  const { sasl } = await settingsWith(FLAGS, { ...SASL, SASL_PASSWORD_FILE: file('password', content) });
  expect(sasl).toEqual({ mechanism: 'SCRAM-SHA-512', username: 'me', password: ' pass word ' });
});

test.each([
  [{ kafkaTopics: '' }, {}, 'both --kafka-brokers and --kafka-topics'],
  [{ kafkaBrokers: 'a,kafka://me:hunter2@b:1' }, {}, 'broker 2 must be HOST:PORT'],
  [{ kafkaBrokers: 'a:70000' }, {}, 'broker 1 must be HOST:PORT'],
  [{ kafkaTopics: 'a b' }, {}, '"a b" is not a Kafka topic'],
  [{ kafkaStart: 'now' }, {}, 'earliest or latest'],
  [{}, { SESSION_SECONDS: '30000' }, 'from 1 to 1,800'],
  [{}, { TLS: 'yes' }, 'true or false'],
  [{}, { TLS_CA_FILE: file('ca.jks', 'not PEM') }, 'must hold PEM certificates'],
  [{}, { TLS_CERT_FILE: PAIR.TLS_CERT_FILE }, 'and HEADWATER_KAFKA_TLS_KEY_FILE'],
  [{}, { ...PAIR, TLS_KEY_PASSWORD: 'hunter2!' }, 'the right password'],
  [{}, PAIR, 'the right password'],
  [{}, { ...PAIR, TLS_KEY_FILE: file('other.key', other.key) }, 'belong together'],
  [{}, { SASL_USERNAME: 'me', SASL_PASSWORD: 'hunter2' }, 'one of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512'],
  [{}, SASL, 'HEADWATER_KAFKA_SASL_PASSWORD or its _FILE'],
  [{}, { ...SASL, SASL_PASSWORD_FILE: 'hunter2' }, 'must name a file. Cannot read it: no such file.'],
  [{}, { ...SASL, SASL_PASSWORD: 'hunter2', SASL_PASSWORD_FILE: file('secret', 'hunter2') }, 'not both'],
])('bad settings are refused, and no password is shown: %#', async (flags, variables, reason) => {
  const error = await settingsWith({ ...FLAGS, ...flags }, variables).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toContain(reason);
  expect(error.message).not.toContain('hunter2');
});
