import { by, isDefined, unique } from '../../base/collections.js';
import { pairKey } from '../../base/digest.js';
import type { Stamp } from '../../base/stamp.js';
import { Content } from '../../model/facts/content.js';
import { ChangeLists, type ChangeListsHead, type Point } from './change-lists.js';
import type { Contents } from './contents.js';
import { Log, type LogHead } from './log.js';
import type { Records } from './records.js';
import { RepeatLog } from './repeat-log.js';

/** What one fact says of one subject: for each aspect (its schema, its tags, …), the digest of a value. */
export type Aspects = Record<string, string>;

/** Where an entry came from. */
export interface Provenance {
  run?: string;
  fact?: number;
}

export type { Point };

interface TimelineEntry extends Provenance {
  stamp: Stamp;
  /** The digest of its aspects. */
  says: string;
}

interface TimelineHead extends LogHead<TimelineEntry>, ChangeListsHead {
  /** For each aspect, the newest stamp that ever had it, and the value there. */
  newest: Record<string, [Stamp, string]>;
}

/** Aspects that may differ in every fact, such as facets, start with this and have no list of changes. */
export const VOLATILE = '~';

const BY_STAMP = by<Point>(({ stamp }) => stamp);

export interface Storage {
  records: Records;
  contents: Contents;
}

export function timelineKey(source: string, subject: string): string {
  return pairKey(subject, '<', source);
}

/**
 * All that one source has said of one subject, in order of time. Every report is logged, but the graph is derived from
 * the changes alone. So a repeat costs one small write, and a late fact needs only its neighbours.
 */
export class Timeline {
  private readonly log: Log<TimelineEntry>;
  private readonly changeLists: ChangeLists;

  private constructor(
    private readonly storage: Storage,
    readonly key: string,
    readonly source: string,
    readonly subject: string,
    private readonly head: TimelineHead,
  ) {
    this.log = new Log(storage.records, key, head);
    this.changeLists = new ChangeLists(storage.records, key, head);
  }

  /** `isNew` spares the look-up of one that cannot exist yet. */
  static async open(storage: Storage, source: string, subject: string, isNew: boolean = false): Promise<Timeline> {
    const key = timelineKey(source, subject);
    if (isNew) storage.records.prime([key], []);
    const head = await storage.records.open<TimelineHead>(key, () => ({ recent: [], changes: {}, newest: {} }));
    const timeline = new Timeline(storage, key, source, subject, head);
    if (head.pagesOfChanges) await timeline.changeLists.load();
    return timeline;
  }

  /** The aspects that have ever been reported. The job's `RepeatLog` cannot hold any others. */
  get aspects(): string[] {
    return Object.keys(this.head.newest);
  }

  has(aspect: string): boolean {
    return aspect in this.head.newest;
  }

  changes(aspect: string): readonly Point[] {
    return this.changeLists.of(aspect);
  }

  /** Records what was said at a stamp, or withdraws it. Returns the aspects whose changes are now different. */
  async set(stamp: Stamp, aspects: Aspects | undefined, provenance: Provenance = {}): Promise<string[]> {
    const entry = aspects && this.entryOf(stamp, aspects, provenance);
    const replaced = await this.log.set(stamp, entry);
    if (replaced?.says === entry?.says) return [];
    const before = replaced ? await this.said(replaced) : {};
    const changed: string[] = [];
    for (const aspect of unique([...Object.keys(before), ...Object.keys(aspects ?? {})])) {
      const value = aspects?.[aspect];
      if (aspect.startsWith(VOLATILE) || value === before[aspect]) continue;
      if (await this.mendChanges(aspect, stamp, value, provenance)) changed.push(aspect);
    }
    return changed;
  }

  /** Moves in a repeat from the job's `RepeatLog`, which changes no value. */
  async adopt(stamp: Stamp, aspects: Aspects, provenance: Provenance): Promise<void> {
    await this.log.set(stamp, this.entryOf(stamp, aspects, provenance));
  }

  /** The first report of an aspect after a stamp, whether it is a change or a repeat. */
  async next(aspect: string, after: Stamp): Promise<Point | undefined> {
    if (!this.head.newest[aspect]) return undefined;
    const points = await Promise.all([this.nextLogged(aspect, after), this.repeated(aspect, after, false)]);
    return points.filter(isDefined).sort(BY_STAMP)[0];
  }

  /** The last report of an aspect at or before a stamp. */
  last(aspect: string, upTo: Stamp): Promise<Point | undefined> {
    return this.lastOf(aspect, upTo, aspect.startsWith(VOLATILE));
  }

