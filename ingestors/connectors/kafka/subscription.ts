import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import { messageOf } from '../../../src/base/errors.js';
import { packagePath } from '../../../src/base/package-root.js';
import { listed } from '../../../src/base/text.js';
import {
  type Assignment,
  type KafkaSettings,
  type Lag,
  type Message,
  type Notice,
  nameOf,
  type Reply,
} from './protocol.js';

const FIRST_PAUSE_MILLISECONDS = 500;
const LONGEST_PAUSE_MILLISECONDS = 30_000;
/** A session that lasted this long was sound, so the pauses start anew. */
const SOUND_MILLISECONDS = 60_000;
const NAMED_PARTITIONS = 20;

export interface Sink {
  /** Resolves once they are durable, however long that takes. It gives up only if the signal is aborted. */
  store(messages: Message[], signal: AbortSignal): Promise<void>;
  /** Without lags, the server is not in the group. */
  track(lags?: Lag[]): void;
}

/** Reads topics until it is closed, whatever becomes of Kafka meanwhile. */
export class Subscription {
  private readonly closing = new AbortController();
  private readonly assignment: Assignment;
  private readonly running: Promise<void>;
  private lastFault: string | undefined;

  constructor(
    settings: KafkaSettings,
    private readonly sink: Sink,
    private readonly log: Logger,
  ) {
    this.assignment = { settings, startedAt: Date.now() };
    this.running = this.run();
  }

  /** Finishes the messages in hand, commits their offsets and leaves the group. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.closing;
    for (let pause = FIRST_PAUSE_MILLISECONDS; !signal.aborted; ) {
      const began = Date.now();
      await this.session().catch((error: unknown) => this.fail(messageOf(error)));
      if (Date.now() - began > SOUND_MILLISECONDS) pause = FIRST_PAUSE_MILLISECONDS;
      await sleep(pause, undefined, { signal }).catch(() => undefined);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS);
    }
  }

  private async session(): Promise<void> {
    const { signal } = this.closing;
    const worker = new Worker(packagePath('dist/ingestors/connectors/kafka/worker.js'), {
      workerData: this.assignment,
    });
    const reply = (word: Reply): void => worker.postMessage(word, []);
    let storing = Promise.resolve();
    const stop = (): void => void storing.then(() => reply('stop'));
    signal.addEventListener('abort', stop);
    worker.on('error', (error) => this.fail(messageOf(error)));
    worker.on('message', (notice: Notice) => {
      if (notice.type !== 'messages') return this.note(notice);
      if (signal.aborted) return;
      storing = this.sink.store(notice.messages, signal).then(
        () => reply('stored'),
        (error: unknown) => {
          this.fail(messageOf(error));
          reply('stop');
        },
      );
    });
    await new Promise((resolve) => worker.once('exit', resolve));
    signal.removeEventListener('abort', stop);
    this.sink.track();
    await storing;
  }

  private note(notice: Exclude<Notice, { type: 'messages' }>): void {
    if (notice.type === 'lag') this.sink.track(notice.lags);
    else if (notice.type === 'warning') this.log.warn(notice.text);
    else if (notice.type === 'failed') this.fail(notice.reason);
    else {
      const names = listed(notice.partitions.map(nameOf), NAMED_PARTITIONS) || 'no partition, as others have them all';
      this.log.info(`In the Kafka group ${this.assignment.settings.group}, reading ${names}.`);
      this.assignment.memberId = notice.memberId;
      this.lastFault = undefined;
    }
  }

  private fail(reason: string): void {
    if (!this.closing.signal.aborted && reason !== this.lastFault) {
      this.log.warn(`Cannot read from Kafka, and will keep trying. ${reason}`);
    }
    this.lastFault = reason;
  }
}
