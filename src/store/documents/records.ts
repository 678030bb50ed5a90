import type DataLoader from 'dataloader';
import { mapAll } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import type { Cypher } from '../neo4j/database.js';
import type { DocumentCache } from './cache.js';
import type { Table } from './tables.js';

type Row = [key: string, json: string, properties?: unknown];

/**
 * Documents by key, for the length of one request or one commit. Loads are batched, a key always gives the same
 * object, and the writer changes that object in place and then calls `put`.
 */
export class Records<Base = unknown> {
  private readonly known = new Map<string, Base | undefined>();
  private readonly changed = new Set<string>();
  private readonly loader: DataLoader<string, string | undefined>;

  constructor(
    cypher: Cypher,
    private readonly table: Table<Base>,
    private readonly cache?: DocumentCache,
  ) {
    this.loader = loaderOf(
      async (keys) => new Map((await cypher.run(table.load, { keys })).map((row) => [row.key, row.json])),
    );
  }

  async get<T extends Base = Base>(key: string): Promise<T | undefined> {
    if (!this.isAtHand(key)) {
      const json = await this.loader.load(key);
      if (!this.known.has(key)) {
        this.remember(key, json === undefined ? undefined : (JSON.parse(json) as Base), json);
      }
    }
    return this.known.get(key) as T | undefined;
  }

  /** The document, or else a blank one that is stored only if it is `put`. */
  async open<T extends Base = Base>(key: string, blank: () => T): Promise<T> {
    await this.get(key);
    if (this.known.get(key) === undefined) this.known.set(key, blank());
    return this.known.get(key) as T;
  }

  /** Fetches in one statement what would otherwise be asked for one key after another. */
  async preload(keys: Iterable<string>): Promise<void> {
    await mapAll(
      [...new Set(keys)].filter((key) => !this.isAtHand(key)),
      (key) => this.get(key),
    );
  }

  put(key: string, value: Base): void {
    this.known.set(key, value);
    this.changed.add(key);
  }

  /** Stores the result of a prefetch. Keys that were wanted and not found are remembered as absent. */
  prime(wanted: readonly string[], found: readonly [key: string, json: string][]): void {
    for (const [key, json] of found) if (!this.isAtHand(key)) this.remember(key, JSON.parse(json) as Base, json);
    for (const key of wanted) if (!this.isAtHand(key)) this.remember(key, undefined);
  }

  /** The rows to save. */
  takeUnsaved(): Row[] {
    const rows = [...this.changed].map((key): Row => {
      const value = this.known.get(key) as Base;
      const json = JSON.stringify(value);
      this.remember(key, value, json);
      return this.table.properties ? [key, json, this.table.properties(value)] : [key, json];
    });
    this.changed.clear();
    return rows;
  }

  /** Frees the documents that were only read. Call it only when no code is about to change one of them. */
  evictUnchanged(): void {
    this.loader.clearAll();
    for (const key of this.known.keys()) {
      if (this.changed.has(key)) continue;
      this.known.delete(key);
      this.cache?.release?.(key);
    }
  }

  private isAtHand(key: string): boolean {
    if (this.known.has(key)) return true;
    const cached = this.cache?.get<Base | undefined>(key);
    if (cached) this.known.set(key, cached.value);
    return cached !== undefined;
  }

  private remember(key: string, value: Base | undefined, json: string = ''): void {
    this.known.set(key, value);
    this.cache?.set(key, value, json);
  }
}
