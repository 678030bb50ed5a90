import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import { messageOf } from '../../../src/base/errors.js';
import { packagePath } from '../../../src/base/package-root.js';
import { listed } from '../../../src/base/text.js';
import {
  type KafkaSettings,
  type Lag,
  type Message,
  nameOf,
  type SessionOptions,
  type WorkerCommand,
  type WorkerEvent,
} from './protocol.js';

const FIRST_PAUSE_MILLISECONDS = 500;
const LONGEST_PAUSE_MILLISECONDS = 30_000;
/** After a session that lasted this long, the pause before a retry starts again from the shortest. */
const STABLE_MILLISECONDS = 60_000;
const NAMED_PARTITIONS = 20;

export interface Sink {
  /** Resolves once the messages are stored, however long that takes. Rejects only if the signal is aborted. */
  store(messages: Message[], signal: AbortSignal): Promise<void>;
  /** Called with no argument when the server is no longer in the group. */
  setLag(lags?: Lag[]): void;
}

/** Reads topics in a worker thread until it is closed, and starts a new worker after any error. */
export class Subscription {
  private readonly closing = new AbortController();
  private readonly options: SessionOptions;
  private readonly running: Promise<void>;
  private lastError: string | undefined;

  constructor(
    settings: KafkaSettings,
    private readonly sink: Sink,
    private readonly log: Logger,
  ) {
    this.options = { settings, startedAt: Date.now() };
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
      if (Date.now() - began > STABLE_MILLISECONDS) pause = FIRST_PAUSE_MILLISECONDS;
      await sleep(pause, undefined, { signal }).catch(() => undefined);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS);
    }
  }

  private async session(): Promise<void> {
    const { signal } = this.closing;
    const worker = new Worker(packagePath('dist/ingestors/connectors/kafka/worker.js'), {
      workerData: this.options,
    });
    const send = (command: WorkerCommand): void => worker.postMessage(command, []);
    let storing = Promise.resolve();
    const settled = (): Promise<void> => storing.catch(() => undefined);
    const stop = (): void => void settled().then(() => send('stop'));
    signal.addEventListener('abort', stop);
    worker.on('error', (error) => this.fail(messageOf(error)));
    worker.on('message', (event: WorkerEvent) => {
      if (event.type !== 'messages') return this.handle(event);
      if (signal.aborted) return;
      // The replies keep the order of the batches, so that no offset is committed past a message that is not stored.
      storing = Promise.all([storing, this.sink.store(event.messages, signal)]).then(() => send('stored'));
      storing.catch((error: unknown) => {
        this.fail(messageOf(error));
        send('stop');
      });
    });
    await new Promise((resolve) => worker.once('exit', resolve));
    signal.removeEventListener('abort', stop);
    this.sink.setLag();
    await settled();
  }

  private handle(event: Exclude<WorkerEvent, { type: 'messages' }>): void {
    if (event.type === 'lag') this.sink.setLag(event.lags);
    else if (event.type === 'warning') this.log.warn(event.text);
    else if (event.type === 'failed') this.fail(event.reason);
    else {
      const names = listed(event.partitions.map(nameOf), NAMED_PARTITIONS) || 'no partition, as others have them all';
      this.log.info(`In the Kafka group ${this.options.settings.group}, reading ${names}.`);
      this.options.memberId = event.memberId;
      this.lastError = undefined;
    }
  }

  private fail(reason: string): void {
    if (!this.closing.signal.aborted && reason !== this.lastError) {
      this.log.warn(`Cannot read from Kafka, and will keep trying. ${reason}`);
    }
    this.lastError = reason;
  }
}
