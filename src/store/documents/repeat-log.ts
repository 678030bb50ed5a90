import { mapAll } from '../../base/collections.js';
import { pairKey } from '../../base/digest.js';
import { FIRST_STAMP, type Stamp } from '../../base/stamp.js';
import type { Content } from '../../model/facts/content.js';
import { Log, type LogHead } from './log.js';
import type { Aspects, Provenance, Storage } from './timeline.js';

/** What a source says at one stamp, by subject. */
export type AspectsBySubject = Record<string, Aspects>;

export interface Repeat extends Provenance {
  stamp: Stamp;
  /** An index into `statements`. */
  says: number;
}

interface RepeatLogHead extends LogHead<Repeat> {
  /** Those that have been repeated, each with the stretch that its repeats lie in. */
  statements: [digest: string, first: Stamp, last: Stamp][];
  /** Digests of statements that would change no timeline if made after `settled`. */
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
 * The statements in which a job only repeats itself, as most do every night. They are logged here, once, and not on the
 * timeline of each subject. A timeline looks here too for what was said, since a late fact can make a repeat a change.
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

  /** True if a statement at this stamp is unlikely to be logged here: it is late, or the job keeps saying new things. */
  mayMiss(stamp: Stamp): boolean {
    const { quiet, statements, settled } = this.head;
    return stamp <= settled || quiet.length === MOST_QUIET || statements.length === MOST_STATEMENTS;
  }

  async at(stamp: Stamp): Promise<(Repeat & { digest: string }) | undefined> {
    const repeat = await this.log.at(stamp);
    return repeat && { ...repeat, digest: this.digestOf(repeat) };
  }

  /** Logs a statement if it is known to change nothing. */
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
   * Hears of a statement that went to the timelines. `reach` is the latest stamp that it touched there. It `upsets` the
   * routine if it replaced a value that stood. `quiet` are statements all of whose values now stand.
   */
  note({ reach, replacesValue, quiet }: { reach: Stamp; replacesValue: boolean; quiet: readonly string[] }): void {
    const { head } = this;
    const others = replacesValue ? [] : head.quiet.filter((digest) => !quiet.includes(digest));
    head.quiet = [...others, ...quiet].slice(-MOST_QUIET);
    if (reach > head.settled) head.settled = reach;
    this.storage.records.put(this.key, head);
  }

  /** By statement, what it says of one subject, if anything. */
  aspectsOf(subject: string): Promise<(Aspects | undefined)[]> {
    return mapAll(
      this.head.statements,
      async ([digest]) => (await this.storage.contents.get<AspectsBySubject>(digest))[subject],
    );
  }

  /** The repeats of some statements, from a stamp on, or back from it. */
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
