import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { isOutage, Unavailable } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { now } from '../base/time.js';
import type { GraphSettings } from '../commands/definitions/records.js';
import type { Command } from '../commands/index.js';
import { redactProse } from '../model/facts/redaction/prose.js';
import type { Observation, Readers } from '../model/facts/reports.js';
import { withinLimits } from '../model/facts/size.js';
import type { Bundle } from '../model/feed/entries.js';
import { Isolation } from '../store/isolation.js';
import type { Head } from '../store/journal/head.js';
import type { Database } from '../store/neo4j/database.js';
import { type Commit, digestsOf, type Received } from './commit.js';
import { Committer, REBUILDING } from './committer.js';
import { findingsLimit } from './heap-limits.js';
import { beginRebuild, continueRebuild, type Phase } from './rebuild.js';

const GROUP_FACTS = 500;
const GROUP_BYTES = 8 * 1024 * 1024;
const IMPORT_POLL_MILLISECONDS = 500;

interface QueuedFact extends Received {
  resolve(repeat: boolean): void;
  reject(error: unknown): void;
}

/** Work that runs alone, outside any group of events. It never throws, as it reports to its own caller. */
type ExclusiveWork = () => Promise<void>;

export interface Request {
  actor: string;
  dryRun?: boolean;
  /** The longest that it may hold the lock. */
  seconds?: number;
  /** The same for each time that a client sends one request, so that only the first is applied. */
  key?: string;
  /** Reads what a command has left, before that is committed or undone. */
  inspect?: (commit: Commit) => Promise<void>;
}

/** The one way into the store. Requests queue, and the events that are waiting are committed together. */
export class Writer {
  readonly committer: Committer;
  readonly isolation = new Isolation();
  private readonly queue: (QueuedFact | ExclusiveWork)[] = [];
  private draining: Promise<void> | undefined;
  private stopping = false;
  private queuedCommands = 0;
  private exclusiveSince: number | undefined;
  queuedBytes = 0;

  constructor(
    database: Database,
    private readonly readers: Readers,
    onCommit: (head: Head) => void,
  ) {
    this.committer = new Committer(database, readers, this.isolation, onCommit);
  }

  get queueLength(): number {
    return this.queue.length;
  }

  /** How long a command, a check or a proof has been keeping events waiting. */
  get busyMilliseconds(): number {
    return this.exclusiveSince === undefined ? 0 : performance.now() - this.exclusiveSince;
  }

  /** Resolves with whether the fact was a repeat. One that fails does not fail the others of its group. */
  async receive(received: Received): Promise<boolean> {
    if (this.queuedBytes > LIMITS.queuedBytes || this.queue.length >= LIMITS.queuedEvents) {
      throw new Unavailable('Too many events are waiting to be written.');
    }
    this.queuedBytes += received.observation.payload.bytes;
    return new Promise((resolve, reject) => this.enqueue({ ...received, resolve, reject }));
  }

  /** The same for facts that have just arrived. */
  observe(observations: readonly Observation[], actor: string): Promise<boolean>[] {
    const receivedAt = now();
    return observations.map((observation) => this.receive({ observation, actor, receivedAt }));
  }

  /** Commits one observation alone, so that all the changes that it returns were caused by it. */
  observeAlone(observation: Observation, { actor, dryRun }: Request): Promise<Bundle[]> {
    const received = [{ observation: withinLimits(observation), actor, receivedAt: now() }];
    return this.exclusively(() =>
      this.committer.commit({ keys: digestsOf(observation), dryRun }, async (commit) => {
        await commit.observe(received);
        return commit.entries.flat();
      }),
    );
  }

  /**
   * `prepare` checks a command under the lock, so that what it saw still holds when the command applies. If it begins a
   * rebuild, that is finished too. A refusal is thrown through the transaction, and so undoes all that was done in it.
   */
  async command(
    prepare: (commit: Commit) => Promise<Command | Command[]>,
    { actor, dryRun, seconds, inspect, key = randomUUID() }: Request,
  ): Promise<Bundle[]> {
    let [entries, rebuilds]: [Bundle[], boolean] = [[], false];
    const attempt = async (commit: Commit): Promise<void> => {
      // The driver retries when it cannot tell whether a commit succeeded, so the command may be there already.
      if (commit.has(key)) return;
      if (commit.head.rebuild) throw new Unavailable(REBUILDING);
      const commands = [await prepare(commit)].flat().map((command) => redactProse(command));
      for (const [index, command] of commands.entries()) {
        await commit.command(command, actor, index === 0 ? key : `${key} ${index}`);
      }
      // The limit is for mutations. When the clock finds stale datasets, there is no caller to refuse.
      if (!commit.head.rebuild) await commit.evaluateRules(commands.length > 0 ? findingsLimit() : undefined);
      await inspect?.(commit);
      [entries, rebuilds] = [commit.entries.flat(), Boolean(commit.head.rebuild)];
    };
    await this.exclusively(async () => {
      await this.committer.commit({ keys: [key], dryRun, seconds, duringRebuild: true }, attempt);
      if (rebuilds && !dryRun) await this.finishRebuild();
    });
    return entries;
  }

