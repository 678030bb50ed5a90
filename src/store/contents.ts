import type DataLoader from 'dataloader';
import { required } from '../common/collections.js';
import { loaderOf } from '../common/loader.js';
import type { Content } from '../facts/content.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Cache } from './cache.js';

const LOAD = statement<{ digest: string; text: string }>('store/load-contents');

const LARGE = 2000;

/** Values by digest. Each is stored once, however many facts repeat it, and never changes. */
export class Contents {
  private readonly values = new Map<string, unknown>();
  private readonly added = new Map<string, string>();
  private readonly loader: DataLoader<string, string | undefined>;

  constructor(
    cypher: Cypher,
    private readonly cache?: Cache,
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
    return this.added.get(digest) ?? required(await this.loader.load(digest), `the content ${digest}`);
  }

  async get<T>(digest: string): Promise<T> {
    if (this.values.has(digest)) return this.values.get(digest) as T;
    const cached = this.cache?.get<T>(digest);
    if (cached) return cached.value;
    const text = await this.text(digest);
    if (!this.values.has(digest)) this.values.set(digest, JSON.parse(text));
    // A large value that comes with each event is quicker to parse again than to keep.
    if (text.length < LARGE || !this.added.has(digest)) this.cache?.set(digest, this.values.get(digest), text.length);
    return this.values.get(digest) as T;
  }

  /** The rows to save: those of the added values that are not known to be stored. */
  takeUnsaved(): [digest: string, text: string][] {
    return [...this.added].filter(([digest]) => !this.cache?.noteStored(digest));
  }
}
