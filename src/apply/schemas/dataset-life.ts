import { by, flatMapAll, indexBy, isDefined, mapAll } from '../../base/collections.js';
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
  source: string;
}

function earliest(events: readonly (LifeEvent | undefined)[]): LifeEvent | undefined {
  const inOrder = by<LifeEvent>(
    ({ stamp }) => stamp,
    ({ source }) => source,
  );
  return events.filter(isDefined).sort(inOrder)[0];
}

function isFound({ found }: Watch): boolean {
  return found !== undefined;
}

const listings = new WeakMap<string[], Set<string>>();

/** Works out when a dataset was removed and restored. */
export class LifeFinder {
  /** Gives the sign of life after a stamp that the last derivation found, if no report has come in between. */
  private readonly foundBefore: (after: Stamp) => Watch | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly group: Group,
    private readonly timelines: readonly Timeline[],
    private readonly watches: Watch[],
    /** False if the dataset's names may have changed, so that what was found under the old ones says nothing. */
    keepsNames: boolean,
  ) {
    const found = group.map((name) => indexBy(keepsNames ? name.watches.filter(isFound) : [], ({ after }) => after));
    this.foundBefore = (after) => (found.every((known) => known.has(after)) ? found[0]?.get(after) : undefined);
  }

  async find(): Promise<{ life: Life; drift: Drift[] }> {
    const [{ since, key }] = this.group;
    // A local name that several jobs use, each for a table of its own, is never live itself.
    if (this.group.every((name) => name.confirmedAt === FOREVER && isLocal(name))) {
      return { life: [since, since], drift: [] };
    }
    const life = [since];
    const drift: Drift[] = [];
    const record = ({ stamp, source }: LifeEvent, kind: 'DATASET_REMOVED' | 'DATASET_RESTORED'): void => {
      life.push(timeOf(stamp));
      drift.push(driftOf(key, stamp, sourceOf(source), { kind, breaking: kind === 'DATASET_REMOVED' }));
    };
    const [drops, scopes] = await Promise.all([this.drops(), this.scopes()]);
    for (let [liveFrom, next] = [startOf(since), 0]; ; ) {
      while ((drops[next]?.stamp ?? LAST_STAMP) <= liveFrom) next += 1;
      const absences = await mapAll(scopes, (scope) => this.firstAbsence(scope, liveFrom));
      const removal = earliest([drops[next], ...absences]);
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
    const known = this.foundBefore(after);
    if (known?.found !== undefined && known.upTo <= upTo) {
      this.watches.push(known);
      return { stamp: known.upTo, source: known.found };
    }
    const signs = await mapAll(this.timelines, async (timeline) => {
      const point = await timeline.next(ASPECT.alive, after);
      return point && point.stamp <= upTo ? { stamp: point.stamp, source: timeline.source } : undefined;
    });
    const first = earliest(signs);
    this.watches.push({ after, upTo: first?.stamp ?? upTo, found: first?.source });
    return first;
  }

  /** The drops and renames that took effect, oldest first. Dropping a partition or shard leaves its table. */
  private async drops(): Promise<LifeEvent[]> {
    const events: LifeEvent[] = [];
    const series = this.group.filter(isSeries).map(({ key }) => key);
    for (const timeline of this.timelines.filter(({ subject }) => !series.includes(subject))) {
      for (const point of timeline.changes(ASPECT.renamedTo)) {
        if (this.group.every(({ key }) => key !== undatedValue(point))) {
          events.push({ stamp: point.stamp, source: timeline.source });
        }
      }
      for (const point of timeline.changes(ASPECT.dropped)) {
        const stamp = undatedValue(point);
        if (stamp === point.stamp || !(await this.nextSignOfLife(point.stamp, stamp))) {
          events.push({ stamp, source: timeline.source });
        }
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
      if (!(await this.isListed(value))) return { stamp, source: timeline.source };
    }
    return undefined;
  }
}
