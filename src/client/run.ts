import { randomUUID } from 'node:crypto';
import { messageOf } from '../base/errors.js';
import type { InputDataset, Job, OutputDataset, RunEvent } from '../model/openlineage/events.js';
import type { RunFacets, RunOfJob } from '../model/openlineage/facets.js';

/** What one event adds to its run. Datasets add up, so none need be named twice. */
export interface RunDetails {
  inputs?: InputDataset[] | undefined;
  outputs?: OutputDataset[] | undefined;
  facets?: RunFacets | undefined;
  eventTime?: Date | string | undefined;
}

export interface RunStart extends RunDetails {
  job: Job;
  /** A UUID. By default, a new one. */
  runId?: string | undefined;
  parent?: Run | undefined;
}

function parentFacet({ runId, job: { namespace, name } }: Run, itsParent: RunFacets['parent']): RunFacets['parent'] {
  const parent: RunOfJob = { run: { runId }, job: { namespace, name } };
  const { run, job } = itsParent?.root ?? itsParent ?? parent;
  return { ...parent, root: { run, job } };
}

/** One execution of a job. Each method emits one event, and returns what `Emitter.emit` does. */
export class Run {
  readonly runId: string;
  readonly job: Job;
  private readonly parent: RunFacets['parent'];

  constructor(
    private readonly emit: (event: RunEvent) => boolean,
    { job, runId = randomUUID(), parent, ...details }: RunStart,
  ) {
    this.runId = runId;
    this.job = job;
    this.parent = parent ? parentFacet(parent, parent.parent) : details.facets?.parent;
    this.report('START', details);
  }

  running(details: RunDetails = {}): boolean {
    return this.report('RUNNING', details);
  }

  complete(details: RunDetails = {}): boolean {
    return this.report('COMPLETE', details);
  }

  abort(details: RunDetails = {}): boolean {
    return this.report('ABORT', details);
  }

  /** The error becomes the run's `errorMessage` facet. */
  fail(error: unknown, details: RunDetails = {}): boolean {
    const stack = error instanceof Error && error.stack ? { stackTrace: error.stack } : {};
    const errorMessage = { message: messageOf(error), programmingLanguage: 'JavaScript', ...stack };
    return this.report('FAIL', { ...details, facets: { errorMessage, ...details.facets } });
  }

  private report(eventType: RunEvent['eventType'], { inputs, outputs, facets, eventTime }: RunDetails): boolean {
    const { runId, job, parent } = this;
    const run = { runId, facets: parent ? { ...facets, parent } : facets };
    return this.emit({ eventType, eventTime, run, job, inputs, outputs });
  }
}
