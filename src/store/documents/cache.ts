import { LRUCache } from 'lru-cache';
import { BoundedCache } from '../../base/memo.js';
import type { Drift } from '../../model/schemas/drift.js';
import { StagedMap } from './staged-map.js';

const ENTRY_OVERHEAD = 150;
const MOST_PARSED = 300;
const MOST_PARSED_CHARACTERS = 8_000_000;
const MOST_VIEW_CHARACTERS = 8_000_000;
const MOST_VIEWS_IN_A_COMMIT = 2000;
const MOST_DRIFT = 50_000;
const MOST_KEYS = 200_000;
const MOST_REPLAYED_ITEMS = 100_000;

interface Cached<T = unknown> {
  value: T;
  /** Empty for a document that is known not to exist. */
  json: string;
}

/** Where documents that were read or written are remembered. */
export interface DocumentCache {
  get<T>(key: string): Cached<T> | undefined;
  set(key: string, value: unknown, json: string): void;
  /** Called when a document is no longer in use. */
  release?(key: string): void;
}

function sizeOf(json: string): number {
  return json.length + ENTRY_OVERHEAD;
}

/** For values that never change. The capacity is in characters of JSON. */
export function immutableCache(capacity: number): DocumentCache {
  const entries = new LRUCache<string, Cached>({ maxSize: capacity, sizeCalculation: ({ json }) => sizeOf(json) });
  return {
    get: <T>(key: string) => entries.get(key) as Cached<T> | undefined,
    set: (key, value, json) => entries.set(key, { value, json }),
  };
}

/**
 * The writer's copy of the store as of one commit. Documents are kept as JSON text and only the last few stay parsed,
 * since the garbage collector takes longer to carry parsed ones than it takes to parse them again.
 */
export class Cache {
  readonly texts: LRUCache<string, string>;
  readonly parsed = new LRUCache<string, Cached>({
    max: MOST_PARSED,
    maxSize: MOST_PARSED_CHARACTERS,
    sizeCalculation: ({ json }) => sizeOf(json),
  });
  /** Datasets with all their columns are large and seldom needed twice, so they get a cache of their own. */
  readonly views = new LRUCache<string, string>({ maxSize: MOST_VIEW_CHARACTERS, sizeCalculation: sizeOf });
  /** The schema changes of those datasets, as objects, since there may be thousands and most stay as they are. */
  readonly drift = new LRUCache<string, Drift[]>({ maxSize: MOST_DRIFT, sizeCalculation: ({ length }) => length + 1 });
  /** Replays of long histories, by id. A size is about the number of reports and columns that one holds. */
  readonly replays = new LRUCache<string, object>({ maxSize: MOST_REPLAYED_ITEMS });
  readonly stored = new BoundedCache<true>(MOST_KEYS);
  readonly unlabelled = new BoundedCache<true>(MOST_KEYS);

  /** The capacity is in characters of JSON. */
  constructor(capacity: number) {
    this.texts = new LRUCache({ maxSize: capacity, sizeCalculation: sizeOf });
  }
}

/** One commit's view of the cache. Its changes are shared only by `publish`, so a rollback has nothing to undo. */
export class TransactionCache implements DocumentCache {
  /** The JSON of datasets with their columns. Empty for one that is gone. */
  readonly views: StagedMap<string>;
  readonly drift: StagedMap<Drift[]>;
  /** Digests of contents that are stored. */
  readonly stored: StagedMap<true>;
  /** Datasets known to have no label on any column. A new edge between two of them needs no propagation. */
  readonly unlabelled: StagedMap<true>;
  private readonly taken = new Map<string, Cached>();
  private readonly written = new Set<string>();

  constructor(private readonly cache: Cache) {
    this.views = new StagedMap<string>(cache.views, MOST_VIEWS_IN_A_COMMIT);
    this.drift = new StagedMap<Drift[]>(cache.drift, MOST_VIEWS_IN_A_COMMIT);
    this.stored = new StagedMap(cache.stored);
    this.unlabelled = new StagedMap(cache.unlabelled);
  }

  private get stagedMaps(): StagedMap<unknown>[] {
    return [this.views, this.drift, this.stored, this.unlabelled];
  }

  /** These need no staging. A replay is found only through its id, and a rollback leaves that unstored. */
  get replays(): Cache['replays'] {
    return this.cache.replays;
  }

  has(key: string): boolean {
    return this.taken.has(key) || this.cache.texts.has(key);
  }

  get<T>(key: string): Cached<T> | undefined {
    return (this.taken.get(key) ?? this.take(key)) as Cached<T> | undefined;
  }

  set(key: string, value: unknown, json: string): void {
    this.taken.set(key, { value, json });
    this.written.add(key);
  }

  release(key: string): void {
    this.taken.delete(key);
    if (!this.written.delete(key)) return;
    this.cache.texts.delete(key);
    this.cache.parsed.delete(key);
  }

  /** Forgets all documents and contents, as when they are deleted. */
  clear(): void {
    const { texts, parsed } = this.cache;
    for (const known of [this.taken, this.written, texts, parsed, this.replays, ...this.stagedMaps]) known.clear();
  }

  /** Shares what the commit wrote, once Neo4j has stored it. */
  publish(): void {
    const { texts, parsed } = this.cache;
    for (const key of this.written) {
      texts.set(key, (this.taken.get(key) as Cached).json);
      parsed.delete(key);
    }
    for (const [key, cached] of [...this.taken].slice(-MOST_PARSED)) parsed.set(key, cached);
    for (const stagedMaps of this.stagedMaps) stagedMaps.publish();
  }

  /** A commit changes documents in place, so the shared cache must not keep the same parsed object. */
  private take(key: string): Cached | undefined {
    const json = this.cache.texts.get(key);
    if (json === undefined) return undefined;
    const cached = this.cache.parsed.peek(key) ?? { value: json === '' ? undefined : JSON.parse(json), json };
    this.cache.parsed.delete(key);
    this.taken.set(key, cached);
    return cached;
  }
}
