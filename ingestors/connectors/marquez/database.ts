import { InvalidInput, messageOf, SetupError } from '../../../src/base/errors.js';
import { type JsonObject, parseJson } from '../../../src/base/json.js';
import type { Period } from '../../../src/base/time.js';
import { scrubText } from '../../../src/model/facts/secrets.js';
import type { HostAddress } from '../database/host.js';
import { sourceAt } from '../index.js';
import { connect } from '../postgres/connect.js';
import { postgres } from '../postgres/index.js';
import { asSent } from './as-sent.js';
import { boundsOf, type EventLog } from './event-log.js';

const IN_PERIOD = 'FROM lineage_events WHERE event_time >= $1 AND event_time < $2';

async function explained<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = messageOf(error) || String((error as NodeJS.ErrnoException).code);
    throw new SetupError(`Marquez's PostgreSQL: ${scrubText(reason)}`);
  }
}

/** Marquez's own table, which has job and dataset events too. */
export async function databaseLog(url: string): Promise<EventLog & { close(): Promise<void> }> {
  const { connector, address } = sourceAt(url);
  if (connector !== postgres) {
    throw new InvalidInput("Marquez's database must be a URL such as postgres://marquez@db:5432/marquez.");
  }
  const database = await explained(() => connect(address as HostAddress, 'headwater import'));
  const select = async (expression: string, period: Period): Promise<string[]> => {
    const text = `SELECT ${expression}::text AS value ${IN_PERIOD}`;
    const { rows } = await explained(() => database.query<{ value: string }>(text, boundsOf(period)));
    return rows.map(({ value }) => value);
  };
  return {
    count: async (period) => Number((await select('count(*)', period))[0]),
    read: async (period) => (await select('event', period)).map((text) => asSent(parseJson(text) as JsonObject)),
    close: () => database.end(),
  };
}
