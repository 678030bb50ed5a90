// What `headwater/client` exports. Nothing that this imports may import the server.
export { InvalidInput, SetupError, Unavailable } from '../base/errors.js';
export type {
  Dataset,
  DatasetEvent,
  InputDataset,
  Job,
  JobEvent,
  LineageEvent,
  OutputDataset,
  RunEvent,
} from '../model/openlineage/events.js';
export type * from '../model/openlineage/facets.js';
export type * from './answers.js';
export type { ConnectionOptions } from './connection.js';
export { Emitter, type EmitterOptions } from './emitter.js';
export { EmitError, type Failure } from './failures.js';
export { Headwater, type SubscribeOptions } from './headwater.js';
export type { Run, RunDetails, RunStart } from './run.js';
