import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { excerptOf } from '../../../ingestors/connectors/kafka/excerpt.js';
import { type Lag, type Message, nameOf } from '../../../ingestors/connectors/kafka/protocol.js';
import { readMessage } from '../../../ingestors/connectors/kafka/read-message.js';
import type { Sink } from '../../../ingestors/connectors/kafka/subscription.js';
import { InvalidInput, messageOf, Unavailable } from '../../base/errors.js';
import { count, listed } from '../../base/text.js';
import type { Headwater } from '../service/headwater.js';
import type { KafkaMetrics } from './metrics.js';
import { setAside } from './set-aside.js';

/** How many messages are read before requests get a turn. */
const READ_AT_ONCE = 100;
const PAUSE_MILLISECONDS = 500;
/** How often an event's write must fail, while the store is healthy, before the event is set aside. */
const MAX_ATTEMPTS = 3;
const UNWRITABLE = "The event could not be written. The cause is in the server's log.";

interface Failure {
  message: Message;
  error: unknown;
}

/** Stores each message, either as a fact or among the messages that are set aside. */
export class KafkaIntake implements Sink {
  constructor(
    private readonly headwater: Headwater,
    private readonly metrics: KafkaMetrics,
    private readonly log: Logger,
  ) {}

  setLag(lags?: Lag[]): void {
    this.metrics.setLag(lags);
  }

  async store(messages: Message[], signal: AbortSignal): Promise<void> {
    let [pending, attempts, hasWaited] = [messages, 0, false];
    for (;;) {
      try {
        this.headwater.checkServing();
        const failures = await this.write(pending);
        pending = failures.map(({ message }) => message);
        const outage = failures.find(({ error }) => error instanceof Unavailable);
        if (outage) throw outage.error;
        const allInvalid = failures.every(({ error }) => error instanceof InvalidInput);
        // This throws if the store fails everybody, as it does with a changed password.
        if (!allInvalid) await this.headwater.settledHead();
        if (allInvalid || ++attempts >= MAX_ATTEMPTS) {
          await this.reject(failures);
          break;
        }
      } catch (error) {
        if (!hasWaited) this.log.warn(`Kafka messages wait for the store. ${messageOf(error)}`);
        [attempts, hasWaited] = [0, true];
      }
      await sleep(PAUSE_MILLISECONDS, undefined, { signal });
    }
    if (hasWaited) this.log.info('The store takes Kafka messages again.');
  }

  /** The messages are queued together, so that the writer commits many in one transaction. */
  private async write(messages: readonly Message[]): Promise<Failure[]> {
    const failures: Failure[] = [];
    const writes: Promise<unknown>[] = [];
    for (const message of messages) {
      writes.push(this.writeOne(message).catch((error: unknown) => failures.push({ message, error })));
      if (writes.length % READ_AT_ONCE === 0) await nextTurn();
    }
    await Promise.all(writes);
    return failures;
  }

  private async writeOne({ topic, value }: Message): Promise<void> {
    if (value === null) return this.metrics.count(topic, 'tombstone');
    const { writer, settings } = this.headwater;
    const observation = readMessage(value, { stripsLiterals: settings.stripSqlLiterals });
    const [duplicate] = await Promise.all(writer.observe([observation], `kafka:${topic}`));
    return this.metrics.count(topic, duplicate ? 'duplicate' : 'accepted');
  }

  private async reject(failures: readonly Failure[]): Promise<void> {
    if (failures.length === 0) return;
    const { database, settings } = this.headwater;
    const rejections = failures.map(({ message, error }) => ({
      message,
      reason: error instanceof InvalidInput ? error.message : UNWRITABLE,
      text: message.value && excerptOf(message.value, settings.stripSqlLiterals),
    }));
    await setAside(database, rejections);
    for (const { message, error } of failures) {
      this.metrics.count(message.topic, 'set_aside');
      if (!(error instanceof InvalidInput)) this.log.error(error);
    }
    // The reasons are left out, since they quote the messages and text cannot be erased from a log.
    const places = listed(failures.map(({ message }) => `${nameOf(message)} at ${message.offset}`));
    this.log.warn(
      `Set aside ${count(failures.length, 'Kafka message')}: ${places}. \`headwater kafka set-aside\` says why.`,
    );
  }
}
