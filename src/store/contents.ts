import type DataLoader from 'dataloader';
import { required } from '../common/collections.js';
import { loaderOf } from '../common/loader.js';
import type { Content } from '../facts/content.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Cache } from './cache.js';

const LOAD = statement<{ digest: string; text: string }>('store/load-contents');
const SAVE = statement('store/save-contents');

/** Values by digest. Each is stored once, however many facts repeat it, and never changes. */
export class Contents {
  private readonly values = new Map<string, unknown>();
  private readonly unsaved = new Map<string, Content>();
  private readonly loader: DataLoader<string, string | undefined>;

  constructor(
    private readonly cypher: Cypher,
    private readonly cache?: Cache,
  ) {
    this.loader = loaderOf(
      async (digests) => new Map((await cypher.run(LOAD, { digests })).map((row) => [row.digest, row.text])),
    );
  }

  add(content: Content): string {
    this.values.set(content.digest, content.value);
    if (!this.cache?.get(`stored ${content.digest}`)) this.unsaved.set(content.digest, content);
    return content.digest;
  }

  async text(digest: string): Promise<string> {
    return required(await this.loader.load(digest), `the content ${digest}`);
  }

  async get<T>(digest: string): Promise<T> {
    if (this.values.has(digest)) return this.values.get(digest) as T;
    const cached = this.cache?.get<T>(digest);
    if (cached) return cached.value;
    const text = await this.text(digest);
    if (!this.values.has(digest)) this.values.set(digest, JSON.parse(text));
    this.cache?.set(digest, this.values.get(digest), text.length);
    return this.values.get(digest) as T;
  }

  async flush(): Promise<void> {
    const rows = [...this.unsaved.values()].map(({ digest, text }) => ({ digest, text }));
    this.unsaved.clear();
    for (const { digest } of rows) this.cache?.set(`stored ${digest}`, true, 0);
    await runRows(this.cypher, SAVE, rows);
  }
}
