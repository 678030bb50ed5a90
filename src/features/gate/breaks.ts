// What a simulated change breaks, and where it cannot be followed.

import { summaryOfDrift } from '../../apply/feed/structure-changes.js';
import { by, flatMapAll, isDefined, mapAll, unique, uniqueBy } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import type { Micros } from '../../base/time.js';
import type { Gap } from '../../model/facts/sql.js';
import { datasetKeyOf, type EdgeType, type JobState } from '../../model/graph/state.js';
import { namesOf } from '../../model/labels/labels.js';
import type { Run } from '../../model/runs/run.js';
import { facetsOf } from '../../query/catalog/facets.js';
import { dottedName } from '../../query/catalog/lookup.js';
import type { DraftRemark, Remark } from '../../query/checks/checks.js';
import { stepsOf } from '../../query/lineage/path.js';
import { remarksOn } from '../../query/parsing/read.js';
import { edgesOn, type ReadEdge } from '../../query/reader/edges.js';
import { findAsset, isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import type { SchemaChange } from '../../query/schemas/read.js';
import { isUndone } from '../../query/schemas/undone.js';
import { datasetsReached } from '../../rules/findings/breaking.js';
import type { RemarkBuilder } from './remarks.js';
import type { Simulation } from './simulation.js';

const MOST_DOWNSTREAM = 50;

function tableOf({ target }: Remark): string {
  return JSON.stringify([target?.namespace, target?.name]);
}

/** A job that would break writes nothing, so the blind edges and tag flows into its table are not reported too. */
export function withoutRedundantRemarks(remarks: readonly DraftRemark[]): DraftRemark[] {
  const broken = new Set(remarks.filter(({ kind }) => kind === 'BROKEN_READER').map(tableOf));
  return remarks.filter((remark) => !['BLIND', 'TAG_FLOW'].includes(remark.kind) || !broken.has(tableOf(remark)));
}

export class BreakFinder {
  constructor(
    private readonly simulation: Simulation,
    private readonly reader: Reader,
    private readonly builder: RemarkBuilder,
    /** The time at which the simulation began. */
    private readonly start: Micros,
  ) {}

  async all(): Promise<DraftRemark[]> {
    const { simulation, reader } = this;
    const affected = await simulation.affected(reader);
    const changed = affected.filter(({ simulated }) => simulated.role === 'changed').map(({ run }) => run);
    const drift = await flatMapAll(simulation.touched.drift, async (change) => {
      const asset = await reader.find(change.dataset + (change.column ?? ''), NOW);
      const isNew = asset && asset.state.since < this.start && change.at >= this.start;
      return isNew && change.breaking && !(await isUndone(reader, change)) ? [{ change, asset }] : [];
    });
    const adapted = new Set(changed.map(({ job }) => job.key));
    const byEdges = await flatMapAll(drift, ({ change, asset }) => this.readersOf(change, asset, adapted));
    const known = new Set(byEdges.map(tableOf));
    const bySql = await this.unparsed(new Set(affected.map(({ simulated }) => simulated.run)));
    return [
      ...bySql.filter((remark) => remark.kind !== 'BROKEN_READER' || !known.has(tableOf(remark))),
      ...(await flatMapAll(changed, (run) => this.unknownTables(run))),
      ...byEdges,
      ...(await this.blindEdges(changed)),
    ];
  }

  private outputsOf({ outputs }: Run): Promise<Asset[]> {
    return datasetsUsed(this.reader, outputs, NOW);
  }

  private edgesFrom(key: string, ...types: EdgeType[]): Promise<ReadEdge[]> {
    return edgesOn(this.reader, { side: 'DOWNSTREAM', types, moment: NOW })(key);
  }

  private datasetEdgesInto(key: string): Promise<ReadEdge[]> {
    return edgesOn(this.reader, { side: 'UPSTREAM', types: ['FLOWS'], moment: NOW })(key);
  }

  private async broken(asset: Asset, message: string, edges: readonly ReadEdge[] = []): Promise<DraftRemark> {
    const path = await stepsOf(this.reader, edges, asset);
    const remark = await this.builder.on(asset, 'BROKEN_READER', 'FAIL', message, path);
    const details = async (): Promise<Partial<Remark>> => {
      const datasets = (await datasetsReached(this.reader, [asset])).map(({ dataset }) => dataset);
      const labels = new Set(datasets.flatMap(({ presentLabels }) => presentLabels));
      return {
        owners: unique([...remark.owners, ...namesOf(labels, 'owner')]),
        downstream: datasets.slice(0, MOST_DOWNSTREAM).map(({ state }) => state.name),
      };
    };
    return { ...remark, details };
  }

  /** SQL that cannot be parsed never passes. Other gaps count only in SQL that the change affects. */
  private unparsed(affected: ReadonlySet<string>): Promise<DraftRemark[]> {
    const { reader, builder } = this;
    return flatMapAll(this.simulation.runs, async ({ run: key, role, location, oldGaps }) => {
      const run = (await reader.runs.get(key)) as Run;
      const [output] = (await this.outputsOf(run)) as [Asset];
      const { gaps } = run.parse ? await remarksOn(reader, run.parse) : { gaps: [] };
      const counts = ({ kind, message }: Gap): boolean =>
        kind === 'UNPARSED' ||
        (affected.has(key) && (kind !== 'UNKNOWN_COLUMN' || oldGaps.every((old) => old.message !== message)));
      return mapAll(gaps.filter(counts), async ({ kind, message }) => {
        if (kind === 'UNKNOWN_COLUMN' && role !== 'changed') {
          const reason = `${run.job.name}, which writes ${output.state.name}, would break. ${message}`;
          const ofInputs = builder.locationOf(await datasetsUsed(reader, run.inputs, NOW));
          return { ...ofInputs, ...(await this.broken(output, reason)), ...location };
        }
        const [sort, verdict] =
          kind === 'UNKNOWN_COLUMN' ? ([kind, 'FAIL'] as const) : (['UNPARSED', 'UNKNOWN'] as const);
        const remark = await builder.on(output, sort, verdict, `In the SQL of ${output.state.name}: ${message}`);
        return { ...remark, ...location };
      });
    });
  }

  /** Reports the inputs of a changed run that have been removed, or whose columns are unknown. */
  private async unknownTables(run: Run): Promise<Remark[]> {
    const { reader, builder } = this;
    const edges = await flatMapAll(await this.outputsOf(run), ({ key }) => this.datasetEdgesInto(key));
    const ofJob = edges.filter(({ job }) => job === run.job.key);
    return flatMapAll(ofJob, async (edge) => {
      const [source, target] = [await reader.get(edge.from, NOW), await reader.get(edge.to, NOW)];
      const reads = `${target.state.name} reads ${source.state.name}`;
      if (!isLiveThen(source)) {
        return [await builder.on(target, 'UNKNOWN_COLUMN', 'FAIL', `${reads}, which has been removed.`)];
      }
      const hasSchema = (await reader.columnsOf(source)).some(({ state }) => state.shapes.length > 0);
      return hasSchema ? [] : [await builder.on(target, 'BLIND', 'UNKNOWN', `${reads}, whose columns are not known.`)];
    });
  }

  /** Reports the jobs that a schema change breaks. `adapted` jobs have new SQL, which is checked by its gaps. */
  private async readersOf(change: SchemaChange, asset: Asset, adapted: ReadonlySet<string>): Promise<DraftRemark[]> {
    const { reader, simulation } = this;
    const edges = await (change.column === undefined
      ? this.edgesFrom(asset.key, 'FLOWS', 'READ_BY')
      : this.edgesFrom(asset.key, 'FEEDS', 'SHAPES'));
    const what = `${asset.container.name}: ${summaryOfDrift(change, asset.state.name)}`;
    // Report each job and table once, and prefer an edge that names the column.
    const columnsFirst = by<ReadEdge>(
      ({ type }) => Number(type !== 'FEEDS'),
      ({ to }) => to,
    );
    const distinct = uniqueBy(edges.toSorted(columnsFirst), (edge) => `${edge.job} ${datasetKeyOf(edge.to)}`);
    const location = this.builder.locationOf([asset]);
    const broken = await flatMapAll(distinct, async (edge) => {
      const target = await reader.get(edge.to, NOW);
      const isSpared =
        edge.job !== undefined && (adapted.has(edge.job) || (await simulation.isSuperseded(reader, { key: edge.job })));
      if (isSpared || !isLiveThen(target) || (await this.isOwnReader(edge))) return [];
      const remark = await this.broken(target, `${dottedName(target)} would break. It reads ${what}.`, [edge]);
      return [{ ...remark, ...location }];
    });
    const wholeReads = change.column === undefined ? [] : await this.edgesFrom(change.dataset, 'READ_BY');
    const unseen = await flatMapAll(wholeReads, async (edge) => {
      if (await this.isOwnReader(edge)) return [];
      const job = await reader.get(edge.to, NOW);
      const message = `${job.state.name} may break, since it does not say which columns it reads of ${what}.`;
      return [{ ...(await this.builder.on(job, 'BLIND', 'UNKNOWN', message)), ...location }];
    });
    return [...broken, ...unseen];
  }

  /** Whether the reader is part of the change. dbt's tests and its project job change along with its models. */
  private async isOwnReader({ type, to }: ReadEdge): Promise<boolean> {
    if (type !== 'READ_BY') return false;
    const facets = await facetsOf(this.reader, await this.reader.get<JobState>(to, NOW));
    return this.simulation.jobs.has(to) || textAt(facets, 'jobType', 'integration')?.toUpperCase() === 'DBT';
  }

  /** Reports the blind edges that the change adds, and the ones that leave any dataset which it reaches. */
  private async blindEdges(changed: readonly Run[]): Promise<Remark[]> {
    const { reader, simulation } = this;
    const withSql = new Set(await mapAll(simulation.runs, async ({ run }) => (await reader.runs.get(run))?.job.key));
    const rewired = await mapAll(
      simulation.entries.filter(({ kind }) => kind === 'LINEAGE_CHANGED').flatMap(({ places }) => places),
      ({ subject }) => findAsset(reader, { dataset: subject }, NOW),
    );
    const intoRewired = await flatMapAll(rewired.filter(isDefined), ({ key }) => this.datasetEdgesInto(key));
    const brought = intoRewired.filter(({ job = '' }) => simulation.jobs.has(job) && !withSql.has(job));
    const altered = simulation.touched.drift.filter(({ kind }) => kind !== 'COLUMNS_REORDERED');
    const keys = [...brought.map(({ to }) => to), ...altered.map(({ dataset, column = '' }) => dataset + column)];
    const starts = [...(await flatMapAll(changed, (run) => this.outputsOf(run))), ...(await reader.all(keys, NOW))];
    const hits = starts.length > 0 ? await datasetsReached(reader, starts) : [];
    const downstream = hits.filter(({ certain }) => certain).map(({ dataset }) => dataset);
    const reached = unique([...starts, ...downstream].map(({ key }) => datasetKeyOf(key)));
    const blindEdgesFrom = edgesOn(reader, { side: 'DOWNSTREAM', types: ['FLOWS'], moment: NOW, blindOnly: true });
    const edges = [...brought.filter(({ blind }) => blind), ...(await flatMapAll(reached, blindEdgesFrom))];
    const distinct = uniqueBy(edges, ({ from, to }) => `${from} ${to}`);
    return flatMapAll(distinct, async (edge) => {
      const [source, target] = [await reader.get(edge.from, NOW), await reader.get(edge.to, NOW)];
      if (edge.job !== undefined && (await simulation.isSuperseded(reader, { key: edge.job }))) return [];
      const message = `The change reaches ${source.state.name}, and no column lineage says what ${target.state.name} takes from that.`;
      const path = await stepsOf(reader, [edge], target);
      const remark = await this.builder.on(target, 'BLIND', 'UNKNOWN', message, path);
      return [{ ...this.builder.locationOf(starts), ...remark }];
    });
  }
}
