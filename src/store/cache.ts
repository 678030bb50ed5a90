import { LRUCache } from 'lru-cache';

/** In characters of JSON. Parsed, they take about three times as many bytes. */
const CAPACITY = 40_000_000;
const ENTRY_OVERHEAD = 60;

/** What the writer remembers of the store. It is valid while the head is where this process left it. */
export class Cache {
  private readonly entries = new LRUCache<string, { value: unknown }>({ maxSize: CAPACITY });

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