  /** Runs reads under the lock, so that they all see the store as one commit left it. Writers wait meanwhile. */
  readLocked<T>(read: (commit: Commit) => Promise<T>, seconds?: number): Promise<T> {
    return this.exclusively(() => this.committer.commit({ dryRun: true, seconds }, read));
  }

  /** Evaluates the rules on these datasets and jobs, though no fact has come. */
  async evaluateRules(keys: readonly string[], actor: string): Promise<void> {
    await this.command(
      async ({ touched }) => {
        for (const key of keys) touched.toEvaluate.add(key);
        return [];
      },
      { actor },
    );
  }

  /** Derives the graph again, under new settings if some are given. Returns the number of facts replayed. */
  async rebuild(actor: string, settings: GraphSettings = {}, key?: string): Promise<number> {
    let facts = 0;
    const prepare = async (commit: Commit): Promise<Command> => {
      facts = commit.head.facts;
      beginRebuild(commit, { fact: commit.nextPosition, actor }, settings);
      return { command: 'graphRebuild', ...settings };
    };
    await this.command(prepare, { actor, key });
    return facts;
  }

  /** Runs commits that leave a rebuild to do, as an import does, and finishes that before any other work. */
  rebuildAfter<T>(work: (committer: Committer) => Promise<T>): Promise<T> {
    return this.exclusively(() => work(this.committer).finally(() => this.finishRebuild()));
  }

  /** Goes on with a rebuild that was cut short. */
  resumeRebuild(): Promise<void> {
    return this.exclusively(() => this.finishRebuild());
  }

  /** Commits all that is waiting. A rebuild is left for the next start. */
  async stop(): Promise<void> {
    this.stopping = true;
    await this.draining;
  }

  private async finishRebuild(): Promise<void> {
    const advance = async (commit: Commit): Promise<Phase | undefined> => continueRebuild(commit, this.readers);
    for (;;) {
      const phase = await this.committer.commit({ duringRebuild: true }, advance);
      if (phase === undefined) return;
      // Another server is running the import, or was until it died.
      if (phase === 'import') await sleep(IMPORT_POLL_MILLISECONDS);
      if (this.stopping) throw new Unavailable('Headwater is stopping. The rebuild goes on at its next start.');
    }
  }

  private async exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.queuedCommands >= LIMITS.queuedCommands) {
      throw new Unavailable('Too many commands are waiting to be written.');
    }
    this.queuedCommands += 1;
    try {
      return await new Promise((resolve, reject) => this.enqueue(() => work().then(resolve, reject)));
    } finally {
      this.queuedCommands -= 1;
    }
  }

  private enqueue(item: QueuedFact | ExclusiveWork): void {
    this.queue.push(item);
    this.draining ??= this.drain();
  }

  private async drain(): Promise<void> {
    // Waiting a turn lets the requests that have already arrived join the group.
    for (await nextTurn(); this.queue.length > 0; await nextTurn()) {
      const [next] = this.queue;
      if (typeof next === 'function') {
        this.queue.shift();
        this.exclusiveSince = performance.now();
        await next();
        this.exclusiveSince = undefined;
        continue;
      }
      const group = this.takeGroup();
      await this.commitGroup(group);
      for (const { observation } of group) this.queuedBytes -= observation.payload.bytes;
    }
    this.draining = undefined;
  }

  private takeGroup(): QueuedFact[] {
    let [count, bytes] = [0, 0];
    for (const item of this.queue) {
      if (typeof item === 'function' || count === GROUP_FACTS || bytes > GROUP_BYTES) break;
      count += 1;
      bytes += item.observation.payload.bytes;
    }
    return this.queue.splice(0, count) as QueuedFact[];
  }

  /** If a group fails, each half is tried again, until only the fact at fault is rejected. */
  private async commitGroup(group: readonly QueuedFact[]): Promise<void> {
    try {
      const observations = group.map(({ observation }) => observation);
      const keys = observations.flatMap(digestsOf);
      const repeats = await this.committer.commit({ keys, observations }, (commit) => commit.observe(group));
      for (const [index, waiting] of group.entries()) waiting.resolve(repeats[index] as boolean);
    } catch (error) {
      if (group.length === 1 || isOutage(error)) {
        for (const waiting of group) waiting.reject(error);
        return;
      }
      await this.commitGroup(group.slice(0, group.length >> 1));
      await this.commitGroup(group.slice(group.length >> 1));
    }
  }
}
