// Turns the parts of a report into entries on timelines.
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Content } from '../../model/facts/content.js';
import type { DatasetReport, SubjectReport } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { isLocal } from '../../model/identity/local-names.js';
import type { KeyedLifecycle } from '../../model/runs/run.js';
import { markFailed } from '../../store/documents/failed-subjects.js';
import { ASPECT, type DatasetSubject, datedValue } from '../../store/documents/subjects.js';
import type { Aspects } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import { link } from '../identity/links.js';
import { checkLocal } from '../identity/related-names.js';
import type { WriteMode } from './write-mode.js';

export function storeAspects(step: Step, values: Record<string, Content | undefined>): Aspects {
  const aspects: Aspects = {};
  for (const [aspect, content] of Object.entries(values)) if (content) aspects[aspect] = step.contents.add(content);
  return aspects;
}

/** The aspects for a subject's facets, and for the tags, owners, texts and tests that those declare. */
export function describedAspects(
  step: Step,
  report: SubjectReport & Pick<DatasetReport, 'kind' | 'tests' | 'testRoster'>,
  isInput: boolean = false,
): Aspects {
  const { tags, owners, description, environment, kind, tests, testRoster, facets } = report;
  const aspects = storeAspects(step, {
    [ASPECT.tags]: tags,
    [ASPECT.owners]: owners,
    [ASPECT.description]: isInput ? undefined : description,
    [ASPECT.readersDescription]: isInput ? description : undefined,
    [ASPECT.environment]: environment,
    [ASPECT.kind]: kind,
    [ASPECT.testRoster]: testRoster,
  });
  if (tests) aspects[ASPECT.tests + tests.selection] = step.contents.add(tests.results);
  for (const [key, content] of facets) aspects[ASPECT.facet + key] = content?.digest ?? '';
  return aspects;
}

function reportsFailure({ tests, facets }: DatasetReport): boolean {
  const build = facets.get(ASPECT.build.slice(ASPECT.facet.length));
  return Boolean(tests?.results.value.some(({ passed }) => !passed) || build?.text.includes('"failedAt"'));
}

/** Makes a reported dataset and its other names exist, and stores the contents that runs refer to by digest. */
export async function mentionReported(
  step: Step,
  report: DatasetReport,
  stamp: Stamp,
  cause: Cause,
): Promise<DatasetSubject> {
  const at = timeOf(stamp);
  const subject = await step.mentionDataset(step.naming.resolve('dataset', report.name), at, cause);
  if (report.tests || report.testRoster) step.touched.tested.add(subject.key);
  if (reportsFailure(report)) markFailed(step.records, subject.key);
  for (const { type, ...name } of report.symlinks ?? []) {
    const other = await step.mentionDataset(step.naming.resolve('dataset', name), at, cause, false);
    link(step, subject, other, type, stamp, cause);
    if (isLocal(other)) await checkLocal(step, other, cause);
  }
  if (report.lifecycle?.change === 'RENAME') {
    await step.mentionDataset(step.naming.resolve('dataset', report.lifecycle.previous), at, cause);
  }
  for (const content of [report.schema, report.columnLineage, report.explicitLineage]) {
    if (content) step.contents.add(content);
  }
  return subject;
}

export interface Write {
  stamp: Stamp;
  schema: string | undefined;
  lifecycle: KeyedLifecycle | undefined;
  /** When a DROP takes effect. Undefined while the run's parent has not ended. */
  dropsAt: Stamp | undefined;
  mode: WriteMode | undefined;
}

export function writtenAspects({ stamp, schema, lifecycle, dropsAt, mode }: Write): Aspects {
  if (lifecycle?.change === 'DROP') {
    return dropsAt ? { [ASPECT.dropped]: datedValue(stamp, dropsAt), [ASPECT.overwritten]: '' } : {};
  }
  return {
    [ASPECT.alive]: '',
    ...(schema && { [ASPECT.schema]: schema }),
    ...(mode && { [mode === 'REPLACES' ? ASPECT.overwritten : ASPECT.appended]: '' }),
    ...(lifecycle?.change === 'RENAME' && { [ASPECT.renamedFrom]: datedValue(stamp, lifecycle.previous) }),
  };
}
