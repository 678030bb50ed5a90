import { isUtf8 } from 'node:buffer';
import type { Entry } from '../../../src/model/files/entries.js';
import { Position } from './position.js';
import { type Scan, scanObject, TOO_DEEP } from './scan-object.js';
import { fromWindows1252, READ_AS_WINDOWS_1252 } from './windows-1252.js';

const MEGABYTE = 1024 * 1024;
const MAX_RECORD_MEGABYTES = 64;

// Commas and brackets only separate records, so arrays, NDJSON and concatenated objects are all one format.
// Files also carry the record separator of RFC 7464 and the end-of-file mark of DOS.
const BLANKS = ' \t\r\n\x1a\x1e';
const SEPARATORS = ',[]';
const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const COMMENT = /^(?:\/\/|#|```)/;
const LOOKAHEAD = 3;
const CUT_SHORT = 'the record is cut short';

/** A stretch of text that is no record. It lasts until the next record is found. */
interface Damage {
  start: Position;
  lastLine: number;
  message: string;
  /** Where the grammar broke. */
  noticedAt?: number;
}

/** Cuts UTF-8 text into records as it arrives, holding little more than the one it is in. */
export class RecordSplitter {
  private bytes: Buffer = Buffer.alloc(0);
  private at = 0;
  private waiting: Buffer[] = [];
  private waitingLength = 0;
  private ended = false;

  private readonly position = new Position();
  private inArray = false;
  private inComment = false;
  private recoded = false;
  private damage: Damage | undefined;
  private found: Entry[] = [];

  constructor(
    private readonly file: string,
    private readonly maxRecordMegabytes: number = MAX_RECORD_MEGABYTES,
  ) {}

  push(chunk: Buffer): Entry[] {
    this.waiting.push(chunk);
    this.waitingLength += chunk.length;
    // An unfinished record is scanned again from its start. For a large one, wait until there is twice as much.
    const unfinished = this.bytes.length - this.at;
    return unfinished > MEGABYTE && this.waitingLength < unfinished ? [] : this.split();
  }

  end(): Entry[] {
    this.ended = true;
    const entries = this.split();
    if (this.damage) this.reportDamage();
    else if (this.inArray) this.reject(this.position, 'the array is never closed, so the file may be cut short');
    return [...entries, ...this.found];
  }

  private split(): Entry[] {
    this.bytes = Buffer.concat([this.bytes.subarray(this.at), ...this.waiting.splice(0)]);
    this.at = 0;
    this.waitingLength = 0;
    while (this.at < this.bytes.length && this.step());
    return this.found.splice(0);
  }

  /** Takes a record or a byte. False if it needs more text to decide. */
  private step(): boolean {
    const character = String.fromCharCode(this.bytes[this.at] ?? 0);
    if (character === '\n' || character === '\r') this.inComment = false;
    if (this.inComment || BLANKS.includes(character)) return this.pass(1);
    if (character === '{') return this.takeObject();
    if (this.damage && !this.position.startsLine) return this.passDamage(1);
    if (!this.damage && SEPARATORS.includes(character)) {
      if (character !== ',') this.inArray = character === '[';
      return this.pass(1);
    }

    const ahead = this.bytes.toString('latin1', this.at, this.at + LOOKAHEAD);
    if (ahead.length < LOOKAHEAD && !this.ended) return false;
    if (ahead === BYTE_ORDER_MARK) {
      this.at += ahead.length;
      return true;
    }
    this.inComment = COMMENT.test(ahead);
    if (this.inComment) return this.pass(1);
    this.damage ??= this.damageHere('expected a JSON object');
    return this.passDamage(1);
  }

  private takeObject(): boolean {
    const scan = scanObject(this.bytes, this.at);
    const length = (scan.status === 'complete' ? scan.end : this.bytes.length) - this.at;
    const tooLarge = scan.status !== 'broken' && length > this.maxRecordMegabytes * MEGABYTE;
    if (scan.status === 'unfinished' && !tooLarge && !this.ended) return false;

    if (this.damage && !this.endsDamage(this.damage, scan)) {
      // Scanning each level of a runaway nesting again would take a thousand times as long.
      if (scan.status === 'broken' && scan.problem === TOO_DEEP) return this.passDamage(scan.at - this.at);
      return this.passDamage(scan.status === 'complete' ? length : 1);
    }
    this.reportDamage();
    if (scan.status === 'complete' && !tooLarge) return this.takeRecord(length, scan);

    // The search for the next record starts inside this one, which may have run on into its neighbours.
    this.damage = tooLarge
      ? this.damageHere(`the record is larger than ${this.maxRecordMegabytes} MB, or is never closed`)
      : this.damageFrom(scan);
    return this.passDamage(1);
  }

  private takeRecord(length: number, { keys, trailingCommas }: Extract<Scan, { status: 'complete' }>): boolean {
    const json = Buffer.from(this.bytes.subarray(this.at, this.at + length));
    // Editing by hand leaves these, and JSON forbids them.
    for (const comma of trailingCommas) json.write(' ', comma - this.at);
    const isSnapshot = !keys.has('eventTime') && (keys.has('takenAt') || keys.has('datasets'));
    const text = isUtf8(json) ? json : this.recode(json);
    if (text) this.found.push({ kind: isSnapshot ? 'snapshot' : 'event', where: this.where(), json: text });
    else this.reject(this.position, 'the record is not in UTF-8: save the file as UTF-8');
    return this.pass(length);
  }

  private recode(json: Buffer): Buffer | undefined {
    const text = fromWindows1252(json);
    if (!text || this.recoded) return text;
    this.recoded = true;
    this.found.push({ kind: 'warning', where: this.where(), message: READ_AS_WINDOWS_1252 });
    return text;
  }

  /** Tells the next record from an object nested in the damaged one: by its indentation, or else by its keys. */
  private endsDamage(damage: Damage, scan: Scan): boolean {
    if (this.position.startsLine && this.position.column <= damage.start.column) return true;
    return scan.status === 'complete' && (scan.keys.has('eventTime') || scan.keys.has('takenAt'));
  }

  private damageHere(message: string): Damage {
    return { start: this.position.copy(), lastLine: this.position.line, message };
  }

  private damageFrom(scan: Scan): Damage {
    if (scan.status !== 'broken') return this.damageHere(CUT_SHORT);
    const { line, column, offset } = this.position.copy().advance(this.bytes, this.at, scan.at);
    const place = line === this.position.line ? `column ${column}` : `line ${line}, column ${column}`;
    return { ...this.damageHere(`not valid JSON at ${place}: ${scan.problem}`), noticedAt: offset };
  }

  private reportDamage(): void {
    if (!this.damage) return;
    const { start, lastLine, message, noticedAt = -1 } = this.damage;
    const cause = noticedAt >= this.position.offset ? CUT_SHORT : message;
    this.reject(start, lastLine > start.line ? `${cause} (skipped to the end of line ${lastLine})` : cause);
    this.damage = undefined;
  }

  private reject(position: Position, message: string): void {
    this.found.push({ kind: 'error', where: this.where(position), message });
  }

  private where(position: Position = this.position): string {
    return `${this.file}:${position.toString()}`;
  }

  private pass(length: number): true {
    this.position.advance(this.bytes, this.at, this.at + length);
    this.at += length;
    return true;
  }

  private passDamage(length: number): true {
    this.pass(length);
    if (this.damage) this.damage.lastLine = this.position.line;
    return true;
  }
}
