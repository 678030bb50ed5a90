// Reads an export and recomputes every hash in it. Both `journal verify` and an import use this check.
import { createHash } from 'node:crypto';
import { sha256 } from '../../base/digest.js';
import { InvalidInput } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { formatTime, parseTime } from '../../base/time.js';
import { type Command, type CommandNamed, isErasure } from '../../commands/index.js';
import { canonical } from '../../model/facts/content.js';
import type { StoredChunk } from '../../store/feed/chunks.js';
import { lastMarkIn } from '../../store/journal/erasure-mark.js';
import type { Envelope } from '../../store/journal/facts.js';
import { CompactRange } from '../../store/journal/tree.js';
import type { Checkpoint } from '../../verifier/checkpoint.js';
import { leafHash } from '../../verifier/merkle.js';
import { END_LINE, ENVELOPE, EXPORT_FORMAT, type ExportHeader, FACT_LINE, FEED_LINE, HEADER } from './export-format.js';

export interface ExportedFact {
  envelope: Envelope;
  payload: unknown;
  warnings: string[];
}

export type ExportItem = ExportedFact | { chunk: StoredChunk };

/** A repair, as the journal records it. */
export interface RecordedRepair extends Pick<Envelope, 'position' | 'actor' | 'receivedAt'> {
  reason?: string;
  restored: number[];
  /** The facts that could not be restored. Only the repair itself says that nobody edited them. */
  accepted: number[];
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function headerIn(line: unknown): ExportHeader {
  const { data } = HEADER.safeParse(line);
  if (data) return data;
  if (!isObject(line) || line.format !== EXPORT_FORMAT) {
    throw new InvalidInput('This is not what `headwater journal export` writes: its first line is no header.');
  }
  const isNewer = Number(line.version) > HEADER.shape.version.value;
  throw new InvalidInput(isNewer ? 'A newer release of Headwater wrote this export.' : 'The header is damaged.');
}

/** An envelope is valid only in its canonical text, since an import must reproduce the same hash from it. */
function envelopeIn(text: string): Envelope | undefined {
  const { data } = ENVELOPE.safeParse(parsed(text));
  const time = data && parseTime(data.receivedAt);
  return time && formatTime(time) === data.receivedAt && canonical(data) === text ? data : undefined;
}

export class ExportCheck {
  header: ExportHeader | undefined;
  /** How many payloads differ from their digest because a recorded erasure changed them. */
  erased = 0;
  readonly repairs: RecordedRepair[] = [];
  private readonly tree = new CompactRange();
  private readonly digest = createHash('sha256');
  /** Payloads that differ from their envelope's digest, and that no erasure has explained so far. */
  private readonly altered = new Map<number, { digest: string; isMarked: boolean }>();
  private lastFact = 0;
  private lastChange = 0;
  private ended = false;

  /** `kept` are checkpoints that someone saved earlier. The journal must begin with the facts that they cover. */
  constructor(
    private readonly onProblem: (problem: string) => void,
    private readonly kept: readonly Checkpoint[] = [],
  ) {}

  async *read(lines: AsyncIterable<string>): AsyncGenerator<ExportItem> {
    for await (const text of lines) {
      const item = this.takeLine(text);
      if (item) yield item;
    }
    this.finish();
  }

  takeLine(text: string): ExportItem | undefined {
    return text.trim() === '' ? undefined : this.take(parsed(text));
  }

  /** How many of the altered payloads look like the work of a refused erasure. */
  get repairable(): number {
    return [...this.altered.values()].filter(({ isMarked }) => isMarked).length;
  }

