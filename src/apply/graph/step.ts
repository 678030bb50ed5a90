import { getOrAdd, required } from '../../base/collections.js';
import { FOREVER, type Micros } from '../../base/time.js';
import type { Name } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Finding } from '../../model/findings/finding.js';
import { type KeyedName, keyed, type Naming, type SubjectKind } from '../../model/identity/naming.js';
import { tableOf } from '../../model/identity/parts.js';
import type { PeriodChange } from '../../model/lineage/claims.js';
import type { Run } from '../../model/runs/run.js';
import type { TransactionCache } from '../../store/documents/cache.js';
import { Contents } from '../../store/documents/contents.js';
import { Records } from '../../store/documents/records.js';
import {
  blankDataset,
  blankJob,
  type DatasetSubject,
  type JobSubject,
  kindOf,
  type Subject,
} from '../../store/documents/subjects.js';
import { FINDINGS, RECORDS, RUNS } from '../../store/documents/tables.js';
import type { Storage } from '../../store/documents/timeline.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { Touched } from './touched.js';

/** What a fact changed of a subject. It decides what is derived again, and which fact the feed gives as the cause. */
export type Concern = 'mention' | 'identity' | 'schema' | 'labels' | 'reads' | 'edges' | EdgeConcern;

/** These change only edges, from a known time on. After plain `edges`, any edge may differ at any time. */
type EdgeConcern = 'old rows' | `edges of ${string}`;

export function isEdgeConcern(concern: Concern): concern is EdgeConcern {
  return concern === 'old rows' || concern.startsWith('edges of ');
}

/** What the edge concerns of one dataset name are about. */
export interface EdgeNews {
  /** By scope. */
  claims: Map<string, PeriodChange>;
  /** The earliest report that bears on old rows, and whether any of them was an overwrite. */
  rows?: { since: Micros; overwrites: boolean };
}

export type Causes = Map<Concern, Cause>;

/** The cause of the first of these concerns that has one, or else of any concern. */
export function causeOf(causes: Causes, ...concerns: Concern[]): Cause {
  const preferred = concerns.map((concern) => causes.get(concern)).find(Boolean);
  return preferred ?? required(causes.values().next().value, 'a cause');
}

export type Unsaved = Record<'contents' | 'records' | 'runs' | 'findings', [key: string, ...unknown[]][]>;

export interface SqlSetting {
  ignored: boolean;
  /** The release of today's parser. SQL that an older release parsed is parsed again. */
  release: number;
  /** Called when a run is left waiting for its parse. */
  onPending(): void;
}

/** The work of one commit: the documents that its facts change, and the subjects that must be derived again. */
export class Step implements Storage {
  readonly records: Records;
  readonly runs: Records<Run>;
  readonly findings: Records<Finding>;
  readonly contents: Contents;
  readonly stale: Record<SubjectKind, Map<string, Causes>> = { dataset: new Map(), job: new Map() };
  readonly edgeNews = new Map<string, EdgeNews>();
  /** By job, the earliest time at which what it reads has changed. */
  readonly readsChangedAt = new Map<string, Micros>();
  /** Tags whose rule changed. */
  readonly redefinedTags = new Map<string, Cause>();
  /** Dataset names that have yet to be compared with the known ones. */
  readonly newNames = new Map<DatasetSubject, Cause>();
  /** Runs with SQL that have yet to make their claims. */
  readonly awaitingSql = new Map<Run, Cause>();

  constructor(
    readonly cypher: Cypher,
    readonly cache: TransactionCache,
    readonly naming: Naming,
    readonly sql: SqlSetting,
    readonly touched: Touched = new Touched(),
  ) {
    this.records = new Records(cypher, RECORDS, cache);
    this.runs = new Records(cypher, RUNS, cache);
    this.findings = new Records(cypher, FINDINGS);
    this.contents = new Contents(cypher, cache);
  }

  async dataset(key: string): Promise<DatasetSubject> {
    return required(await this.records.get<DatasetSubject>(key), `the dataset name ${key}`);
  }

  async job(key: string): Promise<JobSubject> {
    return required(await this.records.get<JobSubject>(key), `the job ${key}`);
  }

  /** True if the step's facts only repeated what was known. */
  get isIdle(): boolean {
    return this.stale.dataset.size + this.stale.job.size + this.redefinedTags.size === 0;
  }

  /** Called once the graph is up to date, so that a further command of the commit derives only what it changes. */
  clearStale(): void {
    const { stale, edgeNews, readsChangedAt, redefinedTags } = this;
    for (const marks of [stale.dataset, stale.job, edgeNews, readsChangedAt, redefinedTags]) marks.clear();
  }

