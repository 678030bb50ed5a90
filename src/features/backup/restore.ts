// Imports an export into an empty store. The head counts none of its facts until the whole export has been checked.
import { randomUUID } from 'node:crypto';
import { factKindOf } from '../../apply/fact-kinds/index.js';
import { Conflict, InvalidInput } from '../../base/errors.js';
import { type Micros, parseTime } from '../../base/time.js';
import type { Erased } from '../../commands/definitions/records.js';
import { isErasure, isKnownCommand } from '../../commands/index.js';
import type { Content } from '../../model/facts/content.js';
import type { Reread } from '../../model/facts/reports.js';
import { bundlesIn, chunkOf } from '../../store/feed/chunks.js';
import { factRow, observationOf, storable, warningProperties } from '../../store/journal/facts.js';
import { type Head, namingOf } from '../../store/journal/head.js';
import { CompactRange } from '../../store/journal/tree.js';
import { type ApiKey, keysAfter, saveKeys } from '../../store/keys.js';
import { runRows } from '../../store/neo4j/database.js';
import { STORE_FORMAT } from '../../store/neo4j/migrations.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import type { Committer } from '../../writer/committer.js';
import { marksOf, type Progress, setProgress } from '../../writer/rebuild.js';
import { ExportCheck, type ExportedFact, type ExportItem } from './check-export.js';
import type { ExportHeader } from './export-format.js';

const ADD = statement('store/journal/add');
const MARK_ERASED = statement('features/erasure/mark');

const ITEMS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 32_000_000;
const MILLISECONDS_AT_ONCE = 5000;

class Batch {
  readonly rows: Record<'facts' | 'warnings' | 'chunks', object[]> = { facts: [], warnings: [], chunks: [] };
  readonly parts: Content[][] = [];
  readonly erasures: { position: number; facts: Erased[] }[] = [];
  bytes = 0;
  private readonly begun = Date.now();

  get isDue(): boolean {
    const items = this.rows.facts.length + this.rows.chunks.length;
    return items >= ITEMS_AT_ONCE || this.bytes >= BYTES_AT_ONCE || Date.now() - this.begun >= MILLISECONDS_AT_ONCE;
  }

  async write(commit: Commit): Promise<void> {
    for (const part of this.parts.flat()) commit.contents.add(part);
    await commit.cypher.run(ADD, this.rows);
    await runRows(commit.cypher, MARK_ERASED, this.erasures);
  }
}

class Restorer {
  private readonly tree = new CompactRange();
  private readonly marks: Pick<Head, 'naming' | 'named' | 'ignoresSql' | 'keyed' | 'erased' | 'pruned'> = {};
  private keys: ApiKey[] = [];
  private batch = new Batch();
  /** The progress value that this import last stored. Another value on the head means that it was given up. */
  private heartbeat: Micros = 0;

  constructor(
    private readonly committer: Committer,
    private readonly reread: Reread,
  ) {}

  async begin(): Promise<void> {
    await this.committer.commit({}, async (commit) => {
      if (commit.head.facts > 0) {
        throw new Conflict(
          `An import needs an empty store, and this one has ${commit.head.facts} facts. Start the server on a new data folder or database, without --naming or --ignore-sql.`,
        );
      }
      this.note(commit, { phase: 'import', done: commit.head.clock });
    });
  }

  async take(item: ExportItem): Promise<void> {
    if ('chunk' in item) {
      this.batch.rows.chunks.push(chunkOf(bundlesIn(item.chunk), item.chunk, namingOf(this.marks)));
      this.batch.bytes += item.chunk.json.length;
    } else {
      this.takeFact(item);
    }
    if (this.batch.isDue) await this.flush();
  }

  async finish({ origin, changes, clock, store = 1 }: ExportHeader): Promise<void> {
    await this.flush();
    await this.step(async (commit) => {
      const { head } = commit;
      const counts = { facts: this.tree.size, frontier: this.tree.saved, changes, settled: changes };
      Object.assign(head, this.marks, counts, { origin, clock: Math.max(head.clock, clock + 1) });
      if (store < STORE_FORMAT && head.facts > 0) head.outdated = true;
      if (head.keyed) await saveKeys(commit, this.keys, head.keyed);
      return { phase: 'replay', done: 0 };
    });
  }

  discard(): Promise<void> {
    return this.step(async () => ({ phase: 'discard', done: 0 }));
  }

  private takeFact({ envelope, payload: sent, warnings }: ExportedFact): void {
    const { kind, actor, digest, position } = envelope;
    const receivedAt = parseTime(envelope.receivedAt) as Micros;
    const observation = kind === 'COMMAND' ? undefined : observationOf(this.reread, envelope, sent);
    const { template, parts, bytes } = storable(sent, observation);
    const { batch } = this;
    const key = observation ? digest : randomUUID();
    batch.rows.facts.push(factRow({ key, kind, actor, receivedAt, payload: { digest, template } }, this.tree));
    batch.parts.push(parts);
    batch.bytes += bytes;
    if (!observation) return this.takeCommand(sent, position, { actor, at: receivedAt });
    const subject = factKindOf(observation.kind).subjectOf(observation.report);
    batch.rows.warnings.push(...warningProperties(warnings, subject, position));
  }

  /** Applies the commands that a rebuild skips: rebuilds, erasures and changes to API keys. */
  private takeCommand(command: unknown, position: number, by: { actor: string; at: Micros }): void {
    if (!isKnownCommand(command)) {
      throw new InvalidInput(`Fact ${position} is a command that this release does not know. Nothing was imported.`);
    }
    if (command.command === 'graphRebuild') {
      Object.assign(this.marks, marksOf(command, position));
    } else if (isErasure(command)) {
      if (command.command === 'runsPrune') this.marks.pruned = command.upTo;
      this.marks.erased = position;
      this.batch.erasures.push({ position, facts: command.facts });
    } else if (command.command === 'keyCreate' || command.command === 'keyRevoke') {
      this.marks.keyed = position;
      this.keys = keysAfter(this.keys, command, by);
    }
  }

  private async flush(): Promise<void> {
    await this.step(async (commit) => {
      await this.batch.write(commit);
      return { phase: 'import', done: commit.head.clock };
    });
    this.batch = new Batch();
  }

  private async step(work: (commit: Commit) => Promise<Progress>): Promise<void> {
    const { heartbeat } = this;
    await this.committer.commit({ duringRebuild: true }, async (commit) => {
      const progress = JSON.parse(commit.head.rebuild ?? '{}') as Partial<Progress>;
      if (progress.phase !== 'import' || progress.done !== heartbeat) {
        throw new Conflict('The import stalled, and was given up. Send it again.');
      }
      this.note(commit, await work(commit));
    });
  }

  private note(commit: Commit, progress: Progress): void {
    setProgress(commit, progress);
    this.heartbeat = progress.done;
  }
}

/** Imports the lines, and leaves the head ready for a replay or, after a failure, for the removal of the import. */
export async function restore(
  committer: Committer,
  reread: Reread,
  lines: AsyncIterable<string>,
): Promise<ExportHeader> {
  const restorer = new Restorer(committer, reread);
  const check = new ExportCheck((problem) => {
    throw new InvalidInput(`${problem} Nothing was imported.`);
  });
  await restorer.begin();
  try {
    for await (const item of check.read(lines)) await restorer.take(item);
    await restorer.finish(check.header as ExportHeader);
    return check.header as ExportHeader;
  } catch (error) {
    // If the discard fails too, the server later finds the import abandoned and removes it.
    await restorer.discard().catch(() => undefined);
    throw error;
  }
}
