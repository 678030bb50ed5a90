import type { Logger } from 'pino';
import type { KafkaSettings } from '../../../ingestors/connectors/kafka/protocol.js';
import { startSqlParser } from '../../../ingestors/sql/parser.js';
import { reread } from '../../apply/fact-kinds/index.js';
import { messageOf } from '../../base/errors.js';
import type { SqlParser } from '../../model/facts/sql.js';
import type { NamingRules } from '../../model/identity/naming.js';
import type { Database } from '../../store/neo4j/database.js';
import { upgradeShare } from '../../writer/rebuild.js';
import { warmUp } from '../graphql/warm-up.js';
import { consume } from '../kafka/consume.js';
import { Headwater, type Settings } from '../service/headwater.js';
import { type Address, listen, type Server } from './listen.js';
import { Metrics } from './metrics.js';

export interface StartOptions extends Address, Settings {
  /** Without them, the store keeps the rules that it has. */
  naming?: NamingRules;
  parser?: SqlParser;
  kafka?: KafkaSettings;
  log: Logger;
  /** Whether to make the common reads before it returns, so that users do not get the slow first ones. */
  warmsUp?: boolean;
  /** Told how much of an upgrade is done, from 0 to 1, if the store needs one. */
  onUpgrade?: (share: number) => void;
}

/** Opens the store and serves it. Closing the server leaves the database open. */
export async function start(
  database: Database,
  {
    host,
    port,
    corsOrigins,
    naming,
    parser = startSqlParser(),
    kafka,
    log,
    warmsUp,
    onUpgrade,
    ...settings
  }: StartOptions,
): Promise<Server> {
  const headwater = await Headwater.open(database, { reread, parser }, settings, log);
  const { heads, writer } = headwater;
  const isUpgrading = upgradeShare(heads.head) !== undefined;
  const tell = (): void => onUpgrade?.(upgradeShare(heads.head) ?? 1);
  const stopTelling = isUpgrading ? heads.onMove(tell) : undefined;
  try {
    if (isUpgrading) tell();
    const metrics = new Metrics(headwater);
    // It listens during an upgrade or a rebuild, so that producers lose nothing and a supervisor sees it alive.
    const rebuilt = headwater.adopt(naming).then(() => (isUpgrading ? writer.resumeRebuild() : undefined));
    rebuilt.catch(() => undefined);
    const server = await listen(headwater, metrics, { host, port, corsOrigins }, log);
    await rebuilt.catch(async (error: unknown) => {
      await server.close();
      throw error;
    });
    // A server that could not warm up is only slower at first.
    if (warmsUp) await warmUp(headwater).catch((error: unknown) => log.warn(`Could not warm up. ${messageOf(error)}`));
    const subscription = kafka && consume(headwater, kafka, metrics.registry, log);
    const close = async (): Promise<void> => {
      await Promise.all([server.close(), subscription?.close()]);
      await headwater.close();
    };
    return { url: server.url, close };
  } catch (error) {
    await headwater.close();
    throw error;
  } finally {
    stopTelling?.();
  }
}