  markStale(kind: SubjectKind, key: string, concern: Concern, cause: Cause): void {
    const causes = getOrAdd(this.stale[kind], key, (): Causes => new Map());
    if (!causes.has(concern)) causes.set(concern, cause);
  }

  claimsChanged(output: string, scope: string, { since, replaced }: PeriodChange, cause: Cause): void {
    const { claims } = this.edgeNewsOf(output);
    const change = getOrAdd(claims, scope, (): PeriodChange => ({ since, replaced: [] }));
    change.since = Math.min(change.since, since);
    for (const period of replaced) change.replaced.push(period);
    this.markStale('dataset', output, `edges of ${scope}`, cause);
  }

  oldRowsChanged(key: string, since: Micros, overwrites: boolean, cause: Cause): void {
    const news = this.edgeNewsOf(key);
    const { rows = { since, overwrites } } = news;
    news.rows = { since: Math.min(rows.since, since), overwrites: rows.overwrites || overwrites };
    this.markStale('dataset', key, 'old rows', cause);
  }

  awaitSql(run: Run, cause: Cause): void {
    getOrAdd(this.awaitingSql, run, () => cause);
  }

  /** Saves a subject that was changed in place. */
  changed(subject: Subject, concern: Concern, cause: Cause): void {
    this.records.put(subject.key, subject);
    this.markStale(kindOf(subject), subject.key, concern, cause);
  }

  /** Stores derived values on a subject, and saves the subject only if they differ. */
  update<S extends Subject>(subject: S, derived: Partial<S>): void {
    const entries = Object.entries(derived) as [keyof S, unknown][];
    if (entries.every(([property, value]) => JSON.stringify(subject[property]) === JSON.stringify(value))) return;
    this.records.put(subject.key, Object.assign(subject, derived));
  }

  /** Makes a dataset name exist from a time. */
  async mentionDataset(name: KeyedName, at: Micros, cause: Cause, confirms: boolean = true): Promise<DatasetSubject> {
    const subject = await this.records.open(name.key, () => blankDataset(name));
    if (subject.since === FOREVER) this.newNames.set(subject, cause);
    const table = at < subject.since && tableOf(subject);
    this.backdate(subject, 'since', at, cause);
    if (confirms) this.backdate(subject, 'confirmedAt', at, cause);
    if (table) await this.mentionDataset(keyed('dataset', table), at, cause, false);
    return subject;
  }

  async mentionJob(name: KeyedName, at: Micros, cause: Cause): Promise<JobSubject> {
    const subject = await this.records.open(name.key, () => blankJob(name));
    this.backdate(subject, 'since', at, cause);
    return subject;
  }

  /** The subject that a command names. It is created if the naming rules have changed since the command was given. */
  async subjectNamed(kind: 'dataset', name: Name, at: Micros, cause: Cause): Promise<DatasetSubject>;
  async subjectNamed(kind: 'job', name: Name, at: Micros, cause: Cause): Promise<JobSubject>;
  async subjectNamed(kind: SubjectKind, name: Name, at: Micros, cause: Cause): Promise<Subject>;
  async subjectNamed(kind: SubjectKind, name: Name, at: Micros, cause: Cause): Promise<Subject> {
    const [shown, sent] = this.naming.candidates(kind, name);
    const known = (await this.records.get<Subject>(shown.key)) ?? (await this.records.get<Subject>(sent.key));
    return known ?? (kind === 'job' ? this.mentionJob(sent, at, cause) : this.mentionDataset(sent, at, cause));
  }

  /** The parameters of `store/documents/save`. */
  takeUnsaved(): Unsaved {
    const contents = this.contents.rows.filter(([digest]) => !this.cache.stored.get(digest));
    for (const [digest] of contents) this.cache.stored.set(digest, true);
    const [records, runs] = [this.records.takeUnsaved(), this.runs.takeUnsaved()];
    return { contents, records, runs, findings: this.findings.takeUnsaved() };
  }

  private edgeNewsOf(key: string): EdgeNews {
    return getOrAdd(this.edgeNews, key, (): EdgeNews => ({ claims: new Map() }));
  }

  private backdate<K extends string>(
    subject: Subject & Record<K, Micros>,
    property: K,
    at: Micros,
    cause: Cause,
  ): void {
    if (at >= subject[property]) return;
    Object.assign(subject, { [property]: at });
    this.changed(subject, 'mention', cause);
  }
}
