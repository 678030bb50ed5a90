import { indexBy } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { startOf } from '../../base/stamp.js';
import type { Cause } from '../../model/feed/cause.js';
import { anyColumnKey, type JobState } from '../../model/graph/state.js';
import { addressOf } from '../../model/identity/platforms.js';
import { isSameDrift } from '../../model/schemas/drift.js';
import { LOAD_ASSETS } from '../../query/reader/reader.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Derivation } from '../derive/index.js';
import type { Revision } from '../derive/revise-datasets.js';
import type { DirtySet, Redeclaration } from '../propagation/dirty-set.js';
import {
  columnContext,
  columnProperties,
  columnRows,
  datasetProperties,
  jobProperties,
  type NodeProperties,
} from './rows.js';
import { causeOf, type Step } from './step.js';
import { type StoredView, type Views, viewText } from './views.js';

const WRITE_ASSETS = statement('apply/graph/write-assets');
const DELETE_ASSETS = statement('apply/graph/delete-assets');

/** Drift is listed newest first, and within an instant in the order that it was found. */
const LAST_INDEX = 36 ** 6 - 1;

function driftProperties({ dataset, drift }: StoredView, from: number): Record<string, unknown>[] {
  const namespace = addressOf(dataset.namespace);
  return drift.slice(from).map((one, offset) => {
    const [{ at, kind, breaking }, index] = [one, from + offset];
    const order = startOf(at) + dataset.key + (LAST_INDEX - index).toString(36);
    return { dataset: dataset.key, namespace, index, order, kind, breaking, json: JSON.stringify(one) };
  });
}

/** How many of the stored schema changes, from the oldest on, stay as they are. */
function unchangedDrift(before: StoredView | undefined, after: StoredView): number {
  if (!before || addressOf(before.dataset.namespace) !== addressOf(after.dataset.namespace)) return 0;
  const changed = before.drift.findIndex((drift, index) => !isSameDrift(drift, after.drift[index]));
  return changed < 0 ? before.drift.length : changed;
}

/** `property` is where the node keeps the labels that are declared on it. */
function redeclarationOf(before: NodeProperties | undefined, after: NodeProperties, property: string): Redeclaration {
  const listIn = (value: unknown): string[] => (value ?? []) as string[];
  return { before: listIn(before?.[property]), after: listIn(after[property]), barriers: listIn(after.blocked) };
}

/** Writes the difference between the nodes that the graph has and those that were derived. */
export class AssetWriter {
  private readonly created: { label: 'Dataset' | 'Job'; properties: NodeProperties }[] = [];
  private readonly createdColumns: object[][] = [];
  private readonly updated: { key: string; properties: Record<string, unknown> }[] = [];
  private readonly outdatedDrift: { dataset: string; from: number }[] = [];
  private readonly newDrift: Record<string, unknown>[][] = [];
  private readonly vanished = new Set<string>();

  constructor(
    private readonly step: Step,
    private readonly views: Views,
    private readonly dirty: DirtySet,
  ) {}

  async write({ datasets, jobs, incoming }: Derivation): Promise<void> {
    const { cypher } = this.step;
    const kept = new Set(keysOf(datasets));
    for (const revision of datasets) {
      this.reviseDataset(revision);
      for (const view of revision.predecessors) if (!kept.has(view.dataset.key)) this.dropDataset(view);
    }
    await this.reviseJobs(jobs);
    const soleJobs = incoming.flatMap(({ key, isNew, jobs }) => {
      const job = jobs?.length === 1 ? jobs[0] : null;
      return !jobs || (isNew && job === null) ? [] : [[key, job]];
    });
    const { created, updated, outdatedDrift } = this;
    const [createdColumns, newDrift] = [this.createdColumns.flat(), this.newDrift.flat()];
    const rows = { created, createdColumns, updated, soleJobs, outdatedDrift, newDrift };
    if (Object.values(rows).some(({ length }) => length > 0)) await cypher.run(WRITE_ASSETS, rows);
  }

  /** Call this after the edges are written, so that propagation notices each edge that the assets lose. */
  async deleteVanished(): Promise<void> {
    await runRows(this.step.cypher, DELETE_ASSETS, [...this.vanished]);
  }

  /** Returns the names of the properties that changed. */
  private update(before: NodeProperties, after: NodeProperties): string[] {
    const changed = Object.entries(after).filter(
      ([name, value]) => value !== before[name] && JSON.stringify(value) !== JSON.stringify(before[name]),
    );
    if (changed.length > 0) this.updated.push({ key: after.key, properties: Object.fromEntries(changed) });
    return changed.map(([name]) => name);
  }

