import { by, flatMapAll, getOrAdd, isDefined, least, mapAll, unique } from '../common/collections.js';
import { KEY_LENGTH } from '../common/digest.js';
import { once } from '../common/loader.js';
import { type ColumnState, type DatasetState, datasetKeyOf, type JobState } from '../graph/state.js';
import { labelsOf } from '../labels/labelling.js';
import { type Label, namesOf } from '../labels/labels.js';
import { presentOnly, type Statement, statement } from '../neo4j/statements.js';
import { edgesOfJob, edgesOn, type ReadEdge } from '../reading/edges.js';
import { inNameOrder, isLiveThen } from '../reading/find.js';
import { isNow, type Moment } from '../reading/moment.js';
import { badCursor, type Listing, type Placed } from '../reading/pages.js';
import type { Asset, Column, Dataset, Job, Reader } from '../reading/reader.js';
import { nearest, walk, wayBack } from '../reading/walk.js';
import { type Start, startsOf } from './starts.js';

const DATASETS = statement<{ key: string; depth: number | null; nearest: number; columns: number }>(
  'impact/walk',
  'impact/datasets',
);
const COLUMNS = statement<{ key: string; depth: number; sort: string; position: number }>(
  'impact/walk',
  'impact/columns',
);
const JOBS = statement<{ job: string }>('impact/walk', 'impact/jobs');
const LABELS = statement<{ label: Label }>('impact/walk', 'impact/labels');

export interface ImpactedColumn {
  column: Column;
  depth: number;
  path(): Promise<ReadEdge[]>;
}

export interface ImpactedDataset {
  dataset: Dataset;
  depth: number;
  certain: boolean;
  path(): Promise<ReadEdge[]>;
}

/** A dataset that lies past a blind edge. */
interface Beyond {
  depth: number;
  edge: ReadEdge;
  /** Absent if `edge` is the blind one. */
  previous?: Beyond;
}

const EVERY_ROW = 2 ** 31 - 1;

/** All that a change to some assets can reach. Neo4j walks the column edges; what lies past blind ones is walked here. */
export class Impact {
  constructor(
    private readonly reader: Reader,
    private readonly assets: readonly Asset[],
    private readonly moment: Moment,
  ) {}

  private readonly starts = once(() => startsOf(this.reader, this.assets));
  private readonly touched = once(() => this.run(DATASETS, { keyLength: KEY_LENGTH }));

  private readonly beyond = once(
    async (): Promise<{ datasets: Map<string, Beyond>; jobs: Set<string | undefined> }> => {
      const choice = { side: 'DOWNSTREAM', types: ['FLOWS'], moment: this.moment } as const;
      const [blindEdgesOf, edgesOf] = [
        edgesOn(this.reader, { ...choice, blindOnly: true }),
        edgesOn(this.reader, choice),
      ];
      const [datasets, jobs] = [new Map<string, Beyond>(), new Set<string | undefined>()];
      const levels = new Map<number, Beyond[]>();
      const offer = (hops: readonly Beyond[]): void => {
        for (const hop of hops) getOrAdd(levels, hop.depth, () => []).push(hop);
      };
      const sources = (await this.touched()).toSorted(by(({ key }) => key));
      offer(
        await flatMapAll(sources, async ({ key, nearest }) =>
          (await blindEdgesOf(key)).map((edge) => ({ depth: nearest + 1, edge })),
        ),
      );
      while (levels.size > 0) {
        const depth = least(levels.keys());
        const fresh: Beyond[] = [];
        for (const hop of levels.get(depth) ?? []) {
          jobs.add(hop.edge.job);
          if (!datasets.has(hop.edge.to)) fresh.push(getOrAdd(datasets, hop.edge.to, () => hop));
        }
        levels.delete(depth);
        offer(
          await flatMapAll(fresh, async (previous) =>
            (await edgesOf(previous.edge.to)).map((edge) => ({ depth: depth + 1, edge, previous })),
          ),
        );
      }
      return { datasets, jobs };
    },
  );

  readonly datasets = once(async (): Promise<ImpactedDataset[]> => {
    const certain = new Map(
      (await this.touched()).flatMap(({ key, depth }) => (depth === null ? [] : [[key, depth] as const])),
    );
    const { datasets: uncertain } = await this.beyond();
    const asked = new Set(this.assets.map(({ key }) => key));
    const keys = unique([...certain.keys(), ...uncertain.keys()]).filter((key) => !asked.has(key));
    const hits = inNameOrder((await this.reader.all<DatasetState>(keys, this.moment)).filter(isLiveThen)).map(
      (dataset): ImpactedDataset => {
        const depth = certain.get(dataset.key);
        if (depth !== undefined) return { dataset, depth, certain: true, path: () => this.pathInto(dataset, false) };
        const hop = uncertain.get(dataset.key) as Beyond;
        return { dataset, depth: hop.depth, certain: false, path: () => this.pathBeyond(hop) };
      },
    );
    return hits.sort(by(({ depth }) => depth));
  });

