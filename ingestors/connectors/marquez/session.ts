import type { Client } from '../../../src/client/client.js';
import type { MarquezApi } from './api.js';
import type { Catalog, MarquezJob } from './catalog.js';
import type { Subject } from './names.js';
import type { State } from './progress.js';

/** What the steps after the events work with. */
export interface Session {
  api: MarquezApi;
  client: Client;
  catalog: Catalog;
  state: State;
  /** The name that events gave a job. */
  subjectOfJob: (job: MarquezJob) => Subject;
  warn: (where: string, message: string) => void;
  fail: (where: string, message: string) => void;
}
