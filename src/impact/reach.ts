import { unique } from '../common/collections.js';
import { once } from '../common/loader.js';
import { datasetKeyOf } from '../graph/state.js';
import type { Label } from '../labels/labels.js';
import { bounded, presentOnly, type Statement, statement } from '../neo4j/statements.js';
import { isNow, type Moment } from '../reading/moment.js';
import { badCursor, type Placed } from '../reading/pages.js';
import type { Reader } from '../reading/reader.js';
import type { Start } from './starts.js';

/** Datasets that hold a start, or that column edges reach, and that are alike in all of this. */
interface Alike extends Omit<Touched, 'key'> {
  keys: string[];
  /** How many live columns were hit. */
  columns: number;
  /** Today's labels of those that are listed as hit, and of their hit columns. */
  labels: Label[];
  /** The jobs that surely were crossed. Where that is open, the datasets that feed these instead. */
  jobs: string[];
  sources: string[] | null;
}

/** A first page is most often full by this depth. */
const NEAR = 2;

const SUMMARY = statement<Alike>('impact/walk', 'impact/summary');
const COLUMNS = statement<{ key: string; depth: number; sort: string; position: number }>(
  'impact/walk',
  'impact/columns',
);
const JOBS = statement<{ jobs: string[] }>('impact/walk', 'impact/jobs');

/** A dataset that holds a start, or that column edges reach. */
export interface Touched {
  key: string;
  /** The least depth of anything in it. */
  nearest: number;
  /** The least depth of a hit in it. Null if it holds only starts. */
  depth: number | null;
  live: boolean;
  /** It may have a blind edge, or a job that only reads it. */
  leadsOn: boolean;
}

/** What column edges reach from some starts. Neo4j walks them, and sends only sums and pages. */
export class Reach {
  constructor(
    private readonly reader: Reader,
    private readonly starts: () => Promise<Map<string, Start>>,
    private readonly moment: Moment,
    /** The keys of the assets that were asked about. */
    private readonly asked: readonly string[],
  ) {}

  private readonly summary = once(async () =>
    this.run(SUMMARY, { asked: this.asked, origins: unique([...(await this.starts()).keys()].map(datasetKeyOf)) }),
  );

  readonly datasets = once(async (): Promise<Touched[]> =>
    (await this.summary()).flatMap(({ keys, nearest, depth, live, leadsOn }) =>
      keys.map((key) => ({ key, nearest, depth, live, leadsOn })),
    ),
  );

  async columnCount(): Promise<number> {
    return (await this.summary()).reduce((sum, { columns }) => sum + columns, 0);
  }

  async presentLabels(): Promise<Label[]> {
    return (await this.summary()).flatMap(({ labels }) => labels);
  }

  /** The jobs whose column edges are crossed. Only a dataset that several jobs feed needs a second walk. */
  async jobs(): Promise<string[]> {
    const summary = await this.summary();
    const touched = new Set(summary.flatMap(({ keys }) => keys));
    const datasets = summary.flatMap(({ keys, sources }) => (sources?.some((key) => touched.has(key)) ? keys : []));
    const rest = datasets.length > 0 ? await this.run(JOBS, { datasets }) : [];
    return [...summary, ...rest].flatMap(({ jobs }) => jobs);
  }

  async columns(after: string | undefined, limit: number): Promise<Placed<{ key: string; depth: number }>[]> {
    const [, depth, position, sort] = /^(\d+) (\d+) (.*)$/s.exec(after ?? '0 0 ') ?? badCursor();
    const page = { afterDepth: Number(depth), afterPosition: Number(position), afterSort: sort, limit };
    // One step more, for that from a dataset to its columns.
    const near = page.afterDepth <= NEAR ? await this.run(bounded(COLUMNS, NEAR + 1), { ...page, deepest: NEAR }) : [];
    const rows = near.length === limit ? near : await this.run(COLUMNS, { ...page, deepest: Number.MAX_SAFE_INTEGER });
    return rows.map((row) => [`${row.depth} ${row.position} ${row.sort}`, row]);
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
}
