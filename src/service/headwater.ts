import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Confinement } from '../access/confinement.js';
import { type AccessSettings, Gate } from '../access/gate.js';
import type { Caller } from '../access/roles.js';
import { optionalText } from '../commands/checks.js';
import type { Command } from '../commands/command.js';
import { messageOf, Unavailable } from '../errors.js';
import { canonical } from '../facts/content.js';
import type { Reread } from '../facts/reports.js';
import { type Effect, effectOf } from '../feed/effect.js';
import type { Bundle } from '../feed/entries.js';
import { Followers } from '../feed/follow.js';
import type { NamingRules } from '../identity/naming.js';
import { type Head, namingOf, readHead } from '../journal/head.js';
import { HeadWatcher } from '../journal/head-watcher.js';
import { Journal } from '../journal/journal.js';
import { Signer } from '../journal/signer.js';
import type { Database } from '../neo4j/database.js';
import { migrate } from '../neo4j/migrations.js';
import { Reader } from '../reading/reader.js';
import { constantMemory } from '../store/cache.js';
import { Dispatcher } from '../webhooks/dispatcher.js';
import type { Commit } from '../writer/commit.js';
import { REBUILDING } from '../writer/committer.js';
import { Writer } from '../writer/writer.js';

/** How soon another replica's commits reach this one's subscribers. */
const POLL_MILLISECONDS = 250;

const CACHED_CONTENTS = 4_000_000;

/** The actor of facts that the server itself adds. */
const SERVER = 'headwater';

export interface Settings extends AccessSettings {
  /** The folder of the signing key. */
  keyDir: string;
  stripSqlLiterals?: boolean;
  privateWebhooks?: boolean;
}

export interface CommandRequest {
  caller: Caller;
  reason?: string | null;
  dryRun?: boolean | null;
}

/** One open store, with all that the API, the routes and the tests do to it. */
export class Headwater {
  readonly writer: Writer;
  readonly followers: Followers;
  readonly gate: Gate;
  readonly signer: Signer;
  readonly webhooks: Dispatcher;
  private readonly contents = constantMemory(CACHED_CONTENTS);
  private readonly closing = new AbortController();
  private readonly watching: Promise<void>;

  private constructor(
    readonly database: Database,
    readonly heads: HeadWatcher,
    readonly reread: Reread,
    readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.writer = new Writer(database, reread, (head) => heads.see(head));
    this.followers = new Followers(heads, () => this.reader());
    this.gate = new Gate(database, heads, settings);
    this.signer = new Signer(settings.keyDir);
    this.webhooks = new Dispatcher(this, log, settings.privateWebhooks ?? false);
    this.watching = this.watch();
  }

  static async open(database: Database, reread: Reread, settings: Settings, log: Logger): Promise<Headwater> {
    await migrate(database);
    return new Headwater(database, new HeadWatcher(database, await readHead(database)), reread, settings, log);
  }

  /** Throws while the graph is not whole. */
  checkServing(): void {
    if (this.heads.head.rebuild) throw new Unavailable(REBUILDING);
  }

  reader(): Reader {
    return new Reader({
      cypher: this.database,
      naming: namingOf(this.heads.head),
      reread: this.reread,
      cache: this.contents,
    });
  }

  /** Reads that must all see one state. Writers wait until they are done. */
  hold<T>(read: (reader: Reader, head: Head) => Promise<T>): Promise<T> {
    this.checkServing();
    return this.writer.hold((commit) => read(this.readerIn(commit), commit.head));
  }

  /** A head whose commit can be seen whole, which the one that `heads` has may not yet be. */
  settledHead(): Promise<Head> {
    return this.hold(async (_, head) => head);
  }

  /** Reads that see the state at one change of the feed. They hold up writers only if a first try was overtaken. */
  async atOneChange<T>(read: (reader: Reader) => Promise<T>): Promise<{ value: T; change: number }> {
    const before = await this.settledHead();
    const value = await read(this.reader());
    const after = await this.settledHead();
    if (after.changes === before.changes) return { value, change: after.changes };
    return this.hold(async (reader, { changes }) => ({ value: await read(reader), change: changes }));
  }

  async journal(): Promise<Journal> {
    return new Journal(this.database, await this.settledHead(), this.signer);
  }

  /** Checks a steward's command with `prepare`, applies it and propagates it. Throws a Refusal if it cannot apply. */
  async command(request: CommandRequest, prepare: (reader: Reader) => Command | Promise<Command>): Promise<Effect> {
    const { entries } = await this.commit(request, async (commit, reader) => {
      const command = await prepare(reader);
      Confinement.of(request.caller, commit.naming)?.checkCommand(command);
      return [command, undefined];
    });
    return effectOf(entries);
  }

  /** Runs `act` under the lock, and journals the commands that it returns beside its result. */
  async commit<T>(
    { caller, reason: given, dryRun }: CommandRequest,
    act: (commit: Commit, reader: Reader) => Promise<[Command | Command[], T]>,
  ): Promise<{ entries: Bundle[]; result: T }> {
    this.checkServing();
    const reason = optionalText(given, ['reason']);
    let result: T | undefined;
    const prepare = async (commit: Commit): Promise<Command[]> => {
      const [commands, outcome] = await act(commit, this.readerIn(commit));
      result = outcome;
      return [commands].flat().map((command) => ({ ...command, reason }));
    };
    const entries = await this.writer.command(prepare, { actor: caller.actor, dryRun: Boolean(dryRun) });
    return { entries, result: result as T };
  }

  /** Makes these the store's naming rules. If they are new to it, the graph is derived again under them. */
  async adoptNaming(rules: NamingRules): Promise<void> {
    if (this.heads.head.rebuild) await this.writer.resumeRebuild();
    if (canonical(rules) === canonical(namingOf(this.heads.head).rules)) return;
    this.log.info('The naming rules have changed. Deriving the graph again.');
    await this.writer.rebuild(SERVER, rules);
  }

  /** Commits what is waiting. The database stays open. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.webhooks.close();
    await this.writer.stop();
    await this.watching;
  }

  private readerIn({ cypher, naming }: Commit): Reader {
    return new Reader({ cypher, naming, reread: this.reread });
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
