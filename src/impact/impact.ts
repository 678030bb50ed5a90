import { by, flatMapAll, isDefined, mapAll, unique } from '../common/collections.js';
import { once } from '../common/loader.js';
import { type ColumnState, type DatasetState, datasetKeyOf, type JobState } from '../graph/state.js';
import { labelsOf } from '../labels/labelling.js';
import { type Label, namesOf } from '../labels/labels.js';
import { runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import { edgesOfJob, edgesOn, type ReadEdge } from '../reading/edges.js';
import { inNameOrder, isLiveThen } from '../reading/find.js';
import { isNow, type Moment } from '../reading/moment.js';
import { type Listing, type Placed, wholeListing } from '../reading/pages.js';
import type { Asset, Column, Dataset, Job, Reader } from '../reading/reader.js';
import { nearest, walk, wayBack } from '../reading/walk.js';
import { beyondBlindEdges, type Hop } from './beyond.js';
import { Reach } from './reach.js';
import { type Start, startsOf } from './starts.js';

const DISTINCT_LABELS = statement<{ label: Label }>('graph/distinct-labels');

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

interface Hit {
  key: string;
  depth: number;
  /** Set if it lies only past a blind edge. */
  hop?: Hop;
}

const EVERY_ROW = 2 ** 31 - 1;

/** All that a change to some assets can reach. Counts are given without loading what they count. */
export class Impact {
  private readonly reach: Reach;

  constructor(
    private readonly reader: Reader,
    private readonly assets: readonly Asset[],
    private readonly moment: Moment,
  ) {
    this.reach = new Reach(
      reader,
      this.starts,
      moment,
      assets.map(({ key }) => key),
    );
  }

  private readonly starts = once(() => startsOf(this.reader, this.assets));
  private readonly exits = once(async () =>
    (await this.reach.datasets()).filter(({ leadsOn }) => leadsOn).sort(by(({ key }) => key)),
  );
  private readonly beyond = once(async () => beyondBlindEdges(this.reader, await this.exits(), this.moment));

  private readonly hits = once(async (): Promise<Hit[]> => {
    const reached = (await this.reach.datasets()).flatMap(({ key, depth, live }) =>
      depth === null ? [] : [{ key, depth, live }],
    );
    const known = new Set([...this.assets, ...reached].map(({ key }) => key));
    const { datasets: hops } = await this.beyond();
    const others = await this.reader.all(
      [...hops.keys()].filter((key) => !known.has(key)),
      this.moment,
    );
    const asked = new Set(this.assets.map(({ key }) => key));
    return [
      ...reached.filter(({ key, live }) => live && !asked.has(key)),
      ...others.filter(isLiveThen).map(({ key }) => ({ key, depth: (hops.get(key) as Hop).depth, hop: hops.get(key) })),
    ];
  });

  private readonly jobKeys = once(async (): Promise<string[]> => {
    const [crossed, exits, beyond] = await Promise.all([this.reach.jobs(), this.exits(), this.beyond()]);
    const readersOf = edgesOn(this.reader, { side: 'DOWNSTREAM', types: ['READ_BY'], moment: this.moment });
    const reads = await flatMapAll([...exits.map(({ key }) => key), ...beyond.datasets.keys()], readersOf);
    return unique([...crossed, ...beyond.jobs, ...reads.map(({ to }) => to)].filter(isDefined));
  });

  readonly datasets: Listing<ImpactedDataset> = {
    ...wholeListing('impacted datasets', async () => {
      const hits = new Map((await this.hits()).map((hit) => [hit.key, hit]));
      const datasets = inNameOrder(await this.reader.all<DatasetState>(hits.keys(), this.moment));
      const impacted = datasets.map((dataset): ImpactedDataset => {
        const { depth, hop } = hits.get(dataset.key) as Hit;
        return {
          dataset,
          depth,
          certain: !hop,
          path: () => (hop ? this.pathBeyond(hop) : this.pathInto(dataset, false)),
        };
      });
      return impacted.sort(by(({ depth }) => depth));
    }),
    count: async () => (await this.hits()).length,
  };

  readonly jobs: Listing<Job> = {
    ...wholeListing('impacted jobs', async () =>
      inNameOrder(await this.reader.all<JobState>(await this.jobKeys(), this.moment)),
    ),
    count: async () => (await this.jobKeys()).length,
  };

  readonly columns: Listing<ImpactedColumn> = {
    name: 'impacted columns',
    read: async (after, limit) =>
      mapAll(
        await this.reach.columns(after, limit),
        async ([place, { key, depth }]): Promise<Placed<ImpactedColumn>> => {
          const column = await this.reader.get<ColumnState>(key, this.moment);
          return [place, { column, depth, path: () => this.pathFromStart([key]) }];
        },
      ),
    count: () => this.reach.columnCount(),
  };

  async owners(): Promise<string[]> {
    return namesOf(await (isNow(this.moment) ? this.presentLabels() : this.pastLabels()), 'owner');
  }

  private async presentLabels(): Promise<Label[]> {
    const [reached, hits, jobs] = await Promise.all([this.reach.presentLabels(), this.hits(), this.jobKeys()]);
    const others = await runRows(this.reader.cypher, DISTINCT_LABELS, [
      ...jobs,
      ...hits.filter(({ hop }) => hop).map(({ key }) => key),
    ]);
    return [...reached, ...others.map(({ label }) => label)];
  }

  private async pastLabels(): Promise<Label[]> {
    const [columns, hits, jobs] = await Promise.all([
      this.reach.columns(undefined, EVERY_ROW),
      this.hits(),
      this.jobKeys(),
    ]);
    const assets = await this.reader.all(
      [...columns.map(([, { key }]) => key), ...hits.map(({ key }) => key), ...jobs],
      this.moment,
    );
    return flatMapAll(assets, (asset) => labelsOf(this.reader, asset));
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

  private async pathBeyond(hop: Hop): Promise<ReadEdge[]> {
    const edges: ReadEdge[] = [];
    for (let step: Hop | undefined = hop; step; step = step.previous) edges.unshift(step.edge);
    const source = await this.reader.get((edges[0] as ReadEdge).from, this.moment);
    return [...(await this.pathInto(source, true)), ...edges];
  }
}
