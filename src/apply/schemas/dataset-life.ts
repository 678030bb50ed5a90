import { by, flatMapAll, isDefined, mapAll } from '../../base/collections.js';
import { LAST_STAMP, type Stamp, startOf, timeOf } from '../../base/stamp.js';
import { FOREVER, type Life } from '../../base/time.js';
import { isLocal } from '../../model/identity/local-names.js';
import { isSeries, tableOf } from '../../model/identity/parts.js';
import { type Drift, driftOf, sourceOf } from '../../model/schemas/drift.js';
import type { Watch } from '../../store/documents/replay.js';
import { ASPECT, undatedValue } from '../../store/documents/subjects.js';
import type { Storage, Timeline } from '../../store/documents/timeline.js';
import type { Group } from '../identity/links.js';
import { scopesIn, scopeTimeline } from './scopes.js';

interface LifeEvent {
  stamp: Stamp;
  timeline: Timeline;
}

function earliest(events: readonly (LifeEvent | undefined)[]): LifeEvent | undefined {
  const inOrder = by<LifeEvent>(
    ({ stamp }) => stamp,
    ({ timeline }) => timeline.key,
  );
  return events.filter(isDefined).sort(inOrder)[0];
}

const listings = new WeakMap<string[], Set<string>>();

/** Works out when a dataset was removed and restored. */
export class LifeFinder {
  constructor(
    private readonly storage: Storage,
    private readonly group: Group,
    private readonly timelines: readonly Timeline[],
    private readonly watches: Watch[],
  ) {}

  async find(): Promise<{ life: Life; drift: Drift[] }> {
    const [{ since, key }] = this.group;
    // A local name that several jobs use, each for a table of its own, is never live itself.
    if (this.group.every((name) => name.confirmedAt === FOREVER && isLocal(name))) {
      return { life: [since, since], drift: [] };
    }
    const life = [since];
    const drift: Drift[] = [];
    const record = ({ stamp, timeline }: LifeEvent, kind: 'DATASET_REMOVED' | 'DATASET_RESTORED'): void => {
      life.push(timeOf(stamp));
      drift.push(driftOf(key, stamp, sourceOf(timeline.source), { kind, breaking: kind === 'DATASET_REMOVED' }));
    };
    const [drops, scopes] = await Promise.all([this.drops(), this.scopes()]);
    for (let liveFrom = startOf(since); ; ) {
      const absences = await mapAll(scopes, (scope) => this.firstAbsence(scope, liveFrom));
      const removal = earliest([drops.find(({ stamp }) => stamp > liveFrom), ...absences]);
      if (!removal) break;
      record(removal, 'DATASET_REMOVED');
      const restoration = await this.nextSignOfLife(removal.stamp, LAST_STAMP);
      if (!restoration) break;
      record(restoration, 'DATASET_RESTORED');
      liveFrom = restoration.stamp;
    }
    return { life, drift };
  }

  private async nextSignOfLife(after: Stamp, upTo: Stamp): Promise<LifeEvent | undefined> {
    const signs = await mapAll(this.timelines, async (timeline) => {
      const point = await timeline.next(ASPECT.alive, after);
      return point && point.stamp <= upTo ? { stamp: point.stamp, timeline } : undefined;
    });
    const first = earliest(signs);
    this.watches.push({ after, upTo: first?.stamp ?? upTo });
    return first;
  }

  /** The drops and renames that took effect, oldest first. Dropping a partition or shard leaves its table. */
  private async drops(): Promise<LifeEvent[]> {
    const events: LifeEvent[] = [];
    const series = this.group.filter(isSeries).map(({ key }) => key);
    for (const timeline of this.timelines.filter(({ subject }) => !series.includes(subject))) {
      for (const point of timeline.changes(ASPECT.renamedTo)) {
        if (this.group.every(({ key }) => key !== undatedValue(point))) events.push({ stamp: point.stamp, timeline });
      }
      for (const point of timeline.changes(ASPECT.dropped)) {
        const stamp = undatedValue(point);
        if (stamp === point.stamp || !(await this.nextSignOfLife(point.stamp, stamp))) events.push({ stamp, timeline });
      }
    }
    return events.sort(by(({ stamp }) => stamp));
  }

  private scopes(): Promise<Timeline[]> {
    // A scan of the inside of a folder says nothing of whether the folder's own dataset exists.
    const wholes = this.group.filter((name) => !tableOf(name));
    return flatMapAll(wholes, async ({ namespace, name }) => {
      const covering = (await scopesIn(this.storage, namespace)).filter(({ prefix }) => name.startsWith(prefix));
      return mapAll(covering, (scope) => scopeTimeline(this.storage, namespace, scope));
    });
  }

  private async isListed(digest: string): Promise<boolean> {
    const keys = await this.storage.contents.get<string[]>(digest);
    if (!listings.has(keys)) listings.set(keys, new Set(keys));
    return this.group.some(({ key }) => listings.get(keys)?.has(key));
  }

  private async firstAbsence(timeline: Timeline, after: Stamp): Promise<LifeEvent | undefined> {
    const next = await timeline.next(ASPECT.lists, after);
    if (!next) return undefined;
    const later = timeline.changes(ASPECT.lists).filter((point) => point.stamp > next.stamp);
    for (const { stamp, value } of [next, ...later]) {
      if (!(await this.isListed(value))) return { stamp, timeline };
    }
    return undefined;
  }
}
