import { EventEmitter, once } from 'node:events';
import { Unavailable } from '../../base/errors.js';
import type { Cypher } from '../neo4j/database.js';
import { type Head, readHead } from './head.js';

/** The newest head that this process knows of: from its own commits at once, and from other replicas' when it looks. */
export class HeadWatcher {
  /** Why the last look failed, while Neo4j is away. */
  outage: Unavailable | undefined;
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly cypher: Cypher,
    public head: Head,
  ) {}

  see(head: Head): void {
    const known = this.head;
    if (head.clock < known.clock || head.changes < known.changes) return;
    this.head = head;
    const marks = ['changes', 'rebuild', 'keyed', 'unparsed'] as const;
    if (marks.some((mark) => head[mark] !== known[mark])) this.events.emit('moved');
  }

  async look(): Promise<Head> {
    try {
      this.see(await readHead(this.cypher));
    } catch (error) {
      if (error instanceof Unavailable) this.outage = error;
      throw error;
    }
    this.outage = undefined;
    return this.head;
  }

  /** Returns a function that stops the listening. */
  onMove(listener: () => void): () => void {
    this.events.on('moved', listener);
    return () => this.events.off('moved', listener);
  }

  /** Waits until the feed has a change after this one, and no rebuild is under way. */
  async waitForChangeAfter(sequence: number, signal: AbortSignal): Promise<Head> {
    while (this.head.changes <= sequence || this.head.rebuild) await once(this.events, 'moved', { signal });
    return this.head;
  }
}
