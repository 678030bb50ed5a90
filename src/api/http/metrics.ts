import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { now } from '../../base/time.js';
import { listWebhooks } from '../../features/webhooks/store.js';
import type { PendingFacts } from '../../writer/inbox/pending.js';
import type { Headwater } from '../service/headwater.js';

/** What /metrics shows. No label ever holds a user's text. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  private readonly facts = new Counter({
    name: 'headwater_facts_total',
    help: 'Events and snapshots that were sent to the ingest routes, by outcome.',
    labelNames: ['outcome'],
    registers: this.registers,
  });

  private readonly requests = new Histogram({
    name: 'headwater_request_duration_seconds',
    help: 'How long HTTP requests took.',
    labelNames: ['route', 'status'],
    registers: this.registers,
  });

  private readonly commits = new Histogram({
    name: 'headwater_commit_duration_seconds',
    help: 'How long commits took.',
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers: this.registers,
  });

  constructor({ heads, writer, followers, database, pending }: Headwater) {
    const lagOf = (positions: Iterable<number>): number =>
      [...positions].reduce((most, position) => Math.max(most, heads.head.changes - position), 0);
    writer.committer.onTimed = (seconds) => this.commits.observe(seconds);
    this.gauge('headwater_neo4j_up', '1 while Neo4j answers.', () => Number(!heads.outage));
    this.gauge('headwater_queued_requests', 'Facts and commands that wait for the writer.', () => writer.queueLength);
    this.gauge('headwater_subscriptions', 'Open subscriptions.', () => followers.positions.size);
    this.gauge('headwater_subscription_lag_changes', 'How far the slowest subscription is behind the feed.', () =>
      lagOf(followers.positions.values()),
    );
    this.gauge(
      'headwater_webhook_lag_changes',
      'How far the slowest webhook that is not stopped is behind.',
      async () => {
        // The other metrics matter most when this one cannot be had.
        const webhooks = heads.outage ? undefined : await listWebhooks(database).catch(() => undefined);
        return webhooks ? lagOf(webhooks.flatMap(({ stopped, cursor }) => (stopped ? [] : cursor))) : Number.NaN;
      },
    );
    this.gauge('headwater_journal_facts', 'Facts in the journal.', () => heads.head.facts);
    this.gauge('headwater_feed_changes', 'Changes in the feed.', () => heads.head.changes);
    this.gauge('headwater_queued_bytes', 'The size of the facts that wait for the writer.', () => writer.queuedBytes);
    const ofPending = (read: (summary: PendingFacts) => number) => async (): Promise<number> =>
      heads.outage ? Number.NaN : pending.summary().then(read, () => Number.NaN);
    this.gauge(
      'headwater_pending_facts',
      'Facts that are stored and have yet to be applied.',
      ofPending(({ facts }) => facts),
    );
    this.gauge(
      'headwater_pending_bytes',
      'Their size.',
      ofPending(({ bytes }) => bytes),
    );
    this.gauge(
      'headwater_pending_age_seconds',
      'How long the oldest of them has been pending.',
      ofPending(({ oldestAt }) => (oldestAt === undefined ? 0 : (now() - oldestAt) / 1e6)),
    );
    this.gauge('process_resident_memory_bytes', 'Resident memory of this process, without Neo4j.', () =>
      process.memoryUsage.rss(),
    );
  }

  countFact(outcome: 'accepted' | 'duplicate' | 'refused' | 'failed'): void {
    this.facts.inc({ outcome });
  }

  countRequest(route: string, status: number, milliseconds: number): void {
    this.requests.observe({ route, status }, milliseconds / 1000);
  }

  private gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({ name, help, registers: [], collect: async () => gauge.set(await read()) });
    this.registry.registerMetric(gauge);
  }
}
