import neo4j, {
  type Driver,
  type ManagedTransaction,
  type Record as Neo4jRecord,
  type QueryConfig,
  type Session,
} from 'neo4j-driver';
import { messageOf, OutOfMemory, Unavailable } from '../../base/errors.js';
import type { Statement } from './statements.js';
import { isOutOfMemory, isTransient } from './transient.js';
import { Watchdog, Watched } from './watchdog.js';

export interface Connection {
  uri: string;
  username: string;
  password: string;
  /** Without it, the user's home database. */
  database?: string;
}

export type Parameters = Record<string, unknown>;

/** Runs statements, each on its own or all in one transaction. */
export interface Cypher {
  run<Row>(statement: Statement<Row>, parameters?: Parameters): Promise<Row[]>;
}

/** Its statements run in the order that they are sent, so one need not wait for the answer to the last. */
export interface Transaction extends Cypher {
  commit(): Promise<void>;
  /** Rolls back what was not committed. */
  close(): Promise<void>;
}

/** The last try comes after about three seconds. Producers wait five, and the Java one retries a 503 but no timeout. */
const RETRY_MILLISECONDS = 2000;

/** Takes the records away, since the driver keeps every result of a transaction until that ends. */
function rowsOf<Row>({ records }: { records: Neo4jRecord[] }): Row[] {
  return records.splice(0).map((record) => record.toObject() as Row);
}

/** As after a write to a full disk. Neo4j then refuses all work until it is started again. */
function isPanic(error: unknown): boolean {
  return (
    error instanceof neo4j.Neo4jError &&
    error.code.startsWith('Neo.DatabaseError.') &&
    (/Transaction(?:CommitFailed|LogError|StartFailed)$/.test(error.code) ||
      /critical error|No space left/.test(error.message))
  );
}

export class Database implements Cypher {
  /** Told when Neo4j needs a restart. */
  onPanic: () => void = () => undefined;
  private readonly driver: Driver;
  private readonly watchdog: Watchdog;
  private readonly name: string | undefined;
  private readonly isRouted: boolean;

  /** `onStatement` hears of every statement that is sent. */
  constructor(
    { uri, username, password, database }: Connection,
    private readonly onStatement?: (statement: Statement<unknown>, parameters: Parameters) => void,
    lookSeconds?: number,
  ) {
    this.watchdog = new Watchdog(this, lookSeconds);
    this.name = database;
    this.isRouted = uri.startsWith('neo4j');
    this.driver = neo4j.driver(uri, neo4j.auth.basic(username, password), {
      disableLosslessIntegers: true,
      maxTransactionRetryTime: RETRY_MILLISECONDS,
      connectionTimeout: 10_000,
      telemetryDisabled: true,
      notificationFilter: { minimumSeverityLevel: 'OFF' },
    });
  }

  /** Neo4j itself ends the statement after `timeout` milliseconds. */
  async run<Row>(statement: Statement<Row>, parameters: Parameters = {}, timeout?: number): Promise<Row[]> {
    this.onStatement?.(statement, parameters);
    const config = { timeout: timeout && Math.ceil(timeout) };
    if (!statement.writes) return this.send(statement, parameters, config);
    const write = this.watch();
    const sent = this.send(statement, parameters, { ...config, metadata: { headwater: write.tag } }, write);
    return write.answer(sent).finally(() => this.watchdog.writes.delete(write));
  }

  /** The driver calls `work` again after a transient fault. After `timeout` milliseconds, Neo4j ends the transaction and frees its locks. */
  async transaction<T>(work: (transaction: Cypher) => Promise<T>, timeout?: number): Promise<T> {
    const [session, write] = [this.session(), this.watch()];
    const attempt = async (transaction: ManagedTransaction): Promise<T> => {
      // The driver may come back to a transaction that was given up, long after the next one has begun.
      if (write.error) throw write.error;
      // While the work runs, only its own statements wait for Neo4j.
      write.expect(-1);
      return work(this.within(transaction, write)).finally(() => write.expect(1));
    };
    try {
      return await write.answer(session.executeWrite(attempt, { timeout, metadata: { headwater: write.tag } }));
    } catch (error) {
      return this.rethrow(error);
    } finally {
      await this.end(session, write);
    }
  }

  /** A transaction that is tried once. */
  begin(): Transaction {
    const [session, write] = [this.session(), this.watch()];
    const transaction = session.beginTransaction({ metadata: { headwater: write.tag } });
    return {
      ...this.within(transaction, write),
      commit: () => write.answer(transaction.commit()),
      close: () => this.end(session, write),
    };
  }

  close(): Promise<void> {
    this.watchdog.close();
    return this.driver.close();
  }

  private async send<Row>(
    { text }: Statement<Row>,
    parameters: Parameters,
    transactionConfig: QueryConfig['transactionConfig'],
    write?: Watched,
  ): Promise<Row[]> {
    // To a cluster's leader: bookmarks cover this process's writes, but a follower may lack another replica's.
    const managed = (): Promise<Row[]> =>
      this.driver
        .executeQuery(text, parameters, { database: this.name, transactionConfig })
        .then(rowsOf<Row>, (error: unknown) => this.rethrow(error));
    if (this.isRouted) return managed();
    // One server needs no bookmarks, so one round trip will do. A transient fault is left to the driver's retries.
    const session = this.session();
    try {
      return rowsOf<Row>(await session.run(text, parameters, transactionConfig));
    } catch (error) {
      return neo4j.isRetryableError(error) && !write?.error ? await managed() : this.rethrow(error);
    } finally {
      await session.close();
    }
  }

  private watch(): Watched {
    const write = new Watched();
    this.watchdog.writes.add(write);
    return write;
  }

  /** Closing rolls back what was not committed, which a silent connection would never confirm. */
  private async end(session: Session, write: Watched): Promise<void> {
    await write
      .answer(session.close())
      .catch((error: unknown) => error === write.error || Promise.reject(error))
      .finally(() => this.watchdog.writes.delete(write));
  }

  private rethrow(error: unknown): never {
    if (isPanic(error)) this.onPanic();
    if (isOutOfMemory(error)) throw new OutOfMemory(`Neo4j is not available: ${messageOf(error)}`, { cause: error });
    const isTemporary = isPanic(error) || isTransient(error);
    throw isTemporary ? new Unavailable(`Neo4j is not available: ${messageOf(error)}`, { cause: error }) : error;
  }

  private session(): Session {
    const bookmarkManager = this.isRouted ? this.driver.executeQueryBookmarkManager : undefined;
    return this.driver.session({ database: this.name, bookmarkManager, fetchSize: -1 });
  }

  private within(transaction: Pick<ManagedTransaction, 'run'>, write: Watched): Cypher {
    return {
      run: async <Row>(statement: Statement<Row>, parameters: Parameters = {}): Promise<Row[]> => {
        this.onStatement?.(statement, parameters);
        return rowsOf<Row>(await write.answer(Promise.resolve(transaction.run(statement.text, parameters))));
      },
    };
  }
}

const ROWS_PER_STATEMENT = 10_000;

/** Runs a statement over `$rows`, in pieces if there are many, and not at all if there are none. */
export async function runRows<Row>(
  cypher: Cypher,
  statement: Statement<Row>,
  rows: readonly unknown[],
  parameters: Parameters = {},
): Promise<Row[]> {
  const results: Row[][] = [];
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    results.push(await cypher.run(statement, { ...parameters, rows: rows.slice(start, start + ROWS_PER_STATEMENT) }));
  }
  return results.flat();
}
