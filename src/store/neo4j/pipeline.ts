import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Cypher, Parameters } from './database.js';
import type { Statement } from './statements.js';

/** A transaction that does not wait for a statement which returns nothing. A failure surfaces with the next result. */
export class Pipeline implements Cypher {
  private earlier: Promise<unknown> = Promise.resolve();

  constructor(private readonly transaction: Cypher) {}

  async run<Row>(statement: Statement<Row>, parameters?: Parameters): Promise<Row[]> {
    const rows = this.transaction.run(statement, parameters);
    this.include(rows);
    // A turn of the event loop lets the driver send the statement, so that Neo4j works while this process does.
    await (statement.returns ? this.earlier : nextTurn());
    return statement.returns ? rows : [];
  }

  /** Makes all later results wait for this one, and fail if it fails. */
  include(answer: Promise<unknown>): void {
    this.earlier = this.earlier.then(() => answer);
    for (const promise of [answer, this.earlier]) promise.catch(() => undefined);
  }
}
