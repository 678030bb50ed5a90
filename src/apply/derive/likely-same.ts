// Datasets that are likely the same are not merged. MAY_FEED edges give each the other's tags as possible ones. Only
// columns with equal names feed each other both ways, or a tag would come back to every column of its own table.
import { flatMapAll, getOrAdd, isDefined, mapAll, unique } from '../../base/collections.js';
import { FOREVER, mergePeriods, type Period } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { anyColumnKey, type DatasetView, datasetKeyOf, type Edge, isAnyColumnKey } from '../../model/graph/state.js';
import { columnFinder } from '../../model/schemas/spellings.js';
import { type Candidate, candidatesOf } from '../../query/identity/candidates.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { causeOf, type Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import { type Group, groupOf } from '../identity/links.js';
import type { Revision } from './revise-datasets.js';

type PossibleEdge = Pick<Edge, 'from' | 'to' | 'carries'> & Period;
type End = { key: string; since: number };

function possibleEdge(from: End, to: End, carries: number, period?: Period): PossibleEdge {
  const { since = from.since, until = FOREVER } = period ?? {};
  return { from: from.key, to: to.key, carries, since: Math.max(since, from.since, to.since), until };
}

export function hasLikely(group: Group): boolean {
  return group.some(({ kin }) => kin?.candidates || kin?.candidateOf);
}

function anyColumnOf({ dataset }: DatasetView): End {
  return { key: anyColumnKey(dataset.key), since: dataset.since };
}

/** Derives the LIKELY_SAME edges of one step. `statedInto` gives the edges into a dataset that facts state. */
export class LikelySame {
  private readonly known = new Map<string, Promise<Map<string, Candidate>>>();

  constructor(
    private readonly step: Step,
    private readonly views: Views,
    private readonly statedInto: (group: Group) => Promise<Edge[]>,
  ) {}

  /** The changed datasets and their likely matches, whose edges and reviews must all be worked out again. */
  async around(changed: readonly Pick<Revision, 'group' | 'causes'>[]): Promise<Map<string, Cause>> {
    const found = new Map<string, Cause>();
    for (const { group, causes } of changed.filter(({ group }) => hasLikely(group))) {
      const vague = await this.related(group, 'candidateOf');
      for (const key of [group[0].key, ...vague]) this.step.touched.toEvaluate.add(key);
      for (const key of [group[0].key, ...vague, ...(await this.related(group, 'candidates'))]) {
        getOrAdd(found, key, () => causeOf(causes, 'identity', 'schema'));
      }
    }
    return found;
  }

  /** The datasets whose consumers may gain or lose an edge from a likely match. */
  regroupedBy(revisions: readonly Revision[]): Promise<Map<string, Cause>> {
    return this.around(
      revisions.filter(
        ({ before, after, causes }) =>
          causes.has('identity') ||
          !before?.columns.length !== !after.columns.length ||
          before?.dataset.since !== after.dataset.since,
      ),
    );
  }

  async edgesInto(group: Group, stated: readonly Edge[]): Promise<Edge[]> {
    const unknown = stated.filter(({ from }) => isAnyColumnKey(from));
    if (unknown.length === 0 && !hasLikely(group)) return [];
    const target = await this.view(group[0].key);
    const edges = [
      ...(await flatMapAll(await this.sourcesOf(group), ([key, carries]) => this.edgesBetween(key, target, carries))),
      ...(await flatMapAll(unknown, (edge) => this.edgesFromOtherNames(edge))),
    ];
    return mergePeriods(edges, ({ from, to, carries }) => JSON.stringify([from, to, carries])).map((edge) => ({
      ...edge,
      type: 'MAY_FEED',
      doubt: 'LIKELY_SAME',
      firstSince: edge.since,
      transformations: [],
      scopes: [],
    }));
  }

  private async edgesBetween(key: string, target: DatasetView, carries: number): Promise<PossibleEdge[]> {
    const source = await this.view(key);
    if (target.columns.length === 0) return [possibleEdge(anyColumnOf(source), target.dataset, carries)];
    const find = columnFinder(source.columns);
    const paired = target.columns.flatMap((to) => find(to.name).map((from) => possibleEdge(from, to, carries)));

    // The other columns get what holds of the source as a whole: its declared tags, and the doubts that lead into it.
    const others =
      source.columns.length === 0 ? [target.dataset] : target.columns.filter(({ name }) => find(name).length === 0);
    const tagged = source.dataset.declarations.filter(({ kind }) => kind === 'tag');
    const stated = others.length > 0 ? await this.statedInto(await groupOf(this.step, key)) : [];
    const doubts = stated.filter(({ type, to }) => type === 'MAY_FEED' && to === key);
    return paired.concat(
      others.flatMap((to) => [
        ...tagged.map((period) => possibleEdge(anyColumnOf(source), to, carries | CARRIES.certainOnly, period)),
        ...doubts.map((doubt) => possibleEdge({ key: doubt.from, since: doubt.since }, to, doubt.carries, doubt)),
      ]),
    );
  }

  /** A doubt about any column of an input extends to the columns that only a likely match of that input has. */
  private async edgesFromOtherNames(edge: Edge): Promise<PossibleEdge[]> {
    const input = datasetKeyOf(edge.from);
    const sources = await this.sourcesOf(await groupOf(this.step, input));
    sources.delete(datasetKeyOf(edge.to));
    if (sources.size === 0 || (await this.view(input)).columns.length === 0) return [];
    return mapAll(sources, async ([key, carries]) =>
      possibleEdge(anyColumnOf(await this.view(key)), { key: edge.to, since: edge.since }, carries, edge),
    );
  }

  /** The datasets whose tags this one possibly has, each with the bits of CARRIES that say which tags. */
  private async sourcesOf(group: Group): Promise<Map<string, number>> {
    const sources = new Map<string, number>();
    if (!hasLikely(group)) return sources;
    const [{ key }] = group;
    for (const vague of await this.related(group, 'candidateOf')) {
      const candidates = await this.candidates(vague);
      const likeness = candidates.get(key)?.likeness;
      // A wildcard is only ever read. An ambiguous name must not pass tags from one candidate to another.
      if (!likeness || likeness === 'WILDCARD') continue;
      sources.set(vague, CARRIES.values | (candidates.size > 1 ? CARRIES.certainOnly : 0));
    }
    for (const { dataset, likeness } of (await this.candidates(key)).values()) {
      if (likeness !== 'LOCAL') sources.set(dataset, CARRIES.values);
    }
    return sources;
  }

  private async view(key: string): Promise<DatasetView> {
    return (await this.views.current(key)) as DatasetView;
  }

  private async related(group: Group, as: 'candidates' | 'candidateOf'): Promise<string[]> {
    const keys = group.flatMap(({ kin }) => kin?.[as] ?? []);
    const names = await mapAll(keys, (name) => this.step.dataset(name));
    return unique(names.map(({ dataset }) => dataset).filter(isDefined));
  }

  private candidates(dataset: string): Promise<Map<string, Candidate>> {
    return getOrAdd(this.known, dataset, async () => {
      const load = (name: string): Promise<DatasetSubject> => this.step.dataset(name);
      return new Map((await candidatesOf(load, await groupOf(this.step, dataset))).map((one) => [one.dataset, one]));
    });
  }
}
