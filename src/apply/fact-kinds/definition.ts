// What defines a kind of fact. A command is a fact too, and has a registry of its own in `commands/`.
import type { Observation, Report } from '../../model/facts/reports.js';
import type { Witness } from '../../verifier/format.js';
import type { Step } from '../graph/step.js';
import type { Caused } from '../intake/job-events.js';

export interface FactKindDefinition<R extends Report> {
  /** The types of the reports that it is read into. */
  reportTypes: readonly R['type'][];
  /** Reads a journalled payload again, for a replay, an import or a proof. It must accept whatever a release stored. */
  read(payload: unknown): Observation;
  /** Stores what the reports say under the names that they say it of, and marks what must be derived again. */
  apply(step: Step, reports: readonly Caused<R>[]): Promise<void>;
  /** What an ingest warning is listed under. */
  subjectOf(report: R): string;
  /** Where it writes, for a caller who is confined to namespaces. Null if only the server may add such a fact. */
  writesTo: ((report: R) => { namespace: string }[]) | null;
  /** The payload as today's rules for secrets would have left it. Null if it cannot hold a secret. */
  withoutSecrets: ((payload: unknown) => unknown) | null;
  /** Whether pruning old runs may take facets out of its payload. */
  isPrunable: boolean;
  /** What a proof calls it where it states an edge outside any run. Null if it states none. */
  witness: Witness['kind'] | null;
}
