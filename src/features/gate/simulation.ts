// Applies a proposed change in a commit that will be rolled back, and then simulates the next runs: tables get the
// columns that their new SQL makes, and their readers' SQL is parsed against those.

import { applyReports } from '../../apply/fact-kinds/index.js';
import { Touched } from '../../apply/graph/touched.js';
import { runKeysOf } from '../../apply/intake/job-events.js';
import { answerUrgent } from '../../apply/parsing/answers.js';
import { Routines } from '../../apply/parsing/routines.js';
import { flatMapAll, groupBy, isDefined, mapAll, unique } from '../../base/collections.js';
import { stampOf } from '../../base/stamp.js';
import { type Micros, PRESENT } from '../../base/time.js';
import { applyCommand, type Command } from '../../commands/index.js';
import { fingerprintOf } from '../../model/checks/fingerprint.js';
import { Content } from '../../model/facts/content.js';
import { redactText } from '../../model/facts/redaction/index.js';
import type { Field, JobEvent, Name, Report, Snapshot } from '../../model/facts/reports.js';
import type { SqlAnswer, SqlParser } from '../../model/facts/sql.js';
import type { Bundle } from '../../model/feed/entries.js';
import type { JobState } from '../../model/graph/state.js';
import type { Run } from '../../model/runs/run.js';
import type { Location } from '../../query/checks/checks.js';
import { jobsOf } from '../../query/lineage/neighbours.js';
import { policyAt } from '../../query/policy/versions.js';
import { findAsset, isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import { sqlAt } from '../../query/runs/record.js';
import { SERVER } from '../../store/journal/facts.js';
import type { Commit } from '../../writer/commit.js';
import { definitionsAmong } from './definitions.js';
import { isInUse } from './in-use.js';
import { type Proposal, type Proposed, redated, sqlIn } from './proposal.js';
import { type AffectedRun, lastRunWithDatasets, lastRunWithSql, rerunOf, type SimulatedRun } from './runs.js';
import { isSameSchema, SchemaPlanner, schemaOf, snapshotOf } from './schemas.js';
import { type ComingColumns, TypedParser } from './types.js';
import { type Weakening, weakeningsIn } from './weakened.js';

/** Snapshots are dated from the commit's time, and events this much later, so that all SQL sees the last schemas. */
const EVENTS_AFTER: Micros = 60_000_000;
/** Each round of a cascade goes one table further. Rounds of applying it are needed only where a parse finds more tables. */
const [MOST_ROUNDS, MOST_APPLIED] = [200, 10];

export class Simulation {
  readonly touched = new Touched();
  readonly entries: Bundle[] = [];
  readonly runs: SimulatedRun[] = [];
  /** The keys of the jobs that the change has events of. */
  readonly jobs = new Set<string>();
  /** The file and line at which the change mentions a dataset, by the key of the dataset's name. */
  readonly locations = new Map<string, Location>();
  /** The keys of the tables that their SQL defines anew. A type that becomes known is no drift, yet readers may mind. */
  readonly redefined = new Set<string>();
  isSettled = false;
  private readonly typedAnswers = new Map<string, Promise<SqlAnswer>>();
  private readonly planner: SchemaPlanner;
  /** The keys of the jobs whose SQL takes part already. */
  private readonly followed = new Set<string>();
  /** The keys of the jobs that the sender has too, and has not changed. */
  private readonly unchanged = new Set<string>();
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
    const known = await this.planner.background(this.reader(), snapshots(true));
    await this.apply(
      known,
      records.filter(({ observation }) => observation.kind !== 'EVENT'),
      new Touched(),
    );
    const before = this.reader();
    const proposedEvents = records.filter(({ observation, background }) => observation.kind === 'EVENT' && !background);
    const events = await mapAll(proposedEvents, (record) => this.prepareEvent(before, record));
    for (const { observation, location, background } of records) {
      const { report } = observation;
      if (report.type === 'job' && background) {
        this.unchanged.add(this.commit.naming.resolve('job', report.job.name).key);
        for (const { name } of report.outputs) this.locate(name, location);
      }
      if (report.type !== 'snapshot' || background) continue;
      for (const { name } of report.datasets) this.locate({ namespace: report.namespace, name }, location);
    }
    const step = this.commit.newStep();
    this.callers = await flatMapAll(snapshots(false), ({ namespace, routines }) =>
      new Routines(step, step.naming.namespace(namespace)).callersOfChanged(routines?.listed ?? []),
    );
    await this.applySchemas(snapshots(false));
    await this.apply(events, proposedEvents);
    for (let round = 0; round < MOST_APPLIED && !this.isSettled; round += 1) {
      await this.parse();
      const { snapshots: definitions, followers } = await this.cascade();
      await this.applySchemas(definitions);
      await this.apply(followers);
      this.isSettled = definitions.length + followers.length === 0;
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

  /** A follower that has not been applied yet is parsed as its last run was. */
  affected(
    reader: Reader = this.reader(),
    parser: TypedParser = this.typedParser(),
    coming?: ComingColumns,
  ): Promise<AffectedRun[]> {
    const altered = new Set(this.altered());
    return flatMapAll(this.runs, async (simulated) => {
      const old = simulated.previous === undefined ? undefined : await reader.runs.get(simulated.previous);
      const run = ((await reader.runs.get(simulated.run)) ?? old) as Run;
      const inputs = await parser.inputsOf(run);
      if (simulated.role === 'unchanged' && !inputs.some((key) => altered.has(key))) return [];
      const previous = old && (await parser.parse(old, this.planner.before));
      return [{ simulated, run, inputs, answer: await parser.parse(run, PRESENT, coming), previous }];
    });
  }

  private typedParser(): TypedParser {
    return new TypedParser(this.commit.newStep(), this.parser, this.typedAnswers);
  }

  private altered(): string[] {
    return unique([...this.touched.drift.map(({ dataset }) => dataset), ...this.redefined]);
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
    const earlier = await mapAll([sameSql ?? job, ...writers], (writer) => lastRunWithSql(before, writer));
    const previous = earlier.find(isDefined)?.key;
    this.followed.add(job.key);
    if (this.runs.every((simulated) => simulated.run !== run)) {
      this.runs.push({ run, location, role: sameSql ? 'unchanged' : 'changed', previous });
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

  /** Follows new columns and types from table to table. It writes nothing, since a step for each table would be slow. */
  private async cascade(): Promise<{ snapshots: Snapshot[]; followers: JobEvent[] }> {
    const [reader, parser] = [this.reader(), this.typedParser()];
    const [coming, snapshots] = [new Map<string, Field[]>(), new Map<string, Snapshot>()];
    let followers: JobEvent[] = [];
    for (let [round, goesOn] = [0, true]; goesOn && round < MOST_ROUNDS; round += 1) {
      followers = followers.concat(await this.followers(reader));
      const definitions = definitionsAmong(await this.affected(reader, parser, coming));
      const changes = await mapAll(definitions, async (definition) => {
        const { namespace, name } = definition.output;
        const dataset = await findAsset(reader, { dataset: { namespace, name } }, NOW);
        const fields = await this.planner.definedBy(reader, definition);
        if (!dataset || fields.length === 0) return false;
        if (isSameSchema(fields, coming.get(dataset.key) ?? (await schemaOf(reader, { namespace, name })))) {
          return false;
        }
        coming.set(dataset.key, fields);
        snapshots.set(dataset.key, snapshotOf(namespace, [{ name, schema: new Content(fields) }]));
        this.redefined.add(dataset.key);
        return true;
      });
      goesOn = changes.includes(true);
    }
    return { snapshots: [...snapshots.values()], followers };
  }

  /** Events that rerun the readers of altered tables. A reader with no SQL is checked by its edges instead. */
  private async followers(reader: Reader): Promise<JobEvent[]> {
    const altered = await reader.all(this.altered(), NOW);
    const readers = await flatMapAll(altered as Dataset[], (dataset) => jobsOf(reader, dataset, 'DOWNSTREAM'));
    const callers = (await reader.all<JobState>(this.callers, NOW)).filter(isLiveThen);
    const fresh = [...readers, ...callers].filter(({ key }) => !this.followed.has(key) && this.followed.add(key));
    return flatMapAll(fresh, async (job) => {
      const last = await lastRunWithSql(reader, job);
      if (!last || job.state.environment !== undefined || (await this.isSuperseded(reader, job, last))) return [];
      const isUsed = await mapAll(await datasetsUsed(reader, last.outputs, NOW), (output) => isInUse(reader, output));
      const event = isUsed.includes(true) && (await rerunOf(reader, job.state, last, stampOf(this.eventTime++, 0, '')));
      if (!event) return [];
      this.runs.push({ run: runKeysOf(this.commit.naming, event)[0] as string, role: 'follows', previous: last.key });
      return [event];
    });
  }

  /** Whether the change has another job for all that this job writes, and so replaces it under another name. */
  async isSuperseded(reader: Reader, job: Pick<Job, 'key'>, run?: Run): Promise<boolean> {
    if (this.jobs.size === 0 || this.jobs.has(job.key) || this.unchanged.has(job.key)) return false;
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
