// What the server can tell of a project's warehouse and jobs. A producer's key gets only the listing of jobs.

import { textAt } from '../../../src/base/json.js';
import type { Client } from '../../../src/client/client.js';
import { listingsOn } from '../jobs/listing.js';
import { Known } from '../sql-files/known.js';
import type { DbtOptions } from './index.js';

const FACETS = 'query($namespace: String!, $name: String!) { job(namespace: $namespace, name: $name) { facets } }';

export function askingServer(client: Client): Pick<DbtOptions, 'known' | 'scannedView' | 'listings'> {
  let asked: Promise<Known> | undefined;
  // Asked late, so that a folder which cannot be read is reported whether or not the server is there.
  const known = (): Promise<Known> => (asked ??= Known.to(client));
  return {
    known: async (kind, namespace) => (await known()).names(kind, namespace),
    scannedView: async ({ namespace, name }) => {
      if (!(await known()).isReadable) return undefined;
      return textAt(await client.graphql(FACETS, { namespace, name: `${name}:view` }), 'job', 'facets', 'sql', 'query');
    },
    listings: listingsOn(client),
  };
}
