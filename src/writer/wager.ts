import type { Premises } from '../journal/head.js';
import type { Cypher, Database, Parameters, Transaction } from '../neo4j/database.js';
import { Pipeline } from '../neo4j/pipeline.js';
import { type Statement, statement } from '../neo4j/statements.js';

const GUARD = statement<{ held: true }>('journal/lock-head', 'journal/guard', 'journal/held');

/** A commit's premises were wrong, and it has stored nothing. */
export class Outrun extends Error {}

export async function checkHeld(rows: Promise<unknown[]>): Promise<void> {
  if ((await rows).length === 0) throw new Outrun('The head has moved, or something was not new.');
}

/**
 * Stands in for a transaction under the head's lock, on the bet that nobody else is writing. It begins one only at the
 * first write, and checks the bet then. So a commit that writes nothing but its last statement is one round trip.
 */
export class Wager implements Cypher {
  private begun: { transaction: Transaction; pipeline: Pipeline } | undefined;
  private ended = false;

  constructor(
    private readonly database: Database,
    private readonly premises: Premises,
    /** The commit before this one, which all statements wait for. */
    private readonly prior?: Promise<void>,
  ) {}

  async run<Row>(sent: Statement<Row>, parameters?: Parameters): Promise<Row[]> {
    await this.prior;
    if (this.ended) throw new Outrun('The commit has ended.');
    if (!this.begun && !sent.writes) return this.database.run(sent, parameters);
    this.begun ??= this.begin();
    return this.begun.pipeline.run(sent, parameters);
  }

  /** Commits with a last statement, which checks the premises itself. */
  async settle(last: Statement<unknown>, parameters: Parameters): Promise<void> {
    await checkHeld((this.begun?.pipeline ?? this.database).run(last, { ...parameters, ...this.premises }));
    await this.begun?.transaction.commit();
  }

  async close(): Promise<void> {
    this.ended = true;
    await this.begun?.transaction.close();
  }

  private begin(): { transaction: Transaction; pipeline: Pipeline } {
    const transaction = this.database.begin();
    const pipeline = new Pipeline(transaction);
    pipeline.include(checkHeld(transaction.run(GUARD, this.premises)));
    return { transaction, pipeline };
  }
}
