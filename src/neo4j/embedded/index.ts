import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import neo4j, { Neo4jError } from 'neo4j-driver';
import { messageOf, SetupError } from '../../errors.js';
import { packagePath } from '../../package-root.js';
import { ensureDistribution, NEO4J_VERSION } from './distribution.js';
import { type FolderLock, tryLockFolder } from './folder-lock.js';
import { freePort } from './free-port.js';
import { memorySettings } from './memory.js';
import { ensurePassword, passwordFile } from './password.js';
import { recordProcess, stopPredecessor } from './predecessor.js';
import { spawnServer, startFailure, waitUntilStarted, writeConfiguration } from './server.js';
import type { TetheredProcess } from './tethered-process.js';

export { defaultDataDir } from './folders.js';

export interface EmbeddedOptions {
  dataDir: string;
  /** Takes lines of progress, for the operator. */
  report: (message: string) => void;
}

export interface EmbeddedNeo4j {
  connection: { uri: string; username: string; password: string; database: string };
  /** Resolves if Neo4j ends without `stop()`. */
  exited: Promise<void>;
  /** Resolves once Neo4j has ended and the data folder is free. May be called more than once. */
  stop(): Promise<void>;
}

/** Runs Neo4j Community as a child process on `dataDir`, and resolves once it takes queries. */
export async function startEmbeddedNeo4j({ dataDir, report }: EmbeddedOptions): Promise<EmbeddedNeo4j> {
  const memory = memorySettings();
  let lock: FolderLock | undefined;
  let server: TetheredProcess | undefined;
  let stopping = false;
  const stop = async (): Promise<void> => {
    stopping = true;
    await server?.stop();
    await lock?.release();
  };

  try {
    await mkdir(join(dataDir, 'neo4j'), { recursive: true, mode: 0o700 });
    const home = await realpath(join(dataDir, 'neo4j'));
    lock = await claim(home, dataDir);
    const distribution = await ensureDistribution(report);
    await stopPredecessor(home, report);

    report(`Starting Neo4j ${NEO4J_VERSION} on ${dataDir}`);
    const port = await freePort();
    await writeConfiguration(home, port, memory);
    const password = await ensurePassword(distribution, home);
    server = await spawnServer(distribution, home, memory);
    await recordProcess(home, server.pid);
    await waitUntilStarted(server, home, report);
    const connection = { uri: `bolt://127.0.0.1:${port}`, username: 'neo4j', password, database: 'neo4j' };
    await verify(connection, home);

    const { ended } = server;
    const exited = new Promise<void>((resolve) => void ended.then(() => stopping || resolve()));
    return { connection, exited, stop };
  } catch (error) {
    await stop();
    // A full disk, a read-only folder and the like are the operator's to put right.
    const isSystemError = typeof (error as NodeJS.ErrnoException).syscall === 'string';
    throw isSystemError ? new SetupError(`Cannot set up the embedded Neo4j: ${messageOf(error)}`) : error;
  }
}

async function claim(home: string, dataDir: string): Promise<FolderLock> {
  const holderFile = join(home, 'headwater.pid');
  const lock = await tryLockFolder(home);
  if (!lock) {
    const holder = await readFile(holderFile, 'utf8').catch(() => 'unknown');
    throw new SetupError(
      `Another Headwater (process ${holder.trim()}) is using the data folder ${dataDir}. ` +
        'Stop it, or give this one another folder with --data-dir.',
    );
  }
  // Only for the message above.
  await writeFile(holderFile, `${process.pid}\n`).catch(() => undefined);
  return lock;
}

/** Neo4j says that it has started even if the database failed to open. */
async function verify({ uri, username, password, database }: EmbeddedNeo4j['connection'], home: string): Promise<void> {
  const driver = neo4j.driver(uri, neo4j.auth.basic(username, password), { telemetryDisabled: true });
  const session = driver.session({ database });
  try {
    await session.run(await readFile(packagePath('cypher', 'embedded', 'probe.cypher'), 'utf8'));
  } catch (error) {
    if (error instanceof Neo4jError && error.code === 'Neo.ClientError.Security.Unauthorized') {
      throw new SetupError(`The embedded Neo4j refused the password in ${passwordFile(home)}. Put the right one back.`);
    }
    throw await startFailure(
      `The embedded Neo4j cannot open its database: ${messageOf(error)}`,
      join(home, 'logs', 'debug.log'),
    );
  } finally {
    await driver.close();
  }
}
