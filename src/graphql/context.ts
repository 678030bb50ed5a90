import { type Connection, connection, type Listing, type PageRequest } from '../reading/pages.js';
import type { Reader } from '../reading/reader.js';
import type { Headwater } from '../service/headwater.js';

/** What the resolvers of one operation share. */
export class Context {
  reader: Reader;

  constructor(
    readonly headwater: Headwater,
    readonly actor: string,
  ) {
    this.reader = headwater.reader();
  }

  /** Forgets all that was read, after a mutation and between a subscription's changes. */
  refresh(): Reader {
    this.reader = this.headwater.reader();
    return this.reader;
  }

  page<T>(request: PageRequest, listing: Listing<T>): Connection<T> {
    return connection(this.reader, request, listing);
  }

  /** For a list that is no connection, and can lead back to its own type. */
  async list<T>(items: Promise<T[]> | T[]): Promise<T[]> {
    const all = await items;
    this.reader.spend(all.length);
    return all;
  }
}
