// What is pending in the inbox, and how a read waits for it.
import { setTimeout as sleep } from 'node:timers/promises';
import { least } from '../../base/collections.js';
import { Unavailable } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import type { Micros } from '../../base/parse-time.js';
import { type PendingTotal, pendingTotals } from '../../store/inbox.js';
import type { Cypher } from '../../store/neo4j/database.js';

/**
 * A server trusts its last look at the inbox for this long, so that reads need no look of their own. In return, a fact
 * is acknowledged only this long after it was stored. So every server knows of a pending fact before its sender does.
 */
export const TRUSTED_MILLISECONDS = 400;
const WAITING_POLL_MILLISECONDS = 25;

export interface PendingFacts {
  facts: number;
  bytes: number;
  oldestAt: Micros | undefined;
}

export class Pending {
  private look: { began: number; totals: Promise<PendingTotal[]> } | undefined;

  constructor(
    private readonly cypher: Cypher,
    private readonly closing: AbortSignal,
  ) {}

  /** Of one actor, or else of all. It includes every fact that was stored more than `maxAge` milliseconds ago. */
  async totals(actor?: string, maxAge: number = TRUSTED_MILLISECONDS): Promise<PendingTotal[]> {
    const time = performance.now();
    if (!this.look || time - this.look.began >= maxAge) {
      const look = { began: time, totals: pendingTotals(this.cypher) };
      this.look = look;
      // A failure is not trusted, or reads would go on failing after Neo4j is back.
      look.totals.catch(() => {
        look.began = Number.NEGATIVE_INFINITY;
      });
    }
    return (await this.look.totals).filter((total) => total.actor === (actor ?? total.actor));
  }

  async summary(actor?: string, maxAge?: number): Promise<PendingFacts> {
    const totals = await this.totals(actor, maxAge);
    return {
      facts: totals.reduce((sum, { facts }) => sum + facts, 0),
      bytes: totals.reduce((sum, { bytes }) => sum + bytes, 0),
      oldestAt: totals.length > 0 ? least(totals.map(({ oldest }) => oldest)) : undefined,
    };
  }

  /**
   * Waits until the facts that are pending now, of one actor or of all, have been applied. Later ones are not waited
   * for, so a steady producer cannot starve a read. After `seconds` it gives up quietly, if the caller chose that time.
   * Returns whether there was anything to wait for.
   */
  async applied(actor?: string, seconds?: number): Promise<boolean> {
    const due = seconds === 0 ? [] : await this.totals(actor);
    if (due.length === 0) return false;
    const upTo = Math.max(...due.map(({ newest }) => newest));
    const deadline = performance.now() + 1000 * Math.min(seconds ?? Infinity, LIMITS.pendingWaitSeconds);
    while ((await this.totals(actor, WAITING_POLL_MILLISECONDS)).some(({ oldest }) => oldest <= upTo)) {
      if (this.closing.aborted) throw new Unavailable('Headwater is stopping.');
      if (performance.now() > deadline) {
        if (seconds !== undefined) break;
        throw new Unavailable(
          `Facts that this request must see are still pending after ${LIMITS.pendingWaitSeconds} s.`,
        );
      }
      await sleep(WAITING_POLL_MILLISECONDS);
    }
    return true;
  }
}
