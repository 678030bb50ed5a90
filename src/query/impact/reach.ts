import { difference, unique } from '../../base/collections.js';
import { once } from '../../base/loader.js';
import { datasetKeyOf, isColumnKey } from '../../model/graph/state.js';
import type { Label } from '../../model/labels/labels.js';
import { runRows } from '../../store/neo4j/database.js';
import { bounded, presentOnly, type Statement, statement } from '../../store/neo4j/statements.js';
import { isNow, type Moment } from '../reader/moment.js';
import { badCursor, type Placed } from '../reader/pages.js';
import type { Reader } from '../reader/reader.js';
import type { ImpactStart } from './starts.js';

/** Datasets that hold a start, or that column edges reach, and that are alike in all of this. A large group comes in parts. */
interface DatasetSummary {
  keys: string[];
  /** How many columns and datasets the whole walk reached. */
  reached: number;
  /** How many of those are here, and are starts, removed columns or datasets. */
  uncounted: number;
  /** They are live and hit, and were not asked about. */
  listed: boolean;
  /** They may have a blind edge, or a job that only reads them. */
  leadsOn: boolean;
  /** The jobs that surely were crossed. Where that is open, the datasets that feed these instead. */
  jobs: string[];
  sources: string[] | null;
  /** Today's labels of those jobs and, if these are listed, of them and their hit columns. */
  labels: Label[];
}

export interface Depths {
  /** The least depth of anything in a dataset. */
  nearest: number;
  /** The least depth of a hit in it. Null if it holds only starts. */
  depth: number | null;
  /** As in `Alike`. */
  leadsOn: boolean;
}

/** A first page is most often full by this depth. */
const NEAR = 2;

/** What to do with all that is reached, after either of the walks. */
type Ending<Row> = Record<'general' | 'fromColumn', Statement<Row>>;

function ending<Row>(name: string): Ending<Row> {
  return {
    general: statement('query/impact/walk', name),
    fromColumn: statement('query/impact/walk-from-column', name),
  };
}

const SUMMARY = ending<DatasetSummary>('query/impact/summary');
const DEPTHS = ending<Depths & { keys: string[] }>('query/impact/depths');
const COLUMNS = ending<{ key: string; depth: number; sort: string; position: number }>('query/impact/columns');
const JOBS = ending<{ jobs: string[] }>('query/impact/jobs');
const DISTINCT_LABELS = statement<{ label: Label }>('apply/graph/distinct-labels');

/** What column edges reach from some starts. Neo4j walks them, and sends only sums and pages. */
export class Reach {
  constructor(
    private readonly reader: Reader,
    private readonly starts: () => Promise<Map<string, ImpactStart>>,
    private readonly moment: Moment,
  ) {}

  private readonly summary = once(async () => {
    const starts = [...(await this.starts()).values()];
    return this.run(SUMMARY, {
      changed: starts.filter(({ depth }) => depth === 0).map(({ key }) => key),
      origins: unique(starts.map(({ key }) => datasetKeyOf(key))),
    });
  });

  /** By dataset. It takes a walk of its own, which counts can do without, and a list of datasets needs no other. */
  readonly depths = once(async (): Promise<Map<string, Depths>> => {
    const groups = await this.run(DEPTHS, {});
    return new Map(groups.flatMap((group) => group.keys.map((key) => [key, group])));
  });

  async datasets(that: 'listed' | 'leadsOn'): Promise<string[]> {
    return (await this.summary()).flatMap((group) => (group[that] ? group.keys : []));
  }

  async columnCount(): Promise<number> {
    const summary = await this.summary();
    return summary.reduce((count, { uncounted }) => count - uncounted, summary[0]?.reached ?? 0);
  }

  /** Today's labels of the listed datasets and their hit columns, and of some more assets. */
  async presentLabels(more: readonly string[]): Promise<Label[]> {
    const summary = await this.summary();
    const knownJobs = summary.flatMap(({ jobs }) => jobs);
    const unread = difference(more, knownJobs);
    const others = await runRows(this.reader.cypher, DISTINCT_LABELS, unread);
    return [...summary.flatMap(({ labels }) => labels), ...others.map(({ label }) => label)];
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
    const near = page.afterDepth <= NEAR ? await this.run(COLUMNS, { ...page, deepest: NEAR }, NEAR) : [];
    const rows = near.length === limit ? near : await this.run(COLUMNS, { ...page, deepest: Number.MAX_SAFE_INTEGER });
    return rows.map((row) => [`${row.depth} ${row.position} ${row.sort}`, row]);
  }

  private async run<Row>({ general, fromColumn }: Ending<Row>, parameters: object, depth?: number): Promise<Row[]> {
    const now = isNow(this.moment);
    const starts = [...(await this.starts()).values()].map(({ key, depth }) => ({ key, depth }));
    const isOneColumn = starts.length === 1 && starts.every(({ key }) => isColumnKey(key));
    const whole = now ? presentOnly(isOneColumn ? fromColumn : general) : general;
    // The step from a dataset to its columns is not counted.
    const steps = depth && depth + (isOneColumn ? 0 : 1);
    const walk = steps ? bounded(whole, steps) : whole;
    return this.reader.cypher.run(walk, { ...parameters, starts, now, at: this.moment.at });
  }
}
