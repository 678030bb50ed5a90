import { LRUCache } from 'lru-cache';

const ENTRY_OVERHEAD = 60;
const MOST_DIGESTS = 200_000;

/** What a process remembers of the store. The writer's is valid while the head is where this process left it. */
export class Cache {
  private readonly entries: LRUCache<string, { value: unknown }>;
  private readonly stored = new Set<string>();

  /** The capacity is in characters of JSON. Parsed, they take about three times as many bytes. */
  constructor(capacity: number) {
    this.entries = new LRUCache({ maxSize: capacity });
  }

  /** Notes that a content is stored. True if that was already known. */
  noteStored(digest: string): boolean {
    if (this.stored.has(digest)) return true;
    if (this.stored.size === MOST_DIGESTS) this.stored.clear();
    this.stored.add(digest);
    return false;
  }

  get<T>(key: string): { value: T } | undefined {
    return this.entries.get(key) as { value: T } | undefined;
  }

  set(key: string, value: unknown, size: number): void {
    this.entries.set(key, { value }, { size: size + ENTRY_OVERHEAD });
  }

  clear(): void {
    this.entries.clear();
  }
}
