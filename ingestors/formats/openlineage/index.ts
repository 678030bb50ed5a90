import { isDefined } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { checkDepth, isObject, type JsonObject } from '../../../src/base/json.js';
import { type Stamp, stampOf } from '../../../src/base/stamp.js';
import { payloadOf } from '../../../src/model/facts/content.js';
import {
  abridge,
  describe,
  optionalText,
  readFilledText,
  readList,
  readName,
  readObject,
  readTime,
  unlessMalformed,
} from '../../../src/model/facts/input.js';
import { cleanMember } from '../../../src/model/facts/redaction/rules.js';
import {
  type DatasetEvent,
  type DatasetReport,
  EVENT_TYPES,
  type EventType,
  type JobEvent,
  type JobReport,
  type Observation,
  type RunReport,
} from '../../../src/model/facts/reports.js';
import { mapObject, scrubText } from '../../../src/model/facts/secrets.js';
import { withLocalLinks, withOwnNames } from '../../../src/model/identity/local-names.js';
import { DATASET, JOB, QUALITY, RUN, USAGE } from './facet-meanings.js';
import { type Reading, type ReadOptions, readFacets } from './facets.js';
import { lineageOfJob } from './lineage-facets.js';

const FORMER = { rules: 'former' } as const;

/** A part of an event, both as the journal stores it and as a report for the graph. */
interface Read<R> {
  journalled: JsonObject;
  report: R;
}

/** A copy of the object without its secrets, with some members already cleaned. */
function cleaned(object: JsonObject, reading: Reading, ready: JsonObject): JsonObject {
  return mapObject(object, (value, key) =>
    value !== null && Object.hasOwn(ready, key) ? ready[key] : cleanMember(value, key, reading),
  );
}

/** Reads everything about a dataset except its name. */
function readDatasetFacets(
  dataset: JsonObject,
  path: string,
  usageKey: string,
  reading: Reading,
): Read<Omit<DatasetReport, 'name'>> {
  const own = readFacets(DATASET, dataset.facets, `${path}.facets`, reading);
  const usage = readFacets(USAGE, dataset[usageKey], `${path}.${usageKey}`, reading);
  const journalled = cleaned(dataset, reading, { facets: own.journalled, [usageKey]: usage.journalled });
  const report = { facets: own.facets, usage: usage.facets };
  return { journalled, report: Object.assign(own.meaning, usage.meaning, report) };
}

/** An input or output. One that has no proper name is journalled, and has no report. */
function readInputOrOutput(
  value: unknown,
  path: string,
  usageKey: string,
  reading: Reading,
): { journalled: unknown; report?: DatasetReport } {
  const { journalled, report } = isObject(value)
    ? readDatasetFacets(value, path, usageKey, reading)
    : { journalled: cleanMember(value, '', reading) };
  const name = unlessMalformed(path, reading.warnings, () => readName(journalled, path));
  return { journalled, report: name && report && Object.assign(report, { name }) };
}

/** A job that only reads a dataset in another's namespace may not label, describe or link that dataset. */
function withoutForbiddenFacets(value: unknown, path: string, { mayWrite, warnings }: Reading): unknown {
  if (!mayWrite || !isObject(value) || !isObject(value.facets) || mayWrite(scrubText(String(value.namespace)))) {
    return value;
  }
  const entries = Object.entries(value.facets);
  const isDeclaring = (key: string): boolean => key !== 'schema' && !QUALITY.has(key) && DATASET.readers.has(key);
  for (const [key] of entries.filter(([name]) => isDeclaring(name))) {
    warnings.push(`Skipped ${path}.facets.${key}: the sender may not write in that namespace.`);
  }
  return { ...value, facets: Object.fromEntries(entries.filter(([key]) => !isDeclaring(key))) };
}

function readJob(value: unknown, reading: Reading): Read<JobReport> {
  const job = readObject(value, 'job');
  const { journalled: facetsSent, facets, meaning } = readFacets(JOB, job.facets, 'job.facets', reading);
  const journalled = cleaned(job, reading, { facets: facetsSent });
  const name = readName(journalled, 'job');
  const explicitLineage = meaning.explicitLineage && lineageOfJob(meaning.explicitLineage, name);
  return { journalled, report: { ...meaning, name, facets, explicitLineage } };
}

