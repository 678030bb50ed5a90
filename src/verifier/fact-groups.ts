// Groups the enclosed facts by run, event or command, and works out when one group ends what another stated.
import type { DatedFact, EnclosedFacts } from './enclosed.js';
import type { Witness } from './format.js';
import { addTo, earliest, facet, grouped, type Json, object, objects } from './json.js';
import { type Names, type Place, placeId } from './names.js';
import { ReportedLineage } from './reported-lineage.js';

const NEVER = Number.POSITIVE_INFINITY;

function jobIn(names: Names, job: unknown): string | undefined {
  return names.idsOf('job', job)[0];
}

/** A run with all of its enclosed events, or one job event, dataset event or command. */
export class FactGroup {
  readonly lineage: ReportedLineage;
  readonly start: number;
  /** The time at which this group replaces the lineage of earlier runs. */
  readonly completion: number;
  /** The group's job and, for Spark, whose jobs are named after query plans, its parent's job too. */
  readonly jobs: string[];
  readonly parentRun: string | undefined;
  readonly isCommand: boolean;

  constructor(
    readonly facts: readonly DatedFact[],
    names: Names,
    parse?: Json,
  ) {
    const events = facts.toSorted((a, b) => a.at - b.at).map(({ payload }) => payload);
    const typed = (key: string, value: string): boolean =>
      events.some(({ job }) => String(facet(job, 'jobType')[key]).toUpperCase() === value);
    const parent = events
      .flatMap(({ run }) => [facet(run, 'parentRun'), facet(run, 'parent')])
      .findLast(({ job }) => job);
    const completing = typed('processingType', 'STREAMING') ? ['COMPLETE', 'RUNNING'] : ['COMPLETE'];
    const completions = facts.filter(
      ({ payload }) => !payload.run || completing.includes(String(payload.eventType).toUpperCase()),
    );
    const isPartial = events.some(({ run }) => Object.keys(facet(run, 'extractionError')).length > 0);

    this.lineage = new ReportedLineage(events, names, parse);
    this.isCommand = facts[0]?.kind === 'COMMAND';
    this.start = earliest(facts.map(({ at }) => at));
    this.completion = isPartial || this.isCommand ? NEVER : earliest(completions.map(({ at }) => at));
    this.jobs = [events[0]?.job, typed('integration', 'SPARK') && parent?.job].flatMap(
      (job) => jobIn(names, job) ?? [],
    );
    this.parentRun = parent && JSON.stringify([jobIn(names, parent.job), object(parent.run).runId]);
  }

  /** All dataset events count as one job, and so do all commands. */
  sharesJobWith({ jobs, isCommand }: FactGroup): boolean {
    if (jobs.length === 0) return this.jobs.length === 0 && this.isCommand === isCommand;
    return jobs.some((job) => this.jobs.includes(job));
  }

  /** Whether this group is a later run of the same job on the same output. */
  follows(earlier: FactGroup, output: number): boolean {
    const isLater = this !== earlier && this.start >= earlier.start;
    return isLater && this.lineage.outputs.has(output) && this.sharesJobWith(earlier);
  }

  reads(source: number, output: number): boolean {
    return Boolean(this.lineage.ofOutput(output)?.sources.has(source));
  }

  /** The time at which this group replaces an earlier run's edge. Runs of one parent never replace each other. */
  replaces(earlier: FactGroup, from: Place, { dataset: output }: Place): number {
    const isSibling = this.parentRun !== undefined && this.parentRun === earlier.parentRun;
    if (isSibling || !this.follows(earlier, output)) return NEVER;
    const isSilent = from.column !== undefined && !this.lineage.ofOutput(output)?.hasColumns;
    return isSilent && this.reads(from.dataset, output) ? NEVER : this.completion;
  }
}

export class FactGroups {
  readonly all: FactGroup[];
  private readonly writers = new Map<number, FactGroup[]>();
  private readonly retirements = new Map<string, number[]>();
  private readonly withdrawals = new Map<string, number[]>();

  constructor(facts: EnclosedFacts, witnesses: readonly Witness[], names: Names) {
    const parses = new Map(
      witnesses.flatMap(({ facts: positions, parse }) =>
        parse === undefined ? [] : positions.map((position) => [position, facts.get(parse, 'PARSE').payload] as const),
      ),
    );
    const runOf = ({ position, payload: { job, run } }: DatedFact): string =>
      JSON.stringify(job && run ? [jobIn(names, job), String(object(run).runId)] : position);
    this.all = [...grouped([...facts.all('EVENT'), ...facts.commands('edgeDeclare')], runOf).values()].map(
      (own) => new FactGroup(own, names, own.map(({ position }) => parses.get(position)).find(Boolean)),
    );
    for (const group of this.all) {
      for (const output of group.lineage.outputs) addTo(this.writers, output, group);
    }
    for (const { payload, at } of facts.commands('jobRetire')) {
      for (const job of names.idsOf('job', objects(payload.assets)[0])) addTo(this.retirements, job, at);
    }
    const placeIn = (end: unknown): string =>
      placeId({ dataset: names.datasetOf(end), column: object(end).column as string | undefined });
    for (const { payload, at } of facts.commands('edgeWithdraw')) {
      for (const { from, to } of objects(payload.edges)) addTo(this.withdrawals, `${placeIn(from)}>${placeIn(to)}`, at);
    }
  }

  writersOf(dataset: number): FactGroup[] {
    return this.writers.get(dataset) ?? [];
  }

  retirementOf({ jobs, start }: FactGroup): number {
    return earliest(jobs.flatMap((job) => this.retirements.get(job) ?? []).filter((at) => at >= start));
  }

  /** The first time at which an enclosed fact can have ended an edge that a group states. */
  endOf(group: FactGroup, from: Place, to: Place): number {
    if (!group.isCommand) {
      const later = this.writersOf(to.dataset).filter((other) => other.follows(group, to.dataset));
      const replaced = (start: Place): number => earliest(later.map((other) => other.replaces(group, start, to)));
      // Column edges outlast runs that send no column lineage, but only while such a run still reads the source.
      const unread = later.map((other) =>
        other.reads(from.dataset, to.dataset) ? this.retirementOf(other) : other.completion,
      );
      const lapse = Math.max(replaced({ dataset: from.dataset }), earliest(unread));
      return earliest([replaced(from), lapse, this.retirementOf(group)]);
    }
    // A steward's edge between columns implies one between their datasets, and both end when it is withdrawn.
    const { from: start, to: end } = objects(group.facts[0]?.payload.edges)[0] ?? {};
    const [source, target] = [object(start).column, object(end).column] as (string | undefined)[];
    const ends = `${placeId({ ...from, column: source })}>${placeId({ ...to, column: target })}`;
    return earliest((this.withdrawals.get(ends) ?? []).filter((at) => at > group.start));
  }
}
