// A dataset with a long history keeps the end of that history in checkpoints, one for each job and source dataset. A
// new fact is then worked out from the few checkpoints that it bears on, and not from the whole past.
import { getOrAdd, greatest, groupBy, unique } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { LAST_STAMP, type Stamp, startOf } from '../../base/stamp.js';
import { EARLIEST, FOREVER, type Micros } from '../../base/time.js';
import { datasetKeyOf, type Edge } from '../../model/graph/state.js';
import { Log, type LogHead } from '../../store/documents/log.js';
import type { CheckpointSummary, DatasetSubject, Retention } from '../../store/documents/subjects.js';
import { jobsOfColumnEdges } from '../graph/rows.js';
import type { Step } from '../graph/step.js';
import { identityOf } from './pieces.js';
import { type OldRows, retentionOf } from './retention.js';

/** How many of the latest times at which edges ended stay in a checkpoint, for facts that are a little late. */
const KEPT_ENDS = 3;

/** The edges of one job from one source dataset. `Edges` is how they are held. */
export interface Checkpoint<Edges = Edge[]> {
  /** It has every edge that ends at this time or later. Of the others, it has those whose rows were still there. */
  horizon: Micros;
  stated: Edges;
  retaining: Edges;
  /** By `identityOf`, the `firstSince` of edges that have been left out. */
  firsts: Record<string, Micros>;
  scopes: string[];
  retention?: Retention;
}

/** Most edges differ only in their ends, so the rest is stored once. */
type PackedEdges = [Omit<Edge, 'from' | 'to'>, ends: [from: string, to: string][]][];

type StoredCheckpoint = Checkpoint<PackedEdges> & { generation: number };

interface IndexEntry {
  stamp: Stamp;
  checkpoint: string;
}

function packed(edges: readonly Edge[]): PackedEdges {
  const parted = edges.map(({ from, to, ...shared }) => ({ shared, ends: [from, to] as [string, string] }));
  const groups = groupBy(parted, ({ shared }) => JSON.stringify(shared));
  return [...groups.values()].map((group) => [group[0].shared, group.map(({ ends }) => ends)]);
}

function unpacked(groups: PackedEdges): Edge[] {
  return groups.flatMap(([shared, ends]) => ends.map(([from, to]) => ({ ...shared, from, to })));
}

function blank(): Checkpoint {
  return { horizon: EARLIEST, stated: [], retaining: [], firsts: {}, scopes: [] };
}

export function checkpointId(job: string | undefined, source: string): string {
  return `${job ?? ''} ${source}`;
}

export function checkpointIdOf({ job, from }: Edge): string {
  return checkpointId(job, datasetKeyOf(from));
}

/** The checkpoint that follows an earlier one, without the edges that no later fact can change. */
function advanced(previous: Checkpoint, stated: readonly Edge[], oldRows: readonly OldRows[]): Checkpoint {
  const ends = unique(stated.map(({ until }) => until).filter((until) => until < FOREVER)).sort((a, b) => b - a);
  const horizon =
    ends.length > KEPT_ENDS ? Math.max(previous.horizon, ends[KEPT_ENDS - 1] as Micros) : previous.horizon;
  const lasting = oldRows.filter(({ until }) => until >= horizon);
  const withRows = new Set(lasting.map(({ edge }) => edge));
  const isKept = groupBy(stated, (edge) => edge.until >= horizon || withRows.has(edge));
  const firsts = { ...previous.firsts };
  for (const edge of isKept.get(false) ?? []) firsts[identityOf(edge)] = edge.firstSince;
  return {
    horizon,
    stated: isKept.get(true) ?? [],
    retaining: lasting.flatMap(({ retaining }) => retaining),
    firsts,
    scopes: unique([...previous.scopes, ...stated.flatMap(({ scopes }) => scopes)]),
    retention: retentionOf(oldRows),
  };
}

/** Where the index lists a checkpoint: at the time that it last changed, and at the end if it has old rows. */
function indexStamps(id: string, retention: Retention | undefined): Stamp[] {
  if (!retention) return [];
  return [startOf(retention.settledAt) + id, ...(retention.isOpen ? [LAST_STAMP + id] : [])];
}

