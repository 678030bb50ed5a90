// Neo4j shows a commit piece by piece, and lets a reader's later statement see what its earlier ones did not. This
// keeps a server's commits apart from its queries, so that each query sees one state.
import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable } from '../base/errors.js';
import { RECORDS } from './documents/tables.js';
import type { Cypher, Parameters } from './neo4j/database.js';
import type { Statement } from './neo4j/statements.js';

/** How long a commit waits for the queries that it would disturb. A slower query is overtaken, and runs again. */
const PATIENCE_MILLISECONDS = 50;

/** A commit that has yet to take the lock, and has not ended by now, is waiting for another server. */
const BLOCKED_MILLISECONDS = 1000;

/** The nodes that even a repeated event writes. */
const WRITTEN_BY_ALL = /:(?:Fact|Run|Record|Changes|Warning|Head)\b/;
/** Contents never change. */
const OF_CONTENTS = 'store/documents/load-contents';

/** What a commit changes: anything, or just the journal, runs and these records, as a repeated event does. */
export type Writes = 'anything' | ReadonlySet<string>;

export class Overtaken extends Unavailable {}

class ReadSet {
  private readonly records = new Set<string>();
  private hasGraph = false;
  private hasJournal = false;

  add({ name, text }: Statement<unknown>, { keys }: Parameters): this {
    if (name === RECORDS.load.name) for (const key of keys as string[]) this.records.add(key);
    else if (WRITTEN_BY_ALL.test(text)) this.hasJournal = true;
    else if (name !== OF_CONTENTS) this.hasGraph = true;
    return this;
  }

  meets(writes: Writes): boolean {
    if (this.hasJournal) return true;
    return writes === 'anything' ? this.hasGraph || this.records.size > 0 : !this.records.isDisjointFrom(writes);
  }
}

interface WaitingCommit {
  writes: Writes;
  /** False while it waits for protected queries, which may take long, so that other queries go on meanwhile. */
  isImminent: boolean;
  ended: Promise<void>;
}

/** One attempt of one query. */
export class QueryView {
  readonly reads = new ReadSet();
  /** A commit has changed something that it read, so it may read no more. */
  isOvertaken = false;
  /** It did try to read more, so its answer is of no use. */
  hasFailed = false;
  private isClosed = false;
  private waitsForWriter = 0;
  private letCommitPass: (() => void) | undefined;

  constructor(
    private readonly isolation: Isolation,
    /** Commits wait for it however long it takes. */
    readonly isProtected: boolean,
  ) {}

  /** Sends statements to `cypher`, but none that would see part of a commit, or a later state than the others saw. */
  through(cypher: Cypher): Cypher {
    return {
      run: async (statement, parameters = {}) => {
        if (this.isClosed) return cypher.run(statement, parameters);
        while (this.mustAwaitCommit(statement, parameters)) await this.isolation.waiting?.ended;
        this.check();
        this.reads.add(statement, parameters);
        const rows = await cypher.run(statement, parameters);
        this.check();
        return rows;
      },
    };
  }

  /** For work that waits for the writer, which must not wait for this query in turn. */
  async yielding<T>(work: () => Promise<T>): Promise<T> {
    this.waitsForWriter += 1;
    // Most such work finds nothing to wait for, and is done long before this.
    const timer = setTimeout(() => this.letCommitPass?.(), PATIENCE_MILLISECONDS);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      this.waitsForWriter -= 1;
    }
  }

  /** Resolves once a commit need wait for this query no longer. */
  async passed(): Promise<void> {
    if (this.isClosed || this.waitsForWriter > 0) return;
    await new Promise<void>((resolve) => {
      this.letCommitPass = resolve;
    });
  }

  /** Later statements go straight to the store. */
  close(): void {
    this.isClosed = true;
    this.isolation.views.delete(this);
    this.letCommitPass?.();
  }

  private mustAwaitCommit(statement: Statement<unknown>, parameters: Parameters): boolean {
    const { waiting } = this.isolation;
    // A query that the commit is waiting for goes on.
    if (!waiting || this.isOvertaken || this.reads.meets(waiting.writes)) return false;
    return (waiting.isImminent || this.isProtected) && new ReadSet().add(statement, parameters).meets(waiting.writes);
  }

  private check(): void {
    if (!this.isOvertaken) return;
    this.hasFailed = true;
    throw new Overtaken('The store changed while the query was being answered.');
  }
}

export class Isolation {
  readonly views = new Set<QueryView>();
  waiting: WaitingCommit | undefined;

  open(isProtected: boolean): QueryView {
    const view = new QueryView(this, isProtected);
    this.views.add(view);
    return view;
  }

  /** Waits until a commit may be made. Returns the function to call once it has been made, or has failed. */
  async admit(writes: Writes, hasLock: boolean = true): Promise<() => void> {
    const { promise: ended, resolve } = Promise.withResolvers<void>();
    const commit = { writes, isImminent: false, ended };
    this.waiting = commit;
    const disturbed = (): QueryView[] =>
      [...this.views].filter((view) => !view.isOvertaken && view.reads.meets(writes));
    for (const view of disturbed()) if (view.isProtected) await view.passed();
    commit.isImminent = true;
    if (disturbed().length > 0) {
      await Promise.race([Promise.all(disturbed().map((view) => view.passed())), sleep(PATIENCE_MILLISECONDS)]);
    }
    const overtake = (): void => {
      for (const view of disturbed()) view.isOvertaken = true;
    };
    const letQueriesGo = (): void => {
      if (this.waiting === commit) this.waiting = undefined;
      resolve();
    };
    overtake();
    // Another server may hold the lock for minutes. Queries go on meanwhile, and run again if this commit ends during one.
    const timer = hasLock ? undefined : setTimeout(letQueriesGo, BLOCKED_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      if (timer && this.waiting !== commit) overtake();
      letQueriesGo();
    };
  }
}
