import { count } from '../base/text.js';
import type { LineageEvent } from '../model/openlineage/events.js';

/** An event that the server is not known to have stored. */
export interface Failure {
  /** As it was sent, with its time. Emitting it again is safe, since the server ignores repeats. */
  event: LineageEvent;
  /**
   * `refused`: by the server, for this event alone. `undelivered`: its request failed. `dropped`: the queue was full.
   */
  kind: 'refused' | 'undelivered' | 'dropped';
  reason: string;
}

/** Events were lost since the last flush. */
export class EmitError extends Error {
  override readonly name = 'EmitError';

  constructor(
    /** The first hundred. */
    readonly failures: Failure[],
    /** How many there were. */
    readonly total: number,
  ) {
    super(`${count(total, 'lineage event')} did not reach Headwater: ${failures[0]?.reason}`);
  }
}

const MOST_KEPT = 100;

/** Collects an emitter's failures until the next flush throws them. */
export class Failures {
  private kept: Failure[] = [];
  private total = 0;

  /** Returns whether this is the first failure since `raise` was last called. */
  add(failure: Failure): boolean {
    if (this.kept.length < MOST_KEPT) this.kept.push(failure);
    return ++this.total === 1;
  }

  raise(): void {
    const { kept, total } = this;
    [this.kept, this.total] = [[], 0];
    if (total > 0) throw new EmitError(kept, total);
  }
}
