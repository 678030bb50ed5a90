// Takes texts out of values, and makes sure that they still mean the same.
import type { Command } from '../commands/command.js';
import { by, getOrAdd, sameItems, unique } from '../common/collections.js';
import { withDigest } from '../common/stamp.js';
import { Content } from '../facts/content.js';
import { isObject } from '../facts/json.js';
import type { Report } from '../facts/reports.js';
import { edgesOf, isPackedLineage } from '../facts/stated-lineage.js';
import type { Bundle, Named } from '../feed/entries.js';
import type { Cause } from '../graph/step.js';

/** The keys under which Headwater's own commands and changes hold its words and digests, and none of a user's. */
const OWN_WORDS = new Set(
  'command kind role flow type why actor key job digest facts severity verdict fingerprints'.split(' '),
);
/** A key keeps its name, since that is the actor in envelopes. */
const ONLY_THE_REASON = new Set<Command['command']>(['keyCreate', 'keyRevoke', 'journalKeyRotate']);
/** What stands for one UTF-16 unit in a JSON string. */
const JSON_UNIT = /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])|./gs;
/** How often JSON may have been put in a string of other JSON. */
const DEEPEST_ESCAPING = 8;

type Span = [start: number, end: number];

export class Eraser {
  /** Each text as it is and as SQL quotes it, longest first. */
  readonly spellings: string[];
  private readonly pattern: RegExp;
  private readonly mark: string;

  /** The mark holds the erasure's position, so that names which two erasures touch stay apart. */
  constructor(texts: readonly string[], position: number) {
    const spellings = texts.flatMap((text) => [text, text.replaceAll("'", "''"), text.replaceAll("'", "\\'")]);
    this.spellings = unique(spellings).sort(by(({ length }) => -length));
    const escaped = this.spellings.map((text) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
    this.pattern = new RegExp(escaped.join('|'), 'giu');
    this.mark = `[erased ${position}]`;
  }

  finds(text: string): boolean {
    return text.search(this.pattern) >= 0;
  }

  /** From every string and key of a JSON value. */
  erase<T>(value: T): T {
    if (typeof value === 'string') return value.replace(this.pattern, this.mark) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.erase(item)) as T;
    return isObject(value) ? (Object.fromEntries(this.erase(Object.entries(value))) as T) : value;
  }

  /** From text that need not parse as JSON, but may have its escapes. The rest keeps its spelling. */
  fromSource(source: string): string {
    let [erased, done] = ['', 0];
    for (const [start, end] of this.spansIn(source, DEEPEST_ESCAPING).sort(by(([first]) => first))) {
      if (start >= done) erased += source.slice(done, start) + this.mark;
      done = Math.max(done, end);
    }
    return erased + source.slice(done);
  }

  fromCommand(command: Command): Command {
    if (ONLY_THE_REASON.has(command.command)) return { ...command, reason: this.erase(command.reason) };
    return 'naming' in command ? { ...command, naming: this.erase(command.naming) } : this.fromOwn(command);
  }

  fromFeed(bundles: readonly Bundle[]): Bundle[] {
    // Entries are packed by the identity of what they share.
    const shared = new Map<object, object>();
    const once = <T extends Cause | Named>(value: T): T => getOrAdd(shared, value, () => this.fromOwn(value)) as T;
    return bundles.map(({ cause, places, ...rest }) => ({
      ...this.fromOwn(rest),
      cause: once(cause),
      places: places.map(({ subject, column }) => ({ subject: once(subject), column: this.erase(column) })),
    }));
  }

  /**
   * Compares what a payload said with what it says without the texts. It is `renamed` if they were in a name, a label or
   * a description, and `lost` if they were part of its structure, such as a time or the key of a facet that is read.
   */
  meaning(before: Report, after: Report): 'same' | 'renamed' | 'lost' {
    const [was, is] = [leavesOf(before), leavesOf(after)];
    const isTimely = withDigest(before.stamp, '') === withDigest(after.stamp, '');
    if (isTimely && sameItems(was, is)) return 'same';
    const unordered = (leaves: unknown[]): string =>
      leaves
        .map((leaf) => String(leaf).toLowerCase())
        .sort()
        .join('\n');
    return isTimely && unordered(this.erase(was)) === unordered(is) ? 'renamed' : 'lost';
  }

  private spansIn(source: string, depth: number): Span[] {
    const spans = [...source.matchAll(this.pattern)].map(({ 0: found, index }): Span => [index, index + found.length]);
    if (depth === 0 || !source.includes('\\')) return spans;
    const units = [...source.matchAll(JSON_UNIT)];
    if (units.length === source.length) return spans;
    const meant = units.map(([unit]): string => (unit.length > 1 ? JSON.parse(`"${unit}"`) : unit)).join('');
    const at = (index: number): number => units[index]?.index ?? source.length;
    return [...spans, ...this.spansIn(meant, depth - 1).map(([start, end]): Span => [at(start), at(end)])];
  }

  private fromOwn<T>(value: T): T {
    if (Array.isArray(value)) return value.map((item: unknown) => this.fromOwn(item)) as T;
    if (!isObject(value)) return this.erase(value);
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, OWN_WORDS.has(key) ? member : this.fromOwn(member)]),
    ) as T;
  }
}

/** All that was read from a payload, without indexes that follow from order. Facets count by their keys. */
function leavesOf(value: unknown): unknown[] {
  if (value instanceof Map) return [...value.keys()];
  if (value instanceof Content) return leavesOf(value.value);
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (!isObject(value)) return [value];
  if (isPackedLineage(value)) {
    const { sorts: _, ...others } = value;
    return leavesOf({ ...others, edges: edgesOf(value, Number) });
  }
  const isSkipped = (key: string, member: unknown): boolean =>
    key === 'stamp' || (key === 'source' && typeof member === 'number');
  return Object.entries(value).flatMap(([key, member]) => (isSkipped(key, member) ? [] : leavesOf(member)));
}
