import { InvalidInput } from '../../base/errors.js';
import { formatTime, parseTime } from '../../base/time.js';
import { coreSchemaUrl, withOrigins } from './facet-schemas.js';
import type { DatasetFacets, InputFacets, JobFacets, Name, OutputFacets, RunFacets } from './facets.js';

export interface Dataset extends Name {
  facets?: DatasetFacets | undefined;
}

export interface InputDataset extends Dataset {
  inputFacets?: InputFacets | undefined;
}

export interface OutputDataset extends Dataset {
  outputFacets?: OutputFacets | undefined;
}

export interface Job extends Name {
  facets?: JobFacets | undefined;
}

interface BaseEvent {
  /** By default, now. Text is ISO 8601, and UTC unless it has a zone. */
  eventTime?: Date | string | undefined;
  /** By default, the producer of the emitter. */
  producer?: string | undefined;
}

interface EventOfJob extends BaseEvent {
  job: Job;
  inputs?: InputDataset[] | undefined;
  outputs?: OutputDataset[] | undefined;
  dataset?: never;
}

/** Something seen during one execution of a job. */
export interface RunEvent extends EventOfJob {
  eventType: 'START' | 'RUNNING' | 'COMPLETE' | 'ABORT' | 'FAIL' | 'OTHER';
  /** `runId` is a UUID. */
  run: { runId: string; facets?: RunFacets | undefined };
}

/** What a job reads and writes, apart from any run. */
export interface JobEvent extends EventOfJob {
  eventType?: never;
  run?: never;
}

/** What a dataset is, apart from any job. */
export interface DatasetEvent extends BaseEvent {
  dataset: Dataset;
  job?: never;
  run?: never;
}

export type LineageEvent = RunEvent | JobEvent | DatasetEvent;

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const URI = /^[a-z][a-z\d+.-]*:(?:[\w.~:/?#[\]@!$&'()*+,;=-]|%[\da-f]{2})+$/i;

let lastTime = 0;

/** Never the same twice, so that events of one millisecond keep their order and none is taken for a repeat. */
function nextTime(): string {
  lastTime = Math.max(lastTime + 1, Date.now() * 1000);
  return formatTime(lastTime);
}

function timeText(time: Date | string): string {
  const micros = typeof time === 'string' ? parseTime(time) : time.getTime() * 1000;
  if (micros !== null && !Number.isNaN(micros)) return formatTime(micros);
  throw new InvalidInput(`eventTime must be a Date or ISO 8601 text, but it is "${String(time)}".`);
}

export function checkProducer(producer: string): void {
  if (URI.test(producer)) return;
  throw new InvalidInput(`producer must be a URI, such as https://example.com/my-loader, but it is "${producer}".`);
}

function checkRunId(runId: string, path: string): void {
  if (!UUID.test(runId)) throw new InvalidInput(`${path} must be a UUID, but it is "${runId}".`);
}

/** The event as OpenLineage specifies it, with all that may be left out filled in. */
export function completed(event: LineageEvent, usualProducer: string): LineageEvent & { schemaURL: string } {
  const { producer = usualProducer } = event;
  checkProducer(producer);
  const base = { producer, eventTime: event.eventTime === undefined ? nextTime() : timeText(event.eventTime) };
  const described = <D extends Dataset>(dataset: D): D => ({
    ...dataset,
    facets: withOrigins(dataset.facets, 'DatasetFacet', producer),
  });
  if (!event.job === !event.dataset) throw new InvalidInput('An event needs either a job or a dataset.');
  if (!event.job) {
    return { ...event, ...base, schemaURL: coreSchemaUrl('DatasetEvent'), dataset: described(event.dataset) };
  }

  const ofJob = {
    ...base,
    job: { ...event.job, facets: withOrigins(event.job.facets, 'JobFacet', producer) },
    inputs: event.inputs?.map((input) => ({
      ...described(input),
      inputFacets: withOrigins(input.inputFacets, 'InputDatasetFacet', producer),
    })),
    outputs: event.outputs?.map((output) => ({
      ...described(output),
      outputFacets: withOrigins(output.outputFacets, 'OutputDatasetFacet', producer),
    })),
  };
  if (!event.run) return { ...event, ...ofJob, schemaURL: coreSchemaUrl('JobEvent') };

  const { runId, facets } = event.run;
  checkRunId(runId, 'run.runId');
  if (facets?.parent) checkRunId(facets.parent.run.runId, "The parent's runId");
  const run = { ...event.run, facets: withOrigins(facets, 'RunFacet', producer) };
  return { ...event, ...ofJob, schemaURL: coreSchemaUrl('RunEvent'), run };
}
