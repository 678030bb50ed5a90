import type { Logger } from 'pino';
import { reread } from '../../ingestors/reread.js';
import type { NamingRules } from '../identity/naming.js';
import type { Database } from '../neo4j/database.js';
import { Headwater, type Settings } from '../service/headwater.js';
import { type Address, listen, type Server } from './listen.js';

export interface StartOptions extends Address, Settings {
  /** Without them, the store keeps the rules that it has. */
  naming?: NamingRules;
  log: Logger;
}

/** Opens the store and serves it. Closing the server leaves the database open. */
export async function start(
  database: Database,
  { host, port, corsOrigins, naming, log, ...settings }: StartOptions,
): Promise<Server> {
  const headwater = await Headwater.open(database, reread, settings, log);
  try {
    if (naming) await headwater.adoptNaming(naming);
    const server = await listen(headwater, { host, port, corsOrigins }, log);
    const close = async (): Promise<void> => {
      await server.close();
      await headwater.close();
    };
    return { url: server.url, close };
  } catch (error) {
    await headwater.close();
    throw error;
  }
}
