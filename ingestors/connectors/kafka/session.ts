// One membership of the consumer group. A session repairs nothing: after any error, Subscription starts another.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Consumer, type Message as Fetched, MessagesStream } from '@platformatic/kafka';
import { chunks, unique } from '../../../src/base/collections.js';
import { IDLE_MILLISECONDS, ReadCommittedConsumer } from './consumer.js';
import { topicProblemOf } from './errors.js';
import { startingPositions } from './positions.js';
import { type Message, nameOf, type Position, type SessionOptions, type WorkerEvent } from './protocol.js';

const BATCH_SIZE = 500;
/** With more than one batch in hand, the server reads the next while Neo4j commits the last. */
const BATCHES_IN_HAND = 6;
/** How often to look for missing topics, and to measure the lag while waiting for the store. */
const CHECK_MILLISECONDS = 2000;

export interface Server {
  send(notice: WorkerEvent): void;
  /** Resolves once the messages, and all that were given before them, are stored. */
  store(messages: Message[]): Promise<void>;
}

export class Session {
  private readonly consumer: Consumer;
  private readonly missing = new Set<string>();
  private checkedAt = 0;
  /** The topics and their partition counts at the last request to join the group. */
  private joinedTopics = '';
  /** A rebalance has ended since the positions were read, so some partitions may now be another member's. */
  private hasRebalanced = false;
  private positions: Position[] = [];
  private endOffsets = new Map<string, bigint[]>();
  /** The batches that the server was given, oldest first. Each resolves when its offsets are committed. */
  private readonly inHand: Promise<void>[] = [];
  private storing: Promise<void> = Promise.resolve();
  private committing: Promise<void> = Promise.resolve();

  constructor(
    private readonly options: SessionOptions,
    private readonly server: Server,
  ) {
    this.consumer = new ReadCommittedConsumer(options.settings);
    this.consumer.memberId = options.memberId ?? null;
    this.consumer.on('consumer:group:join', () => {
      this.hasRebalanced = true;
    });
  }

  /** Consumes until an error occurs, and then rejects with it. */
  run(): Promise<never> {
    const { consumer } = this;
    return new Promise((_, reject) => {
      consumer.on('error', reject);
      // The library sends no heartbeat after one has failed.
      consumer.on('consumer:heartbeat:error', ({ error }) => reject(error));
      this.consume().catch(reject);
    });
  }

  /** Leaves the group, so that other members get the partitions without waiting for the session to time out. */
  async leave(): Promise<void> {
    await this.committing.catch(() => undefined);
    // Closing would look up the topics, and fail if one has been deleted.
    this.consumer.topics.clear();
    await this.consumer.close();
  }

  private async consume(): Promise<never> {
    for (;;) {
      await this.joinIfTopicsChanged();
      if (this.hasRebalanced) await this.readUntilRebalance();
      else await sleep(IDLE_MILLISECONDS);
      this.reportLag();
    }
  }

  /** The library does not notice a topic that appears or gains partitions. */
  private async joinIfTopicsChanged(): Promise<void> {
    const { consumer } = this;
    if (Date.now() - this.checkedAt > CHECK_MILLISECONDS) {
      for (const topic of this.options.settings.topics) if (!consumer.topics.has(topic)) await this.lookFor(topic);
      this.checkedAt = Date.now();
    }
    const cluster = await consumer.metadata({ topics: consumer.topics.current });
    const sizes = [...cluster.topics].map(([name, { id, partitionsCount }]) => `${name} ${id} ${partitionsCount}`);
    const joinedTopics = sizes.sort().join();
    if (joinedTopics !== this.joinedTopics) await consumer.joinGroup({});
    this.joinedTopics = joinedTopics;
  }

  private async lookFor(topic: string): Promise<void> {
    const { consumer } = this;
    try {
      await consumer.metadata({ topics: [topic] });
      consumer.topics.track(topic);
    } catch (error) {
      const problem = topicProblemOf(error, topic);
      if (!problem) throw error;
      if (!this.missing.has(topic)) this.warn(problem);
      this.missing.add(topic);
    }
  }

