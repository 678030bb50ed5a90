// What defines a kind of fact. A command is a fact too, and has a registry of its own in `commands/`.
import type { Observation, Report } from '../../model/facts/reports.js';
import type { Witness } from '../../verifier/format.js';
import type { Step } from '../graph/step.js';
import type { Caused } from '../intake/job-events.js';

export interface FactKindDefinition<R extends Report> {
  /** The types of the reports that such a fact is read into. */
  reportTypes: readonly R['type'][];
  /** Reads a journalled payload again, for a replay, an import or a proof. It must accept whatever a release stored. */
  read(payload: unknown): Observation;
  /** Records the reports under the names that they are about, and marks what must be derived again. */
  apply(step: Step, reports: readonly Caused<R>[]): Promise<void>;
  /** What an ingest warning is listed under. */
  subjectOf(report: R): string;
  /** Where the fact writes, to check a caller who is confined to namespaces. Null if only the server may add it. */
  writesTo: ((report: R) => { namespace: string }[]) | null;
  /** Gives the payload as today's rules for secrets would have left it. Null if it cannot hold a secret. */
  withoutSecrets: ((payload: unknown) => unknown) | null;
  /** Whether pruning old runs may take facets out of its payload. */
  isPrunable: boolean;
  /** What a proof calls the fact where it states an edge outside any run. Null if it states none. */
  witness: Witness['kind'] | null;
}
