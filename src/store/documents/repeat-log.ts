import { mapAll } from '../../base/collections.js';
import { pairKey } from '../../base/digest.js';
import { FIRST_STAMP, type Stamp } from '../../base/stamp.js';
import type { Content } from '../../model/facts/content.js';
import { Log, type LogHead } from './log.js';
import type { Aspects, Provenance, Storage } from './timeline.js';

/** What a job's event reports at one stamp: the aspects of each subject, by the subject's key. */
export type AspectsBySubject = Record<string, Aspects>;

export interface Repeat extends Provenance {
  stamp: Stamp;
  /** An index into `statements`. */
  says: number;
}

interface RepeatLogHead extends LogHead<Repeat> {
  /** The digests of the reports that have been repeated, each with the stamps of its first and last repeat. */
  statements: [digest: string, first: Stamp, last: Stamp][];
  /** The digests of reports that would change no timeline if they were made again after `settled`. */
  quiet: string[];
  settled: Stamp;
}

const MOST_RECENT = 24;
const MOST_QUIET = 12;
const MOST_STATEMENTS = 100;

export function repeatLogKey(source: string): string {
  return pairKey('', '=', source);
}

/**
 * Most jobs report the same things every night. Such a repeat is logged once, here, and not on the timeline of each
 * dataset that it names. Timelines search this log too, since a late fact can turn a repeat into a change.
 */
export class RepeatLog {
  private readonly log: Log<Repeat>;

  private constructor(
    private readonly storage: Storage,
    private readonly key: string,
    private readonly head: RepeatLogHead,
  ) {
    this.log = new Log(storage.records, key, head, { mostRecent: MOST_RECENT });
  }

  static async open(storage: Storage, source: string): Promise<RepeatLog> {
    const key = repeatLogKey(source);
    const blank = (): RepeatLogHead => ({ recent: [], statements: [], quiet: [], settled: FIRST_STAMP });
    return new RepeatLog(storage, key, await storage.records.open(key, blank));
  }

  /** True if a report at this stamp will likely go to the timelines: it is late, or the job seldom repeats itself. */
  mayMiss(stamp: Stamp): boolean {
    const { quiet, statements, settled } = this.head;
    return stamp <= settled || quiet.length === MOST_QUIET || statements.length === MOST_STATEMENTS;
  }

  async at(stamp: Stamp): Promise<(Repeat & { digest: string }) | undefined> {
    const repeat = await this.log.at(stamp);
    return repeat && { ...repeat, digest: this.digestOf(repeat) };
  }

  /** Logs a report and returns true, if it is known to change nothing. */
  async repeat(statement: Content<AspectsBySubject>, stamp: Stamp, { run, fact }: Provenance): Promise<boolean> {
    const { statements, quiet, settled } = this.head;
    if (stamp <= settled || !quiet.includes(statement.digest)) return false;
    const known = statements.findIndex(([digest]) => digest === statement.digest);
    if (known < 0 && statements.length === MOST_STATEMENTS) return false;
    const says = known < 0 ? statements.push([this.storage.contents.add(statement), stamp, stamp]) - 1 : known;
    const stretch = statements[says] as RepeatLogHead['statements'][number];
    if (stamp < stretch[1]) stretch[1] = stamp;
    if (stamp > stretch[2]) stretch[2] = stamp;
    await this.log.set(stamp, { stamp, says, run, fact });
    return true;
  }

  /** Takes a repeat out, and returns what it said. */
  async remove(repeat: Repeat): Promise<AspectsBySubject> {
    await this.log.set(repeat.stamp, undefined);
    return this.storage.contents.get<AspectsBySubject>(this.digestOf(repeat));
  }

  /**
   * Called after a report went to the timelines. `reach` is the latest stamp that it touched there, and `quiet` are the
   * reports whose values are now all current. If it replaced a value, older reports are no longer mere repeats.
   */
  note({ reach, replacesValue, quiet }: { reach: Stamp; replacesValue: boolean; quiet: readonly string[] }): void {
    const { head } = this;
    const others = replacesValue ? [] : head.quiet.filter((digest) => !quiet.includes(digest));
    head.quiet = [...others, ...quiet].slice(-MOST_QUIET);
    if (reach > head.settled) head.settled = reach;
    this.storage.records.put(this.key, head);
  }

  /** For each repeated report, the aspects that it gives one subject, if any. */
  aspectsOf(subject: string): Promise<(Aspects | undefined)[]> {
    return mapAll(
      this.head.statements,
      async ([digest]) => (await this.storage.contents.get<AspectsBySubject>(digest))[subject],
    );
  }

  /** The repeats of the wanted reports, forwards or backwards from a stamp. */
  async *repeats(wanted: (says: number) => boolean, stamp: Stamp, backwards: boolean): AsyncGenerator<Repeat> {
    const stretches = this.head.statements.filter((_, says) => wanted(says));
    const ends = stretches.flatMap(([, ...both]) => both).sort();
    const [first, last] = [ends[0], ends.at(-1)];
    if (first === undefined || last === undefined || (backwards ? stamp < first : stamp > last)) return;
    const start = [first, stamp, last].sort()[1] as Stamp;
    for await (const repeat of backwards ? this.log.backFrom(start) : this.log.from(start)) {
      if (repeat.stamp < first || repeat.stamp > last) return;
      if (wanted(repeat.says)) yield repeat;
    }
  }

  private digestOf({ says }: Repeat): string {
    return (this.head.statements[says] as RepeatLogHead['statements'][number])[0];
  }
}
