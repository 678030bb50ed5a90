import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { pino } from 'pino';
import { apiAt } from '../../support/api.js';
import { builders } from '../../support/facts.js';
import { startServer, stopServers } from '../../support/server.js';
import { startBroker } from './broker.js';
import { settingsWith } from './settings.js';

const PATIENCE_MILLISECONDS = 60_000;

/** Repeats an assertion until it holds. */
export async function eventually(assertion) {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await sleep(50)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Runs that differ, numbered from `first`. */
export function runs(amount, first = 0) {
  const { done } = builders('kafka');
  return Array.from({ length: amount }, (_, index) => done('load', first + index, 'a -> b', { cols: 'b.x <- a.x' }));
}

/** Values go to the partitions in turn. One that is not a Buffer or null is sent as JSON. */
export function messagesOf(topic, values, partitions = 1) {
  return values.map((value, index) => ({
    topic,
    partition: index % partitions,
    value: value === null || Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value)),
  }));
}

export function useKafka() {
  let [broker, producer] = [];
  beforeAll(async () => {
    broker = await startBroker();
    // It tries again while a new topic has no leader, which must not double a message.
    producer = broker.producer({ idempotent: true });
  });
  afterEach(stopServers);
  afterAll(() => broker?.stop());

  return {
    get broker() {
      return broker;
    },
    create: (topic, partitions = 1, configs = []) =>
      broker.admin.createTopics({ topics: [topic], partitions, configs }),
    send: (topic, values, partitions = 1) =>
      eventually(() => {
        producer.clearMetadata();
        return producer.send({ messages: messagesOf(topic, values, partitions) });
      }),
    /** The sum of a group's offsets. */
    async committed(group) {
      const [{ topics }] = await broker.admin.listConsumerGroupOffsets({ groups: [group] });
      return topics.flatMap(({ partitions }) => partitions).reduce((sum, one) => sum + Number(one.committedOffset), 0);
    },
    /** A server in this process. Its group has the name of its first topic. */
    async serve(topics, { port = broker.port, group = topics.split(',')[0], start, variables = {}, ...options } = {}) {
      const flags = { kafkaBrokers: `127.0.0.1:${port}`, kafkaTopics: topics, kafkaGroup: group, kafkaStart: start };
      const kafka = await settingsWith(flags, { SESSION_SECONDS: '6', ...variables });
      const lines = [];
      const log = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
      const server = await startServer({ ...options, kafka, log });
      const api = apiAt(server.url, 'kafka');
      return {
        ...server,
        api,
        lines,
        runCount: async () => (await api.ask('runs { totalCount }')).totalCount,
        setAside: async (selection) => (await api.ask(`setAsideMessages { nodes { ${selection} } }`)).nodes.reverse(),
        /** The sum of the Kafka metrics whose lines hold a text. */
        async metric(text) {
          const all = (await (await fetch(`${server.url}/metrics`)).text()).split('\n');
          const found = all.filter((line) => line.startsWith('headwater_kafka_') && line.includes(text));
          return found.length > 0 ? found.reduce((sum, line) => sum + Number(line.split(' ')[1]), 0) : undefined;
        },
      };
    },
  };
}