  private take(line: unknown): ExportItem | undefined {
    if (!this.header) {
      this.header = headerIn(line);
      this.digest.update(canonical(line));
      return undefined;
    }
    const fact = FACT_LINE.safeParse(line).data;
    if (fact && !this.ended) {
      const { warnings, payload } = fact;
      if (warnings) this.digest.update(canonical(warnings));
      const envelope = this.takeFact(fact.envelope, fact.leaf, payload);
      return envelope && { envelope, payload, warnings: warnings ?? [] };
    }
    const feed = FEED_LINE.safeParse(line).data;
    if (feed && !this.ended) {
      const { changes, ...chunk } = feed;
      this.digest.update(canonical(line));
      if (chunk.first !== this.lastChange + 1) this.onProblem(`The feed breaks off after change ${this.lastChange}.`);
      this.lastChange = chunk.last;
      return { chunk: { ...chunk, json: JSON.stringify(changes) } };
    }
    const end = END_LINE.safeParse(line).data?.end;
    if (this.ended) this.onProblem('There are lines after the end.');
    else if (end === undefined) this.onProblem(`A line after fact ${this.lastFact} is damaged.`);
    else if (end !== this.digest.digest('hex')) this.onProblem('The header, a warning or the feed was edited.');
    this.ended ||= end !== undefined;
    return undefined;
  }

  private takeFact(text: string, leaf: string, payload: unknown): Envelope | undefined {
    const envelope = envelopeIn(text);
    const isIntact = envelope && leafHash(text).toString('base64') === leaf;
    const [expected, position] = [this.lastFact + 1, isIntact ? envelope.position : this.lastFact + 1];
    if (!isIntact) this.onProblem(`Fact ${position} was edited: its envelope does not match its hash.`);
    if (position !== expected) {
      this.onProblem(`Fact ${position} stands where fact ${expected} should: facts were removed or reordered.`);
    }
    this.lastFact = position;
    this.tree.append(text);
    for (const { size, root } of this.kept) {
      if (size === this.tree.size && !root.equals(this.tree.root)) {
        this.onProblem(`The first ${size} facts are not those that the kept checkpoint covers: history was rewritten.`);
      }
    }
    if (!isIntact) return undefined;

    const found = canonical(payload ?? null);
    const digest = sha256(found);
    if (digest !== envelope.digest) this.altered.set(position, { digest, isMarked: lastMarkIn(found) > position });
    const command = envelope.kind === 'COMMAND' ? (payload as Command | null) : null;
    if (command?.command === 'journalRepair') this.noteRepair(envelope, command);
    for (const [erased, left] of isErasure(command) && Array.isArray(command.facts) ? command.facts : []) {
      if (erased >= position || this.altered.get(erased)?.digest !== left) continue;
      this.altered.delete(erased);
      if (command?.command !== 'journalRepair') this.erased += 1;
    }
    return envelope;
  }

  private noteRepair({ position, actor, receivedAt }: Envelope, command: CommandNamed<'journalRepair'>): void {
    const accepted = Array.isArray(command.facts) ? command.facts.map(([fact]) => fact) : [];
    const restored = Array.isArray(command.restored) ? command.restored : [];
    this.repairs.push({ position, actor, receivedAt, reason: command.reason, restored, accepted });
  }

  finish(): void {
    const { header, tree } = this;
    if (!header) throw new InvalidInput('The export is empty.');
    if (!this.ended) return this.onProblem(`The export is cut short after fact ${this.lastFact} of ${header.facts}.`);
    for (const position of this.altered.keys()) {
      this.onProblem(
        `Fact ${position} was edited: its payload does not match its digest, and no erasure explains that.`,
      );
    }
    if (tree.size !== header.facts) {
      this.onProblem(`There are ${tree.size} facts, and there should be ${header.facts}.`);
    } else if (tree.root.toString('base64') !== header.root) this.onProblem('The facts do not add up to the root.');
    if (this.lastChange !== header.changes) this.onProblem(`The feed breaks off after change ${this.lastChange}.`);
    for (const { origin, size } of this.kept) {
      if (origin !== header.origin) this.onProblem(`The kept checkpoint is of another journal, ${origin}.`);
      else if (size > tree.size) this.onProblem(`The kept checkpoint covers ${size} facts, and ${tree.size} are left.`);
    }
  }
}
