import { by } from '../common/collections.js';
import { KEY_LENGTH } from '../common/digest.js';
import { once } from '../common/loader.js';
import type { Label } from '../labels/labels.js';
import { presentOnly, type Statement, statement } from '../neo4j/statements.js';
import { isNow, type Moment } from '../reading/moment.js';
import { badCursor, type Placed } from '../reading/pages.js';
import type { Reader } from '../reading/reader.js';
import type { Start } from './starts.js';

type Entry = [
  key: string,
  nearest: number,
  depth: number | null,
  live: boolean,
  columns: number,
  labels: Label[],
  columnLabels: Label[],
  leadsOn: boolean,
];

const SUMMARY = statement<{ datasets: Entry[] }>('impact/walk', 'impact/summary');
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
  /** How many live columns were hit. */
  columns: number;
  /** Today's labels of the dataset, and those of the hit columns that it does not show. */
  labels: Label[];
  columnLabels: Label[];
  /** It may have a blind edge, or a job that only reads it. */
  leadsOn: boolean;
}

/** What column edges reach from some starts. Neo4j walks them, and sends only sums and pages. */
export class Reach {
  constructor(
    private readonly reader: Reader,
    private readonly starts: () => Promise<Map<string, Start>>,
    private readonly moment: Moment,
  ) {}

  readonly datasets = once(async (): Promise<Touched[]> => {
    const entries = (await this.run(SUMMARY, { keyLength: KEY_LENGTH }))[0]?.datasets ?? [];
    return entries
      .map(([key, nearest, depth, live, columns, labels, columnLabels, leadsOn]) => {
        return { key, nearest, depth, live, columns, labels, columnLabels, leadsOn };
      })
      .sort(by(({ key }) => key));
  });

  /** The jobs whose column edges are crossed. */
  async jobs(): Promise<string[]> {
    return (await this.run(JOBS))[0]?.jobs ?? [];
  }

  async columns(after: string | undefined, limit: number): Promise<Placed<{ key: string; depth: number }>[]> {
    const [, depth, position, sort] = /^(\d+) (\d+) (.*)$/s.exec(after ?? '0 0 ') ?? badCursor();
    const rows = await this.run(COLUMNS, {
      afterDepth: Number(depth),
      afterPosition: Number(position),
      afterSort: sort,
      limit,
    });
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
