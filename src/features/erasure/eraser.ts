// Removes texts from JSON values, and checks whether a fact still means the same without them.

import { by, getOrAdd, sameItems, unique } from '../../base/collections.js';
import { isObject } from '../../base/json.js';
import { withDigest } from '../../base/stamp.js';
import type { Command } from '../../commands/index.js';
import { Content } from '../../model/facts/content.js';
import type { Report } from '../../model/facts/reports.js';
import { edgesOf, isPackedLineage } from '../../model/facts/stated-lineage.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Bundle, Named } from '../../model/feed/entries.js';
import { markOf } from '../../store/journal/erasure-mark.js';
import { rangesIn, type Search, searchFor } from './encodings.js';

/** In commands and feed entries, these keys hold Headwater's own words and digests, which must not be erased. */
const OWN_WORDS = new Set(
  'command kind role flow type why actor key job digest facts severity verdict fingerprints'.split(' '),
);
/** These commands lose text only from their reason, since a key's name is also the actor in signed envelopes. */
const ONLY_THE_REASON = new Set<Command['command']>(['keyCreate', 'keyRevoke', 'journalKeyRotate']);

export class Eraser {
  /** The parameters with which Cypher finds everything that may hold one of the texts. */
  readonly search: Search;
  private readonly pattern: RegExp;
  private readonly mark: string;

  constructor(texts: readonly string[], position: number) {
    const quoted = texts.flatMap((text) => [text, text.replaceAll("'", "''"), text.replaceAll("'", "\\'")]);
    const spellings = unique(quoted).sort(by(({ length }) => -length));
    // An HTML form encodes a space as a plus sign.
    const escaped = spellings.map((text) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&').replaceAll(' ', '[ +]'));
    this.search = searchFor(spellings);
    this.pattern = new RegExp(escaped.join('|'), 'giu');
    this.mark = markOf(position);
  }

  finds(text: string): boolean {
    return rangesIn(text, this.pattern).length > 0;
  }

  /** Erases the texts from every string and key of a JSON value. */
  erase<T>(value: T): T {
    if (typeof value === 'string') return this.fromText(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.erase(item)) as T;
    return isObject(value) ? (Object.fromEntries(this.erase(Object.entries(value))) as T) : value;
  }

  /** Replaces each plain or encoded copy of the texts by the mark, and leaves the rest as it is spelled. */
  fromText(source: string): string {
    let [erased, done] = ['', 0];
    for (const [start, end] of rangesIn(source, this.pattern).sort(by(([first]) => first))) {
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
    // The feed is packed by object identity, so a cause or subject that entries share must stay one object.
    const shared = new Map<object, object>();
    const once = <T extends Cause | Named>(value: T): T => getOrAdd(shared, value, () => this.fromOwn(value)) as T;
    return bundles.map(({ cause, places, ...rest }) => ({
      ...this.fromOwn(rest),
      cause: once(cause),
      places: places.map(({ subject, column }) => ({ subject: once(subject), column: this.erase(column) })),
    }));
  }

  /**
   * Compares a fact's report before and after the erasure. It is `renamed` if the texts were in a name, a label or a
   * description, and `lost` if they were part of its structure, such as a time or the key of a facet that is read.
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

  private fromOwn<T>(value: T): T {
    if (Array.isArray(value)) return value.map((item: unknown) => this.fromOwn(item)) as T;
    if (!isObject(value)) return this.erase(value);
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, OWN_WORDS.has(key) ? member : this.fromOwn(member)]),
    ) as T;
  }
}

/** The plain values in a report, without the indexes that depend on order. A facet counts only by its key. */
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
