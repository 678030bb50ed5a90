import { randomUUID } from 'node:crypto';
import { difference, mapAll, unique, uniqueBy } from '../../base/collections.js';
import { FIRST_STAMP, LAST_STAMP, type Stamp } from '../../base/stamp.js';
import type { Field } from '../../model/facts/reports.js';
import type { SchemaSource } from '../../model/graph/state.js';
import { sourceOf } from '../../model/schemas/drift.js';
import { Spellings, unquoted } from '../../model/schemas/spellings.js';
import type { Contents } from '../../store/documents/contents.js';
import { type KnownSchemas, knownSchemasAmong } from '../../store/documents/known-schemas.js';
import { changesAfter, Replay, type Track, type Watch } from '../../store/documents/replay.js';
import { type Agreed, ASPECT } from '../../store/documents/subjects.js';
import type { Point, Timeline } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import type { Group } from '../identity/links.js';
import { type ListedField, SchemaHistory } from './schema-history.js';

/** Fewer reports than this are replayed too quickly to be worth their memory. */
const FEWEST_CACHED = 12;

type SchemaTrack = Track & { source: SchemaSource };

function identify(fields: readonly Field[], spellings: Spellings): ListedField[] {
  const listed = fields.flatMap((field) =>
    spellings.idsOf(field.name).map((id) => ({
      id,
      type: field.type,
      nullable: field.nullable,
      description: field.description,
      name: spellings.isTwin(field.name) ? id : unquoted(field.name),
      parent: field.parent === undefined ? undefined : spellings.idsOf(field.parent)[0],
    })),
  );
  return uniqueBy(listed, ({ id }) => id);
}

/** A dataset's schema reports, replayed up to some stamp. */
class SchemaReplay {
  readonly history = new SchemaHistory();
  readonly spellings = new Spellings([]);
  readonly fieldsOf = new Map<string, ListedField[]>();
  watches: Watch[] = [];
  upTo: Stamp = FIRST_STAMP;
  reports = 0;
  /** The schema that a writer's first report gave, if nothing has been reported since but that same schema. */
  adopted: string | undefined;

  constructor(readonly names: number) {}

  get size(): number {
    return this.reports + this.fieldsOf.size * this.history.columns.size;
  }

  /** Takes in the later reports. False if one of them changes what the spellings in earlier ones mean. */
  async advance(contents: Contents, tracks: readonly SchemaTrack[]): Promise<boolean> {
    const reported = unique(tracks.flatMap((track) => changesAfter(track, this.upTo).map(({ value }) => value)));
    const digests = reported.filter((digest) => !this.fieldsOf.has(digest));
    const schemas = await mapAll(digests, (digest) => contents.get<Field[]>(digest));
    const respelled = schemas.map((fields) => this.spellings.add(fields.map(({ name }) => name))).includes(true);
    if (respelled && this.reports > 0) return false;
    for (const [index, digest] of digests.entries()) {
      this.fieldsOf.set(digest, identify(schemas[index] ?? [], this.spellings));
    }
    await this.replay(tracks);
    return true;
  }

  private async replay(tracks: readonly SchemaTrack[]): Promise<void> {
    const snapshots = tracks.filter(({ source }) => source.kind === 'SNAPSHOT');
    const awaited = this.watches.filter(({ upTo }) => upTo === LAST_STAMP);
    this.watches = difference(this.watches, awaited);
    const replay = new Replay(tracks, this.watches, this.upTo);
    for (const { timeline, after } of awaited) {
      await replay.recheck(snapshots.find((track) => track.timeline.key === timeline) as SchemaTrack, after);
    }
    for (const { track, point } of replay) {
      const { timeline, aspect, source } = track;
      const { stamp, value } = point;
      const spared = source.kind === 'SNAPSHOT' ? await this.listedBeside(snapshots, track, point) : [];
      const fields = this.fieldsOf.get(value) ?? [];
      const flipped = this.history.apply({ track: `${timeline.key} ${aspect}`, source, stamp, fields, spared });
      // A snapshot covers all columns, so after a change its next report counts even if it repeats its last.
      for (const snapshot of snapshots) {
        if (snapshot === track ? spared.length > 0 : flipped) await replay.recheck(snapshot, stamp);
      }
      const isFirst = point === timeline.changes(aspect)[0];
      const adopts = source.kind === 'WRITE' || (source.kind === 'SIGHTING' && value === this.adopted);
      this.adopted = isFirst && adopts ? value : undefined;
      this.upTo = stamp;
      this.reports += 1;
    }
  }

  private async listedBeside(snapshots: readonly Track[], track: Track, { stamp, value }: Point): Promise<string[]> {
    const idsIn = (digest: string): string[] => (this.fieldsOf.get(digest) ?? []).map(({ id }) => id);
    const others = snapshots.filter((other) => other !== track && other.timeline.source === track.timeline.source);
    const points = await mapAll(others, ({ timeline, aspect }) => timeline.last(aspect, stamp));
    const ids = points.flatMap((point) => (point?.stamp === stamp ? idsIn(point.value) : []));
    return ids.length > 0 ? difference(ids, idsIn(value)) : [];
  }
}

/** Takes the replay that all of the dataset's names still vouch for out of the cache, since it is changed in place. */
function takeCached({ cache }: Step, group: Group): SchemaReplay | undefined {
  const id = group[0].replayed?.id ?? '';
  const replay = cache.replays.get(id) as SchemaReplay | undefined;
  cache.replays.delete(id);
  return replay?.names === group.length && group.every(({ replayed }) => replayed?.id === id) ? replay : undefined;
}

function keep(step: Step, group: Group, replay: SchemaReplay): void {
  const replayed = replay.reports < FEWEST_CACHED ? undefined : { id: randomUUID(), upTo: replay.upTo };
  if (replayed) step.cache.replays.set(replayed.id, replay, { size: replay.size });
  for (const subject of group) step.update(subject, { replayed });
}

/** Replays all that a dataset's timelines say of its schema. `familiar` and `agreed` are stored on its subjects. */
export async function replaySchemas(
  step: Step,
  group: Group,
  timelines: readonly Timeline[],
): Promise<
  Pick<SchemaReplay, 'history' | 'spellings' | 'watches'> & { familiar: KnownSchemas; agreed: Agreed[string] }
> {
  const tracks = timelines
    .flatMap((timeline) => [ASPECT.schema, ASPECT.sighting].map((aspect) => ({ timeline, aspect })))
    .filter(({ timeline, aspect }) => timeline.changes(aspect).length > 0)
    .map((track) => ({ ...track, source: sourceOf(track.timeline.source, track.aspect === ASPECT.sighting) }));
  let replay = takeCached(step, group);
  if (!(await replay?.advance(step.contents, tracks)) || !replay) {
    replay = new SchemaReplay(group.length);
    await replay.advance(step.contents, tracks);
  }
  keep(step, group, replay);
  const { history, spellings, watches, fieldsOf, adopted, upTo } = replay;
  const familiar = knownSchemasAmong(tracks.map(({ timeline, aspect }) => timeline.changes(aspect)[0] as Point));
  // A writer's first schema overrides the others, so all must always have agreed, or another writer just have done so.
  const agreed: Agreed[string] =
    fieldsOf.size === 1 ? familiar[0] : adopted === undefined ? undefined : [adopted, upTo];
  return { history, spellings, watches: [...watches], familiar, agreed };
}
