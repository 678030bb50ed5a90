import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Backlog } from '../../apply/parsing/backlog.js';
import { isDefined } from '../../base/collections.js';
import { Conflict, messageOf, Refusal, Unavailable } from '../../base/errors.js';
import { HEAP_BYTES } from '../../base/heap.js';
import { LIMITS } from '../../base/limits.js';
import { optionalText } from '../../commands/checks.js';
import type { GraphSettings } from '../../commands/definitions/records.js';
import type { Command } from '../../commands/index.js';
import { Dispatcher } from '../../features/webhooks/dispatcher.js';
import type { Caller } from '../../model/access/roles.js';
import { canonical } from '../../model/facts/content.js';
import type { Observation, Readers, Reread } from '../../model/facts/reports.js';
import { type Effect, effectOf } from '../../model/feed/effect.js';
import type { Bundle } from '../../model/feed/entries.js';
import type { NamingRules } from '../../model/identity/naming.js';
import { Followers } from '../../query/feed/follow.js';
import { Journal } from '../../query/journal/journal.js';
import { Reader } from '../../query/reader/reader.js';
import { Clock } from '../../rules/findings/clock.js';
import { immutableCache } from '../../store/documents/cache.js';
import { SERVER } from '../../store/journal/facts.js';
import { type Head, namingOf, readHead } from '../../store/journal/head.js';
import { HeadWatcher } from '../../store/journal/head-watcher.js';
import { Signer } from '../../store/journal/signer.js';
import type { Cypher, Database } from '../../store/neo4j/database.js';
import { migrate } from '../../store/neo4j/migrations.js';
import { TimeLimit } from '../../store/neo4j/time-limit.js';
import type { Commit } from '../../writer/commit.js';
import { REBUILDING } from '../../writer/committer.js';
import { drainInbox } from '../../writer/inbox/drain.js';
import { Inbox, type InboxSettings } from '../../writer/inbox/index.js';
import { Pending } from '../../writer/inbox/pending.js';
import { type Request, Writer } from '../../writer/writer.js';
import { type AccessSettings, Authenticator } from '../access/authenticator.js';
import { Confinement } from '../access/confinement.js';
import { pruneRegularly } from './pruning.js';

/** How soon another replica's commits reach this one's subscribers. */
const POLL_MILLISECONDS = 250;

const CLOCK_SECONDS = 60;
const MOST_READ = Math.floor(HEAP_BYTES / LIMITS.heapPerRead);
const CACHED_CONTENTS = 4_000_000;

class AlreadyApplied extends Conflict {}

export interface Settings extends AccessSettings, InboxSettings {
  /** The folder of the signing key. */
  keyDir: string;
  stripSqlLiterals?: boolean;
  ignoreSql?: boolean;
  privateWebhooks?: boolean;
  /** How often it looks for stale datasets and ended waivers. */
  clockSeconds?: number;
  querySeconds?: number;
  /** How long runs keep the facets that are only stored. Without it: for ever. */
  runDetailDays?: number;
}

export interface CommandRequest {
  caller: Caller;
  reason?: string | null;
  dryRun?: boolean | null;
  seconds?: number;
  inspect?: Request['inspect'];
}

/** One open store, with all that the API, the routes and the tests do to it. */
export class Headwater {
  readonly reread: Reread;
  readonly writer: Writer;
  readonly inbox: Inbox;
  readonly pending: Pending;
  readonly followers: Followers;
  readonly authenticator: Authenticator;
  readonly signer: Signer;
  readonly webhooks: Dispatcher;
  readonly backlog: Backlog;
  private readonly clock: Clock;
  private readonly contents = immutableCache(CACHED_CONTENTS);
  /** Requests that have committed something. A long one commits several times. */
  private readonly begun = new WeakSet<CommandRequest>();
  private readonly closing = new AbortController();
  /** True from the start until the graph is derived under this server's settings. */
  private isAdopting = false;
  private readonly watching: Promise<void>;
  private readonly draining: Promise<void>;
  private readonly pruning: Promise<void>;

