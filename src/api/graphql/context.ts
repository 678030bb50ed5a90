import { keyOf } from '../../base/digest.js';
import { inSlices } from '../../base/slices.js';
import type { Caller } from '../../model/access/roles.js';
import { Budget, type Connection, connection, type Listing, type PageRequest } from '../../query/reader/pages.js';
import type { Reader } from '../../query/reader/reader.js';
import type { QueryView } from '../../store/isolation.js';
import type { Cypher } from '../../store/neo4j/database.js';
import type { Headwater } from '../service/headwater.js';

/** What the resolvers of one operation share. */
export class Context {
  reader: Reader;
  /** How long the caller will wait for its own pending facts, if it has said. */
  waitSeconds: number | undefined;
  /** The request's `Idempotency-Key`. */
  idempotencyKey: string | undefined;
  private budget = new Budget();
  private ownFacts: Promise<void> | undefined;

  constructor(
    readonly headwater: Headwater,
    public caller: Caller,
    /** Holds the operation to its time. */
    private limit: Cypher = headwater.timeLimit(),
    private readonly view?: QueryView,
  ) {
    this.reader = this.newReader();
  }

  /** Forgets all that was read, and starts the time anew, as after a mutation. */
  refresh(): void {
    this.limit = this.headwater.timeLimit();
    this.reader = this.newReader();
  }

  /** Runs work that waits for the writer, such as a read under its lock. */
  behindWriter<T>(work: () => Promise<T>): Promise<T> {
    return this.view ? this.view.yielding(work) : work();
  }

  /** The mutations of an operation run one after another, and each is known by its own key. */
  beginMutation(field: string, alias: string | number, input: unknown): void {
    const { caller, idempotencyKey } = this;
    this.view?.close();
    if (idempotencyKey) {
      this.caller = { ...caller, requestKey: keyOf(caller.actor, idempotencyKey, field, alias, input) };
    }
  }

  /** Waits, once for the operation, until the caller's own pending facts have been applied. */
  seeOwnFacts(): Promise<void> {
    this.ownFacts ??= this.see(this.caller.actor, this.waitSeconds);
    return this.ownFacts;
  }

  /** For an answer that is acted on, and so must not miss a fact that anybody was told is stored. */
  seeAllFacts(): Promise<void> {
    return this.see();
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
  async list<T>(items: Promise<T[]> | T[]): Promise<(T | Promise<T>)[]> {
    const all = await items;
    this.budget.spend(all.length);
    return inSlices(all);
  }

  private newReader(): Reader {
    return this.headwater.reader(this.view?.through(this.limit) ?? this.limit);
  }

  private async see(actor?: string, seconds?: number): Promise<void> {
    if (await this.behindWriter(() => this.headwater.pending.applied(actor, seconds))) this.refresh();
  }
}
