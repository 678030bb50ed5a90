// Decides how much of the history of the edges into a dataset must be derived again, and derives it.
import { getOrAdd, required, unique, uniqueBy } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import type { DatasetView, Edge } from '../../model/graph/state.js';
import type { Retention } from '../../store/documents/subjects.js';
import { jobsOfColumnEdges } from '../graph/rows.js';
import type { Causes, Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import type { Group } from '../identity/links.js';
import { assertionsOn } from './assertions.js';
import { EdgeCheckpoints } from './checkpoints.js';
import { deriveEdges } from './edges.js';
import { hasLikely, LikelySame } from './likely-same.js';
import { recentEdges } from './recent-edges.js';
import { type OldRows, oldRowsOf, retentionOf } from './retention.js';

/** A history with no more assertions and times at which edges ended is derived quicker than its checkpoints are kept. */
const SHORT_HISTORY = 12;

/** The edges that lead into a job, or into a dataset and its columns. */
export interface IncomingEdges {
  key: string;
  isNew: boolean;
  edges: Edge[];
  /** The stored edges whose place `edges` take. Without it, `edges` are all that there have ever been. */
  replaced?: Edge[];
  /** For a dataset: the jobs of all column edges that have ever led into it, or any two of them. */
  jobs?: (string | null)[];
  causes: Causes;
}

type Derived = Pick<IncomingEdges, 'edges' | 'replaced' | 'jobs'>;

interface History {
  stated: Edge[];
  oldRows: OldRows[];
  isShort: boolean;
}

/** Doubts of different kinds can leave the very same old rows, which need only one edge. */
function distinct(retaining: readonly Edge[]): Edge[] {
  return uniqueBy(retaining, ({ type, from, to, job, since, until, firstSince, carries }) =>
    JSON.stringify([type, from, to, job, since, until, firstSince, carries]),
  );
}

function edgesOf({ stated, oldRows }: Omit<History, 'isShort'>): Edge[] {
  return [...stated, ...distinct(oldRows.flatMap(({ retaining }) => retaining))];
}

export class EdgeDeriver {
  readonly likely: LikelySame;
  private readonly histories = new Map<string, Promise<History>>();

  constructor(
    private readonly step: Step,
    private readonly views: Views,
  ) {
    this.likely = new LikelySame(step, views, async (group) => edgesOf(await this.historyOf(group)));
  }

  /** Derives every edge that has ever led into a dataset. */
  async all(group: Group): Promise<Derived> {
    const history = await this.historyOf(group);
    const { stated, oldRows, isShort } = history;
    const edges = edgesOf(history);
    const ofLikelyMatches = await this.likely.edgesInto(group, edges);
    // An edge from a likely match is merged over all jobs, so it belongs in no one checkpoint.
    if (isShort || ofLikelyMatches.length > 0) EdgeCheckpoints.discard(this.step, group[0]);
    else await EdgeCheckpoints.create(this.step, group[0], stated, oldRows);
    this.setRetention(group, retentionOf(oldRows));
    return { edges: edges.concat(ofLikelyMatches), jobs: jobsOfColumnEdges(stated) };
  }

  /** Derives only the edges that the step's `edgeNews` and a change of columns can affect, if checkpoints allow it. */
  async recent(group: Group, relistedAt: Micros): Promise<Derived | undefined> {
    const { step, views } = this;
    const checkpoints = hasLikely(group) ? undefined : await EdgeCheckpoints.open(step, group[0]);
    if (!checkpoints) return undefined;
    const recent = await recentEdges(step, views, { group, view: await this.view(group), relistedAt }, checkpoints);
    if (!recent) return undefined;
    const edges = edgesOf(recent);
    if ((await this.likely.edgesInto(group, edges)).length > 0) return undefined;
    const { loaded, stated, oldRows } = recent;
    await checkpoints.save(loaded, stated, oldRows);
    this.setRetention(group, checkpoints.retentionAfter(group[0].retention, oldRows));
    const replaced = [...loaded.values()].flatMap((before) => [...before.stated, ...distinct(before.retaining)]);
    return { edges, replaced, jobs: checkpoints.summary.jobs };
  }

  private setRetention(group: Group, retention: Retention | undefined): void {
    for (const subject of group) this.step.update(subject, { retention });
  }

  private async view([{ key }]: Group): Promise<DatasetView> {
    return required(await this.views.current(key), `the dataset ${key}`);
  }

  private historyOf(group: Group): Promise<History> {
    return getOrAdd(this.histories, group[0].key, async () => {
      const { step, views } = this;
      const [view, assertions] = [await this.view(group), await assertionsOn(step, views, group)];
      const stated = await deriveEdges(views, view, assertions);
      const length = assertions.length + unique(stated.map(({ until }) => until)).length;
      return { stated, oldRows: await oldRowsOf(step, group, view, stated), isShort: length <= SHORT_HISTORY };
    });
  }
}