  private constructor(
    readonly database: Database,
    readonly heads: HeadWatcher,
    readonly readers: Readers,
    readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.reread = readers.reread;
    this.writer = new Writer(database, readers, (head) => heads.see(head));
    this.pending = new Pending(database, this.closing.signal);
    this.inbox = new Inbox(database, this.writer, heads, this.pending, settings);
    const { writer, pending, inbox, reread } = this;
    this.draining = drainInbox({ cypher: database, writer, heads, pending, inbox, reread, log }, this.closing.signal);
    this.followers = new Followers(heads, () => this.reader(this.timeLimit('each')));
    this.authenticator = new Authenticator(database, heads, settings);
    this.signer = new Signer(settings.keyDir);
    this.webhooks = new Dispatcher(this, log, settings.privateWebhooks ?? false);
    const write = (parses: Observation[]): Promise<boolean[]> => Promise.all(writer.observe(parses, SERVER));
    const passLock = (): Promise<void> => this.writer.readLocked(() => Promise.resolve());
    this.backlog = new Backlog({ database, heads, parser: readers.parser, write, passLock, log });
    const evaluate = (keys: string[]): Promise<void> => this.writer.evaluateRules(keys, SERVER);
    this.clock = new Clock(
      { heads, reader: () => this.reader(), evaluate, log },
      1000 * (settings.clockSeconds ?? CLOCK_SECONDS),
    );
    this.watching = this.watch();
    this.pruning = pruneRegularly(this, log, this.closing.signal);
  }

  static async open(database: Database, readers: Readers, settings: Settings, log: Logger): Promise<Headwater> {
    await migrate(database);
    return new Headwater(database, new HeadWatcher(database, await readHead(database)), readers, settings, log);
  }

  /** Throws while Neo4j is away, since a request would otherwise wait for the driver's retries. */
  checkStore(): void {
    if (this.heads.outage) throw this.heads.outage;
  }

  /** Throws during a rebuild too, while the graph is not whole. */
  checkServing(): void {
    this.checkStore();
    if (this.heads.head.rebuild || this.isAdopting) throw new Unavailable(REBUILDING);
  }

  /** The time limit of a query, and of a proof, a plan or a check. */
  get querySeconds(): number {
    return this.settings.querySeconds ?? LIMITS.querySeconds;
  }

  /** Sends statements that share one query's time. */
  timeLimit(scope: 'each' | 'all' = 'all'): Cypher {
    return new TimeLimit(this.database, this.querySeconds, scope);
  }

  reader(cypher: Cypher = this.database): Reader {
    return new Reader({
      cypher,
      naming: namingOf(this.heads.head),
      reread: this.reread,
      cache: this.contents,
      most: MOST_READ,
    });
  }

  /** Reads that must all see one state. Writers wait until they are done. */
  readLocked<T>(read: (reader: Reader, head: Head) => Promise<T>, seconds?: number): Promise<T> {
    this.checkServing();
    return this.writer.readLocked((commit) => read(this.readerIn(commit), commit.head), seconds);
  }

  /** A head whose commit can be seen whole, which the one that `heads` has may not yet be. */
  settledHead(): Promise<Head> {
    return this.readLocked(async (_, head) => head);
  }

  /** Reads that see the state at one change of the feed. They hold up writers only if a first try was overtaken. */
  async atOneChange<T>(read: (reader: Reader) => Promise<T>): Promise<{ value: T; change: number }> {
    const before = await this.settledHead();
    const value = await read(this.reader());
    const after = await this.settledHead();
    if (after.changes === before.changes) return { value, change: after.changes };
    return this.readLocked(
      async (reader, { changes }) => ({ value: await read(reader), change: changes }),
      this.querySeconds,
    );
  }

  async journal(): Promise<Journal> {
    return new Journal(this.database, await this.settledHead(), this.signer);
  }

  /** Checks a steward's command with `prepare`, applies it and propagates it. Throws a Refusal if it cannot apply. */
  async command(request: CommandRequest, prepare: (reader: Reader) => Promise<Command | Command[]>): Promise<Effect> {
    const act = async (commit: Commit, reader: Reader): Promise<[Command[], undefined]> => {
      const commands = [await prepare(reader)].flat();
      for (const command of commands) Confinement.of(request.caller, commit.naming)?.checkCommand(command);
      return [commands, undefined];
    };
    // The caller gets the state that its first attempt left. Only the list of that attempt's changes is gone.
    const { entries } = await this.commit(request, act).catch((error: unknown) =>
      error instanceof AlreadyApplied ? { entries: [] } : Promise.reject(error),
    );
    return effectOf(entries);
  }