  /** As `last`, but always with the run that reported it. For a volatile aspect that costs a read of the log. */
  lastWithRun(aspect: string, upTo: Stamp): Promise<Point | undefined> {
    return this.lastOf(aspect, upTo, false);
  }

  /** The journal positions of one run's facts between two stamps. */
  async factsOf(run: string, from: Stamp, upTo: Stamp): Promise<number[]> {
    const positions: number[] = [];
    const repeatLog = await RepeatLog.open(this.storage, this.source);
    for (const entries of [this.log.from(from), repeatLog.repeats(() => true, from, false)]) {
      for await (const entry of entries) {
        if (entry.stamp > upTo) break;
        if (entry.run === run && entry.fact !== undefined) positions.push(entry.fact);
      }
    }
    return positions;
  }

  private entryOf(stamp: Stamp, aspects: Aspects, { run, fact }: Provenance): TimelineEntry {
    for (const [aspect, value] of Object.entries(aspects)) {
      if (stamp >= (this.head.newest[aspect]?.[0] ?? '')) this.head.newest[aspect] = [stamp, value];
    }
    return { stamp, says: this.storage.contents.add(new Content(aspects)), run, fact };
  }

  private async nextLogged(aspect: string, after: Stamp): Promise<Point | undefined> {
    if (after >= (this.head.newest[aspect]?.[0] ?? '')) return undefined;
    for await (const entry of this.log.from(after)) {
      const point = entry.stamp > after && (await this.pointOf(entry, aspect));
      if (point) return point;
    }
    return undefined;
  }

  private async lastOf(aspect: string, upTo: Stamp, trustsHead: boolean): Promise<Point | undefined> {
    if (!this.head.newest[aspect]) return undefined;
    const points = await Promise.all([this.lastLogged(aspect, upTo, trustsHead), this.repeated(aspect, upTo, true)]);
    return points.filter(isDefined).sort(BY_STAMP).at(-1);
  }

  private async lastLogged(aspect: string, upTo: Stamp, trustsHead: boolean): Promise<Point | undefined> {
    const [stamp, value] = this.head.newest[aspect] as [Stamp, string];
    if (trustsHead && stamp <= upTo) return { stamp, value };
    for await (const entry of this.log.backFrom(stamp < upTo ? stamp : upTo)) {
      const point = await this.pointOf(entry, aspect);
      if (point) return point;
    }
    return undefined;
  }

  /** The nearest repeat of an aspect in the job's `RepeatLog`: after a stamp or, if `backwards`, at or before it. */
  private async repeated(aspect: string, from: Stamp, backwards: boolean): Promise<Point | undefined> {
    const repeatLog = await RepeatLog.open(this.storage, this.source);
    const values = (await repeatLog.aspectsOf(this.subject)).map((aspects) => aspects?.[aspect]);
    for await (const { stamp, says, run } of repeatLog.repeats(
      (index) => values[index] !== undefined,
      from,
      backwards,
    )) {
      if (backwards || stamp > from) return { stamp, value: values[says] as string, run };
    }
    return undefined;
  }

  private said(entry: TimelineEntry): Promise<Aspects> {
    return this.storage.contents.get<Aspects>(entry.says);
  }

  private async pointOf(entry: TimelineEntry, aspect: string): Promise<Point | undefined> {
    const value = (await this.said(entry))[aspect];
    return value === undefined ? undefined : { stamp: entry.stamp, value, run: entry.run };
  }

  /** Inserting a report can affect only two entries of `changes`: its own, and that of the next report. */
  private async mendChanges(
    aspect: string,
    stamp: Stamp,
    value: string | undefined,
    { run }: Provenance,
  ): Promise<boolean> {
    const changes = this.changes(aspect);
    const previous = changes.findLast((point) => point.stamp < stamp)?.value;
    const inEffect = value ?? previous;
    if (inEffect === changes.findLast((point) => point.stamp <= stamp)?.value) return false;
    const next = await this.next(aspect, stamp);
    const countUpTo = (isEarly: (point: Point) => boolean): number => changes.findLastIndex(isEarly) + 1;
    this.changeLists.set(aspect, [
      ...changes.slice(
        0,
        countUpTo((point) => point.stamp < stamp),
      ),
      ...(value !== undefined && value !== previous ? [{ stamp, value, run }] : []),
      ...(next && next.value !== inEffect ? [next] : []),
      ...changes.slice(countUpTo((point) => point.stamp <= (next?.stamp ?? stamp))),
    ]);
    return true;
  }
}