  /** A stream that outlived a rebalance would go back to the committed offsets, and repeat the messages in hand. */
  private async readUntilRebalance(): Promise<void> {
    this.hasRebalanced = false;
    this.positions = await startingPositions(this.consumer, this.options, (text) => this.warn(text));
    // Without an offset, `latest` would mean a later time after a restart, and what came between would be missed.
    await this.commit(this.positions);
    this.server.send({ type: 'joined', partitions: this.positions, memberId: this.consumer.memberId });
    const topics = unique(this.positions.map(({ topic }) => topic));
    const stream = new MessagesStream(this.consumer, { topics, mode: 'manual', offsets: this.positions });
    // A stream fetches only while it has a reader. Its errors are thrown below.
    stream.on('readable', () => undefined).on('error', () => undefined);
    while (!this.hasRebalanced) {
      if (stream.errored) throw stream.errored;
      // Unless it is paused, an idle broker's replies make the stream fetch from the other brokers without limit.
      await this.storeBuffered(stream.pause());
      await this.joinIfTopicsChanged();
      const signal = AbortSignal.timeout(IDLE_MILLISECONDS);
      if (stream.resume().readableLength === 0) await once(stream, 'fetch', { signal }).catch(() => undefined);
    }
    stream.destroy();
    await this.waitForBatches(0);
  }

  private async storeBuffered(stream: MessagesStream<Buffer, Buffer, Buffer, Buffer>): Promise<void> {
    const messages: Message[] = [];
    while (stream.readableLength > 0) {
      const { topic, partition, offset, timestamp, value } = stream.read() as Fetched;
      // The value is copied, since a view would take the broker's whole reply with it to the server's thread.
      messages.push({ topic, partition, offset, timestamp, value: value ? new Uint8Array(value) : null });
    }
    // These offsets are also past the markers and aborted batches that follow the last message.
    const fetchedTo = new Map([...stream.offsetsToFetch].map(([key, offset]) => [key.replace(':', '-'), offset]));
    if (messages.length > 0) await this.measureLag();
    const batches = [...chunks(messages, BATCH_SIZE)];
    const last = batches.pop() ?? [];
    for (const batch of batches) {
      await this.store(batch, new Map(batch.map((message) => [nameOf(message), message.offset + 1n])));
    }
    await this.store(last, fetchedTo);
  }

  private async store(batch: Message[], offsets: Map<string, bigint>): Promise<void> {
    if (this.hasRebalanced) return;
    if (batch.length > 0) this.storing = this.server.store(batch);
    const committed = this.storing.then(() => this.advance(offsets));
    // A failure is thrown when the batch is waited for.
    committed.catch(() => undefined);
    this.inHand.push(committed);
    await this.waitForBatches(BATCHES_IN_HAND - 1);
  }

  private async waitForBatches(left: number): Promise<void> {
    const measuring = setInterval(() => void this.measureLag(), CHECK_MILLISECONDS);
    while (this.inHand.length > left) await this.inHand.shift();
    clearInterval(measuring);
  }

  private async advance(offsets: Map<string, bigint>): Promise<void> {
    const moved = this.positions.filter((position) => (offsets.get(nameOf(position)) ?? 0n) > position.offset);
    await this.commit(moved.map((position) => Object.assign(position, { offset: offsets.get(nameOf(position)) })));
    this.reportLag();
  }

  private async commit(positions: readonly Position[]): Promise<void> {
    const { consumer } = this;
    // A partition's new owner may have committed a later offset by now.
    const isOurs = ({ topic, partition }: Position): boolean =>
      (consumer.assignments ?? []).some((given) => given.topic === topic && given.partitions.includes(partition));
    const offsets = positions.filter(isOurs).map((position) => ({ ...position, leaderEpoch: -1 }));
    if (offsets.length === 0) return;
    this.committing = this.committing.then(() => consumer.commit({ offsets }));
    await this.committing;
  }

  private async measureLag(): Promise<void> {
    const topics = this.consumer.topics.current;
    this.endOffsets = await this.consumer.listOffsets({ topics }).catch(() => this.endOffsets);
    this.reportLag();
  }

  private reportLag(): void {
    const lags = this.positions.map(({ topic, partition, offset }) => {
      const end = this.endOffsets.get(topic)?.[partition] ?? offset;
      return { topic, partition, lag: Math.max(Number(end - offset), 0) };
    });
    this.server.send({ type: 'lag', lags });
  }

  private warn(text: string): void {
    this.server.send({ type: 'warning', text });
  }
}
