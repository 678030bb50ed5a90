import type { Caller } from '../../model/access/roles.js';
import { Budget, type Connection, connection, type Listing, type PageRequest } from '../../query/reader/pages.js';
import type { Reader } from '../../query/reader/reader.js';
import type { Headwater } from '../service/headwater.js';

/** What the resolvers of one operation share. */
export class Context {
  reader: Reader;
  private budget = new Budget();

  constructor(
    readonly headwater: Headwater,
    readonly caller: Caller,
    /** For a long read that must not keep all that it has seen. Its readers share the operation's time. */
    public newReader: () => Reader = headwater.timedReaders(),
  ) {
    this.reader = this.newReader();
  }

  /** Forgets all that was read, and starts the time anew, as after a mutation. */
  refresh(): void {
    this.newReader = this.headwater.timedReaders();
    this.reader = this.newReader();
  }

  /** Each change of a subscription is an answer of its own. */
  beginAnswer(reader: Reader): void {
    this.reader = reader;
    this.budget = new Budget();
  }

  page<T>(request: PageRequest, listing: Listing<T>): Connection<T> {
    return connection(this.budget, request, listing);
  }

  /** For a list that is no connection, and can lead back to its own type. */
  async list<T>(items: Promise<T[]> | T[]): Promise<T[]> {
    const all = await items;
    this.budget.spend(all.length);
    return all;
  }
}
