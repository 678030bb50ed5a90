import type { Logger } from 'pino';
import { excerptOf } from '../../../ingestors/connectors/kafka/excerpt.js';
import { type Lag, type Message, nameOf } from '../../../ingestors/connectors/kafka/protocol.js';
import { readMessage } from '../../../ingestors/connectors/kafka/read-message.js';
import type { Sink } from '../../../ingestors/connectors/kafka/subscription.js';
import { keyOf } from '../../base/digest.js';
import { InvalidInput, messageOf } from '../../base/errors.js';
import { count, listed } from '../../base/text.js';
import { setAside } from '../../store/set-aside.js';
import { applyEach, type Failure, reasonToSetAside } from '../../writer/apply-each.js';
import type { Headwater } from '../service/headwater.js';
import type { KafkaMetrics } from './metrics.js';

/** Stores each message, either as a fact or among the messages that are set aside. */
export class KafkaIntake implements Sink {
  private waitingBatches = 0;

  constructor(
    private readonly headwater: Headwater,
    private readonly metrics: KafkaMetrics,
    private readonly log: Logger,
  ) {}

  setLag(lags?: Lag[]): void {
    this.metrics.setLag(lags);
  }

  store(messages: Message[], signal: AbortSignal): Promise<void> {
    return applyEach(
      messages,
      {
        apply: (message) => this.writeOne(message),
        checkStore: () => this.headwater.settledHead(),
        onOutage: (cause) => this.logOutage(cause),
        setAside: (failures) => this.reject(failures),
      },
      signal,
    );
  }

  /** Several batches wait out one outage, which is logged once. */
  private logOutage(cause?: unknown): void {
    if (cause && this.waitingBatches === 0) this.log.warn(`Kafka messages wait for the store. ${messageOf(cause)}`);
    this.waitingBatches += cause ? 1 : -1;
    if (this.waitingBatches === 0) this.log.info('The store takes Kafka messages again.');
  }

  private async writeOne({ topic, value }: Message): Promise<void> {
    if (value === null) return this.metrics.count(topic, 'tombstone');
    const { writer, settings } = this.headwater;
    this.headwater.checkServing();
    const observation = readMessage(value, { stripsLiterals: settings.stripSqlLiterals });
    const [duplicate] = await Promise.all(writer.observe([observation], `kafka:${topic}`));
    return this.metrics.count(topic, duplicate ? 'duplicate' : 'accepted');
  }

  private async reject(failures: readonly Failure<Message>[]): Promise<void> {
    const { database, settings } = this.headwater;
    const rejections = failures.map(({ item: { topic, partition, offset, timestamp, value }, error }) => ({
      // A topic that is made again uses its offsets again.
      key: keyOf(topic, partition, String(offset), String(timestamp)),
      topic,
      partition,
      offset: String(offset),
      reason: reasonToSetAside(error),
      bytes: value?.length ?? 0,
      text: value && excerptOf(value, settings.stripSqlLiterals),
    }));
    await setAside(database, rejections);
    for (const { item: message, error } of failures) {
      this.metrics.count(message.topic, 'set_aside');
      if (!(error instanceof InvalidInput)) this.log.error(error);
    }
    // The reasons are left out, since they quote the messages and text cannot be erased from a log.
    const places = listed(failures.map(({ item: message }) => `${nameOf(message)} at ${message.offset}`));
    this.log.warn(
      `Set aside ${count(failures.length, 'Kafka message')}: ${places}. \`headwater kafka set-aside\` says why.`,
    );
  }
}
