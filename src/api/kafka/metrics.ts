import { Counter, Gauge, type Registry } from 'prom-client';
import type { Lag } from '../../../ingestors/connectors/kafka/protocol.js';

const OUTCOMES = ['accepted', 'duplicate', 'set_aside', 'tombstone'] as const;

export type Outcome = (typeof OUTCOMES)[number];

export class KafkaMetrics {
  private readonly messages: Counter;
  private readonly lag: Gauge;
  private readonly connected: Gauge;

  constructor(registry: Registry, topics: readonly string[]) {
    const registers = [registry];
    this.messages = new Counter({
      name: 'headwater_kafka_messages_total',
      help: 'Kafka messages that were consumed, by outcome.',
      labelNames: ['topic', 'outcome'],
      registers,
    });
    this.lag = new Gauge({
      name: 'headwater_kafka_lag',
      help: 'Offsets that are still to be consumed, in each partition that this server has.',
      labelNames: ['topic', 'partition'],
      registers,
    });
    this.connected = new Gauge({
      name: 'headwater_kafka_connected',
      help: '1 while this server is in touch with Kafka.',
      registers,
    });
    // An alert on a counter's growth misses the first message unless the counter was there before.
    for (const topic of topics) for (const outcome of OUTCOMES) this.messages.inc({ topic, outcome }, 0);
  }

  count(topic: string, outcome: Outcome): void {
    this.messages.inc({ topic, outcome });
  }

  setLag(lags?: readonly Lag[]): void {
    this.connected.set(lags ? 1 : 0);
    this.lag.reset();
    for (const { topic, partition, lag } of lags ?? []) this.lag.set({ topic, partition }, lag);
  }
}