  /** Runs `act` under the lock, and journals the commands that it returns beside its result. */
  async commit<T>(
    request: CommandRequest,
    act: (commit: Commit, reader: Reader) => Promise<[Command | Command[], T]>,
  ): Promise<{ entries: Bundle[]; result: T }> {
    this.checkServing();
    const { caller, reason: given, dryRun, seconds, inspect } = request;
    const reason = optionalText(given, ['reason']);
    // A request of several commits is known by its first.
    const key = this.begun.has(request) ? undefined : caller.requestKey;
    let outcome: { result: T } | undefined;
    const prepare = async (commit: Commit): Promise<Command[]> => {
      const [commands, result] = await act(commit, this.readerIn(commit));
      outcome = { result };
      return [commands].flat().map((command) => ({ ...command, reason }));
    };
    try {
      const entries = await this.writer.command(prepare, {
        actor: caller.actor,
        dryRun: Boolean(dryRun),
        seconds,
        inspect,
        key,
      });
      if (!dryRun) this.begun.add(request);
      if (!outcome) {
        throw new AlreadyApplied('An earlier attempt of this request was applied, and its answer was lost.');
      }
      return { entries, ...outcome };
    } catch (error) {
      // A refusal promises that nothing has changed.
      if (!(error instanceof Refusal) || !this.begun.has(request)) throw error;
      throw new Conflict(`It stopped part of the way, and what it had done stays. ${error.message}`);
    }
  }

  /** Makes these the store's naming rules, and the setting for SQL its own. If either is new, the graph is derived again. */
  async adopt(rules: NamingRules | undefined): Promise<void> {
    this.isAdopting = true;
    await this.rebuildUnder(rules);
    this.isAdopting = false;
  }

  private async rebuildUnder(rules: NamingRules | undefined): Promise<void> {
    const { ignoreSql = false } = this.settings;
    const news = (): GraphSettings => {
      const { head } = this.heads;
      return {
        naming: rules && canonical(rules) !== canonical(namingOf(head).rules) ? rules : undefined,
        ignoreSql: ignoreSql === (head.ignoresSql ?? false) ? undefined : ignoreSql,
      };
    };
    const isNew = (): boolean => Object.values(news()).some(isDefined);
    if (this.heads.head.rebuild && (rules || isNew())) await this.writer.resumeRebuild();
    if (!isNew()) return;
    this.log.info(
      `The ${news().naming ? 'naming rules have' : 'setting for SQL has'} changed. Deriving the graph again.`,
    );
    try {
      await this.writer.rebuild(SERVER, news());
    } catch (error) {
      if (messageOf(error) !== REBUILDING) throw error;
      // A replica that started at the same time got there first.
      await this.writer.resumeRebuild();
      await this.rebuildUnder(rules);
    }
  }

  /** Commits what is waiting. The database stays open. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.webhooks.close();
    await this.clock.close();
    await this.pruning;
    await this.backlog.close();
    await this.writer.stop();
    await this.draining;
    await this.inbox.close();
    await this.watching;
    await this.readers.parser.close();
  }

  private readerIn({ cypher, naming }: Commit): Reader {
    return new Reader({ cypher, naming, reread: this.reread, most: MOST_READ });
  }

  /** Follows other replicas' commits, and takes up a rebuild that a crash left undone. */
  private async watch(): Promise<void> {
    const { signal } = this.closing;
    let lastFault: string | undefined;
    while (!signal.aborted) {
      try {
        if ((await this.heads.look()).rebuild) await this.writer.resumeRebuild();
        lastFault = undefined;
      } catch (error) {
        if (!signal.aborted && messageOf(error) !== lastFault) this.log.error(error);
        lastFault = messageOf(error);
      }
      await sleep(POLL_MILLISECONDS, undefined, { signal }).catch(() => undefined);
    }
  }
}
