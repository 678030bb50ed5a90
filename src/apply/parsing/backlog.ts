// Parses what runs are waiting for, outside the lock, and journals each answer.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Unavailable } from '../../base/errors.js';
import type { Micros } from '../../base/time.js';
import { releaseOf } from '../../model/facts/parse.js';
import type { Observation } from '../../model/facts/reports.js';
import type { SqlParser } from '../../model/facts/sql.js';
import { Cache, TransactionCache } from '../../store/documents/cache.js';
import { namingOf } from '../../store/journal/head.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { Step } from '../graph/step.js';
import { answerSome } from './answers.js';
import { OUTDATED } from './parses.js';

const FIRST_RETRY_MILLISECONDS = 50;
const LAST_RETRY_MILLISECONDS = 30_000;

interface Dependencies {
  database: Cypher;
  heads: HeadWatcher;
  parser: SqlParser;
  /** Journals parses. Returns, for each, whether it was a repeat. */
  write: (parses: Observation[]) => Promise<boolean[]>;
  /** Takes the lock, and so waits until every commit that has begun is wholly visible. */
  passLock: () => Promise<void>;
  log: Logger;
}

export class Backlog {
  private readonly closing = new AbortController();
  private readonly stopListening: () => void;
  private working: Promise<void> | undefined;
  /** The head's `unparsed` when the backlog was last found empty. */
  private cleared: Micros | undefined;
  /** The last `unparsed` after which the lock was taken. Until then, that commit's waiting runs may be invisible. */
  private lockedAfter: Micros | undefined;

  constructor(private readonly dependencies: Dependencies) {
    this.stopListening = dependencies.heads.onMove(() => this.wake());
    this.wake();
  }

  /** Ends when no run is waiting, or at a time limit. */
  async settled(milliseconds: number): Promise<void> {
    await Promise.race([this.working, sleep(milliseconds, undefined, { ref: false })]);
  }

  /** Runs that still wait are parsed after the next start. */
  async close(): Promise<void> {
    this.closing.abort();
    this.stopListening();
    await this.working;
  }

  private get hasWork(): boolean {
    const { unparsed, rebuild } = this.dependencies.heads.head;
    return unparsed !== this.cleared && !rebuild && !this.closing.signal.aborted;
  }

  private wake(): void {
    if (this.working || !this.hasWork) return;
    this.working = this.work().then(() => {
      this.working = undefined;
      this.wake();
    });
  }

  private async work(): Promise<void> {
    const { signal } = this.closing;
    for (let pause = FIRST_RETRY_MILLISECONDS; this.hasWork; ) {
      const progressed = await this.sweep().catch((error: unknown) => {
        // Reads without the lock may see half of a commit, so only an error that lasts is logged.
        const isLasting = pause > 10 * FIRST_RETRY_MILLISECONDS && !(error instanceof Unavailable);
        if (isLasting && !signal.aborted) this.dependencies.log.error(error, 'Could not parse the SQL of runs.');
        return false;
      });
      if (!progressed) await sleep(pause, undefined, { signal }).catch(() => undefined);
      pause = progressed ? FIRST_RETRY_MILLISECONDS : Math.min(2 * pause, LAST_RETRY_MILLISECONDS);
    }
  }

  /** Goes once through all waiting requests. False if some wait and none got a new answer. */
  private async sweep(): Promise<boolean> {
    const { database, heads, parser, write } = this.dependencies;
    const { unparsed } = heads.head;
    let [after, progressed] = ['', false];
    while (this.hasWork) {
      const step = new Step(database, new TransactionCache(new Cache(1)), namingOf(heads.head), {
        ignored: false,
        release: releaseOf(parser.version),
        onPending() {},
      });
      const { parses, last } = await answerSome(step, parser, heads.head, after);
      if (last === undefined && after === '') await this.foundEmpty(unparsed);
      if (last === undefined) break;
      if ((await write(parses)).includes(false)) progressed = true;
      if (parses.length > 0) this.lockedAfter = unparsed;
      // Starts over, so that new runs go before the rest of what an older parser answered.
      if (progressed && last.startsWith(OUTDATED)) return true;
      after = last;
    }
    return progressed || after === '';
  }

  private async foundEmpty(mark: Micros | undefined): Promise<void> {
    if (this.lockedAfter === mark) this.cleared = mark;
    else await this.dependencies.passLock();
    this.lockedAfter = mark;
  }
}
