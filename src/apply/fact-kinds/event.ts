import { readEvent } from '../../../ingestors/formats/openlineage/index.js';
import { redact } from '../../model/facts/redaction/index.js';
import type { DatasetEvent, DatasetReport, JobEvent, Name } from '../../model/facts/reports.js';
import { isLocal } from '../../model/identity/local-names.js';
import { applyDatasetEvent } from '../intake/dataset-events.js';
import { applyJobEvents, type Caused } from '../intake/job-events.js';
import type { FactKindDefinition } from './definition.js';

/** Besides its own name, a report changes the names that it links to, and the one that it was renamed from. */
function namesChangedBy({ name, symlinks = [], lifecycle }: DatasetReport): Name[] {
  return [name, ...symlinks, ...(lifecycle?.change === 'RENAME' ? [lifecycle.previous] : [])];
}

/** An OpenLineage event. */
export const event: FactKindDefinition<JobEvent | DatasetEvent> = {
  reportTypes: ['job', 'dataset'],
  read: (payload) => readEvent(payload, { rules: 'none' }),
  async apply(step, reports) {
    const ofJobs = reports.filter((caused): caused is Caused<JobEvent> => caused.report.type === 'job');
    await applyJobEvents(step, ofJobs);
    const ofDatasets = reports.filter((caused): caused is Caused<DatasetEvent> => caused.report.type === 'dataset');
    await step.records.preload(ofDatasets.map(({ report }) => step.naming.resolve('dataset', report.dataset.name).key));
    for (const { report, cause } of ofDatasets) await applyDatasetEvent(step, report, cause);
  },
  subjectOf: (report) => (report.type === 'job' ? report.job : report.dataset).name.name,
  // Inputs are not checked, since the ingestor has dropped what an input in another namespace would declare.
  writesTo(report) {
    if (report.type === 'dataset') return namesChangedBy(report.dataset);
    const { job, inputs, outputs } = report;
    const targets = job.explicitLineage?.targets.map(({ name }) => name) ?? [];
    // An input keeps only its symlinks. The one from a job's own table to its local name is always allowed.
    const links = inputs.flatMap(({ name, symlinks = [] }) =>
      symlinks.filter((link) => link.namespace !== name.namespace || !isLocal(link)),
    );
    return [job.name, ...outputs.flatMap(namesChangedBy), ...targets, ...links];
  },
  withoutSecrets: (payload) => redact(payload),
  isPrunable: true,
  witness: 'DATASET_EVENT',
};