  readonly jobs = once(async (): Promise<Job[]> => {
    const [crossed, touched, beyond] = await Promise.all([this.run(JOBS), this.touched(), this.beyond()]);
    const readersOf = edgesOn(this.reader, { side: 'DOWNSTREAM', types: ['READ_BY'], moment: this.moment });
    const reads = await flatMapAll([...touched.map(({ key }) => key), ...beyond.datasets.keys()], readersOf);
    const keys = unique(
      [...crossed.map(({ job }) => job), ...beyond.jobs, ...reads.map(({ to }) => to)].filter(isDefined),
    );
    return inNameOrder(await this.reader.all<JobState>(keys, this.moment));
  });

  readonly columns: Listing<ImpactedColumn> = {
    name: 'impacted columns',
    read: async (after, limit) => {
      const [, depth, position, sort] = /^(\d+) (\d+) (.*)$/s.exec(after ?? '0 0 ') ?? badCursor();
      const rows = await this.run(COLUMNS, {
        afterDepth: Number(depth),
        afterPosition: Number(position),
        afterSort: sort,
        limit,
      });
      return mapAll(rows, async (row): Promise<Placed<ImpactedColumn>> => {
        const column = await this.reader.get<ColumnState>(row.key, this.moment);
        return [
          `${row.depth} ${row.position} ${row.sort}`,
          { column, depth: row.depth, path: () => this.pathFromStart([row.key]) },
        ];
      });
    },
    count: async () => (await this.touched()).reduce((sum, { columns }) => sum + columns, 0),
  };

  async owners(): Promise<string[]> {
    const labelsOfAll = (assets: readonly Asset[]): Promise<Label[]> =>
      flatMapAll(assets, (asset) => labelsOf(this.reader, asset));
    const labels = await Promise.all([
      isNow(this.moment)
        ? this.run(LABELS).then((rows) => rows.map(({ label }) => label))
        : this.columns.read(undefined, EVERY_ROW).then((hits) => labelsOfAll(hits.map(([, { column }]) => column))),
      this.datasets().then((hits) => labelsOfAll(hits.map(({ dataset }) => dataset))),
      this.jobs().then(labelsOfAll),
    ]);
    return namesOf(labels.flat(), 'owner');
  }

  private async run<Row>(ending: Statement<Row>, parameters: object = {}): Promise<Row[]> {
    const now = isNow(this.moment);
    const starts = [...(await this.starts()).values()].map(({ key, depth }) => ({ key, depth }));
    return this.reader.cypher.run(now ? presentOnly(ending) : ending, {
      ...parameters,
      starts,
      now,
      at: this.moment.at,
    });
  }

  private async startOf(): Promise<(key: string) => Start | undefined> {
    const starts = await this.starts();
    return (key) => starts.get(key) ?? starts.get(datasetKeyOf(key));
  }

  /** Sought backwards, since most assets have fewer sources than uses. */
  private async pathFromStart(ends: readonly string[]): Promise<ReadEdge[]> {
    const startOf = await this.startOf();
    const edgesOf = edgesOn(this.reader, { side: 'UPSTREAM', types: ['FEEDS', 'SHAPES'], moment: this.moment });
    const found = await nearest(walk(ends, 'UPSTREAM', edgesOf), ({ key }) => startOf(key) !== undefined);
    if (!found) return [];
    const { key, job } = startOf(found.key) as Start;
    const written =
      job === undefined ? [] : (await edgesOfJob(this.reader, job, this.moment)).filter(({ to }) => to === key);
    return [...written.slice(0, 1), ...wayBack(found)];
  }

  /** `fromWithin` lets a start in the dataset itself count as the way there. */
  private async pathInto(dataset: Asset, fromWithin: boolean): Promise<ReadEdge[]> {
    const startOf = await this.startOf();
    const keys = [dataset, ...(await this.reader.columnsOf(dataset))].map(({ key }) => key);
    return this.pathFromStart(keys.filter((key) => fromWithin || startOf(key)?.depth !== 0));
  }

  private async pathBeyond(hop: Beyond): Promise<ReadEdge[]> {
    const edges: ReadEdge[] = [];
    for (let step: Beyond | undefined = hop; step; step = step.previous) edges.unshift(step.edge);
    const source = await this.reader.get((edges[0] as ReadEdge).from, this.moment);
    return [...(await this.pathInto(source, true)), ...edges];
  }
}
