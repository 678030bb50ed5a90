import { Counter, Gauge, Histogram, Registry } from 'prom-client';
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

  constructor({ heads, writer }: Headwater) {
    this.gauge('headwater_journal_facts', 'Facts in the journal.', () => heads.head.facts);
    this.gauge('headwater_feed_changes', 'Changes in the feed.', () => heads.head.changes);
    this.gauge('headwater_queued_bytes', 'The size of the facts that wait for the writer.', () => writer.queuedBytes);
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

  private gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ name, help, registers: [], collect: () => gauge.set(read()) });
    this.registry.registerMetric(gauge);
  }
}
