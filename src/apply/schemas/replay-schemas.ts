import { difference, mapAll, unique, uniqueBy } from '../../base/collections.js';
import type { Field } from '../../model/facts/reports.js';
import { sourceOf } from '../../model/schemas/drift.js';
import { Spellings, unquoted } from '../../model/schemas/spellings.js';
import { type KnownSchemas, knownSchemasAmong } from '../../store/documents/known-schemas.js';
import { Replay, type Track, type Watch } from '../../store/documents/replay.js';
import { ASPECT } from '../../store/documents/subjects.js';
import type { Point, Storage, Timeline } from '../../store/documents/timeline.js';
import { type ListedField, SchemaHistory } from './schema-history.js';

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

/** Replays all that a dataset's timelines say of its schema. `familiar` and `isUniform` are stored on its subjects. */
export async function replaySchemas(
  { contents }: Storage,
  timelines: readonly Timeline[],
  watches: Watch[],
): Promise<{ history: SchemaHistory; spellings: Spellings; familiar: KnownSchemas; isUniform: boolean }> {
  const tracks = timelines
    .flatMap((timeline) => [ASPECT.schema, ASPECT.sighting].map((aspect) => ({ timeline, aspect })))
    .filter(({ timeline, aspect }) => timeline.changes(aspect).length > 0)
    .map((track) => ({ ...track, source: sourceOf(track.timeline.source, track.aspect === ASPECT.sighting) }));
  const digests = unique(tracks.flatMap(({ timeline, aspect }) => timeline.changes(aspect).map(({ value }) => value)));
  const schemas = await mapAll(digests, (digest) => contents.get<Field[]>(digest));
  const spellings = new Spellings(schemas.map((fields) => fields.map(({ name }) => name)));
  const fieldsOf = new Map(digests.map((digest, index) => [digest, identify(schemas[index] ?? [], spellings)]));

  const history = new SchemaHistory();
  const replay = new Replay(tracks, watches);
  const snapshots = tracks.filter(({ source }) => source.kind === 'SNAPSHOT');
  const idsIn = (digest: string): string[] => (fieldsOf.get(digest) ?? []).map(({ id }) => id);
  const listedBeside = async (track: Track, { stamp, value }: Point): Promise<string[]> => {
    const others = snapshots.filter((other) => other !== track && other.timeline.source === track.timeline.source);
    const points = await mapAll(others, ({ timeline, aspect }) => timeline.last(aspect, stamp));
    const ids = points.flatMap((point) => (point?.stamp === stamp ? idsIn(point.value) : []));
    return ids.length > 0 ? difference(ids, idsIn(value)) : [];
  };
  for (const { track, point } of replay) {
    const { timeline, aspect, source } = track;
    const spared = source.kind === 'SNAPSHOT' ? await listedBeside(track, point) : [];
    const fields = fieldsOf.get(point.value) ?? [];
    const flipped = history.apply({ track: `${timeline.key} ${aspect}`, source, stamp: point.stamp, fields, spared });
    // A snapshot covers all columns, so after a change its next report counts even if it repeats its last.
    for (const snapshot of snapshots) {
      if (snapshot === track ? spared.length > 0 : flipped) await replay.recheck(snapshot, point.stamp);
    }
  }
  const firsts = tracks.map(({ timeline, aspect }) => timeline.changes(aspect)[0] as Point);
  return { history, spellings, familiar: knownSchemasAmong(firsts), isUniform: digests.length === 1 };
}
