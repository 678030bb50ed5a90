import { LRUCache } from 'lru-cache';

const ENTRY_OVERHEAD = 150;
const MOST_PARSED = 300;
const MOST_PARSED_CHARACTERS = 8_000_000;
const MOST_KEYS = 200_000;

interface Cached<T = unknown> {
  value: T;
  /** Empty for a document that is known not to exist. */
  json: string;
}

/** Where documents that were read or written are remembered. */
export interface Memory {
  get<T>(key: string): Cached<T> | undefined;
  set(key: string, value: unknown, json: string): void;
}

function sizeOf(json: string): number {
  return json.length + ENTRY_OVERHEAD;
}

function addBounded(known: Set<string>, keys: Iterable<string>): void {
  if (known.size > MOST_KEYS) known.clear();
  for (const key of keys) known.add(key);
}

/** For values that never change. The capacity is in characters of JSON. */
export function constantMemory(capacity: number): Memory {
  const entries = new LRUCache<string, Cached>({ maxSize: capacity, sizeCalculation: ({ json }) => sizeOf(json) });
  return {
    get: <T>(key: string) => entries.get(key) as Cached<T> | undefined,
    set: (key, value, json) => entries.set(key, { value, json }),
  };
}

/**
 * What the writer remembers of the store as of one commit. Only the last few documents stay parsed: the garbage
 * collector would take longer to carry the others than it takes to parse them again.
 */
export class Cache {
  readonly texts: LRUCache<string, string>;
  readonly parsed = new LRUCache<string, Cached>({
    max: MOST_PARSED,
    maxSize: MOST_PARSED_CHARACTERS,
    sizeCalculation: ({ json }) => sizeOf(json),
  });
  /** Digests of contents that are stored. */
  readonly stored = new Set<string>();
  /** Keys of datasets that have no label, and no column with one. */
  readonly unlabelled = new Set<string>();

  /** The capacity is in characters of JSON. */
  constructor(capacity: number) {
    this.texts = new LRUCache({ maxSize: capacity, sizeCalculation: sizeOf });
  }
}

/** One commit's use of the cache. What it changes counts only once it is kept, so a rollback costs nothing. */
export class Draft implements Memory {
  private readonly taken = new Map<string, Cached>();
  private readonly written = new Set<string>();
  private readonly stored = new Set<string>();
  private readonly unlabelled = new Set<string>();

  constructor(private readonly cache: Cache) {}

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

  isStored(digest: string): boolean {
    return this.cache.stored.has(digest) || this.stored.has(digest);
  }

  noteStored(digest: string): void {
    this.stored.add(digest);
  }

  /** False also where it is not known. */
  isUnlabelled(dataset: string): boolean {
    return this.cache.unlabelled.has(dataset) || this.unlabelled.has(dataset);
  }

  noteUnlabelled(dataset: string): void {
    this.unlabelled.add(dataset);
  }

  /** It tells the cache at once, since not knowing does no harm after a rollback. */
  noteRelabelled(dataset: string): void {
    this.unlabelled.delete(dataset);
    this.cache.unlabelled.delete(dataset);
  }

  /** Forgets all documents and contents, as when they are deleted. */
  clear(): void {
    const { texts, parsed, stored, unlabelled } = this.cache;
    for (const known of [this.taken, this.written, this.stored, this.unlabelled]) known.clear();
    for (const known of [texts, parsed, stored, unlabelled]) known.clear();
  }

  /** True if the cache now holds all that was written. */
  keep(): boolean {
    const { texts, parsed, stored, unlabelled } = this.cache;
    for (const key of this.written) {
      texts.set(key, (this.taken.get(key) as Cached).json);
      parsed.delete(key);
    }
    for (const [key, cached] of [...this.taken].slice(-MOST_PARSED)) parsed.set(key, cached);
    addBounded(stored, this.stored);
    addBounded(unlabelled, this.unlabelled);
    return [...this.written].every((key) => texts.has(key));
  }

  /** Undoes `keep`, by forgetting what it told the cache. */
  retract(): void {
    const { texts, parsed, stored, unlabelled } = this.cache;
    for (const key of this.taken.keys()) parsed.delete(key);
    for (const key of this.written) texts.delete(key);
    for (const digest of this.stored) stored.delete(digest);
    for (const key of this.unlabelled) unlabelled.delete(key);
  }

  /** The commit may change the value in place, so the cache gives it up. */
  private take(key: string): Cached | undefined {
    const json = this.cache.texts.get(key);
    if (json === undefined) return undefined;
    const cached = this.cache.parsed.peek(key) ?? { value: json === '' ? undefined : JSON.parse(json), json };
    this.cache.parsed.delete(key);
    this.taken.set(key, cached);
    return cached;
  }
}
