// One membership of the consumer group. It mends nothing: after any fault the server starts another.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterMetadata } from '@platformatic/kafka';
import { chunks } from '../../../src/base/collections.js';
import type { Position } from './batches.js';
import { type Client, createClient } from './client.js';
import { hindranceOf } from './faults.js';
import { type Fetched, fetchFrom } from './fetch.js';
import { startingPositions } from './positions.js';
import { type Assignment, type Message, type Notice, nameOf } from './protocol.js';

const MESSAGES_AT_ONCE = 500;
const IDLE_MILLISECONDS = 500;
/** How often it looks for missing topics, and measures the lag while the store keeps it waiting. */
const LOOK_MILLISECONDS = 2000;

export interface Server {
  tell(notice: Notice): void;
  /** Resolves once they are durable. */
  store(messages: Message[]): Promise<void>;
}

export class Session {
  private readonly client: Client;
  private readonly missing = new Set<string>();
  private lookedAt = 0;
  /** The topics and their sizes when it last asked to join. */
  private layout = '';
  /** A rebalance has ended since the positions were read, so some may be another member's. */
  private isStale = false;
  private positions: Position[] = [];
  private readonly newest = new Map<string, bigint>();
  private committing: Promise<void> = Promise.resolve();

  constructor(
    private readonly assignment: Assignment,
    private readonly server: Server,
  ) {
    this.client = createClient(assignment.settings);
    this.client.consumer.memberId = assignment.memberId ?? null;
    this.client.consumer.on('consumer:group:join', () => {
      this.isStale = true;
    });
  }

  /** Ends only by failing. */
  run(): Promise<never> {
    const { consumer } = this.client;
    return new Promise((_, reject) => {
      consumer.on('error', reject);
      // The library sends no heartbeat after one has failed.
      consumer.on('consumer:heartbeat:error', ({ error }) => reject(error));
      this.consume().catch(reject);
    });
  }

  /** Hands its partitions on at once, rather than when its session runs out. */
  async leave(): Promise<void> {
    await this.committing.catch(() => undefined);
    // Leaving would look them up, and one may be gone.
    this.client.consumer.topics.clear();
    await this.client.consumer.close();
  }

  private async consume(): Promise<never> {
    for (let wait = 0; ; ) {
      const cluster = await this.survey();
      if (this.isStale) await this.takePartitions();
      if (this.positions.length === 0) await sleep(IDLE_MILLISECONDS);
      const fetched = await fetchFrom(this.client.fetching, cluster, this.positions, wait);
      // An idle broker must not hold up one that has more.
      wait = fetched.some(({ position, end }) => end > position.offset) ? 0 : IDLE_MILLISECONDS;
      await this.handOver(fetched);
      // The first in a request is served first, so they take turns.
      this.positions.push(...this.positions.splice(0, 1));
    }
  }

  /** Joins the group, and does so again when a topic appears or grows. */
  private async survey(): Promise<ClusterMetadata> {
    const { consumer } = this.client;
    if (Date.now() - this.lookedAt > LOOK_MILLISECONDS) {
      for (const topic of this.assignment.settings.topics) if (!consumer.topics.has(topic)) await this.lookFor(topic);
      this.lookedAt = Date.now();
    }
    const cluster = await consumer.metadata({ topics: consumer.topics.current });
    const sizes = [...cluster.topics].map(([name, { id, partitionsCount }]) => `${name} ${id} ${partitionsCount}`);
    const layout = sizes.sort().join();
    if (layout !== this.layout) await consumer.joinGroup({});
    this.layout = layout;
    return cluster;
  }

  private async lookFor(topic: string): Promise<void> {
    const { consumer } = this.client;
    try {
      await consumer.metadata({ topics: [topic] });
      consumer.topics.track(topic);
    } catch (error) {
      const hindrance = hindranceOf(error, topic);
      if (!hindrance) throw error;
      if (!this.missing.has(topic)) this.warn(hindrance);
      this.missing.add(topic);
    }
  }

  private async takePartitions(): Promise<void> {
    this.isStale = false;
    this.positions = await startingPositions(this.client.consumer, this.assignment, (text) => this.warn(text));
    // Without an offset, `latest` would mean a later time after a restart, and what came between would be missed.
    await this.commit(this.positions);
    this.server.tell({ type: 'joined', partitions: this.positions, memberId: this.client.consumer.memberId });
  }

  private async handOver(fetched: readonly Fetched[]): Promise<void> {
    for (const { position, newest } of fetched) this.newest.set(nameOf(position), newest);
    this.tellLag();
    const all = fetched.flatMap(({ position, messages }) => messages.map((message) => ({ position, message })));
    for (const some of chunks(all, MESSAGES_AT_ONCE)) {
      if (this.isStale) return;
      const measuring = setInterval(() => void this.measure().catch(() => undefined), LOOK_MILLISECONDS);
      await this.server.store(some.map(({ message }) => message));
      clearInterval(measuring);
      await this.advance(new Map(some.map(({ position, message }) => [position, message.offset + 1n])));
    }
    await this.advance(new Map(fetched.map(({ position, end }) => [position, end])));
  }

  private async advance(offsets: Map<Position, bigint>): Promise<void> {
    const moved = [...offsets].filter(([position, offset]) => offset > position.offset);
    if (moved.length === 0) return;
    await this.commit(moved.map(([position, offset]) => Object.assign(position, { offset })));
    this.tellLag();
  }

  private async commit(positions: readonly Position[]): Promise<void> {
    const { consumer } = this.client;
    // The heir of a partition may be further on by now.
    const isOurs = ({ topic, partition }: Position): boolean =>
      (consumer.assignments ?? []).some((given) => given.topic === topic && given.partitions.includes(partition));
    const offsets = positions.filter(isOurs).map((position) => ({ ...position, leaderEpoch: -1 }));
    if (offsets.length === 0) return;
    this.committing = consumer.commit({ offsets });
    await this.committing;
  }

  private async measure(): Promise<void> {
    const { consumer } = this.client;
    for (const [topic, offsets] of await consumer.listOffsets({ topics: consumer.topics.current })) {
      for (const [partition, offset] of offsets.entries()) this.newest.set(nameOf({ topic, partition }), offset);
    }
    this.tellLag();
  }

  private tellLag(): void {
    const lags = this.positions.map(({ offset, ...partition }) => ({
      ...partition,
      lag: Math.max(Number((this.newest.get(nameOf(partition)) ?? offset) - offset), 0),
    }));
    this.server.tell({ type: 'lag', lags });
  }

  private warn(text: string): void {
    this.server.tell({ type: 'warning', text });
  }
}
