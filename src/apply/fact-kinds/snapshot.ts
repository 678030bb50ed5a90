import { readSnapshot } from '../../../ingestors/formats/snapshot/index.js';
import { redact } from '../../model/facts/redaction/index.js';
import type { Snapshot } from '../../model/facts/reports.js';
import { applySnapshot } from '../intake/snapshots.js';
import type { FactKindDefinition } from './definition.js';

/** The schemas that a scan of a database found. */
export const snapshot: FactKindDefinition<Snapshot> = {
  reportTypes: ['snapshot'],
  read: (payload) => readSnapshot(payload, { force: true, rules: 'none' }),
  async apply(step, reports) {
    for (const { report, cause } of reports) await applySnapshot(step, report, cause);
  },
  subjectOf: ({ source }) => source,
  writesTo: ({ namespace }) => [{ namespace }],
  withoutSecrets: (payload) => redact(payload),
  isPrunable: false,
  witness: null,
};
