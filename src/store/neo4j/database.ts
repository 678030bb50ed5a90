import neo4j, { type Driver, type ManagedTransaction, type Record as Neo4jRecord, type Session } from 'neo4j-driver';
import { messageOf, OutOfMemory, Unavailable } from '../../base/errors.js';
import type { Statement } from './statements.js';
import { isOutOfMemory, isTransient } from './transient.js';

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
  private readonly name: string | undefined;
  private readonly isRouted: boolean;

  /** `onStatement` hears of every statement that is sent. */
  constructor(
    { uri, username, password, database }: Connection,
    private readonly onStatement?: (statement: Statement<unknown>, parameters: Parameters) => void,
  ) {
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
    const transactionConfig = timeout === undefined ? undefined : { timeout: Math.ceil(timeout) };
    // To a cluster's leader: bookmarks cover this process's writes, but a follower may lack another replica's.
    const managed = (): Promise<Row[]> =>
      this.driver
        .executeQuery(statement.text, parameters, { database: this.name, transactionConfig })
        .then(rowsOf<Row>, (error: unknown) => this.rethrow(error));
    if (this.isRouted) return managed();
    // One server needs no bookmarks, so one round trip will do. A passing fault is left to the driver's retries.
    const session = this.session();
    try {
      return rowsOf<Row>(await session.run(statement.text, parameters, transactionConfig));
    } catch (error) {
      return neo4j.isRetryableError(error) ? await managed() : this.rethrow(error);
    } finally {
      await session.close();
    }
  }

  /** The driver calls `work` again after a transient fault. After `timeout` milliseconds, Neo4j ends the transaction and frees its locks. */
  async transaction<T>(work: (transaction: Cypher) => Promise<T>, timeout?: number): Promise<T> {
    const session = this.session();
    try {
      return await session.executeWrite((transaction) => work(this.within(transaction)), { timeout });
    } catch (error) {
      return this.rethrow(error);
    } finally {
      await session.close();
    }
  }

  /** A transaction that is tried once. */
  begin(): Transaction {
    const session = this.session();
    const transaction = session.beginTransaction();
    return {
      ...this.within(transaction),
      commit: () => transaction.commit(),
      close: () => session.close(),
    };
  }

  close(): Promise<void> {
    return this.driver.close();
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

  private within(transaction: Pick<ManagedTransaction, 'run'>): Cypher {
    return {
      run: async <Row>(statement: Statement<Row>, parameters: Parameters = {}): Promise<Row[]> => {
        this.onStatement?.(statement, parameters);
        return rowsOf<Row>(await transaction.run(statement.text, parameters));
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
