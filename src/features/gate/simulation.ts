// Applies a proposed change in a commit that will be rolled back, and then simulates the next runs: tables get the
// columns that their new SQL makes, and their readers' SQL is parsed against those.

import { applyReports } from '../../apply/fact-kinds/index.js';
import { Touched } from '../../apply/graph/touched.js';
import { runKeysOf } from '../../apply/intake/job-events.js';
import { answerUrgent } from '../../apply/parsing/answers.js';
import { Routines } from '../../apply/parsing/routines.js';
import { flatMapAll, groupBy, isDefined, mapAll, unique } from '../../base/collections.js';
import { LAST_STAMP, stampOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { applyCommand, type Command } from '../../commands/index.js';
import { fingerprintOf } from '../../model/checks/fingerprint.js';
import { Content } from '../../model/facts/content.js';
import { redactText } from '../../model/facts/redaction/index.js';
import type { DatasetReport, JobEvent, Name, Report, Snapshot } from '../../model/facts/reports.js';
import type { Gap, SqlAnswer, SqlParser } from '../../model/facts/sql.js';
import type { Bundle } from '../../model/feed/entries.js';
import type { JobState } from '../../model/graph/state.js';
import type { Run } from '../../model/runs/run.js';
import type { Location } from '../../query/checks/checks.js';
import { jobsOf } from '../../query/lineage/neighbours.js';
import { remarksOn } from '../../query/parsing/read.js';
import { policyAt } from '../../query/policy/versions.js';
import { findAsset, isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import { SQL_ASPECT, sqlAt } from '../../query/runs/record.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { SERVER } from '../../store/journal/facts.js';
import type { Commit } from '../../writer/commit.js';
import { type Proposal, type Proposed, redated, sqlIn } from './proposal.js';
import { SchemaPlanner } from './schemas.js';
import { type Weakening, weakeningsIn } from './weakened.js';

/** Snapshots are dated from the commit's time, and events this much later, so that all SQL sees the last schemas. */
const EVENTS_AFTER: Micros = 60_000_000;
const MOST_ROUNDS = 200;

/** A run with SQL that takes part in the simulation. */
export interface SimulatedRun {
  /** The key of the run. */
  run: string;
  location?: Location;
  /** A run that `follows` is not in the change, but reads a table or calls a routine that the change alters. */
  role: 'changed' | 'unchanged' | 'follows';
  /** The gaps that the same SQL had before the change. */
  oldGaps: Gap[];
}

export class Simulation {
  readonly touched = new Touched();
  readonly entries: Bundle[] = [];
  readonly runs: SimulatedRun[] = [];
  /** The keys of the jobs that the change has events of. */
  readonly jobs = new Set<string>();
  /** The file and line at which the change mentions a dataset, by the key of the dataset's name. */
  readonly locations = new Map<string, Location>();
  isSettled = false;
  private readonly planner: SchemaPlanner;
  private readonly followed = new Set<string>();
  /** The keys of the jobs that call a routine which the change defines anew. */
  private callers: string[] = [];
  private eventTime: Micros;

  constructor(
    private readonly commit: Commit,
    private readonly parser: SqlParser,
  ) {
    this.planner = new SchemaPlanner(commit.head.clock);
    this.eventTime = commit.head.clock + EVENTS_AFTER;
  }

  /** A reader that sees all that has been simulated so far. */
  reader(): Reader {
    return this.commit.reader(this.commit.newStep());
  }

  async run({ records }: Proposal): Promise<void> {
    const snapshots = (background: boolean): Snapshot[] =>
      records.flatMap(({ observation: { report }, ...own }) =>
        report.type === 'snapshot' && own.background === background ? [report] : [],
      );
    await this.apply(await this.planner.background(this.reader(), snapshots(true)), records, new Touched());
    const before = this.reader();
    const proposedEvents = records.filter(({ observation }) => observation.kind === 'EVENT');
    const events = await mapAll(proposedEvents, (record) => this.prepareEvent(before, record));
    for (const { observation, location, background } of records) {
      const { report } = observation;
      if (report.type !== 'snapshot' || background) continue;
      for (const { name } of report.datasets) this.locate({ namespace: report.namespace, name }, location);
    }
    const step = this.commit.newStep();
    this.callers = await flatMapAll(snapshots(false), ({ namespace, routines }) =>
      new Routines(step, step.naming.namespace(namespace)).callersOfChanged(routines?.listed ?? []),
    );
    await this.applySchemas(snapshots(false));
    await this.apply(events, records);
    for (let round = 0; round < MOST_ROUNDS && !this.isSettled; round += 1) {
      await this.parse();
      const reader = this.reader();
      const [definitions, followers] = [await this.definitions(reader), await this.followers(reader)];
      this.isSettled = definitions.length + followers.length === 0;
      await this.applySchemas(definitions);
      await this.apply(followers);
    }
  }

  /** Declares again the protective tags that the change takes away, so that it is judged with them. Returns those. */
  async restoreTags(): Promise<Weakening[]> {
    const [reader, { commit }] = [this.reader(), this];
    const weakenings = await weakeningsIn(reader, await policyAt(reader), this.entries, commit.head.clock);
    for (const [tag, some] of groupBy(weakenings, (weakening) => weakening.tag)) {
      const command: Command = { command: 'tagsAdd', assets: some.map(({ target }) => target), names: [tag] };
      const cause = { fact: commit.nextPosition, actor: SERVER };
      const entries = await commit.inStep(
        (step) => applyCommand(step, command, commit.head.clock, cause),
        this.touched,
      );
      for (const entry of entries) this.entries.push(entry);
    }
    return weakenings;
  }

  /** The runs whose SQL is new, or reads a table whose schema the change alters. */
  async affected(reader: Reader): Promise<{ simulated: SimulatedRun; run: Run; answer?: SqlAnswer }[]> {
    const altered = new Set(this.touched.drift.map(({ dataset }) => dataset));
    return flatMapAll(this.runs, async (simulated) => {
      const run = (await reader.runs.get(simulated.run)) as Run;
      const inputs = await datasetsUsed(reader, run.inputs, NOW);
      if (simulated.role !== 'changed' && !inputs.some(({ key }) => altered.has(key))) return [];
      const digest = run.parse?.applied?.answer;
      return [
        {
          simulated,
          run,
          answer: digest === undefined ? undefined : await reader.contents.get<SqlAnswer>(digest),
        },
      ];
    });
  }

  private locate(name: Name, location: Location): void {
    this.locations.set(this.commit.naming.resolve('dataset', name).key, location);
  }

  private async prepareEvent(before: Reader, { observation, location }: Proposed): Promise<Report> {
    const report = redated(observation.report, this.eventTime++);
    if (report.type === 'dataset') this.locate(report.dataset.name, location);
    if (report.type !== 'job') return report;
    const { naming } = this.commit;
    const job = naming.resolve('job', report.job.name);
    this.jobs.add(job.key);
    for (const { name } of report.outputs) this.locate(name, location);
    const [sql, [run = '']] = [sqlIn(report), runKeysOf(naming, report)];
    if (sql === undefined || report.outputs.length === 0) return report;

    // The same SQL may already run under another job's name, so all jobs that write the outputs are compared.
    const outputs = await mapAll(report.outputs, ({ name }) => findAsset<Dataset>(before, { dataset: name }, NOW));
    const writers = await flatMapAll(outputs.filter(isDefined), (output) => jobsOf(before, output, 'UPSTREAM'));
    const [sameSql] = await flatMapAll([job, ...writers], async (writer) => {
      const ran = await sqlAt(before, writer, NOW.at);
      // A run that format 1 stored may have values that are now redacted.
      const spellings = ran ? [ran.sql, redactText(ran.sql, 'sql')] : [];
      return spellings.map(fingerprintOf).includes(fingerprintOf(sql)) ? [writer] : [];
    });
    const last = sameSql && (await lastRunWithDatasets(before, sameSql));
    const oldGaps = last?.parse ? (await remarksOn(before, last.parse)).gaps : [];
    if (this.runs.every((simulated) => simulated.run !== run)) {
      this.runs.push({ run, location, role: sameSql ? 'unchanged' : 'changed', oldGaps });
    }
    return report;
  }

  private async apply(
    reports: readonly Report[],
    records: readonly Proposed[] = [],
    touched: Touched = this.touched,
  ): Promise<void> {
    if (reports.length === 0) return;
    const cause = { fact: this.commit.nextPosition, actor: SERVER };
    const caused = reports.map((report) => ({ report, cause }));
    const entries = await this.commit.inStep((step) => {
      for (const { observation } of records) for (const part of observation.payload.parts) step.contents.add(part);
      return applyReports(step, caused);
    }, touched);
    if (touched === this.touched) for (const entry of entries) this.entries.push(entry);
  }

  private async applySchemas(snapshots: readonly Snapshot[]): Promise<void> {
    const { baselines, changes } = await this.planner.plan(this.reader(), snapshots);
    await this.apply(baselines, [], new Touched());
    await this.apply(changes);
  }

  private async parse(): Promise<void> {
    for (;;) {
      const runs = this.runs.map(({ run }) => run);
      const parses = await answerUrgent(this.commit.newStep(), this.parser, this.commit.head, runs);
      if (parses.length === 0) return;
      await this.apply(parses.map(({ report }) => report));
    }
  }

  private async definitions(reader: Reader): Promise<Snapshot[]> {
    const outputs = (await this.affected(reader)).flatMap(({ answer }) => answer?.outputs ?? []);
    const defined = outputs.filter(({ defines }) => defines);
    return flatMapAll(defined, (output) => this.planner.definedBy(reader, output));
  }

  /** Events that rerun the readers of altered tables. A reader with doubtful SQL is checked by its edges instead. */
  private async followers(reader: Reader): Promise<JobEvent[]> {
    const altered = await reader.all(unique(this.touched.drift.map(({ dataset }) => dataset)), NOW);
    const readers = await flatMapAll(altered as Dataset[], (dataset) => jobsOf(reader, dataset, 'DOWNSTREAM'));
    const callers = (await reader.all<JobState>(this.callers, NOW)).filter(isLiveThen);
    const fresh = [...readers, ...callers].filter(
      ({ key }) => !this.jobs.has(key) && !this.followed.has(key) && this.followed.add(key),
    );
    return flatMapAll(fresh, async (job) => {
      const last = await lastRunWithDatasets(reader, job);
      const point = await (await Timeline.open(reader, job.key, job.key)).last(SQL_ASPECT, LAST_STAMP);
      const isDoubtful = last?.parse?.doubtful && !this.callers.includes(job.key);
      if (!last?.parse || isDoubtful || !point?.value || (await this.isSuperseded(reader, job, last))) {
        return [];
      }
      const named = async ({ key }: { key: string }): Promise<DatasetReport> => {
        const { namespace, name } = (await reader.records.get<Name>(key)) as Name;
        return { name: { namespace, name }, facets: new Map(), usage: new Map() };
      };
      const { namespace, name } = job.state;
      const sql = new Content(undefined, await reader.contents.text(point.value));
      const event: JobEvent = {
        type: 'job',
        stamp: stampOf(this.eventTime++, 0, ''),
        eventType: 'COMPLETE',
        job: { name: { namespace, name }, facets: new Map([['sql', sql]]) },
        inputs: await mapAll(last.inputs, named),
        outputs: await mapAll(last.outputs, named),
      };
      this.runs.push({ run: runKeysOf(this.commit.naming, event)[0] as string, role: 'follows', oldGaps: [] });
      return [event];
    });
  }

  /** Whether the change has another job for all that this job writes, and so replaces it under another name. */
  async isSuperseded(reader: Reader, job: Pick<Job, 'key'>, run?: Run): Promise<boolean> {
    if (this.jobs.size === 0 || this.jobs.has(job.key)) return false;
    const last = run ?? (await lastRunWithDatasets(reader, job));
    const outputs = await datasetsUsed(reader, last?.outputs ?? [], NOW);
    const replaced = await mapAll(outputs, async (output) => {
      if (!output.state.names.some(({ key }) => this.locations.has(key))) return false;
      const writers = await jobsOf(reader, output, 'UPSTREAM');
      const others = writers.filter(({ key }) => !this.jobs.has(key));
      // If several other jobs write the table, the change cannot be the new version of them all.
      return others.length === 1 && writers.length > 1;
    });
    return replaced.length > 0 && !replaced.includes(false);
  }
}

async function lastRunWithDatasets(reader: Reader, { key }: Pick<JobState, 'key'>): Promise<Run | undefined> {
  const point = await (await Timeline.open(reader, key, key)).last(ASPECT.reads, LAST_STAMP);
  return point?.run === undefined ? undefined : reader.runs.get(point.run);
}
