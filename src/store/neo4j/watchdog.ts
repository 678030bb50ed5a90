// A connection can fall silent without closing, as when a firewall drops it. Neo4j then keeps its transaction and its
// locks, and the server waits for an answer that never comes. The watchdog asks Neo4j over another connection.
import { randomUUID } from 'node:crypto';
import { Unavailable } from '../../base/errors.js';
import type { Cypher } from './database.js';
import { statement } from './statements.js';

interface Shown {
  id: string;
  tag: string;
  pageHits: number;
  isIdle: boolean;
  isBlocked: boolean;
  hasLocks: boolean;
}

const TRANSACTIONS = statement<Shown>('store/neo4j/transactions');
const TERMINATE = statement('store/neo4j/terminate');

const LOOK_SECONDS = 5;
/** After how many looks in a row a transaction counts as silent, if Neo4j is not working on it. */
const OWN_LOOKS = 2;
/** Another server may be computing between two statements, so its transaction gets longer. */
const OTHER_LOOKS = 6;

/** One write, from the first message that is sent for it to the last answer. */
export class Watched {
  /** It goes into the transaction's metadata, where Neo4j shows it. */
  readonly tag = randomUUID();
  unanswered = 0;
  /** The looks since the last answer, and those among them in which Neo4j was not working on it either. */
  looks = { all: 0, silent: 0 };
  error: Unavailable | undefined;
  private readonly rejecters = new Set<(error: Error) => void>();

  /** Settles as the promise does, unless the write is given up first. */
  unlessSilent<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.error) reject(this.error);
      this.rejecters.add(reject);
      promise.finally(() => this.rejecters.delete(reject)).then(resolve, reject);
    });
  }

  /** The same, for a promise that only an answer from Neo4j can settle. */
  answer<T>(promise: Promise<T>): Promise<T> {
    this.expect(1);
    return this.unlessSilent(promise).finally(() => this.expect(-1));
  }

  expect(answers: number): void {
    this.unanswered += answers;
    this.looks = { all: 0, silent: 0 };
  }

  giveUp(): void {
    this.error = new Unavailable('Neo4j is not available: a connection fell silent.');
    for (const reject of this.rejecters) reject(this.error);
  }
}

export class Watchdog {
  readonly writes = new Set<Watched>();
  /** For other servers' idle transactions: how many looks in a row have found each unchanged. */
  private idle = new Map<string, number>();
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly cypher: Cypher,
    lookSeconds: number = LOOK_SECONDS,
  ) {
    // A look that fails or hangs needs no handling, since the next one takes another connection.
    this.timer = setInterval(() => void this.look().catch(() => undefined), 1000 * lookSeconds).unref();
  }

  close(): void {
    clearInterval(this.timer);
  }

  private async look(): Promise<void> {
    const overdue = [...this.writes].filter(({ unanswered, looks }) => unanswered > 0 && ++looks.all > 1);
    // An answer replaces the counts, so one that comes during this look keeps the write from being blamed.
    const counts = overdue.map(({ looks }) => looks);
    const shown = overdue.length > 0 ? await this.cypher.run(TRANSACTIONS) : [];
    const rowsOf = ({ tag }: Watched): Shown[] => shown.filter((row) => row.tag === tag);
    const silent = overdue.filter((write, index) => {
      if (write.looks !== counts[index]) return false;
      write.looks.silent = rowsOf(write).every(({ isIdle }) => isIdle) ? write.looks.silent + 1 : 0;
      return write.looks.silent >= OWN_LOOKS;
    });
    const isBlocked = overdue.flatMap(rowsOf).some((row) => row.isBlocked);
    const ids = [...silent.flatMap(rowsOf), ...this.abandoned(isBlocked ? shown : [])].map(({ id }) => id);
    if (ids.length > 0) await this.cypher.run(TERMINATE, { ids });
    for (const write of silent) write.giveUp();
  }

  /** The transactions of other servers that have held locks for long without doing anything. */
  private abandoned(shown: readonly Shown[]): Shown[] {
    const own = new Set<string>([...this.writes].map(({ tag }) => tag));
    const suspects = shown.filter(({ tag, isIdle, hasLocks }) => isIdle && hasLocks && !own.has(tag));
    const stateOf = ({ id, pageHits }: Shown): string => `${id} ${pageHits}`;
    this.idle = new Map(suspects.map(stateOf).map((state) => [state, (this.idle.get(state) ?? 0) + 1]));
    return suspects.filter((row) => (this.idle.get(stateOf(row)) ?? 0) >= OTHER_LOOKS);
  }
}