function readRun(value: unknown, reading: Reading): Read<RunReport> {
  const run = readObject(value, 'run');
  const { journalled: facetsSent, facets, meaning } = readFacets(RUN, run.facets, 'run.facets', reading);
  const journalled = cleaned(run, reading, { facets: facetsSent });
  const runId = typeof run.runId === 'number' ? String(run.runId) : readFilledText(journalled.runId, 'run.runId');
  return { journalled, report: { ...meaning, runId, facets } };
}

function readEventType(value: unknown, warnings: string[]): EventType {
  if (value === undefined || value === null) return 'OTHER';
  const known = EVENT_TYPES.find((type) => type === optionalText(value)?.trim().toUpperCase());
  if (!known) warnings.push(`Read eventType ${describe(value)} as OTHER: it is none of ${EVENT_TYPES.join(', ')}.`);
  return known ?? 'OTHER';
}

function readJobEvent(event: JsonObject, reading: Reading): Read<Omit<JobEvent, 'stamp'>> {
  const { warnings } = reading;
  const run = event.run === undefined || event.run === null ? undefined : readRun(event.run, reading);
  const job = readJob(event.job, reading);
  const inputs = readList(event.inputs, 'inputs', (item, path) =>
    readInputOrOutput(withoutForbiddenFacets(item, path, reading), path, 'inputFacets', reading),
  );
  const outputs = readList(event.outputs, 'outputs', (item, path) =>
    readInputOrOutput(item, path, 'outputFacets', reading),
  );
  // Tests that name no dataset can only be about a run's one input.
  if (run?.report.tests && inputs[0]?.report && inputs.length === 1) inputs[0].report.tests ??= run.report.tests;
  if (event.dataset) warnings.push('Skipped dataset: an event with a job lists its datasets in inputs and outputs.');
  const journalled = cleaned(event, reading, {
    run: run?.journalled,
    job: job.journalled,
    inputs: inputs.map((input) => input.journalled),
    outputs: outputs.map((output) => output.journalled),
  });
  const partial =
    job.report.partial || inputs.some(({ report }) => !report) || outputs.some(({ report }) => report?.partial);
  return {
    journalled,
    report: withOwnNames({
      type: 'job',
      eventType: run ? readEventType(event.eventType, warnings) : 'COMPLETE',
      producer: optionalText(journalled.producer),
      run: run?.report,
      partial: partial || undefined,
      job: job.report,
      inputs: inputs.map((input) => input.report).filter(isDefined),
      outputs: outputs.map((output) => output.report).filter(isDefined),
    }),
  };
}

function readDatasetEvent(event: JsonObject, reading: Reading): Read<Omit<DatasetEvent, 'stamp'>> {
  const { journalled, report } = readDatasetFacets(
    readObject(event.dataset, 'dataset'),
    'dataset',
    'outputFacets',
    reading,
  );
  const dataset = Object.assign(report, { name: readName(journalled, 'dataset') });
  return {
    journalled: cleaned(event, reading, { dataset: journalled }),
    report: { type: 'dataset', dataset: withLocalLinks(dataset) },
  };
}

/** Reads a run, job or dataset event. Its shape says which, since `schemaURL` is often missing or wrong. */
export function readEvent(sent: unknown, options: ReadOptions = {}): Observation {
  const event = readObject(sent, 'An event');
  checkDepth(event);
  const time = readTime(event.eventTime, 'eventTime');
  if (!event.job && !event.run && !event.dataset) throw new InvalidInput('An event needs a job or a dataset.');
  const reading: Reading = { ...options, warnings: [], differs: false };
  const { journalled, report } =
    event.job || event.run ? readJobEvent(event, reading) : readDatasetEvent(event, reading);
  const payload = payloadOf(journalled);
  const rank = EVENT_TYPES.indexOf(report.type === 'job' ? report.eventType : 'COMPLETE');
  const stamp: Stamp = stampOf(time, rank, payload.digest);
  const former = reading.differs && options.rules !== 'former' ? readEvent(sent, { ...options, ...FORMER }) : undefined;
  return {
    kind: 'EVENT',
    payload,
    report: Object.assign(report, { stamp }),
    warnings: abridge(reading.warnings),
    former,
  };
}
