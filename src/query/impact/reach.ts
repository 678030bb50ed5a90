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

/** A group of datasets that hold a start or are reached, and agree in the flags below. A large one comes in parts. */
interface DatasetSummary {
  keys: string[];
  /** How many columns and datasets the whole walk reached. */
  reached: number;
  /** How many of the reached nodes in this group are starts, removed columns or datasets, and so are not counted. */
  uncounted: number;
  /** The datasets are live and impacted, and are not themselves the changed assets. */
  listed: boolean;
  /** The datasets may have a blind edge, or a job that only reads them. */
  leadsOn: boolean;
  /** The jobs that were surely crossed. Where that is unknown, `sources` has the datasets that feed the group. */
  jobs: string[];
  sources: string[] | null;
  /** Today's labels of those jobs and, if the group is listed, of its datasets and their impacted columns. */
  labels: Label[];
}

export interface Depths {
  /** The least depth of anything in a dataset. */
  nearest: number;
  /** The least depth of an impacted node in the dataset. Null if it holds only starts. */
  depth: number | null;
  /** As in `DatasetSummary`. */
  leadsOn: boolean;
}

/** A first page is most often full by this depth. */
const NEAR = 2;

/** A statement that follows a walk, in one form for each of the two walks. */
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

  /** The depths by dataset. They take a walk of their own, which counts do not need. */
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

  /** Today's labels of the listed datasets and their impacted columns, and of some more assets. */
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
