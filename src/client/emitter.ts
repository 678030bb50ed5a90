import { PassThrough } from 'node:stream';
import { InvalidInput, messageOf } from '../base/errors.js';
import { type FileRecord, isRecord, recordOf } from '../model/files/entries.js';
import { checkProducer, completed, type LineageEvent } from '../model/openlineage/events.js';
import { inBatches } from './batches.js';
import { Client } from './client.js';
import { type ConnectionOptions, checkWhole, withDefaults } from './connection.js';
import { type Failure, Failures } from './failures.js';
import { Run, type RunStart } from './run.js';
import { Upload } from './upload.js';

export interface EmitterOptions extends ConnectionOptions {
  /** A URI for the program that emits, such as that of its repository. */
  producer: string;
  /** The most JSON that may wait to be acknowledged. By default 64 MB. */
  maxQueueBytes?: number | undefined;
  /** Called for each event that is lost. Without this listener, `flush` and `close` reject instead. */
  onFailure?: ((failure: Failure) => void) | undefined;
  /** Called for each part of an accepted event that the server skipped. The default is `process.emitWarning`. */
  onWarning?: ((message: string, event: LineageEvent) => void) | undefined;
}

const MAX_QUEUE_BYTES = 64 * 1024 * 1024;

function warn(message: string): void {
  process.emitWarning(message, 'HeadwaterWarning');
}

function eventIn(record: FileRecord): LineageEvent {
  return JSON.parse(record.json.toString());
}

/** Sends OpenLineage events in the background, in order, in gzipped batches. */
export class Emitter {
  private readonly client: Client;
  private readonly maxQueueBytes: number;
  private readonly failures = new Failures();
  /** The events emitted since the last flush. A flush ends this stream, so that its last batch is sent at once. */
  private queue: PassThrough | undefined;
  private queuedBytes = 0;
  private emitted = 0;
  private sending: Promise<void> = Promise.resolve();
  private flushes = 0;
  private isClosed = false;

  constructor(private readonly options: EmitterOptions) {
    checkProducer(options.producer);
    checkWhole('maxQueueBytes', options.maxQueueBytes);
    this.maxQueueBytes = options.maxQueueBytes ?? MAX_QUEUE_BYTES;
    this.client = new Client({ ...withDefaults(options), retriesFailures: true });
  }

  /** Queues an event, and never waits. False if the queue was full, which counts as a failure. */
  emit(event: LineageEvent): boolean {
    return this.enqueue(this.recordFor(event));
  }

  /** Queues any number of events, and waits for the server whenever the queue is full. */
  async emitAll(events: Iterable<LineageEvent> | AsyncIterable<LineageEvent>): Promise<void> {
    for await (const event of events) {
      const record = this.recordFor(event);
      while (this.queuedBytes > 0 && !this.hasRoomFor(record)) await this.drain();
      this.enqueue(record);
    }
  }

  /** Emits a START, and returns the run for its later events. */
  startRun(start: RunStart): Run {
    return new Run((event) => this.emit(event), start);
  }

  /** Waits until all that was emitted is stored or lost. Without `onFailure`, it rejects if any was lost. */
  async flush(): Promise<void> {
    this.flushes++;
    await this.drain();
    this.flushes--;
    this.failures.raise();
  }

  /** Flushes, and takes no more events. */
  close(): Promise<void> {
    this.isClosed = true;
    return this.flush();
  }

  private recordFor(event: LineageEvent): FileRecord {
    if (this.isClosed) throw new InvalidInput('The emitter is closed.');
    return recordOf('event', String(++this.emitted), completed(event, this.options.producer));
  }

  private hasRoomFor({ json }: FileRecord): boolean {
    return this.queuedBytes + json.length <= this.maxQueueBytes;
  }

  private enqueue(record: FileRecord): boolean {
    if (!this.hasRoomFor(record)) {
      this.fail(record, 'dropped', `The queue has no room: maxQueueBytes is ${this.maxQueueBytes}.`);
      return false;
    }
    if (!this.queue) {
      const queue = new PassThrough({ objectMode: true });
      this.sending = this.sending.then(() => this.send(queue));
      this.queue = queue;
    }
    this.queuedBytes += record.json.length;
    this.queue.write(record);
    return true;
  }

  private drain(): Promise<void> {
    this.queue?.end();
    this.queue = undefined;
    return this.sending;
  }

  private async send(queue: PassThrough): Promise<void> {
    let outage: string | undefined;
    for await (const batch of inBatches(queue[Symbol.asyncIterator]())) {
      const records = batch.filter(isRecord);
      // Once a batch has failed during a flush, the rest are given up, so that the caller sits out the
      // retries only once.
      if (outage) for (const record of records) this.fail(record, 'undelivered', outage);
      else outage = await this.sendBatch(records);
      for (const { json } of records) this.queuedBytes -= json.length;
      if (!queue.writableEnded) outage = undefined;
    }
  }

  /** Returns why the batch as a whole failed, if it did. */
  private async sendBatch(records: FileRecord[]): Promise<string | undefined> {
    const unrefused = new Map(records.map((record) => [record.where, record]));
    const { onWarning = warn } = this.options;
    const upload = new Upload(this.client, {
      onProblem: (kind, where, message) => {
        const record = unrefused.get(where) as FileRecord;
        if (kind === 'warning') return tell(() => onWarning(message, eventIn(record)));
        unrefused.delete(where);
        this.fail(record, 'refused', message);
      },
    });
    try {
      await upload.sendBatch(records);
      return undefined;
    } catch (error) {
      for (const record of unrefused.values()) this.fail(record, 'undelivered', messageOf(error));
      return messageOf(error);
    }
  }

  private fail(record: FileRecord, kind: Failure['kind'], reason: string): void {
    const { onFailure } = this.options;
    const failure = { event: eventIn(record), kind, reason };
    if (onFailure) return tell(() => onFailure(failure));
    // Only `flush` reports failures, so a program that never flushes gets a warning of the first.
    if (this.failures.add(failure) && this.flushes === 0) warn(`A lineage event was lost: ${reason}`);
  }
}

/** A listener that throws must not stop the sending. */
function tell(listener: () => void): void {
  try {
    listener();
  } catch (error) {
    warn(`A listener of the emitter threw: ${messageOf(error)}`);
  }
}