  private redeclare(before: NodeProperties | undefined, after: NodeProperties, cause: Cause): void {
    this.dirty.columns.asset(after.key, cause);
    this.dirty.redeclared.set(after.key, redeclarationOf(before, after, 'declared'));
  }

  private reviseDataset(revision: Revision): void {
    const { key, before, after, causes } = revision;
    const details = after.columns.map((state) => JSON.stringify(state));
    const detail = JSON.stringify(after.dataset);
    const [text, unchanged] = [viewText(detail, details), unchangedDrift(before, after)];
    const hasSameDrift = unchanged === before?.drift.length && unchanged === after.drift.length;
    if (hasSameDrift && (this.views.textOf(key) ?? JSON.stringify({ ...before, drift: undefined })) === text) return;
    this.views.remember(key, after, text);
    const properties = datasetProperties(after, detail);
    const stored = before && datasetProperties(before);
    if (!stored) {
      this.createDataset(properties);
    } else if (this.update(stored, properties).includes('blocked')) {
      this.dirty.possible.asset(key, causeOf(causes, 'labels'));
    }
    if (before || after.dataset.declarations.length > 0) {
      this.dirty.rollUps.mark(key, causeOf(causes, 'labels', 'schema'));
      this.dirty.redeclared.set(key, redeclarationOf(stored, properties, 'own'));
    }
    this.reviseColumns(revision, details);

    if (unchanged < (before?.drift.length ?? 0)) this.outdatedDrift.push({ dataset: key, from: unchanged });
    this.newDrift.push(driftProperties(after, unchanged));
  }

  private createDataset(properties: NodeProperties): void {
    this.created.push({ label: 'Dataset', properties });
    this.step.cache.unlabelled.set(properties.key, true);
  }

  private reviseColumns({ key, before, after, causes }: Revision, details: readonly string[]): void {
    const cause = causeOf(causes, 'labels', 'identity', 'schema');
    const old = new Map(before?.columns.map((state, position) => [state.key, { state, position }]));
    const sameContext = before && columnContext(before.dataset) === columnContext(after.dataset);
    // A tag that is possible on a whole dataset must also reach the columns that the dataset gains.
    const mayHaveLabels = !this.step.cache.unlabelled.get(key);
    const columns: NodeProperties[] = [];
    for (const [position, state] of after.columns.entries()) {
      const was = old.get(state.key);
      old.delete(state.key);
      if (sameContext && was?.position === position && JSON.stringify(was.state) === details[position]) continue;
      const column = columnProperties(after.dataset, state, position, details[position]);
      const stored = before && was && columnProperties(before.dataset, was.state, was.position);
      if (!stored) columns.push(column);
      if (!stored && mayHaveLabels) this.dirty.possible.asset(state.key, cause);
      const redeclared = stored
        ? this.update(stored, column).some((name) => name === 'declared' || name === 'blocked')
        : column.declared !== null;
      if (redeclared) this.redeclare(stored, column, cause);
    }
    this.createdColumns.push(columnRows(key, columns));
    for (const gone of old.keys()) this.vanished.add(gone);
    if (old.size > 0) for (const left of [key, anyColumnKey(key)]) this.dirty.possible.asset(left, cause);
  }

  private dropDataset({ dataset, columns }: StoredView): void {
    for (const { key } of [dataset, ...columns]) this.vanished.add(key);
    this.vanished.add(anyColumnKey(dataset.key));
    this.outdatedDrift.push({ dataset: dataset.key, from: 0 });
    this.views.remember(dataset.key, undefined, '');
  }

  private async reviseJobs(jobs: Derivation['jobs']): Promise<void> {
    const keys = jobs.filter(({ isNew }) => !isNew).map(({ job }) => job.key);
    const rows = keys.length > 0 ? await this.step.cypher.run(LOAD_ASSETS, { keys }) : [];
    const stored = indexBy(rows, ({ key }) => key);
    for (const { job, causes } of jobs) {
      const [properties, old] = [jobProperties(job), stored.get(job.key)];
      if (!old) this.created.push({ label: 'Job', properties });
      const before = old && jobProperties(JSON.parse(old.detail) as JobState);
      const redeclared = before ? this.update(before, properties).includes('declared') : job.declarations.length > 0;
      if (redeclared) this.redeclare(before, properties, causeOf(causes, 'labels'));
    }
  }
}
