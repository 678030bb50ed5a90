import type { JobEvent, ParseReport, Report } from '../../model/facts/reports.js';
import type { Step } from '../graph/step.js';
import { takeParses } from '../parsing/parses.js';
import { takeDatasetEvent } from './dataset-events.js';
import { type Caused, takeJobEvents } from './job-events.js';
import { takeSnapshot } from './snapshots.js';

/** Files what the reports say under the names they say it of, and marks what must be derived again. */
export async function takeReports(step: Step, reports: readonly Caused<Report>[]): Promise<void> {
  await takeJobEvents(
    step,
    reports.filter((caused): caused is Caused<JobEvent> => caused.report.type === 'job'),
  );
  await step.records.preload(
    reports.flatMap(({ report }) =>
      report.type === 'dataset' ? [step.naming.resolve('dataset', report.dataset.name).key] : [],
    ),
  );
  for (const { report, cause } of reports) {
    if (report.type === 'dataset') await takeDatasetEvent(step, report, cause);
    else if (report.type === 'snapshot') await takeSnapshot(step, report, cause);
  }
  await takeParses(
    step,
    reports.filter((caused): caused is Caused<ParseReport> => caused.report.type === 'parse'),
  );
}
