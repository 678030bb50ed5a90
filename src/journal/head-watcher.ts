import { EventEmitter, once } from 'node:events';
import type { Cypher } from '../neo4j/database.js';
import { type Head, readHead } from './head.js';

/** The newest head that this process knows of: from its own commits at once, and from other replicas' when it looks. */
export class HeadWatcher {
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly cypher: Cypher,
    public head: Head,
  ) {}

  see(head: Head): void {
    const known = this.head;
    if (head.clock < known.clock || head.changes < known.changes) return;
    this.head = head;
    if (head.changes > known.changes || head.rebuild !== known.rebuild || head.keyed !== known.keyed) {
      this.events.emit('moved');
    }
  }

  async look(): Promise<Head> {
    this.see(await readHead(this.cypher));
    return this.head;
  }

  /** Returns a function that stops the listening. */
  onMove(listener: () => void): () => void {
    this.events.on('moved', listener);
    return () => this.events.off('moved', listener);
  }

  /** Waits until the feed has a change after this one, and no rebuild is under way. */
  async beyond(sequence: number, signal: AbortSignal): Promise<Head> {
    while (this.head.changes <= sequence || this.head.rebuild) await once(this.events, 'moved', { signal });
    return this.head;
  }
}
