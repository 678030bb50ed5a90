import type { Writes } from '../store/isolation.js';
import type { Preconditions } from '../store/journal/head.js';
import type { Cypher, Database, Parameters, Transaction } from '../store/neo4j/database.js';
import { Pipeline } from '../store/neo4j/pipeline.js';
import { between, type Statement, statement } from '../store/neo4j/statements.js';
import type { JournalRows } from './commit.js';

/** Queries wait for the whole of a statement that commits itself, but only for the end of a longer transaction. */
const MOST_FACTS_IN_ONE_STATEMENT = 20;

const OPENING = statement('store/journal/lock-head', 'store/journal/guard');
const CLOSING = statement<{ held: true }>(
  'store/documents/save',
  'store/journal/add',
  'store/journal/move-head',
  'store/journal/held',
);
const GUARD = between(OPENING, [], statement<{ held: true }>('store/journal/held'));

/** Ends a commit by appending to the journal. It returns no row if the preconditions do not hold. */
export const APPEND = between(OPENING, [], CLOSING);

/** Another commit came first, so this one has stored nothing. */
export class WriteConflict extends Error {}

export async function checkPreconditions(rows: Promise<unknown[]>): Promise<void> {
  if ((await rows).length === 0) throw new WriteConflict('The head has moved, or something was not new.');
}

/** Joins the parameters of several statements, unless two of them use the same name. */
function merged(sets: readonly Parameters[]): Parameters | undefined {
  const all = Object.assign({}, ...sets) as Parameters;
  return Object.keys(all).length === sets.flatMap(Object.keys).length ? all : undefined;
}

interface Begun {
  transaction: Transaction;
  pipeline: Pipeline;
}

/**
 * A transaction that assumes that no other server is writing. It buffers writes, and opens a real transaction only when
 * it must read what it wrote. The first statement sent takes the lock and checks the assumption. So a typical commit is
 * one round trip to Neo4j.
 */
export class OptimisticTransaction implements Cypher {
  private readonly unsent: { sent: Statement<unknown>; parameters: Parameters }[] = [];
  private begun: Begun | undefined;
  private ended = false;

  constructor(
    private readonly database: Database,
    private readonly preconditions: Preconditions,
  ) {}

  async run<Row>(sent: Statement<Row>, parameters: Parameters = {}): Promise<Row[]> {
    if (!this.begun && !sent.returns) {
      this.unsent.push({ sent, parameters });
      return [];
    }
    if (this.ended) throw new WriteConflict('The commit has ended.');
    if (!this.begun && this.unsent.length === 0 && !sent.writes) return this.database.run(sent, parameters);
    return this.begin().pipeline.run(sent, parameters);
  }

  /** Commits, with the rows of `APPEND`. `admit` is awaited just before any of it can be seen. */
  async commit(rows: JournalRows, admit: (writes: Writes, hasLock: boolean) => Promise<unknown>): Promise<void> {
    const last = { ...rows, ...this.preconditions };
    const isRepeat = !this.begun && this.unsent.length + rows.findings.length === 0;
    const writes = isRepeat ? new Set(rows.records.map(([key]) => key)) : 'anything';
    const isSmall = !this.begun && rows.facts.length <= MOST_FACTS_IN_ONE_STATEMENT;
    const all = isSmall ? merged([...this.unsent.map(({ parameters }) => parameters), last]) : undefined;
    if (all) {
      await admit(writes, false);
      const statements = this.unsent.map(({ sent }) => sent);
      return checkPreconditions(this.database.run(between(OPENING, statements, CLOSING), all));
    }
    const { transaction, pipeline } = this.begin();
    await checkPreconditions(pipeline.run(APPEND, last));
    await admit(writes, true);
    await transaction.commit();
  }

  async close(): Promise<void> {
    this.ended = true;
    await this.begun?.transaction.close();
  }

  private begin(): Begun {
    if (this.begun) return this.begun;
    const transaction = this.database.begin();
    const pipeline = new Pipeline(transaction);
    pipeline.include(checkPreconditions(transaction.run(GUARD, this.preconditions)));
    for (const { sent, parameters } of this.unsent.splice(0)) pipeline.include(transaction.run(sent, parameters));
    this.begun = { transaction, pipeline };
    return this.begun;
  }
}
