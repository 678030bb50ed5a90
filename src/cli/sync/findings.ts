// Tells the server what roles can read and may not, so that a finding says so until a later sync finds otherwise.
import { groupBy, unique } from '../../base/collections.js';
import { messageOf } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import { call } from '../mutation.js';
import { readRoles } from '../roles.js';
import type { Opening } from './plan.js';

const RECORD = `mutation SyncResultsRecord($warehouse: String!, $results: [SyncResultInput!]!) {
  result: syncResultsRecord(warehouse: $warehouse, results: $results) { errors { message } } }`;

/** Returns a warning if the key may not, or the server refuses. */
export async function recordOpenings(
  client: Client,
  namespace: string,
  database: string,
  openings: readonly Opening[],
): Promise<string[]> {
  if (!(await readRoles(client)).some((role) => ['PRODUCER', 'STEWARD', 'ADMIN'].includes(role))) {
    return openings.length > 0 ? ['No finding says so, since that takes a key with the role producer or steward.'] : [];
  }
  const results = [...groupBy(openings, ({ origin, role }) => JSON.stringify([origin, role])).values()].map(
    (alike) => ({
      dataset: { namespace, name: alike[0].origin },
      role: alike[0].role,
      readable: unique(alike.map(({ what }) => what)),
    }),
  );
  try {
    await call(client, RECORD, { warehouse: `${namespace}/${database}`, results });
    return [];
  } catch (error) {
    // The warehouse may have been changed by now, and the user must still be told how.
    return [`The findings could not be updated. ${messageOf(error)}`];
  }
}
