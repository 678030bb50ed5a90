import type { MarquezApi } from '../../../ingestors/connectors/marquez/api.js';
import type { Catalog, MarquezJob } from '../../../ingestors/connectors/marquez/catalog.js';
import type { Subject } from '../../../ingestors/connectors/marquez/names.js';
import type { State } from '../../../ingestors/connectors/marquez/state.js';
import type { Client } from '../../client/client.js';

/** What an import needs in order to move tags, owners, descriptions and deletions, once the events are moved. */
export interface ImportContext {
  api: MarquezApi;
  client: Client;
  catalog: Catalog;
  state: State;
  /** The name that events gave a job. */
  subjectOfJob: (job: MarquezJob) => Subject;
  warn: (where: string, message: string) => void;
  fail: (where: string, message: string) => void;
}
