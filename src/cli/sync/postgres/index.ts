// Plans or applies restrictions in PostgreSQL, and then asks PostgreSQL whether they hold.
import { type ClientBase, Client as Postgres } from 'pg';
import { InvalidInput, messageOf, SetupError } from '../../../base/errors.js';
import { scrubText } from '../../../model/facts/secret-text.js';
import { linesOf, type Opening, type Outcome, outcomeOf, type SyncRequest } from '../plan.js';
import type { TaggedTables } from '../tables.js';
import { type PostgresPlan, postgresPlan } from './plan.js';
import { readable } from './privileges.js';

const CONNECT_MILLISECONDS = 10_000;

export interface Synced {
  outcome: Outcome;
  database: string;
  /** What the roles can read of what they may not, now that this has run. */
  open: Opening[];
}

/** PostgreSQL only warns when a user may not revoke a grant, and a build may have granted again meanwhile. */
async function verified(
  client: ClientBase,
  server: TaggedTables,
): Promise<Pick<PostgresPlan, 'problems'> & Pick<Synced, 'open'>> {
  const { barred, problems, open } = await postgresPlan(client, server);
  const named = new Set(open.after.map(({ role, what }) => `${role} ${what}`));
  const unnamed = (await readable(client, barred)).filter(
    ({ role, what }) => !named.has(`${role} ${what}`) && !named.has(`${role} every column`),
  );
  return {
    problems: [...problems, ...unnamed.map(({ role, what }) => `${role} can still read ${what}. Apply again.`)],
    open: [...open.after, ...unnamed],
  };
}

async function syncWith(client: ClientBase, server: TaggedTables, { apply, mostLifts }: SyncRequest): Promise<Synced> {
  const plan = await postgresPlan(client, server);
  const { database, warnings, open } = plan;
  if (!apply) {
    const differs = open.before.length > 0 || linesOf(plan, mostLifts).lifted;
    return { outcome: { ...outcomeOf(plan, mostLifts), warnings, differs }, database, open: open.before };
  }
  for (const batch of linesOf(plan, mostLifts).batches) await client.query(batch.join('\n'));
  const left = await verified(client, server);
  const outcome = outcomeOf({ ...plan, problems: left.problems }, mostLifts);
  return { outcome: { ...outcome, warnings, differs: left.open.length > 0 }, database, open: left.open };
}

export async function syncPostgres(server: TaggedTables, request: SyncRequest): Promise<Synced> {
  const client = new Postgres({ connectionString: request.database, connectionTimeoutMillis: CONNECT_MILLISECONDS });
  try {
    await client.on('error', () => undefined).connect();
    return await syncWith(client, server, request);
  } catch (error) {
    if (error instanceof InvalidInput || error instanceof SetupError) throw error;
    throw new SetupError(`PostgreSQL: ${scrubText(messageOf(error) || String((error as NodeJS.ErrnoException).code))}`);
  } finally {
    await client.end();
  }
}
