import { by } from '../../base/collections.js';
import { FIRST_STAMP, LAST_STAMP, type Stamp } from '../../base/stamp.js';
import type { Point, Timeline } from './timeline.js';

/** A range of a timeline in which a late repeat can change the graph. Without `timeline`, it applies to all. */
export interface Watch {
  timeline?: string;
  after: Stamp;
  upTo: Stamp;
  /** The source of the sign of life at `upTo`, the first in the range. Taken away when a report falls in the range. */
  found?: string;
}

export function watchesOver(watches: readonly Watch[], timeline: string, stamp: Stamp): Watch[] {
  return watches.filter(
    (watch) => watch.after < stamp && stamp <= watch.upTo && (watch.timeline ?? timeline) === timeline,
  );
}

export function isWatched(watches: readonly Watch[], timeline: string, stamp: Stamp): boolean {
  return watchesOver(watches, timeline, stamp).length > 0;
}

/** One aspect of one timeline. */
export interface Track {
  timeline: Timeline;
  aspect: string;
}

export function changesAfter({ timeline, aspect }: Track, after: Stamp): Point[] {
  const changes = timeline.changes(aspect);
  return changes.slice(changes.findLastIndex(({ stamp }) => stamp <= after) + 1);
}

/**
 * Merges the changes of several tracks in order of time. Sometimes a repeat matters too, as when a scan still lacks a
 * column that a job has just added. The caller then asks for it with `recheck`, which also adds a `Watch`.
 */
export class Replay<T extends Track> {
  /** Newest first. */
  private readonly pending: { track: T; point: Point }[];
  private readonly ranks: Map<T, number>;

  constructor(
    /** Changes with the same stamp come in the order of their tracks. */
    tracks: readonly T[],
    private readonly watches: Watch[],
    /** The changes up to this stamp are left out. */
    after: Stamp = FIRST_STAMP,
  ) {
    this.ranks = new Map(tracks.map((track, index) => [track, index]));
    this.pending = tracks.flatMap((track) => changesAfter(track, after).map((point) => ({ track, point })));
    this.sort();
  }

  *[Symbol.iterator](): Generator<{ track: T; point: Point }> {
    for (let step = this.pending.pop(); step; step = this.pending.pop()) yield step;
  }

  async recheck(track: T, after: Stamp): Promise<void> {
    const point = await track.timeline.next(track.aspect, after);
    const upTo = point?.stamp ?? LAST_STAMP;
    if (
      !this.watches.some(
        (watch) => watch.timeline === track.timeline.key && watch.upTo === upTo && watch.after <= after,
      )
    ) {
      this.watches.push({ timeline: track.timeline.key, after, upTo });
    }
    if (!point || this.pending.some((step) => step.track === track && step.point.stamp === point.stamp)) return;
    this.pending.push({ track, point });
    this.sort();
  }

  private sort(): void {
    this.pending
      .sort(
        by(
          ({ point }) => point.stamp,
          ({ track }) => this.ranks.get(track) ?? 0,
        ),
      )
      .reverse();
  }
}
