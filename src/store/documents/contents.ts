import type DataLoader from 'dataloader';
import { loaderOf } from '../../base/loader.js';
import type { Content } from '../../model/facts/content.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { DocumentCache } from './cache.js';

const LOAD = statement<{ digest: string; text: string }>('store/documents/load-contents');

const LARGE = 2000;

export class MissingContent extends Error {}

/** Values by digest. Each is stored once, however many facts repeat it, and never changes. */
export class Contents {
  private readonly values = new Map<string, unknown>();
  private readonly added = new Map<string, string>();
  private readonly loader: DataLoader<string, string | undefined>;

  constructor(
    cypher: Cypher,
    private readonly cache?: DocumentCache,
  ) {
    this.loader = loaderOf(
      async (digests) => new Map((await cypher.run(LOAD, { digests })).map((row) => [row.digest, row.text])),
    );
  }

  add({ digest, text }: Content): string {
    this.added.set(digest, text);
    return digest;
  }

  async text(digest: string): Promise<string> {
    const text = this.added.get(digest) ?? (await this.loader.load(digest));
    if (text === undefined) throw new MissingContent(`The store lacks the content ${digest}.`);
    return text;
  }

  async get<T>(digest: string): Promise<T> {
    if (this.values.has(digest)) return this.values.get(digest) as T;
    const cached = this.cache?.get<T>(digest);
    if (cached) return cached.value;
    const text = await this.text(digest);
    if (!this.values.has(digest)) this.values.set(digest, JSON.parse(text));
    // A large value that arrives with each event would only crowd the cache.
    if (text.length < LARGE || !this.added.has(digest)) this.cache?.set(digest, this.values.get(digest), text);
    return this.values.get(digest) as T;
  }

  /** Caches a small result that is computed from a large value, so that the value need not be parsed again. */
  async derived<T, G>(digest: string, name: string, make: (value: T) => G): Promise<G> {
    const key = `${name} ${digest}`;
    const cached = this.cache?.get<G>(key);
    if (cached) return cached.value;
    const derived = make(await this.get<T>(digest));
    this.cache?.set(key, derived, JSON.stringify(derived));
    return derived;
  }

  /** The added values, as rows. */
  get rows(): [digest: string, text: string][] {
    return [...this.added];
  }
}
