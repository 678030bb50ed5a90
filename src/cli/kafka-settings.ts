// The settings of `serve` for consuming Kafka. No flag takes a secret, since other users can see a command line.
import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { type Command, Option } from 'commander';
import { type KafkaSettings, SASL_MECHANISMS } from '../../ingestors/connectors/kafka/protocol.js';
import { unique } from '../base/collections.js';
import { messageOf, SetupError } from '../base/errors.js';
import { readTextFile } from '../base/files.js';
import { amount, isOn, itemsOf, type Variable, variable } from '../base/settings.js';

export interface KafkaOptions {
  kafkaBrokers?: string;
  kafkaTopics?: string;
  kafkaGroup?: string;
  kafkaStart?: string;
}

const DEFAULT_PORT = 9092;
const SESSION_SECONDS = { usual: 30, most: 1800 };
const BROKER = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;
const TOPIC = /^[\w.-]{1,249}$/;

export function addKafkaOptions(command: Command): Command {
  const option = (name: string, value: string, description: string): Option =>
    new Option(`--kafka-${name} <${value}>`, description).env(`HEADWATER_KAFKA_${name.toUpperCase()}`);
  return command
    .addOption(option('brokers', 'list', 'consume OpenLineage events from this Kafka: HOST:PORT, with commas'))
    .addOption(option('topics', 'list', 'the topics to consume, with commas'))
    .addOption(option('group', 'name', 'the consumer group (default: headwater)'))
    .addOption(option('start', 'position', 'where a new group starts: earliest (the default) or latest'));
}

function brokerOf(text: string, index: number): KafkaSettings['brokers'][number] {
  const [, address, host = address, port = DEFAULT_PORT] = BROKER.exec(text) ?? [];
  if (host && Number(port) > 0 && Number(port) <= 65_535) return { host, port: Number(port) };
  // The error does not quote the text, since a URL may hold a password.
  throw new SetupError(`Kafka broker ${index + 1} must be HOST:PORT, such as kafka.example.com:9092, with no scheme.`);
}

function topicOf(text: string): string {
  if (TOPIC.test(text)) return text;
  throw new SetupError(`"${text}" is not a Kafka topic, which has up to 249 letters, digits, dots, _ and -.`);
}

async function fileIn(name: Variable): Promise<string | undefined> {
  const path = variable(name);
  try {
    return path && (await readTextFile(path));
  } catch (error) {
    // The error leaves out the path, since the variable may hold the secret itself by mistake.
    throw new SetupError(`${name} must name a file. ${messageOf(error).replaceAll(path ?? '', 'it')}`);
  }
}

/** A password may end in spaces, so only the line end that an editor leaves in a file is removed. */
async function secret(name: Extract<Variable, `HEADWATER_${string}_PASSWORD`>): Promise<string | undefined> {
  const [given, filed] = [process.env[name] || undefined, await fileIn(`${name}_FILE`)];
  if (given && filed) throw new SetupError(`Set ${name} or ${name}_FILE, not both.`);
  return given ?? filed?.replace(/[\r\n]+$/, '');
}

function check(problem: string, attempt: () => unknown): void {
  try {
    attempt();
  } catch (error) {
    throw new SetupError(`${problem} (${messageOf(error)}).`);
  }
}

async function tlsSettings(): Promise<KafkaSettings['tls']> {
  const [ca, cert, key, passphrase] = await Promise.all([
    fileIn('HEADWATER_KAFKA_TLS_CA_FILE'),
    fileIn('HEADWATER_KAFKA_TLS_CERT_FILE'),
    fileIn('HEADWATER_KAFKA_TLS_KEY_FILE'),
    secret('HEADWATER_KAFKA_TLS_KEY_PASSWORD'),
  ]);
  const hasFiles = [ca, cert, key].some((text) => text !== undefined);
  if (!(variable('HEADWATER_KAFKA_TLS') ? isOn('HEADWATER_KAFKA_TLS') : hasFiles)) return undefined;
  if (!cert !== !key) {
    throw new SetupError('A client certificate needs HEADWATER_KAFKA_TLS_CERT_FILE and HEADWATER_KAFKA_TLS_KEY_FILE.');
  }
  // Node would silently ignore a CA that it cannot read.
  if (ca !== undefined) check('HEADWATER_KAFKA_TLS_CA_FILE must hold PEM certificates', () => new X509Certificate(ca));
  check("Kafka's client certificate and key must be PEM, belong together, and have the right password", () =>
    createSecureContext({ cert, key, passphrase }),
  );
  return { ca, cert, key, passphrase };
}

async function saslSettings(): Promise<KafkaSettings['sasl']> {
  const [named, username] = [variable('HEADWATER_KAFKA_SASL_MECHANISM'), variable('HEADWATER_KAFKA_SASL_USERNAME')];
  const password = await secret('HEADWATER_KAFKA_SASL_PASSWORD');
  if (!named && !username && !password) return undefined;
  const mechanism = SASL_MECHANISMS.find((known) => known === named?.toUpperCase());
  if (!mechanism) throw new SetupError(`HEADWATER_KAFKA_SASL_MECHANISM must be one of ${SASL_MECHANISMS.join(', ')}.`);
  if (username && password) return { mechanism, username, password };
  throw new SetupError('SASL needs HEADWATER_KAFKA_SASL_USERNAME, and HEADWATER_KAFKA_SASL_PASSWORD or its _FILE.');
}

export async function kafkaSettingsOf(options: KafkaOptions): Promise<KafkaSettings | undefined> {
  const [brokers, topics] = [itemsOf(options.kafkaBrokers ?? ''), itemsOf(options.kafkaTopics ?? '')];
  if (brokers.length === 0 && topics.length === 0) return undefined;
  if (brokers.length === 0 || topics.length === 0) {
    throw new SetupError('Kafka needs both --kafka-brokers and --kafka-topics, or their variables.');
  }
  const start = options.kafkaStart?.trim().toLowerCase() || 'earliest';
  if (start !== 'earliest' && start !== 'latest') throw new SetupError('--kafka-start must be earliest or latest.');
  return {
    brokers: brokers.map(brokerOf),
    topics: unique(topics).map(topicOf),
    group: options.kafkaGroup?.trim() || 'headwater',
    start,
    sessionSeconds: amount('HEADWATER_KAFKA_SESSION_SECONDS', SESSION_SECONDS.most) ?? SESSION_SECONDS.usual,
    tls: await tlsSettings(),
    sasl: await saslSettings(),
  };
}