/** The checkpoints of one dataset. */
export class EdgeCheckpoints {
  private constructor(
    private readonly step: Step,
    /** The dataset's first name. */
    private readonly subject: DatasetSubject,
    readonly summary: CheckpointSummary,
    /** Lists the checkpoints that have ended edges, which a write to the dataset may bear on. */
    private readonly index: Log<IndexEntry>,
  ) {}

  /** Undefined if the dataset has none. */
  static async open(step: Step, subject: DatasetSubject): Promise<EdgeCheckpoints | undefined> {
    if (!subject.checkpoints?.isKept) return undefined;
    const key = keyOf('checkpoints', subject.key);
    const head = await step.records.open<LogHead<IndexEntry>>(key, () => ({ recent: [] }));
    return new EdgeCheckpoints(step, subject, { ...subject.checkpoints }, new Log(step.records, key, head));
  }

  static discard(step: Step, subject: DatasetSubject): void {
    if (subject.checkpoints) step.update(subject, { checkpoints: { ...subject.checkpoints, isKept: false } });
  }

  /** Replaces all checkpoints, given all the edges that have ever led into the dataset. */
  static async create(step: Step, subject: DatasetSubject, stated: Edge[], oldRows: OldRows[]): Promise<void> {
    const generation = (subject.checkpoints?.generation ?? 0) + 1;
    step.update(subject, { checkpoints: { generation, isKept: true, open: 0, jobs: [] } });
    step.records.put(keyOf('checkpoints', subject.key), { recent: [] });
    const checkpoints = (await EdgeCheckpoints.open(step, subject)) as EdgeCheckpoints;
    await checkpoints.save(new Map(), stated, oldRows);
  }

  async load(id: string): Promise<Checkpoint> {
    const stored = await this.step.records.get<StoredCheckpoint>(this.keyOf(id));
    if (stored?.generation !== this.summary.generation) return blank();
    return { ...stored, stated: unpacked(stored.stated), retaining: unpacked(stored.retaining) };
  }

  /** The checkpoints that a write at this time bears on. Only an overwrite bears on the rows of long-ended edges. */
  async reachedByWrite(time: Micros, overwrites: boolean): Promise<string[]> {
    const ids: string[] = [];
    for await (const { stamp, checkpoint } of this.index.from(startOf(time))) {
      if (stamp >= LAST_STAMP && !overwrites) break;
      ids.push(checkpoint);
    }
    return ids;
  }

  /** Stores what has become of the edges of some checkpoints. */
  async save(loaded: ReadonlyMap<string, Checkpoint>, stated: Edge[], oldRows: OldRows[]): Promise<void> {
    const { step, summary } = this;
    const statedById = groupBy(stated, checkpointIdOf);
    const rowsById = groupBy(oldRows, ({ edge }) => checkpointIdOf(edge));
    const previous = new Map(loaded);
    for (const id of statedById.keys()) getOrAdd(previous, id, blank);
    for (const [id, before] of previous) {
      const after = advanced(before, statedById.get(id) ?? [], rowsById.get(id) ?? []);
      const edges = { stated: packed(after.stated), retaining: packed(after.retaining) };
      step.records.put(this.keyOf(id), { ...after, ...edges, generation: summary.generation });
      await this.reindex(id, before.retention, after.retention);
    }
    summary.jobs = unique([...summary.jobs, ...jobsOfColumnEdges(stated)]).slice(0, 2);
    step.update(this.subject, { checkpoints: { ...summary } });
  }

  /** The whole dataset's retention after `save`, given what it was before. */
  retentionAfter(before: Retention | undefined, oldRows: readonly OldRows[]): Retention | undefined {
    const times = [before, retentionOf(oldRows)].flatMap((retention) => retention?.settledAt ?? []);
    return times.length > 0 ? { isOpen: this.summary.open > 0, settledAt: greatest(times) } : undefined;
  }

  private async reindex(id: string, before: Retention | undefined, after: Retention | undefined): Promise<void> {
    const [old, fresh] = [indexStamps(id, before), indexStamps(id, after)];
    for (const stamp of old) if (!fresh.includes(stamp)) await this.index.set(stamp, undefined);
    for (const stamp of fresh) if (!old.includes(stamp)) await this.index.set(stamp, { stamp, checkpoint: id });
    this.summary.open += Number(after?.isOpen ?? false) - Number(before?.isOpen ?? false);
  }

  private keyOf(id: string): string {
    return keyOf('checkpoint', this.subject.key, id);
  }
}
