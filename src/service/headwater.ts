import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { optionalText } from '../commands/checks.js';
import type { Command } from '../commands/command.js';
import { messageOf, Unavailable } from '../errors.js';
import { canonical } from '../facts/content.js';
import type { Reread } from '../facts/reports.js';
import { type Effect, effectOf } from '../feed/effect.js';
import { Followers } from '../feed/follow.js';
import type { NamingRules } from '../identity/naming.js';
import { namingOf, readHead } from '../journal/head.js';
import { HeadWatcher } from '../journal/head-watcher.js';
import type { Database } from '../neo4j/database.js';
import { migrate } from '../neo4j/migrations.js';
import { Reader } from '../reading/reader.js';
import { constantMemory } from '../store/cache.js';
import { REBUILDING } from '../writer/committer.js';
import { type Request, Writer } from '../writer/writer.js';

/** How soon another replica's commits reach this one's subscribers. */
const POLL_MILLISECONDS = 250;

const CACHED_CONTENTS = 4_000_000;

/** The actor of facts that the server itself adds. */
const SERVER = 'headwater';

/** One open store, with all that the API, the routes and the tests do to it. */
export class Headwater {
  readonly writer: Writer;
  readonly followers: Followers;
  private readonly contents = constantMemory(CACHED_CONTENTS);
  private readonly closing = new AbortController();
  private readonly watching: Promise<void>;

  private constructor(
    readonly database: Database,
    readonly heads: HeadWatcher,
    private readonly reread: Reread,
    private readonly log: Logger,
  ) {
    this.writer = new Writer(database, reread, (head) => heads.see(head));
    this.followers = new Followers(heads, () => this.reader());
    this.watching = this.watch();
  }

  static async open(database: Database, reread: Reread, log: Logger): Promise<Headwater> {
    await migrate(database);
    return new Headwater(database, new HeadWatcher(database, await readHead(database)), reread, log);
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

  /** Checks a command with `prepare`, applies it and propagates it. Throws a Refusal if it cannot apply. */
  async command(
    request: Request & { reason?: string | null },
    prepare: (reader: Reader) => Command | Promise<Command>,
  ): Promise<Effect> {
    this.checkServing();
    const reason = optionalText(request.reason, ['reason']);
    const entries = await this.writer.command(
      async ({ cypher, naming }) => ({
        ...(await prepare(new Reader({ cypher, naming, reread: this.reread }))),
        reason,
      }),
      request,
    );
    return effectOf(entries);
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
    await this.writer.stop();
    await this.watching;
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
