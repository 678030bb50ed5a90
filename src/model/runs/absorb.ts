import { by, getOrAdd, indexBy } from '../../base/collections.js';
import type { Stamp } from '../../base/stamp.js';
import type { Content } from '../facts/content.js';
import type { DatasetReport, EventType, Facets, JobEvent, Name } from '../facts/reports.js';
import type { Naming } from '../identity/naming.js';
import { isSeries } from '../identity/parts.js';
import { isDefaultName } from './programs.js';
import {
  type KeyedLifecycle,
  type NewestFacets,
  newer,
  type Run,
  type RunDataset,
  type RunOutput,
  type RunState,
  runKey,
} from './run.js';

const ENDINGS: Partial<Record<EventType, RunState>> = { COMPLETE: 'COMPLETED', FAIL: 'FAILED', ABORT: 'ABORTED' };

function absorbFacets(kept: NewestFacets, stamp: Stamp, facets: Facets): void {
  for (const [key, content] of facets) {
    const index = kept.findIndex(([other]) => other === key);
    if (index < 0) kept.push([key, stamp, content?.digest ?? '']);
    else if ((kept[index]?.[1] ?? '') <= stamp) kept[index] = [key, stamp, content?.digest ?? ''];
  }
  kept.sort(by(([key]) => key));
}

function addDigest(digests: string[], content: Content | undefined): void {
  if (!content || digests.includes(content.digest)) return;
  digests.push(content.digest);
  digests.sort();
}

/** Finds a dataset in one of a run's lists, adding it if it is new. */
function finder<D extends RunDataset>(list: D[], naming: Naming, blank: (key: string) => D): (name: Name) => D {
  const index = indexBy(list, ({ key }) => key);
  return (name) => {
    const { key } = naming.resolve('dataset', name);
    return getOrAdd(index, key, () => list[list.push(blank(key)) - 1] as D);
  };
}

export function keyedLifecycle({ name, lifecycle }: DatasetReport, naming: Naming): KeyedLifecycle | undefined {
  // The rows of the other partitions or shards stay.
  if (lifecycle?.change === 'OVERWRITE' && isSeries(naming.resolve('dataset', name))) return { change: 'WRITE' };
  if (lifecycle?.change !== 'RENAME') return lifecycle;
  return { change: 'RENAME', previous: naming.resolve('dataset', lifecycle.previous).key };
}

function noteSql(output: RunOutput, digest: string, hasSql: boolean): void {
  const { withSql = [] } = output;
  if (hasSql && !output.columnLineage.includes(digest)) output.withSql = [...withSql, digest].sort();
  else if (!hasSql && withSql.includes(digest)) output.withSql = withSql.filter((other) => other !== digest);
}

function absorbUse(use: RunDataset, stamp: Stamp, { usage, rowCount, tests }: DatasetReport): void {
  absorbFacets(use.usage, stamp, usage);
  use.rowCount = newer(use.rowCount, stamp, rowCount);
  if (!tests) return;
  const results = tests.results.value;
  const failed = results.filter(({ passed, warnsOnly }) => !passed && !warnsOnly).length;
  const counted = use.tests?.find(([selection]) => selection === tests.selection);
  if (counted && counted[1] > stamp) return;
  const others = use.tests?.filter((other) => other !== counted) ?? [];
  others.push([tests.selection, stamp, [results.filter(({ passed }) => passed).length, failed]]);
  use.tests = others.sort(by(([selection]) => selection));
}

function absorbOutput(output: RunOutput, { stamp, job }: JobEvent, report: DatasetReport, naming: Naming): void {
  if (report.columnLineage) noteSql(output, report.columnLineage.digest, Boolean(job.facets.get('sql')));
  output.lifecycle = newer(output.lifecycle, stamp, keyedLifecycle(report, naming));
  output.materialization = newer(output.materialization, stamp, report.materialization);
  if (report.subset) output.subset = true;
  output.schema = newer(output.schema, stamp, report.schema?.digest);
  absorbUse(output, stamp, report);
  addDigest(output.columnLineage, report.columnLineage);
  addDigest(output.explicitLineage, report.explicitLineage);
}

function absorbDatasets(run: Run, event: JobEvent, naming: Naming): void {
  const { stamp, job, inputs, outputs } = event;
  const input = finder(run.inputs, naming, (key) => ({ key, usage: [] }));
  const output = finder(run.outputs, naming, (key) => ({ key, usage: [], columnLineage: [], explicitLineage: [] }));
  for (const report of inputs) absorbUse(input(report.name), stamp, report);
  for (const report of outputs) absorbOutput(output(report.name), event, report, naming);
  for (const name of job.explicitLineage?.reads ?? []) input(name);
  for (const { name, statement } of job.explicitLineage?.targets ?? []) {
    addDigest(output(name).explicitLineage, statement);
  }
  if (job.explicitLineage) run.explicit = true;
  run.inputs.sort(by(({ key }) => key));
  run.outputs.sort(by(({ key }) => key));
}

export function widen(span: [Stamp, Stamp] | undefined, stamp: Stamp): [Stamp, Stamp] {
  const [first = stamp, last = stamp] = span ?? [];
  return [stamp < first ? stamp : first, stamp > last ? stamp : last];
}

export function absorb(run: Run, event: JobEvent, naming: Naming): void {
  const { stamp, eventType, job } = event;
  run.span = widen(run.span, stamp);
  if (eventType === 'RUNNING' && (!run.firstRunning || stamp < run.firstRunning)) run.firstRunning = stamp;
  const ending = ENDINGS[eventType];
  if (ending) run.endings = [...run.endings, [stamp, ending] as [Stamp, RunState]].sort(by(([at]) => at));

  run.streaming = newer(run.streaming, stamp, job.streaming);
  if (job.definition && !event.run) run.definition = job.definition;
  run.namedByPlan = newer(run.namedByPlan, stamp, job.namedByPlan);
  run.sql = newer(run.sql, stamp, job.facets.get('sql')?.digest);
  absorbDatasets(run, event, naming);
  if (event.partial) run.partial = true;

  if (!event.run) {
    run.static = true;
    return;
  }
  const { facets, parent, partial, notebook, fullRefresh, dynamicOverwrite } = event.run;
  run.notebook = newer(run.notebook, stamp, notebook);
  absorbFacets(run.facets, stamp, facets);
  if (partial) run.partial = true;
  if (fullRefresh) run.fullRefresh = true;
  if (dynamicOverwrite) run.dynamicOverwrite = true;
  if (parent) {
    const parentJob = naming.resolve('job', parent.job).key;
    const parentRun = runKey(parentJob, parent.runId);
    const hasDefaultName = isDefaultName(parent.job.name) || undefined;
    if (parentRun !== run.key) {
      run.parent = newer(run.parent, stamp, { run: parentRun, job: parentJob, hasDefaultName });
    }
  }
}
